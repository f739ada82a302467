// A condition of one term, applied to single items.
#pragma once

#include "cuda/bits.cuh"
#include "cuda/range_test.cuh"

namespace gpuemit::gpu {

inline bool has_item_test(const Job& job) {
  const Term& term = job.terms[0];
  const Array& tested = job.operands[term.left].array;
  if (job.terms.size() != 1 || (term.test != Test::kBits && term.test != Test::kRange))
    return false;
  return tested.is_bits() || is_aligned(tested, term.scalar.bytes);
}

__device__ inline bool result_of(const Term& term, bool verdict) {
  return truth_of(term) >> (verdict ? 2 : 0) & 1;
}

// Calls body(keeps), where keeps(item) has no branch, so that several can be in flight.
template <class Body>
__device__ void with_item_test(const Array& tested, const Term& term, Body body) {
  if (tested.is_bits()) {
    return body([&](int64_t item) { return result_of(term, load_bits(tested, item, 1) != 0); });
  }
  with_scalar_bits(term.scalar.bytes, [&](auto zero) {
    using Bits = decltype(zero);
    body([&, test = RangeTest<Bits>(term)](int64_t item) {
      return result_of(
          term, test.passes(*reinterpret_cast<const Bits*>(tested.data + item * tested.stride)));
    });
  });
}

}  // namespace gpuemit::gpu
