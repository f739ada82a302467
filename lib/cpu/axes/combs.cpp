#include "cpu/axes/combs.hpp"

#include <cstring>

#include "core/bits.hpp"
#include "cpu/runtime/targets.hpp"

// Highway compiles this file once for each target, as the plainest cannot count bits quickly.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/axes/combs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuemit::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE int64_t count_under(Word comb, const Word* mask, int64_t row) {
  Word bits = 0;
  std::memcpy(&bits, reinterpret_cast<const std::byte*>(mask) + (row >> 3), sizeof bits);
  return static_cast<int64_t>(hwy::PopCount(bits >> (row & 7) & comb));
}

void count_by_comb(const Word* mask, core::Axis axis, Rows block, Integers& counts) {
  const int64_t teeth = (kCombRows - 1) / axis.inner + 1;
  Word comb = 0;
  for (int64_t k = 0; k < teeth; ++k) comb |= Word{1} << k * axis.inner;
  const int64_t width = teeth * axis.inner;
  const int64_t before_last = (axis.extent - 1) / teeth * width;
  const Word last_comb = comb & core::low_bits(axis.plane() - before_last);

  // A column's counts lie a plane apart, so the loop over them has nothing to keep track of.
  for (int64_t start = 0; start < std::min(axis.inner, block.count); ++start) {
    const int64_t column = (block.first + start) % axis.inner;
    int64_t first = (block.first + start - column) * axis.extent + column;
    HWY_UNROLL(4)
    for (int64_t i = start; i < block.count; i += axis.inner, first += axis.plane()) {
      int64_t sum = count_under(last_comb, mask, first + before_last);
      for (int64_t at = 0; at < before_last; at += width)
        sum += count_under(comb, mask, first + at);
      counts[i] = sum;
    }
  }
}

}  // namespace
}  // namespace gpuemit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuemit::cpu {

void count_by_comb(const Word* mask, core::Axis axis, Rows block, Integers& counts) {
  GPUEMIT_DISPATCH(count_by_comb)(mask, axis, block, counts);
}

}  // namespace gpuemit::cpu
#endif
