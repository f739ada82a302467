// Stores of a generator's outputs that the compiler takes to change no memory.
//
// A plain store might change what the generator reads, so each turn of its loop would read that
// again, and wait for it. A generator may not touch its outputs, so that is waste.
#pragma once

#include "gpuemit/detail/raw_item.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// The stores pass a token along, which keeps them between begin() and end().
class HiddenStores {
 public:
  __device__ void begin() { asm volatile("mov.u32 %0, 0;" : "=r"(token_) : : "memory"); }
  __device__ void end() const { asm volatile("" : : "r"(token_) : "memory"); }

  // `to` is in shared or global memory. The test is in the instruction, as a branch would take the
  // reads of `raw` with it.
  template <int kAlignment, class Raw>
  __device__ void store_if(bool wanted, void* to, const Raw& raw) {
    using Unit = typename Raw::Unit;
    constexpr int kEach = kAlignment >= 16 ? 4 : kAlignment == 8 ? 2 : 1;
#pragma unroll Raw::kUnroll
    for (int i = 0; i < Raw::kUnits; i += kEach) {
      const auto unit = [&](int k) -> uint32_t { return raw.units[i + k % kEach]; };
#define GPUEMIT_STORE_IF(store)                                                             \
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p " store "; }"                               \
      : "+r"(token_)                                                                        \
      : "r"(uint32_t{wanted}), "l"(static_cast<Unit*>(to) + i), "r"(unit(0)), "r"(unit(1)), \
        "r"(unit(2)), "r"(unit(3)))
      if constexpr (kEach == 4) {
        GPUEMIT_STORE_IF("st.v4.u32 [%2], {%3, %4, %5, %6}");
      } else if constexpr (kEach == 2) {
        GPUEMIT_STORE_IF("st.v2.u32 [%2], {%3, %4}");
      } else if constexpr (sizeof(Unit) == 4) {
        GPUEMIT_STORE_IF("st.u32 [%2], %3");
      } else if constexpr (sizeof(Unit) == 2) {
        GPUEMIT_STORE_IF("st.u16 [%2], %3");
      } else {
        GPUEMIT_STORE_IF("st.u8 [%2], %3");
      }
#undef GPUEMIT_STORE_IF
    }
  }

 private:
  uint32_t token_ = 0;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
