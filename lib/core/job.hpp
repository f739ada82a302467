// One checked call, as a back end sees it: plain memory and accounts, with no handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/term.hpp"
#include "core/types.hpp"
#include "gpuemit/ledger.hpp"

namespace gpuemit::core {

// Where a buffer's items lie.
struct Array {
  std::byte* data;     // Item 0, aligned as one scalar unless this is a field.
  int32_t item_bytes;  // 0 for BIT.
  int32_t stride;      // Bytes from item to item: item_bytes, unless this is a field.
  uint8_t first_bit;   // For BIT, where item 0 lies in its byte.
  Scalar scalar;

  [[nodiscard]] GPUEMIT_ANYWHERE bool is_bits() const { return item_bytes == 0; }

  // The items from this one on.
  [[nodiscard]] Array from(int64_t item) const {
    if (!is_bits()) return {data + item * stride, item_bytes, stride, 0, scalar};
    const int64_t bit = first_bit + item;
    return {data + bit / 8, 0, stride, static_cast<uint8_t>(bit % 8), scalar};
  }

  // From `data` to the end of this many items.
  [[nodiscard]] int64_t bytes_for(int64_t items) const {
    if (items == 0) return 0;
    return is_bits() ? (first_bit + items + 7) / 8 : (items - 1) * stride + item_bytes;
  }
};

struct Operand {
  Array array;
  int64_t bound;             // The call touches no item at or past this one.
  bool on_host;              // The caller's host memory, on any device. It makes the call wait.
  bool across_link = false;  // A GPU reaches `array` in host memory, where it lies or is staged.
};

// An input and its output, as indices of operands.
struct ColumnPair {
  int32_t input;
  int32_t output;
};

constexpr int64_t kConstantRunOn = 32;

// A context reuses its job, so that a repeated call allocates nothing.
struct Job {
  std::vector<Operand> operands;
  std::vector<Account> accounts;  // One for each operand.
  std::vector<Term> terms;        // The call's condition.
  std::vector<ColumnPair> columns;
  // Single items from the host, each from a 16-byte boundary. A BIT item is a byte, 0 or 1.
  // Each repeats for kConstantRunOn more bytes, so that a vector can be read from any of its own.
  std::vector<uint64_t> constants;
  int64_t bound = 0;  // The side-by-side operands are no longer than this.
  Fault stamp = 0;
  bool waits = false;
  // Set by Backend::begin() for close_accounts(); null unless the call waits.
  Snapshot* report = nullptr;
};

constexpr int32_t kNoOperand = -1;

// Total 0 is the number kept, and total 1 the number rejected.
struct Selection {
  [[nodiscard]] bool all_indices_fit(int64_t items) const {
    return indices == kNoOperand || (fitting.has(0) && fitting.has(items - 1));
  }

  bool unordered = false;
  bool in_place = false;          // Some column's output is its input. Never with `unordered`.
  int32_t rejected = kNoOperand;  // Gets what the only column does not keep.
  int32_t indices = kNoOperand;   // Gets base + position, where there are no columns.
  int64_t base = 0;
  Fitting fitting{};  // Keeping any other position is kDoesNotFitType, a flaw of the output.
};

// Each row's kept positions, from `base`, go to the start of the same row of `slots`. Every number
// fits its type. Total 0 is the number kept, and total 1 the number of rows.
struct RowLists {
  // If there is one, no work is done.
  [[nodiscard]] GPUEMIT_ANYWHERE Flaw flaw_of_length(int64_t items) const {
    return items % row_length == 0 ? 0 : flaw_of(Argument::kCondition, Cause::kPartOfARow);
  }

  int32_t slots;
  int32_t counts;
  int64_t row_length;
  int64_t base;
};

// An output of integers that count from a base.
struct Numbers {
  [[nodiscard]] GPUEMIT_ANYWHERE bool takes(int64_t least, int64_t most) const {
    return operand == kNoOperand || (fitting.has(least) && fitting.has(most));
  }

  int32_t operand = kNoOperand;
  int64_t base = 0;
  Fitting fitting{};
};

// What item i's k-th output is. Where it names an input, that is the input of the job's column.
enum class Emitted : uint8_t {
  kNothing,
  kRepeats,         // input[i]
  kOwnersAndRanks,  // base + i and base + k
  kItemMajorSlots,  // input[i * slots_per_item + k]
  kSlotMajorSlots,  // input[k * n + i]
  kRanges,          // input[starts[i] - base + k]
};

// Total 0 is the sum of the counts, and total 1 is n + 1. Segments has the rules.
struct Emission {
  Emitted emitted = Emitted::kNothing;
  int32_t counts = kNoOperand;  // For ranges, their starts.
  int32_t ends = kNoOperand;    // For ranges. With none, each ends where the next starts.
  Numbers owners;
  Numbers ranks;
  Numbers offsets;   // base + the column's start + the sum of the counts before.
  int64_t base = 0;  // Of the starts and ends.
  int64_t slots_per_item = 0;
};

// What a kept place gets. The others stay, unless it says otherwise.
enum class Blended : uint8_t {
  kItem,
  kItemOrOtherwise,
  kSamePlace,   // input[i]
  kNextInLine,  // input[its rank]. If the input has kTooFewItems, nothing at all is written.
};

// Total 0 is the number of places. The condition may read the output, item for item.
struct Blend {
  Blended blended = Blended::kItem;
  int32_t input = kNoOperand;
  int32_t output = kNoOperand;
  int32_t item = 0;  // Byte offsets in the job's constants.
  int32_t otherwise = 0;
  bool reads_behind = false;  // The condition also reads the output's item before.
};

// output[i] = input[i + shift], for the job's column. Total 0 is the input's length.
struct Move {
  int64_t shift;  // Within kMostItems of 0, unless it rotates.
  bool rotates;   // If not, places with no source get the job's constant.
  bool overlaps;  // In any way if the shift is 0; otherwise in place.
};

// For the job's column. An index outside the array that it indexes is kOutOfRange, and then a
// scatter writes nothing at all. Total 0 is the number of indices.
struct Indexed {
  int32_t indices;
  int64_t base;
  bool scatters;
};

}  // namespace gpuemit::core
