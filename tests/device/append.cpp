// Device views and the three appenders.
#include <algorithm>
#include <array>
#include <cstring>

#include "device/append_kernels.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr std::array<dim3, 5> kBlocks{{{256}, {1}, {20}, {7, 5, 3}, {1024}}};
constexpr const char* kOverflow = "gpuemit::Appender: buffer: is too small";

struct Source {
  Source(gpuemit_context context, Random& random, int item_bytes, Mask mask, dim3 block = {256})
      : flags(std::move(mask)),
        items(random.items(records(item_bytes), std::ssize(flags))),
        kept(model::compact(items, model::nonzero(byte_mask(flags)))),
        placed_items(context, items, 0, {}),
        placed_flags(context, byte_mask(flags), 0, {}),
        slots(context, Items(GPUEMIT_INT64, items.length()), 0, {}),
        work{{11, 3},
             block,
             item_bytes,
             items.length(),
             data_of(placed_items),
             static_cast<uint8_t*>(data_of(placed_flags)),
             static_cast<int64_t*>(data_of(slots))} {}

  // Each item with this flag must lie where append() said. Returns how many were refused.
  int64_t expect_in_their_slots(uint8_t flag, const Items& stored) {
    const Items returned = slots.items();
    int64_t refused = 0;
    int64_t misplaced = 0;
    for (int64_t i = 0; i < items.length(); ++i) {
      if (flags[i] != flag) continue;
      const auto slot = static_cast<int64_t>(returned.value(i));
      if (slot == -1) {
        ++refused;
      } else if (slot < 0 || slot >= stored.length() ||
                 std::memcmp(stored.at(slot), items.at(i), items.item_bytes()) != 0) {
        ++misplaced;
      }
    }
    EXPECT_EQ(misplaced, 0);
    return refused;
  }

  Mask flags;
  Items items;
  Items kept;
  GuardedBuffer placed_items;
  GuardedBuffer placed_flags;
  GuardedBuffer slots;
  Appending work;
};

void expect_in_any_order(const Items& actual, const Items& expected, Line line = Line()) {
  EXPECT_EQ(actual.length(), expected.length()) << "at line " << line.number;
  expect_rows_among({actual}, {expected}, line);
}

class Append : public DeviceTest {
 protected:
  Source source_of(int item_bytes, double density, dim3 block = {256}) {
    return {context(), random(), item_bytes, random().mask(scaled(150001, 3001), {density}), block};
  }
};
GPUEMIT_ON_DEVICES(Append, "cuda");

TEST_P(Append, LanesOfAWarpMayUseDifferentAppenders) {
  for (const int item_bytes : {3, 8}) {
    for (const dim3 block : kBlocks) {
      Mask flags(scaled(50001, 2001));
      for (uint8_t& flag : flags) flag = static_cast<uint8_t>(random().below(3));
      Source source(context(), random(), item_bytes, flags, block);
      const Items before = random().items(records(item_bytes), 5);
      GuardedBuffer first = holding(before, source.items.length(), {Memory::kSlice, 1});
      GuardedBuffer second = output(records(item_bytes), source.items.length(), {Memory::kPinned});
      must(append_by_warps(source.work, first, second));

      const Items ones = first.items();
      const Items twos = second.items();
      expect_in_any_order(ones + twos, before + source.kept);
      expect_same(ones.slice(0, 5), before);
      EXPECT_EQ(source.expect_in_their_slots(1, ones), 0);
      EXPECT_EQ(source.expect_in_their_slots(2, twos), 0);
    }
  }
}

TEST_P(Append, TheCollectorTakesFewAndMoreThanItHolds) {
  for (const int item_bytes : {3, 8}) {
    for (const dim3 block : kBlocks) {
      for (const double density : {0.0, 0.05, 1.0}) {
        const Source source = source_of(item_bytes, density, block);
        const Items before = random().items(records(item_bytes), 3);
        GuardedBuffer out = holding(before, source.kept.length());
        must(append_by_blocks(source.work, out));
        const Items got = out.items();
        expect_in_any_order(got, before + source.kept);
        expect_same(got.slice(0, 3), before);
      }
    }
  }
}

TEST_P(Append, AFullBufferIsReportedWithTheWholeNeed) {
  Source source = source_of(3, 0.05);
  for (const bool collects : {false, true}) {
    for (const int64_t capacity : {int64_t{0}, int64_t{10}, source.kept.length() - 1}) {
      GuardedBuffer out = output(records(3), capacity);
      must(collects ? append_by_blocks(source.work, out) : append_by_warps(source.work, out, out));
      int64_t required = 0;
      expect_failure(gpuemit_buffer_required(out, &required), GPUEMIT_OVERFLOW, kOverflow);
      EXPECT_EQ(required, source.kept.length());
      const Items got = out.items();
      EXPECT_EQ(got.length(), capacity);
      expect_rows_among({got}, {source.kept});
      if (!collects) {
        EXPECT_EQ(source.expect_in_their_slots(1, got), required - capacity);
      }
    }
  }
}

TEST_P(Append, ReservingNeverTurnsLostItemsIntoLength) {
  const Source source = source_of(8, 0.5);
  const Buffer out = create(context(), records(8), 10);
  must(append_by_blocks(source.work, out));
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW, kOverflow);
  must(gpuemit_buffer_reserve(out, required_of(out)));
  EXPECT_EQ(length_of(out), 10);

  must(gpuemit_buffer_set_length(out, 0));
  must(append_by_blocks(source.work, out));
  expect_in_any_order(read_items(out), source.kept);
  EXPECT_EQ(required_of(out), source.kept.length());
}

TEST_P(Append, LaterCallsSeeTheLengthAndTheFaultWithNoWait) {
  const Source source = source_of(8, 0.5);
  const Buffer between = create(context(), records(8), source.kept.length());
  GuardedBuffer out = output(records(8), 2 * source.kept.length());
  must(append_by_warps(source.work, between, between));
  must(gpuemit_append(between, out, nullptr));
  expect_in_any_order(out.items(), source.kept);

  must(append_by_warps(source.work, between, between));
  int64_t count = 0;
  expect_failure(gpuemit_append(between, out, &count), GPUEMIT_OVERFLOW, kOverflow);
  EXPECT_EQ(length_of(out), source.kept.length());
}

TEST_P(Append, ShardsAreMergedByPackSlots) {
  for (const int item_bytes : {3, 8}) {
    for (const int64_t shards : {1, 7, 500}) {
      Source source = source_of(item_bytes, 0.5, random().pick(kBlocks));
      const Buffer slots = create(context(), records(item_bytes), shards + 3);
      const GuardedBuffer tails = input(random().items(GPUEMIT_INT64, shards));
      GuardedBuffer out = output(records(item_bytes), source.kept.length());
      int64_t each = 0;
      int64_t count = 0;
      const auto append_and_merge = [&] {
        must(append_by_shards(source.work, slots, tails, &each));
        return gpuemit_pack_slots(slots, tails, each, GPUEMIT_ITEM_MAJOR, out, 0, &count);
      };
      expect_failure(append_and_merge(), GPUEMIT_OVERFLOW, kOverflow);
      EXPECT_GT(source.expect_in_their_slots(1, read_items(slots)), 0);

      must(gpuemit_buffer_reserve(slots, required_of(slots)));
      must(append_and_merge());
      expect_in_any_order(out.items(), source.kept);
      EXPECT_EQ(source.expect_in_their_slots(1, read_items(slots)), 0);
    }
  }
}

constexpr std::array kAppendWays{AppendWay::kByWarps, AppendWay::kInRuns, AppendWay::kByBlocks};

TEST_P(Append, SeveralColumnsStayAligned) {
  constexpr int64_t kRows = 10007;
  for (const AppendWay way : kAppendWays) {
    for (const int64_t room : {kRows + 1, int64_t{1000}}) {
      const Buffer owners = create(context(), GPUEMIT_INT32, kRows + 1);
      const Buffer halves = create(context(), GPUEMIT_FLOAT64, room);
      write_items(owners, 0, ints({-2}));
      write_items(halves, 0, numbers(GPUEMIT_FLOAT64, {-1}));
      must(append_pairs(way, kRows, owners, halves));
      EXPECT_EQ(gpuemit_context_synchronize(context()),
                room > kRows ? GPUEMIT_OK : GPUEMIT_OVERFLOW);
      EXPECT_EQ(required_of(owners), kRows + 1);
      EXPECT_EQ(required_of(halves), kRows + 1);
      const Items got = read_items(owners);
      ASSERT_EQ(got.length(), room);
      expect_rows_among({got}, {ints({-2}) + sequence(GPUEMIT_INT32, 0, kRows)});
      Items expected(GPUEMIT_FLOAT64, room);
      for (int64_t i = 0; i < room; ++i) expected.set(i, got.value(i) / 2);
      expect_same(read_items(halves), expected);
    }
  }
}

TEST_P(Append, ColumnsMustSuitTheirTypesAndEachOther) {
  const Buffer owners = create(context(), GPUEMIT_INT32, 8);
  const Buffer halves = create(context(), GPUEMIT_FLOAT64, 8);
  expect_refusal(
      append_pairs(AppendWay::kByWarps, 1, owners, create(context(), GPUEMIT_INT64, 8)),
      "gpuemit::Appender: buffers[1]: is of INT64, and the device code's items are reals");
  const Buffer alias = adopt(context(), data_of(halves), GPUEMIT_INT32, 0, 8);
  expect_refusal(append_pairs(AppendWay::kByWarps, 1, alias, halves),
                 "gpuemit::Appender: buffers[1]: overlaps buffers[0]");
  write_items(owners, 0, ints({1}));
  expect_deferred(append_pairs(AppendWay::kByWarps, 1, owners, halves), GPUEMIT_INVALID_ARGUMENT,
                  "gpuemit::Appender: buffers: its length does not match");
}

TEST_P(Append, ABufferThatHasGrownSinceItWasOpenedIsAFault) {
  for (const AppendWay way : kAppendWays) {
    const Buffer owners = create(context(), GPUEMIT_INT32, 100);
    const Buffer halves = create(context(), GPUEMIT_FLOAT64, 100);
    const auto grow = [&] { must(gpuemit_buffer_reserve(halves, 100000)); };
    expect_deferred(append_pairs(way, 100, owners, halves, grow), GPUEMIT_INVALID_ARGUMENT,
                    "gpuemit::Appender: buffer: has grown");
    EXPECT_EQ(length_of(owners) + length_of(halves), 0);
    must(append_pairs(way, 100, owners, halves));
    EXPECT_EQ(length_of(halves), 100);
  }
}

TEST_P(Append, ACollectorThatIsNeverFlushedIsAFault) {
  for (const bool ends_buffers : {false, true}) {
    Buffer owners = create(context(), GPUEMIT_INT32, 1024);
    Buffer halves = create(context(), GPUEMIT_FLOAT64, 1024);
    const gpuemit_status status = append_pairs(AppendWay::kUnflushed, 1024, owners, halves);
    if (ends_buffers) {
      owners = {};
      halves = {};
    }
    expect_deferred(status, GPUEMIT_INVALID_DATA, "gpuemit::BlockCollector: buffer: a block ended");
    must(gpuemit_context_synchronize(context()));
  }
}

GPUEMIT_SUITE(DeviceView);

TEST_P(DeviceView, RefusesWhatKernelsCannotAppendTo) {
  const Appending work{{1}, {1}, 8, 0, nullptr, nullptr, nullptr};
  const auto expect_refused = [&](gpuemit_buffer buffer, const std::string& text) {
    expect_refusal(append_by_blocks(work, buffer), "gpuemit::Appender: buffer: " + text);
  };
  std::array<int64_t, 4> host{};
  const Buffer fine = create(context(), GPUEMIT_INT64, 4);
  expect_refused(nullptr, "is null");
  expect_refused(create(context(), GPUEMIT_BIT, 64), "is of BIT");
  expect_refused(create(context(), GPUEMIT_INT32, 4), "is of INT32");
  expect_refused(field(fine, 0, GPUEMIT_INT64), "is a field");
  expect_refused(adopt(context(), host.data(), GPUEMIT_INT64, 0, 4, GPUEMIT_READ_ONLY),
                 "was registered as read-only");
  expect_refusal(gpuemit_buffer_device_view(fine, 1, host.data()),
                 "gpuemit::Appender: layout_version: is 1, and this library knows 2; recompile");
  expect_refusal(gpuemit_buffer_device_view(fine, 2, nullptr), "gpuemit::Appender: view");
  if (!on_gpu()) {
    expect_failure(append_by_blocks(work, fine), GPUEMIT_UNAVAILABLE,
                   "gpuemit::Appender: context: is the CPU's");
    return;
  }
  expect_refused(adopt(context(), host.data(), GPUEMIT_INT64, 0, 4), "is pageable host memory");
  expect_refused(output(records(8), 4, {Memory::kDevice, 4}), "is not aligned to 8 bytes");
  int64_t each = 0;
  expect_refusal(append_by_shards(work, fine, create(context(), GPUEMIT_INT64, 0), &each),
                 "gpuemit::Appender: buffer: has a capacity of 0");
}

}  // namespace
}  // namespace gpuemit::test
