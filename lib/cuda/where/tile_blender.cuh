// Writes one tile's kept places, in the way that suits how many there are.
//
// A partly written 32-byte sector costs a read as well as a write. Where most are kept, each sector
// is skipped, stored whole, or read, blended and stored whole. Otherwise the kept items alone are
// stored; and where they are very few, the rest are not even looked at.
#pragma once

#include "core/ops/where.hpp"
#include "cuda/common/bits.cuh"
#include "cuda/common/divider.cuh"
#include "cuda/common/prefetching.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/common/units.cuh"
#include "cuda/predicate/unit_mask.cuh"

namespace gpuemit::gpu {

template <Blended kBlended>
class TileBlender {
 public:
  // `source` and `otherwise` are items or arrays. `source_first` is the tile's first item in the
  // one.
  __device__ TileBlender(const TileMask& tile, const Target& to, const Array& source,
                         int64_t source_first, const Array& otherwise)
      : tile_(tile),
        to_(to),
        source_(source),
        source_first_(source_first),
        otherwise_(otherwise),
        items_(to.fitting(tile.items)) {}

  __device__ void write(uint32_t* byte_locks) const {
    if (to_.array.is_bits()) return write_bits(byte_locks);
    const int unit = lesser(unit_of(to_.array, source_), unit_of(to_.array, otherwise_));
    const int size = to_.array.item_bytes;
    const bool is_few = !kReplaces && tile_.count * tuning::MaskTile::kFewOneIn < tile_.items;
    if (size != unit && !(is_few && size <= kMaxFewUnits * unit)) {
      if (unit == kVectorBytes) return write_vectors(size / kVectorBytes);
      if (unit < 4) return write_sectors<uint8_t>(UnitMask(tile_, size), size);
      return write_sectors<uint32_t>(UnitMask(tile_, size / 4), size / 4);
    }
    with_unit(unit, [&](auto zero) {
      using Unit = decltype(zero);
      if (is_few) {
        write_each_kept<Unit>(size / int{sizeof(Unit)});
      } else if (!kReplaces && sizeof(Unit) >= 4 &&
                 tile_.count * 5 < tile_.items * tuning::Where::kBlendFifths) {
        write_selectively<Unit>();
      } else {
        write_sectors<Unit>(tile_, 1);
      }
    });
  }

 private:
  static constexpr bool kReplaces = replaces(kBlended);
  static constexpr bool kMerges = kBlended == Blended::kMerged;
  static constexpr bool kInOrder = kBlended == Blended::kNextInLine;
  static constexpr bool kFromArray = kBlended == Blended::kSamePlace || kInOrder || kMerges;
  static constexpr int kMaxFewUnits = 16;  // One thread writes a whole item.

  // Where a kept place's item is.
  template <class Unit>
  __device__ const Unit* source_of(int position, int units = 1) const {
    const auto* all = reinterpret_cast<const Unit*>(source_.data);
    if (!kFromArray) return all;
    return all + (source_first_ + (kInOrder ? tile_.rank_within(position) : position)) * units;
  }

  template <class Unit>
  __device__ const Unit* otherwise_of(int position, int units) const {
    return reinterpret_cast<const Unit*>(otherwise_.data) +
           (kMerges ? (tile_.first + position) * units : 0);
  }

  template <class Unit>
  __device__ void write_unit(int position, int unit, int units) const {
    const bool kept = (tile_.bits()[position >> 5] >> (position & 31) & 1) != 0;
    if (!kept && !kReplaces) return;
    const Unit* from =
        kept ? source_of<Unit>(position, units) : otherwise_of<Unit>(position, units);
    reinterpret_cast<Unit*>(to_.address())[position * units + unit] = from[unit];
  }

  __device__ void write_vectors(int units) const {
    const Divider by_units(units);
#pragma unroll 2
    for (int i = thread_index(); i < items_ * units; i += kTileThreads) {
      const int position = by_units.quotient(i);
      write_unit<uint4>(position, i - position * units, units);
    }
  }

  // Threads share the kept items evenly, as they may lie in a few runs.
  template <class T>
  __device__ void write_each_kept(int units) const {
    for (int rank = thread_index(); rank < tile_.count; rank += kTileThreads) {
      const int position = tile_.position_of(rank);
      const T* __restrict__ from = source_of<T>(position, units);
      T* __restrict__ to = reinterpret_cast<T*>(to_.address()) + position * units;
#pragma unroll 4
      for (int unit = 0; unit < units; ++unit) to[unit] = from[unit];
    }
  }

  // A lane an item, so that each line is written by one request.
  template <class T>
  __device__ void write_selectively() const {
    constexpr int kBatch = lesser<int>(64 / sizeof(T), 16);
    T* to = reinterpret_cast<T*>(to_.address());
    const int lead = static_cast<int>(reinterpret_cast<uintptr_t>(to) / sizeof(T) % kWarpSize);
    const T item = kFromArray ? T{} : *source_of<T>(0);
    for (int first = warp_index() * kBatch * kWarpSize + lane_index() - lead; first < items_;
         first += kBatch * kTileThreads) {
      const int begin = first - lane_index();
      if (tile_.rank(begin) == tile_.rank(begin + kBatch * kWarpSize)) continue;
      T items[kBatch];
      uint32_t kept = 0;
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int position = first + k * kWarpSize;
        const uint32_t keeps = tile_.bits()[position >> 5] >> (position & 31) & 1;
        kept |= keeps << k;
        items[k] = kFromArray && keeps != 0 ? *source_of<T>(position) : item;
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (kept >> k & 1) to[first + k * kWarpSize] = items[k];
      }
    }
  }

  __device__ static uint4 load_vector(const void* from) {
    const int misalignment = misalignment_of(from);
    const auto* vector =
        reinterpret_cast<const uint4*>(static_cast<const std::byte*>(from) - misalignment);
    return misalignment == 0 ? __ldcs(vector) : realigned(vector[0], vector[1], misalignment * 8);
  }

  // The next bytes in line, each at a place that `keep` has. It reads whole words around them.
  __device__ static uint4 spread_bytes(const uint8_t* from, uint32_t keep) {
    const int early = misalignment_of(from) % 4;
    const auto* words = reinterpret_cast<const uint32_t*>(from - early);
    const auto word = [&](int i) {
      const int at = early + __popc(keep & first_bits(4 * i));
      // Each hex digit of the selector is the number of kept places before its own.
      const uint32_t digits = (keep >> 4 * i & 7) * 0x49 & 0x111;
      return __byte_perm(words[at / 4], words[at / 4 + 1], digits * 0x1110 + at % 4 * 0x1111);
    };
    return {word(0), word(1), word(2), word(3)};
  }

  template <class T, class Mask>
  __device__ uint4 source_vector(const Mask& mask, int units, int position, uint32_t keep) const {
    const T* from = reinterpret_cast<const T*>(source_.data) + source_first_ * units;
    if constexpr (kInOrder && sizeof(T) == 1) {
      const int rank = mask.rank_within(position);
      from += rank;
      if (rank >= 4 && rank + kVectorBytes + 4 <= tile_.count * units)
        return spread_bytes(from, keep);
      return vector_of_bytes(
          [&](int i) -> uint8_t { return keep >> i & 1 ? from[__popc(keep & first_bits(i))] : 0; });
    } else if constexpr (kInOrder) {
      from += mask.rank_within(position);
      T items[kPerVector<T>];
#pragma unroll
      for (int i = 0; i < kPerVector<T>; ++i) {
        items[i] = keep >> i & 1 ? from[__popc(keep & first_bits(i))] : T{};
      }
      return vector_of(items);
    } else {
      return keep == 0 ? uint4{} : load_vector(from + position);
    }
  }

  // Lanes 0 and 1 each take a source, if most of it is read.
  __device__ void prefetch_merged(int first_byte, int bytes) const {
    const bool is_other = lane_index() == 1;
    const int size = to_.array.item_bytes;
    if (!is_worth_prefetching<int64_t>(is_other ? tile_.items - tile_.count : tile_.count,
                                       tile_.items, size))
      return;
    const auto* all = reinterpret_cast<const uint8_t*>(is_other ? otherwise_.data : source_.data) +
                      tile_.first * size;
    prefetch(all + first_byte, bytes, {all, all + items_ * size});
  }

  // `mask` is the tile, or for items of several `units` its UnitMask, and positions count units.
  // The edges go one by one, far enough in that the sources' vectors are whole too.
  template <class T, class Mask>
  __device__ void write_sectors(const Mask& mask, int units) const {
    constexpr int kEach = kPerVector<T>;
    constexpr bool kOfRecords = std::is_same_v<Mask, UnitMask>;
    constexpr int kVectors = kOfRecords ? 2 : kTileVectorsPerThread;
    const int size = items_ * units;
    const auto* bytes = reinterpret_cast<const uint8_t*>(to_.address());
    const auto head_bytes =
        static_cast<int>(-reinterpret_cast<uintptr_t>(bytes + kVectorBytes) % 128) + kVectorBytes;
    const int head = lesser<int>(head_bytes / sizeof(T), size);
    const int vectors = greater(size - head - kEach, 0) / (2 * kEach) * 2;
    auto* body = reinterpret_cast<uint4*>(reinterpret_cast<T*>(to_.address()) + head);
    const Divider by_units(units);
    const auto constant = [&](const Array& item, int position) {
      if (!kOfRecords) return *reinterpret_cast<const uint4*>(item.data);
      return pattern_at(item.data, (position - by_units.quotient(position) * units) * sizeof(T));
    };

    for (int first = warp_index() * kVectors * kWarpSize; first < vectors;
         first += kVectors * kTileThreads) {
      if (kMerges && lane_index() < 2)
        prefetch_merged(head * sizeof(T) + (first + kVectors * kTileThreads) * kVectorBytes,
                        kVectors * kWarpLoadBytes);
      uint4 fresh[kVectors];
      uint4 old[kVectors];
      uint32_t keep[kVectors];
      uint32_t dirty = 0;
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        const int index = first + v * kWarpSize + lane_index();
        const int position = head + lesser(index, vectors - 1) * kEach;
        keep[v] = mask.bits_from(position) & first_bits(index < vectors ? kEach : 0);
        const bool is_dirty =
            kReplaces ? index < vectors : (keep[v] | __shfl_xor_sync(kFullMask, keep[v], 1)) != 0;
        dirty |= uint32_t{is_dirty} << v;
        fresh[v] = kFromArray ? source_vector<T>(mask, units, position, keep[v])
                              : constant(source_, position);
        if constexpr (kBlended == Blended::kItemOrOtherwise) {
          old[v] = constant(otherwise_, position);
        } else if (is_dirty && keep[v] != first_bits(kEach)) {
          old[v] =
              kMerges ? load_vector(otherwise_of<T>(0, units) + position) : __ldcs(body + index);
        } else {
          old[v] = {};
        }
      }
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        if (dirty >> v & 1) {
          __stcs(body + first + v * kWarpSize + lane_index(),
                 blended(lanes_kept<T>(keep[v]), fresh[v], old[v]));
        }
      }
    }
    const int edge = thread_index() < head ? thread_index() : thread_index() + vectors * kEach;
    const int item = kOfRecords ? by_units.quotient(edge) : edge;
    if (edge < size) write_unit<T>(item, edge - item * units, units);
  }

  __device__ static uint32_t constant_bits(const Array& item) {
    return *item.data == std::byte{0} ? 0 : kFullMask;
  }

  __device__ uint32_t source_bits(int position, int size, uint32_t keep) const {
    if (!kFromArray) return constant_bits(source_);
    if (!kInOrder) return load_bits(source_, source_first_ + position, size);
    if (keep == 0) return 0;
    uint32_t next = load_bits(source_, source_first_ + tile_.rank_within(position), __popc(keep));
    uint32_t spread = 0;
    for (; keep != 0; keep &= keep - 1, next >>= 1) spread |= (next & 1) * (keep & -keep);
    return spread;
  }

  __device__ void write_bits(uint32_t* byte_locks) const {
    store_bits(to_, items_, thread_index(), kTileThreads, byte_locks, [&](int position, int size) {
      const uint32_t keep = tile_.bits_from(position) & first_bits(size);
      const uint32_t old = kBlended == Blended::kItemOrOtherwise
                               ? constant_bits(otherwise_)
                               : load_bits(otherwise_, tile_.first + position, size);
      return (source_bits(position, size, keep) & keep) | (old & ~keep);
    });
  }

  const TileMask& tile_;
  const Target& to_;
  const Array& source_;
  int64_t source_first_;
  const Array& otherwise_;
  int items_;
};

}  // namespace gpuemit::gpu
