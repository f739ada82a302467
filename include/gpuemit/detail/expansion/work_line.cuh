// The engine of every expansion, in which each item has a count of results.
//
// The work is laid on a line. Each tile of items takes a fixed cost there, and then one unit for
// each of its results. Warps take equal slices of the line, so neither a giant count nor a long
// empty run falls to one of them. One launch both measures the line and does the work.
#pragma once

#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/grid_scan.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int64_t kTooMany = kMaxItems + 1;  // Sums stop here.

// What one slice has of one tile.
struct TilePart {
  uint32_t tile;
  bool opens;        // The tile begins in this slice.
  int count;         // How many of the tile's results are in the slice,
  int64_t from;      // and the first of them.
  int64_t position;  // The results of all earlier tiles.
  int64_t sum;       // The tile's own.
};

// The compiler then knows that what follows from it is the same for all lanes.
__device__ inline int uniform_warp_index() { return __shfl_sync(kFullMask, warp_index(), 0); }

// For a warp: the last index below `size` that passes a test, which only a prefix of them does.
template <class Passes>
__device__ uint32_t last_to_pass(uint32_t size, Passes passes) {
  uint32_t first = 0;
  while (size > 1) {
    const uint32_t step = divide_up<uint32_t>(size, kWarpSize);
    const uint32_t probe = lane_index() * step;
    const uint32_t skipped =
        step * (__popc(__ballot_sync(kFullMask, probe < size && passes(first + probe))) - 1);
    first += skipped;
    size = lesser(step, size - skipped);
  }
  return first;
}

// It lies in a block's shared memory.
template <int kWarps>
class WorkLine {
 public:
  // For all threads of the grid. A warp calls sum_tile(tile), which gives at most kTooMany. Results
  // past `room` are left off the line.
  template <class SumTile>
  __device__ void measure(const ScanMemory& scan, uint64_t* sums, uint32_t tiles, int tile_cost,
                          int64_t room, SumTile sum_tile) {
    // A few tiles are summed by every block, which is quicker than waiting for one.
    const bool is_alone = tiles <= 2 * kWarps;
    ScanControl& control = *scan.control;
    const uint32_t each =
        is_alone
            ? 1
            : greater<uint32_t>(divide_up(tiles, lesser<uint32_t>(gridDim.x, kMaxGroups)), kWarps);
    const uint32_t groups = is_alone ? tiles : divide_up(tiles, each);
    uint64_t total = 0;
    // Groups go by ticket, so none that a block waits for belongs to one that has yet to start.
    if (!is_alone && thread_index() == 0) ticket_ = atomicInc(&control.tickets, ~0U);
    if (!is_alone) __syncthreads();
    for (uint32_t group = is_alone ? 0 : ticket_; group < groups; group = ticket_) {
      const uint32_t first = group * each;
      total = sum_group(first, is_alone ? tiles : lesser(each, tiles - first),
                        is_alone ? starts_ : sums + kMaxTileGroups + first, sum_tile);
      if (is_alone) break;
      if (thread_index() == 0) {
        sums[group] = total;
        const uint32_t next = atomicInc(&control.tickets, ~0U);
        __threadfence();
        atomicAdd(&control.summed_groups, 1);
        ticket_ = next;
      }
      __syncthreads();
    }
    if (!is_alone) total = scan_groups(control, sums, groups);
    if (thread_index() == 0) {
      const auto folded = static_cast<uint32_t>(total ^ total >> 32);
      is_compared_ = is_alone && gridDim.x > 1;
      if (is_compared_) atomicOr(&control.sums_seen, uint64_t{~folded} << 32 | folded);
      within_groups_ = sums + kMaxTileGroups;
      tiles_ = tiles;
      group_tiles_ = each;
      groups_ = groups;
      tile_cost_ = tile_cost;
      total_ = static_cast<int64_t>(total);
      limit_ = lesser(total_, greater<int64_t>(room, 0));
    }
    __syncthreads();
  }

  __device__ int64_t total() const { return total_; }
  __device__ int64_t length() const { return total_ > kMaxItems ? 0 : place_of(tiles_, total_); }

  // A warp calls visit(part) for each tile that has results in a slice; and if `wants_all`, for
  // each that begins there. With `keeps_whole`, which is for the slices of share_out(), a short
  // tile goes wholly to the slice in which it begins, and so is read only once more.
  template <class Visit>
  __device__ void for_each_part(int64_t begin, int64_t end, bool wants_all, bool keeps_whole,
                                Visit visit) const {
    if (begin >= end) return;
    constexpr int kBatch = kWarpSize - 1;  // The last lane has where the last tile ends.
    for (uint32_t first = tiles_ <= kBatch ? 0 : tile_at(begin);; first += kBatch) {
      const uint32_t tile = lesser(first + lane_index(), tiles_);
      const int64_t position = position_of(tile);
      const TilePart own = part_of(tile, position, __shfl_down_sync(kFullMask, position, 1), begin,
                                   end, keeps_whole ? slices_[warp_index()] / 2 : -1);
      const bool is_inside = tile < tiles_ && place_of(tile, position) < end;
      const bool goes_on = __ballot_sync(kFullMask, is_inside) >> kBatch != 0;
      const bool is_wanted = is_inside && (own.count > 0 || (wants_all && own.opens));
      for (uint32_t left = __ballot_sync(kFullMask, is_wanted) & first_bits(kBatch); left != 0;
           left &= left - 1) {
        const int lane = __ffs(left) - 1;
        const auto from_lane = [lane](auto value) { return __shfl_sync(kFullMask, value, lane); };
        visit(TilePart{first + lane, from_lane(int{own.opens}) != 0, from_lane(own.count),
                       from_lane(own.from), from_lane(own.position), from_lane(own.sum)});
      }
      if (!goes_on) return;
    }
  }

  // Gives the whole line to the grid's warps, which call visit(begin, end) for slices of about
  // `least` to `most` units. For whole warps.
  template <class Visit>
  __device__ void share_out(int least, int most, Visit visit) {
    const uint64_t work = length();
    const uint64_t warps = gridDim.x * kWarps;
    // A short line is spared the divisions.
    const int slice =
        work <= warps * least
            ? least
            : greater(static_cast<int>(divide_up(work, warps * divide_up(work, warps * most))),
                      least);
    if (lane_index() == 0) slices_[warp_index()] = slice;
    __syncwarp();
    for (int64_t begin = int64_t{blockIdx.x * kWarps + uniform_warp_index()} * slice;
         begin < length(); begin += int64_t{gridDim.x * kWarps} * slice) {
      visit(begin, lesser(begin + slice, length()));
    }
  }

  // For the last warp of the launch. Returns whether the blocks that summed alone all agreed.
  __device__ bool close(ScanControl& control) const {
    const uint64_t seen = is_compared_ ? __ldcg(&control.sums_seen) : 0;
    __syncwarp();
    if (lane_index() == 0) control.sums_seen = control.summed_groups = 0;
    return (seen >> 32 & seen) == 0;
  }

 private:
  static constexpr int kThreads = kWarps * kWarpSize;
  static constexpr int kThreadGroups = 4;
  static constexpr int kMaxGroups = kThreadGroups * kThreads;
  static_assert(kMaxGroups <= kMaxTileGroups);

  // Leaves each tile's position within the group, and returns the group's sum.
  template <class SumTile>
  __device__ uint64_t sum_group(uint32_t first, uint32_t tiles, uint64_t* positions,
                                SumTile sum_tile) {
    uint64_t total = 0;
    for (uint32_t done = 0; done < tiles; done += kThreads) {
      const int size = lesser<uint32_t>(tiles - done, kThreads);
#pragma unroll 1
      for (int tile = uniform_warp_index(); tile < size; tile += kWarps) {
        const uint64_t sum = sum_tile(first + done + tile);
        if (lane_index() == 0) starts_[tile] = sum;
      }
      __syncthreads();
      const int own = thread_index();
      const auto sums =
          block_exclusive_sum<kWarps, uint64_t>(own < size ? starts_[own] : 0, warp_sums_);
      if (own < size) positions[done + own] = total + sums.before;
      total = lesser<uint64_t>(total + sums.total, kTooMany);
      __syncthreads();
    }
    return total;
  }

  __device__ uint64_t scan_groups(ScanControl& control, const uint64_t* sums, uint32_t groups) {
    for (uint32_t summed = 0; thread_index() == 0; __nanosleep(64)) {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];"
                   : "=r"(summed)
                   : "l"(&control.summed_groups)
                   : "memory");
      if (summed == groups) break;
    }
    __syncthreads();
    const uint32_t first = thread_index() * kThreadGroups;
    uint64_t before[kThreadGroups + 1] = {};
#pragma unroll
    for (int k = 0; k < kThreadGroups; ++k)
      before[k + 1] = before[k] + (first + k < groups ? sums[first + k] : 0);
    const auto scanned = block_exclusive_sum<kWarps>(before[kThreadGroups], warp_sums_);
#pragma unroll
    for (int k = 0; k < kThreadGroups; ++k) starts_[first + k] = scanned.before + before[k];
    return lesser<uint64_t>(scanned.total, kTooMany);
  }

  __device__ int64_t place_of(uint32_t tile, int64_t position) const {
    return int64_t{tile} * tile_cost_ + lesser(position, limit_);
  }

  __device__ int64_t position_of(uint32_t tile) const {
    if (tile == tiles_) return total_;
    return starts_[tile / group_tiles_] + (group_tiles_ == 1 ? 0 : within_groups_[tile]);
  }

  __device__ uint32_t tile_at(int64_t place) const {
    const uint32_t group = last_to_pass(groups_, [&](uint32_t other) {
      return place_of(other * group_tiles_, starts_[other]) <= place;
    });
    const uint32_t first = group * group_tiles_;
    return first + last_to_pass(lesser(group_tiles_, tiles_ - first), [&](uint32_t tile) {
             return place_of(first + tile, starts_[group] + within_groups_[first + tile]) <= place;
           });
  }

  __device__ TilePart part_of(uint32_t tile, int64_t position, int64_t next_position, int64_t begin,
                              int64_t end, int most_whole) const {
    const int64_t place = place_of(tile, position);
    const int64_t first = place + tile_cost_;
    const int64_t last = place_of(tile + 1, next_position);
    const bool opens = place >= begin;
    const bool is_whole = last - first <= most_whole;
    const int64_t from = greater(begin, first);
    const int64_t count = is_whole ? (opens ? last - first : 0) : lesser(end, last) - from;
    return {tile,         opens,    static_cast<int>(greater<int64_t>(count, 0)),
            from - first, position, next_position - position};
  }

  uint64_t starts_[kMaxGroups];  // The position of each group of tiles.
  uint64_t warp_sums_[kWarps];
  const uint64_t* within_groups_;
  int64_t total_;
  int64_t limit_;
  uint32_t tiles_;
  uint32_t group_tiles_;
  uint32_t groups_;
  uint32_t ticket_;
  int tile_cost_;
  int slices_[kWarps];
  bool is_compared_;  // Several blocks have each summed alone.
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
