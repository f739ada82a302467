// An item as the words that hold its bytes, which need none of its constructors.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// For decltype() alone.
template <class T>
__device__ const T& any_of_type();

template <int kBytes>
GPUEMIT_HOST_DEVICE auto widest_unit() {
  if constexpr (kBytes % 4 == 0) {
    return uint32_t{};
  } else if constexpr (kBytes % 2 == 0) {
    return uint16_t{};
  } else {
    return uint8_t{};
  }
}

template <class T, int kGrain = sizeof(T)>
struct RawItem {
  using Unit = decltype(widest_unit<kGrain>());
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

// The same, with the item's own alignment, so that it can lie wherever an item does.
template <class T>
struct alignas(T) Bitwise {
  using Raw = RawItem<T, alignof(T)>;

  __device__ static Bitwise of(const T& value) { return {Raw::of(value)}; }
  __device__ const T& get() const { return *reinterpret_cast<const T*>(this); }

  Raw raw;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
