// A run of an expansion's outputs, as their owners in one warp's shared memory, and the ways to
// store it with 16 bytes from each lane.
#pragma once

#include "cuda/common/copy_items.cuh"
#include "cuda/common/stores.cuh"
#include "gpuemit/detail/expansion/heads.cuh"

namespace gpuemit::gpu {

constexpr int kTileSlots = 8;
constexpr int kExpandedItems = kTileSlots * kWarpSize;  // In a tile.
constexpr int kWindowOutputs = 10240;

template <class Entry>
struct Window {
  __device__ Entry entry_at(int output) const { return entries[heads.owner_of(output)]; }

  // Stores value_of(entry, output) for the first `count` outputs.
  template <class T, class ValueOf>
  __device__ void store_values(T* to, int count, ValueOf value_of) const {
    const auto item_at = [&](int output) { return value_of(entry_at(output), output); };
    store_in_vectors<sizeof(T) < 4 ? 1 : 4>(to, count, item_at, [&](int first, T* values) {
      const uint32_t firsts = heads.heads_from(first);
      const Entry* entry = entries + heads.owner_of(first);
#pragma unroll
      for (int i = 0; i < kPerVector<T>; ++i) {
        if (i > 0 && (firsts >> i & 1) != 0) ++entry;
        values[i] = static_cast<T>(value_of(*entry, first + i));
      }
    });
  }

  // Copies byte `entry + output` of the input for the first `count` outputs. A vector is read whole
  // for each range that has a part in it. As a function of its own, its loop has all the registers.
  __device__ __noinline__ void store_byte_ranges(uint8_t* to, ByteRange input, int count) const {
    __builtin_assume(__isShared(this));
    __builtin_assume(__isGlobal(to));
    const uint8_t* from = input.begin;
    const auto byte_at = [&](int output) { return from + entry_at(output) + output; };
    // The parts of a vector's later ranges load one after another, so short ranges go by bytes.
    if (count < kVectorBytes * heads.owner_of(count - 1)) {
      return store_in_batches<8>(to, count, lane_index(), kWarpSize,
                                 [&](int output) { return __ldg(byte_at(output)); });
    }
    if (!are_far_inside(input.end - input.begin, count)) return store_units(to, from, count, 1, 1);
    // Ranges that rise through the input with small gaps are fetched ahead, gaps and all.
    const ByteRange span{byte_at(0), byte_at(count - 1)};
    const bool rising = span.begin < span.end && span.end - span.begin < 4 * count;
    const int per_load =
        rising ? static_cast<int>(span.end - span.begin) * kWarpLoadBytes / count : 0;
    if (lane_index() == 0) prefetch(span.begin, 7 * per_load, span);

    // Most vectors have parts of one range or two, which load together.
    struct Pieces {
      Unaligned first;
      Unaligned second;
      const Entry* entry;
      const uint8_t* origin;
      uint32_t firsts;
    };
    const auto load = [&](int output) {
      const Entry* entry = entries + heads.owner_of(output);
      const uint32_t firsts = heads.heads_from(output) & 0xfffe;
      const uint8_t* origin = from + output;
      if (output % (4 * kWarpLoadBytes) >= 4 * kWarpLoadBytes - kVectorBytes) {
        prefetch(origin + *entry + 3 * per_load, 5 * per_load, span);
      }
      return Pieces{Unaligned::at(origin + *entry),
                    Unaligned::at(origin + entry[firsts != 0 ? 1 : 0]), entry + 1, origin, firsts};
    };
    const auto join = [](const Pieces& pieces) {
      const auto before = [](uint32_t firsts) {
        return first_bytes(firsts == 0 ? kVectorBytes : __ffs(firsts) - 1);
      };
      uint4 vector = blended(before(pieces.firsts), pieces.first.vector(), pieces.second.vector());
      const Entry* entry = pieces.entry;
      for (uint32_t firsts = pieces.firsts; (firsts &= firsts - 1) != 0; ++entry) {
        if (entry[1] != entry[0])
          vector =
              blended(before(firsts), vector, Unaligned::at(pieces.origin + entry[1]).vector());
      }
      return vector;
    };
    store_computed<2>(
        to, count, lane_index(), kWarpSize, [&](int output) { return *byte_at(output); }, load,
        join);
  }

  // Copies item `entry + output * step` of `from` for the first `count` outputs. It too is a
  // function for the sake of registers.
  __device__ __noinline__ void store_items(const Target to, const Operand from, int count,
                                           int64_t step, uint32_t* byte_locks) const {
    __builtin_assume(__isShared(this));
    const auto source_of = [&](int output) {
      return static_cast<int64_t>(entry_at(output)) + output * step;
    };
    const int lane = lane_index();
    const int size = from.array.item_bytes;
    if (size == 0)
      return gather_bits(to, from.array, count, lane, kWarpSize, byte_locks, source_of);
    const int unit = unit_of(from.array, to.array);
    if (size >= kVectorBytes && unit < 4)
      return gather_unaligned(to, from, count, lane, kWarpSize, source_of);
    with_unit(unit, [&](auto zero) {
      using Unit = decltype(zero);
      const auto* source = reinterpret_cast<const Unit*>(from.array.data);
      auto* target = reinterpret_cast<Unit*>(to.address());
      const int units = size / int{sizeof(Unit)};
      if (sizeof(Unit) >= 4 && units == 1) {
        return store_in_batches<8>(target, count, lane, kWarpSize,
                                   [&](int output) { return __ldg(source + source_of(output)); });
      }
      store_units(target, source, count, units, step);
    });
  }

  Heads<kWindowOutputs> heads;
  Entry entries[kExpandedItems];  // One for each owner.

 private:
  // Whether whole vectors can be read around each of the first `count` outputs' sources.
  __device__ bool are_far_inside(int64_t input_items, int count) const {
    constexpr int kOverread = 2 * kVectorBytes;
    bool is_inside = true;
    for (int owner = lane_index(); owner <= heads.owner_of(count - 1); owner += kWarpSize) {
      const auto origin = static_cast<int64_t>(entries[owner]);
      is_inside &= origin >= kOverread && origin + count + kOverread <= input_items;
    }
    return __all_sync(kFullMask, is_inside);
  }

  // A lane finds the owner of its vector's first unit, and walks on from there.
  template <class Unit>
  __device__ void store_units(Unit* to, const Unit* from, int count, int units,
                              int64_t step) const {
    const Divider by_units(units);
    const int64_t step_units = step * units;
    const auto unit_at = [&](int position) {
      const int output = by_units.quotient(position);
      return __ldg(from + entry_at(output) * units + output * step_units +
                   (position - output * units));
    };
    store_in_vectors<sizeof(Unit) < 4 ? 1 : 2>(
        to, count * units, unit_at, [&](int position, Unit* loaded) {
          const int output = by_units.quotient(position);
          int left = (output + 1) * units - position;
          uint32_t firsts = heads.heads_from(output);
          const Entry* entry = entries + heads.owner_of(output);
          // Where the vector's first unit would be, for an entry of 0.
          const Unit* origin = from + output * step_units + (units - left);
          const Unit* source = origin + *entry * static_cast<uint32_t>(units);
#pragma unroll
          for (int k = 0; k < kPerVector<Unit>; ++k) {
            if (k > 0 && left == k) {
              left += units;
              entry += (firsts >>= 1) & 1;
              origin += step_units - units;
              source = origin + *entry * static_cast<uint32_t>(units);
            }
            loaded[k] = __ldg(source + k);
          }
        });
  }

  // Calls fill(i, items) for those from i that make an aligned vector, and item_at(i) for the few
  // at each end. A lane past the end fills the last vector again, so no branch parts those of a
  // batch.
  template <int kBatch, class T, class ItemAt, class Fill>
  __device__ static void store_in_vectors(T* to, int count, ItemAt item_at, Fill fill) {
    constexpr int kEach = kPerVector<T>;
    union Vector {
      T items[kEach];
      uint4 whole;
    };
    const int lane = lane_index();
    const int head = lesser<int>(count, (-misalignment_of(to) & (kVectorBytes - 1)) / sizeof(T));
    const int vectors = (count - head) / kEach;
    auto* body = reinterpret_cast<uint4*>(to + head);
    const auto vector_at = [&](int index) {
      Vector vector;
      fill(head + lesser(greater(index, 0), vectors - 1) * kEach, vector.items);
      return vector.whole;
    };
    const auto store = [&](int index, const uint4& vector) {
      if (index >= 0 && index < vectors) __stcs(body + index, vector);
    };
    // Starting early puts each warp's stores on whole 128-byte lines.
    int first =
        vectors == 0 ? 0 : -static_cast<int>(reinterpret_cast<uintptr_t>(body) / kVectorBytes % 8);
    if constexpr (kBatch > 1) {
#pragma unroll 1
      for (; first + (kBatch - 1) * kWarpSize < vectors; first += kBatch * kWarpSize) {
        uint4 batch[kBatch];
#pragma unroll
        for (int k = 0; k < kBatch; ++k) batch[k] = vector_at(first + k * kWarpSize + lane);
#pragma unroll
        for (int k = 0; k < kBatch; ++k) store(first + k * kWarpSize + lane, batch[k]);
      }
    }
#pragma unroll 1
    for (; first < vectors; first += kWarpSize) store(first + lane, vector_at(first + lane));
    const int edge = lane < head ? lane : lane + vectors * kEach;
    if (edge < count) to[edge] = static_cast<T>(item_at(edge));
  }
};

}  // namespace gpuemit::gpu
