// Moves one tile's kept items, of any kind, to an output.
#pragma once

#include "cuda/bits.cuh"
#include "cuda/kept_tile.cuh"
#include "cuda/units.cuh"

namespace gpuemit::gpu {

// Where many are kept, each warp loads the vectors that hold one, packs them in shared memory at
// the output's alignment and stores whole vectors. Where few are, or items fit no vector, the block
// lists their positions and gathers.
class KeptMover {
 public:
  __device__ KeptMover(const KeptTile& tile, uint32_t* byte_locks)
      : tile_(tile), byte_locks_(byte_locks) {}

  __device__ void move(const Array& from, const Target& to) {
    const int stored = to.fitting(tile_.count);
    if (stored == 0) return;
    if (from.is_bits()) return gather_bits(from, to, stored);

    const std::byte* source = from.data + tile_.first * from.item_bytes;
    std::byte* target = to.address();
    const int unit = unit_of(from, to.array);
    with_unit(unit, [&](auto zero) {
      using T = decltype(zero);
      if constexpr (sizeof(T) < kVectorBytes) {
        if (is_dense<T>() && unit == from.item_bytes) return pack_loaded<T>(source, target, stored);
      }
      gather<T>(source, target, from.item_bytes / int{sizeof(T)}, stored);
    });
  }

  __device__ void write_indices(int64_t base, const Target& to) {
    const int stored = to.fitting(tile_.count);
    if (stored == 0) return;
    const uint64_t first = static_cast<uint64_t>(base) + tile_.first;
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      auto* target = reinterpret_cast<T*>(to.address());
      if (is_dense<T>() && sizeof(T) >= 4) {
        if constexpr (sizeof(T) >= 4) pack_indices(static_cast<T>(first), target, stored);
        return;
      }
      for_each_list(stored, [&](int rank, int count) {
        for (int i = thread_index(); i < count; i += kTileThreads) {
          target[rank + i] = static_cast<T>(first + positions()[i]);
        }
      });
    });
  }

 private:
  static constexpr int kListItems = TileMemory::kWorkWords * 2 / 1024 * 1024;

  enum class Work : uint8_t { kFree, kPacked, kListed };

  template <class T>
  __device__ bool is_dense() const {
    return tile_.count * (sizeof(T) < 4 ? 16 : 8) > tile_.items;
  }

  __device__ uint16_t* positions() const { return reinterpret_cast<uint16_t*>(tile_.memory.work); }

  // Calls pack_chunk(position, stage) for each of this warp's chunks that keeps something, with
  // the position of the lane's first vector. A kept item of rank r goes to stage[r].
  template <class T, class PackChunk>
  __device__ void pack(int skew, T* target, int stored, PackChunk pack_chunk) {
    constexpr int kChunk = kTileRows * kLanes * kPerVector<T>;
    if (work_ == Work::kListed) __syncthreads();
    work_ = Work::kPacked;
    uint4* own = tile_.memory.work + warp_index() * TileMemory::kStageVectors;
    for (int begin = warp_index() * kChunk - skew; begin < tile_.items; begin += kTileWarps * kChunk) {
      const int rank = tile_.rank_within(begin);
      const int count = lesser(tile_.rank(begin + kChunk), stored) - rank;
      if (count <= 0) continue;
      T* stage = reinterpret_cast<T*>(own) + skew_of(target + rank) / sizeof(T);
      pack_chunk(begin, stage - rank);
      __syncwarp();
      move_bytes<2, int>(target + rank, stage, count * sizeof(T), lane_index(), kLanes);
      __syncwarp();
    }
  }

  template <class T>
  __device__ static int position_of(int begin, int row) {
    return begin + (row * kLanes + lane_index()) * kPerVector<T>;
  }

  template <class T>
  __device__ uint32_t keep_of(int position) const {
    return tile_.bits_from(position) & ((1U << kPerVector<T>) - 1);
  }

  template <class T>
  __device__ void pack_loaded(const std::byte* source, std::byte* target, int stored) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(source);
    const ByteRange range{bytes, bytes + tile_.items * sizeof(T)};
    const bool reads_all = tile_.count * kPerVector<T> * 4 > tile_.items * 3;
    pack(skew_of(source) / sizeof(T), reinterpret_cast<T*>(target), stored, [&](int begin, T* stage) {
      constexpr int kChunkBytes = kTileRows * kRowBytes;
      const uint8_t* chunk = bytes + begin * int{sizeof(T)};
      if (T_AHEAD && reads_all && lane_index() == 0) prefetch(chunk + T_AHEAD * kTileWarps * kChunkBytes, kChunkBytes, range);
      uint32_t keep[kTileRows];
#pragma unroll
      for (int row = 0; row < kTileRows; ++row) keep[row] = keep_of<T>(position_of<T>(begin, row));
      uint4 rows[kTileRows];
      load_rows(rows, reinterpret_cast<const uint4*>(chunk), range,
                [&](int row) { return keep[row] != 0; });
#pragma unroll
      for (int row = 0; row < kTileRows; ++row) {
        store_kept(stage + tile_.rank_within(position_of<T>(begin, row)), rows[row], keep[row]);
      }
    });
  }

  template <class T>
  __device__ void pack_indices(T first, T* target, int stored) {
    pack(0, target, stored, [&](int begin, T* stage) {
#pragma unroll
      for (int row = 0; row < kTileRows; ++row) {
        const int position = position_of<T>(begin, row);
        const uint32_t keep = tile_.bits()[position >> 5] >> (position & 31);
        T* to = stage + tile_.rank_within(position);
#pragma unroll
        for (int i = 0; i < kPerVector<T>; ++i) {
          if (keep >> i & 1) *to++ = first + position + i;
        }
      }
    });
  }

  __device__ static void list_word(uint32_t bits, int first, uint16_t* to) {
    for (; bits != 0; bits &= bits - 1) *to++ = static_cast<uint16_t>(first + __ffs(bits) - 1);
  }

  // A sparse mask is mostly empty words, which this never visits.
  __device__ void list_own_words() const {
    const OwnWords own = OwnWords::load(tile_.bits());
    uint32_t occupied = 0;
#pragma unroll
    for (int i = 0; i < kOwnWords; ++i) occupied |= own.words[i] != 0 ? 1U << i : 0;
    for (; occupied != 0; occupied &= occupied - 1) {
      const int word = thread_index() * kOwnWords + __ffs(occupied) - 1;
      list_word(tile_.bits()[word], word * 32, positions() + tile_.ranks()[word]);
    }
  }

  // Calls use(rank, count) with positions() listing `count` kept items from that rank.
  // A list that holds the whole tile serves every column.
  template <class Use>
  __device__ void for_each_list(int stored, Use use) {
    const bool whole = tile_.count <= kListItems;
    const int step = whole ? kMostTileItems : kListItems;
    for (int begin = 0; begin < tile_.items; begin += step) {
      const int rank = tile_.rank_within(begin);
      if (!whole || work_ != Work::kListed) {
        if (work_ != Work::kFree) __syncthreads();
        if (tile_.count < kMostTileWords / 2) {
          list_own_words();
        } else {
          const int end = lesser(tile_.words(), (begin + step) / 32);
          for (int word = begin / 32 + thread_index(); word < end; word += kTileThreads) {
            list_word(tile_.bits()[word], word * 32, positions() + tile_.ranks()[word] - rank);
          }
        }
        __syncthreads();
        work_ = Work::kListed;
      }
      use(rank, lesser(tile_.rank(begin + step), stored) - rank);
    }
  }

  // Neighbouring threads take neighbouring units of the output, whatever the item's size.
  template <class Unit>
  __device__ void gather(const std::byte* source, std::byte* target, int units, int stored) {
    const auto* from = reinterpret_cast<const Unit*>(source);
    for_each_list(stored, [&](int rank, int count) {
      Unit* to = reinterpret_cast<Unit*>(target) + rank * units;
      if (units == 1) {
        store_in_batches(to, count, thread_index(), kTileThreads, [&](int i) { return from[positions()[i]]; });
        return;
      }
      const Divider by_units(units);
      store_in_batches(to, count * units, thread_index(), kTileThreads, [&](int i) {
        const int item = by_units.quotient(i);
        return from[(positions()[item] - item) * units + i];
      });
    });
  }

  __device__ void gather_bits(const Array& from, const Target& to, int stored) {
    for_each_list(stored, [&](int rank, int count) {
      store_bits(to.array, to.first + rank, count, thread_index(), kTileThreads, byte_locks_,
                 [&](int64_t first, int size) {
                   uint32_t bits = 0;
#pragma unroll
                   for (int i = 0; i < 8; ++i) {
                     if (i < size) bits |= load_bits(from, tile_.first + positions()[first + i], 1) << i;
                   }
                   return bits;
                 });
    });
  }

  const KeptTile& tile_;
  uint32_t* byte_locks_;
  Work work_ = Work::kFree;
};

}  // namespace gpuemit::gpu
