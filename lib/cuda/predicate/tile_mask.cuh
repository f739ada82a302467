// One tile's mask in shared memory, with the rank of every item in it.
#pragma once

#include "cuda/common/clerk.cuh"
#include "gpuemit/detail/vectors.cuh"

namespace gpuemit::gpu {

constexpr int kTileWarps = kBlockWarps;
constexpr int kTileThreads = kTileWarps * kWarpSize;
constexpr int kTileBlocks = tuning::MaskTile::kBlocks;
constexpr int kTileVectorsPerThread = tuning::MaskTile::kVectors;
constexpr int kMaxTileItems = 65536;
constexpr int kMaxTileWords = kMaxTileItems / 32;
// Warps load 32 vectors at a time, and so look this many words past a tile's end.
constexpr int kPaddingWords = kTileVectorsPerThread * kWarpLoadBytes / 32 + 8;

struct TileMemory {
  static constexpr int kStageVectors = kTileVectorsPerThread * kWarpSize + 1;
  static constexpr int kWorkWords = kTileWarps * kStageVectors * 4;
  static constexpr int kLead = 8;  // Of zeros: a vector may begin before the tile does.

  // The stack of a condition's results; then each warp's packed items, or a list of positions.
  uint4 work[kTileWarps * kStageVectors];
  alignas(16) uint32_t bits[kLead + kMaxTileWords + kPaddingWords];
  alignas(16) uint16_t ranks[kLead + kMaxTileWords + kPaddingWords];
  uint32_t counts[kTileWarps];
  uint64_t lookback_sums[kTileWarps];
  uint32_t ticket;

  // A copy for each warp of what it seldom needs. In registers it would be spilled.
  struct Walk {
    int64_t items;
    int64_t sum;  // Of the counts before tile `summed`.
    uint32_t summed;
    int16_t shift;
    int16_t groups;
  } walks[kTileWarps];
};

// A thread's consecutive words of a tile's bits.
constexpr int kOwnWords = kMaxTileWords / kTileThreads;

struct OwnWords {
  static_assert(kOwnWords == 8);

  __device__ static int first_item() { return thread_index() * kOwnWords * 32; }

  // From an array that has item 0 at bit `misalignment`, which is below 128.
  __device__ static OwnWords load(const uint32_t* all, int misalignment = 0) {
    const uint4* vectors = reinterpret_cast<const uint4*>(all) + 2 * thread_index();
    uint4 low = vectors[0];
    uint4 high = vectors[1];
    if (misalignment != 0) {
      low = realigned(low, high, misalignment);
      high = realigned(high, vectors[2], misalignment);
    }
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }

  __device__ void store(uint32_t* all) const {
    uint4* vectors = reinterpret_cast<uint4*>(all) + 2 * thread_index();
    vectors[0] = {words[0], words[1], words[2], words[3]};
    vectors[1] = {words[4], words[5], words[6], words[7]};
  }

  uint32_t words[kOwnWords];
};

struct TileMask {
  // The first barrier of the first tile makes this visible.
  __device__ void clear_margins() const {
    if (thread_index() < kPaddingWords) bits()[kMaxTileWords + thread_index()] = 0;
    if (thread_index() == 0) bits()[-1] = ranks()[-1] = 0;
  }

  __device__ uint32_t* bits() const { return memory.bits + TileMemory::kLead; }
  __device__ uint16_t* ranks() const { return memory.ranks + TileMemory::kLead; }
  __device__ int words() const { return (items + 31) >> 5; }

  // The mask from `position`, which may lie a little outside the tile, where nothing is kept.
  __device__ uint32_t bits_from(int position) const {
    return __funnelshift_r(bits()[position >> 5], bits()[(position >> 5) + 1], position);
  }

  // How many items are kept before `position`, which lies before the tile's end.
  __device__ int rank_within(int position) const {
    return ranks()[position >> 5] + __popc(bits()[position >> 5] & ((1U << (position & 31)) - 1));
  }

  __device__ int rank(int position) const {
    return position >= items ? count : rank_within(position);
  }

  // Of the kept item with this rank. Unrolled, it would make its callers spill registers.
  __device__ int position_of(int rank) const {
    int word = 0;
#pragma unroll 1
    for (int step = kMaxTileWords / 2; step > 0; step /= 2)
      word += ranks()[word + step] <= rank ? step : 0;
    const uint32_t kept = bits()[word];
    const int before = rank - ranks()[word];
    int bit = 0;
#pragma unroll 1
    for (int step = 16; step > 0; step /= 2)
      bit += __popc(kept & first_bits(bit + step)) <= before ? step : 0;
    return word * 32 + bit;
  }

  // Each thread gives its own words of the mask. All are visible after the caller's next barrier.
  __device__ void set(const OwnWords& own) {
    uint32_t before[kOwnWords];
    uint32_t mine = 0;
#pragma unroll
    for (int i = 0; i < kOwnWords; ++i) {
      before[i] = mine;
      mine += __popc(own.words[i]);
    }
    own.store(bits());
    const PrefixAndTotal<uint32_t> sum = block_exclusive_sum<kTileWarps>(mine, memory.counts);
    count = static_cast<int>(sum.total);
    // Only the ranks of words past the end of a full tile could pass 16 bits, and it has none.
    const auto pair = [&](int i) {
      return sum.before * 0x10001 + before[i] + (before[i + 1] << 16);
    };
    reinterpret_cast<uint4*>(ranks())[thread_index()] = {pair(0), pair(2), pair(4), pair(6)};
  }

  // Calls visit(word) for those of this thread's words that keep something: few, in a sparse mask.
  template <class Visit>
  __device__ void for_each_own_word(Visit visit) const {
    const OwnWords own = OwnWords::load(bits());
    uint32_t occupied = 0;
#pragma unroll
    for (int i = 0; i < kOwnWords; ++i) occupied |= own.words[i] != 0 ? 1U << i : 0;
    for (; occupied != 0; occupied &= occupied - 1)
      visit(thread_index() * kOwnWords + __ffs(occupied) - 1);
  }

  // Keeps what was rejected instead. It needs a barrier before and after.
  __device__ void invert() {
    for (int word = thread_index(); word < words(); word += kTileThreads) {
      bits()[word] = ~bits()[word] & first_bits(items - word * 32);
      ranks()[word] = static_cast<uint16_t>(word * 32 - ranks()[word]);
    }
    count = items - count;
  }

  TileMemory& memory;
  int64_t first;  // The tile's first item.
  int items;
  int count;  // How many are kept.
};

}  // namespace gpuemit::gpu
