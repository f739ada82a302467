// Lengths live on the device: chains of calls, and lengths as data.
#include <array>
#include <vector>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(Lengths);

TEST_P(Lengths, AreStoredAndLoadedInEveryIntegerType) {
  const GuardedBuffer items = input(sequence(GPUEMIT_INT32, 0, 200));
  const Buffer kept = create(context(), GPUEMIT_INT32, 200);
  for (const gpuemit_type type : kIntegerTypes) {
    const Place place{random().pick(kMemories), 1};
    SCOPED_TRACE(testing::Message() << Shape(type) << " in " << place);
    GuardedBuffer number = holding(numbers(type, {9, 9}), 1, place);
    const Buffer sized = create(context(), GPUEMIT_BIT, 127);
    must(gpuemit_compact(items, compare_int(items, GPUEMIT_LT, 127), kept, 0, nullptr));
    must(gpuemit_buffer_store_length(kept, number));
    must(gpuemit_buffer_load_length(sized, number));
    expect_keeps(negated(nonzero(sized)), Mask(127, 1));
    number.expect(numbers(type, {127}));
  }
}

TEST_P(Lengths, ThatDoNotFitTheTypeAreInvalidData) {
  GuardedBuffer number = input(numbers(GPUEMIT_INT8, {5}));
  must(gpuemit_buffer_store_length(input(Items(GPUEMIT_BIT, 128)), number));
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_DATA,
                 "gpuemit_buffer_store_length: destination");
  number.expect(Items(GPUEMIT_INT8), Spare::kAny);
}

TEST_P(Lengths, ThatAreNegativeOrMissingAreInvalidData) {
  for (const Items& source : {ints({-1}), ints({}), numbers(GPUEMIT_INT8, {-128})}) {
    GuardedBuffer buffer = holding(ints({1, 2}), 200);
    must(gpuemit_buffer_load_length(buffer, input(source)));
    expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_DATA,
                   "gpuemit_buffer_load_length: source");
    buffer.expect(ints({1, 2}));
  }
}

TEST_P(Lengths, PastTheCapacityAreAnOverflow) {
  GuardedBuffer buffer = input(ints({1, 2, 3}));
  must(gpuemit_buffer_set_length(buffer, 1));
  must(gpuemit_buffer_load_length(buffer, input(numbers(GPUEMIT_UINT64, {5000000000, 2}))));
  int64_t required = 0;
  expect_failure(gpuemit_buffer_required(buffer, &required), GPUEMIT_OVERFLOW,
                 "gpuemit_buffer_load_length: buffer");
  EXPECT_EQ(required, 5000000000);
  buffer.expect(ints({1, 2, 3}));
}

TEST_P(Lengths, AreOnlyKeptInIntegers) {
  const GuardedBuffer buffer = input(ints({1}));
  for (const Shape shape : {Shape(GPUEMIT_BIT), Shape(GPUEMIT_FLOAT64), Shape(GPUEMIT_INT32, 2)}) {
    const GuardedBuffer other = input(Items(shape, 1));
    expect_refusal(gpuemit_buffer_store_length(buffer, other),
                   "gpuemit_buffer_store_length: destination");
    expect_refusal(gpuemit_buffer_load_length(buffer, other), "gpuemit_buffer_load_length: source");
  }
  expect_refusal(gpuemit_buffer_store_length(buffer, create(context(), GPUEMIT_INT32, 0)),
                 "gpuemit_buffer_store_length: destination");
}

// What a kernel would read at the address that gpuemit_buffer_share_length() gave.
int64_t usable_length(gpuemit_context context, const int64_t* address) {
  const Buffer number = adopt(context, const_cast<int64_t*>(address), GPUEMIT_INT64, 1, 1);
  return static_cast<int64_t>(read_items(number).value(0));
}

TEST_P(Lengths, AreSharedWithOutputsInAnyMemory) {
  const GuardedBuffer items = input(ints({1, 0, 3, 4}));
  for (const Memory memory : kMemories) {
    SCOPED_TRACE(Place{memory});
    GuardedBuffer kept = output(GPUEMIT_INT32, 4, {memory});
    GuardedBuffer keys = input(numbers(GPUEMIT_INT8, {5, 6, 7, 8, 9}), {memory});
    const Buffer fresh = create(context(), records(3), 3);
    const int64_t* address = nullptr;
    must(gpuemit_compact(items, nonzero(items), kept, 0, nullptr));
    must(gpuemit_buffer_share_length(
        kept, 3, std::array<gpuemit_buffer, 3>{keys, kept, fresh}.data(), &address));
    EXPECT_EQ(count_of(compare_int(keys, GPUEMIT_GT, 5)), 2);
    EXPECT_EQ(usable_length(context(), address), 3);
    keys.expect(numbers(GPUEMIT_INT8, {5, 6, 7}));
    kept.expect(ints({1, 3, 4}));
    expect_same(read_items(fresh), Items(records(3), 3));
  }
}

TEST_P(Lengths, ThatAreSharedKeepTheirAddressAndTheirValue) {
  const Buffer buffer = create(context(), GPUEMIT_INT32, 2);
  write_items(buffer, 0, ints({1, 2}));
  const int64_t* first = nullptr;
  must(gpuemit_buffer_share_length(buffer, 0, nullptr, &first));
  must(gpuemit_buffer_reserve(buffer, 100000));
  must(gpuemit_append(input(ints({3})), buffer, nullptr));
  EXPECT_EQ(usable_length(context(), first), 2);
  const int64_t* second = nullptr;
  must(gpuemit_buffer_share_length(field(buffer, 0, GPUEMIT_INT8), 0, nullptr, &second));
  EXPECT_EQ(second, first);
  EXPECT_EQ(usable_length(context(), first), 3);
}

TEST_P(Lengths, ThatAreSharedFitEveryOutput) {
  const GuardedBuffer items = input(ints({1, 2, 3, 4}));
  const Buffer roomy = create(context(), GPUEMIT_INT32, 9);
  const Buffer small = create(context(), GPUEMIT_BIT, 3);
  const int64_t* address = nullptr;
  expect_deferred(gpuemit_buffer_share_length(
                      items, 2, std::array<gpuemit_buffer, 2>{roomy, small}.data(), &address),
                  GPUEMIT_OVERFLOW, "gpuemit_buffer_share_length: outputs");
  EXPECT_EQ(usable_length(context(), address), 3);
  EXPECT_EQ(length_of(roomy), 3);
  EXPECT_EQ(required_of(small), 4);
}

TEST_P(Lengths, ThatAreSharedAfterAFaultAreZero) {
  const GuardedBuffer items = input(ints({1, 2, 3}));
  const Buffer cut = create(context(), GPUEMIT_INT32, 2);
  const GuardedBuffer keys = input(ints({7, 8}));
  const int64_t* address = nullptr;
  must(gpuemit_buffer_set_length(cut, 1));
  must(gpuemit_buffer_share_length(cut, 0, nullptr, &address));
  must(gpuemit_copy(items, cut));
  must(gpuemit_buffer_share_length(cut, 1, std::array<gpuemit_buffer, 1>{keys}.data(), nullptr));
  EXPECT_EQ(usable_length(context(), address), 0);
  int64_t length = -1;
  expect_failure(gpuemit_buffer_length(keys, &length), GPUEMIT_OVERFLOW, "gpuemit_copy: output");
  EXPECT_EQ(length, 0);
  gpuemit_context_synchronize(context());
}

TEST_P(Lengths, AreSharedOnlyWithBuffersThatHaveTheirOwn) {
  const GuardedBuffer items = input(ints({1}));
  GuardedBuffer other = input(ints({1, 2}));
  const Buffer view = field(other, 0, GPUEMIT_INT8);
  const std::array<gpuemit_buffer, 3> outputs{other, view, nullptr};
  const int64_t stale = 0;
  const int64_t* address = &stale;
  expect_refusal(gpuemit_buffer_share_length(items, 2, outputs.data(), &address),
                 "gpuemit_buffer_share_length: outputs[1]: is a field");
  EXPECT_EQ(address, nullptr);
  expect_refusal(gpuemit_buffer_share_length(items, 1, &outputs[2], nullptr),
                 "gpuemit_buffer_share_length: outputs[0]");
  expect_refusal(gpuemit_buffer_share_length(items, 1, nullptr, nullptr),
                 "gpuemit_buffer_share_length: outputs");
  expect_refusal(gpuemit_buffer_share_length(items, -1, outputs.data(), nullptr),
                 "gpuemit_buffer_share_length: columns");
  other.expect(ints({1, 2}));
}

TEST_P(Lengths, SetBehindPendingWorkReplaceItsLength) {
  const GuardedBuffer items = input(ints({1, 0, 3, 4}));
  GuardedBuffer out = output(GPUEMIT_INT32, 8);
  must(gpuemit_compact(items, nonzero(items), out, 0, nullptr));
  must(gpuemit_buffer_set_length(out, 2));
  must(gpuemit_append(items, out, nullptr));
  out.expect(ints({1, 3, 1, 0, 3, 4}));
}

TEST_P(Lengths, CarryAChainWithNoWaitFarBelowTheCapacities) {
  const int64_t length = scaled(3000000, 100000);
  const Items items = random().items(GPUEMIT_INT32, length);
  const Mask mask = random().mask(length, {0.001});
  const GuardedBuffer source = input(items);
  const GuardedBuffer keep = input(Items(GPUEMIT_BIT, mask));
  GuardedBuffer few = output(GPUEMIT_INT32, length);
  GuardedBuffer positive = output(GPUEMIT_INT32, length);
  GuardedBuffer rest = output(GPUEMIT_INT32, length);
  GuardedBuffer positions = output(GPUEMIT_INT32, length);
  const Buffer low_byte = field(few, 0, GPUEMIT_INT8);

  must(gpuemit_compact(source, nonzero(keep), few, 0, nullptr));
  must(gpuemit_partition(few, compare_int(few, GPUEMIT_GT, 0), positive, rest, 0, nullptr));
  must(gpuemit_compact(rest, compare_int(rest, GPUEMIT_GT, -1000000000), rest, 0, nullptr));
  must(gpuemit_append(rest, positive, nullptr));
  must(gpuemit_indices(compare_int(low_byte, GPUEMIT_LT, 0), 1, positions, 0, nullptr));

  const Items fews = model::compact(items, mask);
  const Mask above = model::compare(fews, GPUEMIT_GT, 0);
  const Items rests = model::compact(
      fews, model::both(model::negated(above), model::compare(fews, GPUEMIT_GT, -1000000000)));
  positive.expect(model::compact(fews, above) + rests);
  positions.expect(model::indices(
      model::compare(model::field(fews, 0, GPUEMIT_INT8), GPUEMIT_LT, 0), 1, GPUEMIT_INT32));
  few.expect(fews);
  rest.expect(rests, Spare::kAny);
}

TEST_P(Lengths, CarryManyAppendsWithNoWait) {
  for (const Shape shape : {Shape(GPUEMIT_BIT), Shape(GPUEMIT_INT16), records(3)}) {
    SCOPED_TRACE(shape);
    const int64_t rounds = scaled(20, 3);
    const Items items = random().items(shape, scaled(70001, 9001));
    const Items keys = random().items(GPUEMIT_UINT8, items.length());
    const GuardedBuffer source = input(items);
    const GuardedBuffer column = input(keys);
    GuardedBuffer out = output(shape, rounds * items.length());
    std::vector<int64_t> limits(rounds);
    for (int64_t& limit : limits) {
      limit = random().below(257);
      must(gpuemit_compact(source, compare_int(column, GPUEMIT_LT, limit), out, GPUEMIT_APPEND,
                           nullptr));
    }
    Items expected(shape);
    for (const int64_t limit : limits) {
      expected = expected + model::compact(items, model::compare(keys, GPUEMIT_LT, limit));
    }
    out.expect(expected);
  }
}

// The GPU marks its scratch memory with an epoch, which comes round every 2^14 launches. Each long
// call comes when the marks left by the one before could pass for its own.
TEST_P(Lengths, StayRightOverTensOfThousandsOfCalls) {
  constexpr int64_t kKeys = 7;
  constexpr int64_t kEpochs = 1 << 14;
  const int64_t calls = scaled(40000, 100);
  const Items keys = sequence(GPUEMIT_INT32, 0, kKeys);
  const std::array items{random().sample(keys, 20), random().sample(keys, scaled(500000, 50000))};
  const std::array sources{input(items[0]), input(items[1])};
  const std::array copies{input(items[0]), input(items[1])};
  for (const auto* columns : {&sources, &copies}) {
    GuardedBuffer out = output(GPUEMIT_INT32, calls * items[0].length() + 3 * items[1].length());
    Bytes expected;
    for (int64_t call = 0; call < calls; ++call) {
      const size_t size = call == 1 || call == 1 + kEpochs || call == 2 * kEpochs ? 1 : 0;
      const int64_t key = call % kKeys;
      must(gpuemit_compact(sources[size], compare_int((*columns)[size], GPUEMIT_LE, key), out,
                           GPUEMIT_APPEND, nullptr));
      const Items kept = model::compact(items[size], model::compare(items[size], GPUEMIT_LE, key));
      expected.insert(expected.end(), kept.bytes().begin(), kept.bytes().end());
    }
    out.expect({GPUEMIT_INT32, expected});
  }
}

}  // namespace
}  // namespace gpuemit::test
