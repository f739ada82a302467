// The loading half of a one-pass kernel: a warp's rows of one column, and which items it keeps.
#pragma once

#include "cuda/prefetching.cuh"
#include "cuda/row_choosers.cuh"

namespace gpuemit::gpu::one_pass {

constexpr int kWarps = 8;
constexpr int kLongRows = 16;  // Of a warp, in a block that takes many tiles.

GPUEMIT_ANYWHERE constexpr int tile_bytes(int rows) { return kWarps * rows * kRowBytes; }

inline int64_t most_tiles(int64_t bytes, int rows) {
  return divide_up<int64_t>(bytes + kVectorBytes, tile_bytes(rows));
}

// A worker for run_one_tile_late(), but for stage() and store(). Tiles lie on the column's 16-byte
// grid, so the first may begin early.
template <class T, int kRows, class Chooser>
class KeptRows {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = 1;
  static constexpr int kWarpBytes = kRows * kRowBytes;
  static constexpr int kWarpItems = kWarpBytes / sizeof(T);

  __device__ KeptRows(const Choice& choice, int64_t items, bool needs_rejected = false)
      : chooser_(choice), needs_rejected_(needs_rejected) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(choice.column.data);
    range_ = {bytes, bytes + items * sizeof(T)};
  }

  __device__ uint32_t tiles() const {
    return range_.begin == range_.end
               ? 0
               : divide_up<int64_t>(range_.end - origin(), tile_bytes(kRows));
  }

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() != 0) return;
    if constexpr (Chooser::kTestsRows) {
      detail::prefetch(part_of(tile), kWarpBytes, range_);
    } else {
      chooser_.prefetch(item_at(part_of(tile)), kWarpItems, item_at(range_.end));
    }
  }

  __device__ void load(uint32_t tile) {
    loaded_ = part_of(tile);
    chooser_.load(item_at(loaded_), item_at(range_.end));
    if constexpr (kLoadsFirst) {
      load_items([](int) { return true; });
    } else if (lane_index() == 0 &&
               (needs_rejected_ || is_worth_prefetching<int>(counted_, kWarpItems, sizeof(T)))) {
      // This tile is taken to be like the last. Any sooner, and the cache would not hold its mask
      // too.
      detail::prefetch(loaded_, kWarpBytes, range_);
    }
  }

  __device__ Count count(int) {
    keep_ = chooser_.choose(rows_);
    if (loaded_ < range_.begin || loaded_ + kWarpBytes > range_.end) drop_outside();
    if constexpr (!kLoadsFirst)
      load_items([&](int row) { return needs_rejected_ || keep_.of(row) != 0; });
    return counted_ = warp_sum(keep_.count());
  }

 protected:
  __device__ int64_t item_at(const uint8_t* address) const {
    return (address - range_.begin) / int{sizeof(T)};
  }

  ByteRange range_;
  const uint8_t* loaded_;
  uint4 rows_[kRows];
  RowBits<T, kRows> keep_;
  uint32_t counted_ = 0;

 private:
  // All but the fewest rows wait for their mask, which saves traffic and registers. They arrive
  // during the prefix step.
  static constexpr bool kLoadsFirst = Chooser::kTestsRows || kRows <= 4;

  __device__ const uint8_t* origin() const { return range_.begin - skew_of(range_.begin); }
  __device__ const uint8_t* part_of(uint32_t tile) const {
    return origin() + int64_t{tile} * tile_bytes(kRows) + warp_index() * kWarpBytes;
  }

  template <class Wanted>
  __device__ void load_items(Wanted wanted) {
    load_rows(rows_, reinterpret_cast<const uint4*>(loaded_), range_, wanted);
  }

  __device__ void drop_outside() {
    const auto place_of = [this](const uint8_t* address) {
      const int64_t bytes = lesser<int64_t>(greater<int64_t>(address - loaded_, 0), kWarpBytes);
      return static_cast<int>(bytes / sizeof(T)) - lane_index() * kPerVector<T>;
    };
    const int begin = place_of(range_.begin);
    const int end = place_of(range_.end);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int first = row * kLanes * kPerVector<T>;
      keep_.drop(row, first_bits(begin - first) | ~first_bits(end - first));
    }
  }

  Chooser chooser_;
  bool needs_rejected_;
};

}  // namespace gpuemit::gpu::one_pass
