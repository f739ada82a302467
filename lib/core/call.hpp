// Builds one job from a call's buffers, runs it, and keeps the host's knowledge of them true.
#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "core/condition.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

// Operands are added in this order: side-by-side inputs, other inputs, outputs.
// Each adder returns the new operand's index.
class Call {
 public:
  explicit Call(Context& context);

  void read(const Condition& condition);
  int32_t read_side_by_side(Buffer& buffer, const Label& label);
  int32_t read(Buffer& buffer, const Label& label);
  // Joins the call for its length and faults alone, so it may be a field or read-only.
  int32_t watch(Buffer& buffer, const Label& label, Role role = Role::kRead,
                bool side_by_side = false);
  // The call makes at most `most` items for it, and their number is its `total`-th total.
  int32_t write(Buffer& buffer, const Label& label, Role role, int64_t most, uint8_t total = 0);
  // Writes a column that mirrors an input, which must have the same shape.
  int32_t write_column(int32_t input, Buffer& buffer, const Label& label, Role role, int64_t most,
                       uint8_t total = 0);

  // An output that keeps its length, and some of its items.
  int32_t update(Buffer& output, bool side_by_side, Argument argument = Argument::kOutput);
  // Copies one item for `output` from the host, or zeros from null. Returns its constant's offset.
  int32_t add_item(const void* item, int64_t item_bytes, const Buffer& output);

  // The side-by-side inputs are no longer than this.
  [[nodiscard]] int64_t bound() const { return job_.bound; }

  // An output in place may share its items, one for one, with its input and the condition.
  void refuse_overlaps() const;

  // `operation` gets the back end and the job. A non-null `count` makes the call wait.
  template <class Operation>
  void run(int64_t* count, Operation operation) {
    begin(count != nullptr);
    operation(backend_, job_);
    finish(count);
    throw_if_fault();
  }

  // Waits, and clears the operands' faults. throw_if_fault() then reports them.
  void settle();
  [[nodiscard]] const Snapshot& snapshot(int32_t operand) const { return job_.report[operand + 1]; }
  void throw_if_fault() const;

 private:
  [[nodiscard]] bool may_overlap(size_t output, size_t other) const;
  void begin(bool waits);
  void finish(int64_t* count);
  [[nodiscard]] std::string detail_of(Fault fault) const;

  Context& context_;
  Backend& backend_;
  Job& job_;
  std::vector<Participant>& participants_;
};

inline Role role_of(int32_t flags) {
  return (flags & GPUEMIT_APPEND) != 0 ? Role::kAppend : Role::kReplace;
}

inline void require_ordered_for_offsets(int32_t flags) {
  if ((flags & GPUEMIT_UNORDERED) != 0) {
    refuse("flags", "has GPUEMIT_UNORDERED, and offsets need the input's order");
  }
}

// As role_of(), for a call that works in place. A second registration of the same items counts.
inline Role role_in_place(const Buffer& input, const Buffer& output, int32_t flags) {
  const Extent from = input.extent();
  const Extent to = output.extent();
  const bool same =
      &input == &output || (from.begin == to.begin && from.begin < from.end && from.end <= to.end);
  return same && role_of(flags) == Role::kReplace ? Role::kInPlace : role_of(flags);
}

}  // namespace gpuemit::core
