// Turns the faults that devices record into errors that name the call, argument and cause.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"
#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit::core {

// A call id holds a call's place in the order of calls, and its name. The fault of a run-time
// kernel also holds an array's name, as it may be reported after the kernel has ended.
class CallIds {
 public:
  Fault next(const char* call);
  [[nodiscard]] const char* call_of(Fault fault) const;

  FaultCode out_of_bounds(const std::string& array);
  [[nodiscard]] const std::string& array_of(Fault fault) const;

 private:
  std::vector<const char*> calls_{"gpuemit::BlockCollector"};  // Whose fault has no id.
  std::vector<std::string> arrays_{"an array"};                // For when the ids have run out.
  uint64_t issued_ = 0;
};

uint64_t call_number(Fault fault);

// For the message about an overflow.
std::string needs(const std::string& buffer, int64_t required, int64_t capacity);

// `detail` ends the message.
Error error_of(Fault fault, const CallIds& call_ids, const std::string& detail);

}  // namespace gpuemit::core
