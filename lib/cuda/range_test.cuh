// A Test::kRange term, applied to a whole vector of scalars.
#pragma once

#include "core/term.hpp"
#include "cuda/units.cuh"

namespace gpuemit::gpu {

// Shifts in four bits, one from each byte of `verdicts`, which the product gathers at the top.
__device__ inline uint32_t with_byte_verdicts(uint32_t bits, uint32_t verdicts) {
  return __funnelshift_l(verdicts * 0x10204080, bits, 4);
}

template <class Bits>
class RangeTest {
 public:
  __device__ explicit RangeTest(const core::Term& term)
      : low_(static_cast<Bits>(term.low)),
        span_(static_cast<Bits>(term.span)),
        is_real_(sizeof(Bits) >= 4 && term.scalar.number == core::Number::kReal) {}

  __device__ bool passes(Bits bits) const { return core::in_range(bits, is_real_, low_, span_); }

  // Bit i tells whether scalar i passes. The term's negation is left to the caller.
  __device__ uint32_t operator()(const uint4& vector) const {
    uint32_t passing = 0;
    if constexpr (sizeof(Bits) == 1) {
      constexpr uint32_t kEachByte = 0x01010101;
#pragma unroll
      for (int i = 3; i >= 0; --i) {
        const uint32_t above_low =
            __vsub4(detail::element_of<uint32_t>(vector, i), low_ * kEachByte);
        passing = with_byte_verdicts(passing, __vsetleu4(above_low, span_ * kEachByte));
      }
    } else {
#pragma unroll
      for (int i = 0; i < detail::kPerVector<Bits>; ++i) {
        if (passes(detail::element_of<Bits>(vector, i))) passing |= 1U << i;
      }
    }
    return passing;
  }

 private:
  Bits low_;
  Bits span_;
  bool is_real_;
};

}  // namespace gpuemit::gpu
