// What a run of a kernel produces: order, offsets, overflow, faults, and writes to arrays.
#include "jit/kernel.hpp"

namespace gpuemit::test {
namespace {

// Each bound takes a GPU another way: slots in shared memory, in scratch, or counting first.
constexpr int64_t kSharedBound = 16;
constexpr int64_t kScratchBound = 300;
constexpr int64_t kVastBound = 300000;

constexpr const char* kRepeat = "for (int k = 0; k < counts[i]; ++k) out.emit(i + k);";

struct Repeats {
  explicit Repeats(Items given) : counts(std::move(given)) {
    std::vector<Exact> values;
    for (int64_t i = 0; i < counts.length(); ++i) {
      for (int k = 0; k < counts.value(i); ++k) values.push_back(i + k);
      ends.push_back(values.size());
    }
    items = ints(values);
  }

  [[nodiscard]] Items offsets(gpuemit_type type, int64_t first) const {
    std::vector<Exact> all = ends;
    for (Exact& each : all) each += first;
    return numbers(type, all);
  }

  Items counts;
  Items items{GPUEMIT_INT32};
  std::vector<Exact> ends{0};
};

class KernelRuns : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (context() == nullptr) return;
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 5));
  }

  static std::vector<int64_t> lengths() { return {0, 1, 33, 4097, scaled(100003, 9001)}; }

  Repeats repeats(int64_t length) {
    return Repeats(random().sample(sequence(GPUEMIT_INT32, 0, kSharedBound + 1), length));
  }
};
GPUEMIT_ON_EACH_DEVICE(KernelRuns);

TEST_P(KernelRuns, ReadAndWriteWideItemsButDoNotEmitThem) {
  constexpr int64_t kWidth = 1000003;
  const Items items = random().items({GPUEMIT_INT32, kWidth}, 3);
  GuardedBuffer rows = input(items);
  const Buffer last = field(rows, 4 * (kWidth - 1), GPUEMIT_INT32);
  GuardedBuffer copies = input(Items(items.shape(), 3));
  GuardedBuffer ends = output(GPUEMIT_INT32, 3);
  Kernel kernel(context(),
                "for (int s = 0; s < 1000003; ++s) copies[i][s] = rows[2 - i][s];\n"
                "ends.emit(last[i]);");
  kernel.reads("rows", rows).reads("last", last).writes("copies", copies).emits("ends", ends, 1);
  EXPECT_EQ(kernel.run(3), 3);
  copies.expect(model::gather(items, {2, 1, 0}));
  ends.expect(model::field(items, 4 * (kWidth - 1), GPUEMIT_INT32));

  int64_t count = 0;
  expect_failure(gpuemit_kernel_run(kernel, 4, 0, &count), GPUEMIT_INVALID_DATA,
                 "gpuemit_kernel_run:");
  expect_message(gpuemit_kernel_bind_output(kernel, "ends", copies, 1, 0), GPUEMIT_INVALID_ARGUMENT,
                 "emits items of at most 65536 bytes");
}

TEST_P(KernelRuns, FilterInEveryKindOfMemory) {
  Kernel kernel(context(), "if (x[i] < limit) kept.emit(x[i]);");
  for (const Memory memory : kMemories) {
    for (const int64_t length : lengths()) {
      SCOPED_TRACE(testing::Message() << Place{memory} << ", " << length);
      const Items items = random().items(GPUEMIT_INT16, length);
      const int64_t limit = random().below(60000) - 30000;
      const Items expected = model::compact(items, model::compare(items, GPUEMIT_LT, limit));
      const GuardedBuffer x = input(items, {memory, 3});
      GuardedBuffer kept = output(GPUEMIT_INT16, expected.length() + 2, {memory, 1});
      kernel.reads("x", x).scalar("limit", GPUEMIT_INT32, limit).emits("kept", kept, 1);
      EXPECT_EQ(kernel.run(length), expected.length());
      kept.expect(expected);
      EXPECT_EQ(kernel.run(length, GPUEMIT_UNORDERED), expected.length());
      expect_rows_among({kept.items()}, {expected});
    }
  }
}

TEST_P(KernelRuns, OffsetsAndAppendWithEveryBound) {
  Kernel kernel(context(), kRepeat);
  const Items earlier = ints({7, 8, 9});
  for (const int64_t most : {kSharedBound, kScratchBound, int64_t{0}}) {
    for (const int64_t length : lengths()) {
      SCOPED_TRACE(testing::Message() << most << ", " << length);
      const Repeats wanted = repeats(length);
      const GuardedBuffer counts = input(wanted.counts);
      GuardedBuffer out = holding(earlier, wanted.items.length());
      GuardedBuffer offsets = output(GPUEMIT_INT64, length + 1);
      kernel.reads("counts", counts).emits("out", out, most, GPUEMIT_APPEND);
      EXPECT_EQ(kernel.offsets("out", offsets, 1).run(length), wanted.items.length());
      out.expect(earlier + wanted.items);
      offsets.expect(wanted.offsets(GPUEMIT_INT64, 4));

      kernel.emits("out", out, most).offsets("out", nullptr);
      EXPECT_EQ(kernel.run(length, GPUEMIT_UNORDERED), wanted.items.length());
      expect_rows_among({out.items()}, {wanted.items});
    }
  }
}

TEST_P(KernelRuns, OverflowTellsTheNeedAndReserveMeetsIt) {
  const Repeats wanted = repeats(scaled(50000, 3000));
  const int64_t length = wanted.counts.length();
  const int64_t total = wanted.items.length();
  const GuardedBuffer counts = input(wanted.counts);
  Kernel kernel(context(), kRepeat);
  for (const int64_t most : {kSharedBound, int64_t{0}}) {
    GuardedBuffer small = output(GPUEMIT_INT32, total / 2);
    kernel.reads("counts", counts).emits("out", small, most);
    expect_deferred(gpuemit_kernel_run(kernel, length, 0, nullptr), GPUEMIT_OVERFLOW,
                    "gpuemit_kernel_run: output");
    small.expect(wanted.items.slice(0, total / 2));
    EXPECT_EQ(required_of(small), total);

    const Buffer log = create(context(), GPUEMIT_INT32, 10);
    write_items(log, 0, ints({5}));
    int64_t count = 0;
    kernel.emits("out", log, most, GPUEMIT_APPEND);
    EXPECT_EQ(gpuemit_kernel_run(kernel, length, 0, &count), GPUEMIT_OVERFLOW);
    EXPECT_EQ(count, total);
    expect_same(read_items(log), ints({5}));
    must(gpuemit_buffer_reserve(log, required_of(log)));
    kernel.run(length);
    expect_same(read_items(log), ints({5}) + wanted.items);
  }
}

TEST_P(KernelRuns, OneItemMayEmitAlmostEverything) {
  const Repeats wanted(ints({2, 0, static_cast<Exact>(scaled(1000000, 5000)), 0, 1}));
  const GuardedBuffer counts = input(wanted.counts);
  GuardedBuffer out = output(GPUEMIT_INT32, wanted.items.length());
  Kernel(context(), kRepeat).reads("counts", counts).emits("out", out, 0).run(5);
  out.expect(wanted.items);
}

TEST_P(KernelRuns, AnUnboundedRunOfMillionsAgreesWithExpansion) {
  const int64_t length = (1 << 21) + 3;
  const GuardedBuffer counts = input(random().sample(ints({0, 0, 0, 1, 2}), length));
  const Buffer owners = create(context(), GPUEMIT_INT32, length);
  const Buffer starts = create(context(), GPUEMIT_INT32, length + 1);
  must(gpuemit_expand(counts, 0, owners, nullptr, 0, nullptr));
  must(gpuemit_offsets(counts, 0, starts, nullptr));
  GuardedBuffer out = output(GPUEMIT_INT32, length);
  GuardedBuffer offsets = output(GPUEMIT_INT32, length + 1);
  Kernel kernel(context(), "for (int k = 0; k < counts[i]; ++k) out.emit(i);");
  kernel.reads("counts", counts).emits("out", out, 0).offsets("out", offsets).run(length);
  out.expect(read_items(owners));
  offsets.expect(read_items(starts));
}

TEST_P(KernelRuns, MoreThanTheBoundIsInvalidData) {
  Kernel kernel(context(), kRepeat);
  for (const int64_t most : {kSharedBound, kVastBound}) {
    const GuardedBuffer counts =
        input(ints({1, static_cast<Exact>(most), static_cast<Exact>(most + 1)}));
    GuardedBuffer out = output(GPUEMIT_INT32, most + 1);
    EXPECT_EQ(kernel.reads("counts", counts).emits("out", out, most).run(2), most + 1);
    expect_deferred(gpuemit_kernel_run(kernel, 3, 0, nullptr), GPUEMIT_INVALID_DATA,
                    "gpuemit_kernel_run: output: an item has more");
    out.expect(ints({}), Spare::kAny);
  }
}

TEST_P(KernelRuns, OffsetsMustFitTheirTypeAndCapacity) {
  const GuardedBuffer counts = input(ints({16, 16, 16}));
  const GuardedBuffer out = output(GPUEMIT_INT32, 48);
  GuardedBuffer offsets = output(GPUEMIT_INT8, 4);
  Kernel kernel(context(), kRepeat);
  kernel.reads("counts", counts).emits("out", out, kSharedBound).offsets("out", offsets, 79).run(3);
  offsets.expect(numbers(GPUEMIT_INT8, {79, 95, 111, 127}));
  expect_deferred(gpuemit_kernel_run(kernel.offsets("out", offsets, 80), 3, 0, nullptr),
                  GPUEMIT_INVALID_DATA, "gpuemit_kernel_run: offsets");

  GuardedBuffer few = output(GPUEMIT_UINT16, 2);
  expect_deferred(gpuemit_kernel_run(kernel.offsets("out", few), 3, 0, nullptr), GPUEMIT_OVERFLOW,
                  "gpuemit_kernel_run: offsets");
  few.expect(numbers(GPUEMIT_UINT16, {0, 16}));
}

TEST_P(KernelRuns, SeveralOutputsShareOneOrder) {
  const int64_t length = scaled(100003, 5003);
  const Items items = random().items(records(3), length);
  const Mask mask = random().mask(length);
  const GuardedBuffer in = input(items, {Memory::kSlice, 1});
  const GuardedBuffer keep = input({GPUEMIT_BIT, mask}, {Memory::kSlice, 5});
  Kernel kernel(context(), "if (keep[i]) { copies.emit(in[i]); where.emit(i); }\n all.emit(i);");
  for (const int64_t most : {1, 0}) {
    for (const int32_t flags : {0, int32_t{GPUEMIT_UNORDERED}}) {
      GuardedBuffer copies = output(records(3), length, {Memory::kSlice, 1});
      GuardedBuffer where = output(GPUEMIT_INT64, length);
      GuardedBuffer all = output(GPUEMIT_INT32, length);
      kernel.emits("copies", copies, most).reads("in", in).reads("keep", keep);
      kernel.emits("where", where, 1).emits("all", all, 1);
      EXPECT_EQ(kernel.run(length, flags), model::count(mask));
      const std::vector expected{model::compact(items, mask),
                                 model::indices(mask, 0, GPUEMIT_INT64)};
      expect_rows_among({copies.items(), where.items()}, expected);
      if (flags != 0) continue;
      where.expect(expected[1]);
      all.expect(sequence(GPUEMIT_INT32, 0, length));
    }
  }
}

TEST_P(KernelRuns, TheBodyRunsOnceAndItsWritesSurviveAnOverflow) {
  const int64_t length = scaled(200003, 6007);
  Kernel kernel(context(), "++visits[i]; atomic_add(&sum[0], 1); out.emit(i); out.emit(i);");
  for (const Memory memory : {Memory::kCreated, Memory::kPageable}) {
    GuardedBuffer visits = input(sequence(GPUEMIT_INT32, 0, length), {memory});
    GuardedBuffer sum = input(ints({0}), {memory});
    GuardedBuffer out = output(GPUEMIT_INT32, 5);
    kernel.writes("visits", visits).writes("sum", sum).emits("out", out, 2);
    int64_t count = 0;
    EXPECT_EQ(gpuemit_kernel_run(kernel, length, 0, &count), GPUEMIT_OVERFLOW);
    EXPECT_EQ(count, 2 * length);
    visits.expect(sequence(GPUEMIT_INT32, 1, length));
    sum.expect(ints({static_cast<Exact>(length)}));
    out.expect(ints({0, 0, 1, 1, 2}));
  }
}

TEST_P(KernelRuns, LengthsAndFaultsComeFromEarlierCalls) {
  const int64_t length = scaled(100000, 4000);
  const GuardedBuffer all = input(sequence(GPUEMIT_INT32, 0, length));
  const Buffer kept = create(context(), GPUEMIT_INT32, length - 1);
  Kernel kernel(context(), "kept[i] += kept.size();");
  kernel.writes("kept", kept);
  must(gpuemit_compact(all, compare_int(all, GPUEMIT_LT, length / 2), kept, 0, nullptr));
  must(gpuemit_kernel_run_over(kernel, kept, 0, nullptr));
  expect_same(read_items(kept), sequence(GPUEMIT_INT32, length / 2, length / 2));

  must(gpuemit_copy(all, kept));
  expect_deferred(gpuemit_kernel_run(kernel, 5, 0, nullptr), GPUEMIT_OVERFLOW,
                  "gpuemit_copy: output");
  expect_same(read_items(kept), sequence(GPUEMIT_INT32, 0, length - 1));
}

TEST_P(KernelRuns, RebindingTheSameTypesNeedsNoCompiler) {
  const GuardedBuffer first = input(ints({1, 2}));
  const GuardedBuffer second = input(ints({3}));
  GuardedBuffer out = output(GPUEMIT_INT32, 9);
  Kernel kernel(context(), kRepeat);
  kernel.reads("counts", first).emits("out", out, kSharedBound).scalar("s", GPUEMIT_INT8, 1);
  must(gpuemit_kernel_compile(kernel, 0));

  const Variable compiler(on_gpu() ? "GPUEMIT_NVRTC" : "GPUEMIT_CXX", "/absent/compiler");
  kernel.reads("counts", second).emits("out", out, kSharedBound, GPUEMIT_APPEND);
  kernel.scalar("s", GPUEMIT_INT8, 2).run(1, GPUEMIT_UNORDERED);
  out.expect(ints({0, 1, 2}));
  expect_message(gpuemit_kernel_compile(kernel.scalar("s", GPUEMIT_INT16, 2), 0),
                 GPUEMIT_UNAVAILABLE, on_gpu() ? "GPUEMIT_NVRTC cannot be loaded" : "Install g++");
}

}  // namespace
}  // namespace gpuemit::test
