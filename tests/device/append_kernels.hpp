// Kernels that use the appenders. Each runs on the legacy stream, and returns the status of open().
#pragma once

#include <gpuemit.h>
#include <vector_types.h>

#include <cstdint>
#include <functional>

namespace gpuemit::test {

// Items have 3 or 8 bytes. The kernel appends each item whose flag is not zero.
struct Appending {
  dim3 grid;
  dim3 block;
  int item_bytes;
  int64_t length;
  const void* items;
  const uint8_t* flags;
  int64_t* slots;  // Gets what append() returns for each, where it returns something.
};

// Lanes of one warp use different appenders: items with a flag of 2 go to `second`.
gpuemit_status append_by_warps(const Appending& work, gpuemit_buffer first, gpuemit_buffer second);
// The collector holds 100 items, and is flushed after every third round.
gpuemit_status append_by_blocks(const Appending& work, gpuemit_buffer output);
gpuemit_status append_by_shards(const Appending& work, gpuemit_buffer slots, gpuemit_buffer tails,
                                int64_t* slots_per_shard);

enum class AppendWay : uint8_t { kByWarps, kInRuns, kByBlocks, kUnflushed };

// Appends the row (i, i / 2.0) for each i. `after_opening` runs before the launch.
gpuemit_status append_pairs(
    AppendWay way, int rows, gpuemit_buffer owners, gpuemit_buffer halves,
    const std::function<void()>& after_opening = [] {});

}  // namespace gpuemit::test
