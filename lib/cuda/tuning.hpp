// The numbers that decide speed and never a result: a struct for each family of kernels.
//
// They were measured on Hopper cards, and other cards inherit them. Brackets name the groups of
// gpuemit_bench that show a change. "One in N" is a density: kept items among all of a tile's.
// Generators are compiled into users' programs, so theirs are in gpuemit/detail.
#pragma once

#include <cstdint>

namespace gpuemit::gpu {

// What choices depend on, of the card in use.
struct Card {
  // The most shared memory for each block, if two are to run on a multiprocessor.
  [[nodiscard]] int32_t shared_bytes_for_two() const { return (shared_bytes - 1024) / 2; }
  // So much stays in the L2 cache while other data streams past.
  [[nodiscard]] int64_t cached_bytes() const { return cache_bytes * 2 / 3; }
  // Moving so much takes about as long as a launch. Cards with more cache have quicker memory.
  [[nodiscard]] int64_t launch_bytes() const { return cache_bytes / 12; }

  int32_t multiprocessors;
  int32_t shared_bytes;  // The most that one block can have.
  int64_t cache_bytes;
};

namespace tuning {

constexpr int64_t kKiB = 1 << 10;
constexpr int64_t kMiB = 1 << 20;

constexpr int kThreads = 256;  // In a block, unless its family says otherwise.
constexpr int kWaves = 32;     // Of the blocks of a long job with no scan. [moves indexed]

// One column of 1-, 2-, 4-, 8- or 16-byte items, and the indices of a byte mask.
struct Words {
  static constexpr int kBlocks = 2;  // For a multiprocessor, as all that end in Blocks.
  // For a thread, as all that end in Vectors. Tiles of 64 KiB suit the memory best, and short ones
  // spread a short job over the card. [bits bytes compare wide-sizes]
  static constexpr int kLongVectors = 16;
  static constexpr int kShortVectors = 4;
  static constexpr int kShortWaves = 2;
  static constexpr int kFewBytesOneIn = 20;  // Sparser bytes are packed one by one.
  // If fewer than one in so many bytes begins a kept item, the general kernel is faster. [bits]
  static constexpr int kSparseBytes = 32;
  // Skipping items saves little unless they are this many times as large as the mask's. [bytes]
  static constexpr int kMinItemToMaskRatio = 2;
  static constexpr int kFewIndicesOneIn = 32;  // Sparser masks are listed by the word. [indices]
};

// All kernels that evaluate a tile's mask first: general compaction, index lists and blends.
struct MaskTile {
  // With more blocks or vectors, registers spill; and streaming loads evict what was spilled.
  static constexpr int kBlocks = 3;
  static constexpr int kVectors = 4;
  // Large tiles spread the cost of the scan, and small ones fill the card. [bits random]
  static constexpr int kMinBytes = 8 * kKiB;
  static constexpr int kMinBytesInWaves = 32 * kKiB;  // If a block takes several.
  static constexpr int kMaxBytes = kMiB;
  static constexpr int kWaves = 4;
  static constexpr int kPrefetchBytes = 64 * kKiB;  // Of each column that is tested.
  static constexpr int kFewOneIn = 64;              // Sparser tiles skip their empty words.
};

// Compaction under any condition. [bits bytes columns wide-records]
struct General {
  static constexpr int kDenseOneIn = 8;        // Denser tiles are packed by the vector,
  static constexpr int kDenseSmallOneIn = 16;  // and those of 1- and 2-byte items sooner,
  static constexpr int kDenseRecordOneIn = 4;  // and those of small records later.
  // In a denser tile, the whole lines that prefetching each item brings cost more than the wait.
  static constexpr int kPrefetchItemsOneIn = 512;
  static constexpr int kPrefetchRounds = 3;  // For large items at odd addresses. [cliffs]
  // In any order, dense tiles are short, as memory is faster within a narrow window. [unordered]
  static constexpr int kShortTileOneIn = 4;
  static constexpr int64_t kShortTileBytes = 64 * kKiB;
  static constexpr int kMaxRowTileItems = 32768;  // For lists by row. [rows]
  // In place, filling a hole costs as much as packing this much of a column. [removal]
  static constexpr int kBytesPerMove = 64;
};

// [repeat emission ranges]
struct Expand {
  static constexpr int kBlocks = 4;
  static constexpr int kCopyBlocks = 3;        // Copying items takes more registers.
  static constexpr int kTileCostBytes = kKiB;  // Of output, as slow to write as a tile is to read.
  static constexpr int kMinSliceBytes = kKiB;
  static constexpr int kMaxSliceBytes = 32 * kKiB;
};

// [emission]
struct Offsets {
  static constexpr int kBlocks = 2;
  static constexpr int kThreadBytes = 128;
};

// [where random]
struct Where {
  // Smaller than for compaction: dense writes gain more from the narrower window of memory.
  static constexpr int kMaxTileBytes = 128 * kKiB;
  static constexpr int kBlendFifths = 3;  // From this many fifths kept, sectors are blended.
};

// [moves]
struct Move {
  static constexpr int kCopyBlocks = 3;
  static constexpr int kCopyVectors = 4;
  static constexpr int kSlideBlocks = 4;
  static constexpr int kSlideVectors = 8;
};

// [axes]
struct AxisCounts {
  static constexpr int64_t kMinSteps = 64;       // For a thread that shares its count,
  static constexpr int64_t kMinWarpSteps = 512;  // and for a warp.
  static constexpr int64_t kMinInnerForWarps = 4;
  static constexpr int kRounds = 8;
};

// Gather and scatter. [indexed]
struct Indexed {
  static constexpr int kBlocks = 4;
  static constexpr int kItemsPerThread = 8;
  // Wider items move by their addresses, so that a few of them fill the card.
  static constexpr int kMaxWarpBytes = 64 * kKiB;
  // Memory gives so much for each random read, so shuffled rows are packed into such records.
  static constexpr int kRecordBytes = 64;
  static constexpr int kMinColumnsToPack = 3;
  // Indices this far apart in the list find each other's rows in the cache, if those are near.
  static constexpr int kSampledRows = 4096;
  static constexpr int kBinBits = 13;     // A block holds the claims on 2^13 places.
  static constexpr int kSparseOneIn = 8;  // Fewer rows for their places share too few sectors.
};

// [split programs]
struct Split {
  static constexpr int kThreads = 512;
  static constexpr int kBlocks = 2;
  static constexpr int kStageBytes = 32 * kKiB;
  static constexpr int kShortestTileRows = 2048;
  static constexpr int kMaxDigitBits = 8;  // A row costs twice as much with 9, and more with 10.
  static constexpr int kGroupChunks = 16;
  static constexpr int kSparseOneIn = 8;  // A tile that keeps less lists its rows, and stages none.
  static constexpr int kMaxCarriedBytes = 16;  // Wider rows go through one pass, or are gathered.
  static constexpr int kMaxDirectItemBytes = 64;
  static constexpr int kShortRunRows = 256;  // Shorter runs leave many sectors partly written.
  static constexpr int kMaxPartRows =
      512;  // On average. Larger parts make a histogram's atomics hot.
};

struct Host {
  // Up to this, a compaction that waits is told by the kernel itself that it is done. [small]
  static constexpr int64_t kMaxItemsToSignal = 16 * kMiB;
  static constexpr int64_t kChunkBytes = 32 * kMiB;  // Of pageable arrays. [host]
  // Only a long job in pinned memory, on a host with few cores, is quicker across the link. [host]
  static constexpr int64_t kMinBytesForLink = kMiB;
  static constexpr int kMaxThreadsForLink = 8;
  static constexpr int64_t kCopyPieceBytes = 8 * kMiB;
};

}  // namespace tuning
}  // namespace gpuemit::gpu
