// Grouping rows by key: its operation, and the call that checks arguments for it.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace gpuemit::core {

class Buffer;
class Context;
struct Columns;

constexpr int64_t kMaxParts = int64_t{1} << 31;

// A stable counting sort of the job's columns. Total 0 is the number of rows that have a part, and
// total 1 is parts + 1.
struct Split {
  static constexpr FaultCode kBadKey = code_of(Argument::kKeys, Cause::kOutOfRange);

  // For when no key is bad.
  [[nodiscard]] GPUEMIT_HOST_DEVICE FaultCode check_totals(int64_t rows, int64_t kept) const {
    if (!offsets.takes(0, kept)) return code_of(Argument::kOffsets, Cause::kDoesNotFitType);
    return rows == 0 || order.takes(0, rows - 1)
               ? 0
               : code_of(Argument::kOrder, Cause::kDoesNotFitType);
  }

  int32_t keys;
  int64_t base;
  int64_t parts;
  bool drops_outside;
  bool unordered;  // A part's rows may be in any order.
  Numbers offsets;
  Numbers order;
};

void split(Context& context, const Columns& columns, Buffer& keys, int64_t base, int64_t parts,
           Buffer* offsets, Buffer* order, int32_t flags, int64_t* count);

}  // namespace gpuemit::core
