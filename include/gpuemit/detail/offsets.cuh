// Writing an offset in the integer type of its buffer.
#pragma once

#include "gpuemit/detail/abi/generator_params.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

__device__ inline void store_offset(const OffsetsTarget& target, int64_t item, int64_t position) {
  if (item >= target.capacity) return;
  const uint64_t value = static_cast<uint64_t>(target.base) + position;
  if (target.bytes == 4) {
    reinterpret_cast<uint32_t*>(target.data)[item] = static_cast<uint32_t>(value);
  } else if (target.bytes == 8) {
    reinterpret_cast<uint64_t*>(target.data)[item] = value;
  } else if (target.bytes == 2) {
    reinterpret_cast<uint16_t*>(target.data)[item] = static_cast<uint16_t>(value);
  } else {
    target.data[item] = static_cast<uint8_t>(value);
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
