// The library beside an application's own child processes and mapped files.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <thread>

#include "support/compaction_case.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

void expect_child_passes(const std::function<void()>& work) {
  constexpr unsigned kSecondsOfAHang = 120;
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(kSecondsOfAHang);
    EXPECT_NO_THROW(work());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  ASSERT_EQ(status, 0);
}

void compact_on_several_threads(gpuemit_context context) {
  must(gpuemit_context_set_option(context, GPUEMIT_OPTION_THREADS, 3));
  run(context, {.length = 500000});
}

GPUEMIT_SUITE(Process);

TEST_P(Process, CpuContextsWorkInAForkedChild) {
  const Context inherited = open_context("cpu");
  compact_on_several_threads(context());
  compact_on_several_threads(inherited);
  expect_child_passes([&] {
    compact_on_several_threads(inherited);
    compact_on_several_threads(open_context("cpu"));
  });
  compact_on_several_threads(context());
}

TEST_P(Process, AChildMayBeForkedWhileAnotherThreadIsInACall) {
  const Buffer busy = create(context(), GPUEMIT_INT32, 1);
  const Context idle = open_context("cpu");
  const Buffer inherited = create(idle, GPUEMIT_INT32, 2);
  const std::jthread caller([&](const std::stop_token& token) {
    while (!token.stop_requested()) capacity_of(busy);
  });
  for (int64_t round = 0; round < scaled(200, 20) && !HasFailure(); ++round) {
    expect_child_passes([&] { EXPECT_EQ(capacity_of(inherited), 2); });
  }
}

TEST_P(Process, AChildMayRegisterMemoryThoughAnotherThreadWasDoingSo) {
  const auto register_memory = [](gpuemit_context context) {
    int32_t item = 0;
    adopt(context, &item, GPUEMIT_INT32, 1, 1);
  };
  const Context busy = open_context("cpu");
  const Context idle = open_context("cpu");
  const std::jthread caller([&](const std::stop_token& token) {
    while (!token.stop_requested()) register_memory(busy);
  });
  for (int64_t round = 0; round < scaled(200, 20) && !HasFailure(); ++round) {
    expect_child_passes([&] { register_memory(idle); });
  }
}

TEST_P(Process, AReadOnlyMappedFileIsAnInputAndNeverAnOutput) {
  const Items values = random().items(GPUEMIT_INT32, 100000);
  const size_t bytes = values.bytes().size();
  std::FILE* file = std::tmpfile();
  ASSERT_NE(file, nullptr);
  ASSERT_EQ(write(fileno(file), values.at(0), bytes), bytes);
  void* mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file), 0);
  std::fclose(file);
  ASSERT_NE(mapped, MAP_FAILED);

  for (const int32_t flags : {0, int32_t{GPUEMIT_PIN}}) {
    const Buffer items = adopt(context(), mapped, GPUEMIT_INT32, values.length(), values.length(),
                               GPUEMIT_READ_ONLY | flags);
    const Condition positive = compare_int(items, GPUEMIT_GT, 0);
    GuardedBuffer kept = output(GPUEMIT_INT32, values.length());
    must(gpuemit_compact(items, positive, kept, 0, nullptr));
    kept.expect(model::compact(values, model::compare(values, GPUEMIT_GT, 0)));
    expect_refusal(gpuemit_compact(items, positive, items, 0, nullptr), "gpuemit_compact: output");
    expect_refusal(gpuemit_copy(kept, items), "gpuemit_copy: output");
  }
  munmap(mapped, bytes);
}

class GpuProcess : public DeviceTest {};
GPUEMIT_ON_DEVICES(GpuProcess, "cuda");

TEST_P(GpuProcess, GpuHandlesGiveAnErrorInAForkedChild) {
  GuardedBuffer items = input(ints({1, 0, 3}));
  const Condition keep = nonzero(items);
  EXPECT_EQ(count_of(keep), 2);
  expect_child_passes([&] {
    int64_t number = 0;
    Context another;
    Buffer made;
    EXPECT_EQ(gpuemit_compact(items, keep, items, 0, nullptr), GPUEMIT_UNAVAILABLE);
    EXPECT_EQ(gpuemit_buffer_length(items, &number), GPUEMIT_UNAVAILABLE);
    EXPECT_EQ(gpuemit_buffer_create(context(), GPUEMIT_INT32, 1, 1, made.out()),
              GPUEMIT_UNAVAILABLE);
    EXPECT_EQ(gpuemit_context_create("cuda", another.out()), GPUEMIT_UNAVAILABLE);
    must(gpuemit_buffer_destroy(items));
    must(gpuemit_context_destroy(context()));
  });
  must(gpuemit_compact(items, keep, items, 0, nullptr));
  items.expect(ints({1, 3}), Spare::kAny);
}

}  // namespace
}  // namespace gpuemit::test
