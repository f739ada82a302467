// Items of over 64 KiB, which the back ends move in pieces.
#include <array>

#include "support/axis_case.hpp"
#include "support/compaction_case.hpp"
#include "support/emission_case.hpp"
#include "support/fixture.hpp"
#include "support/move_case.hpp"
#include "support/step_case.hpp"
#include "support/where_case.hpp"

namespace gpuemit::test {
namespace {

class WideItems : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (context() != nullptr)
      must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 5));
  }

  // Calls test(shape, length, room) just past the narrow sizes, for odd sizes and for a few MiB.
  void for_each_size(const std::function<void(Shape, int64_t, Room)>& test) {
    const std::array<std::pair<Shape, int64_t>, 4> sizes{{{records(kMaxNarrowBytes + 1), 1},
                                                          {records(kMaxNarrowBytes + 1), 21},
                                                          {{GPUEMIT_FLOAT32, 16875}, 6},
                                                          {records((2 << 20) + 3), 3}}};
    for (const auto& [shape, length] : sizes) {
      const bool is_largest = shape.item_bytes() > 1 << 20;
      for (const Room room : {Room::kExact, Room::kShort}) {
        if (is_largest && room == Room::kShort) continue;
        if (is_sampled(random(), is_largest ? 16 : 4)) test(shape, length, room);
      }
    }
  }
};
GPUEMIT_ON_EACH_DEVICE(WideItems);

TEST_P(WideItems, AreCompactedPartitionedAndAppended) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    const auto draw = [&](Operation operation, std::vector<Shape> shapes, int32_t flags) {
      CompactionCase test_case = draw_case(random(), operation, std::move(shapes), length);
      test_case.pattern = {0.6};
      test_case.flags = flags;
      test_case.room = room;
      return test_case;
    };
    run(context(), draw(Operation::kCompact, {shape}, random().pick(kFlagSets)));
    run(context(), draw(Operation::kCompact, {GPUEMIT_BIT, shape}, GPUEMIT_APPEND));
    run(context(), draw(Operation::kPartition, {shape}, random().pick(kFlagSets)));
    run(context(), draw(Operation::kAppend, {shape, GPUEMIT_INT16}, 0));
  });
}

TEST_P(WideItems, AreCompactedInPlaceByAFieldOfTheirOwn) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const int32_t flags : std::array<int32_t, 2>{0, GPUEMIT_UNORDERED}) {
      CompactionCase test_case =
          draw_case(random(), Operation::kCompact,
                    {shape, records(kMaxNarrowBytes + 16), GPUEMIT_INT32}, length);
      test_case.pattern = {0.6};
      test_case.source = Source::kOwnField;
      test_case.flags = flags;
      test_case.in_place = room == Room::kShort ? InPlace::kEveryOther : InPlace::kAll;
      test_case.room = room;
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, AreEmitted) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const Emitter emitter : kItemEmitters) {
      EmissionCase test_case =
          draw_emission(random(), emitter, shape, Spread::kUpTo3, (length + 1) / 2);
      test_case.flags = random().pick(kFlagSets);
      test_case.room = room;
      test_case.spoiled = random().chance(0.1);
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, AreWrittenUnderACondition) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const Writer writer : kWriters) {
      if (writer == Writer::kMask) continue;
      WhereCase test_case = draw_where(random(), writer, shape, length);
      test_case.pattern = {0.6};
      if (random().chance(0.3)) test_case.source = Source::kOwnField;
      test_case.room = room;
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, AreMoved) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const Mover mover : kMovers) {
      MoveCase test_case = draw_move(random(), mover, shape, length);
      test_case.room = room;
      test_case.spoiled = random().chance(0.15);
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, AreMovedInPlaceEitherWay) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const Mover mover : {Mover::kCopy, Mover::kShift, Mover::kRotate}) {
      MoveCase test_case = draw_move(random(), mover, shape, length);
      test_case.overlaps = true;
      test_case.by = (1 + length / 4) * (room == Room::kExact ? 1 : -1);
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, AreMovedAlongAnAxis) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const AxisCall call : {AxisCall::kShift, AxisCall::kRotate}) {
      for (const bool in_place : {false, true}) {
        run(context(), AxisCase{.setup = draw_setup(random(), shape, length),
                                .call = call,
                                .inner = length % 2 == 0 ? 2 : 1,
                                .extent = std::min<int64_t>(length, 3),
                                .by = random().chance(0.5) ? 1 : -1,
                                .in_place = in_place,
                                .room = room});
      }
    }
  });
}

TEST_P(WideItems, AreSplitAndTakenAsColumns) {
  for_each_size([this](Shape shape, int64_t length, Room room) {
    for (const Step step : kSteps) {
      StepCase test_case = draw_step(random(), step, {shape, GPUEMIT_INT16}, length);
      test_case.places = std::min(test_case.places, length + 1);
      test_case.spread = Spread::kUpTo3;
      test_case.pattern = {0.6};
      test_case.dropped = std::min(test_case.dropped, 0.3);
      test_case.room = room;
      run(context(), test_case);
    }
  });
}

TEST_P(WideItems, GrowTheirOutput) {
  const Items items = random().items(records(100003), 3);
  const Buffer out = create(context(), items.shape(), 1);
  must(gpuemit_repeat(input(items), input(ints({2, 0, 1})), out, GPUEMIT_GROW, nullptr));
  expect_same(read_items(out), model::gather(items, {0, 0, 2}));
}

TEST_P(WideItems, LeaveNoMemoryWithAContextThatMayKeepNone) {
  const Items items = random().items(records(1 << 20), 4);
  const Buffer rows = create(context(), items.shape(), 4);
  write_items(rows, 0, items);
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CACHED_BYTES, 0));
  must(gpuemit_rotate(rows, 2, rows));
  int64_t cached = -1;
  must(gpuemit_context_memory(context(), nullptr, &cached));
  EXPECT_EQ(cached, 0);
  expect_same(read_items(rows), model::gather(items, {2, 3, 0, 1}));
}

TEST_P(WideItems, AreRefusedPastTheLimit) {
  std::array<float, 1> memory{};
  Buffer made;
  expect_refusal(
      gpuemit_buffer_create(context(), GPUEMIT_FLOAT32, kMaxItemBytes / 4 + 1, 1, made.out()),
      "gpuemit_buffer_create: width: is 268435457, and an item must have from 1 scalar to "
      "1073741824 bytes");
  expect_refusal(gpuemit_buffer_register(context(), memory.data(), GPUEMIT_UINT8, kMaxItemBytes + 1,
                                         0, 0, 0, made.out()),
                 "gpuemit_buffer_register: width");
}

GPUEMIT_SUITE(HugeItems);

// The last of five rows begins 2^32 bytes in. Rows are marked at both ends and are otherwise zeros,
// which cost the host no memory until they are written.
TEST_P(HugeItems, OfTheLargestSizeMoveWhole) {
  if (scaled(0, 1) == 1) GTEST_SKIP() << "it takes 6 GiB";
  constexpr int64_t kRows = 5;
  constexpr int64_t kWords = kMaxItemBytes / 8;
  const Buffer rows = create(context(), {GPUEMIT_INT64, kWords}, kRows);
  must(gpuemit_buffer_set_length(rows, kRows));
  const Buffer words =
      adopt(context(), data_of(rows), GPUEMIT_INT64, kRows * kWords, kRows * kWords);
  for (int64_t row = 0; row < kRows; ++row) {
    write_items(words, row * kWords, sequence(GPUEMIT_INT64, 10 + row, 1));
    write_items(words, (row + 1) * kWords - 1, sequence(GPUEMIT_INT64, 20 + row, 1));
  }
  const auto expect_ends = [](gpuemit_buffer of, int64_t first, int64_t last) {
    ASSERT_EQ(length_of(of), 1);
    const Buffer front = field(of, 0, GPUEMIT_INT64);
    const Buffer back = field(of, kMaxItemBytes - 8, GPUEMIT_INT64);
    EXPECT_EQ(
        count_of(both(compare_int(front, GPUEMIT_EQ, first), compare_int(back, GPUEMIT_EQ, last))),
        1);
  };

  const Buffer last = field(rows, kMaxItemBytes - 8, GPUEMIT_INT64);
  GuardedBuffer marks = output(GPUEMIT_INT64, kRows);
  must(gpuemit_compact(last, compare_int(last, GPUEMIT_NE, 21), marks, 0, nullptr));
  marks.expect(numbers(GPUEMIT_INT64, {20, 22, 23, 24}));

  const Buffer one = create(context(), {GPUEMIT_INT64, kWords}, 1);
  must(gpuemit_gather(rows, input(ints({3})), 0, one));
  expect_ends(one, 13, 23);
  must(gpuemit_compact(rows, compare_int(last, GPUEMIT_EQ, 24), rows, 0, nullptr));
  expect_ends(rows, 14, 24);
}

}  // namespace
}  // namespace gpuemit::test
