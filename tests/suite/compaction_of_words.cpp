// One column of 1- to 8-byte items under one test. A GPU picks its kernel for these by the most
// bytes that there could be, so a vast capacity lets short inputs meet each of them.
#include <array>

#include "support/checks.hpp"
#include "support/fixture.hpp"
#include "support/model.hpp"
#include "support/trial.hpp"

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

Trial draw_words(Random& random, gpuemit_type type, WordTest test, int64_t length,
                 int64_t spare_bytes) {
  const Operation operation = random.chance(0.25) ? Operation::kPartition : Operation::kCompact;
  Trial trial = draw_trial(random, operation, {type}, length);
  trial.source = test.source;
  trial.mask_type = test.mask_type;
  if (test.source == Source::kOtherColumn) {
    do {
      trial.mask_type = random.pick(kTypes);
    } while (trial.mask_type == GPUEMIT_BIT || facts(trial.mask_type).bytes > facts(type).bytes);
  }
  const int64_t spare = spare_bytes / facts(type).bytes;
  trial.input_place = {Memory::kSlice, random.below(16), true, spare};
  trial.mask_place = {Memory::kSlice, random.below(128), true, spare};
  trial.output_place = {Memory::kSlice, random.below(16)};
  if (operation == Operation::kCompact && random.chance(0.25)) {
    trial.in_place = InPlace::kAll;
    return trial;
  }
  trial.flags = random.pick(kFlagSets);
  if (random.chance(0.3)) trial.room = Room::kShort;
  return trial;
}

void sweep_words(gpuemit_context context, Random& random, int64_t spare_mebibytes) {
  const int64_t spare_bytes = spare_mebibytes << (is_gpu(context) ? 20 : 0);
  for (const gpuemit_type type : kWordTypes) {
    for (const WordTest test : kWordTests) {
      for (int64_t round = 0; round < (is_gpu(context) ? scaled(12, 1) : 1); ++round) {
        run(context, draw_words(random, type, test, draw_length(random, type), spare_bytes));
      }
    }
  }
}

GPUEMIT_SUITE(Words);

TEST_P(Words, WithLittleCapacity) { sweep_words(context(), random(), 0); }

TEST_P(Words, WithCapacityForManyTiles) { sweep_words(context(), random(), 33); }

TEST_P(Words, WithCapacityThatIsWorthSkipping) { sweep_words(context(), random(), 65); }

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
  const Buffer words = create(context(), GPUEMIT_UINT32, length);
  const Buffer wide = create(context(), records(129), length);
  const Buffer mask = create(context(), GPUEMIT_UINT8, length);
  const Items first = sequence(GPUEMIT_UINT32, 1, kKept);
  write_items(words, 0, first);
  write_items(mask, 0, {GPUEMIT_UINT8, Bytes(kKept, 1)});
  const std::array<gpuemit_buffer, 3> columns{words, wide, mask};
  for (gpuemit_buffer column : columns) must(gpuemit_buffer_set_length(column, length));
  Placed kept = output(GPUEMIT_UINT32, kKept);
  const std::array<gpuemit_buffer, 2> outputs{kept, wide};
  must(gpuemit_compact_columns(2, columns.data(), nonzero(mask), outputs.data(), 0, nullptr));
  kept.expect(first);
  EXPECT_EQ(length_of(wide), kKept);
}

TEST_P(Words, EveryByteAgainstEveryConstant) {
  for (const gpuemit_type type : {GPUEMIT_UINT8, GPUEMIT_INT8}) {
    const auto lowest = static_cast<int64_t>(facts(type).lowest);
    const Items bytes = sequence(type, lowest, 256);
    const Placed column = input(bytes);
    Placed kept = output(type, bytes.length());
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
