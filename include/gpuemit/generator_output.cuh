// One output of a generator in one warp: its slots, their packing, and its stores.
#pragma once

#include "gpuemit/generator_frame.cuh"
#include "gpuemit/generator_plan.hpp"
#include "gpuemit/vectors.cuh"

namespace gpuemit {
inline namespace v1 {
namespace detail {

// Describes a generator's kPosition-th output.
template <int kPosition, class T, int kMostPerItem>
struct Output {
  using Item = T;
  static constexpr int kIndex = kPosition;
  static constexpr int kMost = kMostPerItem;
  static constexpr int kBytesPerItem = kMost * sizeof(T);
};

template <int kBytes>
__device__ auto widest_unit() {
  if constexpr (kBytes % 8 == 0) {
    return uint64_t{};
  } else if constexpr (kBytes % 4 == 0) {
    return uint32_t{};
  } else if constexpr (kBytes % 2 == 0) {
    return uint16_t{};
  } else {
    return uint8_t{};
  }
}

// An item's bytes, which need none of its constructors.
template <class T>
struct RawItem {
  using Unit = decltype(widest_unit<sizeof(T)>());
  static constexpr int kUnits = sizeof(T) / sizeof(Unit);
  static constexpr int kUnroll = kUnits <= 32 ? kUnits : 4;

  Unit units[kUnits];
};

// One item's slots, for an output of at most one.
template <class T>
struct RegisterSlots {
  using Raw = RawItem<T>;

  __device__ typename Raw::Unit& unit(int /*slot*/, int index) { return raw.units[index]; }

  Raw raw = {};
};

// One item's slots, interleaved with those of the other lanes so that no two share a bank.
template <class T>
struct MemorySlots {
  using Raw = RawItem<T>;

  __device__ typename Raw::Unit& unit(int slot, int index) {
    return first[(slot * Raw::kUnits + index) * kLanes];
  }

  typename Raw::Unit* first;
};

template <class Plan, class Shape>
class WarpOutput;

// What a generator gets as `out`.
template <class T, int kMost, class ItemSlots>
class Emitter {
 public:
  __device__ explicit Emitter(ItemSlots slots) : slots_(slots) {}
  Emitter(const Emitter&) = delete;  // A copy would lose what is emitted to it.
  Emitter& operator=(const Emitter&) = delete;

  __device__ void emit(const T& value) {
    if (count_ < kMost) {
      RawItem<T> raw;
      memcpy(&raw, &value, sizeof raw);
#pragma unroll RawItem < T> ::kUnroll
      for (int i = 0; i < RawItem<T>::kUnits; ++i) slots_.unit(count_, i) = raw.units[i];
    } else {
      past_most_ = true;
    }
    ++count_;
  }

 private:
  template <class Plan, class Shape>
  friend class WarpOutput;

  ItemSlots slots_;
  uint32_t count_ = 0;
  bool past_most_ = false;
};

// A lane's count for each row, in fields wide enough for the warp's sum, so that rows share a scan.
template <int kRows, int kMost>
class RowCounts {
 public:
  __device__ void set(int row, uint32_t count) {
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      words_[word] |= word == row / kPerWord ? count << (row % kPerWord * kBits) : 0;
    }
  }

  __device__ uint32_t sum() const {
    uint32_t sum = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) sum += field(words_[row / kPerWord], row);
    return sum;
  }

  // The warp calls visit(row, outputs before this lane's item, its count) for each row.
  template <class Visit>
  __device__ void scan(Visit visit) const {
    uint32_t before = 0;
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      const uint32_t mine = words_[word];
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kAllLanes, inclusive, kLanes - 1);
#pragma unroll
      for (int row = word * kPerWord; row < lesser((word + 1) * kPerWord, kRows); ++row) {
        visit(row, before + field(inclusive - mine, row), field(mine, row));
        before += field(totals, row);
      }
    }
  }

 private:
  static constexpr int kBits = kMost * kLanes < 1 << 8 ? 8 : kMost * kLanes < 1 << 16 ? 16 : 32;
  static constexpr int kPerWord = 32 / kBits;
  static constexpr int kWords = divide_up(kRows, kPerWord);

  __device__ static uint32_t field(uint32_t word, int row) {
    return word >> (row % kPerWord * kBits) & kAllLanes >> (32 - kBits);
  }

  uint32_t words_[kWords] = {};
};

__device__ inline void store_offset(const OffsetsTarget& target, int64_t item, int64_t position) {
  if (item >= target.capacity) return;
  const uint64_t value = static_cast<uint64_t>(target.base) + position;
  if (target.bytes == 4) {
    reinterpret_cast<uint32_t*>(target.data)[item] = static_cast<uint32_t>(value);
  } else if (target.bytes == 8) {
    reinterpret_cast<uint64_t*>(target.data)[item] = value;
  } else if (target.bytes == 2) {
    reinterpret_cast<uint16_t*>(target.data)[item] = static_cast<uint16_t>(value);
  } else {
    target.data[item] = static_cast<uint8_t>(value);
  }
}

template <class Plan, class Shape>
class WarpOutput {
  using T = typename Shape::Item;
  using Raw = RawItem<T>;
  using Unit = typename Raw::Unit;
  static constexpr int kRows = Plan::kValue.rows;
  static constexpr bool kInRegisters = Plan::kValue.slots == Slots::kRegisters;
  static constexpr int kRowUnits = kLanes * Shape::kMost * Raw::kUnits;

 public:
  // Takes its part of the warp's memory.
  __device__ explicit WarpOutput(uint8_t*& memory) : stage_(reinterpret_cast<Unit*>(memory)) {
    memory += kRows * kRowUnits * sizeof(Unit) * (kInRegisters ? 1 : 2);
  }

  __device__ void begin_tile() {
    loaded_ = {};
#pragma unroll
    for (auto& slots : registers_) slots = {};
  }

  __device__ auto emitter(int row, int lane) const {
    if constexpr (kInRegisters) {
      return Emitter<T, Shape::kMost, RegisterSlots<T>>({});
    } else {
      return Emitter<T, Shape::kMost, MemorySlots<T>>(memory_slots(row, lane));
    }
  }

  // Returns whether the item emitted too many, and then it counts as empty.
  template <class Used>
  __device__ bool keep(int row, const Used& emitter) {
    loaded_.set(row, emitter.past_most_ ? 0 : emitter.count_);
    if constexpr (kInRegisters) {
      // Indexing by a `row` that is not constant would move the slots to local memory.
#pragma unroll
      for (int other = 0; other < kRows; ++other) {
#pragma unroll
        for (int i = 0; i < Raw::kUnits; ++i) {
          registers_[other].raw.units[i] |= other == row ? emitter.slots_.raw.units[i] : 0;
        }
      }
    }
    return emitter.past_most_;
  }

  __device__ uint32_t count() const { return warp_sum(loaded_.sum()); }

  __device__ void stage() {
    staged_ = loaded_;
    const int lane = lane_index();
    staged_.scan([&](int row, uint32_t before, uint32_t count) {
      if constexpr (kInRegisters) {
        pack(registers_[row], before, count);
      } else {
        pack(memory_slots(row, lane), before, count);
      }
    });
  }

  // The staged outputs go to `position`. They are those of `items` items from `first_item`.
  __device__ void store(const OutputTarget& target, int64_t position, int64_t first_item,
                        int items) const {
    const int lane = lane_index();
    const int64_t stored = lesser<int64_t>(warp_sum(staged_.sum()), target.capacity - position);
    if (stored > 0) {
      move_bytes<2, int>(target.data + position * sizeof(T), stage_,
                         static_cast<int>(stored * sizeof(T)), lane, kLanes);
    }
    if (target.offsets.bytes == 0) return;
    staged_.scan([&](int row, uint32_t before, uint32_t /*count*/) {
      const int item = row * kLanes + lane;
      if (item < items) store_offset(target.offsets, first_item + item, position + before);
    });
  }

 private:
  __device__ MemorySlots<T> memory_slots(int row, int lane) const {
    return {stage_ + (kRows + row) * kRowUnits + lane};
  }

  // A batch is read before any of it is written, so that the reads overlap.
  template <class ItemSlots>
  __device__ void pack(ItemSlots slots, uint32_t before, uint32_t count) const {
    constexpr int kMostUnits = Shape::kMost * Raw::kUnits;
    constexpr int kBatch = kInRegisters ? kMostUnits : lesser(kMostUnits, 8);
    const int units = count * Raw::kUnits;
    Unit* to = stage_ + before * Raw::kUnits;
#pragma unroll kMostUnits <= 32 ? 32 : 1
    for (int first = 0; first < kMostUnits; first += kBatch) {
      if (kMostUnits > 32 && first >= units) break;
      Unit batch[kBatch];
#pragma unroll
      for (int i = 0; i < kBatch; ++i) batch[i] = first + i < units ? slots.unit(0, first + i) : 0;
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (first + i < units) to[first + i] = batch[i];
      }
    }
  }

  Unit* stage_;  // The packed outputs, and after them any slots.
  RowCounts<kRows, Shape::kMost> loaded_;
  RowCounts<kRows, Shape::kMost> staged_;
  RegisterSlots<T> registers_[kInRegisters ? kRows : 1];
};

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
