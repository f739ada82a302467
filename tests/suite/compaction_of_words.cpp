// One column of 1- to 8-byte items under one test, on each GPU kernel that can take it.
#include <array>

#include "support/checks.hpp"
#include "support/compaction_case.hpp"
#include "support/fixture.hpp"
#include "support/model.hpp"

namespace gpuemit::test {
namespace {

constexpr std::array kWordTypes{GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_FLOAT32, GPUEMIT_INT64};

struct WordTest {
  Source source;
  gpuemit_type mask_type = GPUEMIT_UINT8;
};

constexpr std::array<WordTest, 5> kWordTests{{{Source::kMask, GPUEMIT_BIT},
                                              {Source::kMask},
                                              {Source::kOtherColumn},
                                              {Source::kOwnValue},
                                              {Source::kOwnChanges}}};

CompactionCase draw_words(Random& random, gpuemit_type type, WordTest test, int64_t length) {
  const Operation operation = random.chance(0.25) ? Operation::kPartition : Operation::kCompact;
  CompactionCase test_case = draw_case(random, operation, {type}, length);
  test_case.source = test.source;
  test_case.mask_type = test.mask_type;
  if (test.source == Source::kOtherColumn) {
    do {
      test_case.mask_type = random.pick(kTypes);
    } while (test_case.mask_type == GPUEMIT_BIT ||
             facts(test_case.mask_type).bytes > facts(type).bytes);
  }
  const int64_t spare = random.chance(0.5) ? 0 : 1 + random.below(1000000);
  test_case.input_place = {Memory::kSlice, random.below(16), true, spare};
  test_case.mask_place = {Memory::kSlice, random.below(128), true, spare};
  test_case.output_place = {Memory::kSlice, random.below(16)};
  if (operation == Operation::kCompact && random.chance(0.25)) {
    test_case.in_place = InPlace::kAll;
    return test_case;
  }
  test_case.flags = random.pick(kFlagSets);
  if (random.chance(0.3)) test_case.room = Room::kShort;
  return test_case;
}

void sweep_words(gpuemit_context context, Random& random) {
  for (const gpuemit_type type : kWordTypes) {
    for (const WordTest test : kWordTests) {
      for (int64_t round = 0; round < (is_gpu(context) ? scaled(8, 1) : 1); ++round) {
        run(context, draw_words(random, type, test, draw_length(random, type)));
      }
    }
  }
}

GPUEMIT_SUITE(Words);

// Short columns take short tiles, unless the method is forced.
TEST_P(Words, ByEachMethod) {
  sweep_words(context(), random());
  for (const char* method : {"words", "words_or_general", "general"})
    with_method(method, [&](gpuemit_context forced) { sweep_words(forced, random()); });
}

TEST_P(Words, OfSixteenBytesByEachKindOfField) {
  const auto sweep = [&](gpuemit_context on) {
    for (const gpuemit_type type : kWordTypes) {
      const int64_t offset = random().below(17 - facts(type).bytes);
      const Items items = random().items(records(16), random().below(scaled(90000, 9000)) + 1);
      const Mask mask = model::compare(model::field(items, offset, type), GPUEMIT_LT, int64_t{7});
      const GuardedBuffer rows(on, items, 0, {});
      const Buffer tested = field(rows, offset, type);
      GuardedBuffer kept(on, Items(records(16)), items.length(), {Memory::kSlice, 1});
      GuardedBuffer rejected(on, Items(records(16)), items.length(), {});
      must(gpuemit_partition(rows, compare_int(tested, GPUEMIT_LT, 7), kept, rejected, 0, nullptr));
      kept.expect(model::compact(items, mask));
      rejected.expect(model::compact(items, model::negated(mask)));
    }
  };
  sweep(context());
  with_method("words", sweep);
}

TEST_P(Words, EmptyAndUnalignedBesideAMaskWithNoMemory) {
  for (const gpuemit_type type : kWordTypes) {
    for (const gpuemit_type mask_type : {GPUEMIT_BIT, GPUEMIT_UINT8}) {
      run(context(),
          {.shapes = {type}, .mask_type = mask_type, .input_place = {Memory::kSlice, 7}});
    }
  }
}

// The words go first and alone, in a job whose tiles are cut for the records.
TEST_P(Words, IntoASmallerOutputBesideRecordsInPlace) {
  constexpr int64_t kKept = 1000;
  const int64_t length = on_gpu() ? 17000000 : 17000;
  with_method("words_or_general", [&](gpuemit_context forced) {
    const Buffer words = create(forced, GPUEMIT_UINT32, length);
    const Buffer wide = create(forced, records(129), length);
    const Buffer mask = create(forced, GPUEMIT_UINT8, length);
    const Items first = sequence(GPUEMIT_UINT32, 1, kKept);
    write_items(words, 0, first);
    write_items(mask, 0, {GPUEMIT_UINT8, Bytes(kKept, 1)});
    const std::array<gpuemit_buffer, 3> columns{words, wide, mask};
    for (gpuemit_buffer column : columns) must(gpuemit_buffer_set_length(column, length));
    GuardedBuffer kept(forced, Items(GPUEMIT_UINT32), kKept, {Memory::kSlice});
    const std::array<gpuemit_buffer, 2> outputs{kept, wide};
    must(gpuemit_compact_columns(2, columns.data(), nonzero(mask), outputs.data(), 0, nullptr));
    kept.expect(first);
    EXPECT_EQ(length_of(wide), kKept);
  });
}

TEST_P(Words, EveryByteAgainstEveryConstant) {
  for (const gpuemit_type type : {GPUEMIT_UINT8, GPUEMIT_INT8}) {
    const auto lowest = static_cast<int64_t>(facts(type).lowest);
    const Items bytes = sequence(type, lowest, 256);
    const GuardedBuffer column = input(bytes);
    GuardedBuffer kept = output(type, bytes.length());
    for (int64_t constant = lowest; constant < lowest + 256; constant += scaled(1, 51)) {
      for (const gpuemit_comparison comparison : kComparisons) {
        must(gpuemit_compact(column, compare_int(column, comparison, constant), kept, 0, nullptr));
        kept.expect(model::compact(bytes, model::compare(bytes, comparison, constant)));
      }
    }
  }
}

}  // namespace
}  // namespace gpuemit::test
