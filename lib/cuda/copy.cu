// Copies whole columns, whose length may be known on the device alone.
#include "cuda/copy_items.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = 256;

__global__ void __launch_bounds__(kThreads) copy_kernel(const __grid_constant__ Frame frame) {
  const TileChain chain(frame.chain);
  const Opening opening = open(frame);
  for (int index = 0; index < frame.columns.size(); ++index) {
    const ColumnPair column = frame.columns[index];
    copy_items<int64_t>(Target(frame, column.output, 0), frame.operands[column.input].array, 0,
                        opening.items, int64_t{blockIdx.x} * kThreads + threadIdx.x,
                        int64_t{gridDim.x} * kThreads, frame.byte_locks);
  }
  if (chain.finish().is_last) close(frame, opening, 0, opening.items);
}

}  // namespace

void copy_columns(const Launch& launch) {
  const KernelShape kernel = shape_of(copy_kernel, kThreads);
  const int64_t bytes = launch.job.bound * greater(widest_item(launch.job), 1);
  const int64_t blocks = lesser<int64_t>(divide_up<int64_t>(bytes, 4 * kThreads * kVectorBytes),
                                         launch.device.resident_blocks(kernel));
  launch.device.launch(kernel, blocks, frame_of(launch));
}

}  // namespace gpuemit::gpu
