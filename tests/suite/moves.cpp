// What each move gives and what it refuses, and large moves of a buffer onto itself.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "support/counts.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr int32_t kFiller = 7;

using Slide = std::function<gpuemit_status(gpuemit_buffer items, gpuemit_buffer out)>;

const std::vector<std::pair<std::string, Slide>>& shift_and_rotate() {
  static const std::vector<std::pair<std::string, Slide>> both{
      {"gpuemit_shift:",
       [](auto items, auto out) { return gpuemit_shift(items, 1, nullptr, 0, out); }},
      {"gpuemit_rotate:", [](auto items, auto out) { return gpuemit_rotate(items, 1, out); }}};
  return both;
}

class Moves : public DeviceTest {
 protected:
  // Moves bytes within one buffer by each distance in turn, with no wait between.
  void expect_memmove(int64_t size, const std::vector<int64_t>& distances) {
    Items expected = random().items(GPUEMIT_UINT8, size);
    GuardedBuffer whole = input(expected);
    std::vector<Buffer> windows;
    for (const int64_t distance : distances) {
      const int64_t from = distance > 0 ? distance : 0;
      const int64_t length = size - std::abs(distance);
      windows.push_back(slice(whole, from, length));
      windows.push_back(slice(whole, from - distance, length));
      must(gpuemit_copy(windows.end()[-2], windows.back()));
      std::memmove(expected.at(from - distance), expected.at(from), length);
    }
    whole.expect(expected);
  }

  // The buffer must report the overflow of an append, once.
  static void expect_carries_fault(gpuemit_buffer buffer, Line line = Line()) {
    int64_t length = -1;
    expect_failure(gpuemit_buffer_length(buffer, &length), GPUEMIT_OVERFLOW,
                   "gpuemit_append: output", line);
  }
};
GPUEMIT_ON_EACH_DEVICE(Moves);

TEST_P(Moves, FillReplacesTheOutput) {
  GuardedBuffer out = holding(ints({1}), 4);
  must(gpuemit_fill(&kFiller, 4, 3, out));
  out.expect(ints({7, 7, 7}));
  must(gpuemit_fill(&kFiller, 4, 0, out));
  out.expect(ints({}));
}

TEST_P(Moves, FillFarPastTheCapacityTellsTheWholeNeed) {
  GuardedBuffer out = output(GPUEMIT_INT32, 2);
  expect_deferred(gpuemit_fill(&kFiller, 4, kMaxItems, out), GPUEMIT_OVERFLOW,
                  "gpuemit_fill: output");
  EXPECT_EQ(required_of(out), kMaxItems);
  out.expect(ints({7, 7}));
}

TEST_P(Moves, AnItemIsReadAtOnce) {
  for (const Shape shape : {records(4), records(kMaxNarrowBytes)}) {
    const Items items = random().items(shape, 2);
    Items fleeting = items;
    GuardedBuffer out = output(shape, 2);
    must(gpuemit_fill(fleeting.at(0), shape.width, 2, out));
    must(gpuemit_shift(out, 1, fleeting.at(1), shape.width, out));
    fleeting.overwrite(0, Items(shape, 2));
    out.expect(items);
  }
}

TEST_P(Moves, AnyByteButZeroIsASetBit) {
  const uint8_t set = 0x40;
  GuardedBuffer out = output(GPUEMIT_BIT, 3, {Memory::kSlice, 7});
  must(gpuemit_fill(&set, 1, 3, out));
  must(gpuemit_shift(out, 2, nullptr, 0, out));
  must(gpuemit_shift(out, -1, &set, 1, out));
  out.expect(numbers(GPUEMIT_BIT, {1, 1, 0}));
}

TEST_P(Moves, APositiveShiftMovesItemsTowardTheFront) {
  const GuardedBuffer items = input(ints({1, 2, 3, 4}));
  GuardedBuffer out = output(GPUEMIT_INT32, 5);
  must(gpuemit_shift(items, 1, &kFiller, 4, out));
  out.expect(ints({2, 3, 4, 7}));
  must(gpuemit_shift(items, -2, nullptr, 0, out));
  out.expect(ints({0, 0, 1, 2}));
  must(gpuemit_rotate(items, 1, out));
  out.expect(ints({2, 3, 4, 1}));
  must(gpuemit_rotate(items, -5, out));
  out.expect(ints({4, 1, 2, 3}));
}

TEST_P(Moves, CopyTakesAnyOverlap) {
  GuardedBuffer whole = input(ints({1, 2, 3, 4, 5}));
  must(gpuemit_copy(whole, whole));
  whole.expect(ints({1, 2, 3, 4, 5}));
  const Buffer tail = slice(whole, 2, 3);
  expect_deferred(gpuemit_copy(whole, tail), GPUEMIT_OVERFLOW, "gpuemit_copy: output");
  EXPECT_EQ(required_of(tail), 5);
  whole.expect(ints({1, 2, 1, 2, 3}));
  must(gpuemit_copy(slice(whole, 1, 4), whole));
  whole.expect(ints({2, 1, 2, 3}));
}

TEST_P(Moves, CopyTakesAnOverlapOfPartOfAnItem) {
  const Shape shape = records(12);
  const int64_t length = scaled(100000, 5000);
  for (const Memory memory : {Memory::kDevice, Memory::kPageable}) {
    for (const auto& [from, to] : {std::pair{0, 5}, std::pair{5, 0}}) {
      Items expected = random().items(GPUEMIT_UINT8, 12 * length + 5);
      const Block block(context(), memory, expected.bytes());
      const Buffer out = adopt(context(), block.data() + to, shape, 0, length);
      must(gpuemit_copy(adopt(context(), block.data() + from, shape, length, length), out));
      EXPECT_EQ(length_of(out), length);
      std::memmove(expected.at(to), expected.at(from), 12 * length);
      expect_same({GPUEMIT_UINT8, block.read()}, expected);
    }
  }
}

TEST_P(Moves, SixteenMebibytesMovedOntoThemselves) {
  const int64_t size = scaled(16 << 20, 1 << 18);
  expect_memmove(size, {1, 17, 4097});
  expect_memmove(size, {-1, -17, -4097});
}

TEST_P(Moves, OverlapsOfMoreTilesThanRunAtOnce) {
  const int64_t size = scaled(48000001, 480001);
  expect_memmove(size, {3, -16, 65536, -100001, size / 40, -size / 30});
  expect_memmove(size, {-size / 7});
  expect_memmove(size, {size / 2 - 5});
}

TEST_P(Moves, NeighbouringBitSlicesShareAByteAndDoNotOverlap) {
  GuardedBuffer whole = input(numbers(GPUEMIT_BIT, {1, 0, 0, 1, 1, 1, 1}));
  must(gpuemit_rotate(slice(whole, 0, 3), 1, slice(whole, 3, 3)));
  whole.expect(numbers(GPUEMIT_BIT, {1, 0, 0, 0, 0, 1, 1}));
}

TEST_P(Moves, IndicesAreOfAnyIntegerTypeAndCountFromTheBase) {
  const GuardedBuffer items = input(ints({10, 20, 30}));
  for (const gpuemit_type type : kIntegerTypes) {
    const Exact highest_base = std::min<Exact>(facts(type).highest - 2, INT64_MAX);
    for (const Exact from : {Exact{1}, facts(type).lowest, highest_base}) {
      SCOPED_TRACE(testing::Message() << facts(type).name << " from " << from);
      const auto base = static_cast<int64_t>(from);
      const GuardedBuffer indices = input(stored_as(type, {2, 0, 1}, base));
      GuardedBuffer out = output(GPUEMIT_INT32, 4);
      must(gpuemit_gather(items, indices, base, out));
      out.expect(ints({30, 10, 20}));
      must(gpuemit_scatter(items, indices, base, out));
      out.expect(ints({20, 30, 10}));
    }
  }
}

TEST_P(Moves, IndicesFarOutOfRangeAreInvalid) {
  const GuardedBuffer items = holding(ints({10, 20}), 300);
  const auto expect_outside = [&](const Items& values, int64_t base) {
    SCOPED_TRACE(testing::Message() << values.value(1) << " from " << base);
    const GuardedBuffer indices = input(values);
    GuardedBuffer out = holding(ints({1, 2}), 300);
    expect_deferred(gpuemit_scatter(items, indices, base, out), GPUEMIT_INVALID_DATA,
                    "gpuemit_scatter: indices");
    out.expect(ints({1, 2}));
    expect_deferred(gpuemit_gather(items, indices, base, out), GPUEMIT_INVALID_DATA,
                    "gpuemit_gather: indices");
    out.expect(ints({}), Spare::kAny);
  };
  expect_outside(numbers(GPUEMIT_INT8, {0, -1}), 0);
  expect_outside(ints({1, 0}), 1);
  expect_outside(ints({0, INT32_MAX}), 0);
  // These lie inside if an index is cut short, or if the subtraction of the base wraps.
  expect_outside(numbers(GPUEMIT_INT64, {0, int64_t{1} << 32}), 0);
  expect_outside(ints({0, 1}), int64_t{1} << 32);
  expect_outside(numbers(GPUEMIT_INT64, {INT64_MAX, INT64_MIN}), INT64_MAX);
  expect_outside(numbers(GPUEMIT_UINT64, {0, UINT64_MAX}), -1);
}

TEST_P(Moves, NoIndexLiesInAnEmptyArray) {
  const GuardedBuffer zero = input(ints({0}));
  GuardedBuffer empty = output(GPUEMIT_INT32, 0, {Memory::kCreated});
  GuardedBuffer out = input(ints({1}));
  expect_deferred(gpuemit_gather(empty, zero, 0, out), GPUEMIT_INVALID_DATA,
                  "gpuemit_gather: indices");
  expect_deferred(gpuemit_scatter(zero, zero, 0, empty), GPUEMIT_INVALID_DATA,
                  "gpuemit_scatter: indices");
  out.expect(ints({}), Spare::kAny);
}

// Threads far apart in the list write to one byte, also in the words at each end.
TEST_P(Moves, ScatteredBitsOfOneByteAllLand) {
  constexpr int64_t kBits = 1001;
  const Items ones = random().sample(numbers(GPUEMIT_BIT, {1}), kBits);
  const GuardedBuffer bits = input(ones);
  for (int64_t round = 0; round < scaled(200, 4); ++round) {
    Integers places(kBits);
    for (int64_t i = 0; i < kBits; ++i) places[i] = (i * 500 + round) % kBits;
    GuardedBuffer target =
        holding(random().sample(numbers(GPUEMIT_BIT, {0}), kBits), 0, {Memory::kSlice, round % 32});
    must(gpuemit_scatter(bits, input(stored_as(GPUEMIT_INT32, places)), 0, target));
    target.expect(ones);
  }
}

TEST_P(Moves, ScatterNeedsOneIndexForEachItem) {
  GuardedBuffer out = input(ints({1, 2}));
  expect_deferred(gpuemit_scatter(input(ints({7, 8})), holding(ints({0}), 1), 0, out),
                  GPUEMIT_INVALID_ARGUMENT, "gpuemit_scatter: indices");
  out.expect(ints({1, 2}));
}

TEST_P(Moves, AFaultEmptiesAReplacedOutputAndLeavesOneInPlace) {
  const GuardedBuffer indices = input(ints({1, 0}));
  std::vector<Slide> calls{gpuemit_copy};
  for (const auto& [name, call] : shift_and_rotate()) calls.push_back(call);
  for (const Slide& call : calls) {
    GuardedBuffer faulty = input(ints({1, 2}));
    GuardedBuffer out = input(ints({5, 6}));
    must(gpuemit_append(indices, faulty, nullptr));
    must(call(faulty, out));
    must(call(faulty, faulty));
    expect_carries_fault(out);
    expect_carries_fault(faulty);
    out.expect(ints({}));
    faulty.expect(ints({1, 2}));
  }
}

TEST_P(Moves, AFaultOnTheIndicesStopsTheWork) {
  const GuardedBuffer items = input(ints({1, 2}));
  const GuardedBuffer faulty = input(ints({1, 0}));
  GuardedBuffer gathered = input(ints({5, 6}));
  GuardedBuffer scattered = input(ints({5, 6}));
  must(gpuemit_append(items, faulty, nullptr));
  must(gpuemit_gather(items, faulty, 0, gathered));
  must(gpuemit_scatter(items, faulty, 0, scattered));
  expect_carries_fault(gathered);
  expect_carries_fault(scattered);
  expect_carries_fault(faulty);
  gathered.expect(ints({}));
  scattered.expect(ints({5, 6}));
}

TEST_P(Moves, OtherOverlapsAreRefused) {
  GuardedBuffer whole = input(ints({0, 1, 2}));
  const GuardedBuffer other = input(ints({0, 1, 2}));
  for (const auto& [name, call] : shift_and_rotate()) {
    expect_refusal(call(slice(whole, 0, 2), slice(whole, 1, 2)), name + " output: overlaps");
  }
  expect_refusal(gpuemit_gather(whole, other, 0, whole), "gpuemit_gather: output: overlaps");
  expect_refusal(gpuemit_gather(other, whole, 0, whole), "gpuemit_gather: output: overlaps");
  expect_refusal(gpuemit_scatter(whole, other, 0, whole), "gpuemit_scatter: output: overlaps");
  expect_refusal(gpuemit_scatter(other, whole, 0, whole), "gpuemit_scatter: output: overlaps");
  whole.expect(ints({0, 1, 2}));
}

TEST_P(Moves, WrongShapesItemsAndLengthsAreRefused) {
  const GuardedBuffer items = input(ints({0, 1}));
  const GuardedBuffer out = input(ints({0, 1}));
  const GuardedBuffer reals = input(Items(GPUEMIT_FLOAT32, 2));
  std::array<int32_t, 2> host{};
  const Buffer read_only = adopt(context(), host.data(), GPUEMIT_INT32, 2, 2, GPUEMIT_READ_ONLY);
  expect_refusal(gpuemit_fill(nullptr, 4, 1, out), "gpuemit_fill: item");
  expect_refusal(gpuemit_fill(&kFiller, 1, 1, out), "gpuemit_fill: item_bytes");
  expect_refusal(gpuemit_fill(&kFiller, 4, -1, out), "gpuemit_fill: length");
  expect_refusal(gpuemit_fill(&kFiller, 4, kMaxItems + 1, out), "gpuemit_fill: length");
  expect_refusal(gpuemit_fill(&kFiller, 4, 1, read_only), "gpuemit_fill: output");
  expect_refusal(gpuemit_shift(items, 1, &kFiller, 2, out), "gpuemit_shift: item_bytes");
  expect_refusal(gpuemit_gather(items, reals, 0, out), "gpuemit_gather: indices");
  expect_refusal(gpuemit_scatter(items, reals, 0, out), "gpuemit_scatter: indices");
  expect_refusal(gpuemit_copy(field(items, 0, GPUEMIT_INT32), items),
                 "gpuemit_copy: output: overlaps");
  for (gpuemit_buffer wrong : std::array<gpuemit_buffer, 2>{reals, read_only}) {
    expect_refusal(gpuemit_copy(items, wrong), "gpuemit_copy: output");
    expect_refusal(gpuemit_gather(items, items, 0, wrong), "gpuemit_gather: output");
    expect_refusal(gpuemit_scatter(items, items, 0, wrong), "gpuemit_scatter: output");
    for (const auto& [name, call] : shift_and_rotate())
      expect_refusal(call(items, wrong), name + " output");
  }
}

}  // namespace
}  // namespace gpuemit::test
