// Commits a job's lengths on the host, before it runs, where they do not depend on its data. The
// host then goes on knowing them, and the job's kernel touches no state.
#pragma once

#include <vector>

#include "core/job.hpp"
#include "core/operation.hpp"

namespace gpuemit::core {

// A context reuses its forecast, so that a repeated call allocates nothing.
class Forecast {
 public:
  // False if the job waits, needs a length that only the device knows, or may have a fault.
  bool settles(const Job& job, const Operation& operation);
  [[nodiscard]] const BufferStatus& status(size_t operand) const { return report_[operand + 1]; }

 private:
  std::vector<BufferArg> args_;
  std::vector<BufferState> states_;
  std::vector<BufferStatus> report_;
};

}  // namespace gpuemit::core
