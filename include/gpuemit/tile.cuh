/**
 * @file
 * A block's window on an array, moved to and from shared memory 16 bytes a thread.
 */
#pragma once

#include <new>
#include <type_traits>

#include "gpuemit/detail/block.cuh"

namespace gpuemit {
inline namespace v2 {

/**
 * Consecutive items of an array in shared memory, with a halo of their neighbours on each side.
 *
 * Declare it `__shared__`. All threads of the block that have not returned call load() and store()
 * together, with the same arguments; each begins and ends with a barrier.
 * The array may have any alignment, and no byte
 * outside it is touched. Item 0 always lies on a 16-byte boundary.
 *
 * There are no bank conflicts when consecutive threads take consecutive items of 1, 2, 4 or 8
 * bytes, shifted by any common distance. For items under 4 bytes, word() and word_at() move four
 * bytes for the price of one, and consecutive threads take consecutive words.
 * @tparam T Trivially copyable. `uint8_t` makes the tile any range of bytes.
 * @tparam kItems The items in the window.
 * @tparam kHalo The further items that are loaded before it, and after it.
 */
template <class T, int kItems, int kHalo = 0>
class Tile {
  static_assert(kItems >= 1 && kHalo >= 0);
  static_assert(std::is_trivially_copyable_v<T>,
                "items are moved as bytes, so they must be trivially copyable");

 public:
  /**
   * Sets item i to `array[first + i]`, for i from `-kHalo` to `kItems + kHalo - 1`.
   * @param array Global memory.
   * @param length How many items the array has.
   * @param first The position of item 0. The window may pass either end of the array.
   * @param outside What the items beyond the array's ends get.
   */
  __device__ void load(const T* array, int64_t length, int64_t first, const T& outside = T()) {
    const Span inside = span_within(length, first, kHalo);
    const detail::Team team = detail::live_threads();
    if (inside.begin < inside.end) {
      detail::team_copy<true>(&(*this)[inside.begin], array + (first + inside.begin),
                              inside.bytes(), team);
    }
    fill({-kHalo, inside.begin}, outside, team);
    fill({inside.end, kItems + kHalo}, outside, team);
    __syncthreads();
  }

  /**
   * Sets `array[first + i]` to item i, for each i from 0 to `kItems - 1` that is in the array.
   * @param array Global memory.
   * @param length How many items the array has.
   * @param first The position of item 0. The window may pass either end of the array.
   */
  __device__ void store(T* array, int64_t length, int64_t first) const {
    const Span inside = span_within(length, first, 0);
    const detail::Team team = detail::live_threads();
    if (inside.begin < inside.end) {
      detail::team_copy<false>(array + (first + inside.begin), &(*this)[inside.begin],
                               inside.bytes(), team);
    }
    __syncthreads();
  }

  /**
   * One item.
   * @param index From `-kHalo` to `kItems + kHalo - 1`.
   * @return The item.
   */
  __device__ T& operator[](int index) { return reinterpret_cast<T*>(bytes_ + kOrigin)[index]; }

  /** @copydoc operator[](int) */
  __device__ const T& operator[](int index) const {
    return reinterpret_cast<const T*>(bytes_ + kOrigin)[index];
  }

  /**
   * Four bytes of the items, the first in the lowest bits. Between two barriers, use either words
   * or items to reach the same bytes.
   * @param index The word begins `4 * index` bytes after item 0, inside the window.
   * @return The word.
   */
  __device__ uint32_t& word(int index) {
    return reinterpret_cast<uint32_t*>(bytes_ + kOrigin)[index];
  }

  /**
   * Reads four bytes at any alignment, as word() gives them.
   * @param byte How far after item 0 they begin, inside the window or the halo. Bytes past the halo
   *     have any value.
   * @return The word.
   */
  __device__ uint32_t word_at(int byte) const {
    const uint32_t* low = reinterpret_cast<const uint32_t*>(bytes_ + kOrigin) + (byte >> 2);
    return (byte & 3) == 0 ? low[0] : __funnelshift_r(low[0], low[1], byte * 8);
  }

 private:
  static constexpr int kItemBytes = sizeof(T);
  static constexpr int kAlignment = detail::greater<int>(alignof(T), detail::kVectorBytes);
  static constexpr int kOrigin = detail::round_up(kHalo * kItemBytes, kAlignment);

  struct Span {
    __device__ int bytes() const { return (end - begin) * kItemBytes; }

    int begin;
    int end;
  };

  // The indices, up to `halo` beyond the window, that are in the array.
  __device__ static Span span_within(int64_t length, int64_t first, int halo) {
    const auto index_of = [=](int64_t position) {
      return static_cast<int>(detail::greater<int64_t>(
          detail::lesser<int64_t>(position - first, kItems + halo), -halo));
    };
    return {index_of(0), index_of(detail::greater<int64_t>(length, 0))};
  }

  __device__ void fill(Span span, const T& value, detail::Team team) {
    for (int i = span.begin + team.rank; i < span.end; i += team.size) {
      ::new (&(*this)[i]) T(value);
    }
  }

  // A spare word at the end keeps word_at() inside.
  alignas(
      kAlignment) uint8_t bytes_[kOrigin + detail::round_up((kItems + kHalo) * kItemBytes, 4) + 4];
};

}  // namespace v2
}  // namespace gpuemit
