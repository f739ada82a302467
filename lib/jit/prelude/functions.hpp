// The functions of the kernel language. They hide each device's own, whose overloads differ.
#pragma once

namespace gpuemit_language {

// As in <tgmath.h>: float if every argument is, and otherwise double.
float gpuemit_real_of(float);
template <class T>
double gpuemit_real_of(T);
template <class... Ts>
using gpuemit_real = decltype((gpuemit_real_of(Ts{}) + ...));

#define GPUEMIT_MATH(name)                                 \
  template <class... Ts>                                   \
  GPUEMIT_INLINE auto name(Ts... x) {                      \
    return ::name(static_cast<gpuemit_real<Ts...>>(x)...); \
  }

// clang-format off
GPUEMIT_MATH(acos) GPUEMIT_MATH(acosh) GPUEMIT_MATH(asin) GPUEMIT_MATH(asinh) GPUEMIT_MATH(atan)
GPUEMIT_MATH(atan2) GPUEMIT_MATH(atanh) GPUEMIT_MATH(cbrt) GPUEMIT_MATH(ceil) GPUEMIT_MATH(copysign)
GPUEMIT_MATH(cos) GPUEMIT_MATH(cosh) GPUEMIT_MATH(erf) GPUEMIT_MATH(erfc) GPUEMIT_MATH(exp)
GPUEMIT_MATH(exp2) GPUEMIT_MATH(expm1) GPUEMIT_MATH(fabs) GPUEMIT_MATH(fdim) GPUEMIT_MATH(floor)
GPUEMIT_MATH(fma) GPUEMIT_MATH(fmax) GPUEMIT_MATH(fmin) GPUEMIT_MATH(fmod) GPUEMIT_MATH(hypot)
GPUEMIT_MATH(ilogb) GPUEMIT_MATH(lgamma) GPUEMIT_MATH(llrint) GPUEMIT_MATH(llround) GPUEMIT_MATH(log)
GPUEMIT_MATH(log10) GPUEMIT_MATH(log1p) GPUEMIT_MATH(log2) GPUEMIT_MATH(logb) GPUEMIT_MATH(lrint)
GPUEMIT_MATH(lround) GPUEMIT_MATH(nearbyint) GPUEMIT_MATH(nextafter) GPUEMIT_MATH(pow)
GPUEMIT_MATH(remainder) GPUEMIT_MATH(rint) GPUEMIT_MATH(round) GPUEMIT_MATH(sin) GPUEMIT_MATH(sinh)
GPUEMIT_MATH(sqrt) GPUEMIT_MATH(tan) GPUEMIT_MATH(tanh) GPUEMIT_MATH(tgamma) GPUEMIT_MATH(trunc)

template <class A, class B>
GPUEMIT_INLINE auto min(A a, B b) { return b < a ? b : a; }
// clang-format on

template <class A, class B>
GPUEMIT_INLINE auto max(A a, B b) {
  return a < b ? b : a;
}

template <class T>
constexpr bool gpuemit_is_integer = T(1) / T(2) == T(0);

// An operand takes the type of the place, which must be one that every device has atomics for.
template <class T>
struct gpuemit_place {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "atomics work on scalars of 32 or 64 bits");
  using type = T;
};
template <class T>
using gpuemit_operand = typename gpuemit_place<T>::type;

template <class T>
GPUEMIT_INLINE T atomic_compare_exchange(T* place, gpuemit_operand<T> expected,
                                         gpuemit_operand<T> desired) {
  return gpuemit::jit::compare_exchange(place, expected, desired);
}

// Stores change(old), and returns old. It compares bits, as a NaN equals nothing.
template <class T, class Change>
GPUEMIT_INLINE T gpuemit_update(T* place, Change change) {
  using gpuemit::jit::bits_of;
  for (T old = gpuemit::jit::load(place);;) {
    const T wanted = change(old);
    if (bits_of(wanted) == bits_of(old)) return old;
    const T found = gpuemit::jit::compare_exchange(place, old, wanted);
    if (bits_of(found) == bits_of(old)) return old;
    old = found;
  }
}

template <class T>
GPUEMIT_INLINE T atomic_add(T* place, gpuemit_operand<T> value) {
  if constexpr (gpuemit_is_integer<T> || gpuemit::jit::kAddsReals) {
    return gpuemit::jit::fetch_add(place, value);
  } else {
    return gpuemit_update(place, [value](T old) { return old + value; });
  }
}

#define GPUEMIT_ATOMIC(name, result)                                 \
  template <class T>                                                 \
  GPUEMIT_INLINE T name(T* place, gpuemit_operand<T> value) {        \
    return gpuemit_update(place, [value](T old) { return result; }); \
  }

GPUEMIT_ATOMIC(atomic_exchange, value)
GPUEMIT_ATOMIC(atomic_min, min(old, value))
GPUEMIT_ATOMIC(atomic_max, max(old, value))
GPUEMIT_ATOMIC(atomic_and, (old & value))
GPUEMIT_ATOMIC(atomic_or, (old | value))

}  // namespace gpuemit_language
