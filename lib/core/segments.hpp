// What each item of an emission stands for, and what can be wrong with it, on every device.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace gpuemit::core {

// An index that counts from `base`, as a position; negative if it is none at all.
// `bits` is the stored integer, widened by its own signedness.
GPUEMIT_ANYWHERE int64_t position_of(uint64_t bits, Number number, int64_t base) {
  __extension__ using Wide = __int128;
  const Wide index = number == Number::kSigned ? Wide{static_cast<int64_t>(bits)} : Wide{bits};
  const Wide position = index - base;
  return position < 0 || position > kMostItems ? -1 : static_cast<int64_t>(position);
}

// The lesser flaw is the one reported, so every device names the same one.
GPUEMIT_ANYWHERE constexpr Flaw first_flaw(Flaw left, Flaw right) {
  return lesser(left - 1, right - 1) + 1;
}

GPUEMIT_ANYWHERE bool fills_slots(int64_t items, int64_t slots_per_item, int64_t slots) {
  __extension__ using Wide = __int128;
  return Wide{items} * slots_per_item == slots;
}

// An emission, once its lengths are known.
struct Segments {
  // `length` is the opening's number of items, and `input_length` that of the column's input.
  GPUEMIT_ANYWHERE Segments(const Emission& of, int64_t length, int64_t input_length)
      : emission(of), items(length), input_items(input_length) {
    if (emission.emitted == Emitted::kRanges && emission.ends == kNoOperand && items > 0) --items;
  }

  [[nodiscard]] GPUEMIT_ANYWHERE bool has_slots() const {
    return emission.emitted == Emitted::kItemMajorSlots ||
           emission.emitted == Emitted::kSlotMajorSlots;
  }

  // If there is one, no work is done.
  [[nodiscard]] GPUEMIT_ANYWHERE Flaw flaw_of_lengths() const {
    return has_slots() && !fills_slots(items, emission.slots_per_item, input_items)
               ? flaw_of(Argument::kSlots, Cause::kWrongNumberOfSlots)
               : 0;
  }

  // An item with a flaw counts as empty. `count` is as load_integer() gives it.
  [[nodiscard]] GPUEMIT_ANYWHERE Flaw flaw_of_count(int64_t item, int64_t count) const {
    if (count == 0) return 0;
    if (count < 0) return flaw_of(Argument::kCounts, Cause::kNegative);
    if (has_slots() && count > emission.slots_per_item) {
      return flaw_of(Argument::kCounts, Cause::kPastMostPerItem);
    }
    if (count > kMostItems) return flaw_of(Argument::kCounts, Cause::kSumTooLarge);
    if (!emission.owners.takes(item, item))
      return flaw_of(Argument::kOwners, Cause::kDoesNotFitType);
    if (!emission.ranks.takes(0, count - 1))
      return flaw_of(Argument::kRanks, Cause::kDoesNotFitType);
    return 0;
  }

  // `start` and `end` are as position_of() gives them.
  [[nodiscard]] GPUEMIT_ANYWHERE Flaw flaw_of_range(int64_t start, int64_t end) const {
    if (start < 0 || start > input_items) return flaw_of(Argument::kStarts, Cause::kOutOfRange);
    if (end >= start && end <= input_items) return 0;
    return flaw_of(emission.ends == kNoOperand ? Argument::kStarts : Argument::kEnds,
                   Cause::kOutOfRange);
  }

  // For when no item has a flaw. The offsets run from `first_offset`, the output's start.
  // A sum past kMostItems may be given as any other such number.
  [[nodiscard]] GPUEMIT_ANYWHERE Flaw flaw_of_sum(int64_t first_offset, int64_t sum) const {
    if (sum > kMostItems) {
      return flaw_of(emission.emitted == Emitted::kRanges ? Argument::kStarts : Argument::kCounts,
                     Cause::kSumTooLarge);
    }
    return emission.offsets.takes(first_offset, first_offset + sum)
               ? 0
               : flaw_of(Argument::kOffsets, Cause::kDoesNotFitType);
  }

  const Emission& emission;
  int64_t items;
  int64_t input_items;
};

}  // namespace gpuemit::core
