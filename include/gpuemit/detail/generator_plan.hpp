// How a generator's kernel divides its work and its memory, from what one run can emit.
#pragma once

#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/abi/schedule.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int64_t kMaxBytesPerItem = 1 << 20;  // Over all outputs.
constexpr int kMaxRegisterBytes = 128;         // Up to this, an item's outputs wait in registers.

// Of shared memory, every plan takes less than the 64 KiB of compute capability 7.5.
struct BlockNeeds {
  int shared_bytes;
  int tile_items = 0;    // For Schedule::kTiles.
  int region_bytes = 0;  // Of SpillMemory, for each thread.
};

// For a TileKernel.
struct GeneratorPlan {
  GPUEMIT_HOST_DEVICE constexpr int threads() const { return 32 * warps; }
  GPUEMIT_HOST_DEVICE constexpr int tile_items() const { return threads() * items_per_thread; }
  GPUEMIT_HOST_DEVICE constexpr int warp_bytes() const {
    return 32 * (items_per_thread + slot_items) * bytes_per_item;
  }
  GPUEMIT_HOST_DEVICE constexpr BlockNeeds needs() const {
    return {warps * warp_bytes(), tile_items()};
  }

  // Registers cannot be indexed, so several outputs of an item pass through a slot in shared
  // memory.
  int slot_items;
  int bytes_per_item;
  int warps;
  int items_per_thread;  // Items that each thread runs in a tile.
  int blocks;            // For a multiprocessor, which bounds the registers.
  // A thread runs consecutive items, so that its first one's loads bring the others' into the
  // cache.
  bool blocked = false;
};

// `bytes_per_item` sums most * size over the outputs, and `single` is whether every most is 1.
GPUEMIT_HOST_DEVICE constexpr GeneratorPlan plan_for(int bytes_per_item, bool single,
                                                     bool prefetched) {
  // Each tile costs a warp some hundreds of instructions, so it takes as many items as its
  // registers can hold. But loads that were not prefetched need many warps to hide behind, and so
  // fewer registers each.
  const int words = divide_up(bytes_per_item, 4);
  const int slots = single ? 0 : 1;
  const bool blocked = !single && !prefetched;
  if (words <= 6) return {slots, bytes_per_item, 8, lesser(24 / words, 16), 4, blocked};
  if (words <= 16 && prefetched) return {slots, bytes_per_item, 4, lesser(96 / words, 8), 3};
  if (words <= 16) return {slots, bytes_per_item, 8, greater(24 / words, 2), 4, blocked};
  return {slots, bytes_per_item, 4, 2, 4, blocked};
}

constexpr int kMaxClaimSteps = 64;

constexpr int kMaxOwnRegionBytes = 1792;  // Up to this, no threads share a region of SpillMemory.
constexpr int kMaxCalls = 4;              // Consecutive items whose outputs a thread holds as one.

// For a HoldingKernel. In each step of a claim, a thread runs the generator once.
struct HoldingPlan {
  GPUEMIT_HOST_DEVICE constexpr HoldingPlan(int bytes, bool is_single, int outputs)
      : bytes_per_run(bytes),
        single(is_single),
        near_bytes(lesser(16 * bytes, 224)),
        counts(single ? 0 : lesser(4, 16 / outputs)),
        steps(bytes > 64 * 1024 ? 1
              : single          ? lesser(greater(512 / bytes, 4), int{kMaxClaimSteps})
                                : lesser(greater(1536 / bytes / 4 * 4, 4), counts * kMaxCalls)),
        // Each output is padded.
        needs{kClaimThreads * (round_up(near_bytes, 4) + outputs * (8 + 4 * counts)), 0,
              steps * bytes <= near_bytes ? 0 : round_up(steps * bytes, 16) + 16 * outputs} {}

  int bytes_per_run;
  bool single;
  int near_bytes;  // What a thread keeps in shared memory. Any more spills.
  int counts;      // How many it keeps for each output. Counts of 0 or 1 are bits in a register.
  int steps;       // The most in a claim.
  BlockNeeds needs;
};

// For a CountingKernel.
struct CountingPlan {
  GPUEMIT_HOST_DEVICE constexpr explicit CountingPlan(int outputs)
      : steps(greater(8 / outputs, 1)),
        stage_bytes(lesser(4096 / outputs, 3072) / 16 * 16),
        // Each run has a count of 8 bytes for each output, and 2 bytes in a list.
        warp_bytes(outputs * stage_bytes + kWarpSize * steps * (8 * outputs + 2)),
        needs{kClaimThreads / kWarpSize * warp_bytes} {}

  int steps;
  int stage_bytes;  // For each warp and output.
  int warp_bytes;
  BlockNeeds needs;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
