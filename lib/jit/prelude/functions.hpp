// The functions of the kernel language. They hide each device's own, whose overloads differ.
#pragma once

namespace gpuemit_language {

// As in <tgmath.h>: float if every argument is, and otherwise double.
float gpuemit_real_of(float);
template <int kFractionBits>
float gpuemit_real_of(gpuemit::jit::Half<kFractionBits>);
template <class T>
double gpuemit_real_of(T);
template <class... Ts>
using gpuemit_real = decltype((gpuemit_real_of(Ts{}) + ...));

#define GPUEMIT_MATH(name)                                 \
  template <class... Ts>                                   \
  GPUEMIT_INLINE constexpr auto name(Ts... x) {            \
    return ::name(static_cast<gpuemit_real<Ts...>>(x)...); \
  }

// clang-format off
GPUEMIT_MATH(acos) GPUEMIT_MATH(acosh) GPUEMIT_MATH(asin) GPUEMIT_MATH(asinh) GPUEMIT_MATH(atan)
GPUEMIT_MATH(atan2) GPUEMIT_MATH(atanh) GPUEMIT_MATH(cbrt) GPUEMIT_MATH(ceil) GPUEMIT_MATH(copysign)
GPUEMIT_MATH(cos) GPUEMIT_MATH(cosh) GPUEMIT_MATH(erf) GPUEMIT_MATH(erfc) GPUEMIT_MATH(exp)
GPUEMIT_MATH(exp2) GPUEMIT_MATH(expm1) GPUEMIT_MATH(fabs) GPUEMIT_MATH(fdim) GPUEMIT_MATH(floor)
GPUEMIT_MATH(fma) GPUEMIT_MATH(fmod) GPUEMIT_MATH(hypot) GPUEMIT_MATH(lgamma) GPUEMIT_MATH(log)
GPUEMIT_MATH(log10) GPUEMIT_MATH(log1p) GPUEMIT_MATH(log2) GPUEMIT_MATH(logb) GPUEMIT_MATH(nearbyint)
GPUEMIT_MATH(nextafter) GPUEMIT_MATH(pow) GPUEMIT_MATH(remainder) GPUEMIT_MATH(rint)
GPUEMIT_MATH(round) GPUEMIT_MATH(sin) GPUEMIT_MATH(sinh) GPUEMIT_MATH(sqrt) GPUEMIT_MATH(tan)
GPUEMIT_MATH(tanh) GPUEMIT_MATH(tgamma) GPUEMIT_MATH(trunc)
// clang-format on

// A function of one real `x`, and its form for float.
#define GPUEMIT_UNARY(name, result)                   \
  template <class T>                                  \
  GPUEMIT_INLINE auto name(T any) {                   \
    const auto x = static_cast<gpuemit_real<T>>(any); \
    return result;                                    \
  }
#define GPUEMIT_UNARY_AND_F(name, result) \
  GPUEMIT_UNARY(name, result)             \
  GPUEMIT_INLINE auto name##f(float x) { return name(x); }

    // clang-format off
GPUEMIT_UNARY(isnan, x != x)
GPUEMIT_UNARY(isinf, fabs(x) == INFINITY)
GPUEMIT_UNARY(isfinite, fabs(x) < INFINITY)
GPUEMIT_UNARY(signbit, gpuemit::jit::bits_of(x) >> (8 * sizeof x - 1) != 0)
GPUEMIT_UNARY_AND_F(rsqrt, 1 / sqrt(x))
GPUEMIT_UNARY_AND_F(ilogb, x == 0 || x != x ? INT32_MIN : ::ilogb(x))
GPUEMIT_UNARY_AND_F(lrint, gpuemit::jit::converted<long>(rint(x)))
GPUEMIT_UNARY_AND_F(lround, gpuemit::jit::converted<long>(round(x)))
GPUEMIT_UNARY_AND_F(llrint, gpuemit::jit::converted<long long>(rint(x)))
GPUEMIT_UNARY_AND_F(llround, gpuemit::jit::converted<long long>(round(x)))

template <class T>
GPUEMIT_INLINE auto ldexp(T x, int exponent) { return ::ldexp(static_cast<gpuemit_real<T>>(x), exponent); }
template <class T>
GPUEMIT_INLINE auto scalbn(T x, int exponent) { return ldexp(x, exponent); }
template <class T>
GPUEMIT_INLINE auto frexp(T x, int* exponent) { return ::frexp(static_cast<gpuemit_real<T>>(x), exponent); }
// clang-format on

// Of two zeros, the negative one is the less.
template <bool kLeast, class A, class B>
GPUEMIT_INLINE auto gpuemit_extreme(A one, B other) {
  const typename gpuemit::jit::Read<A>::Value a = one;
  const typename gpuemit::jit::Read<B>::Value b = other;
  const auto extreme = (kLeast ? b < a : a < b) ? b : a;
  if constexpr (gpuemit::jit::Real<decltype(extreme)>) {
    if (a == b) return signbit(a) == kLeast ? decltype(extreme)(a) : decltype(extreme)(b);
  }
  return extreme;
}

#define GPUEMIT_EXTREME(name, is_least)                 \
  template <class A, class B>                           \
  GPUEMIT_INLINE auto name(A a, B b) {                  \
    return gpuemit_extreme<is_least>(a, b);             \
  }                                                     \
  template <class A, class B>                           \
  GPUEMIT_INLINE auto f##name(A a, B b) {               \
    using Real = gpuemit_real<A, B>;                    \
    return isnan(a) ? Real(b) : name(Real(a), Real(b)); \
  }                                                     \
  GPUEMIT_INLINE float f##name##f(float a, float b) { return f##name(a, b); }

GPUEMIT_EXTREME(min, true)
GPUEMIT_EXTREME(max, false)

// The most negative integer is its own absolute value.
template <class T>
GPUEMIT_INLINE auto abs(T x) {
  using Value = gpuemit::jit::Promoted<T>;
  if constexpr (gpuemit::jit::Real<T>) {
    return fabs(x);
  } else if constexpr (sizeof(Value) <= 8) {
    return x < 0 ? static_cast<Value>(0 - static_cast<uint64_t>(x)) : Value(x);
  } else {
    return x < 0 ? -x : x;
  }
}

GPUEMIT_INLINE int memcmp(const void* left, const void* right, size_t bytes) {
  const auto* one = static_cast<const uint8_t*>(left);
  const auto* other = static_cast<const uint8_t*>(right);
  for (size_t k = 0; k < bytes; ++k) {
    if (one[k] != other[k]) return one[k] - other[k];
  }
  return 0;
}

// It takes the bytes of an array too.
GPUEMIT_INLINE size_t strlen(const void* text) {
  size_t length = 0;
  while (static_cast<const uint8_t*>(text)[length] != 0) ++length;
  return length;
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
