// One checked call, as a back end sees it: plain memory and buffer states, with no handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/conditions/term.hpp"
#include "core/types.hpp"
#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit::core {

// Where a buffer's items lie.
struct Array {
  std::byte* data;     // Item 0, aligned as one scalar unless this is a field.
  int32_t item_bytes;  // 0 for BIT.
  int32_t stride;      // Bytes from item to item: item_bytes, unless this is a field.
  uint8_t first_bit;   // For BIT, where item 0 lies in its byte.
  Scalar scalar;

  [[nodiscard]] GPUEMIT_HOST_DEVICE bool is_bits() const { return item_bytes == 0; }

  // Whether its scalars are aligned and its items side by side, as is so of all but some fields.
  [[nodiscard]] bool is_plain() const {
    return stride == item_bytes &&
           (is_bits() || reinterpret_cast<uintptr_t>(data) % scalar.bytes == 0);
  }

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

// The first index or key that was out of range, for the message about `fault`.
struct BadIndex {
  Fault fault;
  int64_t position;
  uint64_t bits;  // Widened by its own signedness.
  Number number;
};

// A call's number chooses one of this many.
constexpr int64_t kBadIndexSlots = 64;

constexpr int64_t kConstantRunOn = 32;

// A context reuses its job, so that a repeated call allocates nothing.
struct Job {
  std::vector<Operand> operands;
  std::vector<BufferArg> args;  // One for each operand.
  std::vector<Term> terms;      // The call's condition.
  std::vector<ColumnPair> columns;
  // Single items from the host, each from a 16-byte boundary. A BIT item is a byte, 0 or 1.
  // Each repeats for kConstantRunOn more bytes, so that a vector can be read from any of its own.
  std::vector<uint64_t> constants;
  int64_t bound = 0;  // The same-length operands are no longer than this.
  Fault call_id = 0;
  bool waits = false;
  bool is_settled = false;  // The host has worked out the new lengths, so no commit is needed.
  // Set by Backend::begin() for commit_lengths(); null unless the call waits.
  BufferStatus* report = nullptr;
  BadIndex* bad_index = nullptr;  // For an operation that checks indices or keys.
};

constexpr int32_t kNoOperand = -1;

// An output of integers that count from a base.
struct Numbers {
  [[nodiscard]] GPUEMIT_HOST_DEVICE bool takes(int64_t least, int64_t most) const {
    return operand == kNoOperand || (range.has(least) && range.has(most));
  }

  int32_t operand = kNoOperand;
  int64_t base = 0;
  IndexRange range{};
};

}  // namespace gpuemit::core
