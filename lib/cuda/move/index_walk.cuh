// Takes each warp of a gather or scatter through its parts of the indices.
#pragma once

#include <algorithm>

#include "core/ops/move.hpp"
#include "cuda/common/bad_index.cuh"
#include "cuda/common/integers.cuh"

namespace gpuemit::gpu {

constexpr int kIndexWarps = tuning::Indexed::kWarps;
constexpr int kIndexThreads = kIndexWarps * kWarpSize;
constexpr int kIndexSlots = tuning::Indexed::kItemsPerThread;
constexpr int kMaxPartItems = kIndexSlots * kWarpSize;

// How many indices a warp takes at a time. Few wide rows are spread over many warps.
inline int part_items_for(const Launch& launch) {
  int64_t row_bytes = 0;
  for (const ColumnPair& column : launch.job.columns) {
    row_bytes += greater(launch.job.operands[column.input].array.item_bytes, 1);
  }
  const int64_t warps = int64_t{launch.device.card().multiprocessors} * tuning::Indexed::kBusyWarps;
  const int widest = widest_item(launch.job);
  const int64_t enough =
      std::max({launch.job.bound / warps, tuning::Indexed::kMinWarpBytes / row_bytes,
                int64_t{kWarpLoadBytes / greater(widest, kVectorBytes)}, int64_t{1}});
  const int64_t most = lesser(tuning::Indexed::kMaxWarpBytes / widest, kMaxPartItems);
  return static_cast<int>(
      lesser(enough < kWarpSize ? enough : round_up<int64_t>(enough, kWarpSize), most));
}

// The kernel begins with await_earlier_launch().
template <class Params>
void launch_parts(const Launch& launch, void (*function)(Params), const Params& params) {
  const KernelShape kernel = shape_of(function, kIndexThreads).early();
  const int64_t blocks = divide_up<int64_t>(launch.job.bound, kIndexWarps * params.part_items);
  launch.device.launch(
      kernel,
      lesser<int64_t>(blocks, tuning::Indexed::kWaves * launch.device.resident_blocks(kernel)),
      params);
}

// For a warp: the length of one side of every column; or -1, if they differ.
__device__ inline int64_t common_length(const JobParams& job, int32_t ColumnPair::*side) {
  const int64_t length = length_of(job.args[job.columns[0].*side]);
  bool differs = false;
  for (int column = 1 + lane_index(); column < job.columns.size(); column += kWarpSize) {
    differs |= length_of(job.args[job.columns[column].*side]) != length;
  }
  return __any_sync(kFullMask, differs) ? -1 : length;
}

// Calls visit(first, count) for each of this warp's parts, until that returns false.
template <class Visit>
__device__ void for_each_part(int64_t items, int part_items, Visit visit) {
  for (int64_t first = (int64_t{blockIdx.x} * kIndexWarps + warp_index()) * part_items;
       first < items; first += int64_t{gridDim.x} * kIndexWarps * part_items) {
    if (!visit(first, static_cast<int>(lesser<int64_t>(items - first, part_items)))) return;
  }
}

class PlaceList {
 public:
  __device__ PlaceList(const JobParams& job, const Indexed& indexed, int64_t length)
      : job_(job),
        indices_(job.operands[indexed.indices].array),
        rule_(indices_.scalar, indexed.base, length, indexed.from_end) {
    __shared__ int64_t all_places[kIndexWarps][kMaxPartItems];
    places_ = all_places[warp_index()];
  }

  __device__ int64_t& operator[](int i) const { return places_[i]; }
  __device__ int64_t place_of_row(int64_t row) const {
    return rule_.of(load_widened(indices_, row));
  }

  // Lists a part's places. Unless it drops those outside, it records one and returns false.
  __device__ bool load(int64_t first, int count, bool drops_outside) const {
    bool has_outside = false;
    __syncwarp();
    with_scalar_bits(indices_.item_bytes, [&](auto zero) {
      using Bits = decltype(zero);
      const Bits* from = reinterpret_cast<const Bits*>(indices_.data) + first;
      Widened<Bits> loaded[kIndexSlots];
#pragma unroll
      for (int k = 0; k < kIndexSlots; ++k)
        loaded[k] = from[lesser(k * kWarpSize + lane_index(), count - 1)];
#pragma unroll
      for (int k = 0; k < kIndexSlots; ++k) {
        const int64_t place = places_[k * kWarpSize + lane_index()] =
            rule_.of(static_cast<Bits>(loaded[k]));
        has_outside |= place < 0;
      }
    });
    __syncwarp();
    if (drops_outside || !__any_sync(kFullMask, has_outside)) return true;
    int bad = 0;
    while (places_[bad] >= 0) ++bad;
    if (lane_index() == 0) record_bad_index(job_, first + bad);
    return false;
  }

 private:
  const JobParams& job_;
  Array indices_;
  Places rule_;
  int64_t* places_;
};

}  // namespace gpuemit::gpu
