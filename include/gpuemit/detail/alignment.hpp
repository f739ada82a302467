// Where addresses lie among the 16-byte vectors by which memory moves.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kVectorBytes = 16;

GPUEMIT_HOST_DEVICE int misalignment_of(const void* address) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(address) % kVectorBytes);
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
