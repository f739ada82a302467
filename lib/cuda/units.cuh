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
template <class Unit, class Index, class UnitAt>
__device__ void store_in_batches(Unit* to, Index count, Index rank, Index team, UnitAt unit_at) {
  constexpr int kBatch = sizeof(Unit) == detail::kVectorBytes ? 4 : 8;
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
