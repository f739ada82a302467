// Work shared by the threads of a caller's block, whatever its shape, and even if some have
// returned.
#pragma once

#include "gpuemit/detail/vectors.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

__device__ inline int block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline int rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline int lane_in_warp() { return static_cast<uint32_t>(rank_in_block()) % kWarpSize; }
__device__ inline int warp_in_block() { return static_cast<uint32_t>(rank_in_block()) / kWarpSize; }

__device__ inline uint64_t block_in_grid() {
  return uint64_t{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
}

// The threads of a block that have not returned.
struct Team {
  __device__ static Team whole_block() { return {rank_in_block(), block_size(), kFullMask}; }

  int rank;
  int size;
  uint32_t warps;  // A bit for each warp that has any.
};

// It acts as a barrier.
__device__ inline Team live_threads() {
  const int size = __syncthreads_count(1);
  if (size == block_size()) return Team::whole_block();
  Team team{__popc(__ballot_sync(kFullMask, 1) & first_bits(lane_in_warp())), size, 0};
#pragma unroll 1
  for (int warp = 0; warp * kWarpSize < block_size(); ++warp) {
    const int live = __syncthreads_count(warp == warp_in_block());
    if (warp < warp_in_block()) team.rank += live;
    if (live != 0) team.warps |= 1U << warp;
  }
  return team;
}

__device__ inline void copy_bytewise(void* to, const void* from, int bytes, Team team) {
#pragma unroll 1
  for (int i = team.rank; i < bytes; i += team.size) {
    static_cast<uint8_t*>(to)[i] = static_cast<const uint8_t*>(from)[i];
  }
}

// A warp copies items that are aligned for their type to global memory.
template <class T>
__device__ void store_by_warp(T* to, const T* from, int count, int lane) {
  const int bytes = count * static_cast<int>(sizeof(T));
  if constexpr (alignof(T) % 4 == 0) {
    move_words(reinterpret_cast<uint32_t*>(to), reinterpret_cast<const uint32_t*>(from), bytes / 4,
               lane);
  } else {
    move_bytes<1, int>(to, from, bytes, lane, kWarpSize);
  }
}

// Copies to shared memory if kToShared, and otherwise to global memory.
template <bool kToShared>
__device__ void team_copy(void* to, const void* from, int bytes, Team team) {
  if (team.size < kWarpSize) return copy_bytewise(to, from, bytes, team);
  move_bytes<kToShared ? 4 : 2, int, kToShared>(to, from, bytes, team.rank, team.size);
}

// Sums over the lanes in a mask, all of which must call it.
__device__ inline PrefixAndTotal<uint64_t> sum_over_lanes(uint32_t lanes, uint64_t value) {
  PrefixAndTotal<uint64_t> sums{};
#pragma unroll 1
  for (uint32_t left = lanes; left != 0; left &= left - 1) {
    const int lane = __ffs(left) - 1;
    if (lane == lane_in_warp()) sums.before = sums.total;
    sums.total += __shfl_sync(lanes, value, lane);
  }
  return sums;
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
