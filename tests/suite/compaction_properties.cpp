// Seeded sweeps of the compaction calls over sizes, lengths, alignments, densities and conditions.
#include <algorithm>
#include <vector>

#include "support/fixture.hpp"
#include "support/trial.hpp"

namespace gpuemit::test {
namespace {

std::vector<Shape> draw_shapes(Random& random, int64_t columns) {
  std::vector<Shape> shapes;
  while (std::ssize(shapes) < columns) {
    const Shape shape = random.pick(item_shapes());
    if (shape.item_bytes() < 1024) shapes.push_back(shape);
  }
  return shapes;
}

Trial draw_columns(Random& random, Operation operation) {
  std::vector<Shape> shapes = draw_shapes(random, 2 + random.below(7));
  return draw_trial(random, operation, std::move(shapes), draw_length(random, records(24)));
}

Trial draw_single(Random& random, Operation operation) {
  const Shape shape = random.pick(item_shapes());
  return draw_trial(random, operation, {shape}, draw_length(random, shape));
}

Trial draw_indices(Random& random) {
  const gpuemit_type type = random.pick(kIntegerTypes);
  const auto fitting = static_cast<int64_t>(std::min<Exact>(facts(type).highest, kMostItems));
  return draw_trial(random, Operation::kIndices, {type},
                    std::min(draw_length(random, type), fitting));
}

Trial with_flags_and_room(Random& random, Trial trial) {
  if (trial.operation != Operation::kAppend) trial.flags = random.pick(kFlagSets);
  if (random.chance(0.3)) trial.room = Room::kShort;
  return trial;
}

GPUEMIT_SUITE(Sweep);

TEST_P(Sweep, EveryItemSizeAtEveryEdgeLength) {
  for (const Shape shape : item_shapes()) {
    for (const int64_t length : edge_lengths(shape)) {
      if (!is_sampled(random(), 12)) continue;
      run(context(), draw_trial(random(), Operation::kCompact, {shape}, length));
    }
  }
}

TEST_P(Sweep, EveryItemSizeAtEveryDensity) {
  for (const Shape shape : item_shapes()) {
    for (const Pattern pattern : patterns()) {
      if (!is_sampled(random(), 4)) continue;
      Trial trial = draw_trial(random(), Operation::kCompact, {shape}, edge_lengths(shape).back());
      trial.pattern = pattern;
      run(context(), trial);
    }
  }
}

TEST_P(Sweep, EveryItemSizeInEveryMode) {
  for (const Shape shape : item_shapes()) {
    for (const int32_t flags : kFlagSets) {
      for (const Room room : {Room::kExact, Room::kShort}) {
        if (!is_sampled(random(), 3)) continue;
        Trial trial =
            draw_trial(random(), Operation::kCompact, {shape}, edge_lengths(shape).back());
        trial.pattern = {0.6};
        trial.flags = flags;
        trial.room = room;
        run(context(), trial);
      }
    }
  }
}

TEST_P(Sweep, EveryPairOfByteAlignments) {
  for (const Shape shape : {records(1), records(2), records(4), records(8), Shape(GPUEMIT_BIT)}) {
    for (int64_t pair = 0; pair < 256; ++pair) {
      if (!is_sampled(random(), 32)) continue;
      Trial trial = draw_trial(random(), Operation::kCompact, {shape}, random().below(20000));
      trial.input_place = at_byte(random(), pair / 16, shape);
      trial.output_place = at_byte(random(), pair % 16, shape);
      trial.mask_place = at_byte(random(), (pair / 16 + pair) % 16, trial.mask_type);
      run(context(), trial);
    }
  }
}

TEST_P(Sweep, EveryItemSizeAtEveryByteAlignment) {
  for (const int64_t size : {3, 12, 16, 24, 129, 4096, 65536}) {
    for (int64_t offset = 0; offset < 16; ++offset) {
      if (!is_sampled(random(), 8)) continue;
      Trial trial = draw_trial(random(), Operation::kCompact, {records(size)}, 3 + 200000 / size);
      trial.pattern = {0.7};
      trial.input_place = {Memory::kDevice, offset};
      trial.output_place = {Memory::kDevice, (5 * offset + size) % 16};
      run(context(), trial);
    }
  }
}

TEST_P(Sweep, EveryTypeOfConditionColumn) {
  for (const gpuemit_type type : kTypes) {
    for (const Source source : {Source::kMask, Source::kOtherColumn, Source::kOwnValue}) {
      if (type == GPUEMIT_BIT && source != Source::kMask) continue;
      for (int64_t round = 0; round < scaled(16, 1); ++round) {
        const Shape shape = source == Source::kOwnValue ? type : draw_shapes(random(), 1)[0];
        Trial trial =
            draw_trial(random(), Operation::kCompact, {shape}, draw_length(random(), shape));
        trial.source = source;
        trial.mask_type = type;
        trial.mask_place.offset = round;
        run(context(), with_flags_and_room(random(), trial));
      }
    }
  }
}

TEST_P(Sweep, ComparisonOnTheDataInEveryMode) {
  for (const gpuemit_type type : {GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32, GPUEMIT_INT64}) {
    for (int64_t round = 0; round < scaled(80, 5); ++round) {
      const int64_t length = round < 5 ? edge_lengths(type).back() : draw_length(random(), type);
      Trial trial = draw_trial(random(), Operation::kCompact, {type}, length);
      trial.source = Source::kOwnValue;
      if (round % 5 == 4) {
        trial.in_place = InPlace::kAll;
      } else {
        trial.flags = kFlagSets.at(round % 5);
      }
      run(context(), trial);
    }
  }
}

TEST_P(Sweep, EveryCombinationOfMemories) {
  for (const Memory from : kMemories) {
    for (const Memory mask : kMemories) {
      for (const Memory to : kMemories) {
        if (!is_sampled(random(), 5)) continue;
        Trial trial = draw_single(random(), Operation::kCompact);
        trial.input_place.memory = from;
        trial.mask_place.memory = mask;
        trial.output_place.memory = to;
        run(context(), with_flags_and_room(random(), trial));
      }
    }
  }
}

TEST_P(Sweep, Columns) {
  for (int64_t round = 0; round < scaled(200, 12); ++round) {
    run(context(), with_flags_and_room(random(), draw_columns(random(), Operation::kCompact)));
  }
}

TEST_P(Sweep, Partition) {
  for (int64_t round = 0; round < scaled(300, 20); ++round) {
    run(context(), with_flags_and_room(random(), draw_single(random(), Operation::kPartition)));
  }
}

TEST_P(Sweep, Indices) {
  for (int64_t round = 0; round < scaled(400, 24); ++round) {
    run(context(), with_flags_and_room(random(), draw_indices(random())));
  }
}

TEST_P(Sweep, Append) {
  for (int64_t round = 0; round < scaled(250, 16); ++round) {
    run(context(), with_flags_and_room(random(), draw_single(random(), Operation::kAppend)));
  }
}

TEST_P(Sweep, AppendColumns) {
  for (int64_t round = 0; round < scaled(80, 6); ++round) {
    run(context(), with_flags_and_room(random(), draw_columns(random(), Operation::kAppend)));
  }
}

TEST_P(Sweep, InPlace) {
  for (const Shape shape : item_shapes()) {
    for (int64_t round = 0; round < scaled(24, 2); ++round) {
      const int64_t length = round < 4 ? edge_lengths(shape).back() : draw_length(random(), shape);
      Trial trial = draw_trial(random(), Operation::kCompact, {shape}, length);
      trial.in_place = InPlace::kAll;
      if (round % 2 == 0) trial.pattern = {0.95};
      if (round % 3 == 1) trial.flags = GPUEMIT_UNORDERED;
      run(context(), trial);
    }
  }
}

TEST_P(Sweep, ColumnsInPlace) {
  for (int64_t round = 0; round < scaled(150, 10); ++round) {
    Trial trial = with_flags_and_room(random(), draw_columns(random(), Operation::kCompact));
    trial.flags &= ~GPUEMIT_APPEND;
    trial.in_place = round % 3 == 0 ? InPlace::kAll : InPlace::kEveryOther;
    run(context(), trial);
  }
}

TEST_P(Sweep, ManyColumns) {
  for (int64_t round = 0; round < scaled(8, 2); ++round) {
    const Operation operation = round % 4 == 3 ? Operation::kAppend : Operation::kCompact;
    Trial trial =
        draw_trial(random(), operation, draw_shapes(random(), 101 + 7 * round), scaled(5000, 300));
    trial.input_place.memory = trial.output_place.memory = Memory::kSlice;
    trial = with_flags_and_room(random(), trial);
    if (round % 4 == 1) {
      trial.flags = 0;
      trial.in_place = InPlace::kEveryOther;
    }
    run(context(), trial);
  }
}

TEST_P(Sweep, MostColumns) {
  for (const Operation operation : {Operation::kCompact, Operation::kAppend}) {
    run(context(), {.operation = operation,
                    .shapes = draw_shapes(random(), scaled(1024, 130)),
                    .length = 70,
                    .output_place = {Memory::kCreated}});
  }
}

TEST_P(Sweep, LengthsFarBelowCapacities) {
  for (int64_t round = 0; round < scaled(40, 4); ++round) {
    const Shape shape = random().pick(kTypes);
    Trial trial = draw_trial(random(), Operation::kCompact, {shape}, random().below(3000));
    trial.spare = scaled(500000, 100000);
    run(context(), with_flags_and_room(random(), trial));
  }
}

// A GPU packs these by the byte or the word where many are kept, unless one test chooses them.
TEST_P(Sweep, SmallRecordsOfEverySize) {
  for (int64_t size = 2; size <= 64; size += size < 20 ? 1 : 4) {
    for (const Operation operation : {Operation::kCompact, Operation::kPartition}) {
      Trial trial = draw_trial(random(), operation, {records(size)},
                               random().below(scaled(300000, 30000) / size));
      trial.pattern = {operation == Operation::kCompact ? 0.9 : 0.4};
      trial.source = Source::kTwoTerms;
      if (size > 4 && random().chance(0.7))
        trial.input_place = trial.output_place = {Memory::kSlice, 1};
      run(context(), with_flags_and_room(random(), trial));
    }
  }
}

TEST_P(Sweep, ThreadCounts) {
  for (const int64_t threads : {1, 2, 3, 7, 64}) {
    SCOPED_TRACE(testing::Message() << threads << " threads");
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, threads));
    for (int64_t round = 0; round < (on_gpu() ? 1 : 4); ++round) {
      const Operation operation = round % 4 == 2 ? Operation::kPartition : Operation::kCompact;
      Trial trial = draw_trial(random(), operation, draw_shapes(random(), 1), 0);
      trial.length = scaled(2000000, 300000) / std::max<int64_t>(trial.shapes[0].item_bytes(), 2);
      if (on_gpu()) trial.input_place.memory = trial.output_place.memory = Memory::kPageable;
      if (round % 2 == 1) {
        trial.in_place = InPlace::kAll;
      } else {
        trial = with_flags_and_room(random(), trial);
      }
      run(context(), trial);
    }
  }
}

// More tiles than a GPU has resident blocks. Under a sanitizer only 8-byte items keep that size, so
// that it still sees blocks reuse their shared memory.
int64_t large_length(Shape shape) {
  constexpr int64_t kBytes = 40000000;
  const int64_t bytes = shape.item_bytes() == 8 ? kBytes : scaled(kBytes, 1000000);
  return bytes / shape.item_bytes() + 3;
}

// The CPU streams these, by whole lines.
TEST_P(Sweep, OutputsLargerThanACache) {
  const int64_t bytes = is_gpu(context()) ? scaled(34000000, 100000) : 34000000;
  for (const int64_t size : {1, 2, 4, 8}) {
    run(context(), {.seed = random().bits(),
                    .operation = size == 4 ? Operation::kPartition : Operation::kCompact,
                    .shapes = {records(size)},
                    .length = bytes / (size + 1),
                    .pattern = {0.7, size == 2 ? Pattern::kHalfSparse : Pattern::kScattered},
                    .room = size == 8 ? Room::kShort : Room::kExact,
                    .output_place = {Memory::kPageable, 2 * size + 3}});
  }
}

// A lone thread has short tiles, so at low densities a streamed run may not fill one line.
TEST_P(Sweep, ShortRunsOfAnOutputLargerThanACache) {
  const int64_t bytes = is_gpu(context()) ? scaled(34000000, 100000) : 34000000;
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 1));
  for (const int64_t size : {1, 2, 4, 8}) {
    const double density = 0.005 * static_cast<double>(size);
    run(context(), {.seed = random().bits(),
                    .shapes = {records(size)},
                    .length = bytes / (size + 1),
                    .pattern = {density, size == 2 ? Pattern::kClustered : Pattern::kScattered},
                    .mask_type = GPUEMIT_UINT8,
                    .room = Room::kExact,
                    .output_place = {Memory::kPageable, 2 * size + 3}});
  }
}

GPUEMIT_SUITE(Large);

TEST_P(Large, ByMask) {
  for (const Shape shape : {Shape(GPUEMIT_BIT), records(1), Shape(GPUEMIT_INT64), records(129)}) {
    for (const InPlace in_place : {InPlace::kNone, InPlace::kAll}) {
      const bool sparse = in_place == InPlace::kNone;
      run(context(), {.seed = random().bits(),
                      .shapes = {shape},
                      .length = large_length(shape),
                      .pattern = sparse ? Pattern{0.1, Pattern::kClustered} : Pattern{0.97},
                      .mask_type = sparse ? GPUEMIT_BIT : GPUEMIT_UINT8,
                      .in_place = in_place,
                      .room = Room::kExact,
                      .input_place = {Memory::kSlice, 3}});
    }
  }
}

// A GPU samples such a mask, and hands a sparse one to another kernel.
TEST_P(Large, ByASparseMask) {
  for (const double density : {0.0001, 0.01}) {
    run(context(), {.seed = random().bits(),
                    .shapes = {GPUEMIT_INT64},
                    .length = scaled(9000001, 900001),
                    .pattern = {density},
                    .mask_type = GPUEMIT_BIT,
                    .flags = GPUEMIT_APPEND,
                    .room = Room::kExact,
                    .input_place = {Memory::kSlice, 1, true, 9000000},
                    .mask_place = {Memory::kSlice, 5, true, 9000000}});
  }
}

TEST_P(Large, ByComparisonOnTheData) {
  for (const Shape shape : {GPUEMIT_INT8, GPUEMIT_INT32, GPUEMIT_FLOAT64}) {
    for (const InPlace in_place : {InPlace::kNone, InPlace::kAll}) {
      run(context(), {.seed = random().bits(),
                      .shapes = {shape},
                      .length = large_length(shape),
                      .pattern = {in_place == InPlace::kNone ? 0.5 : 0.97},
                      .source = Source::kOwnValue,
                      .flags = in_place == InPlace::kNone ? GPUEMIT_APPEND : 0,
                      .in_place = in_place,
                      .room = Room::kExact});
    }
  }
}

TEST_P(Large, Unordered) {
  for (const Source source : {Source::kMask, Source::kOwnValue}) {
    run(context(), {.seed = random().bits(),
                    .shapes = {GPUEMIT_INT64},
                    .length = large_length(GPUEMIT_INT64),
                    .pattern = {0.1},
                    .source = source,
                    .flags = GPUEMIT_APPEND | GPUEMIT_UNORDERED,
                    .room = Room::kExact});
  }
}

// A GPU's tiles then change size with the density.
TEST_P(Large, UnorderedWhereSomePartsAreDense) {
  run(context(), {.seed = random().bits(),
                  .shapes = {records(256)},
                  .length = is_gpu(context()) ? scaled(900001, 3001) : 3001,
                  .pattern = {0.6, Pattern::kHalfSparse},
                  .flags = GPUEMIT_UNORDERED,
                  .room = Room::kExact});
}

TEST_P(Large, OtherCalls) {
  for (const Operation operation :
       {Operation::kPartition, Operation::kIndices, Operation::kAppend}) {
    run(context(), {.seed = random().bits(),
                    .operation = operation,
                    .length = large_length(GPUEMIT_INT32),
                    .room = Room::kExact,
                    .output_place = {Memory::kSlice, 1}});
  }
}

TEST_P(Large, IndicesOfAByteMask) {
  constexpr int64_t kSpare = 13 << 20;  // A GPU then takes its kernel for long masks.
  int turn = 0;
  for (const Pattern pattern : {Pattern{0.0001}, Pattern{0.03}, Pattern{0.5}, Pattern{1},
                                Pattern{0.1, Pattern::kClustered}}) {
    ++turn;
    run(context(), {.seed = random().bits(),
                    .operation = Operation::kIndices,
                    .shapes = {turn % 2 == 0 ? GPUEMIT_INT32 : GPUEMIT_UINT64},
                    .length = scaled(turn == 3 ? 20000000 : 1000000, 200000) + turn,
                    .pattern = pattern,
                    .flags = turn == 3 ? GPUEMIT_APPEND | GPUEMIT_UNORDERED : 0,
                    .room = turn % 2 == 0 ? Room::kShort : Room::kExact,
                    .mask_place = {Memory::kSlice, int64_t{3} * turn, true, kSpare},
                    .output_place = {Memory::kSlice, turn}});
  }
}

TEST_P(Large, InPlaceAndPartitionByTwoTerms) {
  constexpr int64_t kOnePassBytes = (4 << 20) + 1000;  // A GPU then makes a mask first.
  for (const Shape shape : {GPUEMIT_INT8, GPUEMIT_INT16, GPUEMIT_INT32, GPUEMIT_INT64}) {
    for (const Operation operation : {Operation::kCompact, Operation::kPartition}) {
      run(context(), {.seed = random().bits(),
                      .operation = operation,
                      .shapes = {shape},
                      .length = kOnePassBytes / shape.item_bytes() + 1,
                      .source = Source::kTwoTerms,
                      .mask_type = random().pick(kTypes),
                      .in_place = operation == Operation::kCompact ? InPlace::kAll : InPlace::kNone,
                      .room = Room::kExact,
                      .mask_place = {Memory::kSlice, 5}});
    }
  }
}

TEST_P(Large, ColumnsSomeInPlace) {
  run(context(), {.seed = random().bits(),
                  .shapes = {GPUEMIT_INT32, GPUEMIT_BIT, records(3), GPUEMIT_UINT16},
                  .length = large_length(records(10)),
                  .pattern = {0.9},
                  .source = Source::kOwnValue,
                  .in_place = InPlace::kEveryOther});
}

TEST_P(Large, HostMemory) {
  for (const Memory memory : {Memory::kPageable, Memory::kPinned}) {
    run(context(), {.seed = random().bits(),
                    .shapes = {records(12)},
                    .length = large_length(records(12)),
                    .flags = GPUEMIT_APPEND,
                    .room = Room::kExact,
                    .input_place = {memory, 1},
                    .mask_place = {memory, 2},
                    .output_place = {memory, 3}});
  }
}

}  // namespace
}  // namespace gpuemit::test
