// The instruction sets that kernels are compiled for. Include this before any Highway header.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// On x86 they are AVX-512 with VBMI2, AVX2, SSE4 and plain C++, whatever others a later Highway
// knows; its targets for x86 are the low 15 bits. Elsewhere there is just the compiler's own. The
// kernels need vectors whose size is known at compile time.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS                                                            \
  ((0x7fff & ~(HWY_AVX3_DL | HWY_AVX2 | HWY_SSE4)) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | \
   HWY_SVE2_128 | HWY_RVV)
#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#endif
// Its assertions, like its own choice of a target, would need its library.
#define HWY_IS_DEBUG_BUILD 0

namespace gpuemit::cpu {

// Counting from the compiler's own target, in the order of GPUEMIT_DISPATCH.
size_t chosen_target() noexcept;

// The width of its vectors. The compiler's own target may have wider ones.
inline int64_t vector_bytes() { return int64_t{8} << chosen_target(); }

// Throws if GPUEMIT_CPU_TARGET names another.
void require_wanted_target();

}  // namespace gpuemit::cpu

// The chosen target's form of a function.
#define GPUEMIT_DISPATCH(name)                                                  \
  std::array<decltype(&HWY_STATIC_DISPATCH(name)), 4>{                          \
      &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
      HWY_CHOOSE_AVX3_DL(name)}[chosen_target()]
