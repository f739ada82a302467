// The writing half of the kernels for words.
#pragma once

#include "cuda/select/kernels.hpp"
#include "cuda/select/vector_loader.cuh"

namespace gpuemit::gpu {

struct WordsParams {
  PredicateInput input;
  int32_t kept;
  int32_t rejected;
  Order order;
  bool declines_if_sparse;
  WordTiling tiling;
  JobParams job;
};

// Where a block's items go. A warp works it out, ahead of a barrier.
struct Outputs {
  struct Room {
    std::byte* address;
    int64_t items;
  };

  __device__ void find(const WordsParams& params) {
    if (lane_index() != 0) return;
    const auto room_of = [&](int32_t operand) {
      const Target target(params.job, operand, 0);
      return Room{target.address(), target.room};
    };
    kept = room_of(params.kept);
    if (params.rejected != kNoOperand) rejected = room_of(params.rejected);
  }

  Room kept;
  Room rejected;
};

template <class T, int kVectorsPerThread, class Predicate>
class WordCompactor : public VectorLoader<T, kVectorsPerThread, Predicate> {
  using Loader = VectorLoader<T, kVectorsPerThread, Predicate>;
  using Loader::counted_, Loader::item_at, Loader::keep_, Loader::kWarpItems, Loader::loaded_,
      Loader::range_, Loader::vectors_;

 public:
  __device__ WordCompactor(const WordsParams& params, int64_t items, const Outputs& outputs,
                           uint4* stages)
      : Loader(params.input, items, params.rejected != kNoOperand),
        rejected_(params.rejected),
        outputs_(outputs),
        stage_(reinterpret_cast<T*>(stages + warp_index() * kVectorsPerThread * kWarpSize)) {}

  __device__ void stage() {
    staged_ = counted_;
    staged_part_ = loaded_;
    if (partitions()) return pack<Packing::kWithRejected>();
    if (staged_ == 0) return;
    if constexpr (sizeof(T) == 1 && kVectorsPerThread == kLongVectors) {
      if (staged_ * tuning::Words::kFewBytesOneIn < kWarpItems) return pack<Packing::kFew>();
    }
    pack<Packing::kMany>();
  }

  __device__ void store(const uint64_t* offsets) const {
    const auto offset = static_cast<int64_t>(offsets[0]);
    store_run(outputs_.kept, offset, 0, staged_);
    if (!partitions()) return;
    // What lies outside the input was staged as rejected, at either end.
    const int64_t first = item_at(staged_part_);
    const auto early = static_cast<int>(greater<int64_t>(-first, 0));
    const auto end = static_cast<int>(
        lesser<int64_t>(greater<int64_t>(item_at(range_.end) - first, 0), kWarpItems));
    store_run(outputs_.rejected, first + early - offset, staged_ + early, end - early - staged_);
  }

 private:
  enum class Packing : uint8_t { kFew, kMany, kWithRejected };

  __device__ bool partitions() const { return rejected_ != kNoOperand; }

  // Several vectors' counts share one scan, each in a field of its own.
  template <Packing kPacking>
  __device__ void pack() {
    constexpr int kField = sizeof(T) < 4 ? 16 : 8;
    constexpr int kTogether = 32 / kField;
    constexpr bool kSkips =
        kPacking == Packing::kFew || (kPacking == Packing::kMany && sizeof(T) > 1);
    int before = 0;
#pragma unroll
    for (int first = 0; first < kVectorsPerThread; first += kTogether) {
      uint32_t mine = 0;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) mine |= __popc(keep_.of(first + k)) << (k * kField);
      if (kSkips && !__any_sync(kFullMask, mine != 0)) continue;
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        const auto field = [k](uint32_t fields) {
          return fields >> (k * kField) & ((1U << kField) - 1);
        };
        const int v = first + k;
        const int rank = before + field(inclusive - mine);
        if constexpr (kPacking == Packing::kFew) {
          store_few(stage_ + before + field(inclusive), vectors_[v], keep_.of(v));
        } else {
          store_kept(stage_ + rank, vectors_[v], keep_.of(v));
        }
        if constexpr (kPacking == Packing::kWithRejected) {
          store_kept(stage_ + staged_ + (v * kWarpSize + lane_index()) * kPerVector<T> - rank,
                     vectors_[v], ~keep_.of(v));
        }
        before += field(totals);
      }
    }
  }

  // As store_kept() for bytes, backwards from `end`, in a time that goes with the number kept.
  __device__ static void store_few(T* end, const uint4& vector, uint32_t keep) {
#pragma unroll 1
    while (keep != 0) {
      const int last = 31 - __clz(keep);
      keep ^= 1U << last;
      *--end = static_cast<T>(last < 8 ? __byte_perm(vector.x, vector.y, last)
                                       : __byte_perm(vector.z, vector.w, last));
    }
  }

  __device__ void store_run(const Outputs::Room& room, int64_t offset, int first, int count) const {
    if (count <= 0 || room.items <= offset) return;
    move_bytes<2, int>(reinterpret_cast<T*>(room.address) + offset, stage_ + first,
                       static_cast<int>(lesser<int64_t>(count, room.items - offset) * sizeof(T)),
                       lane_index(), kWarpSize);
  }

  const int32_t& rejected_;
  const Outputs& outputs_;
  T* stage_;
  const uint8_t* staged_part_ = nullptr;
  int staged_ = 0;
};

}  // namespace gpuemit::gpu
