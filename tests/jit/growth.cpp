// A kernel that writes arrays runs once for each item, though its outputs have to grow.
#include "jit/kernel.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(KernelGrowth);

TEST_P(KernelGrowth, ASearchFindsEachItemOnce) {
  GuardedBuffer seen = input(Items(GPUEMIT_INT32, 1000));
  const Buffer out = create(context(), GPUEMIT_INT32, 10);
  Kernel kernel(context(), "if (atomic_exchange(&seen[i], 1) == 0) out.emit(i);");
  EXPECT_EQ(kernel.writes("seen", seen).emits("out", out, 1).run(1000, GPUEMIT_GROW), 1000);
  expect_same(read_items(out), sequence(GPUEMIT_INT32, 0, 1000));
  EXPECT_EQ(capacity_of(out), 1000);
  EXPECT_EQ(kernel.run(1000, GPUEMIT_GROW), 0);
}

TEST_P(KernelGrowth, AnyRoomAndAnyPiecesGiveTheSameOutputs) {
  Kernel kernel(context(),
                "runs[i] += 1;\n"
                "for (int k = 0; k < counts[i]; ++k) copies.emit(values[i]);\n"
                "if (counts[i] != 0) places.emit(i);");
  for (int64_t round = 0; round < scaled(150, 15) && !HasFailure(); ++round) {
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES,
                                    random().pick(std::array{0, 3000, 50000})));
    const int64_t items = random().pick(std::array{0, 1, 50, 5000});
    const Items counts =
        random().sample(random().chance(0.5) ? ints({0, 0, 0, 0, 0, 1}) : ints({0, 3, 5}), items);
    const Items values = random().items(GPUEMIT_INT16, items);
    std::vector<int64_t> owners;
    for (int64_t i = 0; i < items; ++i)
      owners.insert(owners.end(), static_cast<size_t>(counts.value(i)), i);
    const Items all = model::gather(values, owners);
    const Items before = random().items(GPUEMIT_INT16, random().below(4));
    const bool appends = random().chance(0.5);
    const Items expected = appends ? before + all : all;

    const GuardedBuffer placed_counts = input(counts);
    const GuardedBuffer placed_values = input(values, {random().pick(kMemories)});
    GuardedBuffer runs = input(Items(GPUEMIT_INT32, items), {random().pick(kMemories)});
    const Buffer copies =
        create(context(), GPUEMIT_INT16, 4 + random().below(2 * all.length() + 1));
    write_items(copies, 0, before);
    if (random().chance(0.5)) hide_length(context(), copies, before.length());
    const Buffer offsets = create(context(), GPUEMIT_INT32, random().below(2 * items + 2));
    GuardedBuffer places = output(GPUEMIT_INT32, items, {random().pick(kMemories)});
    kernel.reads("counts", placed_counts).reads("values", placed_values).writes("runs", runs);
    kernel.emits("copies", copies, 5, GPUEMIT_GROW | (appends ? GPUEMIT_APPEND : 0));
    kernel.offsets("copies", offsets, 1).emits("places", places, 1);
    int64_t count = -1;
    must(gpuemit_kernel_run_over(kernel, placed_counts, 0, &count));

    EXPECT_EQ(count, all.length());
    expect_same(read_items(copies), expected);
    Items starts(GPUEMIT_INT32, items + 1);
    starts.set(0, 1 + expected.length() - all.length());
    for (int64_t i = 0; i < items; ++i) starts.set(i + 1, starts.value(i) + counts.value(i));
    expect_same(read_items(offsets), starts);
    places.expect(model::indices(model::nonzero(counts), 0, GPUEMIT_INT32));
    runs.expect(random().sample(ints({1}), items));
  }
}

TEST_P(KernelGrowth, AFaultInAnyPieceIsReportedAndRunsNothingTwice) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES, 400));
  GuardedBuffer runs = input(Items(GPUEMIT_INT32, 1000));
  const Buffer grown = create(context(), GPUEMIT_INT32, 0);
  const GuardedBuffer fixed = output(GPUEMIT_INT32, 600);
  Kernel kernel(context(),
                "runs[i] += 1; grown.emit(i); fixed.emit(i); if (i == odd) grown.emit(i);");
  kernel.writes("runs", runs).emits("grown", grown, 1, GPUEMIT_GROW).emits("fixed", fixed, 1);
  expect_failure(gpuemit_kernel_run(kernel.scalar("odd", GPUEMIT_INT32, 500), 1000, 0, nullptr),
                 GPUEMIT_INVALID_DATA, "gpuemit_kernel_run: output: an item has more outputs");
  EXPECT_EQ(length_of(grown), 0);
  expect_failure(gpuemit_kernel_run(kernel.scalar("odd", GPUEMIT_INT32, -1), 1000, 0, nullptr),
                 GPUEMIT_OVERFLOW, "gpuemit_kernel_run: output: is too small (fixed needs 1000");
  expect_same(read_items(fixed), sequence(GPUEMIT_INT32, 0, 600));
  runs.expect(random().sample(ints({2}), 1000));
}

// The cast gets round the rule that such a kernel writes nothing.
TEST_P(KernelGrowth, ASecondRunThatDisagreesIsAFault) {
  const Buffer seen = create(context(), GPUEMIT_INT32, 1000);
  must(gpuemit_buffer_set_length(seen, 1000));
  const Buffer out = create(context(), GPUEMIT_INT32, 10);
  Kernel kernel(context(), "if (atomic_exchange((int*)&seen[i], 1) == 0) out.emit(i);");
  expect_failure(gpuemit_kernel_run(kernel.reads("seen", seen).emits("out", out, 0), 1000,
                                    GPUEMIT_GROW, nullptr),
                 GPUEMIT_INVALID_DATA, "gpuemit_kernel_run: output: a second run");
}

}  // namespace
}  // namespace gpuemit::test
