// Rows, and masks of them: one bit a row, least significant first.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "gpuemit/detail/config.hpp"

namespace gpuemit::cpu {

static_assert(std::endian::native == std::endian::little, "words of bits are read as bytes");

using Word = uint64_t;
constexpr int64_t kWordRows = 64;

constexpr int64_t words_for(int64_t rows) { return detail::divide_up(rows, kWordRows); }

struct Rows {
  int64_t first;
  int64_t count;

  [[nodiscard]] int64_t end() const { return first + count; }
};

// The rows that are in both; none, if they are apart.
inline Rows common(Rows left, Rows right) {
  const int64_t first = std::max(left.first, right.first);
  return {first, std::max<int64_t>(std::min(left.end(), right.end()) - first, 0)};
}

// Rows cut into tiles, all but the last of `tile_rows`.
struct Tiling {
  Rows rows;
  int64_t tile_rows;

  [[nodiscard]] int64_t tiles() const { return detail::divide_up(rows.count, tile_rows); }
  [[nodiscard]] Rows tile(int64_t index) const {
    const int64_t skipped = index * tile_rows;
    return {rows.first + skipped, std::min(tile_rows, rows.count - skipped)};
  }
  [[nodiscard]] size_t index_of(Rows tile) const {
    return static_cast<size_t>((tile.first - rows.first) / tile_rows);
  }
};

// The processor's own prefetching stops at the end of a page, so loops ask for memory this far on.
constexpr int64_t kAheadBytes = 4096;
// How much of a condition a lone thread evaluates before it writes.
constexpr int64_t kShortTileBytes = 32 << 10;
constexpr int64_t kCacheLineBytes = 64;

// A stream that is prefetched into the L1 cache is slower, by up to a fifth on Zen 4.
[[gnu::always_inline]] inline void prefetch_into_l2(const std::byte* address) {
  __builtin_prefetch(address, 0, 2);
}

// Calls visit(i) for each i in turn, and asks for address(i) well before. By itself, a core
// waits for too few scattered rows at once.
template <class Visit, class Address>
[[gnu::always_inline]] inline void visit_scattered(int64_t count, const Visit& visit,
                                                   const Address& address) {
  constexpr int64_t kLead = 128;
  for (int64_t i = 0; i < std::min(count, kLead); ++i) __builtin_prefetch(address(i));
  int64_t i = 0;
#pragma GCC unroll 4
  for (; i < count - kLead; ++i) {
    __builtin_prefetch(address(i + kLead));
    visit(i);
  }
  for (; i < count; ++i) visit(i);
}

enum class Order : uint8_t { kForward, kBackward };

// Calls visit(tile) for each tile in turn, on this thread.
template <class Visit>
inline void in_order(const Tiling& tiling, Order order, const Visit& visit) {
  for (int64_t i = 0, tiles = tiling.tiles(); i < tiles; ++i) {
    visit(tiling.tile(order == Order::kBackward ? tiles - 1 - i : i));
  }
}

constexpr int64_t kMaxMaskRows = 65536;
// Small enough for a thread's stack. Bits past the last row, in its word, are zero.
using Mask = std::array<Word, kMaxMaskRows / kWordRows>;

// Calls visit(row) for the first `count` rows that the words keep.
template <class Visit>
inline void for_each_kept(const Word* words, int64_t count, const Visit& visit) {
  for (int64_t first = 0; count > 0; first += kWordRows) {
    for (Word word = *words++; word != 0 && count > 0; word &= word - 1, --count) {
      visit(first + std::countr_zero(word));
    }
  }
}

}  // namespace gpuemit::cpu
