// Runs any operation on rows that are too wide for a tile.
//
// The operation moves the rows' addresses in their place, which tells each output row its source.
// Then threads share the bytes, however few the rows are.
#pragma once

#include "cpu/operations.hpp"

namespace gpuemit::cpu {

class WideRows {
 public:
  static bool are_moved_by(const core::Job& job, const core::Operation& operation);

  Outcome run(Team& team, const core::Job& job, core::Operation operation, int64_t rows);

 private:
  void replace_arrays(Team& team, const core::Job& job);
  int32_t add_address(const std::byte* item);

  core::Job narrow_;  // Kept, so that a repeated call allocates nothing.
};

}  // namespace gpuemit::cpu
