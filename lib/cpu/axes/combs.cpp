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

  int64_t column = block.first % axis.inner;
  int64_t plane = (block.first - column) * axis.extent;
  // Several are made before any is stored, as some processors hold up a load behind each store.
  constexpr int64_t kAtOnce = 4;
  static_assert(kIntegerRows % kAtOnce == 0);
  for (int64_t i = 0; i < block.count; i += kAtOnce) {
    std::array<int64_t, kAtOnce> sums{};
    HWY_UNROLL(4)
    for (int64_t k = 0; k < kAtOnce; ++k) {
      if (i + k == block.count) break;
      const int64_t first = plane + column;
      sums[k] = count_under(last_comb, mask, first + before_last);
      for (int64_t at = 0; at < before_last; at += width)
        sums[k] += count_under(comb, mask, first + at);
      if (++column == axis.inner) {
        column = 0;
        plane += axis.plane();
      }
    }
    std::ranges::copy(sums, &counts[i]);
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
