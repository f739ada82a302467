// A team of threads moves items of any kind from and to listed positions.
#pragma once

#include "cuda/common/bits.cuh"
#include "cuda/common/divider.cuh"
#include "cuda/common/units.cuh"

namespace gpuemit::gpu {

// Item place_of(i) of the target gets item source_of(i) of `from`, unless that place is negative.
// The `count` items have under 2^24 bytes, and the target begins at its array's item 0.
template <int kMaxBatch, class SourceOf, class PlaceOf>
__device__ void move_listed(const Target& to, const Array& from, int count, int rank, int team,
                            uint32_t* byte_locks, SourceOf source_of, PlaceOf place_of) {
  if (from.is_bits()) {
    for (int i = rank; i < count; i += team) {
      const int64_t place = place_of(i);
      if (place < 0) continue;
      // A read costs less than an atomic, far less at a hot place.
      const uint32_t bit = load_bits(from, source_of(i), 1);
      if (bit != load_bits(to.array, place, 1))
        BitWriter(to.after(place), 1, byte_locks).store(0, 0U - bit);
    }
    return;
  }
  with_unit(unit_of(from, to.array), [&](auto zero) {
    using Unit = decltype(zero);
    constexpr int kBatch = lesser<int>(kMaxBatch, 8 * kMaxBatch / sizeof(Unit));
    const auto* source = reinterpret_cast<const Unit*>(from.data);
    auto* target = reinterpret_cast<Unit*>(to.array.data);
    const auto move = [&](int units, auto item_of) {
      for (int first = rank; first < count * units; first += kBatch * team) {
        Unit loaded[kBatch];
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          const int i = first + k * team;
          const int item = item_of(i);
          loaded[k] = item < count && place_of(item) >= 0
                          ? source[source_of(item) * units + (i - item * units)]
                          : Unit{};
        }
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          const int i = first + k * team;
          const int item = item_of(i);
          const int64_t place = item < count ? place_of(item) : -1;
          if (place >= 0) target[place * units + (i - item * units)] = loaded[k];
        }
      }
    };
    const int units = from.item_bytes / int{sizeof(Unit)};
    if (units == 1) return move(1, [](int i) { return i; });
    move(units, [by_units = Divider(units)](int i) { return by_units.quotient(i); });
  });
}

}  // namespace gpuemit::gpu
