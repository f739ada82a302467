// Takes a block through the tiles of a condition, and finds where their outputs go.
#pragma once

#include "cuda/predicate/tiling.cuh"

namespace gpuemit::gpu {

struct Idle {
  __device__ void operator()() const {}
};

class TileWalk {
 public:
  __device__ TileWalk(const JobParams& job, const Tiling& tiling, TileMemory& memory)
      : scan(job.scan), tile{memory, 0, 0, 0}, job_(job) {
    const int64_t length = read_lengths(job).items;
    const int groups = tiling.groups_for(length);
    if (lane_index() == 0)
      own() = {length, 0, 0, static_cast<int16_t>(tiling.shift_for(length, groups)),
               static_cast<int16_t>(groups)};
    __syncwarp();
    tile.clear_margins();
  }

  // Takes the next tile, and evaluates the condition over it. Where any order will do, a ticket
  // stands for a short tile of 2^`ticket_shift` items. After a dense tile a block claims just one,
  // as memory is faster within a narrower window.
  template <Tests kTests = Tests::kOfItems>
  __device__ bool next(int ticket_shift = 32) {
    int64_t first = 0;
    int size = 1 << shift();
    if (is_one_wave()) {
      // Each group has a scan of its own.
      if (tile.items != 0) return false;
      index = group() * tiles() + (blockIdx.x >> groups());
      first = int64_t{blockIdx.x >> groups()} << shift();
    } else {
      ticket_shift = lesser(ticket_shift, shift());
      if (tile.count * tuning::General::kShortTileOneIn >= tile.items) size = 1 << ticket_shift;
      claim_tile(size >> ticket_shift);
      first = int64_t{index} << ticket_shift;
    }
    return take<kTests>(first, lesser(first + size, items()));
  }

  // The last warp has the least to do in a sparse tile, so it claims a tile while the others
  // finish.
  __device__ void claim_tile(uint32_t tickets = 1) {
    if (thread_index() == kTileThreads - 1) tile.memory.ticket = scan.claim_tile(tickets);
    __syncthreads();
    index = tile.memory.ticket;
  }

  // Evaluates the tile of these items, unless there are none.
  template <Tests kTests = Tests::kOfItems>
  __device__ bool take(int64_t first, int64_t end) {
    if (first >= end) return false;
    tile.first = first;
    tile.items = static_cast<int>(end - first);
    evaluate<kTests>(job_, tile);
    return true;
  }

  // How many items the tiles from `first_tile` up to this one keep. It has a barrier, and calls
  // `meanwhile` before it waits for them.
  template <class Meanwhile = Idle>
  __device__ int64_t kept_since(uint32_t first_tile, Order order, Meanwhile meanwhile = {}) {
    if (thread_index() == 0) scan.publish(index, tile.count, order);
    meanwhile();
    const uint32_t from = greater(own().summed, first_tile);
    const int64_t sum =
        (from == first_tile ? 0 : own().sum) +
        block_sum(scan.sum_counts(from, index, order, scan.preload_counts(from, index)));
    __syncwarp();
    if (lane_index() == 0) {
      own().sum = sum;
      own().summed = index;
    }
    return sum;
  }

  // How many kept items go before this tile's. It has a barrier.
  template <class Meanwhile = Idle>
  __device__ int64_t place(Order order, Meanwhile meanwhile = {}) {
    const bool adds = thread_index() == 0 && !is_one_wave();
    if (order == Order::kAny && !is_one_wave()) {
      meanwhile();
      return block_sum(adds && tile.count != 0 ? scan.add_to_total(tile.count) : 0);
    }
    const int64_t offset = kept_since(group() * tiles(), order, meanwhile);
    if (adds && tile.first + tile.items == items()) scan.add_to_total(offset + tile.count);
    return offset;
  }

  // For a walk by next() and place(). The total is the number kept.
  __device__ ScanOutcome finish(bool may_fault = false) const {
    auto result = finish_scan(job_, scan, tiles() << groups(), may_fault);
    result.total >>= groups();
    return result;
  }

  __device__ int64_t items() const { return own().items; }
  __device__ int shift() const { return own().shift; }
  __device__ uint32_t tiles() const {
    return static_cast<uint32_t>(Tiling::tiles_of(items(), shift()));
  }
  __device__ int groups() const { return own().groups; }  // As in Tiling.
  __device__ int group() const { return blockIdx.x & ((1 << groups()) - 1); }
  __device__ bool is_one_wave() const { return has_clerk(tiles()); }

  const GridScan scan;
  TileMask tile;
  uint32_t index = 0;

 private:
  __device__ TileMemory::Walk& own() const { return tile.memory.walks[warp_index()]; }

  __device__ int64_t block_sum(uint64_t value) const {
    value = warp_sum(value);
    if (lane_index() == 0) tile.memory.lookback_sums[warp_index()] = value;
    __syncthreads();
    return static_cast<int64_t>(sum_of_warps<kTileWarps>(tile.memory.lookback_sums).total);
  }

  const JobParams& job_;
};

}  // namespace gpuemit::gpu
