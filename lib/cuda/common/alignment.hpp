// What the addresses and sizes of arrays allow, on the host or the device.
#pragma once

#include "core/job.hpp"
#include "gpuemit/detail/alignment.hpp"

namespace gpuemit::gpu {

// The widest word, up to a vector, by which items can move from one array to another.
GPUEMIT_HOST_DEVICE int unit_of(const core::Array& from, const core::Array& to) {
  const int sizes = detail::misalignment_of(from.data) | detail::misalignment_of(to.data) |
                    from.item_bytes | from.stride | detail::kVectorBytes;
  return sizes & -sizes;
}

// Whether each item is one aligned unit of 1, 2, 4, 8 or 16 bytes.
GPUEMIT_HOST_DEVICE bool is_one_unit(const core::Array& array) {
  return array.stride == array.item_bytes && unit_of(array, array) == array.item_bytes;
}

// The same, of up to 8 bytes.
GPUEMIT_HOST_DEVICE bool is_one_word(const core::Array& array) {
  return array.item_bytes < detail::kVectorBytes && is_one_unit(array);
}

GPUEMIT_HOST_DEVICE bool is_aligned(const core::Array& array, int scalar_bytes) {
  return (detail::misalignment_of(array.data) | array.stride) % scalar_bytes == 0;
}

}  // namespace gpuemit::gpu
