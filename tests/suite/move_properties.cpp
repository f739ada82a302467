// Seeded sweeps of the moves over sizes, lengths, alignments, distances and overlaps.
#include <array>
#include <initializer_list>

#include "support/fixture.hpp"
#include "support/move_case.hpp"

namespace gpuemit::test {
namespace {

constexpr std::array kSliders{Mover::kCopy, Mover::kShift, Mover::kRotate};

MoveCase draw_any(Random& random, Mover mover) {
  const Shape shape = random.pick(item_shapes());
  return draw_move(random, mover, shape, 1 + random.below(edge_lengths(shape).back() / 2));
}

MoveCase overlapping(MoveCase test_case) {
  test_case.overlaps = true;
  return test_case;
}

GPUEMIT_SUITE(MoveSweep);

TEST_P(MoveSweep, EveryCallAtEveryEdgeLength) {
  for (const Mover mover : kMovers) {
    for (const int64_t length : edge_lengths(GPUEMIT_INT32)) {
      if (!is_sampled(random(), 10)) continue;
      const Shape shape =
          random().pick(std::array{GPUEMIT_BIT, GPUEMIT_UINT8, GPUEMIT_UINT8, GPUEMIT_INT32});
      run(context(), draw_move(random(), mover, shape, length));
    }
  }
}

TEST_P(MoveSweep, OverlapsAtEveryEdgeLength) {
  for (const Mover mover : kSliders) {
    for (const int64_t length : edge_lengths(GPUEMIT_UINT8)) {
      for (const Shape shape : {GPUEMIT_BIT, GPUEMIT_UINT8}) {
        if (!is_sampled(random(), 10)) continue;
        run(context(), overlapping(draw_move(random(), mover, shape, length)));
      }
    }
  }
}

TEST_P(MoveSweep, OverlapsByEachMethod) {
  for (const char* method : {"move_by_copy", "slide"}) {
    with_method(method, [&](gpuemit_context forced) {
      for (int64_t round = 0; round < scaled(60, 6); ++round)
        run(forced, overlapping(draw_any(random(), kSliders.at(round % kSliders.size()))));
    });
  }
}

TEST_P(MoveSweep, EveryItemSizeInEveryCall) {
  for (const Shape shape : item_shapes()) {
    const int64_t length = edge_lengths(shape).back();
    for (const Mover mover : kMovers) {
      if (is_sampled(random(), 3)) run(context(), draw_move(random(), mover, shape, length));
    }
    for (const Mover mover : kSliders) {
      if (is_sampled(random(), 3))
        run(context(), overlapping(draw_move(random(), mover, shape, length)));
    }
  }
}

// The offsets of a shift's or a rotation's loads follow from the distance, which is drawn too.
TEST_P(MoveSweep, EveryPairOfByteAlignments) {
  for (const Mover mover : kSliders) {
    for (int64_t pair = 0; pair < 256; ++pair) {
      if (!is_sampled(random(), 24)) continue;
      MoveCase test_case =
          draw_move(random(), mover, GPUEMIT_UINT8, random().below(pair % 5 == 0 ? 50 : 70000));
      test_case.setup.input_place = {Memory::kSlice, pair / 16};
      test_case.setup.output_place = {Memory::kSlice, pair % 16};
      run(context(), test_case);
    }
  }
}

TEST_P(MoveSweep, OverlapsAtEveryPairOfByteAndBitAlignments) {
  for (const Shape shape : {GPUEMIT_UINT8, GPUEMIT_BIT}) {
    for (int64_t pair = 0; pair < 256; ++pair) {
      if (!is_sampled(random(), 16)) continue;
      MoveCase test_case =
          draw_move(random(), random().pick(kSliders), shape, random().below(100000));
      test_case.setup.output_place = {Memory::kSlice, pair % 16 + 16 * random().below(8)};
      test_case.by = pair / 16 + 16 * (random().below(4) - 2);
      run(context(), overlapping(test_case));
    }
  }
}

TEST_P(MoveSweep, FillEveryItemSizeAtEveryByteAlignment) {
  for (const int64_t size : {1, 2, 3, 4, 8, 12, 16, 129, 65536}) {
    for (int64_t byte = 0; byte < 16; ++byte) {
      if (!is_sampled(random(), 8)) continue;
      const Shape shape = records(size);
      MoveCase test_case =
          draw_move(random(), Mover::kFill, shape, 1 + random().below(3 + 70000 / size));
      test_case.setup.output_place = at_byte(random(), byte, shape);
      run(context(), test_case);
    }
  }
}

TEST_P(MoveSweep, BitsAtEveryOffset) {
  for (const Mover mover : kMovers) {
    for (int64_t bit = 0; bit < 32; ++bit) {
      if (!is_sampled(random(), 8)) continue;
      const int64_t length = random().below(random().chance(0.5) ? 70 : 70000);
      MoveCase test_case = draw_move(random(), mover, GPUEMIT_BIT, length);
      test_case.setup.output_place = {Memory::kSlice, bit + 32 * random().below(4)};
      run(context(), test_case);
    }
  }
}

TEST_P(MoveSweep, ShiftsAndRotationsByAnyNumber) {
  constexpr int64_t kLength = 9001;
  for (const Mover mover : {Mover::kShift, Mover::kRotate}) {
    for (const int64_t by : std::initializer_list<int64_t>{
             0, 1, -1, kLength / 2, -kLength / 2, kLength - 1, 1 - kLength, kLength, -kLength,
             kLength + 1, -kLength - 1, 7 * kLength + 3, int64_t{1} << 32, int64_t{1} << 61,
             INT64_MAX, INT64_MIN}) {
      for (const bool in_place : {false, true}) {
        if (!is_sampled(random(), 2)) continue;
        const Shape shape =
            random().pick(std::array{Shape(GPUEMIT_BIT), Shape(GPUEMIT_INT64), records(3)});
        MoveCase test_case = draw_move(random(), mover, shape, kLength);
        test_case.by = by;
        test_case.overlaps = in_place;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(MoveSweep, AShortOutputHoldsTheFirstItems) {
  for (const Mover mover :
       {Mover::kFill, Mover::kCopy, Mover::kShift, Mover::kRotate, Mover::kGather}) {
    for (int64_t round = 0; round < scaled(16, 3); ++round) {
      MoveCase test_case = draw_any(random(), mover);
      test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

TEST_P(MoveSweep, OneIndexOutOfRangeAnywhere) {
  for (const Mover mover : {Mover::kGather, Mover::kScatter}) {
    for (int64_t round = 0; round < scaled(30, 6); ++round) {
      MoveCase test_case = draw_any(random(), mover);
      test_case.spoiled = true;
      if (random().chance(0.3)) test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

TEST_P(MoveSweep, EveryKindOfMemory) {
  for (const Memory memory : kMemories) {
    for (const Mover mover : kMovers) {
      for (const auto place : kPlacesOfSetup) {
        if (!is_sampled(random(), 6)) continue;
        MoveCase test_case = draw_any(random(), mover);
        (test_case.setup.*place).memory = memory;
        run(context(), test_case);
      }
    }
    for (const Mover mover : kSliders) {
      MoveCase test_case = draw_any(random(), mover);
      test_case.setup.output_place.memory = memory;
      run(context(), overlapping(test_case));
    }
  }
}

TEST_P(MoveSweep, LengthsOnTheDeviceFarBelowTheCapacity) {
  for (const int64_t length : {0, 1, 300, 20000}) {
    for (const Mover mover : kMovers) {
      run(context(),
          {.setup = mostly_empty(random(), GPUEMIT_INT16, length), .mover = mover, .by = 7});
    }
    for (const Mover mover : kSliders) {
      run(context(), overlapping({.setup = mostly_empty(random(), GPUEMIT_INT16, length),
                                  .mover = mover,
                                  .by = random().chance(0.5) ? 1001 : -1001}));
    }
  }
}

TEST_P(MoveSweep, MoreTilesThanRunAtOnce) {
  const int64_t bytes = scaled(40000003, 400003);
  const auto large = [&](Mover mover, Shape shape, int64_t by) {
    return MoveCase{.setup = {.seed = random().bits(),
                              .shape = shape,
                              .length = bytes / shape.item_bytes(),
                              .output_place = {Memory::kSlice, 3}},
                    .mover = mover,
                    .by = by};
  };
  run(context(), large(Mover::kRotate, GPUEMIT_UINT8, 12345));
  run(context(), large(Mover::kFill, records(12), 0));
  run(context(), large(Mover::kGather, records(16), 0));
  run(context(), large(Mover::kScatter, records(16), 0));
  run(context(), overlapping(large(Mover::kShift, GPUEMIT_INT32, -1)));
  run(context(), overlapping(large(Mover::kRotate, GPUEMIT_UINT8, bytes / 3)));
  run(context(), overlapping(large(Mover::kShift, GPUEMIT_BIT, 3)));
}

}  // namespace
}  // namespace gpuemit::test
