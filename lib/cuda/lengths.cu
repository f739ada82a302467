// The operations on lengths alone, which one warp does.
#include "core/ops/lengths.hpp"
#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {
namespace {

enum class Task : uint8_t { kSet, kStore, kLoad, kShare };

struct LengthParams {
  JobParams job;
  Task task;
  int64_t total;
  StoreLength store;
  ShareLength share;
};

__global__ void length_kernel(const __grid_constant__ LengthParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  if (params.store.of_required && lane_index() == 0) accept_overflow(job.args[0]);
  __syncwarp();
  const InputStatus input_status = read_lengths(job);
  Result result{params.total, 0};
  if (input_status.fault == 0 && params.task == Task::kStore) {
    result = put_length(params.store, job.args[0], job.operands[1].array);
  } else if (input_status.fault == 0 && params.task == Task::kLoad) {
    result = take_length(input_status.items, job.operands[0].array);
  } else if (params.task == Task::kShare) {
    result.total = input_status.items;
    put_usable(params.share, job.args[0], input_status.items);
  }
  end_launch(job, input_status.fault, result.code, result.total);
}

void launch_task(const Launch& launch, Task task, int64_t total, const StoreLength& store,
                 const ShareLength& share = {}) {
  launch.device.launch(shape_of(length_kernel, kWarpSize), 1,
                       LengthParams{job_params(launch), task, total, store, share});
}

}  // namespace

void probe_kernels(Device& device) { device.resident_blocks(shape_of(length_kernel, kWarpSize)); }

void run(const Launch& launch, const SetLength& set) {
  launch_task(launch, Task::kSet, set.total, {});
}
void run(const Launch& launch, const StoreLength& store) {
  launch_task(launch, Task::kStore, 0, store);
}
void run(const Launch& launch, const LoadLength& /*load*/) {
  launch_task(launch, Task::kLoad, 0, {});
}
void run(const Launch& launch, const ShareLength& share) {
  launch_task(launch, Task::kShare, 0, {}, share);
}

}  // namespace gpuemit::gpu
