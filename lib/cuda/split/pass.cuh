// One pass of a sort: a stable counting sort by one digit of the rows' parts.
//
// Each block has one long chunk of the rows. A first launch counts each chunk's digits. In the
// second, a block adds up the counts before its chunk, and moves its rows a tile at a time.
#pragma once

#include "core/ops/split.hpp"
#include "core/places.hpp"
#include "cuda/common/clerk.cuh"

namespace gpuemit::gpu {

constexpr int kSplitThreads = tuning::Split::kThreads;
constexpr int kSplitWarps = kSplitThreads / kWarpSize;
constexpr int kGroupChunks = tuning::Split::kGroupChunks;
constexpr int kMaxBins = 1 << tuning::Split::kMaxDigitBits;
static_assert(kMaxBins <= 2 * kSplitThreads, "a thread looks after two bins");

// What says which part a row belongs to: a split's keys, or a scatter's indices.
struct Keys {
  int32_t operand = kNoOperand;
  IndexLimits limits{{}, 0};
  int64_t parts = 0;               // The most that there are. A row with no part has this one.
  int32_t length_of = kNoOperand;  // If there is one, there are as many parts as it has items.
  bool drops_outside = false;
};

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

  __device__ bool is_skipped() const { return is_gated && job.handoff->skips_passes; }
  __device__ bool commits() const { return is_first && split.keys != kNoOperand; }
  // Later passes have only the rows that the first one kept.
  __device__ int64_t rows() const {
    return is_skipped() ? 0 : is_first ? read_lengths(job).items : job.handoff->total;
  }
  __device__ Chunk chunk_of(int64_t rows) const {
    const auto tiles = static_cast<uint32_t>((rows + tile_rows - 1) >> (__ffs(tile_rows) - 1));
    const int64_t size = int64_t{divide_up<uint32_t>(tiles, chunks)} * tile_rows;
    return {blockIdx.x * size, lesser((blockIdx.x + 1) * size, rows)};
  }
  __host__ __device__ int bins() const { return 1 << bits; }

  JobParams job;
  Keys keys;
  Split split;  // Has no keys, unless the first pass is to commit it.
  Array parts;  // Each row's, as narrow as may be.
  int key_bytes;
  bool is_first;
  bool is_gated;  // By the handoff's skips_passes.
  int shift;
  int bits;  // At least 1.
  int tile_rows;
  int chunks;
  uint32_t* chunk_counts;            // For each chunk, of each bin.
  unsigned long long* group_counts;  // For each group of chunks. Zeros between passes.
  // Unless this is null, the first count also tallies each part's rows if the keys are not
  // shuffled.
  uint32_t* tally;
  int64_t near;  // See sample_of().

  bool writes_offsets;
  int64_t room;         // The least of the lanes'.
  int64_t first_index;  // For a lane of indices.
  int staged_lanes;     // These come first, and are of words.
  int lane_count;
  Lane lanes[kMaxLanes];
};

// Calls body(Part{}) with the type of the parts.
template <class Body>
__device__ void with_part(const Array& parts, Body body) {
  if (parts.item_bytes == 1) return body(uint8_t{});
  if (parts.item_bytes == 2) return body(uint16_t{});
  body(uint32_t{});
}

// For tiles of so many rows. Those of kStageBytes / 4 rows take no words of 8 bytes.
KernelShape mover_for(int tile_rows, int bins);
void launch_count(Device& device, const Pass& pass);

}  // namespace gpuemit::gpu
