// Moves one tile's kept items, of any kind, to an output.
#pragma once

#include "cuda/common/copy_items.cuh"
#include "cuda/common/prefetching.cuh"
#include "cuda/predicate/unit_mask.cuh"
#include "cuda/select/index_writer.cuh"

namespace gpuemit::gpu {

// Where many are kept, each warp loads the vectors that hold one, packs them in shared memory at
// the output's alignment and stores whole vectors. Where few are, or items are large or bits, the
// block lists their positions and gathers.
class TileCompactor {
 public:
  __device__ TileCompactor(const TileMask& tile, uint32_t* byte_locks)
      : tile_(tile), byte_locks_(byte_locks) {}

  // Starts on a column's first loads, which need not wait for the tile's offset. It needs a barrier
  // after, and none before.
  __device__ void anticipate(const Array& from) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(from.data) + tile_.first * from.stride;
    // With more kept, the whole lines that a prefetch brings cost more than the wait.
    if (tile_.count * Tuning::kPrefetchItemsOneIn < tile_.items) {
      tile_.for_each_own_word([&](int word) {
        list_positions(
            positions() + tile_.ranks()[word], tile_.bits()[word], word * 32,
            [&](int position) { prefetch_sector(bytes + int64_t{position} * from.stride); });
      });
      work_ = Work::kListed;
    } else if (thread_index() == 0 && from.stride == from.item_bytes &&
               reads_most(from.item_bytes)) {
      prefetch(bytes, kTileWarps * kChunkBytes, {bytes, bytes + tile_.items * from.item_bytes});
    }
  }

  // After the tile's mask has changed, and a barrier.
  __device__ void forget() { work_ = Work::kFree; }

  __device__ void move(const Operand& input, const Target& to) {
    const Array& from = input.array;
    const int stored = to.fitting(tile_.count);
    if (stored == 0) return;
    if (from.is_bits() && tile_.count * tuning::MaskTile::kFewOneIn >= tile_.items)
      return pack_bit_column(from, to, stored);
    const int size = from.item_bytes;
    const std::byte* source = from.data + tile_.first * size;
    if (is_dense(size) && is_one_word(from) && is_one_word(to.array)) {
      return with_scalar_bits(size, [&](auto zero) {
        pack_loaded(tile_, source, reinterpret_cast<decltype(zero)*>(to.address()), stored,
                    reads_most(size));
      });
    }
    const int unit = unit_of(from, to.array);
    const int units = unit < 4 ? size : size / 4;
    if (tile_.count * Tuning::kDenseRecordOneIn > tile_.items && unit < kVectorBytes &&
        UnitMask::is_short(units) && from.stride == size) {
      const auto pack = [&](auto* target) {
        pack_loaded(UnitMask(tile_, units), source, target, stored * units, true);
      };
      if (unit < 4) return pack(reinterpret_cast<uint8_t*>(to.address()));
      return pack(reinterpret_cast<uint32_t*>(to.address()));
    }
    for_each_list(stored, [&](int rank, int count) {
      gather_items<8>(to.after(rank), input, count, thread_index(), kTileThreads, byte_locks_,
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
      if (is_dense(sizeof(uint16_t)) && sizeof(T) >= 4) {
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
  using Tuning = tuning::General;

  static constexpr int kChunkBytes = kTileVectorsPerThread * kWarpLoadBytes;
  static constexpr int kListItems = TileMemory::kWorkWords * 2 / 1024 * 1024;

  enum class Work : uint8_t { kFree, kPacked, kPackedBits, kListed };

  __device__ bool is_dense(int item_bytes) const {
    return tile_.count * (item_bytes < 4 ? Tuning::kDenseSmallOneIn : Tuning::kDenseOneIn) >
           tile_.items;
  }

  __device__ bool reads_most(int item_bytes) const {
    return item_bytes != 0 && is_worth_prefetching<int64_t>(tile_.count, tile_.items, item_bytes);
  }

  __device__ uint16_t* positions() const { return reinterpret_cast<uint16_t*>(tile_.memory.work); }

  // Calls pack_chunk(position, rank, count, stage) for each of this warp's chunks that keeps
  // something, with its first position, that position's rank, and how many of its items fit.
  template <int kChunk, class Mask, class PackChunk>
  __device__ void for_each_chunk(const Mask& mask, int misalignment, int stored,
                                 PackChunk pack_chunk) {
    if (work_ == Work::kListed || work_ == Work::kPackedBits) __syncthreads();
    work_ = Work::kPacked;
    uint4* stage = tile_.memory.work + warp_index() * TileMemory::kStageVectors;
    for (int begin = warp_index() * kChunk - misalignment; begin < mask.items;
         begin += kTileWarps * kChunk) {
      const int rank = mask.rank_within(begin);
      const int count = lesser(mask.rank(begin + kChunk), stored) - rank;
      if (count <= 0) continue;
      pack_chunk(begin, rank, count, stage);
      __syncwarp();
    }
  }

  // `mask` is the tile, or its UnitMask.
  template <class Mask, class T>
  __device__ void pack_loaded(const Mask& mask, const std::byte* source, T* target, int stored,
                              bool prefetches) {
    constexpr int kEach = kPerVector<T>;
    const auto* bytes = reinterpret_cast<const uint8_t*>(source);
    const ByteRange range{bytes, bytes + mask.items * sizeof(T)};
    const auto pack_chunk = [&](int begin, int rank, int count, uint4* vectors) {
      const uint8_t* chunk = bytes + begin * int{sizeof(T)};
      // One round ahead: any further, and the cache drops it before it is used.
      if (prefetches && lane_index() == 0)
        prefetch(chunk + kTileWarps * kChunkBytes, kChunkBytes, range);
      const auto position = [begin](int v) {
        return begin + (v * kWarpSize + lane_index()) * kEach;
      };
      uint32_t keep[kTileVectorsPerThread];
#pragma unroll
      for (int v = 0; v < kTileVectorsPerThread; ++v)
        keep[v] = mask.bits_from(position(v)) & first_bits(kEach);
      uint4 loaded[kTileVectorsPerThread];
      load_vectors(loaded, reinterpret_cast<const uint4*>(chunk), range,
                   [&](int v) { return keep[v] != 0; });
      T* stage = reinterpret_cast<T*>(vectors) + misalignment_of(target + rank) / sizeof(T);
#pragma unroll
      for (int v = 0; v < kTileVectorsPerThread; ++v) {
        store_kept(stage + mask.rank_within(position(v)) - rank, loaded[v], keep[v]);
      }
      __syncwarp();
      move_bytes<2, int>(target + rank, stage, count * sizeof(T), lane_index(), kWarpSize);
    };
    for_each_chunk<kTileVectorsPerThread * kWarpSize * kEach>(
        mask, misalignment_of(source) / sizeof(T), stored, pack_chunk);
  }

  // Each thread packs words of the column, and adds them to the tile's output in shared memory.
  __device__ void pack_bit_column(const Array& from, const Target& to, int stored) {
    constexpr int kBatch = 4;
    auto* packed = reinterpret_cast<uint32_t*>(tile_.memory.work);
    if (work_ != Work::kFree) __syncthreads();
    work_ = Work::kPackedBits;
    const BitWriter writer(to, stored, byte_locks_);
    for (int word = thread_index(); word < tile_.count / 32 + 3; word += kTileThreads)
      packed[word] = 0;
    __syncthreads();
    for (int first = thread_index(); first < tile_.words(); first += kBatch * kTileThreads) {
      uint32_t loaded[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int item = lesser(first + k * kTileThreads, tile_.words() - 1) * 32;
        loaded[k] = load_bits(from, tile_.first + item, lesser(tile_.items - item, 32));
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int word = first + k * kTileThreads;
        if (word >= tile_.words()) break;
        const uint32_t bits = pack_bits(loaded[k], tile_.bits()[word]);
        const int place = tile_.ranks()[word] - writer.item_of(0);
        atomicOr(packed + (place >> 5), bits << (place & 31));
        atomicOr(packed + (place >> 5) + 1, __funnelshift_l(bits, 0, place));
      }
    }
    __syncthreads();
    for (int word = thread_index(); word < writer.words(); word += kTileThreads)
      writer.store(word, packed[word]);
  }

  template <class T>
  __device__ void pack_indices(T first, T* target, int stored) {
    for_each_chunk<32 * kWarpSize>(
        tile_, 0, stored, [&](int begin, int rank, int count, uint4* stage) {
          const int word = begin / 32 + lane_index();
          uint16_t* list = positions_for(target + rank, stage);
          list_many_positions(list + tile_.ranks()[word] - rank, tile_.bits()[word], word * 32);
          store_indices(target + rank, count, first, list);
        });
  }

  // Calls use(rank, count) with positions() listing `count` kept items from that rank.
  // A list that holds the whole tile serves every column.
  template <class Use>
  __device__ void for_each_list(int stored, Use use) {
    const bool whole = tile_.count <= kListItems;
    const int step = whole ? kMaxTileItems : kListItems;
    for (int begin = 0; begin < tile_.items; begin += step) {
      const int rank = tile_.rank_within(begin);
      if (!whole || work_ != Work::kListed) {
        if (work_ != Work::kFree) __syncthreads();
        const auto list_word = [&](int word) {
          list_positions(positions() + tile_.ranks()[word] - rank, tile_.bits()[word], word * 32);
        };
        if (tile_.count * tuning::MaskTile::kFewOneIn < tile_.items) {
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

  const TileMask& tile_;
  uint32_t* byte_locks_;
  Work work_ = Work::kFree;
};

}  // namespace gpuemit::gpu
