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

// A warp loads `valid` scalars from item `first`, a row of 32 at a time, and zeros for the rest.
// They are not yet widened by their sign, as that would wait for each load.
template <int kRows>
__device__ void load_scalars(uint64_t (&raw)[kRows], const core::Array& array, int64_t first,
                             int valid) {
  with_scalar_bits(array.item_bytes, [&](auto zero) {
    const auto* mine =
        reinterpret_cast<const decltype(zero)*>(array.data) + first + detail::lane_index();
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      raw[row] =
          row * detail::kLanes + detail::lane_index() < valid ? mine[row * detail::kLanes] : 0;
    }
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
