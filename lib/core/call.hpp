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
    prepare(count != nullptr);
    run_on(backend_, operation);
    conclude(count);
    throw_if_fault();
  }

  // For an operation that can take its rows part by part. It also gets each part's origin.
  template <class Operation>
  void run_by_rows(int64_t* count, const RowLayout& layout, Operation operation) {
    if (!context_.chunker.takes(backend_, job_)) {
      return run(count,
                 [&](Backend& backend, const Job& job) { operation(backend, job, Origin{}); });
    }
    run_from_host(count, [&] { context_.chunker.run(job_, layout, std::ref(operation)); });
  }

  // A move from host memory to host memory would only cross the link twice, so it never does.
  template <class Operation>
  void run_move(int64_t* count, bool is_copy, Operation operation) {
    if (stays_on_host()) return run_from_host(count, [&] { run_on(backend_.host(), operation); });
    if (!is_copy) return run(count, operation);
    run_by_rows(count, {}, [&](Backend& backend, const Job& job, const Origin& /*origin*/) {
      operation(backend, job);
    });
  }

  // Waits, and clears the operands' faults. throw_if_fault() then reports them.
  void settle();
  [[nodiscard]] const Snapshot& snapshot(int32_t operand) const { return job_.report[operand + 1]; }
  void throw_if_fault() const;

 private:
  template <class Operation>
  void run_on(Backend& backend, Operation& operation) {
    backend.begin(job_);
    operation(backend, job_);
    backend.finish(job_);
  }

  // The host opens and closes the accounts.
  template <class Work>
  void run_from_host(int64_t* count, Work work) {
    prepare(count != nullptr);
    context_.states_on_host.borrow(backend_, job_);
    work();
    context_.states_on_host.give_back(backend_);
    conclude(count);
    throw_if_fault();
  }

  [[nodiscard]] bool may_overlap(size_t output, size_t other) const;
  [[nodiscard]] bool stays_on_host() const;
  void prepare(bool waits);
  void conclude(int64_t* count);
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
