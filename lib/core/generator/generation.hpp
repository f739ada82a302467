// A call whose outputs come from a generator's kernel, as a back end sees it.
#pragma once

#include <array>

#include "core/job.hpp"
#include "gpuemit/detail/abi/requests.hpp"

namespace gpuemit::core {

struct GeneratedOutput {
  int32_t operand = kNoOperand;
  int64_t most_per_item = 0;  // 0 is no bound.
  Numbers offsets;            // base + the output's start + the outputs of the items before.
};

// Its kernel reads and commits the lengths itself.
// Total k is output k's count, and total kMaxTotals + k is n + 1, for its offsets.
struct Generation {
  GeneratorKernel kernel{};
  int64_t first = 0;                // The generator's number for item 0.
  int64_t items = kLengthOnDevice;  // Or the length of the same-length operands.
  bool unordered = false;
  bool expands = false;      // The generator runs for each (item, k).
  bool are_columns = false;  // The outputs hold the same rows.
  bool will_grow = false;    // After an overflow, the call runs again with more room.
  WorkPiece piece{0, 0, WorkPiece::kAll};
  int32_t output_count = 0;
  std::array<GeneratedOutput, kMaxTotals> outputs{};
};

}  // namespace gpuemit::core
