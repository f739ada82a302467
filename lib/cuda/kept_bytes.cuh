// A tile's mask, stretched over the bytes of small records, so that they can be packed as bytes.
#pragma once

#include "cuda/kept_tile.cuh"
#include "cuda/units.cuh"

namespace gpuemit::gpu {

// It answers as KeptTile does, in bytes. A warp asks for bits together.
class KeptBytes {
 public:
  __device__ static bool suits(int item_bytes) {
    return item_bytes > 1 && item_bytes < kVectorBytes;
  }

  __device__ KeptBytes(const KeptTile& tile, int item_bytes)
      : items(tile.items * item_bytes), tile_(tile), size_(item_bytes), by_size_(item_bytes) {
#pragma unroll
    for (int i = 0; i < kLaneBits; ++i) {
      if (lane_index() >> i & 1) stretched_ |= first_bits((i + 1) * size_) & ~first_bits(i * size_);
    }
  }

  // Only the first 16 are right.
  __device__ uint32_t bits_from(int byte) const {
    const int item = item_of(byte);
    const uint32_t bits = tile_.bits_from(item);
    const uint32_t low = __shfl_sync(kAllLanes, stretched_, bits);
    const uint32_t high = __shfl_sync(kAllLanes, stretched_, bits >> kLaneBits);
    return (low | __funnelshift_lc(0, high, kLaneBits * size_)) >> (byte - item * size_);
  }

  __device__ int rank_within(int byte) const {
    const int item = item_of(byte);
    const bool is_kept = tile_.bits()[item >> 5] >> (item & 31) & 1;
    return tile_.rank_within(item) * size_ + (is_kept ? byte - item * size_ : 0);
  }

  __device__ int rank(int byte) const {
    return byte >= items ? tile_.count * size_ : rank_within(byte);
  }

  const int items;

 private:
  static constexpr int kLaneBits = 5;

  // A vector may begin before the tile does.
  __device__ int item_of(int byte) const {
    return by_size_.quotient(byte + kVectorBytes * size_) - kVectorBytes;
  }

  const KeptTile& tile_;
  int size_;
  Divider by_size_;
  uint32_t stretched_ = 0;  // The bits of this lane's index, each `size_` times.
};

}  // namespace gpuemit::gpu
