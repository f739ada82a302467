// What the benchmark's kernels share.
#pragma once

#include "gpu/cuda.hpp"
#include "gpuemit/detail/warp.cuh"

namespace gpuemit::bench {

constexpr int kThreads = 256;
constexpr uint32_t kAllLanes = ~0U;

inline uint32_t blocks_for(int64_t items, int64_t each = kThreads) {
  return detail::divide_up(items > 0 ? items : 1, each);
}

template <class Body>
__global__ void each_kernel(uint32_t count, Body body) {
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) body(i);
}

// Runs `body(i)` on a thread of its own for each i.
template <class Body>
void for_each(int64_t count, cudaStream_t stream, Body body) {
  each_kernel<<<blocks_for(count), kThreads, 0, stream>>>(static_cast<uint32_t>(count), body);
  check(cudaGetLastError());
}

// An item as a kernel moves it: so many of its widest word.
template <class WordType, int kCount>
struct ItemShape {
  using Word = WordType;
  static constexpr uint32_t kWords = kCount;
};

template <class Visit>
auto with_item_shape(int item_bytes, const Visit& visit) {
  if (item_bytes == 1) return visit(ItemShape<uint8_t, 1>{});
  if (item_bytes == 2) return visit(ItemShape<uint16_t, 1>{});
  if (item_bytes == 3) return visit(ItemShape<uint8_t, 3>{});
  if (item_bytes == 4) return visit(ItemShape<uint32_t, 1>{});
  if (item_bytes == 8) return visit(ItemShape<uint64_t, 1>{});
  if (item_bytes == 12) return visit(ItemShape<uint32_t, 3>{});
  if (item_bytes == 16) return visit(ItemShape<uint4, 1>{});
  if (item_bytes == 64) return visit(ItemShape<uint4, 4>{});
  throw std::invalid_argument("no peer is compiled for items of that size");
}

}  // namespace gpuemit::bench
