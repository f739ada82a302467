#include "arrow/select/totals.hpp"

#include "arrow/select/rows.hpp"
#include "core/ops/select.hpp"

namespace gpuemit::arrow {
namespace {

// Words a column call's fault for a table.
void require_no_fault(const Field& field, core::Fault fault) {
  if (fault == 0 || core::cause_of(fault) == core::Cause::kOverflow) return;
  if (core::cause_of(fault) == core::Cause::kOutOfRange) fail_for_offsets(field);
  fail_for_size(field);
}

}  // namespace

void fail_for_offsets(const Field& field) {
  field.fail(GPUEMIT_INVALID_DATA, "table", "has offsets that are out of order or out of range");
}

void fail_for_size(const Field& field) {
  if ((field.has_offsets() || field.has_starts()) && field.offsets.type == GPUEMIT_INT32) {
    field.fail(GPUEMIT_INVALID_DATA, "result",
               "would be too large for 32-bit offsets; take fewer rows, or use a large type");
  }
  field.fail(GPUEMIT_INVALID_DATA, "result", "would have more than 2^48 items");
}

// After a failure, the overflows that were meant must not pass to the context.
Totals::~Totals() {
  try {
    if (!pending_.empty()) static_cast<void>(wait_for(pending_));
  } catch (const std::exception&) {
    // The first failure is the one to report.
  }
}

void Totals::add(const Field& field, const std::vector<std::shared_ptr<Vector>>& outputs,
                 const Work& work, Then then) {
  if (!space_.on_host()) {
    pending_.push_back({&field, outputs, std::move(then)});
    return work(nullptr);
  }
  int64_t total = 0;
  try {
    work(&total);
  } catch (const core::Error& error) {
    if (error.status() != GPUEMIT_OVERFLOW && error.status() != GPUEMIT_INVALID_DATA) throw;
    require_no_fault(field, space_.context().job.report[0].fault);
  }
  then(total);
}

// A count would wait, but a list of indices with no room for any does not.
void Totals::add_count(const Field& field, const core::Condition& condition, Then then) {
  if (space_.on_host()) return then(count_of(space_, condition));
  const auto list = std::make_shared<Vector>(space_.output({GPUEMIT_INT64}, 0));
  add(
      field, {list},
      [&](int64_t* count) { core::indices(space_.context(), condition, 0, **list, 0, count); },
      std::move(then));
}

std::vector<core::BufferStatus> Totals::wait_for(const std::vector<Pending>& round) const {
  core::Call call(space_.context());
  std::vector<int32_t> operands;
  for (const Pending& each : round) {
    for (const auto& output : each.outputs) {
      operands.push_back(call.watch(**output, core::Argument::kBuffer));
    }
  }
  call.wait_for_status();
  std::vector<core::BufferStatus> statuses;
  statuses.reserve(operands.size());
  for (const int32_t operand : operands) statuses.push_back(call.status(operand));
  return statuses;
}

void Totals::finish() {
  while (!pending_.empty()) {
    std::vector<Pending> round = std::exchange(pending_, {});
    const std::vector<core::BufferStatus> statuses = wait_for(round);
    auto status = statuses.begin();
    for (Pending& each : round) {
      for (; !each.outputs.empty(); each.outputs.pop_back()) {
        require_no_fault(*each.field, status++->fault);
      }
      std::exchange(each.then, {})(status[-1].required);
    }
  }
  for (const auto& read : reads_) read();
}

}  // namespace gpuemit::arrow
