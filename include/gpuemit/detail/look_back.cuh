// The grid's scan for the small tiles of a caller's kernel. Over a thousand are in flight, too many
// for each block to add up, so their counts are also summed in groups. A block then reads the
// tiles before it in its group, and the groups back to one whose start is known.
#pragma once

#include "gpuemit/detail/abi/sink_params.hpp"
#include "gpuemit/detail/block.cuh"
#include "gpuemit/detail/grid_scan.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// The threads that look back: a whole warp, or one thread where a block has none.
struct WholeWarp {
  static constexpr int kSize = kWarpSize;
  __device__ static int rank() { return lane_in_warp(); }
  __device__ static bool any(bool mine) { return __any_sync(kFullMask, mine); }
  // The first rank for which it holds, or kSize.
  __device__ static int first(bool mine) { return __clz(__brev(__ballot_sync(kFullMask, mine))); }
  __device__ static uint64_t sum(uint64_t mine) { return warp_sum(mine); }
};

struct LoneThread {
  static constexpr int kSize = 1;
  __device__ static int rank() { return 0; }
  __device__ static bool any(bool mine) { return mine; }
  __device__ static int first(bool mine) { return mine ? 0 : 1; }
  __device__ static uint64_t sum(uint64_t mine) { return mine; }
};

constexpr uint64_t kNotYetKnown = ~uint64_t{0};

class LookBack {
 public:
  __device__ explicit LookBack(const SinkView& sink) : sink_(sink), scan_(sink.scan, kSinkTag) {}

  // For one thread.
  __device__ void publish(uint32_t tile, uint64_t count) const {
    scan_.publish(tile, count, Order::kInput);
    atomicAdd(&sink_.groups[tile / kGroupTiles + 1].previous_sum,
              (uint64_t{1} << kArrivalShift) + count);
  }

  // Where a tile's rows go. Unless it may wait, that can be kNotYetKnown. The first tile of each
  // group must ask, even if it is empty, or those after it have ever further to look.
  template <class Lanes, bool kWaits>
  __device__ uint64_t position_of(uint32_t tile) {
    const int rank = Lanes::rank();
    uint32_t other = tile - tile % kGroupTiles + rank;
    uint64_t word = 0;
    uint64_t sum = 0;
    const auto is_missing = [&] { return other < tile && !scan_.is_published(word); };
    for (int group = static_cast<int>(tile / kGroupTiles) - rank;;) {
      if (is_missing()) word = scan_.peek(other);
      const TileGroup seen = read_group(greater(group, 0));
      const int nearest = Lanes::first(seen.start != 0);
      if (Lanes::any(rank < nearest && seen.previous_sum >> kArrivalShift < kGroupTiles)) {
        if (!kWaits) return kNotYetKnown;
        if (Lanes::any(gives_up())) return kNowhere;
        continue;
      }
      if (rank < nearest)
        sum = lesser<uint64_t>(sum + (seen.previous_sum & kSumMask), uint64_t{kNowhere});
      if (rank == nearest) sum += seen.start & kMaxCount;
      if (nearest < Lanes::kSize) break;
      group -= Lanes::kSize;
    }
#pragma unroll 1
    for (int done = 0; done < kGroupTiles; done += Lanes::kSize) {
      while (Lanes::any(is_missing())) {
        if (!kWaits) return kNotYetKnown;
        if (Lanes::any(gives_up())) return kNowhere;
        if (is_missing()) word = scan_.peek(other);
      }
      sum += word & kMaxCount;
      other += Lanes::kSize;
      word = Lanes::kSize < kGroupTiles && other < tile ? scan_.peek(other) : 0;
    }
    const uint64_t position = lesser(Lanes::sum(sum), uint64_t{kNowhere});
    if (tile % kGroupTiles == 0 && rank == 0) {
      *static_cast<volatile uint64_t*>(&sink_.groups[tile / kGroupTiles].start) =
          uint64_t{kSinkTag} << kCountBits | position;
    }
    return position;
  }

 private:
  static constexpr uint64_t kSumMask = (uint64_t{1} << kArrivalShift) - 1;

  __device__ TileGroup read_group(int group) const {
    TileGroup seen;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(seen.start), "=l"(seen.previous_sum)
                 : "l"(sink_.groups + group));
    return seen;
  }

  // Pauses, as polls hold up the writes that they wait for. A block that never reserves would
  // otherwise hang the device, so a long wait is a fault, and any fault ends all waits.
  __device__ bool gives_up() {
    constexpr uint32_t kPollsPerCheck = 64;
    __nanosleep(300);
    if (++polls_ % kPollsPerCheck != 0) return false;
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    const auto now_ms = static_cast<uint32_t>(nanoseconds >> 20);
    if (polls_ == kPollsPerCheck) began_ms_ = now_ms;
    if (now_ms - began_ms_ > sink_.max_wait_ms) {
      scan_.record(code_of(Argument::kKernel, Cause::kWaitedTooLong));
    }
    return scan_.has_fault();
  }

  const SinkView& sink_;
  GridScan scan_;

  uint32_t polls_ = 0;
  uint32_t began_ms_ = 0;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
