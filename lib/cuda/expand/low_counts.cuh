// A warp repeats words whose counts are all low. Each lane writes its own items' outputs to a stage
// in shared memory, which takes far fewer instructions than finding each output's item.
#pragma once

#include "core/places.hpp"
#include "cuda/common/integers.cuh"
#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

constexpr int kLowStageBytes = tuning::Repeat::kWarpStageBytes;

// The stage must hold the outputs of a run of items from each lane. This is one less than a power
// of two, so it can be tested on the counts' bits together.
inline int32_t max_low_count(int item_bytes) {
  return kLowStageBytes / (kRunItems * kWarpSize * item_bytes) - 1;
}

template <class Word>
class LowCountWriter {
 public:
  static constexpr int kSlots = tuning::Repeat::kStagingSlots / (sizeof(Word) == 8 ? 2 : 1);
  static constexpr int kItems = kSlots * kWarpSize;

  // It stores no more than `room` outputs.
  __device__ LowCountWriter(void* stage, Word* to, int room)
      : stage_(static_cast<Word*>(stage)), to_(to), room_(room) {}

  // Takes `valid` items from `first`, and at most kItems.
  __device__ void add(const Array& all_counts, const Array& input, int64_t first, int valid) {
    uint32_t counts[kSlots];
    with_scalar_bits(all_counts.item_bytes, [&](auto zero) {
      load_runs(counts, reinterpret_cast<const decltype(zero)*>(all_counts.data) + first, valid);
    });
    Widened<Word> items[kSlots];
    load_runs(items, reinterpret_cast<const Word*>(input.data) + first, valid);
#pragma unroll
    for (int slot = 0; slot < kSlots; slot += kRunItems) {
      uint32_t before[kRunItems + 1] = {};
      uint32_t most = 0;
#pragma unroll
      for (int k = 0; k < kRunItems; ++k) {
        before[k + 1] = before[k] + counts[slot + k];
        most = greater(most, counts[slot + k]);
      }
      const uint32_t inclusive = warp_inclusive_sum(before[kRunItems]);
      const auto total = static_cast<int>(__shfl_sync(kFullMask, inclusive, kWarpSize - 1));
      if (staged_ + total > kLowStageBytes / int{sizeof(Word)}) flush();
      Word* mine = stage_ + staged_ + (inclusive - before[kRunItems]);
#pragma unroll 1
      for (uint32_t copy = 0; copy < most; ++copy) {
#pragma unroll
        for (int k = 0; k < kRunItems; ++k) {
          if (copy < counts[slot + k]) mine[before[k] + copy] = static_cast<Word>(items[slot + k]);
        }
      }
      staged_ += total;
    }
  }

  __device__ void flush() {
    __syncwarp();
    move_bytes<1, int>(to_, stage_, lesser(staged_, room_) * int{sizeof(Word)}, lane_index(),
                       kWarpSize);
    __syncwarp();
    to_ += staged_;
    room_ -= staged_;
    staged_ = 0;
  }

 private:
  Word* stage_;
  Word* to_;
  int room_;
  int staged_ = 0;
};

}  // namespace gpuemit::gpu
