// Seeded sweeps of the emission calls over sizes, lengths, counts, modes and memories.
#include "support/emission_case.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

int64_t longest_for(Emitter emitter, Shape shape, Spread spread) {
  return edge_lengths(load_of(emitter, shape, spread)).back();
}

// Long enough for several tiles, and short enough to run by the hundred.
EmissionCase draw_medium(Random& random, Emitter emitter, Shape shape, Spread spread) {
  const int64_t length = 1 + random.below(longest_for(emitter, shape, spread) / 2);
  return draw_emission(random, emitter, shape, spread, length);
}

EmissionCase draw_any(Random& random, Emitter emitter) {
  const Shape shape = random.pick(item_shapes());
  const Spread spread = random.pick(kSpreads);
  EmissionCase test_case = draw_medium(random, emitter, shape, spread);
  test_case.flags = random.pick(kFlagSets);
  return test_case;
}

GPUEMIT_SUITE(EmissionSweep);

TEST_P(EmissionSweep, EveryCallAtEveryEdgeLength) {
  for (const Emitter emitter : kEmitters) {
    for (const int64_t length : edge_lengths(GPUEMIT_INT32)) {
      if (!is_sampled(random(), 10)) continue;
      const Shape shape = random().pick(std::array{GPUEMIT_BIT, GPUEMIT_UINT8, GPUEMIT_INT32});
      const Spread spread = length < 10000 ? Spread::kUpTo16 : Spread::kUpTo3;
      EmissionCase test_case = draw_emission(random(), emitter, shape, spread, length);
      test_case.huge = 16;
      run(context(), test_case);
    }
  }
}

TEST_P(EmissionSweep, OneHugeCountAtEveryEdgeLength) {
  for (const int64_t count : edge_lengths(GPUEMIT_INT32)) {
    if (count == 0 || !is_sampled(random(), 4)) continue;
    const Emitter emitter = random().pick(kEmitters);
    EmissionCase test_case =
        draw_emission(random(), emitter, GPUEMIT_INT32, Spread::kHugeMiddle, 3);
    test_case.huge = count;
    run(context(), test_case);
  }
}

TEST_P(EmissionSweep, EveryCallWithEverySpreadOfCounts) {
  for (const Emitter emitter : kEmitters) {
    for (const Spread spread : kSpreads) {
      for (const Shape shape : {GPUEMIT_UINT8, GPUEMIT_FLOAT32}) {
        if (!is_sampled(random(), 6)) continue;
        const int64_t length = longest_for(emitter, shape, spread);
        run(context(), draw_emission(random(), emitter, shape, spread, length));
      }
    }
  }
}

TEST_P(EmissionSweep, EveryItemSizeInEveryCall) {
  for (const Emitter emitter : kItemEmitters) {
    for (const Shape shape : item_shapes()) {
      for (const Spread spread : {Spread::kUpTo3, Spread::kUpTo16, Spread::kFewHuge}) {
        if (!is_sampled(random(), 6)) continue;
        run(context(), draw_medium(random(), emitter, shape, spread));
      }
    }
  }
}

TEST_P(EmissionSweep, EveryCallInEveryMode) {
  for (const Emitter emitter : kEmitters) {
    for (const int32_t flags : kFlagSets) {
      for (const Room room : {Room::kExact, Room::kShort, Room::kShort, Room::kShort}) {
        if (!is_sampled(random(), 4)) continue;
        EmissionCase test_case = draw_any(random(), emitter);
        test_case.flags = flags;
        test_case.room = room;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(EmissionSweep, EveryByteAndBitAlignment) {
  for (const Emitter emitter : kItemEmitters) {
    for (const Shape shape : {Shape(GPUEMIT_BIT), records(1), records(4)}) {
      for (int64_t byte = 0; byte < 16; ++byte) {
        if (!is_sampled(random(), 10)) continue;
        const Spread spread = random().pick(std::array{Spread::kUpTo3, Spread::kUpTo64});
        EmissionCase test_case =
            draw_emission(random(), emitter, shape, spread, random().below(1500));
        test_case.setup.input_place = at_byte(random(), random().below(16), shape);
        test_case.setup.output_place = at_byte(random(), byte, shape);
        test_case.flags = random().chance(0.3) ? GPUEMIT_APPEND : 0;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(EmissionSweep, EveryKindOfMemory) {
  for (const Emitter emitter : kEmitters) {
    for (const Memory memory : kMemories) {
      for (const auto place : kPlacesOfSetup) {
        if (!is_sampled(random(), 5)) continue;
        EmissionCase test_case = draw_any(random(), emitter);
        (test_case.setup.*place).memory = memory;
        if (random().chance(0.3)) test_case.room = Room::kShort;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(EmissionSweep, LengthsOnTheDeviceFarBelowTheCapacity) {
  for (const Emitter emitter : kEmitters) {
    for (const int64_t length : {0, 1, 300, 5000}) {
      EmissionCase test_case =
          draw_emission(random(), emitter, GPUEMIT_INT16, Spread::kUpTo3, length);
      test_case.setup = mostly_empty(random(), GPUEMIT_INT16, length);
      test_case.flags = random().pick(kFlagSets);
      run(context(), test_case);
    }
  }
}

TEST_P(EmissionSweep, OneInvalidCountOrRangeAnywhere) {
  for (const Emitter emitter : kEmitters) {
    for (int64_t round = 0; round < scaled(20, 4); ++round) {
      EmissionCase test_case = draw_any(random(), emitter);
      test_case.spoiled = true;
      if (random().chance(0.3)) test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

TEST_P(EmissionSweep, MoreTilesThanRunAtOnce) {
  struct Case {
    Emitter emitter;
    Shape shape;
    Spread spread;
    int64_t length;
  };
  for (const Case& large : {Case{Emitter::kRepeat, GPUEMIT_INT32, Spread::kUpTo16, 1250000},
                            Case{Emitter::kRepeat, GPUEMIT_UINT8, Spread::kUpTo1, 6000000},
                            Case{Emitter::kOffsets, GPUEMIT_INT32, Spread::kUpTo3, 4000000},
                            Case{Emitter::kExpand, GPUEMIT_INT32, Spread::kPowerLaw, 200000},
                            Case{Emitter::kSlotMajorSlots, GPUEMIT_INT16, Spread::kUpTo3, 2000000},
                            Case{Emitter::kLooseRanges, GPUEMIT_UINT8, Spread::kUpTo64, 500000}}) {
    const int64_t length = large.length / scaled(1, 100) + 1;
    run(context(), {.setup = {.seed = random().bits(), .shape = large.shape, .length = length},
                    .emitter = large.emitter,
                    .spread = large.spread,
                    .huge = length});
  }
}

// On a GPU, over 2^20 counts are summed in groups of tiles.
TEST_P(EmissionSweep, RepeatAroundAMillionCounts) {
  for (const Spread spread :
       {Spread::kUpTo1, Spread::kRunsOfZeros, Spread::kHugeFirst, Spread::kHugeLast}) {
    for (const int64_t past : {0, 1, 9000}) {
      if (!is_sampled(random(), 4)) continue;
      const Shape shape = random().pick(std::array{records(1), records(3), Shape(GPUEMIT_INT16)});
      EmissionCase test_case =
          draw_emission(random(), Emitter::kRepeat, shape, spread, scaled(1 << 20, 1 << 14) + past);
      test_case.flags = random().pick(kFlagSets);
      if (random().chance(0.3)) test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

// On a GPU, from 2^20 words whose counts are all low are staged by warps.
TEST_P(EmissionSweep, RepeatOfManyWordsByLowCounts) {
  for (const Shape shape : {GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32, GPUEMIT_INT64}) {
    for (const Spread spread : {Spread::kUpTo1, Spread::kUpTo3, Spread::kUpTo16}) {
      if (spread == Spread::kUpTo16 && shape.item_bytes() > 1) continue;
      for (const Room room : {Room::kExact, Room::kShort}) {
        if (!is_sampled(random(), 4)) continue;
        const int64_t length = scaled(1 << 20, 1 << 14) + random().below(scaled(1 << 21, 1000));
        EmissionCase test_case = draw_emission(random(), Emitter::kRepeat, shape, spread, length);
        test_case.flags = random().pick(kFlagSets);
        test_case.room = room;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(EmissionSweep, TenMillionAmongAMillionZeros) {
  run(context(), {.setup = {.length = scaled(1000001, 10001)},
                  .spread = Spread::kHugeMiddle,
                  .huge = scaled(10000000, 100000)});
}

}  // namespace
}  // namespace gpuemit::test
