// Items of any size move as units: the widest words that their size and addresses allow.
#pragma once

#include "core/job.hpp"
#include "gpuemit/vectors.cuh"

namespace gpuemit::gpu {

GPUEMIT_ANYWHERE int unit_of(const core::Array& from, const core::Array& to) {
  const int sizes = detail::skew_of(from.data) | detail::skew_of(to.data) | from.item_bytes |
                    detail::kVectorBytes;
  return sizes & -sizes;
}

// Whether each item is one aligned word of 1, 2, 4 or 8 bytes.
GPUEMIT_ANYWHERE bool is_one_word(const core::Array& array) {
  return array.item_bytes < detail::kVectorBytes && unit_of(array, array) == array.item_bytes;
}

__device__ inline void prefetch_sector(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Whether so many items are kept that skipping the rest would save little.
template <class Count>
__device__ bool is_worth_prefetching(Count kept, Count items, int item_bytes) {
  return kept * 64 > items * 3 * item_bytes;
}

// Calls body(Bits{}) with the unsigned type of that many bytes: 1, 2, 4 or 8.
#pragma nv_exec_check_disable
template <class Body>
__host__ __device__ void with_scalar_bits(int bytes, Body body) {
  switch (bytes) {
    case 1:
      return body(uint8_t{});
    case 2:
      return body(uint16_t{});
    case 4:
      return body(uint32_t{});
    default:
      return body(uint64_t{});
  }
}

// As with_scalar_bits(), and a vector for 16 bytes.
#pragma nv_exec_check_disable
template <class Body>
__host__ __device__ void with_unit(int bytes, Body body) {
  if (bytes == detail::kVectorBytes) return body(uint4{});
  with_scalar_bits(bytes, body);
}

// The item, among a warp's, that is a lane's `slot`-th. Lanes take runs of four in turn: near
// enough for loads to share lines, and long enough to save three scans in four.
constexpr int kRunItems = 4;
__device__ inline int item_in_slot(int slot) {
  return (slot / kRunItems * detail::kLanes + detail::lane_index()) * kRunItems + slot % kRunItems;
}

// A warp loads `valid` scalars from item `first`, and zeros for the rest.
// They are not yet widened by their sign, as that would wait for each load.
template <int kSlots>
__device__ void load_scalars(uint64_t (&raw)[kSlots], const core::Array& array, int64_t first,
                             int valid) {
  with_scalar_bits(array.item_bytes, [&](auto zero) {
    using T = decltype(zero);
    const T* mine = reinterpret_cast<const T*>(array.data) + first + item_in_slot(0);
    const auto offset = [](int slot) {
      return slot / kRunItems * kRunItems * detail::kLanes + slot % kRunItems;
    };
    constexpr size_t kAlignment =
        detail::lesser<size_t>(kRunItems * sizeof(T), detail::kVectorBytes);
    if (valid == kSlots * detail::kLanes &&
        detail::skew_of(array.data + first * sizeof(T)) % kAlignment == 0) {
      struct alignas(kAlignment) Run {
        T items[kRunItems];
      };
#pragma unroll
      for (int slot = 0; slot < kSlots; slot += kRunItems) {
        const Run run = *reinterpret_cast<const Run*>(mine + offset(slot));
#pragma unroll
        for (int k = 0; k < kRunItems; ++k) raw[slot + k] = run.items[k];
      }
      return;
    }
    const int left = valid - item_in_slot(0);
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot)
      raw[slot] = offset(slot) < left ? mine[offset(slot)] : 0;
  });
}

__device__ inline uint64_t widened(uint64_t raw, core::Scalar scalar) {
  const uint64_t sign =
      scalar.number == core::Number::kSigned ? uint64_t{1} << (8 * scalar.bytes - 1) : 0;
  return (raw ^ sign) - sign;
}

template <class T>
__device__ uint4 vector_of(const T (&items)[detail::kPerVector<T>]) {
  uint4 vector;
  memcpy(&vector, items, sizeof vector);
  return vector;
}

// A team of at least 32 threads stores `count` items that it works out: finish(vector_at(i)) for
// those from i that fill an aligned vector, and item_at(i) for the few at each end.
template <int kBatch, class T, class ItemAt, class VectorAt, class Finish = detail::AsLoaded>
__device__ void store_computed(T* to, int count, int rank, int team, ItemAt item_at,
                               VectorAt vector_at, Finish finish = {}) {
  using namespace detail;
  constexpr int kEach = kPerVector<T>;
  const int head = lesser<int>(count, (-skew_of(to) & (kVectorBytes - 1)) / sizeof(T));
  const int vectors = (count - head) / kEach;
  store_vectors<kBatch>(
      reinterpret_cast<uint4*>(to + head), vectors, rank, team,
      [&](int index) { return vector_at(head + index * kEach); }, finish);
  const int edge = rank < head ? rank : rank + vectors * kEach;
  if (edge < count) to[edge] = static_cast<T>(item_at(edge));
}

// `kept` where `mask` has ones, and `other` elsewhere.
__device__ inline uint4 blended(const uint4& mask, const uint4& kept, const uint4& other) {
  return {(kept.x & mask.x) | (other.x & ~mask.x), (kept.y & mask.y) | (other.y & ~mask.y),
          (kept.z & mask.z) | (other.z & ~mask.z), (kept.w & mask.w) | (other.w & ~mask.w)};
}

// Divides numbers below 2^24 by one below 2^24, in a few instructions.
class Divider {
 public:
  __device__ explicit Divider(int divisor)
      : divisor_(divisor), inverse_(0xffffffff / static_cast<uint32_t>(divisor)) {}

  __device__ int quotient(int value) const {
    const auto low = static_cast<int>(__umulhi(value, inverse_));
    return value - low * divisor_ >= divisor_ ? low + 1 : low;
  }

 private:
  int divisor_;
  uint32_t inverse_;
};

// A team stores unit_at(i) for each i below `count`, with several loads in flight.
template <int kMostBatch, class Unit, class Index, class UnitAt>
__device__ void store_in_batches(Unit* to, Index count, Index rank, Index team, UnitAt unit_at) {
  constexpr int kBatch = detail::lesser<int>(kMostBatch, 64 / sizeof(Unit));
  Index first = rank;
  for (; first + (kBatch - 1) * team < count; first += kBatch * team) {
    Unit units[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) units[k] = unit_at(first + k * team);
#pragma unroll
    for (int k = 0; k < kBatch; ++k) to[first + k * team] = units[k];
  }
  constexpr int kRest = kBatch / 2;
  for (; first < count; first += kRest * team) {
    Unit units[kRest];
#pragma unroll
    for (int k = 0; k < kRest; ++k) {
      units[k] = first + k * team < count ? unit_at(first + k * team) : Unit{};
    }
#pragma unroll
    for (int k = 0; k < kRest; ++k) {
      if (first + k * team < count) to[first + k * team] = units[k];
    }
  }
}

}  // namespace gpuemit::gpu
