// Seeded sweeps of the calls on several columns at once.
#include <algorithm>
#include <numeric>

#include "support/compaction_case.hpp"
#include "support/fixture.hpp"
#include "support/step_case.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(StepSweep);

std::vector<Shape> some_columns(Random& random) {
  constexpr int64_t kShortShapes = 13;
  std::vector<Shape> shapes;
  for (int64_t left = random.below(5); left > 0; --left)
    shapes.push_back(item_shapes().at(random.below(kShortShapes)));
  return shapes;
}

StepCase any_step(Random& random, Step step) {
  return draw_step(random, step, some_columns(random), 1 + draw_length(random, records(64)));
}

TEST_P(StepSweep, EveryShapeAroundEveryEdge) {
  for (const Step step : kSteps) {
    for (const Shape shape : item_shapes()) {
      for (const int64_t length : edge_lengths(shape)) {
        if (length > 2 && !random().chance(0.2)) continue;
        if (is_sampled(random(), 10)) run(context(), draw_step(random(), step, {shape}, length));
      }
    }
  }
}

TEST_P(StepSweep, MixedColumns) {
  for (const Step step : kSteps) {
    for (int64_t round = 0; round < scaled(100, 12); ++round)
      run(context(), any_step(random(), step));
  }
}

TEST_P(StepSweep, TooLittleRoom) {
  for (const Step step : kSteps) {
    for (int64_t round = 0; round < scaled(50, 8); ++round) {
      StepCase test_case = any_step(random(), step);
      test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

TEST_P(StepSweep, OneBadValueAnywhere) {
  for (const Step step : kSteps) {
    for (int64_t round = 0; round < scaled(50, 8); ++round) {
      StepCase test_case = any_step(random(), step);
      test_case.flags &= ~GPUEMIT_DROP_OUTSIDE;
      test_case.dropped = 0;
      test_case.spoiled = true;
      run(context(), test_case);
    }
  }
}

TEST_P(StepSweep, LengthsOnTheDeviceFarBelowTheCapacity) {
  for (const Step step : kSteps) {
    for (const int64_t length : {0, 1, 300, 20000}) {
      StepCase test_case = draw_step(random(), step, {GPUEMIT_INT16, GPUEMIT_BIT}, length);
      test_case.setup = mostly_empty(random(), GPUEMIT_INT16, test_case.setup.length);
      run(context(), test_case);
    }
  }
}

TEST_P(StepSweep, ManyColumns) {
  for (const Step step : kSteps) {
    for (const int64_t columns : {int64_t{16}, int64_t{17}, scaled(1024, 40)}) {
      std::vector<Shape> shapes;
      while (std::ssize(shapes) < columns) shapes.push_back(item_shapes().at(random().below(12)));
      StepCase test_case = draw_step(random(), step, shapes, columns < 100 ? 5000 : 70);
      test_case.setup.input_place = test_case.setup.output_place = {};
      if (step == Step::kSplit) test_case.places = 100;
      run(context(), test_case);
    }
  }
}

TEST_P(StepSweep, SplitAroundEveryNumberOfPasses) {
  const std::vector<std::vector<Shape>> tables{
      {},
      {GPUEMIT_INT32},
      {GPUEMIT_INT64, records(3)},
      {GPUEMIT_INT64, GPUEMIT_INT64, GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32},
      {GPUEMIT_INT64, {GPUEMIT_FLOAT32, 3}, GPUEMIT_BIT}};
  for (const int64_t parts :
       std::initializer_list<int64_t>{1, 2, 3, 255, 256, 257, 1023, 1024, 1025, 65535, 65536, 65537,
                                      1 << 20, (1 << 20) + 1, (1 << 30) + 1, int64_t{1} << 31}) {
    for (const std::vector<Shape>& shapes : tables) {
      if (!is_sampled(random(), 3)) continue;
      StepCase test_case = draw_step(random(), Step::kSplit, shapes, scaled(50000, 9000));
      test_case.places = parts;
      if (random().chance(0.2)) test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

// These are meant for long jobs, and are tested here on short ones too.
TEST_P(StepSweep, ByEachMethod) {
  for (const auto& way : {std::pair{"records_or_gather", Step::kGather},
                          {"sort_or_scatter", Step::kScatter},
                          {"scatter", Step::kScatter}}) {
    with_method(way.first, [&](gpuemit_context forced) {
      for (int64_t round = 0; round < (on_gpu() ? scaled(120, 16) : 4); ++round) {
        std::vector<Shape> shapes = some_columns(random());
        shapes.emplace_back(GPUEMIT_INT32);
        const int64_t rows = 1 + random().below(round % 4 == 0 ? scaled(300000, 30000) : 3000);
        StepCase test_case = draw_step(random(), way.second, shapes, rows);
        if (round % 8 == 1) test_case.places = scaled(3000000, 30000);
        if (round % 5 == 2) test_case.room = Room::kShort;
        if (round == 0) test_case.setup.input_place = test_case.setup.output_place = {};
        test_case.spoiled = (test_case.flags & GPUEMIT_DROP_OUTSIDE) == 0 && round % 3 == 2;
        run(forced, test_case);
      }
    });
  }
}

// The order that it reports says which of the right results to expect.
TEST_P(StepSweep, SplitInAnyOrder) {
  with_method("histogram_or_passes", [&](gpuemit_context forced) {
    for (const int64_t parts : {3, 70000, 300}) {
      const int64_t rows = scaled(200003, 9001);
      Integers keys(rows);
      for (int64_t row = 0; row < rows; ++row) {
        keys[row] =
            random().chance(0.3) ? 2 : (row * parts / rows + random().below(3)) % (parts + 1);
      }
      const Items items = random().items(records(12), rows);
      const GuardedBuffer from(forced, items, 0, {});
      const GuardedBuffer by(forced, stored_as(GPUEMIT_INT32, keys, 0), 0, {});
      GuardedBuffer to(forced, Items(records(12)), rows, {});
      const Buffer order = create(forced, GPUEMIT_INT64, rows);
      GuardedBuffer offsets(forced, Items(GPUEMIT_INT32), parts + 1, {});
      const std::array<gpuemit_buffer, 2> column{from, to};
      must(gpuemit_split(1, column.data(), by, 0, parts, &column[1], offsets, order,
                         GPUEMIT_UNORDERED | GPUEMIT_DROP_OUTSIDE, nullptr));
      Integers listed(length_of(order));
      must(gpuemit_buffer_read(order, 0, std::ssize(listed), listed.data()));
      ASSERT_TRUE(std::ranges::all_of(listed, [&](int64_t row) { return row >= 0 && row < rows; }));
      to.expect(model::gather(items, listed));
      EXPECT_TRUE(std::ranges::is_sorted(listed, {}, [&](int64_t row) { return keys[row]; }));
      std::ranges::sort(listed, {}, [&](int64_t row) { return std::pair{keys[row], row}; });
      EXPECT_EQ(listed, model::split_order(keys, parts));
      Integers starts(parts + 1);
      for (const int64_t row : listed) ++starts[keys[row] + 1];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      offsets.expect(stored_as(GPUEMIT_INT32, starts, 0));

      keys[rows / 2] = -1;
      const GuardedBuffer bad(forced, stored_as(GPUEMIT_INT32, keys, 0), 0, {});
      int64_t count = 0;
      expect_failure(gpuemit_split(0, nullptr, bad, 0, parts + 1, nullptr, nullptr, order,
                                   GPUEMIT_UNORDERED, &count),
                     GPUEMIT_INVALID_DATA, "gpuemit_split: keys");
    }
  });
}

TEST_P(StepSweep, MoreTilesThanRunAtOnce) {
  const int64_t length = scaled(on_gpu() ? 5000011 : 1000003, 100003);
  for (const Step step : kSteps) {
    for (const Shape shape : {Shape(GPUEMIT_UINT8), Shape(GPUEMIT_INT64)}) {
      StepCase test_case = draw_step(random(), step, {shape, GPUEMIT_INT32}, length);
      if (step == Step::kRanges) {
        test_case.spread = Spread::kUpTo3;
        test_case.setup.length = length;
      }
      test_case.pattern = {};
      run(context(), test_case);
    }
  }
}

// The CPU makes a mask for each of few parts. How few depends on the rows and the instruction set.
TEST_P(StepSweep, SplitsIntoFewParts) {
  for (int64_t round = 0; round < scaled(156, 26); ++round) {
    StepCase test_case = any_step(random(), Step::kSplit);
    test_case.places = 1 + round % 13;
    if (round % 4 == 0) test_case.room = Room::kShort;
    run(context(), test_case);
  }
  // This is long enough to be written past the cache.
  run(context(), {.setup = {.seed = random().bits(),
                            .length = scaled(3500003, 20003),
                            .output_place = {Memory::kSlice, 3}},
                  .shapes = {GPUEMIT_UINT8, GPUEMIT_INT64, GPUEMIT_BIT},
                  .places = 3});
}

// On the CPU, these are long enough to go through buffers of cache lines.
TEST_P(StepSweep, LongSplitsIntoManyParts) {
  for (const int64_t parts : {65, 4096}) {
    run(context(), {.setup = {.seed = static_cast<uint64_t>(parts),
                              .length = scaled(2200003, 20003),
                              .output_place = {Memory::kSlice, 3}},
                    .shapes = {GPUEMIT_UINT8, GPUEMIT_INT64},
                    .places = parts,
                    .keys = parts == 65 ? Keys::kEven : Keys::kSkewed});
  }
}

TEST_P(StepSweep, ShuffledColumnsPastTheCache) {
  const std::vector<Shape> shapes{GPUEMIT_UINT8,   GPUEMIT_INT64, records(3),   GPUEMIT_INT16,
                                  GPUEMIT_FLOAT32, GPUEMIT_INT64, GPUEMIT_INT64};
  const int64_t length = scaled(1100003, 3001);
  for (const Step step : {Step::kSplit, Step::kGather}) {
    for (const Keys keys : {Keys::kEven, Keys::kNearlySorted}) {
      run(context(), {.setup = {.seed = random().bits(), .length = length},
                      .step = step,
                      .shapes = shapes,
                      .places = length,
                      .keys = keys});
    }
  }
}

void sweep_in_place(gpuemit_context context, Random& random, int32_t flags) {
  for (int64_t round = 0; round < scaled(150, 20); ++round) {
    std::vector<Shape> shapes = some_columns(random);
    shapes.push_back(item_shapes().at(round % item_shapes().size()));
    CompactionCase test_case =
        draw_case(random, Operation::kCompact, shapes,
                  draw_length(random, records(std::max<int64_t>(shapes.back().item_bytes(), 16))));
    test_case.flags = flags;
    test_case.in_place = flags == 0 && round % 3 == 0 ? InPlace::kEveryOther : InPlace::kAll;
    if (round % 2 == 0) test_case.pattern = {0.99};
    run(context, test_case);
  }
}

TEST_P(StepSweep, HolesAreFilledFromTheEnd) {
  with_method("fill_holes",
              [&](gpuemit_context forced) { sweep_in_place(forced, random(), GPUEMIT_UNORDERED); });
}

TEST_P(StepSweep, ColumnsInPlaceGoOneByOne) {
  with_method("column_by_column",
              [&](gpuemit_context forced) { sweep_in_place(forced, random(), 0); });
}

TEST_P(StepSweep, LongColumnsInPlace) {
  for (const int32_t flags : {0, int32_t{GPUEMIT_UNORDERED}}) {
    for (const double kept : {0.9999, 0.3}) {
      run(context(), {.seed = random().bits(),
                      .shapes = {GPUEMIT_INT64, GPUEMIT_BIT, GPUEMIT_FLOAT64},
                      .length = scaled(on_gpu() ? 2200003 : 500003, 30001),
                      .pattern = {kept},
                      .flags = flags,
                      .in_place = InPlace::kAll});
    }
  }
}

}  // namespace
}  // namespace gpuemit::test
