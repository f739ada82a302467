// Load-balanced expansion by hand, with a thread for each result. A job has three functions:
// `count(i)`, `state(i)`, and `make(state, k, row)`, which writes an item's k-th result.
//
// One kernel sums the counts by tiles, and after a scan a block makes the first window of each
// tile's results. More blocks share out the other windows, so one giant costs no more than many
// small items.
#pragma once

#include <bit>

#include "gpu/cub_emission.hpp"
#include "gpu/for_each.cuh"

namespace gpuemit::bench {

// Results and further windows. Both are summed by one scan of 64 bits.
struct alignas(8) TileSum {
  uint32_t results;
  uint32_t windows;
};

struct Expansion {
  uint32_t items;
  uint32_t tiles;
  uint32_t window;  // In results.
  TileSum* sums;    // One more than there are tiles.
};

__device__ inline uint32_t warp_or(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
  for (int step = 1; step < 32; step *= 2) bits |= __shfl_xor_sync(kAllLanes, bits, step);
  return bits;
#endif
}

// How many of the first `count` indices pass a test that only a prefix of them does.
template <class Passes>
__device__ uint32_t partition_point(uint32_t count, Passes passes) {
  uint32_t low = 0;
  while (low < count) {
    const uint32_t middle = (low + count) / 2;
    if (passes(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// A warp for each tile.
template <int kEach, class Job>
__global__ void __launch_bounds__(kThreads) tile_sums_kernel(Job job, Expansion plan) {
  const uint32_t tile = (blockIdx.x * kThreads + threadIdx.x) / 32;
  if (tile >= plan.tiles) return;
  uint32_t sum = 0;
#pragma unroll 8
  for (int k = 0; k < kEach * kThreads / 32; ++k) {
    const uint32_t i = tile * kEach * kThreads + 32 * k + threadIdx.x % 32;
    const uint32_t count = job.count(min(i, plan.items - 1));
    sum += i < plan.items ? count : 0;
  }
  sum = detail::warp_sum(sum);
  if (threadIdx.x % 32 == 0) plan.sums[tile] = {sum, (max(sum, 1U) - 1) / plan.window};
}

template <int kEach, class Job>
__device__ void make_window(const Job& job, const Expansion& plan, uint32_t tile, uint32_t window) {
  constexpr int kWarps = kThreads / 32;
  using State = decltype(job.state(0));
  // Of the items that have results, and then a warp's worth that begin nowhere.
  __shared__ uint32_t begins[kEach * kThreads + 32];
  __shared__ State states[kEach * kThreads];
  __shared__ uint2 warp_sums[kWarps];
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t warp = threadIdx.x / 32;
  const uint32_t first_item = (tile * kThreads + threadIdx.x) * kEach;
  const uint32_t tile_first = plan.sums[tile].results;
  const uint32_t from = tile_first + window * plan.window;
  const uint32_t to = min(from + plan.window, plan.sums[tile + 1].results);
  if (from == to) return;

  uint32_t counts[kEach];
  State own[kEach];
  uint2 mine{};  // Results, and items that have any.
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint32_t i = min(first_item + k, plan.items - 1);
    const uint32_t count = job.count(i);
    own[k] = job.state(i);
    counts[k] = first_item + k < plan.items ? count : 0;
    mine.x += counts[k];
    mine.y += counts[k] != 0;
  }
  const uint2 end{detail::warp_inclusive_sum(mine.x), detail::warp_inclusive_sum(mine.y)};
  if (lane == 31) warp_sums[warp] = end;
  __syncthreads();
  const uint2 other = lane < kWarps ? warp_sums[lane] : uint2{};
  const uint32_t listed = detail::warp_sum(other.y);
  uint32_t begin = tile_first + detail::warp_sum(lane < warp ? other.x : 0) + end.x - mine.x;
  uint32_t slot = detail::warp_sum(lane < warp ? other.y : 0) + end.y - mine.y;
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (counts[k] == 0) continue;
    begins[slot] = begin;
    states[slot++] = own[k];
    begin += counts[k];
  }
  if (warp == 0) begins[listed + lane] = ~0U >> 1;
  __syncthreads();

  // Each warp takes a run of rows, 32 at a time. Of the next 32 items, those that begin among these
  // rows set a bit each, and a row's owner follows from the bits up to its own.
  const uint32_t aligned = from & ~31U;
  const uint32_t each =
      detail::round_up<uint32_t>(detail::divide_up<uint32_t>(to - aligned, kWarps), 32);
  const uint32_t first_row = aligned + warp * each;
  const uint32_t end_row = min(first_row + each, to);
  uint32_t begun = partition_point(listed, [&](uint32_t k) { return begins[k] < first_row; });
#pragma unroll 4
  for (uint32_t rows = first_row; rows < end_row; rows += 32) {
    const uint32_t distance = begins[begun + lane] - rows;
    const uint32_t heads = warp_or(distance < 32 ? 1U << distance : 0);
    const uint32_t owner = begun + __popc(heads << (31 - lane)) - 1;
    const uint32_t row = rows + lane;
    if (row >= from && row < to) job.make(states[owner], row - begins[owner], row);
    begun += __popc(heads);
  }
}

template <int kEach, class Job>
__global__ void __launch_bounds__(kThreads) windows_kernel(Job job, Expansion plan) {
  // The helpers come first, so that they do not make a tail.
  const uint32_t helpers = gridDim.x - plan.tiles;
  const bool helps = blockIdx.x < helpers;
  const uint32_t end = helps ? plan.sums[plan.tiles].windows : blockIdx.x + 1;
#pragma unroll 1
  for (uint32_t turn = blockIdx.x; turn < end; turn += helpers) {
    uint32_t tile = turn - helpers;
    uint32_t window = 0;
    if (helps) {
      tile =
          partition_point(plan.tiles, [&](uint32_t k) { return plan.sums[k + 1].windows <= turn; });
      window = turn - plan.sums[tile].windows + 1;
      __syncthreads();
    }
    make_window<kEach>(job, plan, tile, window);
  }
}

// A thread loads kEach items. There are fewer than 2^31 results.
template <int kEach>
class Expander {
 public:
  // `room` is about the most results.
  Expander(GpuCase& gpu, int64_t most_items, int64_t room)
      : stream_(gpu.stream()),
        scanner_(gpu, tiles_for(most_items) + 1),
        window_(std::clamp<uint32_t>(std::bit_ceil<uint64_t>(room / kMostHelpers), 2048, 16384)),
        helpers_(std::min(room / window_ + 1, kMostHelpers)),
        sums_(gpu.room_for<TileSum>(tiles_for(most_items) + 1)) {}

  // Gives where on the device the number of results will be.
  template <class Job>
  const uint32_t* run(const Job& job, int64_t items) const {
    const Expansion plan{static_cast<uint32_t>(items), tiles_for(items), window_, sums_};
    tile_sums_kernel<kEach><<<blocks_for(32 * plan.tiles), kThreads, 0, stream_>>>(job, plan);
    scanner_.scan(reinterpret_cast<uint64_t*>(sums_), plan.tiles + 1);
    windows_kernel<kEach><<<helpers_ + plan.tiles, kThreads, 0, stream_>>>(job, plan);
    return &sums_[plan.tiles].results;
  }

 private:
  static constexpr int64_t kMostHelpers = 1024;

  static uint32_t tiles_for(int64_t items) {
    return detail::divide_up<int64_t>(items, kEach * kThreads);
  }

  cudaStream_t stream_;
  Scanner scanner_;
  uint32_t window_;
  uint32_t helpers_;
  TileSum* sums_;
};

}  // namespace gpuemit::bench
