// Moves one tile's kept items, of any kind, to an output.
#pragma once

#include "cuda/copy_items.cuh"
#include "cuda/kept_tile.cuh"

namespace gpuemit::gpu {

// Where many are kept, each warp loads the vectors that hold one, packs them in shared memory at
// the output's alignment and stores whole vectors. Where few are, or items fit no vector, the block
// lists their positions and gathers.
class KeptMover {
 public:
  __device__ KeptMover(const KeptTile& tile, uint32_t* byte_locks)
      : tile_(tile), byte_locks_(byte_locks) {}

  // Starts on a column's first loads, which need not wait for the tile's offset.
  __device__ void anticipate(const Array& from) const {
    if (thread_index() != 0 || !reads_most(from.item_bytes)) return;
    const auto* bytes = reinterpret_cast<const uint8_t*>(from.data) + tile_.first * from.item_bytes;
    prefetch(bytes, kTileWarps * kTileRows * kRowBytes,
             {bytes, bytes + tile_.items * from.item_bytes});
  }

  __device__ void move(const Array& from, const Target& to) {
    const int stored = to.fitting(tile_.count);
    if (stored == 0) return;
    const int size = from.item_bytes;
    if (is_dense(size) && is_one_word(from) && is_one_word(to.array)) {
      return with_scalar_bits(size, [&](auto zero) {
        pack_loaded<decltype(zero)>(from.data + tile_.first * size, to.address(), stored);
      });
    }
    for_each_list(stored, [&](int rank, int count) {
      gather_items<8>(to.after(rank), from, count, thread_index(), kTileThreads, byte_locks_,
                      [&](int i) { return tile_.first + positions()[i]; });
    });
  }

  __device__ void write_indices(int64_t base, const Target& to) {
    const int stored = to.fitting(tile_.count);
    if (stored == 0) return;
    const uint64_t first = static_cast<uint64_t>(base) + tile_.first;
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      auto* target = reinterpret_cast<T*>(to.address());
      if (is_dense(sizeof(T)) && sizeof(T) >= 4) {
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

  __device__ bool is_dense(int item_bytes) const {
    return tile_.count * (item_bytes < 4 ? 16 : 8) > tile_.items;
  }

  // Whether skipping would save so little that all of the input is worth prefetching.
  __device__ bool reads_most(int item_bytes) const {
    return int64_t{tile_.count} * 64 > int64_t{tile_.items} * 3 * greater(item_bytes, 1) &&
           item_bytes != 0;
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
    for (int begin = warp_index() * kChunk - skew; begin < tile_.items;
         begin += kTileWarps * kChunk) {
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
    return tile_.bits_from(position) & ((1U << kPerVector<T>)-1);
  }

  template <class T>
  __device__ void pack_loaded(const std::byte* source, std::byte* target, int stored) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(source);
    const ByteRange range{bytes, bytes + tile_.items * sizeof(T)};
    pack(skew_of(source) / sizeof(T), reinterpret_cast<T*>(target), stored,
         [&](int begin, T* stage) {
           constexpr int kChunkBytes = kTileRows * kRowBytes;
           const uint8_t* chunk = bytes + begin * int{sizeof(T)};
           if (reads_most(sizeof(T)) && lane_index() == 0)
             prefetch(chunk + kTileWarps * kChunkBytes, kChunkBytes, range);
           uint32_t keep[kTileRows];
#pragma unroll
           for (int row = 0; row < kTileRows; ++row)
             keep[row] = keep_of<T>(position_of<T>(begin, row));
           uint4 rows[kTileRows];
           load_rows(rows, reinterpret_cast<const uint4*>(chunk), range,
                     [&](int row) { return keep[row] != 0; });
#pragma unroll
           for (int row = 0; row < kTileRows; ++row) {
             store_kept(stage + tile_.rank_within(position_of<T>(begin, row)), rows[row],
                        keep[row]);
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
        const auto list_word = [&](int word) {
          uint16_t* to = positions() + tile_.ranks()[word] - rank;
          for (uint32_t bits = tile_.bits()[word]; bits != 0; bits &= bits - 1) {
            *to++ = static_cast<uint16_t>(word * 32 + __ffs(bits) - 1);
          }
        };
        if (tile_.count < kMostTileWords / 2) {
          tile_.for_each_own_word(list_word);
        } else {
          const int end = lesser(tile_.words(), (begin + step) / 32);
          for (int word = begin / 32 + thread_index(); word < end; word += kTileThreads)
            list_word(word);
        }
        __syncthreads();
        work_ = Work::kListed;
      }
      use(rank, lesser(tile_.rank(begin + step), stored) - rank);
    }
  }

  const KeptTile& tile_;
  uint32_t* byte_locks_;
  Work work_ = Work::kFree;
};

}  // namespace gpuemit::gpu
