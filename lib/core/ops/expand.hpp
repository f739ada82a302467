// Calls that turn counts or ranges into outputs, and their operation. Optional buffers are
// pointers.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace gpuemit::core {

class Buffer;
class Context;

// What item i's k-th output is. Where it names an input, that is the input of the job's column.
enum class ExpandKind : uint8_t {
  kNothing,
  kRepeats,         // input[i]
  kOwnersAndRanks,  // base + i and base + k
  kItemMajorSlots,  // input[i * slots_per_item + k]
  kSlotMajorSlots,  // input[k * n + i]
  kRanges,          // input[starts[i] - base + k]
};

// Total 0 is the sum of the counts, and total 1 is n + 1. Segments has the rules.
struct Expansion {
  ExpandKind kind = ExpandKind::kNothing;
  int32_t counts = kNoOperand;  // For ranges, their starts.
  int32_t ends = kNoOperand;    // For ranges. With none, each ends where the next starts.
  Numbers owners;
  Numbers ranks;
  Numbers offsets;   // base + the column's start + the sum of the counts before.
  int64_t base = 0;  // Of the starts and ends.
  int64_t slots_per_item = 0;
  bool has_gaps = false;  // The input is of several allocations, so only its ranges may be read.
};

void offsets(Context& context, Buffer& counts, int64_t base, Buffer& output, int64_t* count);
void repeat(Context& context, Buffer& input, Buffer& counts, Buffer& output, int32_t flags,
            int64_t* count);
void expand(Context& context, Buffer& counts, int64_t base, Buffer* owners, Buffer* ranks,
            int32_t flags, int64_t* count);
void pack_slots(Context& context, Buffer& slots, Buffer& counts, int64_t slots_per_item,
                gpuemit_layout layout, Buffer& output, int32_t flags, int64_t* count);
void gather_ranges(Context& context, Buffer& input, Buffer& starts, Buffer* ends, int64_t base,
                   Buffer& output, Buffer* offsets, int64_t offsets_base, int32_t flags,
                   int64_t* count);

}  // namespace gpuemit::core
