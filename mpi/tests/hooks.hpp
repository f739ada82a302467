// What the test program puts in place of the allocator's and MPI's own functions.
#pragma once

#include <cstdint>
#include <vector>

namespace gpuemit::test {

// Makes this thread's `operator new` fail once, after that many successes.
void fail_allocation_after(int64_t successes);
// Says whether the allocation that was to fail was asked for.
bool stop_rationing();

// The destination of each message of rows since the last call.
std::vector<int64_t> take_destinations();

}  // namespace gpuemit::test
