// Makes one allocation fail, on the host or the device, in any thread.
#pragma once

#include <cstdint>

namespace gpuemit::test {

void fail_allocation_after(int64_t successes);
// Says whether the allocation that was to fail was asked for.
bool stop_rationing();

}  // namespace gpuemit::test
