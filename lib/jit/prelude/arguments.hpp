// What the library and a compiled kernel tell each other. Both are built from this text.
#pragma once

#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit::jit {

// One array or scalar.
struct Input {
  void* data;
  uint64_t value;  // A scalar's bytes; or an array's length, or its capacity if `state` is set.
  const detail::BufferState* state;
  uint16_t first_bit;
  uint16_t prefetched_bytes;  // For each item that a GPU fetches ahead, or 0.
  detail::FaultCode out_of_bounds;
};

GPUEMIT_HOST_DEVICE int64_t size_of(const Input& array) {
  return static_cast<int64_t>(
      array.state == nullptr ? array.value : detail::lesser(array.state->counter, array.value));
}

// An index that the compiler finds to be `i` plus a constant of up to this size is near `i`. Such
// indices need no check for items that are far enough from the ends of their arrays.
constexpr int kMaxReach = 16;
// A GPU's sample stores to one of these marks for each index, and only a near one's is a constant.
constexpr int kMarkedInputs = 64;
constexpr int kMarksPerInput = 2 * kMaxReach + 2;  // The last is for any other constant.

// Where a tile on the CPU gathers one output.
struct Collector {
  void* items;
  int64_t room;
  int64_t wanted;  // Items past this many are only counted.
  int64_t count;
  int64_t* starts;  // Unless null, gets the count before each of the tile's items.
  // Makes more room. If it cannot, it lowers `wanted`.
  void (*grow)(Collector* collector) noexcept;
  void* owner;
};

// Some of a CPU's work: items, or if the body has a count, units. An item then has one unit that
// opens it, and one for each of its runs.
struct CpuTile {
  int64_t first;
  int64_t count;
  int64_t* units = nullptr;  // The first unit of each item, and the end of the last.
  int64_t first_item = 0;    // The first that opens in the tile, or after it.
  bool only_counts = false;  // It is of items, whose counts go to `units`.
};

// A kernel for the CPU. It returns the least fault code of its tile.
using CpuEntry = detail::FaultCode(const Input* inputs, Collector* outputs, const CpuTile* tile);

constexpr int kPlainThreads = 256;  // The block of a GPU's kernel that has no outputs.

}  // namespace gpuemit::jit
