// What each conditional write gives, and what it refuses, on inputs small enough to read.
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr int32_t kSeven = 7;
constexpr int32_t kEight = 8;

// Each call that leaves some places as they are, with INT32 items.
struct Updater {
  std::string name;
  std::function<gpuemit_status(gpuemit_buffer items, gpuemit_condition keep, gpuemit_buffer out)>
      call;
};

const std::vector<Updater>& updaters() {
  static const std::vector<Updater> all{
      {"gpuemit_copy_where:", gpuemit_copy_where},
      {"gpuemit_unpack:", gpuemit_unpack},
      {"gpuemit_fill_where:", [](auto /*items*/, auto keep, auto out) {
         return gpuemit_fill_where(keep, &kSeven, nullptr, 4, out);
       }}};
  return all;
}

GPUEMIT_SUITE(Where);

TEST_P(Where, MaskWritesOnesAndZerosOfEveryType) {
  const GuardedBuffer mask = input(byte_mask({255, 0, 2, 128}));
  for (const gpuemit_type type : kTypes) {
    GuardedBuffer out = output(type, 6);
    must(gpuemit_mask(nonzero(mask), out));
    out.expect(numbers(type, {1, 0, 1, 1}));
  }
}

TEST_P(Where, FillLeavesTheOtherPlacesUnlessGivenAnItemForThem) {
  const GuardedBuffer mask = input(byte_mask({1, 0, 1}));
  GuardedBuffer out = holding(ints({1, 2, 3}), 2);
  must(gpuemit_fill_where(nonzero(mask), &kSeven, nullptr, 4, out));
  out.expect(ints({7, 2, 7}));
  must(gpuemit_buffer_set_length(out, 1));
  must(gpuemit_fill_where(nonzero(mask), &kEight, &kSeven, 4, out));
  out.expect(ints({8, 7, 8}));
}

TEST_P(Where, AnItemIsReadAtOnce) {
  const GuardedBuffer mask = input(byte_mask({1, 0}));
  for (const Shape shape : {records(4), records(kMaxNarrowBytes)}) {
    const Items items = random().items(shape, 2);
    Items fleeting = items;
    GuardedBuffer out = output(shape, 2);
    must(gpuemit_fill_where(nonzero(mask), fleeting.at(0), fleeting.at(1), shape.width, out));
    fleeting.overwrite(0, Items(shape, 2));
    out.expect(items);
  }
}

TEST_P(Where, AnyByteButZeroIsASetBit) {
  const GuardedBuffer mask = input(byte_mask({1, 0, 0}));
  const std::array<uint8_t, 2> bytes{0, 0x80};
  GuardedBuffer out = output(GPUEMIT_BIT, 3, {Memory::kSlice, 6});
  must(gpuemit_fill_where(nonzero(mask), bytes.data(), &bytes[1], 1, out));
  out.expect(numbers(GPUEMIT_BIT, {0, 1, 1}));
}

TEST_P(Where, CopyTakesTheItemsThatItsOwnInputSelects) {
  const GuardedBuffer items = input(ints({5, -6, 7}));
  GuardedBuffer out = input(ints({1, 2, 3}));
  must(gpuemit_copy_where(items, compare_int(items, GPUEMIT_GT, 0), out));
  out.expect(ints({5, 2, 7}));
}

TEST_P(Where, CopyOfTheGreaterMakesAMaximum) {
  const GuardedBuffer items = input(ints({5, -6, 2}));
  GuardedBuffer out = input(ints({1, 2, 3}));
  must(gpuemit_copy_where(items, compare_columns(items, GPUEMIT_GT, out), out));
  out.expect(ints({5, 2, 3}));
}

TEST_P(Where, UnpackUndoesACompactionWithNoWait) {
  const Items values = random().items(GPUEMIT_INT32, scaled(100000, 10000));
  const GuardedBuffer items = input(values);
  const Condition negative = compare_int(items, GPUEMIT_LT, 0);
  const Condition rest = negated(negative);
  const GuardedBuffer kept = output(GPUEMIT_INT32, values.length());
  const GuardedBuffer rejected = output(GPUEMIT_INT32, values.length());
  GuardedBuffer out = input(Items(GPUEMIT_INT32, values.length()));
  must(gpuemit_partition(items, negative, kept, rejected, 0, nullptr));
  must(gpuemit_unpack(kept, negative, out));
  must(gpuemit_unpack(rejected, rest, out));
  out.expect(values);
}

TEST_P(Where, UnpackOfTooFewItemsWritesNothing) {
  const GuardedBuffer mask = input(byte_mask({1, 0, 1, 1}));
  GuardedBuffer out = input(ints({1, 2, 3, 4}));
  expect_deferred(gpuemit_unpack(holding(ints({7, 8}), 5), nonzero(mask), out),
                  GPUEMIT_INVALID_DATA, "gpuemit_unpack: input");
  out.expect(ints({1, 2, 3, 4}));
}

TEST_P(Where, AnOutputOfAnotherLengthStaysAsItWas) {
  const GuardedBuffer ones = input(ints({1, 1, 1}));
  for (const auto& [name, call] : updaters()) {
    for (const Items& before : {ints({}), ints({5, 6}), ints({5, 6, 7, 8})}) {
      GuardedBuffer out = holding(before, 4);
      expect_deferred(call(ones, nonzero(ones), out), GPUEMIT_INVALID_ARGUMENT, name + " output");
      out.expect(before);
    }
  }
  GuardedBuffer out = input(ints({5, 6, 7}));
  expect_deferred(gpuemit_copy_where(input(ints({1, 2})), nonzero(ones), out),
                  GPUEMIT_INVALID_ARGUMENT, "gpuemit_copy_where:");
  out.expect(ints({5, 6, 7}));
}

TEST_P(Where, AFaultOnTheConditionOrTheOutputStopsTheWork) {
  const GuardedBuffer ones = input(ints({1, 1}));
  for (const auto& [name, call] : updaters()) {
    for (size_t faulty = 0; faulty < 2; ++faulty) {
      SCOPED_TRACE(name + " argument " + std::to_string(faulty));
      std::array buffers{input(ints({1, 1})), input(ints({5, 6}))};
      must(gpuemit_append(ones, buffers[faulty], nullptr));
      must(call(ones, nonzero(buffers[0]), buffers[1]));
      int64_t length = -1;
      expect_failure(gpuemit_buffer_length(buffers[1], &length), GPUEMIT_OVERFLOW,
                     "gpuemit_append: output");
      buffers[1].expect(ints({5, 6}));
    }
  }
}

TEST_P(Where, AFaultEmptiesAReplacedOutputUnlessTheConditionReadsIt) {
  const GuardedBuffer three = input(ints({1, 1, 1}));
  GuardedBuffer two = input(ints({5, 6}));
  GuardedBuffer out = holding(ints({9}), 5);
  const Condition unequal = compare_columns(three, GPUEMIT_LT, two);
  expect_deferred(gpuemit_mask(unequal, out), GPUEMIT_INVALID_ARGUMENT, "gpuemit_mask: condition");
  out.expect(ints({}));
  expect_deferred(gpuemit_mask(unequal, two), GPUEMIT_INVALID_ARGUMENT, "gpuemit_mask: condition");
  two.expect(ints({5, 6}));
}

TEST_P(Where, OtherOverlapsAndUnwritableOutputsAreRefused) {
  GuardedBuffer whole = input(ints({1, 2, 3, 4}));
  const GuardedBuffer items = input(ints({1, 1, 1}));
  const Buffer front = slice(whole, 0, 3);
  const Buffer back = slice(whole, 1, 3);
  std::array<int32_t, 3> host{};
  const Buffer read_only = adopt(context(), host.data(), GPUEMIT_INT32, 3, 3, GPUEMIT_READ_ONLY);
  for (const auto& [name, call] : updaters()) {
    expect_refusal(call(items, nonzero(front), back), name + " output: overlaps");
    expect_refusal(call(items, nonzero(items), read_only), name + " output");
    expect_refusal(call(items, nonzero(items), field(front, 0, GPUEMIT_INT32)), name + " output");
  }
  expect_refusal(gpuemit_merge(items, front, nonzero(items), back),
                 "gpuemit_merge: output: overlaps otherwise");
  expect_refusal(gpuemit_mask(nonzero(back), front), "gpuemit_mask: output: overlaps");
  expect_refusal(gpuemit_copy_where(front, nonzero(items), back),
                 "gpuemit_copy_where: output: overlaps");
  expect_refusal(gpuemit_unpack(front, nonzero(items), front), "gpuemit_unpack: output: overlaps");
  expect_refusal(gpuemit_unpack(front, nonzero(front), front), "gpuemit_unpack: output: overlaps");
  whole.expect(ints({1, 2, 3, 4}));
}

TEST_P(Where, WrongShapesAndItemsAreRefused) {
  const GuardedBuffer items = input(ints({1, 1}));
  const Condition keep = nonzero(items);
  const GuardedBuffer out = input(ints({1, 1}));
  const GuardedBuffer reals = input(Items(GPUEMIT_FLOAT32, 2));
  expect_refusal(gpuemit_mask(keep, output(records(2), 2)), "gpuemit_mask: output");
  expect_refusal(gpuemit_fill_where(keep, nullptr, &kSeven, 4, out), "gpuemit_fill_where: item");
  expect_refusal(gpuemit_fill_where(keep, &kSeven, nullptr, 2, out),
                 "gpuemit_fill_where: item_bytes");
  expect_refusal(gpuemit_copy_where(items, keep, reals), "gpuemit_copy_where: output");
  expect_refusal(gpuemit_unpack(items, keep, reals), "gpuemit_unpack: output");
  expect_refusal(gpuemit_merge(items, reals, keep, out), "gpuemit_merge: otherwise");
  expect_refusal(gpuemit_merge(items, out, keep, reals), "gpuemit_merge: output");
  expect_deferred(gpuemit_merge(items, input(ints({1})), keep, out), GPUEMIT_INVALID_ARGUMENT,
                  "gpuemit_merge: otherwise");
}

}  // namespace
}  // namespace gpuemit::test
