// The numbers that decide speed and never a result: a struct for each family of kernels.
//
// They were measured on an H100, and other cards inherit them. Brackets name the groups of
// gpuemit_bench that show a change. "One in N" is a density: kept items among all of a tile's.
// Generators are compiled into users' programs, so theirs are in gpuemit/detail.
#pragma once

#include <cstdint>

namespace gpuemit::gpu {

// What choices depend on, of the card in use.
struct Card {
  int32_t multiprocessors;
  int32_t shared_bytes;  // The most that one block can have.
};

namespace tuning {

constexpr int64_t kKiB = 1 << 10;
constexpr int64_t kMiB = 1 << 20;

// Kernels for a SmallJob. [random]
struct Small {
  static constexpr int kThreads = 256;
  static constexpr int kBlocks = 4;
  static constexpr int kWaves = 8;
};

// One column of 1-, 2-, 4- or 8-byte items, and the indices of a byte mask.
struct Words {
  static constexpr int kWarps = 8;

  // Each block of a single wave adds up the counts of all before it. [wide-sizes]
  static constexpr int64_t kMaxSingleWaveBytes = 32 * kMiB;
  static constexpr int kSingleWaveBlocks = 4;   // For a multiprocessor, as all that end in Blocks.
  static constexpr int kSingleWaveVectors = 8;  // For a thread, as all that end in Vectors.
  static constexpr int kSingleWaveByteVectors = 4;  // Bytes take longer to pack.

  // Tiles of 64 KiB suit the memory best. [bits bytes compare]
  static constexpr int kPipelinedBlocks = 2;
  static constexpr int kPipelinedVectors = 16;
  static constexpr int kFewBytesOneIn = 20;  // Sparser bytes are packed one by one.

  // Below this, a launch that first makes a mask costs more than it saves. [in-place partition]
  static constexpr int64_t kMinBytesForMask = 4 * kMiB;

  // From this, each column in place repays a launch of its own. [removal]
  static constexpr int64_t kMinBytesForOwnLaunch = 16 * kMiB;

  // Under a sparser mask, the general kernel's larger tiles are faster. [bits bytes]
  static constexpr int kSparseOneIn = 18;
  // Up to this, launching both kernels would cost a dense mask too much. [wide-sizes]
  static constexpr int64_t kMaxBytesWithoutSampling = 64 * kMiB;
  // Skipping items saves little unless they are this many times as large as the mask's. [bytes]
  static constexpr int kMinItemToMaskRatio = 4;
};

// [indices]
struct Indices {
  static constexpr int64_t kMaxSingleWaveItems = 12 * kMiB;
  static constexpr int kSingleWaveVectors = 4;
  static constexpr int kFewOneIn = 32;  // Sparser masks are listed a word at a time.
};

// Short columns of any kind. [wide-records columns, with --shrink]
struct Gather {
  static constexpr int kWarps = 8;
  static constexpr int kBlocks = 4;
  static constexpr int kMaxTerms = 4;
  static constexpr int kGroupColumns = 8;  // More are shared between blocks.
  static constexpr int kMaxWarpItems = 1024;
  static constexpr int kMinWarpBytes = 1024;  // Less would only lengthen the scan.
  static constexpr int kMaxRowBytes = 256;    // In a group. A warp has 32 rows at least.
  static constexpr int64_t kMaxBytes = 80 * kMiB;
};

// All kernels that evaluate a tile's mask first: general compaction, index lists and blends.
struct MaskTile {
  // With more blocks or vectors, registers spill; and streaming loads evict what was spilled.
  static constexpr int kBlocks = 3;
  static constexpr int kVectors = 4;
  // Large tiles spread the cost of the scan, and small ones fill the card. [bits wide-sizes]
  static constexpr int kMinBytes = 32 * kKiB;
  static constexpr int kMaxBytes = kMiB;
  static constexpr int kWaves = 2;
  static constexpr int kPrefetchBytes = 64 * kKiB;  // Of each column that is tested.
};

// Compaction under any condition. [bits bytes columns wide-records]
struct General {
  static constexpr int kDenseOneIn = 8;        // Denser tiles are packed by the vector,
  static constexpr int kDenseSmallOneIn = 16;  // and those of 1- and 2-byte items sooner,
  static constexpr int kDenseRecordOneIn = 4;  // and those of small records later.
  static constexpr int kFewOneIn = 64;         // Sparser tiles skip their empty words.
  // In a denser tile, the whole lines that prefetching each item brings cost more than the wait.
  static constexpr int kPrefetchItemsOneIn = 512;
  static constexpr int kPrefetchRounds = 3;  // For large items at odd addresses. [cliffs]
  // In any order, dense tiles are short, as memory is faster within a narrow window. [unordered]
  static constexpr int kShortTileOneIn = 4;
  static constexpr int64_t kShortTileBytes = 64 * kKiB;
};

// [rows]
struct ByRow {
  static constexpr int kMaxTileItems = 32768;
};

// [repeat emission ranges]
struct Expand {
  static constexpr int kBlocks = 4;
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
  static constexpr int kFewOneIn = 64;    // In a sparser tile, only the kept items are looked at.
  static constexpr int kBlendFifths = 3;  // From this many fifths kept, sectors are blended.

  // Aligned words.
  static constexpr int kWordSteps = 4;
  static constexpr int kConstantSteps = 8;     // With no items to load, a thread has room for more.
  static constexpr int kBlendSmallOneIn = 32;  // Items of 1 and 2 bytes are blended sooner.
  static constexpr int64_t kMaxBytesWithoutTileMask = 64 * kMiB;

  static constexpr int kUnpackBlocks = 3;
  static constexpr int64_t kMaxShortUnpackItems = 4 * kMiB;
  static constexpr int kMaxTilesCountedAgain = 3;  // By every block, which saves a launch.
};

// [moves]
struct Move {
  static constexpr int kThreads = 256;
  static constexpr int kCopyBlocks = 3;
  static constexpr int kCopyVectors = 4;
  static constexpr int kFillBlocks = 4;
  static constexpr int kSlideBlocks = 4;
  static constexpr int kSlideVectors = 8;

  // One column. [random]
  static constexpr int64_t kMaxBytesWithoutTickets = 256 * kMiB;
  static constexpr int64_t kMaxBytesByCopy = 8 * kMiB;  // In place, and all of it in the cache.
  static constexpr int kMaxStagedBytes = 47 * kKiB;     // In place, by one block.
  static constexpr int kStagingThreads = 512;
};

// [axes]
struct AxisCounts {
  static constexpr int kThreads = 256;
  static constexpr int64_t kBusyThreads = 128 * kKiB;
  static constexpr int64_t kMinSteps = 64;       // For a thread that shares its count,
  static constexpr int64_t kMinWarpSteps = 512;  // and for a warp.
  static constexpr int64_t kMinInnerForWarps = 4;
};

// Gather and scatter. [moves indexed]
struct Indexed {
  static constexpr int kWarps = 8;
  static constexpr int kBlocks = 4;
  static constexpr int kItemsPerThread = 8;
  static constexpr int kWaves = 8;
  static constexpr int kBusyWarps = 32;  // For a multiprocessor. Shorter jobs get shorter parts.
  static constexpr int64_t kMinWarpBytes = 512;
  static constexpr int kMaxWarpBytes = 64 * kKiB;  // Of one column.

  // Packing rows into records repays itself on shuffled columns that the L2 cache cannot hold.
  static constexpr int kRecordBytes = 64;
  static constexpr int kMinColumnsToPack = 3;
  static constexpr int64_t kMinBytesToPack = 64 * kMiB;
  // Indices this far apart in the list find each other's rows in the cache, if those are near.
  static constexpr int kSampledRows = 4096;
  static constexpr int kNearRows = 512 * kKiB;

  // One column of words. [random]
  static constexpr int kWordSteps = 4;
  static constexpr int64_t kMaxWordRows = 8 * kMiB;
  static constexpr int kPlacesPerClaim = 4;  // Each place takes a word of scratch memory.
  // With few rows, each block reads them all, and holds the claims on its own places.
  static constexpr int kFewRows = 16 * kKiB;
  static constexpr int kOwnerThreads = 1024;
  static constexpr int64_t kMaxOwnedPlaces = kMiB;
};

// In place and in any order. [removal]
struct Holes {
  static constexpr int64_t kMinBytes = 4 * kMiB;  // Less is bound by the launches.
  static constexpr int kBytesPerMove =
      64;  // Filling a hole costs as much as packing this much of a column.
  static constexpr int kThreads = 256;
};

// [split]
struct Split {
  static constexpr int kThreads = 512;
  static constexpr int kBlocks = 2;
  static constexpr int kStageBytes = 32 * kKiB;
  static constexpr int kMaxDigitBits = 8;  // A row costs twice as much with 9, and more with 10.
  static constexpr int kMaxDigitBitsOnSmallCards = 7;
  static constexpr int kGroupChunks = 16;
  static constexpr int kSparseOneIn = 8;  // A tile that keeps less lists its rows, and stages none.
  // Wider rows are moved only once, and for more parts than this, gathered.
  static constexpr int kMaxCarriedBytes = 16;
  static constexpr int kMaxDirectParts = 256;
  static constexpr int kMaxDirectItemBytes = 64;
  static constexpr int64_t kCachedBytes = 32 * kMiB;
  static constexpr int64_t kMinSparseParts = 32 * kKiB;  // Fewer are each searched for alone.
  static constexpr int kShortestTileRows = 2048;  // While they leave half the card idle. [random]

  // Few rows are each compared with all the others. [random]
  static constexpr int kFewRows = 10240;
  static constexpr int64_t kMaxPartsOfFewRows = 4 * kMiB;
  static constexpr int64_t kMaxRowsToStartEarly = 4 * kMiB;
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
