// How a generator's kernel is cut into tiles, from the size of what one item can emit.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int64_t kMaxBytesPerItem = 1 << 20;  // Over all outputs.

// Where an item's outputs wait until the warp has counted them. They are then packed in shared
// memory, or in scratch if the slots are.
enum class Slots : uint8_t {
  kRegisters,  // For at most one of each output.
  kRelayed,    // Registers cannot be indexed, so each item passes through shared memory to them.
  kShared,
  kScratch,
};

struct GeneratorPlan {
  GPUEMIT_HOST_DEVICE constexpr int threads() const { return 32 * warps; }
  GPUEMIT_HOST_DEVICE constexpr int tile_items() const { return threads() * items_per_thread; }
  GPUEMIT_HOST_DEVICE constexpr bool holds_in_registers() const { return slots <= Slots::kRelayed; }
  GPUEMIT_HOST_DEVICE constexpr int slot_items() const {
    return slots == Slots::kRegisters ? 0 : slots == Slots::kRelayed ? 1 : items_per_thread;
  }
  GPUEMIT_HOST_DEVICE constexpr int warp_bytes() const {
    return 32 * (items_per_thread + slot_items()) * bytes_per_item;
  }
  GPUEMIT_HOST_DEVICE constexpr int shared_bytes() const {
    return slots == Slots::kScratch ? 0 : warps * warp_bytes();
  }
  GPUEMIT_HOST_DEVICE constexpr int scratch_bytes() const {
    return slots == Slots::kScratch ? warps * warp_bytes() : 0;
  }

  Slots slots;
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
                                                     bool prefetched = false) {
  // Each tile costs a warp some hundreds of instructions, so it takes as many items as its
  // registers can hold. But loads that were not prefetched need many warps to hide behind, and so
  // fewer registers each. Every plan fits the 64 KiB of shared memory of compute capability 7.5.
  const int words = divide_up(bytes_per_item, 4);
  const Slots held = single ? Slots::kRegisters : Slots::kRelayed;
  const bool blocked = !single && !prefetched;
  if (words <= 6) return {held, bytes_per_item, 8, lesser(24 / words, 16), 4, blocked};
  if (words <= 16 && prefetched) return {held, bytes_per_item, 4, lesser(96 / words, 8), 3};
  if (words <= 16) return {held, bytes_per_item, 8, greater(24 / words, 2), 4, blocked};
  if (words <= 32) return {held, bytes_per_item, 4, 2, 4, blocked};
  const int warps = 60 * 1024 / (2 * 32 * bytes_per_item);
  if (warps >= 4) return {Slots::kShared, bytes_per_item, warps, 1, 2};
  return {Slots::kScratch, bytes_per_item, 4, 1, 2};
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
