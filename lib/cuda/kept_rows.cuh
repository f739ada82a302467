// The loading half of a one-pass kernel: a warp's rows of one column, and which items it keeps.
#pragma once

#include "cuda/frame.cuh"
#include "cuda/range_test.cuh"

namespace gpuemit::gpu::one_pass {

constexpr int kRows = 16;
constexpr int kWarps = 8;
constexpr int kWarpBytes = kRows * kRowBytes;
constexpr int kTileBytes = kWarps * kWarpBytes;

inline int64_t most_tiles(int64_t bytes) {
  return divide_up<int64_t>(bytes + kVectorBytes, kTileBytes);
}

// Which items of a warp's rows are kept, by a comparison on them.
template <class T>
class ByComparison {
 public:
  __device__ ByComparison(const Frame& frame, const uint32_t* /*mask*/)
      : test_(frame.terms.items[0]),
        flip_(frame.terms.items[0].negated ? first_bits(kPerVector<T>) : 0) {}

  __device__ void load(int64_t /*first*/, int64_t /*items*/) {}
  __device__ uint32_t keep(int /*row*/, const uint4& vector) const { return test_(vector) ^ flip_; }

 private:
  RangeTest<T> test_;
  uint32_t flip_;
};

// The same where an item differs from the one before. keep() must take the rows in order.
// In place, an earlier tile overwrites the item before this one's only with itself.
template <class T>
class ByChange {
 public:
  __device__ ByChange(const Frame& frame, const uint32_t* /*mask*/)
      : column_(reinterpret_cast<const T*>(frame.operands[frame.terms.items[0].left].array.data)),
        is_real_(sizeof(T) >= 4 && frame.terms.items[0].scalar.number == Number::kReal),
        flip_(frame.terms.items[0].negated ? first_bits(kEach) : 0) {}

  __device__ void load(int64_t first, int64_t items) {
    before_row_ = first > 0 && first < items ? column_[first - 1] : T{};
    item_zero_ = first <= 0 && lane_index() == 0 ? 1U << -first : 0;
  }

  __device__ uint32_t keep(int row, const uint4& vector) {
    const Word neighbour = __shfl_sync(kAllLanes, Word{element_of<T>(vector, kEach - 1)},
                                       (lane_index() + kLanes - 1) % kLanes);
    const auto before = static_cast<T>(lane_index() == 0 ? before_row_ : neighbour);
    before_row_ = neighbour;
    return (changes_in(vector, before) | (row == 0 ? item_zero_ : 0)) ^ flip_;
  }

 private:
  static constexpr int kEach = kPerVector<T>;
  using Word = std::common_type_t<T, uint32_t>;

  __device__ uint32_t changes_in(const uint4& vector, T before) const {
    uint32_t changes = 0;
    if constexpr (sizeof(T) == 1) {
      const uint32_t words[] = {uint32_t{before} << 24, vector.x, vector.y, vector.z, vector.w};
#pragma unroll
      for (int i = 4; i > 0; --i) {
        const uint32_t shifted = __funnelshift_l(words[i - 1], words[i], 8);
        changes = with_byte_verdicts(changes, __vsetne4(words[i], shifted));
      }
    } else {
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const T item = element_of<T>(vector, i);
        if (differ(item, before, is_real_)) changes |= 1U << i;
        before = item;
      }
    }
    return changes;
  }

  const T* column_;
  bool is_real_;
  uint32_t flip_;
  Word before_row_;  // For lane 0.
  uint32_t item_zero_;
};

// The same by a mask, for an input that begins on a vector.
template <class T>
class ByMask {
 public:
  __device__ ByMask(const Frame& /*frame*/, const uint32_t* mask) : mask_(mask) {}

  __device__ void load(int64_t first, int64_t items) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      const int64_t word = first / 32 + i * kLanes + lane_index();
      words_[i] = word * 32 < items ? mask_[word] : 0;
    }
  }

  __device__ uint32_t keep(int row, const uint4& /*vector*/) const {
    const int bit = (row * kLanes + lane_index()) * kPerVector<T>;
    return __shfl_sync(kAllLanes, words_[row * kPerVector<T> / kLanes], bit / 32) >> (bit % 32) &
           first_bits(kPerVector<T>);
  }

 private:
  static constexpr int kWords = kRows * kPerVector<T> / 32;

  const uint32_t* mask_;
  uint32_t words_[kWords];
};

// A worker for run_one_tile_late(), but for stage() and store(). Tiles lie on the column's 16-byte
// grid, so the first may begin early.
template <class T, class Chooser>
class KeptRows {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = 1;

  __device__ KeptRows(const Array& column, int64_t items, const Chooser& chooser)
      : chooser_(chooser) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(column.data);
    range_ = {bytes, bytes + items * sizeof(T)};
  }

  __device__ uint32_t tiles() const {
    return range_.begin == range_.end ? 0 : divide_up<int64_t>(range_.end - origin(), kTileBytes);
  }

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() == 0) detail::prefetch(part_of(tile), kWarpBytes, range_);
  }

  __device__ void load(uint32_t tile) {
    loaded_ = part_of(tile);
    chooser_.load(item_at(loaded_), item_at(range_.end));
    load_rows(rows_, reinterpret_cast<const uint4*>(loaded_), range_, [](int) { return true; });
  }

  __device__ Count count(int) {
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) keep_[word] = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row)
      keep_[row / kRowsPerWord] |= chooser_.keep(row, rows_[row]) << shift_of(row);
    if (loaded_ < range_.begin || loaded_ + kWarpBytes > range_.end) drop_outside();
    uint32_t mine = 0;
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) mine += __popc(keep_[word]);
    return counted_ = warp_sum(mine);
  }

 protected:
  __device__ uint32_t keep_of(int row) const {
    return keep_[row / kRowsPerWord] >> shift_of(row) & first_bits(kPerVector<T>);
  }

  __device__ int64_t item_at(const uint8_t* address) const {
    return (address - range_.begin) / int{sizeof(T)};
  }

  ByteRange range_;
  const uint8_t* loaded_;
  uint4 rows_[kRows];
  uint32_t counted_;

 private:
  static constexpr int kRowsPerWord = 32 / kPerVector<T>;
  static constexpr int kKeepWords = divide_up(kRows, kRowsPerWord);

  __device__ const uint8_t* origin() const { return range_.begin - skew_of(range_.begin); }
  __device__ const uint8_t* part_of(uint32_t tile) const {
    return origin() + int64_t{tile} * kTileBytes + warp_index() * kWarpBytes;
  }
  __device__ static int shift_of(int row) { return row % kRowsPerWord * kPerVector<T>; }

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
      const uint32_t outside = first_bits(begin - first) | ~first_bits(end - first);
      keep_[row / kRowsPerWord] &= ~((outside & first_bits(kPerVector<T>)) << shift_of(row));
    }
  }

  Chooser chooser_;
  uint32_t keep_[kKeepWords];
};

}  // namespace gpuemit::gpu::one_pass
