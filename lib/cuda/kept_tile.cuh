// One tile's mask in shared memory, with the rank of every item in it.
#pragma once

#include "cuda/frame.cuh"
#include "gpuemit/vectors.cuh"

#ifndef T_ROWS
#define T_ROWS 8
#endif
#ifndef T_BLOCKS
#define T_BLOCKS 4
#endif

namespace gpuemit::gpu {

constexpr int kTileWarps = 8;
constexpr int kTileThreads = kTileWarps * kLanes;
constexpr int kTileRows = T_ROWS;  // Vectors that a thread has in flight.
constexpr int kMostTileItems = 65536;
constexpr int kMostTileWords = kMostTileItems / 32;
// Warps work in whole rows, and so look this many words past a tile's end.
constexpr int kPaddingWords = kTileRows * kRowBytes / 32 + 8;

struct TileMemory {
  static constexpr int kStageVectors = kTileRows * kLanes + 1;
  static constexpr int kWorkWords = kTileWarps * kStageVectors * 4;
  static constexpr int kLead = 8;  // Of zeros: a vector may begin before the tile does.

  // The stack of a condition's results; then each warp's packed items, or a list of positions.
  uint4 work[kTileWarps * kStageVectors];
  alignas(16) uint32_t bits[kLead + kMostTileWords + kPaddingWords];
  alignas(16) uint16_t ranks[kLead + kMostTileWords + kPaddingWords];
  uint32_t counts[kTileWarps];
  uint64_t gaps[kTileWarps];
  uint32_t ticket;
};

struct KeptTile {
  __device__ uint32_t* bits() const { return memory.bits + TileMemory::kLead; }
  __device__ uint16_t* ranks() const { return memory.ranks + TileMemory::kLead; }
  __device__ int words() const { return (items + 31) >> 5; }

  // The mask from `position`, which may lie a little outside the tile, where nothing is kept.
  __device__ uint32_t bits_from(int position) const {
    return __funnelshift_r(bits()[position >> 5], bits()[(position >> 5) + 1], position);
  }

  // How many items are kept before `position`, which lies before the tile's end.
  __device__ int rank_within(int position) const {
    return ranks()[position >> 5] + __popc(bits()[position >> 5] & ((1U << (position & 31)) - 1));
  }

  __device__ int rank(int position) const { return position >= items ? count : rank_within(position); }

  // Once a barrier has made the bits visible. The ranks are visible after the next one.
  __device__ void find_ranks() {
    constexpr int kEach = kMostTileWords / kTileThreads;
    const int begin = thread_index() * kEach;
    uint32_t before[kEach];
    uint32_t mine = 0;
#pragma unroll
    for (int i = 0; i < kEach; i += 4) {
      const uint4 four = begin < words() ? *reinterpret_cast<const uint4*>(bits() + begin + i) : uint4{};
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        before[i + k] = mine;
        mine += __popc(element_of<uint32_t>(four, k));
      }
    }
    const Split<uint32_t> sum = block_exclusive_sum<kTileWarps>(mine, memory.counts);
    count = static_cast<int>(sum.total);
    static_assert(kEach == 8);
    const auto pair = [&](int i) { return ((sum.before + before[i]) & 0xffff) | (sum.before + before[i + 1]) << 16; };
    *reinterpret_cast<uint4*>(ranks() + begin) = {pair(0), pair(2), pair(4), pair(6)};
  }

  // Keeps what was rejected instead. It needs a barrier before and after.
  __device__ void invert() {
    for (int word = thread_index(); word < words(); word += kTileThreads) {
      bits()[word] = ~bits()[word] & first_bits(items - word * 32);
      ranks()[word] = static_cast<uint16_t>(word * 32 - ranks()[word]);
    }
    count = items - count;
  }

  TileMemory& memory;
  int64_t first;  // The tile's first item.
  int items;
  int count;  // How many are kept.
};

}  // namespace gpuemit::gpu
