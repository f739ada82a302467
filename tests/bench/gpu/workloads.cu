// Whole workloads, each beside its usual algorithm and the best by hand. A step ends when the GPU
// is idle and the host has the count. They share one file, as the headers take long to compile.
#include "gpu/workloads/marching_cubes.cuh"
#include "gpu/workloads/neighbours.cuh"
#include "gpu/workloads/search.cuh"
#include "gpu/workloads/splats.cuh"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

void run_workloads(Harness& harness) {
  splats::run(harness);
  search::run(harness);
  marching_cubes::run(harness);
  neighbours::run(harness);
}

const Group kWorkloadsGroup{"workloads", "gpu", run_workloads,
                            "Whole workloads, in each way that gpuemit offers, by the wall clock"};

}  // namespace
}  // namespace gpuemit::bench
