// What every building block needs, whether it is compiled for the host or for a device.
#pragma once

#ifdef __CUDACC_RTC__
// NVRTC has no system headers.
using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned int;
using int64_t = long;
using uint64_t = unsigned long;
using uintptr_t = unsigned long;
#else
#include <stdint.h>
#endif

#ifdef __CUDACC__
#define GPUEMIT_HOST_DEVICE __host__ __device__ inline
#else
#define GPUEMIT_HOST_DEVICE inline
#endif

// For a loop that nearly always has one turn, and would otherwise be copied into every kernel.
#ifdef __CUDA_ARCH__
#define GPUEMIT_NO_UNROLL _Pragma("unroll 1")
#else
#define GPUEMIT_NO_UNROLL
#endif

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kWarpSize = 32;

template <class T>
GPUEMIT_HOST_DEVICE constexpr T lesser(T left, T right) {
  return right < left ? right : left;
}

template <class T>
GPUEMIT_HOST_DEVICE constexpr T greater(T left, T right) {
  return left < right ? right : left;
}

template <class T>
GPUEMIT_HOST_DEVICE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
GPUEMIT_HOST_DEVICE constexpr T round_up(T value, T step) {
  return divide_up(value, step) * step;
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
