// The prefix step: how the blocks of one launch find where their tiles' outputs go.
//
// Resident blocks claim tiles by ticket and publish each tile's count. A block's offset is its
// previous one plus the counts published in between, so no block waits for another's offset, and
// every tile that it does wait for belongs to a block that is running. With a block for every
// tile, each takes the tile of its own number: as CUB does, that relies on blocks starting in
// order.
#pragma once

#include "gpuemit/detail/abi/scan_state.hpp"
#include "gpuemit/detail/warp.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

class GridScan {
 public:
  __device__ explicit GridScan(const ScanMemory& memory)
      : GridScan(memory, memory.control->epoch + 1) {}
  __device__ GridScan(const ScanMemory& memory, uint32_t tag) : memory_(memory), tag_(tag) {}

  __device__ uint32_t tag() const { return tag_; }

  // Not an addition, which the compiler merges across a warp, and so waits for at once. It takes
  // an increment up to ~0U for one.
  __device__ uint32_t claim_tile() const { return atomicInc(&memory_.control->tickets, ~1U); }
  __device__ uint32_t claim_tile(uint32_t tickets) const {
    return atomicAdd(&memory_.control->tickets, tickets);
  }

  __device__ void publish(uint32_t index, uint64_t count, Order order) const {
    if (order == Order::kInPlace) __threadfence();
    word(index) = uint64_t{tag_} << kCountBits | lesser(count, uint64_t{kMaxCount});
  }

  __device__ uint64_t peek(uint32_t index) const { return word(index); }
  __device__ bool is_published(uint64_t seen) const { return seen >> kCountBits == tag_; }

  __device__ uint64_t await(uint32_t index, uint64_t seen = 0) const {
    while (!is_published(seen)) seen = word(index);
    return seen & kMaxCount;
  }

  // Returns the total before: an offset, where any order will do.
  __device__ uint64_t add_to_total(uint64_t count, int which = 0) const {
    return atomicAdd(&memory_.control->totals[which], count);
  }

  __device__ void record(FaultCode code) const {
    atomicMax(&memory_.control->inverted_code, ~code);
  }

  __device__ bool has_fault() const {
    return *static_cast<volatile uint32_t*>(&memory_.control->inverted_code) != 0;
  }

  // This thread's first words of a range, read early and with no wait.
  struct PreloadedCounts {
    uint64_t first;
    uint64_t second;
  };

  __device__ PreloadedCounts preload_counts(uint32_t begin, uint32_t end) const {
    const uint32_t index = begin + thread_index();
    return {index < end ? word(index) : 0, index + blockDim.x < end ? word(index + blockDim.x) : 0};
  }

  // This thread's part of the block's sum of the counts in words `begin` to `end - 1`.
  __device__ uint64_t sum_counts(uint32_t begin, uint32_t end, Order order,
                                 PreloadedCounts seen) const {
    uint64_t sum = 0;
    for (uint32_t index = begin + thread_index(); index < end; index += blockDim.x) {
      sum += order == Order::kInPlace ? acquire(index) : await(index, seen.first);
      seen = {seen.second, 0};
    }
    return sum;
  }

  // The same with nothing preloaded, and so with several loads in flight.
  __device__ uint64_t sum_counts_in_batches(uint32_t begin, uint32_t end) const {
    constexpr int kBatch = 5;
    uint64_t sum = 0;
#pragma unroll 1
    for (uint32_t first = begin + thread_index(); first < end; first += kBatch * blockDim.x) {
      uint64_t seen[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const uint32_t index = first + k * blockDim.x;
        seen[k] = index < end ? word(index) : uint64_t{tag_} << kCountBits;
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) sum += await(first + k * blockDim.x, seen[k]);
    }
    return sum;
  }

  template <int kTotals>
  struct ScanResult {
    bool is_last;  // True for the first warp of the last block to finish, and for it alone.
    FaultCode code;
    int64_t totals[kTotals];
  };

  // Every thread of every block ends with this.
  template <int kTotals = 1>
  __device__ ScanResult<kTotals> finish() const {
    if (!is_last_to_finish()) return {};
    if (gridDim.x != 1) __threadfence();
    ScanControl& control = *memory_.control;
    const uint32_t inverted_code = __ldcg(&control.inverted_code);
    ScanResult<kTotals> scan_result{true, inverted_code == 0 ? 0 : ~inverted_code, {}};
#pragma unroll
    for (int k = 0; k < kTotals; ++k) scan_result.totals[k] = __ldcg(&control.totals[k]);
    __syncwarp();
    if (lane_index() < kTotals) control.totals[lane_index()] = 0;
    if (lane_index() == 0) control.inverted_code = 0;
    advance();
    return scan_result;
  }

  // For every thread of every block. True for the first warp of the last block.
  __device__ bool is_last_to_finish() const {
    __syncthreads();
    if (warp_index() != 0 || gridDim.x == 1) return warp_index() == 0;
    bool is_last = false;
    if (lane_index() == 0) {
      __threadfence();
      is_last = atomicInc(&memory_.control->finished, gridDim.x - 1) == gridDim.x - 1;
    }
    return __any_sync(kFullMask, is_last);
  }

  __device__ bool wraps() const { return tag_ == kLastTag; }

  // One warp readies the scan for the next launch, once every block has its tag and last ticket.
  // If the epoch wraps, they must also have read their last word.
  __device__ void advance() const {
    for (int64_t i = lane_index(); wraps() && i < memory_.capacity; i += kWarpSize)
      memory_.words[i] = 0;
    if (lane_index() == 0) {
      memory_.control->tickets = 0;
      memory_.control->epoch = wraps() ? 0 : tag_;
    }
  }

 private:
  // As await() and then a fence, which would take far longer.
  __device__ uint64_t acquire(uint32_t index) const {
    uint64_t seen = 0;
    while (!is_published(seen)) {
      asm volatile("ld.acquire.gpu.u64 %0, [%1];"
                   : "=l"(seen)
                   : "l"(memory_.words + index)
                   : "memory");
    }
    return seen & kMaxCount;
  }

  __device__ volatile uint64_t& word(uint32_t index) const { return memory_.words[index]; }

  const ScanMemory& memory_;
  uint32_t tag_;
};

// Runs a block over its tiles in a pipeline: a tile's outputs wait in shared memory while the next
// tile loads, by when the counts that place them have been published. The scan needs
// Worker::kTotals words a tile, one for each kind of output. Each warp's `worker` has
//   Count           uint32_t, or uint64_t for counts of up to kMaxItems + 1;
//   prefetch(tile)  a hint that the tile comes next, unless it is past the last;
//   load(tile)      starts reading the warp's part of a tile, which is empty past the last;
//   count(k)        returns how many outputs of kind k that part has;
//   store(offsets)  writes out the part that is staged, given an offset for each kind;
//   stage()         packs the part that is loaded.
// Several kinds need Order::kInput: in any order, each would get an order of its own.
// With kMayBeShort, a grid with more blocks than tiles takes no tickets, and leaves the totals for
// a spare block to add up. Those branches cost a long run up to 5%.
template <int kWarps, bool kMayBeShort = false, class Worker>
__device__ void run_pipelined(const GridScan& scan, uint32_t tiles, Order order, Worker& worker) {
  using Count = typename Worker::Count;
  constexpr int kTotals = Worker::kTotals;

  __shared__ uint32_t next_tile;
  __shared__ Count counts[kTotals][kWarps];
  __shared__ uint64_t lookback_sums[kTotals][kWarps];

  const bool is_one_wave = kMayBeShort && tiles < gridDim.x;
  uint32_t tile = blockIdx.x;
  if (!is_one_wave) {
    if (thread_index() == 0) next_tile = scan.claim_tile();
    __syncthreads();
    tile = next_tile;
    __syncthreads();
  }
  if (is_one_wave && tile >= tiles) return;
  uint32_t staged = 0;
  uint32_t summed = 0;
  bool holding = false;
  PrefixAndTotal<Count> staged_counts[kTotals] = {};
  uint64_t sums[kTotals] = {};  // Of all tiles before `summed`; or thread 0's reservation.
  while (true) {
    const bool live = tile < tiles;
    if (live || !kMayBeShort) worker.load(tile);
    uint32_t ticket = is_one_wave ? tiles : 0;
    if (live && !is_one_wave && thread_index() == 0) ticket = scan.claim_tile();
    const GridScan::PreloadedCounts preloaded =
        scan.preload_counts(summed, order == Order::kInput && kTotals == 1 ? staged : 0);
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      const Count mine = live || !kMayBeShort ? worker.count(k) : 0;
      if (lane_index() == 0) counts[k][warp_index()] = mine;
    }
    if (thread_index() == 0) next_tile = ticket;
    __syncthreads();

    // A block publishes before it waits, so that one slow block does not hold up a line of them.
    const uint32_t next = next_tile;
    if (live && next < tiles) worker.prefetch(next);
    PrefixAndTotal<Count> loaded_counts[kTotals];
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      loaded_counts[k] = sum_of_warps<kWarps>(counts[k]);
      if (live && thread_index() == 0 && order != Order::kAny) {
        scan.publish(k * tiles + tile, loaded_counts[k].total, order);
      }
    }
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      uint64_t lookback_sum = sums[k];
      if (order != Order::kAny) {
        lookback_sum = warp_sum(
            kTotals == 1 ? scan.sum_counts(summed, staged, order, preloaded)
                         : scan.sum_counts_in_batches(k * tiles + summed, k * tiles + staged));
      } else if (thread_index() == 0 && loaded_counts[k].total != 0) {
        sums[k] = scan.add_to_total(loaded_counts[k].total);
      }
      if (lane_index() == 0) lookback_sums[k][warp_index()] = lookback_sum;
    }
    __syncthreads();

    uint64_t offsets[kTotals];
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      uint64_t offset = sum_of_warps<kWarps>(lookback_sums[k]).total;
      if (order != Order::kAny) {
        offset = sums[k] = lesser(sums[k] + offset, uint64_t{kMaxCount});
        if (!is_one_wave && holding && staged == tiles - 1 && thread_index() == 0) {
          scan.add_to_total(offset + staged_counts[k].total, k);
        }
      }
      offsets[k] = offset + staged_counts[k].before;
      staged_counts[k] = loaded_counts[k];
    }
    if (holding) worker.store(offsets);
    if (!live) return;
    __syncwarp();
    worker.stage();
    __syncwarp();
    holding = true;
    summed = staged;
    staged = tile;
    tile = next;
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
