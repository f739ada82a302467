// An item as the words that hold its bytes, which need none of its constructors.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <int kBytes>
__device__ auto widest_unit() {
  if constexpr (kBytes % 4 == 0) {
    return uint32_t{};
  } else if constexpr (kBytes % 2 == 0) {
    return uint16_t{};
  } else {
    return uint8_t{};
  }
}

template <class T>
struct RawItem {
  using Unit = decltype(widest_unit<sizeof(T)>());
  static constexpr int kUnits = sizeof(T) / sizeof(Unit);
  static constexpr int kUnroll = kUnits <= 32 ? kUnits : 4;

  __device__ static RawItem of(const T& value) {
    RawItem raw;
    if constexpr (sizeof(T) <= 128 && __is_constructible(T, const T&)) {
      // memcpy() would read a value that lies in memory a byte at a time.
      const T copy(value);
      memcpy(&raw, &copy, sizeof raw);
    } else {
      memcpy(&raw, &value, sizeof raw);
    }
    return raw;
  }

  Unit units[kUnits];
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
