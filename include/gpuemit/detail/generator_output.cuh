// One output of a generator in one warp: its slots, their packing, and its stores.
#pragma once

#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/block.cuh"
#include "gpuemit/detail/generator_plan.hpp"
#include "gpuemit/detail/grid_scan.cuh"
#include "gpuemit/detail/offsets.cuh"
#include "gpuemit/detail/raw_item.cuh"
#include "gpuemit/detail/vectors.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// One item's slots, for an output of at most one.
template <class T>
struct RegisterSlots {
  using Unit = typename RawItem<T>::Unit;

  __device__ Unit& unit(int index) { return raw.units[index]; }
  __device__ Unit& next_unit(int index) { return unit(index); }
  __device__ void advance() {}

  RawItem<T> raw = {};
};

// One item's slots, interleaved with those of the other lanes so that no two share a bank.
template <class T, int kMax>
struct MemorySlots {
  using Unit = typename RawItem<T>::Unit;
  static constexpr int kSlotUnits = RawItem<T>::kUnits * kWarpSize;

  __device__ Unit& unit(int index) { return first[index * kWarpSize]; }
  __device__ Unit& next_unit(int index) { return next[index * kWarpSize]; }
  __device__ void advance() { next = lesser(next + kSlotUnits, first + (kMax - 1) * kSlotUnits); }

  Unit* first;
  Unit* next = first;
};

template <class Plan, class Shape>
class WarpOutput;

// What a generator gets as `out`.
template <class T, int kMax, class ItemSlots, bool kSuitsLoops = true>
class Emitter {
 public:
  __device__ explicit Emitter(ItemSlots slots) : slots_(slots) {}
  Emitter(const Emitter&) = delete;  // A copy would lose what is emitted to it.
  Emitter& operator=(const Emitter&) = delete;

  __device__ void emit(const T& value) {
    const auto raw = RawItem<T>::of(value);
    if constexpr (kSuitsLoops) {
      // One too many overwrites the last. With no test, the compiler can take the read of `value`
      // out of the caller's loop.
#pragma unroll RawItem < T> ::kUnroll
      for (int i = 0; i < RawItem<T>::kUnits; ++i) slots_.next_unit(i) = raw.units[i];
      slots_.advance();
      ++count_;
    } else {
      // In unrolled code, the compiler drops these tests and the stores do not wait for each other.
      if (count_ < kMax) {
#pragma unroll RawItem < T> ::kUnroll
        for (int i = 0; i < RawItem<T>::kUnits; ++i)
          slots_.unit(count_ * RawItem<T>::kUnits + i) = raw.units[i];
      }
      count_ = lesser<uint32_t>(count_ + 1, kMax + 1);
    }
  }

 private:
  template <class Plan, class Shape>
  friend class WarpOutput;

  ItemSlots slots_;

  uint32_t count_ = 0;
};

// Which of a warp's items a lane runs at a step.
template <int kItemsPerThread, bool kBlocked>
__device__ int item_in_warp(int lane, int step) {
  return kBlocked ? lane * kItemsPerThread + step : step * kWarpSize + lane;
}

// A lane's count for each item, in fields wide enough for the warp's sum, so that items share a
// scan.
template <int kItemsPerThread, int kMax, bool kBlocked>
class ItemCounts {
 public:
  __device__ void set(int step, uint32_t count) {
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      words_[word] |= word == step / kPerWord ? count << (step % kPerWord * kBits) : 0;
    }
  }

  __device__ uint32_t sum() const {
    static_assert(kWords <= kWarpSize, "the fields must hold the sum of the words");
    uint32_t fields = 0;
#pragma unroll
    for (const uint32_t word : words_) fields += word;
    uint32_t sum = 0;
#pragma unroll
    for (int step = 0; step < lesser(kItemsPerThread, kPerWord); ++step) sum += field(fields, step);
    return sum;
  }

  // The warp calls visit(step, outputs before this lane's item, its count) for each step.
  template <class Visit>
  __device__ void scan(Visit visit) const {
    if constexpr (kBlocked) {
      scan_blocked(visit);
    } else {
      scan_striped(visit);
    }
  }

 private:
  template <class Visit>
  __device__ void scan_blocked(Visit visit) const {
    const uint32_t mine = sum();
    uint32_t before = warp_inclusive_sum(mine) - mine;
#pragma unroll
    for (int step = 0; step < kItemsPerThread; ++step) {
      const uint32_t count = field(words_[step / kPerWord], step);
      visit(step, before, count);
      before += count;
    }
  }

  template <class Visit>
  __device__ void scan_striped(Visit visit) const {
    uint32_t before = 0;
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      const uint32_t mine = words_[word];
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
#pragma unroll
      for (int step = word * kPerWord; step < lesser((word + 1) * kPerWord, kItemsPerThread);
           ++step) {
        visit(step, before + field(inclusive - mine, step), field(mine, step));
        before += field(totals, step);
      }
    }
  }

  static constexpr int kBits = kMax * kWarpSize < 1 << 8 ? 8 : kMax * kWarpSize < 1 << 16 ? 16 : 32;
  static constexpr int kPerWord = 32 / kBits;
  static constexpr int kWords = divide_up(kItemsPerThread, kPerWord);

  __device__ static uint32_t field(uint32_t word, int step) {
    return word >> (step % kPerWord * kBits) & kFullMask >> (32 - kBits);
  }

  uint32_t words_[kWords] = {};
};

template <class Plan, class Shape>
class WarpOutput {
  using T = typename Shape::Item;
  using Raw = RawItem<T>;
  using Unit = typename Raw::Unit;
  static constexpr int kItemsPerThread = Plan::kValue.items_per_thread;
  static constexpr int kSlotItems = Plan::kValue.slot_items;
  static constexpr int kUnits = Shape::kMax * Raw::kUnits;  // Of one item's slots.
  static constexpr int kPerWord = 4 / sizeof(Unit);
  static constexpr bool kBlocked = Plan::kValue.blocked;
  using Counts = ItemCounts<kItemsPerThread, Shape::kMax, kBlocked>;
  static constexpr int kHeldWords = divide_up(kUnits, kPerWord);

 public:
  // Takes its part of the warp's memory.
  __device__ explicit WarpOutput(uint8_t*& memory) : stage_(reinterpret_cast<Unit*>(memory)) {
    memory += (kItemsPerThread + kSlotItems) * kWarpSize * Shape::kBytesPerItem;
  }

  __device__ void begin_tile() {
    loaded_ = {};
#pragma unroll
    for (auto& step : held_) step = {};
  }

  __device__ auto emitter(int lane) const {
    if constexpr (Shape::kMax == 1) {
      return Emitter<T, Shape::kMax, RegisterSlots<T>>({});
    } else {
      return Emitter < T, Shape::kMax, MemorySlots<T, Shape::kMax>,
             kBlocked || Shape::kMax <= 4 > (memory_slots(lane));
    }
  }

  // Returns whether the item emitted too many, and then it counts as empty.
  template <class Used>
  __device__ bool keep(int step, Used& emitter) {
    const bool past_max = emitter.count_ > Shape::kMax;
    loaded_.set(step, past_max ? 0 : emitter.count_);
    hold(step, emitter.slots_);
    return past_max;
  }

  __device__ uint32_t count() { return loaded_count_ = warp_sum(loaded_.sum()); }

  __device__ void stage() {
    staged_ = loaded_;
    staged_count_ = loaded_count_;
    if (staged_count_ == 0) return;
    staged_.scan([&](int step, uint32_t before, uint32_t count) {
      pack_held(held_[step], stage_ + before * Raw::kUnits, count * Raw::kUnits);
    });
  }

  // The staged outputs go to `position`.
  __device__ void store(const OutputTarget& target, int64_t position) const {
    const int64_t room = target.capacity - position;
    if (room <= 0 || staged_count_ == 0) return;
    const int stored = static_cast<int>(lesser<int64_t>(staged_count_, room));
    uint8_t* to = target.data + position * sizeof(T);
    if constexpr (sizeof(Unit) == 4) {
      if (Shape::kIsWordAligned || misalignment_of(target.data) % 4 == 0) {
        move_words(reinterpret_cast<uint32_t*>(to), stage_, stored * Raw::kUnits, lane_index());
        return;
      }
    }
    const int bytes = stored * static_cast<int>(sizeof(T));
    if constexpr (alignof(T) >= 4) {
      // Such a buffer is not even aligned for its items, so it is not worth any registers.
      copy_bytewise(to, stage_, bytes, {lane_index(), kWarpSize, 1});
    } else {
      move_bytes<1, int>(to, stage_, bytes, lane_index(), kWarpSize);
    }
  }

  // The staged outputs are those of `items` items from `first_item`.
  __device__ void store_offsets(const OffsetsTarget& target, int64_t position, int64_t first_item,
                                int items) const {
    const int lane = lane_index();
    staged_.scan([&](int step, uint32_t before, uint32_t /*count*/) {
      const int item = item_in_warp<kItemsPerThread, kBlocked>(lane, step);
      if (item < items) store_offset(target, first_item + item, position + before);
    });
  }

 private:
  struct Held {
    uint32_t words[kHeldWords];
  };

  __device__ static int shift_of(int unit) { return unit % kPerWord * 8 * sizeof(Unit); }

  __device__ MemorySlots<T, Shape::kMax> memory_slots(int lane) const {
    return {stage_ + kItemsPerThread * kWarpSize * kUnits + lane};
  }

  template <class ItemSlots>
  __device__ void hold(int step, ItemSlots& slots) {
    Held fresh = {};
#pragma unroll
    for (int i = 0; i < kUnits; ++i) {
      fresh.words[i / kPerWord] |= uint32_t{slots.unit(i)} << shift_of(i);
    }
    // Indexing by a `step` that is not constant would move them all to local memory.
#pragma unroll
    for (int other = 0; other < kItemsPerThread; ++other) {
#pragma unroll
      for (int i = 0; i < kHeldWords; ++i) {
        held_[other].words[i] |= other == step ? fresh.words[i] : 0;
      }
    }
  }

  __device__ static void pack_held(const Held& held, Unit* to, int units) {
#pragma unroll
    for (int i = 0; i < kUnits; ++i) {
      // Tests of bits are set up several at a time, where comparisons take one each.
      if (kUnits <= 4 ? i < units : first_bits(units - i / 32 * 32) >> i % 32 & 1) {
        to[i] = static_cast<Unit>(held.words[i / kPerWord] >> shift_of(i));
      }
    }
  }

  Unit* stage_;  // The packed outputs, and after them any slots.
  Counts loaded_;
  Counts staged_;
  uint32_t loaded_count_ = 0;
  uint32_t staged_count_ = 0;
  Held held_[kItemsPerThread];
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
