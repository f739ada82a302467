// Moves: their operations, and the calls that check arguments for them.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace gpuemit::core {

class Buffer;
class Context;
struct Columns;

// Operand 0 gets `length` copies of the job's constant. Total 0 is `length`.
struct Fill {
  int64_t length;
};

// output[i] = input[i + shift], for the job's column. Total 0 is the input's length.
struct Move {
  int64_t shift;  // Within kMaxItems of 0, unless it rotates.
  bool rotates;   // If not, places with no source get the job's constant.
  bool overlaps;  // In any way if the shift is 0; otherwise in place.
};

// What gather and scatter share, for the job's columns. An index outside the arrays that it indexes
// is kOutOfRange, and they must be equally long. Total 0 is the number of indices.
struct Indexed {
  static constexpr FaultCode kBadIndex = code_of(Argument::kIndices, Cause::kOutOfRange);

  int32_t indices;
  int64_t base;
  bool from_end = false;
  bool drops_outside = false;  // The row of such an index is left out, and is no fault.
};

struct Gather : Indexed {
  static constexpr FaultCode kUnequal = code_of(Argument::kInputs, Cause::kUnequalLengths);
};

// Unless it is unordered, it writes nothing after a fault, and the last row for each place.
struct Scatter : Indexed {
  static constexpr FaultCode kUnequal = code_of(Argument::kOutputs, Cause::kUnequalLengths);

  bool unordered = false;
};

void fill(Context& context, const void* item, int64_t item_bytes, int64_t length, Buffer& output);
void copy(Context& context, Buffer& input, Buffer& output);
void shift(Context& context, Buffer& input, int64_t by, const void* boundary, int64_t item_bytes,
           Buffer& output);
void rotate(Context& context, Buffer& input, int64_t by, Buffer& output);
void gather(Context& context, const Columns& columns, Buffer& indices, int64_t base, int32_t flags,
            int64_t* count);
void scatter(Context& context, const Columns& columns, Buffer& indices, int64_t base,
             int32_t flags);

}  // namespace gpuemit::core
