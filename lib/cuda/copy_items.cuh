// A team of threads copies, gathers or fills a run of items of any kind.
#pragma once

#include "cuda/bits.cuh"
#include "cuda/units.cuh"

namespace gpuemit::gpu {

// Copies as many of `count` items, from item `first` of `from`, as the target has room for.
template <class Index>
__device__ void copy_items(const Target& to, const Array& from, int64_t first, Index count,
                           Index rank, Index team, uint32_t* byte_locks) {
  const Index stored = to.fitting(count);
  if (from.is_bits()) {
    store_bits(to.array, to.first, stored, rank, team, byte_locks,
               [&](int64_t item, int size) { return load_bits(from, first + item, size); });
  } else {
    move_bytes<4, Index>(to.address(), from.data + first * from.item_bytes,
                         stored * from.item_bytes, rank, team);
  }
}

// Output i gets item source_of(i) of `from`. The outputs fit the target, and have under 2^24 bytes.
// Neighbouring threads take neighbouring units of the output, whatever the item's size.
template <int kBatch, class SourceOf>
__device__ void gather_items(const Target& to, const Array& from, int count, int rank, int team,
                             uint32_t* byte_locks, SourceOf source_of) {
  if (from.is_bits()) {
    store_bits(to.array, to.first, count, rank, team, byte_locks, [&](int64_t first, int size) {
      uint32_t bits = 0;
#pragma unroll 4
      for (int i = 0; i < size; ++i)
        bits |= load_bits(from, source_of(static_cast<int>(first) + i), 1) << i;
      return bits;
    });
    return;
  }
  with_unit(unit_of(from, to.array), [&](auto zero) {
    using Unit = decltype(zero);
    const auto* source = reinterpret_cast<const Unit*>(from.data);
    auto* target = reinterpret_cast<Unit*>(to.address());
    const int units = from.item_bytes / int{sizeof(Unit)};
    if (units == 1) {
      store_in_batches<kBatch>(target, count, rank, team,
                               [&](int i) { return source[source_of(i)]; });
      return;
    }
    const Divider by_units(units);
    store_in_batches<kBatch / 2>(target, count * units, rank, team, [&](int i) {
      const int item = by_units.quotient(i);
      return source[(source_of(item) - item) * units + i];
    });
  });
}

// Writes as many of `count` copies of one of the job's constants as the target has room for.
__device__ inline void fill_items(const Target& to, const std::byte* item, int64_t count,
                                  int64_t rank, int64_t team, uint32_t* byte_locks) {
  const int64_t stored = to.fitting(count);
  if (to.array.is_bits()) {
    store_bits(to.array, to.first, stored, rank, team, byte_locks,
               [&](int64_t, int size) { return *item == std::byte{0} ? 0 : first_bits(size); });
    return;
  }
  std::byte* target = to.address();
  const int size = to.array.item_bytes;
  const int64_t head = lesser<int64_t>(-skew_of(target) & (kVectorBytes - 1), stored * size);
  const int64_t vectors = (stored * size - head) / kVectorBytes;
  const auto step = static_cast<int>(team * kVectorBytes % size);
  auto phase = static_cast<int>((head + rank * kVectorBytes) % size);
  const auto vector_at = [item](int at) {
    const uint4* pair = reinterpret_cast<const uint4*>(item) + at / kVectorBytes;
    return realigned(pair[0], pair[1], at % kVectorBytes * 8);
  };
  uint4 vector = vector_at(phase);
  for (int64_t i = rank; i < vectors; i += team) {
    reinterpret_cast<uint4*>(target + head)[i] = vector;
    if (step == 0) continue;
    phase += phase + step >= size ? step - size : step;
    vector = vector_at(phase);
  }
  const int64_t edge = rank < head ? rank : rank + vectors * kVectorBytes;
  if (edge < stored * size) target[edge] = item[edge % size];
}

}  // namespace gpuemit::gpu
