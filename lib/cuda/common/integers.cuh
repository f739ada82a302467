// A warp loads and stores counts or indices of any integer type.
#pragma once

#include "core/integers.hpp"
#include "cuda/common/units.cuh"

namespace gpuemit::gpu {

// The item, among a warp's, that is a lane's `slot`-th. Lanes take runs of four in turn: near
// enough for loads to share lines, and long enough to save three scans in four.
constexpr int kRunItems = 4;
__device__ inline int item_in_slot(int slot) {
  return (slot / kRunItems * detail::kWarpSize + detail::lane_index()) * kRunItems +
         slot % kRunItems;
}

template <class T>
struct alignas(detail::lesser<size_t>(kRunItems * sizeof(T), detail::kVectorBytes)) Run {
  T items[kRunItems];
};

// A lane's `slot`-th item lies this far past its first.
GPUEMIT_HOST_DEVICE constexpr int past_first_slot(int slot) {
  return slot / kRunItems * kRunItems * detail::kWarpSize + slot % kRunItems;
}

// A warp loads `valid` scalars, and `filler` for the rest.
template <class Value, int kSlots, class T>
__device__ void load_runs(Value (&values)[kSlots], const T* from, int valid, T filler = 0) {
  const T* mine = from + item_in_slot(0);
  if (valid == kSlots * detail::kWarpSize && detail::misalignment_of(from) % alignof(Run<T>) == 0) {
#pragma unroll
    for (int slot = 0; slot < kSlots; slot += kRunItems) {
      const Run<T> run = *reinterpret_cast<const Run<T>*>(mine + past_first_slot(slot));
#pragma unroll
      for (int k = 0; k < kRunItems; ++k) values[slot + k] = run.items[k];
    }
    return;
  }
  const int left = valid - item_in_slot(0);
#pragma unroll
  for (int slot = 0; slot < kSlots; ++slot) {
    values[slot] = past_first_slot(slot) < left ? mine[past_first_slot(slot)] : filler;
  }
}

// The same from item `first` of any integers, with zeros for the rest.
// They are not yet widened by their sign, as that would wait for each load.
template <class Value, int kSlots>
__device__ void load_scalars(Value (&raw)[kSlots], const core::Array& array, int64_t first,
                             int valid) {
  with_scalar_bits(array.item_bytes, [&](auto zero) {
    load_runs(raw, reinterpret_cast<const decltype(zero)*>(array.data) + first, valid);
  });
}

// The reverse of load_runs(). It stores `added` plus each value.
template <class T, class Value, int kSlots>
__device__ void store_runs(T* to, int valid, const Value (&values)[kSlots], T added = 0) {
  T* mine = to + item_in_slot(0);
  if (valid == kSlots * detail::kWarpSize && detail::misalignment_of(to) % alignof(Run<T>) == 0) {
#pragma unroll
    for (int slot = 0; slot < kSlots; slot += kRunItems) {
      Run<T> run;
#pragma unroll
      for (int k = 0; k < kRunItems; ++k) run.items[k] = static_cast<T>(added + values[slot + k]);
      *reinterpret_cast<Run<T>*>(mine + past_first_slot(slot)) = run;
    }
    return;
  }
  const int left = valid - item_in_slot(0);
#pragma unroll
  for (int slot = 0; slot < kSlots; ++slot) {
    if (past_first_slot(slot) < left)
      mine[past_first_slot(slot)] = static_cast<T>(added + values[slot]);
  }
}

// Calls visit(slot, value, next) for each of a lane's values, with that of the item after it.
// `after` follows the warp's last.
template <class Value, int kSlots, class Visit>
__device__ void for_each_step(const Value (&values)[kSlots], Value after, Visit visit) {
#pragma unroll
  for (int slot = 0; slot < kSlots; slot += kRunItems) {
    const Value next_run = slot + kRunItems < kSlots ? values[slot + kRunItems] : after;
    const Value neighbour =
        __shfl_sync(detail::kFullMask, detail::lane_index() == 0 ? next_run : values[slot],
                    detail::lane_index() + 1);
#pragma unroll
    for (int k = 0; k < kRunItems; ++k)
      visit(slot + k, values[slot + k], k + 1 < kRunItems ? values[slot + k + 1] : neighbour);
  }
}

}  // namespace gpuemit::gpu
