// Moves rows of any kind from and to listed positions.
#pragma once

#include <cstdlib>
#include <type_traits>

#include "cpu/common/bit_runs.hpp"
#include "cpu/common/integers.hpp"
#include "cpu/common/item_sizes.hpp"

namespace gpuemit::cpu {

// Rows that may lie anywhere.
struct Listed {
  int64_t operator()(int64_t i) const { return rows[i]; }
  const int64_t* rows;
};

// Places that go forward in more streams than a core follows by itself. So each store asks for its
// stream's next line.
struct InStreams : Listed {};

struct Consecutive {
  int64_t operator()(int64_t i) const { return first + i; }
  int64_t first;
};

// A guess from the ends of a list, at whether most of its rows have a cache line to themselves.
template <class RowOf>
bool is_scattered(RowOf row_of, int64_t count, int64_t stride) {
  return std::is_same_v<RowOf, Listed> && count > 0 &&
         std::abs(row_of(count - 1) - row_of(0)) * stride > count * kCacheLineBytes / 2;
}

// Row place_of(i) of the output gets row source_of(i) of the input, for each i in turn.
template <class SourceOf, class PlaceOf>
void move_listed(const core::Array& input, const core::Array& output, int64_t count,
                 SourceOf source_of, PlaceOf place_of) {
  if (input.is_bits()) {
    for (int64_t i = 0; i < count; ++i)
      store_bit(output, place_of(i), load_bit(input, source_of(i)));
    return;
  }
  with_copier(input.item_bytes, [&](auto copy) {
    // These are copies, which no store can change.
    [copy, count, source_of, place_of](std::byte* to, const std::byte* from, int64_t stride) {
      const auto source = [&](int64_t i) { return from + source_of(i) * stride; };
      const auto place = [&](int64_t i) { return to + place_of(i) * copy.bytes(); };
      const auto move = [&](int64_t i) {
        if constexpr (std::is_same_v<PlaceOf, InStreams>)
          __builtin_prefetch(place(i) + kCacheLineBytes);
        copy(place(i), source(i));
      };
      if (is_scattered(place_of, count, copy.bytes())) return visit_scattered(count, move, place);
      if (is_scattered(source_of, count, stride)) return visit_scattered(count, move, source);
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) move(i);
    }(output.data, input.data, input.stride);
  });
}

// The target gets up to kIntegerRows listed rows of the input.
inline void gather_rows(const core::Array& input, const int64_t* sources, const core::Array& output,
                        Rows target) {
  if (target.count == 0) return;
  if (!input.is_bits()) {
    return move_listed(input, output, target.count, Listed{sources}, Consecutive{target.first});
  }
  std::array<Word, kIntegerRows / kWordRows> bits{};
  for (size_t i = 0; i < static_cast<size_t>(target.count); ++i) {
    bits[i / kWordRows] |= static_cast<Word>(load_bit(input, sources[i])) << i % kWordRows;
  }
  store_bit_run(output, target, bits.data());
}

// Item place_of(i) of an array of integers gets value_of(i).
template <class PlaceOf, class ValueOf>
void store_listed(const core::Array& output, int64_t count, PlaceOf place_of, ValueOf value_of) {
  with_lane(output.item_bytes, [&]<class Lane>(Lane) {
    auto* to = reinterpret_cast<Lane*>(output.data);
    for (int64_t i = 0; i < count; ++i) to[place_of(i)] = static_cast<Lane>(value_of(i));
  });
}

}  // namespace gpuemit::cpu
