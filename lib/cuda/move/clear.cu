// Clears the part of a created buffer that has never been written.
#include "core/backend.hpp"
#include "cuda/common/job_params.cuh"
#include "gpuemit/detail/vectors.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = tuning::kThreads;

__global__ void __launch_bounds__(kThreads) clear_kernel(const __grid_constant__ Unwritten part) {
  await_earlier_launch();
  const auto items = lesser<uint64_t>(part.state->counter, part.end / part.item_bytes);
  const int64_t begin = greater<int64_t>(part.begin, items * part.item_bytes);
  const int64_t first_vector = divide_up<int64_t>(begin, kVectorBytes);
  const int64_t end_vector = part.end / kVectorBytes;
  const int64_t rank = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  for (int64_t v = first_vector + rank; v < end_vector; v += int64_t{gridDim.x} * kThreads) {
    reinterpret_cast<uint4*>(part.data)[v] = {};
  }
  if (rank >= kVectorBytes) return;
  const int64_t edges[] = {begin + rank, part.end - 1 - rank};
  for (const int64_t byte : edges) {
    if (byte >= begin && byte < part.end) part.data[byte] = {};
  }
}

}  // namespace

void clear(Device& device, const Unwritten& part, cudaStream_t stream) {
  if (part.state == nullptr) {
    return check(cudaMemsetAsync(part.data + part.begin, 0, part.end - part.begin, stream),
                 "clearing new memory");
  }
  const KernelShape shape = shape_of(clear_kernel, kThreads);
  const int64_t blocks = (part.end - part.begin) / (kThreads * kVectorBytes);
  device.launch_on(stream, shape, lesser<int64_t>(blocks, device.resident_blocks(shape)), &part);
}

}  // namespace gpuemit::gpu
