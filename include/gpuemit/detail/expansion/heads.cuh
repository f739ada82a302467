// How a warp finds the item that owns each result. A bit marks each item's first result, so an
// owner follows from counting bits, and the cost does not depend on how the counts are spread.
#pragma once

#include "gpuemit/detail/expansion/work_line.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// Which of a tile's items a lane has in a slot. Lanes take runs of kRun items in turn.
template <int kRun>
__device__ int item_in_tile(int slot) {
  return (slot / kRun * kWarpSize + lane_index()) * kRun + slot % kRun;
}

template <class Sum, int kRun, class Count, int kSlots, class Visit>
__device__ Sum scan_counts_as(const Count (&counts)[kSlots], Visit visit) {
  Sum before = 0;
#pragma unroll
  for (int first = 0; first < kSlots; first += kRun) {
    Sum bounds[kRun + 1] = {};
#pragma unroll
    for (int k = 0; k < kRun; ++k) bounds[k + 1] = bounds[k] + static_cast<Sum>(counts[first + k]);
    const Sum inclusive = warp_inclusive_sum(bounds[kRun]);
    const Sum start = before + inclusive - bounds[kRun];
#pragma unroll
    for (Sum& bound : bounds) bound += start;
    visit(first, bounds);
    before += __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
  }
  return before;
}

// A warp calls visit(first slot, bounds) for each run of a lane's items, with where each one's
// results begin within the tile, and where the last one's end. Returns whether the counts have the
// sum that was measured.
template <int kRun, class Count, int kSlots, class Visit>
__device__ bool scan_counts(const Count (&counts)[kSlots], int64_t sum, Visit visit) {
  Count bits = 0;
#pragma unroll
  for (const Count count : counts) bits |= count;
  // So no sum can wrap round.
  if (__any_sync(kFullMask, bits > 2 * static_cast<uint64_t>(sum))) return false;
  if (sum < 0x7fffffff / (2 * kSlots * kWarpSize))
    return scan_counts_as<int32_t, kRun>(counts, visit) == sum;
  return scan_counts_as<int64_t, kRun>(counts, visit) == sum;
}

// The owners of up to kRows results, in one warp's shared memory.
template <int kRows>
class Heads {
 public:
  // Lays the part's results out as rows from `skew` on, which is below 32. Each item that has any
  // gets put(owner, slot, row, skipped), with its first row and how many of its results come before
  // that. Returns as scan_counts() does.
  template <int kRun, class Count, int kSlots, class Put>
  __device__ bool build(const Count (&counts)[kSlots], const TilePart& part, int skew, Put put) {
    const int lane = lane_index();
    const int words = (skew + part.count) / 32 + 2;
    __syncwarp();
#pragma unroll 1
    for (int word = lane; word < words; word += kWarpSize) words_[word].heads = 0;
    __syncwarp();
    int listed = 0;
    const bool agrees = scan_counts<kRun>(counts, part.sum, [&](int first, const auto& bounds) {
      using Sum = decltype(+bounds[0]);
      const auto from = static_cast<Sum>(part.from);
      int rows[kRun + 1];
      int owner = listed;
#pragma unroll
      for (int k = 0; k <= kRun; ++k) {
        rows[k] =
            skew + static_cast<int>(lesser<Sum>(greater<Sum>(bounds[k] - from, 0), part.count));
        if (k == 0) continue;
        const uint32_t owners = __ballot_sync(kFullMask, rows[k] != rows[k - 1]);
        owner += __popc(owners & first_bits(lane));
        listed += __popc(owners);
      }
#pragma unroll
      for (int k = 0; k < kRun; ++k) {
        if (rows[k + 1] == rows[k]) continue;
        put(owner++, first + k, rows[k], greater<Sum>(from - bounds[k], 0));
        atomicOr(&words_[rows[k] >> 5].heads, 1U << (rows[k] & 31));
      }
    });
    __syncwarp();
#pragma unroll 1
    for (int first = 0, before = -1; first < words; first += kWarpSize) {
      const int word = first + lane;
      const int mine = word < words ? __popc(words_[word].heads) : 0;
      const int inclusive = warp_inclusive_sum(mine);
      if (word < words) words_[word].before = before + inclusive - mine;
      before += __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
    }
    __syncwarp();
    return agrees;
  }

  __device__ int owner_of(int row) const { return owner_of(row >> 5, row & 31); }
  __device__ int owner_of(int word, int bit) const {
    const Word found = words_[word];
    return found.before + __popc(found.heads << (31 - bit));
  }

  // A bit for each of the 32 rows from this one, if an item begins there.
  __device__ uint32_t heads_from(int row) const {
    return __funnelshift_r(words_[row >> 5].heads, words_[(row >> 5) + 1].heads, row);
  }

 private:
  struct alignas(8) Word {
    uint32_t heads;
    int32_t before;  // The last owner to begin in an earlier word.
  };

  Word words_[kRows / 32 + 3];
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
