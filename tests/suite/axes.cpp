// Shifts, rotations and counts along one axis.
#include "support/axis_case.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(Axes);

TEST_P(Axes, GiveFortransAnswers) {
  const GuardedBuffer grid = input(ints({1, 2, 3, 4, 5, 6}));
  GuardedBuffer out = output(GPUEMIT_INT32, 6);
  const int32_t nine = 9;
  must(gpuemit_rotate_axis(grid, 1, 3, 1, out));
  out.expect(ints({2, 3, 1, 5, 6, 4}));
  must(gpuemit_shift_axis(grid, 2, 3, -1, &nine, sizeof nine, out));
  out.expect(ints({9, 9, 1, 2, 3, 4}));
  must(gpuemit_rotate_axis(grid, 3, 2, INT64_MIN + 1, out));
  out.expect(ints({4, 5, 6, 1, 2, 3}));
  must(gpuemit_shift_axis(grid, 3, 2, INT64_MIN, nullptr, 0, out));
  out.expect(ints({0, 0, 0, 0, 0, 0}));
  must(gpuemit_count_axis(compare_int(grid, GPUEMIT_GT, 2), 3, 2, out));
  out.expect(ints({1, 1, 2}));
}

TEST_P(Axes, OfEveryItemSize) {
  for (const Shape shape : item_shapes()) {
    for (int64_t round = 0; round < scaled(30, 3); ++round) {
      AxisCase drawn =
          draw_axis(random(), kAxisCalls.at(round % 3), shape, draw_length(random(), shape));
      if (random().chance(0.25)) drawn.room = Room::kShort;
      run(context(), drawn);
    }
  }
}

TEST_P(Axes, OfLongArrays) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 3));
  for (const Shape shape : {Shape(GPUEMIT_BIT), Shape(GPUEMIT_INT32), records(3)}) {
    for (int64_t round = 0; round < scaled(9, 3); ++round) {
      run(context(), draw_axis(random(), kAxisCalls.at(round % 3), shape, scaled(700000, 40000)));
    }
  }
  for (const auto& [inner, extent] :
       {std::pair<int64_t, int64_t>{3, 5000}, {5, 9000}, {33, 70}, {64, 1100}}) {
    run(context(), AxisCase{.setup = draw_setup(random(), GPUEMIT_INT32, 2 * inner * extent),
                            .call = AxisCall::kCount,
                            .inner = inner,
                            .extent = extent});
  }
}

// On the CPU, short planes move in tiles of 4,096 bytes, and are counted 57 rows at a time.
TEST_P(Axes, OfShortPlanes) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 3));
  const std::vector<std::pair<int64_t, int64_t>> planes{
      {1, 2},  {1, 3},  {3, 2},    {1, 57},   {1, 58}, {3, 39}, {28, 4},
      {32, 5}, {33, 2}, {1, 1024}, {1, 8191}, {4, 32}, {300, 2}};
  for (const auto& [inner, extent] : planes) {
    for (const AxisCall call : kAxisCalls) {
      const Shape shape = random().pick(std::array{Shape(GPUEMIT_UINT8), records(3)});
      for (const auto& [kind, about] :
           {std::pair{Shape(GPUEMIT_BIT), int64_t{70000}}, {shape, scaled(1100000, 13000)}}) {
        if (call == AxisCall::kCount && about > 70000) continue;
        run(context(),
            AxisCase{.setup = draw_setup(random(), kind, about - about % (inner * extent)),
                     .call = call,
                     .inner = inner,
                     .extent = extent,
                     .by = (1 + random().below(extent - 1)) * (random().chance(0.5) ? 1 : -1)});
      }
    }
  }
}

TEST_P(Axes, RefuseWhatIsNoSuchArray) {
  GuardedBuffer grid = input(ints({1, 2, 3, 4, 5, 6}));
  GuardedBuffer out = holding(ints({7}), 6);
  expect_refusal(gpuemit_rotate_axis(grid, 0, 3, 1, out), "gpuemit_rotate_axis: inner");
  expect_refusal(gpuemit_shift_axis(grid, 1, 0, 1, nullptr, 0, out), "gpuemit_shift_axis: extent");
  expect_refusal(gpuemit_count_axis(nonzero(grid), kMaxItems, kMaxItems, out),
                 "gpuemit_count_axis: extent");
  expect_refusal(gpuemit_count_axis(nonzero(grid), 1, 128, output(GPUEMIT_INT8, 1)),
                 "gpuemit_count_axis: counts");
  expect_refusal(gpuemit_count_axis(nonzero(grid), 1, 2, grid),
                 "gpuemit_count_axis: counts: overlaps");
  expect_refusal(gpuemit_rotate_axis(slice(grid, 1, 4), 1, 2, 1, slice(grid, 0, 4)),
                 "gpuemit_rotate_axis: output: overlaps");
  out.expect(ints({7}));
  expect_deferred(gpuemit_rotate_axis(grid, 2, 2, 1, grid), GPUEMIT_INVALID_ARGUMENT,
                  "gpuemit_rotate_axis: input: its length is not a multiple");
  grid.expect(ints({1, 2, 3, 4, 5, 6}));
  expect_deferred(gpuemit_count_axis(nonzero(grid), 1, 4, out), GPUEMIT_INVALID_ARGUMENT,
                  "gpuemit_count_axis: condition: its length is not a multiple");
  out.expect(ints({}), Spare::kAny);
}

}  // namespace
}  // namespace gpuemit::test
