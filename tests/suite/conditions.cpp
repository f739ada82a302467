// Every condition on every type, at the values where C's conversions go wrong.
#include <cmath>
#include <limits>
#include <vector>

#include "support/fixture.hpp"
#include "support/subnormals.hpp"

namespace gpuemit::test {
namespace {

constexpr Exact kInfinity = std::numeric_limits<Exact>::infinity();
constexpr Exact kNan = std::numeric_limits<Exact>::quiet_NaN();

const std::vector<Exact>& edges() {
  static const std::vector<Exact> all = [] {
    std::vector<Exact> values{0, 0.5, 1, 1.5, 2, 0.1, 0.1F, 300, 1e300, kInfinity, kNan};
    for (const int power : {7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
      const Exact edge = std::ldexp(Exact{1}, power);
      values.insert(values.end(), {edge - 1, edge - 0.5, edge, edge + 1});
    }
    using Float = std::numeric_limits<float>;
    using Double = std::numeric_limits<double>;
    values.insert(values.end(), {0x1p-24, 0x1p-14, 65504, 0x1p-133, 0x1.fep127});
    values.insert(values.end(), {Float::denorm_min(), Float::min(), Float::max(),
                                 Double::denorm_min(), Double::min(), Double::max()});
    for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
    return values;
  }();
  return all;
}

// The edges that a type can hold; a real type rounds them.
Items edges_of(gpuemit_type type) {
  const TypeFacts& scalar = facts(type);
  std::vector<Exact> values;
  for (const Exact value : edges()) {
    const bool in_range = value >= scalar.lowest && value <= scalar.highest;
    if (scalar.real ? in_range || !std::isfinite(value) : in_range && value == std::floor(value)) {
      values.push_back(value);
    }
  }
  return numbers(type, values);
}

// A column of edge values, and the two calls that show what a condition on it keeps.
struct EdgeColumn {
  EdgeColumn(gpuemit_context context, Random& random, gpuemit_type type, int64_t extra)
      : items(edges_of(type) + random.sample(edges_of(type), extra)),
        buffer(context, items, 0, {Memory::kSlice, 1}),
        kept(create(context, type, items.length())),
        positions(create(context, GPUEMIT_INT32, items.length())) {}

  // A comparison on the data itself takes another path than one that only lists positions.
  void enqueue(gpuemit_condition condition) const {
    must(gpuemit_compact(buffer, condition, kept, 0, nullptr));
    must(gpuemit_indices(condition, 0, positions, 0, nullptr));
  }

  void expect_kept(const Mask& mask) const {
    expect_same(read_items(kept), model::compact(items, mask));
    expect_same(read_items(positions), model::indices(mask, 0, GPUEMIT_INT32));
    if (testing::Test::HasFailure()) stop("the first condition to fail is the last to run", Line());
  }

  void expect_keeps(gpuemit_condition condition, const Mask& mask) const {
    enqueue(condition);
    expect_kept(mask);
  }

  Items items;
  GuardedBuffer buffer;
  Buffer kept;
  Buffer positions;
};

Condition compare_as(gpuemit_type operand, gpuemit_buffer column, gpuemit_comparison comparison,
                     Exact value) {
  if (operand == GPUEMIT_INT64) return compare_int(column, comparison, static_cast<int64_t>(value));
  if (operand == GPUEMIT_UINT64)
    return compare_uint(column, comparison, static_cast<uint64_t>(value));
  return compare_real(column, comparison, static_cast<double>(value));
}

testing::Message describe(gpuemit_type type, gpuemit_comparison comparison, Exact value) {
  return testing::Message() << Shape(type) << ", comparison " << comparison << " with " << value;
}

class Conditions : public DeviceTest {
 protected:
  void check_comparisons_with(gpuemit_type operand) {
    const Items values = edges_of(operand);
    for (const gpuemit_type type : kTypes) {
      const EdgeColumn column(context(), random(), type, 200);
      for (int64_t i = 0; i < values.length(); ++i) {
        for (const gpuemit_comparison comparison : kComparisons) {
          if (random().below(scaled(1, 100)) != 0) continue;
          SCOPED_TRACE(describe(type, comparison, values.value(i)));
          column.expect_keeps(compare_as(operand, column.buffer, comparison, values.value(i)),
                              model::compare(column.items, comparison, values.value(i)));
        }
      }
    }
  }
};
GPUEMIT_ON_EACH_DEVICE(Conditions);

TEST_P(Conditions, CompareExactlyWithSignedIntegers) { check_comparisons_with(GPUEMIT_INT64); }

TEST_P(Conditions, CompareExactlyWithUnsignedIntegers) { check_comparisons_with(GPUEMIT_UINT64); }

TEST_P(Conditions, CompareExactlyWithReals) { check_comparisons_with(GPUEMIT_FLOAT64); }

TEST_P(Conditions, GiveTheDocumentedAnswers) {
  expect_keeps(compare_int(input(numbers(GPUEMIT_UINT8, {44, 255})), GPUEMIT_LT, 300), {1, 1});
  expect_keeps(compare_int(input(numbers(GPUEMIT_UINT32, {0, 7})), GPUEMIT_LT, -1), {0, 0});
  expect_keeps(compare_real(input(numbers(GPUEMIT_FLOAT32, {0.1F})), GPUEMIT_GT, 0.1), {1});
  expect_keeps(
      compare_real(input(numbers(GPUEMIT_INT64, {0x1p53, 0x1p53L + 1})), GPUEMIT_EQ, 0x1p53),
      {1, 0});
  const GuardedBuffer odd =
      input(numbers(GPUEMIT_FLOAT64, {kNan, kNan, 0.0, -0.0, kInfinity, kInfinity}));
  expect_keeps(compare_int(odd, GPUEMIT_GE, 0), {0, 0, 1, 1, 1, 1});
  expect_keeps(negated(compare_int(odd, GPUEMIT_LT, 0)), {1, 1, 1, 1, 1, 1});
  expect_keeps(nonzero(odd), {1, 1, 0, 0, 1, 1});
  expect_keeps(is_finite(odd), {0, 0, 1, 1, 0, 0});
  expect_keeps(changes(odd), {1, 1, 1, 0, 1, 0});
}

TEST_P(Conditions, NonzeroAndFiniteAndTheirNegations) {
  for (const gpuemit_type type : kTypes) {
    SCOPED_TRACE(Shape(type));
    const EdgeColumn column(context(), random(), type, scaled(70000, 2000));
    column.expect_keeps(nonzero(column.buffer), model::nonzero(column.items));
    column.expect_keeps(is_finite(column.buffer), model::is_finite(column.items));
    column.expect_keeps(negated(nonzero(column.buffer)),
                        model::negated(model::nonzero(column.items)));
    column.expect_keeps(negated(is_finite(column.buffer)),
                        model::negated(model::is_finite(column.items)));
  }
}

TEST_P(Conditions, CompareColumns) {
  for (const gpuemit_type type : kTypes) {
    const EdgeColumn left(context(), random(), type, scaled(40000, 2000));
    const Items rights = random().sample(edges_of(type), left.items.length());
    const GuardedBuffer right = input(rights, {Memory::kSlice, 6});
    for (const gpuemit_comparison comparison : kComparisons) {
      if (random().below(scaled(1, 3)) != 0) continue;
      SCOPED_TRACE(testing::Message() << Shape(type) << ", comparison " << comparison);
      left.expect_keeps(compare_columns(left.buffer, comparison, right),
                        model::compare_columns(left.items, comparison, rights));
      left.expect_keeps(compare_columns(left.buffer, comparison, left.buffer),
                        model::compare_columns(left.items, comparison, left.items));
    }
  }
}

TEST_P(Conditions, AmongBytes) {
  for (const gpuemit_type type : {GPUEMIT_INT8, GPUEMIT_UINT8}) {
    const Items items = random().items(type, scaled(70001, 3001));
    const GuardedBuffer column = input(items, {Memory::kSlice, 3});
    GuardedBuffer kept = output(type, items.length());
    for (const Bytes& bytes :
         {Bytes{}, Bytes{'\n'}, Bytes{0, 255, 0}, Bytes{127, 128, 129},
          random().items(type, 100).bytes(), sequence(GPUEMIT_UINT8, 0, 256).bytes()}) {
      SCOPED_TRACE(testing::PrintToString(bytes));
      const Mask wanted = model::among_bytes(items, bytes);
      expect_keeps(among_bytes(column, bytes), wanted);
      must(gpuemit_compact(column, negated(among_bytes(column, bytes)), kept, 0, nullptr));
      kept.expect(model::compact(items, model::negated(wanted)));
    }
  }
}

TEST_P(Conditions, AmongEdgeValues) {
  for (const gpuemit_type type : kTypes) {
    const EdgeColumn column(context(), random(), type, scaled(20000, 500));
    for (const int64_t size : {0, 1, 2, 5, 40}) {
      SCOPED_TRACE(testing::Message() << size << " of " << Shape(type));
      const Items values = random().sample(edges_of(type), size);
      column.expect_keeps(among(column.buffer, values), model::among(column.items, values));
    }
  }
  const GuardedBuffer odd = input(numbers(GPUEMIT_FLOAT16, {kNan, 0.0, -0.0, 1, 2}));
  expect_keeps(among(odd, numbers(GPUEMIT_FLOAT16, {kNan, -0.0, 2})), {0, 1, 1, 0, 1});
}

// Evenly spaced values are the hard case for a multiplicative hash.
TEST_P(Conditions, AmongManyValues) {
  for (const gpuemit_type type : {GPUEMIT_UINT16, GPUEMIT_INT32, GPUEMIT_UINT64, GPUEMIT_FLOAT64}) {
    for (const int64_t size : {int64_t{256}, int64_t{500}, scaled(20000, 2000)}) {
      SCOPED_TRACE(testing::Message() << size << " of " << Shape(type));
      Items values = random().items(type, size);
      for (int64_t i = 0; size != 500 && i < size; ++i) values.set(i, 3 * i);
      const Items items = random().sample(values + random().items(type, size), scaled(70001, 3001));
      const GuardedBuffer column = input(items, {random().pick(kMemories), 1});
      const Condition not_among = both(negated(among(column, values)), nonzero(column));
      expect_keeps(not_among,
                   model::both(model::negated(model::among(items, values)), model::nonzero(items)));
      for (const char* method : {"words", "general"}) {
        with_method(method, [&](gpuemit_context own) {
          const GuardedBuffer from(own, items, 0, {});
          GuardedBuffer kept(own, Items(type), items.length(), {});
          must(gpuemit_compact(from, among(from, values), kept, 0, nullptr));
          kept.expect(model::compact(items, model::among(items, values)));
        });
      }
    }
  }
}

// These fold into fewer terms.
TEST_P(Conditions, SeveralTestsOfOneColumn) {
  for (const gpuemit_type type : kTypes) {
    const EdgeColumn column(context(), random(), type, 300);
    const Items values = edges_of(GPUEMIT_FLOAT64);
    for (int64_t round = 0; round < scaled(40, 3); ++round) {
      SCOPED_TRACE(testing::Message() << Shape(type) << ", round " << round);
      Condition all = nonzero(column.buffer);
      Mask mask = model::nonzero(column.items);
      for (int64_t terms = random().below(4); terms >= 0; --terms) {
        const gpuemit_comparison comparison = random().pick(kComparisons);
        const auto value =
            static_cast<double>(random().chance(0.7) ? random().sample(column.items, 1).value(0)
                                                     : random().sample(values, 1).value(0));
        const Condition next = compare_real(column.buffer, comparison, value);
        const bool is_or = random().chance(0.5);
        all = (is_or ? either : both)(all, next);
        mask = (is_or ? model::either : model::both)(
            mask, model::compare(column.items, comparison, value));
        if (random().chance(0.7)) continue;
        all = negated(all);
        mask = model::negated(mask);
      }
      column.expect_keeps(all, mask);
    }
  }
}

Items runs_of(const Items& values, int64_t length, Random& random) {
  const Mask starts = random.mask(length, {0.5, Pattern::kClustered});
  Items items = random.sample(values, length);
  for (int64_t i = 1; i < length; ++i) {
    if (starts[i] == 0) items.set(i, items.value(i - 1));
  }
  return items;
}

TEST_P(Conditions, ChangesFindsTheStartsOfRuns) {
  for (const gpuemit_type type : kTypes) {
    const Items values = edges_of(type);
    for (const int64_t length : {int64_t{1}, scaled(140001, 9001)}) {
      SCOPED_TRACE(testing::Message() << length << " of " << Shape(type));
      const Items items = runs_of(values, length, random());
      // The item before the slice equals its first, and must not be seen.
      const GuardedBuffer column = input(items.slice(0, 1) + items, {random().pick(kMemories)});
      expect_keeps(changes(slice(column, 1, length)), model::changes(items));
    }
  }
  expect_keeps(changes(input(ints({}))), {});
}

TEST_P(Conditions, ChangesPartsItsOwnColumnIntoStartsAndRepeats) {
  for (const gpuemit_type type : kTypes) {
    for (const int64_t skipped : {0, 1, 15}) {
      SCOPED_TRACE(testing::Message() << Shape(type) << " from item " << skipped);
      const int64_t length = scaled(140001, 9001);
      const Items items = runs_of(edges_of(type), length, random());
      const Items expected_repeats = model::compact(items, model::negated(model::changes(items)));
      GuardedBuffer column = input(items, {Memory::kSlice, skipped});
      GuardedBuffer starts = output(type, length);
      GuardedBuffer repeats = output(type, length);
      must(gpuemit_partition(column, changes(column), starts, repeats, 0, nullptr));
      starts.expect(model::compact(items, model::changes(items)));
      repeats.expect(expected_repeats);
      must(gpuemit_compact(column, negated(changes(column)), column, 0, nullptr));
      column.expect(expected_repeats);
    }
  }
}

TEST_P(Conditions, SeeSubnormalsWhenTheHostFlushesThem) {
  for (const gpuemit_type type : {GPUEMIT_FLOAT32, GPUEMIT_FLOAT64}) {
    const EdgeColumn column(context(), random(), type, scaled(300000, 2000));
    const Items others = random().sample(edges_of(type), column.items.length());
    const GuardedBuffer other = input(others);
    const auto check = [&](const Mask& mask, const auto& make) {
      {
        const FlushedSubnormals flushed;
        column.enqueue(make());
        EXPECT_TRUE(flushed.in_force());
      }
      column.expect_kept(mask);
    };
    check(model::nonzero(column.items), [&] { return nonzero(column.buffer); });
    check(model::changes(column.items), [&] { return changes(column.buffer); });
    check(model::compare_columns(column.items, GPUEMIT_LT, others),
          [&] { return compare_columns(column.buffer, GPUEMIT_LT, other); });
    for (const double value : {0x1p-149, -0x1p-1074, 0x1.8p-149}) {
      for (const gpuemit_comparison comparison : {GPUEMIT_LT, GPUEMIT_EQ, GPUEMIT_GT}) {
        SCOPED_TRACE(describe(type, comparison, value));
        check(model::compare(column.items, comparison, value),
              [&] { return compare_real(column.buffer, comparison, value); });
      }
    }
  }
}

TEST_P(Conditions, ReadTheirColumnsWhenUsedAndCopyTheirOperands) {
  const GuardedBuffer column = holding(byte_mask({1, 2}), 2);
  Bytes bytes{2, 3};
  const Condition is_among = among_bytes(column, bytes);
  bytes.assign(2, 1);
  expect_keeps(is_among, {0, 1});
  write_items(column, 1, byte_mask({1, 3}));
  expect_keeps(is_among, {0, 0, 1});
}

TEST_P(Conditions, RefuseBadArguments) {
  const Buffer column = create(context(), GPUEMIT_INT32, 1);
  const Buffer wide = create(context(), records(2), 1);
  const Buffer bytes = create(context(), GPUEMIT_UINT8, 1);
  const Buffer bits = create(context(), GPUEMIT_BIT, 1);
  Condition made;
  gpuemit_condition* out = made.out();
  expect_refusal(gpuemit_condition_nonzero(wide, out), "gpuemit_condition_nonzero: column");
  expect_refusal(gpuemit_condition_finite(wide, out), "gpuemit_condition_finite: column");
  expect_refusal(gpuemit_condition_changes(wide, out), "gpuemit_condition_changes: column");
  expect_refusal(gpuemit_condition_nonzero(column, nullptr),
                 "gpuemit_condition_nonzero: condition");
  for (const int number : {0, GPUEMIT_GT + 1}) {
    const auto bad = static_cast<gpuemit_comparison>(number);
    expect_refusal(gpuemit_condition_compare_int(column, bad, 0, out),
                   "gpuemit_condition_compare_int: comparison");
    expect_refusal(gpuemit_condition_compare_uint(bits, bad, 0, out),
                   "gpuemit_condition_compare_uint: comparison");
    expect_refusal(gpuemit_condition_compare_real(column, bad, NAN, out),
                   "gpuemit_condition_compare_real: comparison");
    expect_refusal(gpuemit_condition_compare_columns(column, bad, column, out),
                   "gpuemit_condition_compare_columns: comparison");
  }
  expect_refusal(gpuemit_condition_compare_columns(column, GPUEMIT_EQ, bytes, out),
                 "gpuemit_condition_compare_columns: right");
  expect_refusal(gpuemit_condition_compare_columns(bytes, GPUEMIT_EQ, wide, out),
                 "gpuemit_condition_compare_columns: right");
  for (const Buffer* other : {&column, &wide, &bits}) {
    expect_refusal(gpuemit_condition_among_bytes(*other, "a", 1, out),
                   "gpuemit_condition_among_bytes: column");
  }
  expect_refusal(gpuemit_condition_among_bytes(bytes, nullptr, 1, out),
                 "gpuemit_condition_among_bytes: bytes");
  expect_refusal(gpuemit_condition_among_bytes(bytes, "a", -1, out),
                 "gpuemit_condition_among_bytes: length");
  expect_refusal(gpuemit_condition_among(wide, "ab", 1, out), "gpuemit_condition_among: column");
  expect_refusal(gpuemit_condition_among(column, nullptr, 1, out),
                 "gpuemit_condition_among: values");
  expect_refusal(gpuemit_condition_among(bytes, "a", (1 << 24) + 1, out),
                 "gpuemit_condition_among: length");
  expect_refusal(gpuemit_count(nonzero(column), nullptr), "gpuemit_count: count");
  EXPECT_EQ(made, nullptr);
}

#ifdef __x86_64__
// gfortran reports this flag at STOP, and can trap on it.
TEST_P(Conditions, AreMadeWithoutRaisingTheDenormalFlag) {
  constexpr unsigned kDenormal = 2;
  for (const gpuemit_type type : {GPUEMIT_FLOAT32, GPUEMIT_FLOAT64}) {
    const Buffer column = create(context(), type, 1);
    std::fesetenv(FE_DFL_ENV);
    const Condition made = nonzero(column);
    std::fenv_t after{};
    std::fegetenv(&after);
    EXPECT_EQ((after.__status_word | after.__mxcsr) & kDenormal, 0);
  }
}
#endif

}  // namespace
}  // namespace gpuemit::test
