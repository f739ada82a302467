// Sums and scans over a warp and a block. Blocks are one-dimensional, and every thread takes part.
#pragma once

#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr uint32_t kFullMask = 0xffffffff;

// Volatile, or the compiler works out every address that depends on it ahead of a resident block's
// loop, and spills them all.
__device__ inline int thread_index() {
  int index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index >= 0 && index < 1024);
  return index;
}

__device__ inline int lane_index() { return thread_index() % kWarpSize; }
__device__ inline int warp_index() { return thread_index() / kWarpSize; }

// The same object. On compute capability 9.0 the compiler would otherwise work out its address anew
// at each use, in three instructions.
template <class T>
__device__ T& in_shared(T& object) {
  auto address = static_cast<uint32_t>(__cvta_generic_to_shared(&object));
  asm volatile("mov.u32 %0, %0;" : "+r"(address));
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

// The low `count` bits, for any count.
__device__ inline uint32_t first_bits(int count) {
  return __funnelshift_lc(kFullMask, 0, greater(count, 0));
}

template <class T>
__device__ T warp_sum(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) {
    return __reduce_add_sync(kFullMask, value);
  } else {
    // Three short reductions are quicker than ten shuffles. No part can overflow.
    const auto part = [value](int shift, uint32_t mask) {
      return static_cast<T>(
                 __reduce_add_sync(kFullMask, static_cast<uint32_t>(value >> shift) & mask))
             << shift;
    };
    return part(0, 0xffffff) + part(24, 0xffffff) + part(48, 0xffff);
  }
#else
  for (int step = 1; step < kWarpSize; step *= 2) value += __shfl_xor_sync(kFullMask, value, step);
  return value;
#endif
}

template <class T>
__device__ T warp_inclusive_sum(T value) {
#pragma unroll
  for (int step = 1; step < kWarpSize; step *= 2) {
    if constexpr (sizeof(T) == 4) {
      // The shuffle itself tells whether there is such a lane, which halves the instructions.
      asm volatile(
          "{ .reg .pred is_lane; .reg .u32 below;"
          "  shfl.sync.up.b32 below|is_lane, %0, %1, 0, -1;"
          "  @is_lane add.u32 %0, %0, below; }"
          : "+r"(value)
          : "r"(step));
    } else {
      const T below = __shfl_up_sync(kFullMask, value, step);
      if (lane_index() >= step) value += below;
    }
  }
  return value;
}

template <class T>
struct PrefixAndTotal {
  T before;  // The sum over earlier warps or threads.
  T total;
};

// Reads one value for each warp of the block, which a barrier has made visible.
template <int kWarps, class T>
__device__ PrefixAndTotal<T> sum_of_warps(const T* values) {
  const T value = lane_index() < kWarps ? values[lane_index()] : 0;
  return {warp_sum<T>(lane_index() < warp_index() ? value : 0), warp_sum<T>(value)};
}

// `shared` holds kWarps values, and may be used again after the caller's next barrier.
template <int kWarps, class T>
__device__ PrefixAndTotal<T> block_exclusive_sum(T value, T* shared) {
  const T inclusive = warp_inclusive_sum(value);
  if (lane_index() == kWarpSize - 1) shared[warp_index()] = inclusive;
  __syncthreads();
  const PrefixAndTotal<T> warps = sum_of_warps<kWarps>(shared);
  return {warps.before + inclusive - value, warps.total};
}

// Shares a call's buffers between the lanes of one warp.
struct OneWarp {
  static constexpr int kSize = kWarpSize;
  __device__ static int rank() { return lane_index(); }
  __device__ static void sync() { __syncwarp(); }
  __device__ static int64_t of_first(int64_t value) { return __shfl_sync(kFullMask, value, 0); }
  __device__ static Fault earliest(Fault fault) {
    if (!__any_sync(kFullMask, fault != 0)) return 0;
#pragma unroll 1
    for (int step = 1; step < kWarpSize; step *= 2) {
      fault = earlier(fault, __shfl_xor_sync(kFullMask, fault, step));
    }
    return fault;
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
