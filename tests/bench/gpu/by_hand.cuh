// Emission as a good engineer writes it by hand, with CUB's block scan and a stage in shared
// memory.
//
// `source(i)` loads what item i needs, and gives a `row(k, column)` for its k-th output.
#pragma once

#include <cub/block/block_scan.cuh>

#include "gpu/by_hand.hpp"
#include "gpuemit/detail/vectors.cuh"

namespace gpuemit::bench {

constexpr int kHandThreads = 256;

enum class Placing { kFromSums, kAtomic, kLookBack };

template <class Item, int kColumns>
struct Targets {
  Item* columns[kColumns];
};

// Decoupled look-back by one warp. The top two bits tell a count from an inclusive prefix.
__device__ inline uint32_t look_back(volatile uint64_t* words, uint32_t total) {
  constexpr uint64_t kCount = uint64_t{1} << 62;
  constexpr uint64_t kPrefix = uint64_t{1} << 63;
  uint32_t before = 0;
  for (int tile = static_cast<int>(blockIdx.x - 1 - threadIdx.x);; tile -= 32) {
    uint64_t word = tile < 0 ? kPrefix : 0;
    while (word < kCount) word = words[tile];
    const uint32_t prefixes = __ballot_sync(~0U, word >= kPrefix);
    const bool counts = prefixes == 0 || threadIdx.x < __ffs(prefixes);
    before += detail::warp_sum(counts ? static_cast<uint32_t>(word) : 0);
    if (prefixes != 0) break;
  }
  if (threadIdx.x == 0) words[blockIdx.x] = kPrefix | (before + total);
  return before;
}

// A block whose outputs do not fit kStage writes them straight out.
template <Placing kPlacing, int kPerThread, int kStage, class Item, int kColumns, class Source>
__global__ void __launch_bounds__(kHandThreads)
    staged_kernel(Segments segments, Source source, Targets<Item, kColumns> targets, void* state) {
  using Scan = cub::BlockScan<uint32_t, kHandThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scan;
  __shared__ alignas(16) Item stage[kColumns][kStage];
  __shared__ uint32_t shared_first;
  const uint32_t first_item = (blockIdx.x * kHandThreads + threadIdx.x) * kPerThread;
  uint32_t counts[kPerThread];
  decltype(source(0)) rows[kPerThread];
  uint32_t mine = 0;
#pragma unroll
  for (int j = 0; j < kPerThread; ++j) {
    const bool is_inside = first_item + j < segments.items;
    counts[j] = is_inside ? segments.counts[first_item + j] : 0;
    rows[j] = source(is_inside ? first_item + j : 0);
    mine += counts[j];
  }
  const uint32_t summed =
      kPlacing == Placing::kFromSums ? static_cast<uint32_t*>(state)[blockIdx.x] : 0;
  uint32_t at = 0;
  uint32_t total = 0;
  Scan(scan).ExclusiveSum(mine, at, total);
  auto* words = static_cast<volatile uint64_t*>(state);
  if (threadIdx.x == 0 && kPlacing == Placing::kAtomic) {
    shared_first = atomicAdd(static_cast<uint32_t*>(state), total);
  }
  if (threadIdx.x == 0 && kPlacing == Placing::kLookBack)
    words[blockIdx.x] = uint64_t{1} << 62 | total;
  const auto write = [&](auto column_of) {
#pragma unroll
    for (int j = 0; j < kPerThread; ++j) {
      for (uint32_t k = 0; k < counts[j]; ++k) {
#pragma unroll
        for (int c = 0; c < kColumns; ++c) column_of(c)[at + k] = rows[j](k, c);
      }
      at += counts[j];
    }
  };
  if (total <= kStage) write([&](int c) { return stage[c]; });
  if (kPlacing == Placing::kLookBack && threadIdx.x < 32) {
    const uint32_t before = look_back(words, total);
    if (threadIdx.x == 0) shared_first = before;
  }
  __syncthreads();
  const uint32_t first = kPlacing == Placing::kFromSums ? summed : shared_first;
  if (total > kStage) return write([&](int c) { return targets.columns[c] + first; });
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    if constexpr (sizeof(Item) % 4 == 0) {
      auto* to = reinterpret_cast<uint32_t*>(targets.columns[c] + first);
      const auto words_in_all = static_cast<int>(total * (sizeof(Item) / 4));
      const auto lead = static_cast<int>(reinterpret_cast<uintptr_t>(to) / 4 % 32);
      for (int w = static_cast<int>(threadIdx.x) - lead; w < words_in_all; w += kHandThreads) {
        if (w >= 0) to[w] = reinterpret_cast<const uint32_t*>(stage[c])[w];
      }
    } else {
      detail::move_bytes<1, int>(targets.columns[c] + first, stage[c], total * sizeof(Item),
                                 threadIdx.x, kHandThreads);
    }
  }
}

// A warp sums the counts of one block of staged_kernel.
template <int kPerThread>
__global__ void block_sums_kernel(Segments segments, uint32_t* sums) {
  constexpr int kItems = kHandThreads * kPerThread;
  const uint32_t block = (blockIdx.x * kHandThreads + threadIdx.x) / 32;
  if (int64_t{block} * kItems >= segments.items) return;
  uint32_t sum = 0;
#pragma unroll
  for (int j = 0; j < kItems / 128; ++j) {
    const uint32_t i = block * kItems + j * 128 + threadIdx.x % 32 * 4;
    if (i + 4 <= segments.items) {
      const uint4 four = *reinterpret_cast<const uint4*>(segments.counts + i);
      sum += four.x + four.y + four.z + four.w;
    } else {
      for (uint32_t rest = i; rest < segments.items; ++rest) sum += segments.counts[rest];
    }
  }
  sum = detail::warp_sum(sum);
  if (threadIdx.x % 32 == 0) sums[block] = sum;
}

template <Placing kPlacing, int kPerThread, int kStage, class Item, int kColumns, class Source>
Work staged(GpuCase& gpu, Segments segments, Source source, Targets<Item, kColumns> targets) {
  const auto blocks =
      static_cast<uint32_t>(detail::divide_up<int64_t>(segments.items, kHandThreads * kPerThread));
  void* state = gpu.allocate(int64_t{8} * blocks);
  auto* sums = static_cast<uint32_t*>(state);
  return [=, scanner = Scanner(gpu, blocks), stream = gpu.stream()] {
    if (kPlacing == Placing::kFromSums) {
      block_sums_kernel<kPerThread><<<(blocks + 7) / 8, kHandThreads, 0, stream>>>(segments, sums);
      scanner.scan(sums, sums, blocks);
    } else {
      check(
          cudaMemsetAsync(state, 0, kPlacing == Placing::kAtomic ? 4 : size_t{8} * blocks, stream));
    }
    staged_kernel<kPlacing, kPerThread, kStage>
        <<<blocks, kHandThreads, 0, stream>>>(segments, source, targets, state);
  };
}

// After a scan of the counts, kLanes threads write each item's outputs.
template <int kLanes, class Item, int kColumns, class Source>
__global__ void lanes_kernel(Segments segments, Source source, Targets<Item, kColumns> targets) {
  const int64_t i = (int64_t{blockIdx.x} * kHandThreads + threadIdx.x) / kLanes;
  if (i >= segments.items) return;
  const uint32_t first = segments.offsets[i];
  const uint32_t count = segments.offsets[i + 1] - first;
  const auto row = source(static_cast<uint32_t>(i));
  for (uint32_t k = threadIdx.x % kLanes; k < count; k += kLanes) {
#pragma unroll
    for (int c = 0; c < kColumns; ++c) targets.columns[c][first + k] = row(k, c);
  }
}

template <int kLanes, class Item, int kColumns, class Source>
Work by_lanes(GpuCase& gpu, Segments segments, Source source, Targets<Item, kColumns> targets) {
  const auto blocks = static_cast<uint32_t>(segments.items * kLanes / kHandThreads + 1);
  return [=, stream = gpu.stream()] {
    lanes_kernel<kLanes><<<blocks, kHandThreads, 0, stream>>>(segments, source, targets);
  };
}

}  // namespace gpuemit::bench
