// What every building block needs, whether it is compiled for the host or for a device.
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define GPUEMIT_ANYWHERE __host__ __device__ inline
#else
#define GPUEMIT_ANYWHERE inline
#endif

namespace gpuemit {
inline namespace v1 {
namespace detail {

constexpr int64_t kMostItems = int64_t{1} << 48;
constexpr int32_t kMostTotals = 16;  // Separately counted outputs of one call.

template <class T>
GPUEMIT_ANYWHERE constexpr T lesser(T left, T right) {
  return right < left ? right : left;
}

template <class T>
GPUEMIT_ANYWHERE constexpr T greater(T left, T right) {
  return left < right ? right : left;
}

template <class T>
GPUEMIT_ANYWHERE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
GPUEMIT_ANYWHERE constexpr T round_up(T value, T step) {
  return divide_up(value, step) * step;
}

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
