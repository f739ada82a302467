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
};

struct Operand {
  Array array;
  int64_t bound;  // The call touches no item at or past this one.
  bool on_host;   // Host memory in a GPU's context.
};

// An input and its output, as indices of operands.
struct ColumnPair {
  int32_t input;
  int32_t output;
};

// A context reuses its job, so that a repeated call allocates nothing.
struct Job {
  std::vector<Operand> operands;
  std::vector<Account> accounts;  // One for each operand.
  std::vector<Term> terms;        // The call's condition.
  std::vector<ColumnPair> columns;
  int64_t bound = 0;  // The side-by-side operands are no longer than this.
  Fault stamp = 0;
  bool waits = false;
  // Set by Backend::begin() for close_accounts(); null unless the call waits.
  Snapshot* report = nullptr;
};

constexpr int32_t kNoOperand = -1;

// Total 0 is the number kept, and total 1 the number rejected.
struct Selection {
  bool unordered = false;
  bool in_place = false;          // Some column's output is its input. Never with `unordered`.
  int32_t rejected = kNoOperand;  // Gets what the only column does not keep.
  int32_t indices = kNoOperand;   // Gets base + position, where there are no columns.
  int64_t base = 0;
  Fitting fitting{};  // Keeping any other position is kDoesNotFitType, a flaw of the output.
};

}  // namespace gpuemit::core
