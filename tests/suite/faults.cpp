// Overflow, and faults that stay on buffers until they are reported.
#include <array>
#include <string>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

class Faults : public DeviceTest {
 protected:
  // Holds 1, 2 of the three items sent to it, and an overflow that nothing has reported.
  GuardedBuffer overflowed() {
    const GuardedBuffer items = input(ints({1, 2, 3}));
    GuardedBuffer out = output(GPUEMIT_INT32, 2);
    must(gpuemit_compact(items, nonzero(items), out, 0, nullptr));
    return out;
  }

  // The buffer must report that overflow once, with the given length.
  static void expect_carries_overflow(gpuemit_buffer buffer, int64_t length, Line line = Line()) {
    int64_t found = -1;
    expect_failure(gpuemit_buffer_length(buffer, &found), GPUEMIT_OVERFLOW,
                   "gpuemit_compact: output", line);
    EXPECT_EQ(found, length) << "at line " << line.number;
    EXPECT_EQ(length_of(buffer, line), length);
  }
};
GPUEMIT_ON_EACH_DEVICE(Faults);

TEST_P(Faults, AreReportedOnceByLengthAndRequired) {
  GuardedBuffer first = overflowed();
  expect_carries_overflow(first, 2);
  first.expect(ints({1, 2}));

  const GuardedBuffer second = overflowed();
  int64_t required = -1;
  expect_failure(gpuemit_buffer_required(second, &required), GPUEMIT_OVERFLOW, "gpuemit_compact:");
  EXPECT_EQ(required, 3);
  EXPECT_EQ(required_of(second), 3);
}

TEST_P(Faults, StopAReadOrAWrite) {
  std::array<int32_t, 2> host{8, 9};
  const GuardedBuffer unread = overflowed();
  expect_failure(gpuemit_buffer_read(unread, 0, 2, host.data()), GPUEMIT_OVERFLOW,
                 "gpuemit_compact:");
  EXPECT_EQ(host, (std::array{8, 9}));
  GuardedBuffer unwritten = overflowed();
  expect_failure(gpuemit_buffer_write(unwritten, 0, 2, host.data()), GPUEMIT_OVERFLOW,
                 "gpuemit_compact:");
  unwritten.expect(ints({1, 2}));
}

TEST_P(Faults, AreNotReportedByWaitsOnOtherBuffers) {
  const GuardedBuffer faulty = overflowed();
  expect_keeps(nonzero(input(ints({0, 1}))), {0, 1});
  expect_carries_overflow(faulty, 2);
}

TEST_P(Faults, OutlastSetLengthAndReserve) {
  const GuardedBuffer items = input(ints({1, 2, 3}));
  const Buffer out = create(context(), GPUEMIT_INT32, 2);
  must(gpuemit_compact(items, nonzero(items), out, 0, nullptr));
  must(gpuemit_buffer_reserve(out, 100));
  must(gpuemit_buffer_set_length(out, 1));
  expect_carries_overflow(out, 1);
}

TEST_P(Faults, SynchronizeReportsTheEarliestAndClearsAll) {
  GuardedBuffer made_first = output(GPUEMIT_INT8, 1);
  GuardedBuffer failed_first = overflowed();
  GuardedBuffer made_last = output(GPUEMIT_INT32, 1);
  const GuardedBuffer items = input(ints({1, 1}));
  must(gpuemit_indices(nonzero(items), 1000, made_first, 0, nullptr));
  must(gpuemit_append(items, made_last, nullptr));
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW,
                 "gpuemit_compact: output");
  made_first.expect(Items(GPUEMIT_INT8), Spare::kAny);
  failed_first.expect(ints({1, 2}));
  made_last.expect(ints({}), Spare::kAny);
}

TEST_P(Faults, OfAnInputPassDownAChainThatDoesNoWork) {
  const GuardedBuffer faulty = overflowed();
  GuardedBuffer replaced = holding(ints({7, 7, 7}), 1);
  GuardedBuffer appended = holding(ints({8}), 9);
  GuardedBuffer kept = holding(ints({9}), 9);
  GuardedBuffer rejected = holding(ints({9}), 9);
  GuardedBuffer number = input(ints({5}));
  must(gpuemit_compact(faulty, nonzero(faulty), replaced, 0, nullptr));
  must(gpuemit_append(replaced, appended, nullptr));
  must(gpuemit_partition(appended, nonzero(appended), kept, rejected, 0, nullptr));
  must(gpuemit_buffer_store_length(kept, number));

  expect_carries_overflow(number, 0);
  expect_carries_overflow(rejected, 0);
  expect_carries_overflow(kept, 0);
  expect_carries_overflow(appended, 1);
  expect_carries_overflow(replaced, 0);
  expect_carries_overflow(faulty, 2);
  for (GuardedBuffer* emptied : {&replaced, &kept, &rejected, &number}) emptied->expect(ints({}));
  appended.expect(ints({8}));
}

TEST_P(Faults, OfAConditionsColumnPassOn) {
  const GuardedBuffer faulty = overflowed();
  const Buffer view = field(faulty, 0, GPUEMIT_UINT8);
  const Condition keep = compare_int(view, GPUEMIT_GT, 1);
  GuardedBuffer in_place = input(ints({5, 6}));
  GuardedBuffer positions = output(GPUEMIT_INT64, 2);
  must(gpuemit_compact(in_place, keep, in_place, 0, nullptr));
  must(gpuemit_indices(keep, 0, positions, 0, nullptr));
  expect_carries_overflow(in_place, 2);
  expect_carries_overflow(positions, 0);
  in_place.expect(ints({5, 6}));

  int64_t count = -1;
  expect_failure(gpuemit_count(keep, &count), GPUEMIT_OVERFLOW, "gpuemit_compact:");
  EXPECT_EQ(count_of(keep), 1);
}

TEST_P(Faults, OfAnAppendedOutputStopLaterAppends) {
  const GuardedBuffer three = input(ints({1, 2, 3}));
  const GuardedBuffer one = input(ints({4}));
  GuardedBuffer out = holding(ints({9}), 2);
  GuardedBuffer beside = output(GPUEMIT_INT32, 5);
  must(gpuemit_compact(three, nonzero(three), out, GPUEMIT_APPEND, nullptr));
  must(gpuemit_append(one, out, nullptr));
  const std::array<gpuemit_buffer, 2> inputs{one, one};
  const std::array<gpuemit_buffer, 2> outputs{beside, out};
  must(gpuemit_append_columns(2, inputs.data(), outputs.data(), nullptr));
  expect_carries_overflow(beside, 0);
  expect_carries_overflow(out, 1);
  EXPECT_EQ(required_of(out), 4);

  must(gpuemit_append(one, out, nullptr));
  out.expect(ints({9, 4}), Spare::kAny);
  EXPECT_EQ(required_of(out), 2);
}

TEST_P(Faults, OfAReplacedOutputStayButDoNotStopTheWork) {
  GuardedBuffer faulty = overflowed();
  const GuardedBuffer items = input(ints({0, 6}));
  must(gpuemit_compact(items, nonzero(items), faulty, 0, nullptr));
  expect_carries_overflow(faulty, 1);
  faulty.expect(ints({6}), Spare::kAny);
}

TEST_P(Faults, OfAReplacedColumnDoNotStopAColumnInPlace) {
  for (const bool waits : {false, true}) {
    GuardedBuffer faulty = overflowed();
    GuardedBuffer keys = input(ints({0, 6, 0}));
    const GuardedBuffer items = input(ints({4, 5, 6}));
    const std::array<gpuemit_buffer, 2> inputs{keys, items};
    const std::array<gpuemit_buffer, 2> outputs{keys, faulty};
    int64_t count = 0;
    gpuemit_status status = gpuemit_compact_columns(2, inputs.data(), nonzero(keys), outputs.data(),
                                                    0, waits ? &count : nullptr);
    if (!waits) {
      must(status);
      status = gpuemit_context_synchronize(context());
    }
    expect_failure(status, GPUEMIT_OVERFLOW, "gpuemit_compact: output");
    faulty.expect(ints({5}), Spare::kAny);
    keys.expect(ints({6}));
  }
}

TEST_P(Faults, AWaitingCallReportsAndClearsThoseOfItsOwnBuffers) {
  const GuardedBuffer bystander = overflowed();
  const GuardedBuffer faulty = overflowed();
  GuardedBuffer out = output(GPUEMIT_INT32, 2);
  int64_t count = -1;
  expect_failure(gpuemit_append(faulty, out, &count), GPUEMIT_OVERFLOW, "gpuemit_compact: output");
  EXPECT_EQ(count, 0);
  must(gpuemit_append(faulty, out, &count));
  out.expect(ints({1, 2}));
  expect_carries_overflow(bystander, 2);
}

TEST_P(Faults, AreReportedAtOnceByACallOnHostMemory) {
  const GuardedBuffer items = input(ints({1, 2, 3}), {Memory::kPageable});
  GuardedBuffer out = output(GPUEMIT_INT32, 2);
  expect_failure(gpuemit_compact(items, nonzero(items), out, 0, nullptr), GPUEMIT_OVERFLOW,
                 "gpuemit_compact: output");
  out.expect(ints({1, 2}));
}

TEST_P(Faults, ARefusedCallNeitherReportsNorLeavesOne) {
  const GuardedBuffer faulty = overflowed();
  GuardedBuffer out = holding(ints({4}), 2);
  int64_t count = 0;
  expect_refusal(gpuemit_compact(faulty, nonzero(faulty), out, 64, &count),
                 "gpuemit_compact: flags");
  out.expect(ints({4}));
  expect_carries_overflow(faulty, 2);
}

TEST_P(Faults, UnequalLengthsAreDeferredAndDoNoWork) {
  for (const int64_t length : {int64_t{3}, scaled(2000000, 70000)}) {
    SCOPED_TRACE(length);
    const Items items = random().items(GPUEMIT_INT32, length);
    GuardedBuffer longer = input(items);
    const GuardedBuffer shorter = holding(items.slice(1, length - 1), 1);
    GuardedBuffer replaced = holding(ints({7}), length);
    GuardedBuffer appended = holding(ints({8}), length);
    const auto expect_deferred = [this](gpuemit_status status, const char* call,
                                        Line line = Line()) {
      must(status, line);
      expect_refusal(gpuemit_context_synchronize(context()), std::string(call) + ":", line);
    };
    const Condition negative = compare_int(shorter, GPUEMIT_LT, 0);
    expect_deferred(gpuemit_compact(longer, negative, replaced, 0, nullptr), "gpuemit_compact");
    expect_deferred(gpuemit_compact(longer, negative, longer, 0, nullptr), "gpuemit_compact");
    expect_deferred(gpuemit_compact(shorter, nonzero(longer), appended,
                                    GPUEMIT_APPEND | GPUEMIT_UNORDERED, nullptr),
                    "gpuemit_compact");
    expect_deferred(
        gpuemit_partition(longer, negative, replaced, appended, GPUEMIT_APPEND, nullptr),
        "gpuemit_partition");
    expect_deferred(gpuemit_indices(either(negative, nonzero(longer)), 0, replaced, 0, nullptr),
                    "gpuemit_indices");
    const std::array<gpuemit_buffer, 2> inputs{longer, shorter};
    const std::array<gpuemit_buffer, 2> outputs{replaced, appended};
    expect_deferred(gpuemit_append_columns(2, inputs.data(), outputs.data(), nullptr),
                    "gpuemit_append_columns");
    int64_t count = -1;
    expect_refusal(gpuemit_count(compare_columns(longer, GPUEMIT_EQ, shorter), &count),
                   "gpuemit_count: condition");
    replaced.expect(ints({}));
    appended.expect(ints({8}));
    longer.expect(items);
  }
}

TEST_P(Faults, UnequalLengthsAreFoundWhenOnlyTheDeviceKnowsThem) {
  const GuardedBuffer items = input(ints({1, 0, 3}));
  const Buffer kept = create(context(), GPUEMIT_INT32, 3);
  GuardedBuffer out = holding(ints({7}), 2);
  must(gpuemit_compact(items, nonzero(items), kept, 0, nullptr));
  int64_t count = -1;
  expect_refusal(gpuemit_compact(items, nonzero(kept), out, 0, &count), "gpuemit_compact:");
  out.expect(ints({}));
}

GPUEMIT_SUITE(Overflow);

TEST_P(Overflow, KeepsTheItemsThatFitAndTellsTheNeed) {
  const GuardedBuffer items = input(sequence(GPUEMIT_INT32, 1, 100));
  GuardedBuffer out = output(GPUEMIT_INT32, 10);
  int64_t count = -1;
  expect_failure(gpuemit_compact(items, nonzero(items), out, 0, &count), GPUEMIT_OVERFLOW,
                 "gpuemit_compact: output");
  EXPECT_EQ(count, 100);
  EXPECT_EQ(required_of(out), 100);
  out.expect(sequence(GPUEMIT_INT32, 1, 10));
}

TEST_P(Overflow, OfAnAppendIsMendedByReserveAndAnotherRun) {
  const GuardedBuffer more = input(ints({4, 5, 6, 7}));
  const GuardedBuffer out = holding(ints({1, 2, 3}), 2, {Memory::kCreated});
  int64_t count = -1;
  expect_failure(gpuemit_append(more, out, &count), GPUEMIT_OVERFLOW, "gpuemit_append: output");
  EXPECT_EQ(count, 4);
  expect_same(read_items(out), ints({1, 2, 3}));
  must(gpuemit_buffer_reserve(out, required_of(out)));
  must(gpuemit_append(more, out, &count));
  expect_same(read_items(out), sequence(GPUEMIT_INT32, 1, 7));
}

TEST_P(Overflow, BesideAColumnInPlaceIsMendedByReserveAndAnotherRun) {
  GuardedBuffer keys = input(ints({1, 0, 3, 4}));
  const GuardedBuffer items = input(ints({10, 20, 30, 40}));
  const Buffer out = create(context(), GPUEMIT_INT32, 2);
  const std::array<gpuemit_buffer, 2> inputs{keys, items};
  const std::array<gpuemit_buffer, 2> outputs{keys, out};
  const Condition keep = nonzero(keys);
  int64_t count = -1;
  expect_failure(gpuemit_compact_columns(2, inputs.data(), keep, outputs.data(), 0, &count),
                 GPUEMIT_OVERFLOW,
                 "gpuemit_compact_columns: outputs: is too small (outputs[1] needs 3");
  must(gpuemit_buffer_reserve(out, count));
  must(gpuemit_compact_columns(2, inputs.data(), keep, outputs.data(), 0, &count));
  keys.expect(ints({1, 3, 4}));
  expect_same(read_items(out), ints({10, 30, 40}));
}

TEST_P(Overflow, LeftOnOffsetsDoesNotMakeAnAppendRunTwice) {
  const GuardedBuffer items = input(ints({1, 2, 3, 4}));
  const GuardedBuffer bounds = input(ints({0, 1, 4}));
  const Buffer out = create(context(), GPUEMIT_INT32, 2);
  const Buffer offsets = create(context(), GPUEMIT_INT32, 3);
  const auto append = [&](int64_t* count) {
    return gpuemit_gather_ranges(items, bounds, nullptr, 0, out, offsets, GPUEMIT_APPEND, count);
  };
  must(append(nullptr));
  int64_t count = 0;
  EXPECT_EQ(gpuemit_buffer_required(out, &count), GPUEMIT_OVERFLOW);
  must(gpuemit_buffer_reserve(out, 2 * count));
  EXPECT_EQ(append(&count), GPUEMIT_OVERFLOW);
  must(append(&count));
  expect_same(read_items(out), ints({1, 2, 3, 4}));
}

TEST_P(Overflow, NamesTheOutputThatIsTooSmall) {
  const GuardedBuffer items = input(ints({1, 0, 0}));
  const GuardedBuffer roomy = output(GPUEMIT_INT32, 3);
  const GuardedBuffer small = output(GPUEMIT_INT32, 1);
  int64_t count = -1;
  expect_failure(gpuemit_partition(items, nonzero(items), roomy, small, 0, &count),
                 GPUEMIT_OVERFLOW, "gpuemit_partition: rejected");
  expect_failure(gpuemit_partition(items, negated(nonzero(items)), small, roomy, 0, &count),
                 GPUEMIT_OVERFLOW, "gpuemit_partition: kept");
}

}  // namespace
}  // namespace gpuemit::test
