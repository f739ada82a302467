#include "core/lengths/forecast.hpp"

#include <algorithm>
#include <optional>

namespace gpuemit::core {
namespace {

// The one total of an operation in which no data can be bad.
std::optional<int64_t> foreseen_total(const Operation& operation, int64_t items) {
  if (const auto* fill = std::get_if<Fill>(&operation)) return fill->length;
  const auto* blend = std::get_if<Blend>(&operation);
  const auto* planes = std::get_if<AxisMove>(&operation);
  const bool keeps_length =
      std::holds_alternative<Move>(operation) || std::holds_alternative<CopyColumns>(operation) ||
      std::holds_alternative<Linear>(operation) ||
      (blend != nullptr && blend->blended != Blended::kNextInLine) ||
      (planes != nullptr && planes->axis.check_length(items, Argument::kInput) == 0);
  return keeps_length ? std::optional(items) : std::nullopt;
}

}  // namespace

bool Forecast::settles(const Job& job, const Operation& operation) {
  if (job.waits || std::ranges::count(job.args, kLengthOnDevice, &BufferArg::known_length) != 0)
    return false;
  const InputStatus inputs = read_lengths<OneThread>(job.args, job.call_id);
  const std::optional<int64_t> total = foreseen_total(operation, inputs.items);
  if (!total) return false;

  args_ = job.args;
  states_.resize(args_.size());
  report_.resize(args_.size() + 1);
  for (size_t i = 0; i < args_.size(); ++i) args_[i].state = &states_[i];
  commit_lengths<OneThread>(args_, job.call_id, inputs.fault, &*total, report_.data());
  return report_[0].fault == 0;
}

}  // namespace gpuemit::core
