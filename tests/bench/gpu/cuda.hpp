// The CUDA runtime, with failures as exceptions and resources that free themselves.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace gpuemit::bench {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
  }
}

using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline Memory device_memory(size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  return {data, cudaFree};
}

inline Memory pinned_memory(size_t bytes) {
  void* data = nullptr;
  check(cudaMallocHost(&data, bytes));
  return {data, cudaFreeHost};
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

// Waits for the stream, and reads one value from the device.
template <class Value>
Value fetch(const Value* source, cudaStream_t stream) {
  Value value{};
  check(cudaMemcpyAsync(&value, source, sizeof value, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return value;
}

}  // namespace gpuemit::bench
