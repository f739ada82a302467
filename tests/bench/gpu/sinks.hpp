// Rows from a user's own code, beside the same written by hand.
#pragma once

#include "counts.hpp"
#include "gpu/sink_kernels.hpp"
#include "harness.hpp"

namespace gpuemit::bench {

Measurement measure_way(const Options& options, Way way, const Counts& shape,
                        bool has_owners = false);
// `bound` is 0 for none.
Measurement measure_run_time(const Options& options, int64_t bound, const Counts& shape,
                             bool has_owners = false);

}  // namespace gpuemit::bench
