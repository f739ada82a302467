// One pass of a split: a stable counting sort by one digit of the rows' parts.
//
// Each block has one long chunk of the rows. A first launch counts each chunk's digits. In the
// second, a block adds up the counts before its chunk, and moves its rows a tile at a time.
#pragma once

#include "core/ops/split.hpp"
#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

constexpr int kSplitThreads = tuning::Split::kThreads;
constexpr int kSplitWarps = kSplitThreads / kWarpSize;
constexpr int kGroupChunks = tuning::Split::kGroupChunks;
constexpr int kMaxBins = 1 << tuning::Split::kMaxDigitBits;
static_assert(kMaxBins <= 2 * kSplitThreads, "a thread looks after two bins");

// A column as a pass moves it.
struct Lane {
  Array from;  // With no data, each row's index.
  std::byte* to;
  int64_t room;
};

struct Pass {
  static constexpr int kMaxLanes = 16;

  // The rows of this block's chunk.
  struct Chunk {
    int64_t begin;
    int64_t end;
  };

  // Later passes have only the rows that the first one kept.
  __device__ int64_t rows() const {
    return is_first ? read_lengths(job).items : static_cast<int64_t>(job.handoff->total);
  }

  __device__ Chunk chunk_of(int64_t rows) const {
    const int64_t size = divide_up<int64_t>(rows, int64_t{tile_rows} * gridDim.x) * tile_rows;
    return {blockIdx.x * size, lesser((blockIdx.x + 1) * size, rows)};
  }

  __host__ __device__ int bins() const { return 1 << bits; }

  JobParams job;
  Split split;
  Array keys;   // What the count reads: the call's keys, and in later passes `parts`.
  Array parts;  // Each row's, as narrow as may be; split.parts for a row that is dropped.
  bool is_first;
  bool is_short;  // The gaps between its launches count.
  int shift;
  int bits;  // At least 1.
  int tile_rows;
  uint32_t* chunk_counts;            // For each chunk, of each bin.
  unsigned long long* group_counts;  // For each group of chunks. Zeros between passes.

  // A pass with many lanes takes several launches, and the last one closes it.
  bool closes;
  bool writes_offsets;
  int64_t room;         // The least of the lanes'.
  int64_t first_index;  // For a lane of indices.
  int staged_lanes;     // These come first, and are of words.
  int lane_count;
  Lane lanes[kMaxLanes];
};

// What is left after the last pass.
struct Finish {
  const LaunchHandoff* handoff;
  Array parts;  // Sorted.
  Array offsets;
  int64_t offset_count;  // 0 if none are wanted, or a lone pass has written them.
  int64_t base;
  Array order;
  int64_t order_base;
  int lane_count;  // Columns of words to gather, of under 2^31 rows.
  Lane lanes[Pass::kMaxLanes];
};

// Calls body(Part{}) with the type of the parts.
template <class Body>
__device__ void with_part(const Array& parts, Body body) {
  if (parts.item_bytes == 1) return body(uint8_t{});
  if (parts.item_bytes == 2) return body(uint16_t{});
  body(uint32_t{});
}

// The tiles of a pass are shorter if it has a lane of 8-byte words.
int tile_rows_for(int word_bytes);
int resident_movers(Device& device, const Pass& pass);

void launch_count(Device& device, int chunks, const Pass& pass);
void launch_move(Device& device, int chunks, const Pass& pass);
void launch_finish(Device& device, const Finish& finish, int64_t max_rows);

}  // namespace gpuemit::gpu
