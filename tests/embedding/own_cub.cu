// An application's own use of CUB, with its own CUDA runtime and every symbol visible.
#include <cstdint>
#include <cub/device/device_select.cuh>

namespace {

struct IsPositive {
  __device__ bool operator()(int32_t value) const { return value > 0; }
};

}  // namespace

// Works in place, and gives the number kept, or -1.
extern "C" int64_t keep_positive(int32_t* host, int64_t length) {
  const size_t bytes = length * sizeof(int32_t);
  int32_t* items = nullptr;
  int64_t* kept = nullptr;
  void* scratch = nullptr;
  size_t scratch_bytes = 0;
  int64_t count = 0;
  const bool failed =
      cudaMalloc(&items, bytes) || cudaMalloc(&kept, sizeof count) ||
      cudaMemcpy(items, host, bytes, cudaMemcpyDefault) ||
      cub::DeviceSelect::If(nullptr, scratch_bytes, items, kept, length, IsPositive{}) ||
      cudaMalloc(&scratch, scratch_bytes) ||
      cub::DeviceSelect::If(scratch, scratch_bytes, items, kept, length, IsPositive{}) ||
      cudaMemcpy(&count, kept, sizeof count, cudaMemcpyDefault) ||
      cudaMemcpy(host, items, bytes, cudaMemcpyDefault) || cudaFree(scratch) || cudaFree(kept) ||
      cudaFree(items);
  return failed ? -1 : count;
}
