// The writing half of a one-pass compaction.
#pragma once

#include "cuda/kept_rows.cuh"

namespace gpuemit::gpu::one_pass {

struct Parameters {
  static Parameters of(const Launch& launch, const Selection& selection, int64_t tiles) {
    const ColumnPair column = launch.job.columns[0];
    const Order ordered = selection.in_place ? Order::kInPlace : Order::kInput;
    return {.choice = Choice::of(launch.job, column.input),
            .kept = column.output,
            .rejected = selection.rejected,
            .order = selection.unordered ? Order::kAny : ordered,
            .declines_if_sparse = false,
            .frame = frame_of(launch, tiles)};
  }

  Choice choice;
  int32_t kept;
  int32_t rejected;
  Order order;
  bool declines_if_sparse;
  Frame frame;
};

// Where a block's items go. A warp works it out, ahead of a barrier.
struct Outputs {
  struct Room {
    std::byte* address;
    int64_t items;
  };

  __device__ void find(const Parameters& with) {
    if (lane_index() != 0) return;
    const auto room_of = [&](int32_t operand) {
      const Target target(with.frame, operand, 0);
      return Room{target.address(), target.room};
    };
    kept = room_of(with.kept);
    if (with.rejected != kNoOperand) rejected = room_of(with.rejected);
  }

  Room kept;
  Room rejected;
};

template <class T, int kRows, class Chooser>
class Filter : public KeptRows<T, kRows, Chooser> {
  using Rows = KeptRows<T, kRows, Chooser>;
  using Rows::counted_, Rows::item_at, Rows::keep_, Rows::kWarpItems, Rows::loaded_, Rows::range_,
      Rows::rows_;

 public:
  __device__ Filter(const Parameters& with, int64_t items, const Outputs& outputs, uint4* stages)
      : Rows(with.choice, items, with.rejected != kNoOperand),
        with_(with),
        outputs_(outputs),
        stage_(reinterpret_cast<T*>(stages + warp_index() * kRows * kLanes)) {}

  __device__ void stage() {
    staged_ = counted_;
    staged_part_ = loaded_;
    if (partitions()) return pack<Packing::kWithRejected>();
    if (staged_ == 0) return;
    if (sizeof(T) == 1 && kRows == kLongRows && staged_ * 20 < kWarpItems)
      return pack<Packing::kFew>();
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

  __device__ bool partitions() const { return with_.rejected != kNoOperand; }

  // Several rows' counts share one scan, each in a field of its own.
  template <Packing kPacking>
  __device__ void pack() {
    constexpr int kField = sizeof(T) < 4 ? 16 : 8;
    constexpr int kTogether = 32 / kField;
    constexpr bool kSkips =
        kPacking == Packing::kFew || (kPacking == Packing::kMany && sizeof(T) > 1);
    int before = 0;
#pragma unroll
    for (int first = 0; first < kRows; first += kTogether) {
      uint32_t mine = 0;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) mine |= __popc(keep_.of(first + k)) << (k * kField);
      if (kSkips && !__any_sync(kAllLanes, mine != 0)) continue;
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kAllLanes, inclusive, kLanes - 1);
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        const auto field = [k](uint32_t fields) {
          return fields >> (k * kField) & ((1U << kField) - 1);
        };
        const int row = first + k;
        const int rank = before + field(inclusive - mine);
        if constexpr (kPacking == Packing::kFew) {
          store_few(stage_ + before + field(inclusive), rows_[row], keep_.of(row));
        } else {
          store_kept(stage_ + rank, rows_[row], keep_.of(row));
        }
        if constexpr (kPacking == Packing::kWithRejected) {
          store_kept(stage_ + staged_ + (row * kLanes + lane_index()) * kPerVector<T> - rank,
                     rows_[row], ~keep_.of(row));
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
                       lane_index(), kLanes);
  }

  const Parameters& with_;
  const Outputs& outputs_;
  T* stage_;
  const uint8_t* staged_part_ = nullptr;
  int staged_ = 0;
};

}  // namespace gpuemit::gpu::one_pass
