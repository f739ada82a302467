// Seeded sweeps of the compaction calls over sizes, lengths, alignments, densities and conditions.
#include <algorithm>
#include <vector>

#include "support/compaction_case.hpp"
#include "support/fixture.hpp"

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

CompactionCase draw_columns(Random& random, Operation operation) {
  std::vector<Shape> shapes = draw_shapes(random, 2 + random.below(7));
  return draw_case(random, operation, std::move(shapes), draw_length(random, records(24)));
}

CompactionCase draw_single(Random& random, Operation operation) {
  const Shape shape = random.pick(item_shapes());
  return draw_case(random, operation, {shape}, draw_length(random, shape));
}

CompactionCase draw_indices(Random& random) {
  const gpuemit_type type = random.pick(kIntegerTypes);
  const auto fitting = static_cast<int64_t>(std::min<Exact>(facts(type).highest, kMaxItems));
  return draw_case(random, Operation::kIndices, {type},
                   std::min(draw_length(random, type), fitting));
}

CompactionCase with_flags_and_room(Random& random, CompactionCase test_case) {
  if (test_case.operation != Operation::kAppend) test_case.flags = random.pick(kFlagSets);
  if (random.chance(0.3)) test_case.room = Room::kShort;
  return test_case;
}

GPUEMIT_SUITE(Sweep);

TEST_P(Sweep, EveryItemSizeAtEveryEdgeLength) {
  for (const Shape shape : item_shapes()) {
    for (const int64_t length : edge_lengths(shape)) {
      if (!is_sampled(random(), 12)) continue;
      run(context(), draw_case(random(), Operation::kCompact, {shape}, length));
    }
  }
}

TEST_P(Sweep, EveryItemSizeAtEveryDensity) {
  for (const Shape shape : item_shapes()) {
    for (const Pattern pattern : patterns()) {
      if (!is_sampled(random(), 4)) continue;
      CompactionCase test_case =
          draw_case(random(), Operation::kCompact, {shape}, edge_lengths(shape).back());
      test_case.pattern = pattern;
      run(context(), test_case);
    }
  }
}

TEST_P(Sweep, EveryItemSizeInEveryMode) {
  for (const Shape shape : item_shapes()) {
    for (const int32_t flags : kFlagSets) {
      for (const Room room : {Room::kExact, Room::kShort}) {
        if (!is_sampled(random(), 3)) continue;
        CompactionCase test_case =
            draw_case(random(), Operation::kCompact, {shape}, edge_lengths(shape).back());
        test_case.pattern = {0.6};
        test_case.flags = flags;
        test_case.room = room;
        run(context(), test_case);
      }
    }
  }
}

TEST_P(Sweep, EveryPairOfByteAlignments) {
  for (const Shape shape : {records(1), records(2), records(4), records(8), Shape(GPUEMIT_BIT)}) {
    for (int64_t pair = 0; pair < 256; ++pair) {
      if (!is_sampled(random(), 32)) continue;
      CompactionCase test_case =
          draw_case(random(), Operation::kCompact, {shape}, random().below(20000));
      test_case.input_place = at_byte(random(), pair / 16, shape);
      test_case.output_place = at_byte(random(), pair % 16, shape);
      test_case.mask_place = at_byte(random(), (pair / 16 + pair) % 16, test_case.mask_type);
      run(context(), test_case);
    }
  }
}

TEST_P(Sweep, EveryItemSizeAtEveryByteAlignment) {
  for (const int64_t size : {3, 12, 16, 24, 129, 4096, 65536}) {
    for (int64_t offset = 0; offset < 16; ++offset) {
      if (!is_sampled(random(), 8)) continue;
      CompactionCase test_case =
          draw_case(random(), Operation::kCompact, {records(size)}, 3 + 200000 / size);
      test_case.pattern = {0.7};
      test_case.input_place = {Memory::kDevice, offset};
      test_case.output_place = {Memory::kDevice, (5 * offset + size) % 16};
      run(context(), test_case);
    }
  }
}

TEST_P(Sweep, EveryTypeOfConditionColumn) {
  for (const gpuemit_type type : kTypes) {
    for (const Source source : {Source::kMask, Source::kOtherColumn, Source::kOwnValue}) {
      if (type == GPUEMIT_BIT && source != Source::kMask) continue;
      for (int64_t round = 0; round < scaled(16, 1); ++round) {
        const Shape shape = source == Source::kOwnValue ? type : draw_shapes(random(), 1)[0];
        CompactionCase test_case =
            draw_case(random(), Operation::kCompact, {shape}, draw_length(random(), shape));
        test_case.source = source;
        test_case.mask_type = type;
        test_case.mask_place.offset = round;
        run(context(), with_flags_and_room(random(), test_case));
      }
    }
  }
}

TEST_P(Sweep, ComparisonOnTheDataInEveryMode) {
  for (const gpuemit_type type : {GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32, GPUEMIT_INT64}) {
    for (int64_t round = 0; round < scaled(80, 5); ++round) {
      const int64_t length = round < 5 ? edge_lengths(type).back() : draw_length(random(), type);
      CompactionCase test_case = draw_case(random(), Operation::kCompact, {type}, length);
      test_case.source = Source::kOwnValue;
      if (round % 5 == 4) {
        test_case.in_place = InPlace::kAll;
      } else {
        test_case.flags = kFlagSets.at(round % 5);
      }
      run(context(), test_case);
    }
  }
}

TEST_P(Sweep, EveryCombinationOfMemories) {
  for (const Memory from : kMemories) {
    for (const Memory mask : kMemories) {
      for (const Memory to : kMemories) {
        if (!is_sampled(random(), 5)) continue;
        CompactionCase test_case = draw_single(random(), Operation::kCompact);
        test_case.input_place.memory = from;
        test_case.mask_place.memory = mask;
        test_case.output_place.memory = to;
        run(context(), with_flags_and_room(random(), test_case));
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
      CompactionCase test_case = draw_case(random(), Operation::kCompact, {shape}, length);
      test_case.in_place = InPlace::kAll;
      if (round % 2 == 0) test_case.pattern = {0.95};
      if (round % 3 == 1) test_case.flags = GPUEMIT_UNORDERED;
      run(context(), test_case);
    }
  }
}

TEST_P(Sweep, ColumnsInPlace) {
  for (int64_t round = 0; round < scaled(150, 10); ++round) {
    CompactionCase test_case =
        with_flags_and_room(random(), draw_columns(random(), Operation::kCompact));
    test_case.flags &= ~GPUEMIT_APPEND;
    test_case.in_place = round % 3 == 0 ? InPlace::kAll : InPlace::kEveryOther;
    run(context(), test_case);
  }
}

TEST_P(Sweep, ManyColumns) {
  for (int64_t round = 0; round < scaled(8, 2); ++round) {
    const Operation operation = round % 4 == 3 ? Operation::kAppend : Operation::kCompact;
    CompactionCase test_case =
        draw_case(random(), operation, draw_shapes(random(), 101 + 7 * round), scaled(5000, 300));
    test_case.input_place.memory = test_case.output_place.memory = Memory::kSlice;
    test_case = with_flags_and_room(random(), test_case);
    if (round % 4 == 1) {
      test_case.flags = 0;
      test_case.in_place = InPlace::kEveryOther;
    }
    run(context(), test_case);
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
    std::vector<Shape> shapes(round % 2 == 0 ? 1 : 2 + random().below(12), GPUEMIT_INT8);
    for (Shape& shape : shapes) shape = random().pick(kTypes);
    CompactionCase test_case = draw_case(random(), Operation::kCompact, shapes,
                                         random().below(round % 4 == 3 ? 100000 : 3000));
    test_case.spare = scaled(500000, 100000);
    run(context(), with_flags_and_room(random(), test_case));
  }
}

// A GPU's general kernel packs these by the byte or the word where many are kept.
TEST_P(Sweep, SmallRecordsOfEverySize) {
  for (int64_t size = 2; size <= 64; size += size < 20 ? 1 : 4) {
    for (const Operation operation : {Operation::kCompact, Operation::kPartition}) {
      CompactionCase test_case = draw_case(random(), operation, {records(size)},
                                           random().below(scaled(300000, 30000) / size));
      test_case.pattern = {operation == Operation::kCompact ? 0.9 : 0.4};
      test_case.source = Source::kTwoTerms;
      if (size > 4 && random().chance(0.7))
        test_case.input_place = test_case.output_place = {Memory::kSlice, 1};
      run(context(), with_flags_and_room(random(), test_case));
    }
  }
}

TEST_P(Sweep, RecordsAndColumnsByEachMethod) {
  for (const char* method : {"words", "general"}) {
    with_method(method, [&](gpuemit_context forced) {
      for (int64_t round = 0; round < (on_gpu() ? scaled(100, 10) : 2); ++round) {
        CompactionCase test_case = round % 2 == 0 ? draw_single(random(), Operation::kCompact)
                                                  : draw_columns(random(), Operation::kCompact);
        test_case.source = Source::kMask;
        if (round % 4 == 0)
          test_case = draw_case(random(), Operation::kCompact, {records(16)}, 70001);
        run(forced, with_flags_and_room(random(), test_case));
      }
    });
  }
}

TEST_P(Sweep, ThreadCounts) {
  for (const int64_t threads : {1, 2, 3, 7, 64}) {
    SCOPED_TRACE(testing::Message() << threads << " threads");
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, threads));
    for (int64_t round = 0; round < (on_gpu() ? 1 : 4); ++round) {
      const Operation operation = round % 4 == 2 ? Operation::kPartition : Operation::kCompact;
      CompactionCase test_case = draw_case(random(), operation, draw_shapes(random(), 1), 0);
      test_case.length =
          scaled(2000000, 300000) / std::max<int64_t>(test_case.shapes[0].item_bytes(), 2);
      if (on_gpu())
        test_case.input_place.memory = test_case.output_place.memory = Memory::kPageable;
      if (round % 2 == 1) {
        test_case.in_place = InPlace::kAll;
      } else {
        test_case = with_flags_and_room(random(), test_case);
      }
      run(context(), test_case);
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
  with_method("words_or_general", [&](gpuemit_context forced) {
    for (const double density : {0.0001, 0.01}) {
      run(forced, {.seed = random().bits(),
                   .shapes = {GPUEMIT_INT64},
                   .length = scaled(9000001, 900001),
                   .pattern = {density},
                   .mask_type = GPUEMIT_BIT,
                   .flags = GPUEMIT_APPEND,
                   .room = Room::kExact,
                   .input_place = {Memory::kSlice, 1, true, 100},
                   .mask_place = {Memory::kSlice, 5, true, 100}});
    }
  });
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

void run_indices_of_byte_masks(gpuemit_context context, Random& random) {
  int turn = 0;
  for (const Pattern pattern : {Pattern{0.0001}, Pattern{0.03}, Pattern{0.5}, Pattern{1},
                                Pattern{0.1, Pattern::kClustered}}) {
    ++turn;
    run(context, {.seed = random.bits(),
                  .operation = Operation::kIndices,
                  .shapes = {turn % 2 == 0 ? GPUEMIT_INT32 : GPUEMIT_UINT64},
                  .length = scaled(turn == 3 ? 20000000 : 1000000, 200000) + turn,
                  .pattern = pattern,
                  .flags = turn == 3 ? GPUEMIT_APPEND | GPUEMIT_UNORDERED : 0,
                  .room = turn % 2 == 0 ? Room::kShort : Room::kExact,
                  .mask_place = {Memory::kSlice, int64_t{3} * turn, true, turn % 2 * int64_t{100}},
                  .output_place = {Memory::kSlice, turn}});
  }
}

TEST_P(Large, IndicesOfAByteMask) {
  run_indices_of_byte_masks(context(), random());
  if (!on_gpu()) return;
  for (const char* method : {"indices", "general"}) {
    with_method(method,
                [&](gpuemit_context forced) { run_indices_of_byte_masks(forced, random()); });
  }
}

// For these a GPU makes a mask first.
TEST_P(Large, WordsByTwoTerms) {
  with_method("words", [&](gpuemit_context forced) {
    for (const Shape shape : {GPUEMIT_INT8, GPUEMIT_INT16, GPUEMIT_INT32, GPUEMIT_INT64}) {
      for (const Operation operation : {Operation::kCompact, Operation::kPartition}) {
        run(forced, {.seed = random().bits(),
                     .operation = operation,
                     .shapes = {shape},
                     .length = scaled(3000001, 300001) / shape.item_bytes(),
                     .source = Source::kTwoTerms,
                     .mask_type = random().pick(kTypes),
                     .in_place = operation == Operation::kCompact ? InPlace::kAll : InPlace::kNone,
                     .room = Room::kExact,
                     .mask_place = {Memory::kSlice, 5}});
      }
    }
  });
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
