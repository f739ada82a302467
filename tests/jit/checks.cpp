// What keeps a mistake in a kernel from giving a wrong answer.
#include <algorithm>

#include "jit/kernel.hpp"
#include "jit/samples.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(KernelChecks);

void expect_stray(gpuemit_kernel kernel, int64_t items, const std::string& text,
                  Line line = Line()) {
  int64_t count = 0;
  expect_failure(gpuemit_kernel_run(kernel, items, 0, &count), GPUEMIT_INVALID_DATA,
                 "gpuemit_kernel_run: body: indexes " + text, line);
}

TEST_P(KernelChecks, AStrayAtomicTouchesNothingAndOtherItemsStillRun) {
  const GuardedBuffer keys = input(ints({0, 4, 3, 3, -1, 1}));
  GuardedBuffer bins = holding(ints({0, 0, 0, 0}), 4, {Memory::kDevice});
  Kernel kernel(context(), "atomic_add(&bins[x[i]], 1);");
  expect_stray(kernel.reads("x", keys).writes("bins", bins), 6,
               "bins out of bounds (it has 4 items of INT32)");
  bins.expect(ints({1, 1, 0, 2}));
}

TEST_P(KernelChecks, EveryKindOfArrayIsChecked) {
  const GuardedBuffer wide = input(Items({GPUEMIT_INT32, 2}, 3));
  const Buffer part = field(wide, 4, GPUEMIT_INT16);
  const GuardedBuffer bits = input(Items(GPUEMIT_BIT, 3));
  GuardedBuffer flags = holding(Items(GPUEMIT_BIT, 3), 70, {Memory::kDevice});
  GuardedBuffer marks = holding(ints({0, 0, 0}), 5, {Memory::kDevice});
  GuardedBuffer out = output(GPUEMIT_INT32, 1);
  Kernel kernel(context(),
                "out.emit(wide[row][column] + bits[bit] + part[record]);\n"
                "marks[mark] = mark != 1; flags[flag] = flag != 1;");
  kernel.reads("wide", wide).reads("bits", bits).reads("part", part);
  kernel.writes("marks", marks).writes("flags", flags).emits("out", out, 1);
  const std::array<std::pair<const char*, std::string>, 6> indices{{{"row", "wide"},
                                                                    {"column", "wide"},
                                                                    {"bit", "bits"},
                                                                    {"record", "part"},
                                                                    {"mark", "marks"},
                                                                    {"flag", "flags"}}};
  for (const auto& [index, array] : indices) kernel.scalar(index, GPUEMIT_INT64, 1);
  EXPECT_EQ(kernel.run(1), 1);

  for (const auto& [index, array] : indices) {
    for (const int64_t value : {int64_t{3}, int64_t{-1}, int64_t{INT32_MAX}, INT64_MIN}) {
      expect_stray(kernel.scalar(index, GPUEMIT_INT64, value), 1,
                   array + " out of bounds (it has 3");
      out.expect(ints({}), Spare::kAny);
      marks.expect(ints({0, 0, 0}));
      flags.expect(Items(GPUEMIT_BIT, 3));
    }
    kernel.scalar(index, GPUEMIT_INT64, 1);
  }
}

TEST_P(KernelChecks, AnArrayEndsAtItsLengthAndALaterReportSaysSo) {
  const GuardedBuffer x = input(ints({1, 2, 3}));
  const Buffer y = create(context(), GPUEMIT_INT32, 3);
  must(gpuemit_kernel_run(Kernel(context(), "y[i] = 2 * x[i];").reads("x", x).writes("y", y), 3, 0,
                          nullptr));
  int64_t length = 0;
  expect_failure(gpuemit_buffer_length(y, &length), GPUEMIT_INVALID_DATA,
                 "gpuemit_kernel_run: body: indexes y out of bounds. An array ends at its buffer's "
                 "length, so set the length");
}

// Indices near `i` are proved for many items at once, which must let none through at the ends.
TEST_P(KernelChecks, AStencilIsCheckedAtBothEnds) {
  constexpr int64_t kLongest = 20000;
  const Buffer x = create(context(), GPUEMIT_INT32, kLongest);
  // Only `x` is too short, as a run with two stray indices may name either array.
  const Buffer y = create(context(), GPUEMIT_INT32, 2 * kLongest);
  write_items(x, 0, sequence(GPUEMIT_INT32, 0, kLongest));
  const std::string reads = "if (i < from) return; const int v = x[i - 16] + x[i] + x[i + 17];";
  Kernel stores(context(), reads + "y[i] = v;");
  Kernel emits(context(), reads + "y.emit(v);");
  stores.reads("x", x).writes("y", y);
  emits.reads("x", x).emits("y", y, 1);
  for (const int64_t length : {int64_t{34}, int64_t{4096 + 17}, kLongest}) {
    for (Kernel* kernel : {&stores, &emits}) {
      hide_length(context(), x, length);
      must(gpuemit_buffer_set_length(y, 2 * kLongest));
      expect_stray(kernel->scalar("from", GPUEMIT_INT64, 15), length - 17, "x out of bounds");
      expect_stray(kernel->scalar("from", GPUEMIT_INT64, 16), length - 16, "x out of bounds");
      expect_stray(kernel->scalar("from", GPUEMIT_INT64, length), length + 9000, "x out of bounds");
      kernel->scalar("from", GPUEMIT_INT64, 16).run(length - 17);
      const Items sums = read_items(y);
      EXPECT_EQ(sums.value(kernel == &emits ? length - 34 : length - 18), 3 * (length - 18) + 1);
    }
  }
}

// Which indices are near `i` is the compiler's finding, so neither the spelling nor a short array
// beside them may let a stray one through.
TEST_P(KernelChecks, AStrayIndexIsFoundHoweverItIsWritten) {
  constexpr int64_t kItems = 20000;
  const GuardedBuffer x = input(sequence(GPUEMIT_INT32, 0, kItems));
  const GuardedBuffer table = input(ints({1, 2, 3}));
  const Buffer y = create(context(), GPUEMIT_INT32, kItems);
  for (const bool emits : {false, true}) {
    const std::string reads =
        "const int64_t j = i; const int row = i % rows;"
        "const int v = (j + 2 < end ? x[2 + j] : 0) + table[row];";
    Kernel kernel(context(), reads + (emits ? "y.emit(v);" : "y[j] = v;"));
    kernel.reads("x", x).reads("table", table);
    emits ? kernel.emits("y", y, 1) : kernel.writes("y", y);
    const auto with = [&](int64_t end, int64_t rows) -> Kernel& {
      must(gpuemit_buffer_set_length(y, kItems));
      return kernel.scalar("end", GPUEMIT_INT64, end).scalar("rows", GPUEMIT_INT64, rows);
    };
    expect_stray(with(kItems + 1, 3), kItems, "x out of bounds");
    expect_stray(with(kItems, 4), kItems, "table out of bounds");
    with(kItems, 3).run(kItems);
    EXPECT_EQ(read_items(y).value(9001), 9003 + 2);
  }
}

TEST_P(KernelChecks, AnOptionTurnsThemOff) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHECK, 0));
  const Buffer x = create(context(), GPUEMIT_INT32, 2);
  write_items(x, 0, ints({1, 2}));
  must(gpuemit_buffer_set_length(x, 1));
  GuardedBuffer out = output(GPUEMIT_INT32, 2);
  Kernel(context(), "out.emit(x[i]);").reads("x", x).emits("out", out, 1).run(2);
  out.expect(ints({1, 2}));
}

TEST_P(KernelChecks, WideItemsAreNotComparedByTheirAddresses) {
  const GuardedBuffer wide = input(Items({GPUEMIT_INT32, 2}, 1));
  const GuardedBuffer out = output(GPUEMIT_INT32, 1);
  for (const char* body : kUsesOfAddresses) {
    Kernel kernel(context(), body);
    kernel.reads("a", wide).reads("b", wide).emits("out", out, 1);
    expect_message(gpuemit_kernel_compile(kernel, 0), GPUEMIT_COMPILE_ERROR, "is no number");
  }
}

TEST_P(KernelChecks, AVariableThatItemsWouldShareIsRefused) {
  GuardedBuffer out = output(GPUEMIT_INT32, 2);
  for (const auto& [definitions, body] : kSharedVariables) {
    Kernel kernel(context(), body, definitions);
    expect_message(gpuemit_kernel_compile(kernel.emits("out", out, 1), 0), GPUEMIT_COMPILE_ERROR,
                   "next is a static or global variable");
  }
  Kernel(context(), kTables.body, kTables.definitions).emits("out", out, 1).run(2);
  out.expect(ints({115, 227}));
}

TEST_P(KernelChecks, ABodyOfNothingButErrorsGivesTheFirstOnes) {
  std::string body;
  for (int line = 0; line < 200000; ++line) body += "1=1;\n";
  expect_message(gpuemit_kernel_compile(Kernel(context(), body), 0), GPUEMIT_COMPILE_ERROR,
                 on_gpu() ? "body(1)" : "body:1:");
  if (!on_gpu()) {
    EXPECT_LT(std::ranges::count(std::string(gpuemit_last_error()), '\n'), 100);
  }
}

}  // namespace
}  // namespace gpuemit::test
