// A team of threads copies, gathers or fills a run of items of any kind.
#pragma once

#include "cuda/common/bits.cuh"
#include "cuda/common/divider.cuh"
#include "cuda/common/prefetching.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/common/units.cuh"

namespace gpuemit::gpu {

// The bits fit the target.
__device__ inline void copy_bits(const Target& to, const Array& from, int64_t first, int count,
                                 int rank, int team, uint32_t* byte_locks) {
  store_bits(to, count, rank, team, byte_locks,
             [&](int item, int size) { return load_bits(from, first + item, size); });
}

// Copies as many of the first `count` items of `from` as the target has room for.
__device__ inline void copy_items(const Target& to, const Array& from, int count, int rank,
                                  int team, uint32_t* byte_locks) {
  const int stored = to.fitting(count);
  if (from.is_bits()) return copy_bits(to, from, 0, stored, rank, team, byte_locks);
  move_bytes<4>(to.address(), from.data, stored * from.item_bytes, rank, team);
}

// As gather_items(). A lane takes an item, and a vote makes each word.
template <class SourceOf>
__device__ void gather_bits(const Target& to, const Array& from, int count, int rank, int team,
                            uint32_t* byte_locks, SourceOf source_of) {
  constexpr int kBatch = 4;
  const BitWriter writer(to, count, byte_locks);
  for (int first = rank / kWarpSize * kBatch; first < writer.words();
       first += team / kWarpSize * kBatch) {
    uint32_t loaded[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const int item = greater(lesser(writer.item_of(first + k) + lane_index(), count - 1), 0);
      loaded[k] = load_bits(from, source_of(item), 1);
    }
    uint32_t own = 0;
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const uint32_t word = __ballot_sync(kFullMask, loaded[k]);
      if (lane_index() == k) own = word;
    }
    if (lane_index() < lesser(kBatch, writer.words() - first))
      writer.store(first + lane_index(), own);
  }
}

// As gather_items(), for items of a vector or more. Each vector of the output has parts of two at
// most, and the vectors that hold those are read whole, but for the items at either end of `from`.
template <class SourceOf>
__device__ void gather_unaligned(const Target& to, const Operand& from, int count, int rank,
                                 int team, SourceOf source_of) {
  const auto* source = reinterpret_cast<const uint8_t*>(from.array.data);
  const int size = from.array.item_bytes;
  const Divider by_size(size);
  const auto address_of = [&](int byte) {
    const int item = by_size.quotient(byte);
    return source + source_of(item) * size + (byte - item * size);
  };
  const auto byte_at = [&](int byte) { return *address_of(byte); };
  // Registers hold one vector's loads, which alone would leave the memory idle.
  const int ahead = tuning::General::kPrefetchRounds * team * kVectorBytes;
  for (int byte = (team + rank) * kVectorBytes; byte < lesser(ahead, count * size);
       byte += team * kVectorBytes)
    prefetch_sector(address_of(byte));
  const auto vector_at = [&](int byte) {
    if (byte + ahead < count * size) prefetch_sector(address_of(byte + ahead));
    const int item = by_size.quotient(byte);
    const int left = (item + 1) * size - byte;
    const int64_t one = source_of(item);
    const int64_t other = left < kVectorBytes ? source_of(item + 1) : one;
    if (lesser(one, other) < 2 || greater(one, other) + 2 >= from.bound) {
      return vector_of_bytes([&](int i) { return byte_at(byte + i); });
    }
    const Unaligned head = Unaligned::at(source + (one + 1) * size - left);
    const Unaligned tail = left < kVectorBytes ? Unaligned::at(source + other * size - left) : head;
    return blended(first_bytes(left), head.vector(), tail.vector());
  };
  store_computed<1>(reinterpret_cast<uint8_t*>(to.address()), count * size, rank, team, byte_at,
                    vector_at);
}

// Output i gets item source_of(i) of `from`. The outputs fit the target, and have under 2^24 bytes.
// Neighbouring threads take neighbouring units of the output, whatever the item's size. The team is
// of whole warps.
template <int kBatch, class SourceOf>
__device__ void gather_items(const Target& to, const Operand& input, int count, int rank, int team,
                             uint32_t* byte_locks, SourceOf source_of) {
  const Array& from = input.array;
  if (from.is_bits()) return gather_bits(to, from, count, rank, team, byte_locks, source_of);
  if (from.item_bytes >= kVectorBytes && unit_of(from, to.array) < 4) {
    return gather_unaligned(to, input, count, rank, team, source_of);
  }
  with_unit(unit_of(from, to.array), [&](auto zero) {
    using Unit = decltype(zero);
    const auto* source = reinterpret_cast<const Unit*>(from.data);
    auto* target = reinterpret_cast<Unit*>(to.address());
    const int units = from.item_bytes / int{sizeof(Unit)};
    const int stride = from.stride / int{sizeof(Unit)};
    if (stride == 1) {
      store_in_batches<kBatch>(target, count, rank, team,
                               [&](int i) { return source[source_of(i)]; });
      return;
    }
    const Divider by_units(units);
    store_in_batches<kBatch / 2>(target, count * units, rank, team, [&](int i) {
      const int item = by_units.quotient(i);
      return source[source_of(item) * stride + (i - item * units)];
    });
  });
}

// The target gets `count` items of a field, from item `first`.
__device__ inline void copy_field(const Target& to, const Array& from, int64_t first, int count,
                                  int rank, int team) {
  with_scalar_bits(from.item_bytes, [&](auto zero) {
    using T = decltype(zero);
    const std::byte* source = from.data + first * from.stride;
    const auto store = [&](auto item_at) {
      store_in_batches<8>(reinterpret_cast<T*>(to.address()), count, rank, team, item_at);
    };
    if (is_aligned(from, sizeof(T))) {
      return store(
          [&](int i) { return *reinterpret_cast<const T*>(source + int64_t{i} * from.stride); });
    }
    for (int i = rank; i < count; i += team) {
      T item;
      memcpy(&item, source + int64_t{i} * from.stride, sizeof item);
      reinterpret_cast<T*>(to.address())[i] = item;
    }
  });
}

// Writes `count` bytes of copies of one of the job's constants, from its byte `lead`.
__device__ inline void fill_bytes(std::byte* to, const std::byte* item, int size, int lead,
                                  int count, int rank, int team) {
  const Divider by_size(size);
  const auto phase_of = [&](int byte) {
    return lead + byte - by_size.quotient(lead + byte) * size;
  };
  store_computed<2>(
      to, count, rank, team, [&](int byte) { return item[phase_of(byte)]; },
      [&](int byte) { return pattern_at(item, phase_of(byte)); });
}

}  // namespace gpuemit::gpu
