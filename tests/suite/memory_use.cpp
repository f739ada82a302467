// What a context holds and reuses, and where it runs calls on host memory.
#include <algorithm>
#include <vector>

#include "support/any_case.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(MemoryUse);

std::pair<int64_t, int64_t> memory_of(gpuemit_context context) {
  std::pair<int64_t, int64_t> bytes{-1, -1};
  must(gpuemit_context_memory(context, &bytes.first, &bytes.second));
  return bytes;
}

TEST_P(MemoryUse, IsCountedReusedAndGivenBack) {
  using Use = std::pair<int64_t, int64_t>;
  constexpr int64_t kBytes = 1 << 20;
  EXPECT_EQ(memory_of(context()), Use(0, 0));
  for (int round = 0; round < 3; ++round) {
    const Buffer buffer = create(context(), GPUEMIT_UINT8, kBytes);
    EXPECT_EQ(memory_of(context()), Use(kBytes, 0));
  }
  EXPECT_EQ(memory_of(context()), Use(0, kBytes));

  const Items items = random().items(GPUEMIT_INT32, kBytes / 4);
  const GuardedBuffer rotated = input(items);
  must(gpuemit_rotate(rotated, 100000, rotated));
  must(gpuemit_context_trim(context()));
  EXPECT_EQ(memory_of(context()).second, 0);
  must(gpuemit_rotate(rotated, -100000, rotated));
  expect_same(read_items(rotated), items);
  must(gpuemit_context_memory(context(), nullptr, nullptr));
}

TEST_P(MemoryUse, StaysWithinItsLimitOnTheHost) {
  const Context cpu = open_context("cpu");
  for (int64_t megabytes = 1; megabytes < 100; megabytes += 7) {
    create(cpu, GPUEMIT_UINT8, megabytes << 20);
    EXPECT_LE(memory_of(cpu).second, 64 << 20);
  }
}

TEST_P(MemoryUse, KeepsToTheLimitThatIsSet) {
  const Items items = random().items(GPUEMIT_INT32, 1 << 18);
  const GuardedBuffer rotated = input(items);
  for (const int64_t limit : {0, 3 << 20}) {
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CACHED_BYTES, limit));
    for (const int64_t distance : {100000, -100000}) {
      must(gpuemit_rotate(rotated, distance, rotated));
      EXPECT_LE(memory_of(context()).second, limit);
      for (const int64_t bytes : {1 << 20, 2 << 20, 3 << 20})
        create(context(), GPUEMIT_UINT8, bytes);
      EXPECT_LE(memory_of(context()).second, limit);
    }
  }
  expect_same(read_items(rotated), items);

  constexpr int64_t kPastTheHostsDefault = 80 << 20;
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CACHED_BYTES, 1 << 30));
  create(context(), GPUEMIT_UINT8, kPastTheHostsDefault);
  EXPECT_GE(memory_of(context()).second, kPastTheHostsDefault);
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CACHED_BYTES, -1));
  expect_refusal(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CACHED_BYTES, -2),
                 "gpuemit_context_set_option: value: ");
}

TEST_P(MemoryUse, KeepsLargeScratchOnlyWhileALoopNeedsIt) {
  constexpr int64_t kBytes = 65 << 20;
  const Context cpu = open_context("cpu");
  const Buffer large = create(cpu, GPUEMIT_INT64, kBytes / 8);
  must(gpuemit_buffer_set_length(large, kBytes / 8));
  const auto rotate = [&] { must(gpuemit_rotate_axis(large, 1024, 8, 3, large)); };
  rotate();
  EXPECT_LT(memory_of(cpu).second, kBytes);
  rotate();
  EXPECT_GE(memory_of(cpu).second, kBytes);
  const Buffer little = create(cpu, GPUEMIT_INT64, 1);
  for (int k = 0; k < 300; ++k) must(gpuemit_fill(&kBytes, 8, 1, little));
  EXPECT_LT(memory_of(cpu).second, kBytes);
}

void append_or_copy(bool appends, gpuemit_buffer from, gpuemit_buffer to, Random& random) {
  int64_t count = 0;
  if (!appends) return must(gpuemit_copy(from, to));
  must(gpuemit_append(from, to, random.chance(0.5) ? &count : nullptr));
}

// Uses one of the three ways to reach items that were never written.
void lengthen(gpuemit_context context, gpuemit_buffer buffer, int64_t length, Random& random) {
  const int64_t way = random.below(3);
  if (way == 1) return hide_length(context, buffer, length);
  if (way == 0) data_of(buffer);
  must(gpuemit_buffer_set_length(buffer, length));
}

// The model is the whole capacity, which starts as zeros, whatever the memory held before.
TEST_P(MemoryUse, ANewBufferHoldsZerosWhereverItWasNotWritten) {
  for (int64_t round = 0; round < scaled(400, 40) && !HasFailure(); ++round) {
    const Shape shape =
        random().pick(std::array{Shape(GPUEMIT_BIT), records(3), Shape(GPUEMIT_INT64)});
    const int64_t capacity = 1 + random().below(3) * 700 + random().below(9);
    for (const int64_t dirtied : {capacity, 2 * capacity}) {
      write_items(create(context(), shape, dirtied), 0, random().items(shape, dirtied));
    }
    const Buffer buffer = create(context(), shape, capacity);
    Items model(shape, capacity);
    int64_t length = 0;
    for (int64_t step = random().below(5); step > 0; --step) {
      const int64_t choice = random().below(7);
      const int64_t first = choice <= 1 ? length : 0;
      const Items items = random().items(shape, random().below(model.length() - first + 1) / 2);
      if (choice <= 3) {
        if (choice == 0) {
          write_items(buffer, first, items);
        } else {
          append_or_copy(choice == 1, input(items), buffer, random());
        }
        model.overwrite(first, items);
        length = first + items.length();
      } else if (choice == 4) {
        must(gpuemit_buffer_set_length(buffer, length = random().below(model.length() + 1)));
      } else if (choice == 5) {
        expect_same(read_items(slice(buffer, 0, 2 * items.length())),
                    model.slice(0, 2 * items.length()));
      } else {
        model = model + Items(shape, model.length());
        must(gpuemit_buffer_reserve(buffer, model.length()));
      }
    }
    lengthen(context(), buffer, model.length(), random());
    expect_same(read_items(buffer), model);
  }
}

TEST_P(MemoryUse, CallsOnHostMemoryAgreeWhereverTheyRun) {
  for (const int64_t where : {0, 2}) {
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_HOST_WORK, where));
    for (int64_t round = 0; round < scaled(300, 20); ++round) run_any_case(context(), random());
  }
  expect_refusal(gpuemit_context_set_option(context(), GPUEMIT_OPTION_HOST_WORK, 3),
                 "gpuemit_context_set_option: value: ");
}

TEST_P(MemoryUse, AFaultOnTheHostIsReportedAsOnTheDevice) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_HOST_WORK, 2));
  const GuardedBuffer counts = input(ints({1, -1}), {Memory::kPageable});
  GuardedBuffer offsets = output(GPUEMIT_INT32, 3, {Memory::kPinned});
  expect_failure(gpuemit_offsets(counts, 0, offsets, nullptr), GPUEMIT_INVALID_DATA,
                 "gpuemit_offsets: counts: holds a negative count");
  EXPECT_EQ(length_of(offsets), 0);
}

}  // namespace
}  // namespace gpuemit::test
