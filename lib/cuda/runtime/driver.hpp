// Error checks, and the few driver calls that the CUDA runtime has no form of.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace gpuemit::gpu {

// `doing` completes "CUDA failed while ...".
void check(cudaError_t status, const char* doing);

enum class Memory : uint8_t { kPageable, kPinned, kManaged, kDevice };

struct Location {
  Memory memory;
  std::byte* on_device;  // Where kernels find it; null if it is pageable.
  int32_t ordinal;
};

// Memory that is pinned only in part, or only for reading, counts as pageable.
Location locate(const void* data, int64_t bytes);

// As CUDART_VERSION; 0 if there is no driver.
int driver_version();

// A kernel that was compiled at run time. The runtime can load one only from CUDA 12.8 on.
class LoadedKernel {
 public:
  // Even if it throws, there may be a library to take.
  void load(const std::string& binary, const char* entry, int threads, int shared_bytes);
  [[nodiscard]] int blocks_per_multiprocessor() const { return resident_blocks_; }
  cudaError_t launch(int blocks, void** arguments, cudaStream_t stream) const;

  // Null, or something to unload() once no work uses it.
  void* take_library() { return std::exchange(library_, nullptr); }
  static cudaError_t unload(void* library);

 private:
  CUlibrary library_ = nullptr;
  CUfunction function_ = nullptr;
  int threads_ = 0;
  int shared_bytes_ = 0;
  int resident_blocks_ = 0;
};

// A device's primary context, made current only for the length of a call.
class PrimaryContext {
 public:
  explicit PrimaryContext(int32_t ordinal);

  void enter();
  void leave() noexcept;
  // False in a forked child, late in exit and after a reset of the device, where no CUDA call may
  // be made.
  [[nodiscard]] bool usable() const { return entered_; }
  void require_usable() const;
  [[nodiscard]] bool owns(cudaStream_t stream) const;

  // Whether the caller had another context of this GPU current. These order work between one of
  // its default streams and a stream of the primary context.
  [[nodiscard]] bool is_guest() const { return host_ != nullptr; }
  [[nodiscard]] cudaError_t follow(cudaStream_t theirs, cudaStream_t ours) const;
  void lead(cudaStream_t theirs, cudaEvent_t ours) const;

 private:
  [[nodiscard]] bool was_reset() const;
  [[nodiscard]] bool is_on_this_gpu(CUcontext other) const;

  int32_t ordinal_;
  CUcontext context_ = nullptr;
  CUcontext host_ = nullptr;
  unsigned long long id_ = 0;  // NOLINT(google-runtime-int): CUDA's type.
  cudaStreamCaptureMode outer_mode_ = cudaStreamCaptureModeRelaxed;
  bool entered_ = false;
};

}  // namespace gpuemit::gpu
