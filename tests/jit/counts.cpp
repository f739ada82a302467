// Kernels whose body runs for each (i, k).
#include "jit/kernel.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(KernelCounts);

// Even, sparse, all zero, or with one giant.
Items any_run_counts(Random& random, int64_t items, int64_t giant) {
  const int64_t spread = random.below(4);
  Items counts = random.sample(spread == 0   ? ints({0, 1, 2, 9})
                               : spread == 1 ? ints({0, 0, 0, 0, 0, 0, 0, 0, 0, 40})
                                             : ints({0}),
                               items);
  if (spread == 3 && items > 0) counts.set(random.below(items), giant);
  return counts;
}

TEST_P(KernelCounts, AnyCountsGiveTheOutputsOfASerialLoop) {
  const std::string emits = "for (int n = (i + k) % 3; n > 0; --n) out.emit(7 * i + k);";
  Kernel held(context(), "atomic_add(&runs[i], 1);" + emits);
  Kernel counted(context(), emits);
  for (int64_t round = 0; round < scaled(120, 24) && !HasFailure(); ++round) {
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES,
                                    random().pick(std::array{0, 50000})));
    const int64_t items = random().pick(std::array{0, 1, 130, 1500, 9000});
    const Items counts = any_run_counts(random(), items, scaled(300000, 20000));
    const Items before = random().items(GPUEMIT_INT32, random().below(3));
    std::vector<Exact> rows;
    Items starts(GPUEMIT_INT64, items + 1);
    for (int64_t i = 0; i <= items; ++i) {
      starts.set(i, before.length() + std::ssize(rows));
      for (int64_t k = 0; i < items && k < counts.value(i); ++k)
        rows.insert(rows.end(), (i + k) % 3, 7 * i + k);
    }
    SCOPED_TRACE(testing::Message() << items << " items, " << rows.size() << " outputs");

    const bool is_held = random().chance(0.6);
    const bool grows = random().chance(0.5);
    const bool has_offsets = random().chance(0.5);
    const GuardedBuffer placed_counts = input(counts, {random().pick(kMemories)});
    GuardedBuffer runs = input(Items(GPUEMIT_INT32, items));
    const Buffer out =
        create(context(), GPUEMIT_INT32,
               2 + (grows ? random().below(std::ssize(rows) + 1) : std::ssize(rows)));
    const Buffer offsets = create(context(), GPUEMIT_INT64, grows ? 0 : items + 1);
    write_items(out, 0, before);
    Kernel& kernel = is_held ? held.writes("runs", runs) : counted;
    kernel.counts("counts[i]")
        .reads("counts", placed_counts)
        .emits("out", out, is_held ? 2 : 0, GPUEMIT_APPEND);
    kernel.offsets("out", offsets);
    if (!has_offsets) kernel.offsets("out", nullptr);
    int64_t count = -1;
    must(gpuemit_kernel_run_over(kernel, placed_counts, grows ? GPUEMIT_GROW : 0, &count));

    EXPECT_EQ(count, std::ssize(rows));
    expect_same(read_items(out), before + numbers(GPUEMIT_INT32, rows));
    if (has_offsets) expect_same(read_items(offsets), starts);
    if (is_held) runs.expect(counts);
  }
}

TEST_P(KernelCounts, OffsetsInAnyMemoryOutlastThePiecesOfAGrowingRun) {
  constexpr int64_t kItems = 3000;
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES, 20000));
  Kernel kernel(context(), "if (k == 0) { runs[i] += 1; firsts.emit(i); } all.emit(k);");
  for (const Memory memory : kMemories) {
    const GuardedBuffer runs = input(Items(GPUEMIT_INT32, kItems));
    GuardedBuffer firsts = output(GPUEMIT_INT32, kItems, {memory});
    GuardedBuffer offsets = output(GPUEMIT_INT32, kItems + 1, {memory});
    const Buffer all = create(context(), GPUEMIT_INT32, 0);
    kernel.counts("5").writes("runs", runs).emits("firsts", firsts, 1).offsets("firsts", offsets);
    EXPECT_EQ(kernel.emits("all", all, 1, GPUEMIT_GROW).run(kItems), kItems);
    firsts.expect(sequence(GPUEMIT_INT32, 0, kItems));
    offsets.expect(sequence(GPUEMIT_INT32, 0, kItems + 1));
    EXPECT_EQ(read_items(all).length(), 5 * kItems);
  }
}

TEST_P(KernelCounts, ALevelOfASearchIsOneRun) {
  const GuardedBuffer offsets = input(ints({0, 3, 3, 5, 6}));
  const GuardedBuffer edges = input(ints({1, 2, 1, 3, 0, 2}));
  const GuardedBuffer frontier = input(ints({0, 1, 2}));
  const GuardedBuffer seen = input(ints({1, 0, 1, 0}));
  GuardedBuffer next = output(GPUEMIT_INT32, 4);
  Kernel kernel(context(),
                "const int v = edges[offsets[frontier[i]] + k];\n"
                "if (atomic_exchange(&seen[v], 1) == 0) next.emit(v);");
  kernel.counts("offsets[frontier[i] + 1] - offsets[frontier[i]]");
  kernel.reads("offsets", offsets).reads("edges", edges).reads("frontier", frontier);
  EXPECT_EQ(kernel.writes("seen", seen).emits("next", next, 1).run(3), 2);
  next.expect(ints({1, 3}));
}

TEST_P(KernelCounts, ABodyNeedsNoOutputAndTheCountCanGo) {
  GuardedBuffer sums = input(Items(GPUEMIT_INT32, 3000));
  Kernel kernel(context(), "atomic_add(&sums[i], k + 1);");
  kernel.counts("i % 4 == 3 ? 100 : i % 4").writes("sums", sums).run(3000);
  Items expected(GPUEMIT_INT32, 3000);
  for (int64_t i = 0; i < 3000; ++i) expected.set(i, std::array{0, 1, 3, 5050}.at(i % 4));
  sums.expect(expected);

  kernel.counts(nullptr).scalar("k", GPUEMIT_INT32, -2).run(3000);
  for (int64_t i = 0; i < 3000; ++i) expected.set(i, expected.value(i) - 1);
  sums.expect(expected);
}

TEST_P(KernelCounts, BadCountsAreInvalidData) {
  GuardedBuffer out = output(GPUEMIT_INT64, 100);
  Kernel kernel(context(), "out.emit(k);");
  kernel.counts("counts[i]").emits("out", out, 1);
  const auto expect_invalid = [&](const Items& counts, int64_t items, const std::string& part) {
    const GuardedBuffer placed = input(counts);
    int64_t count = -1;
    expect_message(gpuemit_kernel_run(kernel.reads("counts", placed), items, 0, &count),
                   GPUEMIT_INVALID_DATA, part);
    out.expect(Items(GPUEMIT_INT64), Spare::kAny);
  };
  expect_invalid(numbers(GPUEMIT_INT64, {2, -1}), 2, "counts: holds a negative count");
  expect_invalid(numbers(GPUEMIT_INT64, {kMaxItems, 1}), 2, "counts: the sum is past the limit");
  expect_invalid(numbers(GPUEMIT_INT64, {2, 1}), 3, "indexes counts out of bounds");
}

TEST_P(KernelCounts, ACountCannotWriteAndReservesK) {
  const GuardedBuffer a = input(ints({1}));
  Kernel kernel(context(), "a[i] = k;");
  kernel.counts("a[i]++").writes("a", a);
  expect_message(gpuemit_kernel_compile(kernel, 0), GPUEMIT_COMPILE_ERROR, "count");
  expect_message(gpuemit_kernel_compile(kernel.counts("a[i] * 0.5"), 0), GPUEMIT_COMPILE_ERROR,
                 "a count is an integer");
  expect_refusal(gpuemit_kernel_bind_array(kernel, "k", a, 0), "gpuemit_kernel_bind_array: name");
  kernel.counts("").reads("k", a);
  expect_refusal(gpuemit_kernel_set_count(kernel, "1"), "gpuemit_kernel_set_count: count");
}

}  // namespace
}  // namespace gpuemit::test
