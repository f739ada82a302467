#include "core/conditions/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/bits.hpp"
#include "core/error.hpp"

namespace gpuemit::core {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

// Built from integers, as loading a subnormal would raise a flag that is the caller's.
long double real_of(uint64_t bits, Scalar scalar) {
  const uint64_t size = bits & low_bits(8 * scalar.bytes - 1);
  const auto exponent = static_cast<int>(size >> scalar.fraction_bits);
  const auto bias = static_cast<int>(infinity_of(scalar) >> scalar.fraction_bits) / 2;
  const uint64_t leading_one = exponent == 0 ? 0 : uint64_t{1} << scalar.fraction_bits;
  const uint64_t digits = (size & low_bits(scalar.fraction_bits)) | leading_one;
  const long double value = size == infinity_of(scalar)
                                ? std::numeric_limits<long double>::infinity()
                                : std::ldexp(static_cast<long double>(digits),
                                             greater(exponent, 1) - bias - scalar.fraction_bits);
  return (bits >> (8 * scalar.bytes - 1) & 1) == 0 ? value : -value;
}

// A type's values in rising order, NaNs left out. A value's rank is its key, once wrapped.
struct Order {
  explicit Order(Scalar of) : scalar(of) {
    const Rank half = Rank{1} << (8 * scalar.bytes - 1);
    if (scalar.number == Number::kReal) {
      const Rank infinity = infinity_of(scalar);
      begin = half - 1 - infinity;
      end = half + infinity + 1;
    } else {
      begin = scalar.number == Number::kSigned ? -half : 0;
      end = begin + 2 * half;
    }
  }

  [[nodiscard]] long double value_at(Rank rank) const {
    if (scalar.number != Number::kReal) {
      return rank < 0 ? static_cast<long double>(static_cast<int64_t>(rank))
                      : static_cast<long double>(static_cast<uint64_t>(rank));
    }
    const Rank half = Rank{1} << (8 * scalar.bytes - 1);
    return real_of(static_cast<uint64_t>(rank >= half ? rank - half : ~rank), scalar);
  }

  // The rank of a value that is rounded toward zero, which may lie outside an integer type's. Every
  // step is exact, and so raises no flag.
  [[nodiscard]] Rank rank_near(long double value) const {
    int exponent = std::numeric_limits<int16_t>::max();
    const long double fraction = std::isinf(value) ? 0.5L : std::frexp(std::abs(value), &exponent);
    const Rank digits = static_cast<uint64_t>(fraction * 0x1p64L);
    if (scalar.number != Number::kReal) {
      const Rank size = digits << 2 >> std::clamp(66 - exponent, 0, 66);
      return value < 0 ? -size : size;
    }
    const Rank infinity = infinity_of(scalar);
    const int biased = exponent - 1 + static_cast<int>(infinity >> scalar.fraction_bits) / 2;
    const int dropped = std::min(63 - scalar.fraction_bits + std::max(1 - biased, 0), 64);
    const Rank binades = digits == 0 ? 0 : std::max(biased - 1, 0);
    const Rank size = std::min((binades << scalar.fraction_bits) + (digits >> dropped), infinity);
    const Rank half = Rank{1} << (8 * scalar.bytes - 1);
    return value < 0 ? half - 1 - size : half + size;
  }

  // For a predicate that begins to hold beside `near`. The two zeros have a rank each.
  template <class Predicate>
  [[nodiscard]] Rank first_where(Rank near, Predicate holds) const {
    Rank low = std::clamp(near - 1, begin, end);
    for (Rank high = std::clamp(near + 2, begin, end); low < high;) {
      const Rank middle = low + (high - low) / 2;
      if (holds(value_at(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  Scalar scalar;
  Rank begin;
  Rank end;
};

uint8_t outcomes_of(gpuemit_comparison comparison) {
  static constexpr std::array<uint8_t, 6> kOutcomes{
      kLess, kLess | kEqual, kEqual, kLess | kGreater | kUnordered, kEqual | kGreater, kGreater};
  if (comparison < GPUEMIT_LT || comparison > GPUEMIT_GT) {
    refuse("comparison", static_cast<int32_t>(comparison), " is not a gpuemit_comparison");
  }
  return kOutcomes.at(comparison - GPUEMIT_LT);
}

bool passes(long double left, long double right, uint8_t outcomes) {
  if (std::isnan(right)) return (outcomes & kUnordered) != 0;
  if (left == right) return (outcomes & kEqual) != 0;
  return (outcomes & (left < right ? kLess : kGreater)) != 0;
}

}  // namespace

Term value_term(Scalar scalar, gpuemit_comparison comparison, long double value) {
  const uint8_t outcomes = outcomes_of(comparison);
  if (scalar.bytes == 0) return bits_term(passes(0, value, outcomes), passes(1, value, outcomes));
  if (comparison == GPUEMIT_NE) {
    Term term = value_term(scalar, GPUEMIT_EQ, value);
    term.negated = !term.negated;
    return term;
  }
  if (std::isnan(value)) return range_term(scalar, 0, 0);

  const Order order(scalar);
  const Rank near = order.rank_near(value);
  const Rank equal = order.first_where(near, [value](long double at) { return at >= value; });
  const Rank above = order.first_where(near, [value](long double at) { return at > value; });
  const bool keeps_equal = (outcomes & kEqual) != 0;
  const Rank from = keeps_equal ? equal : above;
  const Rank to = keeps_equal ? above : equal;
  return range_term(scalar, (outcomes & kLess) != 0 ? order.begin : from,
                    (outcomes & kGreater) != 0 ? order.end : to);
}

Term pair_term(Scalar scalar, gpuemit_comparison comparison) {
  const uint8_t outcomes = outcomes_of(comparison);
  Term term{};
  term.scalar = scalar;
  if (scalar.bytes != 0) {
    term.test = Test::kPair;
    term.truth = outcomes;
    return term;
  }
  term.test = Test::kBitPair;
  for (int row = 0; row < 4; ++row) {
    if (passes(row >> 1, row & 1, outcomes)) term.truth |= 1U << row;
  }
  return term;
}

Term bits_term(bool keeps_zero, bool keeps_one) {
  Term term{};
  term.test = Test::kBits;
  term.truth = (keeps_zero ? 1 : 0) | (keeps_one ? 4 : 0);
  return term;
}

Term range_term(Scalar scalar, Rank begin, Rank end) {
  const uint64_t every_key = low_bits(int64_t{8} * scalar.bytes);
  Term term{};
  term.test = Test::kRange;
  term.scalar = scalar;
  term.negated = begin >= end;
  term.low = static_cast<uint64_t>(begin) & every_key;
  term.span = term.negated ? every_key : static_cast<uint64_t>(end - begin - 1);
  return term;
}

Term finite_term(Scalar scalar) {
  if (scalar.bytes == 0) return bits_term(true, true);
  const Order order(scalar);
  const int infinities = scalar.number == Number::kReal ? 1 : 0;
  return range_term(scalar, order.begin + infinities, order.end - infinities);
}

}  // namespace gpuemit::core
