// Seeded sweeps of the conditional writes over sizes, lengths, alignments, densities and aliasing.
#include <algorithm>
#include <vector>

#include "support/fixture.hpp"
#include "support/where_case.hpp"

namespace gpuemit::test {
namespace {

WhereCase draw_any(Random& random, Writer writer) {
  const Shape shape = random.pick(item_shapes());
  return draw_where(random, writer, shape, random.below(edge_lengths(shape).back() / 2));
}

WhereCase draw_aligned(Random& random, Writer writer, gpuemit_type tested, gpuemit_type type,
                       int64_t length) {
  WhereCase test_case = draw_where(random, writer, type, length);
  test_case.setup.input_place = test_case.setup.control_place = {};
  test_case.setup.output_place = {Memory::kDevice};
  test_case.mask_type = tested;
  test_case.source =
      tested == GPUEMIT_BIT || random.chance(0.5) ? Source::kMask : Source::kOtherColumn;
  if (random.chance(0.2)) test_case.room = Room::kShort;
  return test_case;
}

GPUEMIT_SUITE(WhereSweep);

TEST_P(WhereSweep, EveryCallAtEveryEdgeLength) {
  for (const Writer writer : kWriters) {
    for (const int64_t length : edge_lengths(GPUEMIT_INT64)) {
      if (!is_sampled(random(), 8)) continue;
      const gpuemit_type type = random().pick(kTypes);
      run(context(), draw_where(random(), writer, type, length));
    }
  }
}

TEST_P(WhereSweep, EveryItemSizeInEveryCall) {
  for (const Writer writer : kWriters) {
    for (const Shape shape : item_shapes()) {
      if (!is_sampled(random(), 2)) continue;
      WhereCase test_case = draw_where(random(), writer, shape, edge_lengths(shape).back());
      test_case.pattern = {0.5, Pattern::kClustered};
      run(context(), test_case);
    }
  }
}

TEST_P(WhereSweep, EveryCallAtEveryDensity) {
  std::vector<Pattern> all = patterns();
  all.insert(all.end(), {{0.25}, {0.99}, {0.9999}, {1, Pattern::kHalfSparse}});
  for (const Writer writer : kWriters) {
    for (const Pattern pattern : all) {
      for (const Shape shape :
           {Shape(GPUEMIT_UINT8), Shape(GPUEMIT_INT32), random().pick(item_shapes())}) {
        if (!is_sampled(random(), 8)) continue;
        WhereCase test_case = draw_where(random(), writer, shape, edge_lengths(shape).back() / 2);
        test_case.pattern = pattern;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(WhereSweep, EveryPairOfByteAlignments) {
  for (const Writer writer : {Writer::kFill, Writer::kCopy, Writer::kUnpack}) {
    for (int64_t pair = 0; pair < 256; ++pair) {
      if (!is_sampled(random(), 24)) continue;
      const Shape shape = records(random().pick(std::array{1, 1, 1, 2, 4, 8}));
      const bool both = writer == Writer::kFill && random().chance(0.3);
      WhereCase test_case =
          draw_where(random(), both ? Writer::kFillBoth : writer, shape, random().below(20000));
      test_case.source = Source::kMask;
      test_case.mask_type = GPUEMIT_UINT8;
      test_case.setup.output_place = at_byte(random(), pair % 16, shape);
      test_case.setup.control_place = at_byte(random(), pair / 16, test_case.mask_type);
      test_case.setup.input_place = at_byte(random(), (pair / 16 + pair) % 16, shape);
      run(context(), test_case);
    }
  }
}

// On a GPU, each pair of sizes has a kernel of its own for aligned columns.
TEST_P(WhereSweep, AlignedWordsUnderEverySizeOfTest) {
  constexpr std::array kSizes{GPUEMIT_BIT, GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32,
                              GPUEMIT_INT64};
  for (const Writer writer : kWriters) {
    for (const gpuemit_type tested : kSizes) {
      for (const gpuemit_type type : kSizes) {
        for (const int64_t most : {100, 70000}) {
          if (!is_sampled(random(), 6)) continue;
          run(context(), draw_aligned(random(), writer, tested, type, random().below(most)));
        }
      }
    }
  }
}

TEST_P(WhereSweep, BitsAtEveryOffset) {
  for (const Writer writer : kWriters) {
    for (int64_t bit = 0; bit < 32; ++bit) {
      if (!is_sampled(random(), 8)) continue;
      const int64_t length = random().below(bit % 2 == 0 ? 70 : 70000);
      WhereCase test_case = draw_where(random(), writer, GPUEMIT_BIT, length);
      test_case.setup.output_place = {Memory::kSlice, bit + 32 * random().below(4)};
      run(context(), test_case);
    }
  }
}

TEST_P(WhereSweep, TheConditionMayReadTheOutput) {
  for (const Writer writer : kWriters) {
    for (const Shape shape : {Shape(GPUEMIT_BIT), Shape(GPUEMIT_UINT8), Shape(GPUEMIT_FLOAT32),
                              Shape(GPUEMIT_INT64), records(3), records(129)}) {
      for (const Source source : own_sources(shape)) {
        if (!is_sampled(random(), 3)) continue;
        for (const int64_t length : {edge_lengths(shape).back(), edge_lengths(shape).back() / 12}) {
          WhereCase test_case = draw_where(random(), writer, shape, length);
          test_case.pattern = {random().pick(std::array{0.05, 0.5, 0.95})};
          test_case.source = source;
          run(context(), test_case);
        }
      }
    }
  }
}

TEST_P(WhereSweep, ShortOutputsAndTooFewItemsToUnpack) {
  for (const Writer writer : {Writer::kMask, Writer::kFillBoth, Writer::kUnpack}) {
    for (int64_t round = 0; round < scaled(30, 5); ++round) {
      WhereCase test_case = draw_any(random(), writer);
      test_case.room = Room::kShort;
      run(context(), test_case);
    }
  }
}

TEST_P(WhereSweep, EveryKindOfMemory) {
  for (const Writer writer : kWriters) {
    for (const Memory memory : kMemories) {
      for (const auto place : kPlacesOfSetup) {
        if (!is_sampled(random(), 5)) continue;
        WhereCase test_case = draw_any(random(), writer);
        (test_case.setup.*place).memory = memory;
        if (random().chance(0.2)) test_case.room = Room::kShort;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(WhereSweep, LengthsOnTheDeviceFarBelowTheCapacity) {
  for (const Writer writer : kWriters) {
    for (const int64_t length : {0, 1, 300, 20000}) {
      run(context(), {.setup = mostly_empty(random(), GPUEMIT_INT16, length), .writer = writer});
    }
  }
}

TEST_P(WhereSweep, MoreTilesThanRunAtOnce) {
  const auto run_large = [&](Writer writer, gpuemit_type type, Pattern pattern, Source source) {
    const int64_t length = scaled(40000000, 400000) / std::max(facts(type).bytes, 4) + 1;
    run(context(), {.setup = {.seed = random().bits(), .shape = type, .length = length},
                    .writer = writer,
                    .pattern = pattern,
                    .source = source});
  };
  run_large(Writer::kCopy, GPUEMIT_INT32, {0.9, Pattern::kHalfSparse}, Source::kMask);
  run_large(Writer::kMerge, GPUEMIT_INT32, {0.5, Pattern::kClustered}, Source::kMask);
  run_large(Writer::kUnpack, GPUEMIT_INT64, {0.5, Pattern::kClustered}, Source::kOwnValue);
  run_large(Writer::kFill, GPUEMIT_INT64, {0.5, Pattern::kPeriodic}, Source::kOwnChanges);
  run_large(Writer::kMask, GPUEMIT_BIT, {0.5, Pattern::kClustered}, Source::kOwnChanges);
}

}  // namespace
}  // namespace gpuemit::test
