// The prefix step: how the blocks of one launch find where their tiles' outputs go.
//
// Resident blocks draw tiles by ticket and publish each tile's count. A block's offset is its
// previous one plus the counts published in between, so no block waits for another's offset, and
// every tile that it does wait for belongs to a block that is running.
#pragma once

#include "gpuemit/warp.cuh"

namespace gpuemit {
inline namespace v1 {
namespace detail {

// Zeroed once. Each launch leaves it ready for the next, so a graph can replay it.
struct ChainControl {
  alignas(128) uint32_t tickets;
  alignas(128) uint32_t finished;
  uint32_t epoch;
  uint32_t inverted_flaw;
  alignas(128) unsigned long long total;
};

struct ChainMemory {
  ChainControl* control;
  uint64_t* words;  // Zeroed once. A word holds a count, under the epoch of its launch.
  int64_t capacity;
};

class TileChain {
 public:
  static constexpr int kCountBits = 50;
  static constexpr uint64_t kMostCount = (uint64_t{1} << kCountBits) - 1;

  __device__ explicit TileChain(const ChainMemory& memory)
      : memory_(memory), tag_(memory.control->epoch + 1) {}

  // These five are for one thread.

  __device__ uint32_t draw() const { return atomicAdd(&memory_.control->tickets, 1); }

  __device__ void publish(uint32_t index, uint64_t count) const {
    word(index) = uint64_t{tag_} << kCountBits | count;
  }

  __device__ uint64_t await(uint32_t index) const {
    uint64_t seen = word(index);
    while (seen >> kCountBits != tag_) seen = word(index);
    return seen & kMostCount;
  }

  // Returns the total before: an offset, where any order will do.
  __device__ uint64_t add_to_total(uint64_t count) const {
    return atomicAdd(&memory_.control->total, count);
  }

  __device__ void record(Flaw flaw) const { atomicMax(&memory_.control->inverted_flaw, ~flaw); }

  // This thread's part of the block's sum of the counts of tiles `begin` to `end - 1`.
  __device__ uint64_t share_of_counts(uint32_t begin, uint32_t end) const {
    uint64_t sum = 0;
    for (uint32_t tile = begin + thread_index(); tile < end; tile += blockDim.x) sum += await(tile);
    return sum;
  }

  struct Ending {
    bool is_last;  // True for the first warp of the last block to finish, and for it alone.
    int64_t total;
    Flaw flaw;
  };

  // Every thread of every block ends with this.
  __device__ Ending finish() const {
    __syncthreads();
    if (warp_index() != 0) return {};
    ChainControl& control = *memory_.control;
    bool is_last = false;
    if (lane_index() == 0) {
      __threadfence();
      is_last = atomicInc(&control.finished, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__any_sync(kAllLanes, is_last)) return {};

    __threadfence();
    const uint64_t total = __ldcg(&control.total);
    const uint32_t inverted_flaw = __ldcg(&control.inverted_flaw);
    __syncwarp();
    const bool wraps = tag_ == (1U << (64 - kCountBits)) - 1;
    for (int64_t i = lane_index(); wraps && i < memory_.capacity; i += kLanes) memory_.words[i] = 0;
    if (lane_index() == 0) {
      control.tickets = control.inverted_flaw = 0;
      control.total = 0;
      control.epoch = wraps ? 0 : tag_;
    }
    return {true, static_cast<int64_t>(total), inverted_flaw == 0 ? 0 : ~inverted_flaw};
  }

 private:
  __device__ volatile uint64_t& word(uint32_t index) const { return memory_.words[index]; }

  const ChainMemory& memory_;
  uint32_t tag_;
};

enum class Order : uint8_t {
  kAny,
  kInput,
  kInPlace,  // Input order, and no tile is stored before all earlier ones are loaded.
};

// Runs a block over its tiles, one tile late: a tile's outputs wait in shared memory while the next
// tile loads, by when the counts that place them have been published. Each warp's `worker` has
//   load(tile)     starts reading its part of a tile, which is empty past the last;
//   count()        returns how many outputs that part has;
//   store(offset)  writes out the part that is staged;
//   stage()        packs the part that is loaded.
template <int kWarps, class Worker>
__device__ void run_one_tile_late(const TileChain& chain, uint32_t tiles, Order order,
                                  Worker& worker, bool early = false) {
  // Two of each, used in turn, save a second barrier.
  __shared__ uint32_t tickets[2];
  __shared__ uint32_t counts[2][kWarps];
  __shared__ uint64_t gaps[2][kWarps];

  if (thread_index() == 0) tickets[1] = chain.draw();
  __syncthreads();
  uint32_t tile = tickets[1];
  uint32_t staged = 0;
  uint32_t summed = 0;
  Split<uint32_t> staged_count{};
  bool holding = false;
  uint64_t offset = 0;
  uint64_t reserved = 0;
  for (int turn = 0;; turn ^= 1) {
    const bool live = tile < tiles;
    worker.load(tile);
    uint32_t ticket = 0;
    if (live && thread_index() == 0) ticket = chain.draw();
    const uint64_t gap =
        warp_sum(order == Order::kAny ? reserved : chain.share_of_counts(summed, staged));
    if (order == Order::kInPlace) __threadfence();
    if (lane_index() == 0) gaps[turn][warp_index()] = gap;
    if (order == Order::kAny) offset = 0;
    if (early) {
      __syncthreads();
      offset += sum_of_warps<kWarps>(gaps[turn]).total;
      if (holding) worker.store(offset + staged_count.before);
    }
    const uint32_t mine = worker.count();
    if (lane_index() == 0) counts[turn][warp_index()] = mine;
    if (thread_index() == 0) tickets[turn] = ticket;
    __syncthreads();

    const Split<uint32_t> count = sum_of_warps<kWarps>(counts[turn]);
    if (!early) offset += sum_of_warps<kWarps>(gaps[turn]).total;
    if (thread_index() == 0) {
      if (order == Order::kInPlace) __threadfence();
      if (order == Order::kAny) {
        reserved = count.total == 0 ? 0 : chain.add_to_total(count.total);
      } else if (live) {
        chain.publish(tile, count.total);
      } else if (holding && staged == tiles - 1) {
        chain.add_to_total(offset + staged_count.total);
      }
    }
    if (!early && holding) worker.store(offset + staged_count.before);
    if (!live) return;
    __syncwarp();
    worker.stage();
    __syncwarp();
    holding = true;
    summed = staged;
    staged = tile;
    staged_count = count;
    tile = tickets[turn];
  }
}

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
