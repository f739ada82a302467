// Takes each warp of a gather or scatter through its parts of the indices.
#pragma once

#include <algorithm>
#include <bit>

#include "core/ops/move.hpp"
#include "cuda/common/bad_index.cuh"
#include "cuda/common/integers.cuh"

namespace gpuemit::gpu {

constexpr int kIndexSlots = tuning::Indexed::kItemsPerThread;
constexpr int kMaxPartItems = kIndexSlots * kWarpSize;

// A warp takes a part of the indices, for one group of the columns. Group g has every `groups`-th
// column from the g-th, and its tiles come after those of the group before.
struct IndexWalk {
  // `side` is that of the columns which the indices point into.
  static IndexWalk of(const Launch& launch, const Indexed& indexed, int32_t ColumnPair::*side) {
    const Job& job = launch.job;
    const Card& card = launch.device.card();
    const auto columns = static_cast<int64_t>(job.columns.size());
    const int64_t places = job.operands[job.columns[0].*side].bound;
    int64_t known = job.args[job.columns[0].*side].known_length;
    int widest = 1;
    int most_units = 1;
    bool may_overflow = false;
    for (const ColumnPair& column : job.columns) {
      const Array& input = job.operands[column.input].array;
      if (job.args[column.*side].known_length != known) known = kLengthOnDevice;
      const BufferArg& output = job.args[column.output];
      const int64_t start = output.role == Role::kAppend ? output.known_length : 0;
      may_overflow |= output.role != Role::kUpdate && start + job.bound > output.capacity;
      widest = greater(widest, input.item_bytes);
      most_units =
          greater(most_units, input.item_bytes / unit_of(input, job.operands[column.output].array));
    }
    // A short job is spread over the card, until each lane has just one batch of loads.
    const int64_t warps = int64_t{card.multiprocessors} * tuning::Indexed::kBlocks * kBlockWarps;
    const int64_t part = std::clamp<int64_t>(
        greater<int64_t>(job.bound * columns / warps, kMaxPartItems / 2 / most_units), 1,
        lesser(tuning::Indexed::kMaxWarpBytes / widest, kMaxPartItems));
    const int part_shift = static_cast<int>(std::bit_width<uint64_t>(part)) - 1;
    int64_t groups = warps / ((job.bound >> part_shift) + 1);
    // Where rows are many for their places, as many columns go together as the cache holds.
    if (places * widest <= card.cached_bytes() && job.bound >= places / 2)
      groups = greater(groups, divide_up(places * row_bytes_of(job), card.cached_bytes() / 4));
    return {IndexLimits(job.operands[indexed.indices].array.scalar, indexed.base, indexed.from_end),
            indexed.indices,
            indexed.drops_outside,
            may_overflow,
            known,
            part_shift,
            static_cast<int>(std::clamp<int64_t>(groups, 1, columns))};
  }

  GPUEMIT_HOST_DEVICE int64_t tiles_for(int64_t rows) const {
    return divide_up<uint64_t>(((rows - 1) >> part_shift) + 1, kBlockWarps);
  }

  // For a warp: the length of that side of every column; or -1, if they differ.
  __device__ int64_t length_of_side(const JobParams& job, int32_t ColumnPair::*side) const {
    if (known_length != kLengthOnDevice) return known_length;
    const int64_t length = length_of(job.args[job.columns[0].*side]);
    bool differs = false;
#pragma unroll 1
    for (int column = 1 + lane_index(); column < job.columns.size(); column += kWarpSize)
      differs |= length_of(job.args[job.columns[column].*side]) != length;
    return __any_sync(kFullMask, differs) ? -1 : length;
  }

  // Calls visit(first, count, group) for each of this warp's parts.
  template <class Visit>
  __device__ void for_each_part(const JobParams& job, int64_t rows, int group_count,
                                Visit visit) const {
    const int64_t tiles = tiles_for(rows);
    for_each_tile<Turns::kByTicket>(job, tiles * group_count, [&](int64_t tile) {
      const int group =
          tile < tiles ? 0 : static_cast<uint32_t>(tile) / static_cast<uint32_t>(tiles);
      const int64_t first = ((tile - group * tiles) * kBlockWarps + warp_index()) << part_shift;
      if (first < rows)
        visit(first, static_cast<int>(lesser<int64_t>(rows - first, 1 << part_shift)), group);
    });
  }

  // Every thread of the kernel ends with this. Where it can, the clerk commits at once, and again
  // only if an index turns out to be bad.
  __device__ void finish(const JobParams& job, int64_t tiles, Fault carried, FaultCode code,
                         int64_t total) const {
    if (job.ending == Ending::kNothing) return;
    const bool commits_at_once = !job.commit_waits && job.report == nullptr && !may_overflow;
#pragma unroll 1
    for (int round = commits_at_once ? 0 : 1; round < 2; ++round) {
      if (round == 1) {
        const uint64_t bad = await_blocks(
            job, job.commit_waits ? workers(job) : lesser<int64_t>(tiles, workers(job)));
        if (bad != 0) code = report_bad_index(job, indices, bad, Indexed::kBadIndex);
        if (bad == 0 && commits_at_once) return;
      }
      if (is_clerk()) end_launch(job, carried, code, total);
    }
  }

  IndexLimits limits;
  int32_t indices;
  bool drops_outside;
  bool may_overflow;  // That fault must not be left where a bad index comes first.
  int64_t known_length;
  int part_shift;
  int groups;
};

class PlaceList {
 public:
  __device__ PlaceList(const JobParams& job, const IndexWalk& walk, int64_t length)
      : job_(job), indices_(job.operands[walk.indices].array), rule_(walk.limits, length) {
    __shared__ int64_t all_places[kBlockWarps][kMaxPartItems];
    places_ = all_places[warp_index()];
  }

  __device__ int64_t& operator[](int i) const { return places_[i]; }

  __device__ int64_t place_of_row(int64_t row) const {
    return rule_.of(load_widened(indices_, row));
  }

  // Lists a part's places, and returns whether all lie inside. If not, it records the first that
  // does not, unless it `drops_outside`.
  __device__ bool load(int64_t first, int count, bool drops_outside) const {
    constexpr int kHalf = kIndexSlots / 2;
    const bool is_short = count <= kHalf * kWarpSize;
    bool has_outside = false;
    __syncwarp();
    with_scalar_bits(indices_.item_bytes, [&](auto zero) {
      using Bits = decltype(zero);
      const Bits* from = reinterpret_cast<const Bits*>(indices_.data) + first;
      Widened<Bits> loaded[kIndexSlots] = {};
#pragma unroll
      for (int k = 0; k < kIndexSlots && (k < kHalf || !is_short); ++k)
        loaded[k] = from[lesser(k * kWarpSize + lane_index(), count - 1)];
#pragma unroll
      for (int k = 0; k < kIndexSlots && (k < kHalf || !is_short); ++k) {
        const int64_t place = places_[k * kWarpSize + lane_index()] =
            rule_.of(static_cast<Bits>(loaded[k]));
        has_outside |= place < 0;
      }
    });
    __syncwarp();
    if (!__any_sync(kFullMask, has_outside)) return true;
    if (drops_outside) return false;
    int bad = 0;
    while (places_[bad] >= 0) ++bad;
    if (lane_index() == 0) record_bad_index(job_, first + bad);
    return false;
  }

  // Most rows for a hot place lose it to the part's last, so that it takes few atomics. A small
  // hash table finds that row sooner than __match_any_sync() would. The seed varies who collides
  // there.
  __device__ void drop_repeats(int count, uint32_t seed) const {
    __shared__ int tables[kBlockWarps][2 * kWarpSize];
    int* last_rows = tables[warp_index()];
    const auto last_row = [&](int i) -> int& {
      return last_rows[static_cast<uint32_t>(places_[i]) * (seed * 0x9e3779b2 + 0x85ebca6b) >> 26];
    };
    last_rows[lane_index()] = last_rows[kWarpSize + lane_index()] = 0;
    __syncwarp();
    for (int i = count - 1 - lane_index(); i >= 0; i -= kWarpSize) atomicMax(&last_row(i), i);
    __syncwarp();
    for (int i = lane_index(); i < count; i += kWarpSize) {
      if (last_row(i) != i && places_[last_row(i)] == places_[i]) places_[i] = kNoPlace;
    }
    __syncwarp();
  }

 private:
  const JobParams& job_;
  Array indices_;
  Places rule_;
  int64_t* places_;
};

}  // namespace gpuemit::gpu
