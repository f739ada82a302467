// The calls that need no context.
#include <array>

#include "api/guard.hpp"
#include "cuda/gpu.hpp"

using namespace gpuemit;  // NOLINT(google-build-using-namespace)

int32_t gpuemit_version() { return GPUEMIT_VERSION_NUMBER; }

const char* gpuemit_status_name(gpuemit_status status) {
  static constexpr std::array kNames{"GPUEMIT_OK",
                                     "GPUEMIT_OVERFLOW",
                                     "GPUEMIT_INVALID_ARGUMENT",
                                     "GPUEMIT_INVALID_HANDLE",
                                     "GPUEMIT_INVALID_DATA",
                                     "GPUEMIT_OUT_OF_MEMORY",
                                     "GPUEMIT_UNAVAILABLE",
                                     "GPUEMIT_DEVICE_ERROR",
                                     "GPUEMIT_COMPILE_ERROR",
                                     "GPUEMIT_INTERNAL_ERROR"};
  const auto index = static_cast<size_t>(status);
  return index < kNames.size() ? kNames[index] : "not a gpuemit_status";
}

const char* gpuemit_last_error() { return api::last_failure(); }

gpuemit_status gpuemit_cuda_device_count(int32_t* count) {
  return api::guard(__func__, [&] {
    core::require_pointer(count, "count");
    *count = gpu::device_count();
  });
}
