#include "cpu/predicate/term_tests.hpp"

#include <array>

#include <cstring>
#include <limits>
#include <type_traits>

#include "core/conditions/value_set.hpp"
#include "cpu/runtime/targets.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/predicate/term_tests.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuemit::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using core::Number;
using core::Term;

// Lanes are signed whatever the column's type, since AVX2 compares no others.
template <class Lane>
using Tag = hn::ScalableTag<Lane>;
template <class Lane>
using Vector = hn::Vec<Tag<Lane>>;
template <class Lane>
using Passes = hn::Mask<Tag<Lane>>;

template <class Lane>
HWY_INLINE Vector<Lane> splat(uint64_t bits) {
  return hn::Set(Tag<Lane>(), static_cast<Lane>(bits));
}

template <class Lane>
HWY_INLINE Vector<Lane> load(const std::byte* scalars, int64_t row) {
  const int64_t offset = row * int64_t{sizeof(Lane)};
  if (offset % kCacheLineBytes == 0) prefetch_into_l2(scalars + offset + kAheadBytes);
  return hn::LoadU(Tag<Lane>(), reinterpret_cast<const Lane*>(scalars) + row);
}

template <class Lane>
HWY_INLINE Word bits_of(Passes<Lane> passes) {
#if HWY_TARGET == HWY_AVX2
  // Highway's bits go through a byte, which costs an instruction for every four rows.
  if constexpr (sizeof(Lane) == 8) {
    return static_cast<uint32_t>(_mm256_movemask_pd(_mm256_castsi256_pd(passes.raw)));
  }
#endif
  Word bits = 0;
  hn::StoreMaskBits(Tag<Lane>(), passes, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// test(row) gives the results for one vector of rows.
template <class Lane, class Test>
HWY_INLINE Word test_word(int64_t index, const Test& test) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(Tag<Lane>()));
  Word word = 0;
  HWY_UNROLL(16)
  for (int64_t lane = 0; lane < kWordRows; lane += kLanes) {
    word |= bits_of<Lane>(test(index * kWordRows + lane)) << lane;
  }
  return word;
}

template <class Lane, class Test>
HWY_INLINE void fill_words(int64_t words, Word* HWY_RESTRICT passed, const Test& test) {
  for (int64_t i = 0; i < words; ++i) passed[i] = test_word<Lane>(i, test);
}

// AMD's cores read several plain streams faster than one with prefetches, which Intel's need.
// Lesser targets keep to one stream, so that tests on AMD reach both ways.
HWY_INLINE bool reads_several_streams() {
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX2
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

// core::in_range(), with both sides' sign bits flipped to make its comparison a signed one.
template <class Lane, bool kReal>
void test_range(const Term& term, const std::byte* scalars, int64_t words,
                Word* HWY_RESTRICT passed) {
  const uint64_t sign = core::kSignBit<std::make_unsigned_t<Lane>>;
  const auto span = splat<Lane>(term.span ^ sign);
  // A real's key is its bits with the sign flipped, or with all flipped if it is negative. So the
  // bits that pass have one start for each sign, and no key need be made.
  const auto low = splat<Lane>(kReal ? term.low : term.low ^ sign);
  const auto negative_low = splat<Lane>(~(term.low + term.span) ^ sign);
  const auto is_outside = [&](Vector<Lane> bits) HWY_ATTR {
    return hn::Gt(hn::Sub(bits, kReal ? hn::IfNegativeThenElse(bits, negative_low, low) : low),
                  span);
  };
  if (!reads_several_streams()) {
    return fill_words<Lane>(words, passed, [&](int64_t row) HWY_ATTR {
      return hn::Not(is_outside(load<Lane>(scalars, row)));
    });
  }
  const auto fails = [&](int64_t row) HWY_ATTR {
    return is_outside(hn::LoadU(Tag<Lane>(), reinterpret_cast<const Lane*>(scalars) + row));
  };
  constexpr int64_t kStreams = 4;
  const int64_t apart = detail::divide_up(words, kStreams);
  for (int64_t first = 0; first < apart; ++first) {
    for (int64_t i = first; i < words; i += apart) passed[i] = ~test_word<Lane>(i, fails);
  }
}

// By core::outcome_of().
template <class Lane, bool kReal>
void test_pairs(const Term& term, const std::byte* left, const std::byte* right, int64_t words,
                Word* passed) {
  const auto wanted = [&](core::Outcome outcome) HWY_ATTR {
    return hn::FirstN(Tag<Lane>(), (term.truth & outcome) != 0 ? hn::Lanes(Tag<Lane>()) : 0);
  };
  const Passes<Lane> if_less = wanted(core::kLess);
  const Passes<Lane> if_equal = wanted(core::kEqual);
  const Passes<Lane> if_greater = wanted(core::kGreater);
  const auto compare = [&](Vector<Lane> a, Vector<Lane> b) HWY_ATTR {
    return hn::Or(hn::And(hn::Eq(a, b), if_equal),
                  hn::Or(hn::And(hn::Lt(a, b), if_less), hn::And(hn::Gt(a, b), if_greater)));
  };
  const auto sign = hn::Set(Tag<Lane>(), std::numeric_limits<Lane>::min());

  if constexpr (kReal) {
    const Passes<Lane> if_unordered = wanted(core::kUnordered);
    const auto infinity = splat<Lane>(core::infinity_of(term.scalar));
    // Two's complement, in which both zeros are equal.
    const auto key = [&](Vector<Lane> bits) HWY_ATTR {
      const auto negative = hn::BroadcastSignBit(bits);
      return hn::Sub(hn::Xor(hn::AndNot(sign, bits), negative), negative);
    };
    fill_words<Lane>(words, passed, [&](int64_t row) HWY_ATTR {
      const auto a = load<Lane>(left, row);
      const auto b = load<Lane>(right, row);
      const auto unordered = hn::Gt(hn::Max(hn::AndNot(sign, a), hn::AndNot(sign, b)), infinity);
      return hn::Or(hn::And(unordered, if_unordered),
                    hn::AndNot(unordered, compare(key(a), key(b))));
    });
  } else {
    const auto flip = term.scalar.number == Number::kUnsigned ? sign : hn::Zero(Tag<Lane>());
    fill_words<Lane>(words, passed, [&](int64_t row) HWY_ATTR {
      return compare(hn::Xor(load<Lane>(left, row), flip), hn::Xor(load<Lane>(right, row), flip));
    });
  }
}

void test_byte_set(const Term& term, const std::byte* bytes, int64_t words, Word* passed) {
  const Tag<uint8_t> tag;
  const auto* set = reinterpret_cast<const uint8_t*>(term.byte_set);
#if HWY_TARGET == HWY_SCALAR
  fill_words<uint8_t>(words, passed, [&](int64_t row) {
    const auto byte = std::to_integer<uint8_t>(bytes[row]);
    return hn::FirstN(tag, set[byte >> 3] >> (byte & 7) & 1);
  });
#else
  alignas(16) static constexpr std::array<uint8_t, 16> kBits{1, 2, 4, 8, 16, 32, 64, 128};
  alignas(16) std::array<uint8_t, sizeof(term.byte_set)> halves{};
  std::memcpy(halves.data(), set, halves.size());
  const auto low_half = hn::LoadDup128(tag, halves.data());
  const auto high_half = hn::LoadDup128(tag, halves.data() + 16);
  const auto bits = hn::LoadDup128(tag, kBits.data());
  fill_words<uint8_t>(words, passed, [&](int64_t row) HWY_ATTR {
    const auto byte = load<uint8_t>(bytes, row);
    const auto index = hn::And(hn::ShiftRight<3>(byte), hn::Set(tag, 15));
    const auto entry =
        hn::IfThenElse(hn::TestBit(byte, hn::Set(tag, 128)), hn::TableLookupBytes(high_half, index),
                       hn::TableLookupBytes(low_half, index));
    return hn::TestBit(entry, hn::TableLookupBytes(bits, hn::And(byte, hn::Set(tag, 7))));
  });
#endif
}

// core::HashTable::has(). Vectors cannot multiply 64 bits, and gain little from gathering them.
template <class Bits, bool kProbesOnce>
void test_among(const core::HashTable table, const std::byte* scalars, int64_t words,
                Word* passed) {
  if constexpr (sizeof(Bits) == 8) {
    const auto* slots = static_cast<const uint64_t*>(table.slots);
    fill_words<int64_t>(words, passed, [&](int64_t row) HWY_ATTR {
      const auto values = load<int64_t>(scalars, row);
      const auto* each = reinterpret_cast<const uint64_t*>(scalars) + row;
      const auto probe = [&](int which) HWY_ATTR {
        std::array<int64_t, hn::MaxLanes(Tag<int64_t>())> found;
        for (size_t i = 0; i < found.size(); ++i) {
          found[i] = static_cast<int64_t>(slots[table.place_of(each[i], which)]);
        }
        return hn::Eq(hn::LoadU(Tag<int64_t>(), found.data()), values);
      };
      return kProbesOnce ? probe(0) : hn::Or(probe(0), probe(1));
    });
  } else {
    const Tag<uint32_t> tag;
    fill_words<uint32_t>(words, passed, [&](int64_t row) HWY_ATTR {
      Vector<uint32_t> values;
      if constexpr (sizeof(Bits) == 4) {
        values = load<uint32_t>(scalars, row);
      } else {
        values = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Bits, Tag<uint32_t>>(),
                                              reinterpret_cast<const Bits*>(scalars) + row));
      }
      const auto probe = [&](int which) HWY_ATTR {
        const auto places = hn::ShiftRightSame(
            hn::Mul(values, splat<uint32_t>(table.multipliers[which])), table.shift);
        return hn::Eq(values, hn::GatherIndex(tag, static_cast<const uint32_t*>(table.slots),
                                              hn::BitCast(Tag<int32_t>(), places)));
      };
      return kProbesOnce ? probe(0) : hn::Or(probe(0), probe(1));
    });
  }
}

template <class Lane, bool kReal = false>
void test_as(const Term& term, const std::byte* left, const std::byte* right, int64_t words,
             Word* passed) {
  if (term.test == core::Test::kRange) {
    test_range<Lane, kReal>(term, left, words, passed);
  } else if (term.test == core::Test::kPair) {
    test_pairs<Lane, kReal>(term, left, right, words, passed);
  } else if constexpr (sizeof(Lane) == 1) {
    test_byte_set(term, left, words, passed);
  } else {
    using Bits = std::make_unsigned_t<Lane>;
    const core::HashTable& table = term.set->host_table();
    const bool probes_once = table.multipliers[0] == table.multipliers[1];
    (probes_once ? test_among<Bits, true> : test_among<Bits, false>)(table, left, words, passed);
  }
}

void test_scalars(const Term& term, const std::byte* left, const std::byte* right, int64_t words,
                  Word* passed) {
  const bool real = term.scalar.number == Number::kReal;
  switch (term.scalar.bytes) {
    case 1:
      return test_as<int8_t>(term, left, right, words, passed);
    case 2:
      return (real ? test_as<int16_t, true> : test_as<int16_t>)(term, left, right, words, passed);
    case 4:
      return (real ? test_as<int32_t, true> : test_as<int32_t>)(term, left, right, words, passed);
    default:
      return (real ? test_as<int64_t, true> : test_as<int64_t>)(term, left, right, words, passed);
  }
}

// The compiler vectorises these two for each target.

void test_bit_pairs(Word* left, const Word* right, int64_t words, uint8_t truth) {
  for (int64_t i = 0; i < words; ++i) left[i] = core::bit_pairs_passing(left[i], right[i], truth);
}

int64_t count_kept(const Word* mask, int64_t words) {
  int64_t kept = 0;
  for (int64_t i = 0; i < words; ++i) kept += static_cast<int64_t>(hwy::PopCount(mask[i]));
  return kept;
}

}  // namespace
}  // namespace gpuemit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuemit::cpu {

void test_scalars(const core::Term& term, const std::byte* left, const std::byte* right,
                  int64_t words, Word* passed) {
  GPUEMIT_DISPATCH(test_scalars)(term, left, right, words, passed);
}

void test_bit_pairs(Word* left, const Word* right, int64_t words, uint8_t truth) {
  GPUEMIT_DISPATCH(test_bit_pairs)(left, right, words, truth);
}

int64_t count_kept(const Word* mask, int64_t words) {
  return GPUEMIT_DISPATCH(count_kept)(mask, words);
}

}  // namespace gpuemit::cpu
#endif
