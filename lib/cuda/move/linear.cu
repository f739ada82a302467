// Arithmetic on positions, an item at a time.
#include "core/ops/linear.hpp"
#include "cuda/common/clerk.cuh"

namespace gpuemit::gpu {
namespace {

struct LinearParams {
  JobParams job;
  Linear linear;
};

__global__ void __launch_bounds__(kBlockThreads)
    linear_kernel(const __grid_constant__ LinearParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const InputStatus status = read_lengths(job);
  const Operand* operands = job.operands.items;
  const int last = job.operands.size() - 1;
  for_each_tile(job, divide_up<uint64_t>(params.linear.items, kBlockThreads), [&](int64_t tile) {
    if (const int64_t item = tile * kBlockThreads + threadIdx.x; item < params.linear.items) {
      params.linear.store(operands[0].array, last == 2 ? &operands[1].array : nullptr,
                          operands[last].array, item);
    }
  });
  finish_tiles(job, status.fault, 0, params.linear.items);
}

}  // namespace

void run(const Launch& launch, const Linear& linear) {
  launch_tiles(launch, linear_kernel, divide_up<int64_t>(linear.items, kBlockThreads),
               LinearParams{job_params(launch), linear});
}

}  // namespace gpuemit::gpu
