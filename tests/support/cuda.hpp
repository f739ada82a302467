// The test's own use of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include "support/checks.hpp"

namespace gpuemit::test {

inline void must(cudaError_t error, Line line = Line()) {
  if (error != cudaSuccess) stop(cudaGetErrorName(error), line);
}

// Does not wait for the legacy stream, so only the library can order it with other work.
class Stream {
 public:
  Stream() { must(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace gpuemit::test
