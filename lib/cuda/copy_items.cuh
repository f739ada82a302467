// Copies a run of items of any kind.
#pragma once

#include "cuda/bits.cuh"
#include "gpuemit/vectors.cuh"

namespace gpuemit::gpu {

// A team copies as many of `count` items, from item `first` of `from`, as the target has room for.
template <class Index>
__device__ void copy_items(const Target& to, const Array& from, int64_t first, Index count,
                           Index rank, Index team, uint32_t* byte_locks) {
  const Index stored = to.fitting(count);
  if (from.is_bits()) {
    store_bits(to.array, to.first, stored, rank, team, byte_locks,
               [&](int64_t item, int size) { return load_bits(from, first + item, size); });
  } else {
    move_bytes<4, Index>(to.address(), from.data + first * from.item_bytes,
                         stored * from.item_bytes, rank, team);
  }
}

}  // namespace gpuemit::gpu
