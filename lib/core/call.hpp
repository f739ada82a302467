// Builds one job from a call's buffers, runs it, and keeps the host's knowledge of them true.
#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "core/conditions/condition.hpp"
#include "core/context.hpp"
#include "core/generator/pieces.hpp"

namespace gpuemit::core {

// Operands are added in this order: same-length inputs, other inputs, outputs.
// Each adder returns the new operand's index.
class Call {
 public:
  // Of the flags it heeds GPUEMIT_GROW, for the outputs that are added until the next set_growth().
  explicit Call(Context& context, int32_t flags = 0);
  void set_growth(int32_t flags) { grows_ = (flags & GPUEMIT_GROW) != 0; }

  void read(const Condition& condition);
  int32_t read_same_length(Buffer& buffer, const Label& label);
  int32_t read(Buffer& buffer, const Label& label);
  // As either of those, for an operation that can take a field.
  int32_t read_strided(Buffer& buffer, const Label& label, bool same_length = true);
  // Joins the call for its length and faults alone, so it may be a field or read-only.
  int32_t watch(Buffer& buffer, const Label& label, Role role = Role::kRead,
                bool same_length = false);
  // The call makes at most `most` items for it, and their number is its `total`-th total.
  int32_t write(Buffer& buffer, const Label& label, Role role, int64_t most, uint8_t total = 0);
  // Writes a column that mirrors an input, which must have the same shape.
  int32_t write_column(int32_t input, Buffer& buffer, const Label& label, Role role, int64_t most,
                       uint8_t total = 0);

  // Writes integers that count from `base`, unless the buffer is null.
  Numbers write_numbers(Buffer* buffer, Argument argument, int64_t base, Role role, int64_t most,
                        uint8_t total);
  // The output that was added last may share its items with this input, if it is in place.
  void mirror(int32_t input) { participants_.back().input = input; }

  // An output that keeps its length, and some of its items.
  int32_t update(Buffer& output, bool same_length, const Label& label = Argument::kOutput);
  // Copies one item for `output` from the host, or zeros from null. Returns its constant's offset.
  int32_t add_item(const void* item, int64_t item_bytes, const Buffer& output);

  // The operation will fill in Job::bad_index.
  void check_indices() { checks_indices_ = true; }

  // The same-length inputs are no longer than this.
  [[nodiscard]] int64_t bound() const { return job_.bound; }

  void refuse_overlaps() const { context_.overlap_check.refuse_overlaps(participants_, job_.args); }

  // Whether a GPU's context has been told to run this call on the CPU.
  [[nodiscard]] bool must_run_on_host() const;

  // A non-null `count` makes the call wait.
  void run(int64_t* count, const Operation& operation);
  // As run(), for a generator that must run exactly once for each item, though outputs grow.
  void run_once(int64_t* count, const Generation& generation, const PieceOperation& operation_of);
  // For an operation that only reads lengths and device memory. It never waits.
  void run_without_commit(const Operation& operation);
  // For an operation that can take its rows part by part.
  void run_by_rows(int64_t* count, const RowLayout& layout, const PartOperation& operation_at);
  // A move from host memory to host memory would only cross the link twice, so it never does.
  void run_move(int64_t* count, bool is_copy, const Operation& operation);

  // Waits, and clears the operands' faults. throw_if_fault() then reports them.
  void wait_for_status();
  [[nodiscard]] const BufferStatus& status(int32_t operand) const {
    return job_.report[operand + 1];
  }
  void throw_if_fault() const;

 private:
  void run_where_quicker(const Operation& operation);
  template <class Work>
  void run_from_host(Work work);
  template <class Work>
  void run_until_it_fits(int64_t* count, Work work);
  [[nodiscard]] bool may_grow() const;
  bool grow_outputs();
  void follow_growth();
  void bound_output(size_t operand);

  [[nodiscard]] bool is_all_on_host() const;
  [[nodiscard]] bool prefers_host() const;
  [[nodiscard]] Fault first_fault() const;
  void prepare(bool waits);
  void prepare_for_replays();
  void conclude(int64_t* count);
  [[nodiscard]] std::string detail_of(Fault fault) const;

  Context& context_;
  Backend& backend_;
  Job& job_;
  std::vector<Participant>& participants_;
  bool grows_ = false;
  bool checks_indices_ = false;
};

// For the message about a value that is out of range; empty if it is no longer known.
std::string describe_bad_index(Backend& backend, Fault fault);

constexpr int32_t kOutputFlags = GPUEMIT_APPEND | GPUEMIT_GROW;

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
