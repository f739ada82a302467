// The operations on lengths alone, which one warp does.
#include "core/scalar_jobs.hpp"
#include "cuda/frame.cuh"

namespace gpuemit::gpu {
namespace {

enum class Task : uint8_t { kSettle, kStore, kLoad };

struct Parameters {
  Frame frame;
  Task task;
  int64_t total;
  Fitting fitting;
};

__global__ void length_kernel(const __grid_constant__ Parameters with) {
  const Frame& frame = with.frame;
  const Opening opening = open(frame);
  Result result{with.total, 0};
  if (opening.fault == 0 && with.task == Task::kStore) {
    result = put_length(opening.items, frame.operands[1].array, with.fitting);
  } else if (opening.fault == 0 && with.task == Task::kLoad) {
    result = take_length(opening.items, frame.operands[0].array);
  }
  close(frame, result.flaw, result.total);
}

void run(const Launch& launch, Task task, int64_t total, Fitting fitting) {
  launch.device.launch(shape_of(length_kernel, kLanes), 1,
                       Parameters{frame_of(launch), task, total, fitting});
}

}  // namespace

void probe_kernels(Device& device) { device.resident_blocks(shape_of(length_kernel, kLanes)); }

void settle(const Launch& launch, int64_t total) { run(launch, Task::kSettle, total, {}); }
void store_length(const Launch& launch, Fitting fitting) { run(launch, Task::kStore, 0, fitting); }
void load_length(const Launch& launch) { run(launch, Task::kLoad, 0, {}); }

}  // namespace gpuemit::gpu
