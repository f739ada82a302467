// How a generator's kernel is cut into tiles, from the size of what one item can emit.
#pragma once

#include "gpuemit/config.hpp"

namespace gpuemit {
inline namespace v1 {
namespace detail {

constexpr int64_t kMostBytesPerItem = 1 << 20;  // Over all outputs.

// Where an item's outputs wait until the warp has counted them. They are then packed in shared
// memory, or in scratch if the slots are.
enum class Slots : uint8_t { kRegisters, kShared, kScratch };

struct GeneratorPlan {
  GPUEMIT_ANYWHERE constexpr int threads() const { return 32 * warps; }
  GPUEMIT_ANYWHERE constexpr int tile_items() const { return threads() * rows; }
  GPUEMIT_ANYWHERE constexpr int warp_bytes() const {
    return 32 * rows * bytes_per_item * (slots == Slots::kRegisters ? 1 : 2);
  }
  GPUEMIT_ANYWHERE constexpr int shared_bytes() const {
    return slots == Slots::kScratch ? 0 : warps * warp_bytes();
  }
  GPUEMIT_ANYWHERE constexpr int scratch_bytes() const {
    return slots == Slots::kScratch ? warps * warp_bytes() : 0;
  }

  Slots slots;
  int bytes_per_item;
  int warps;
  int rows;    // Items that each thread runs in a tile.
  int blocks;  // For a multiprocessor, which bounds the registers.
};

// `bytes_per_item` sums most * size over the outputs, and `single` is whether every most is 1.
GPUEMIT_ANYWHERE constexpr GeneratorPlan plan_for(int bytes_per_item, bool single) {
  // With the chain's own shared memory, this fits the 64 KiB of compute capability 7.5.
  constexpr int kSharedBytes = 60 * 1024;
  const int rows = kSharedBytes / (2 * 32 * bytes_per_item);
  if (single && bytes_per_item <= 24) {
    return {Slots::kRegisters, bytes_per_item, 16, lesser(96 / bytes_per_item, 8), 2};
  }
  if (rows < 4) return {Slots::kScratch, bytes_per_item, 4, 1, 2};
  const int warps = lesser(rows, 16);
  return {Slots::kShared, bytes_per_item, warps, lesser(rows / warps, 8), 2};
}

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
