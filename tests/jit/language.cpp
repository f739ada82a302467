// The kernel language, its compile errors and its bounds checks.
#include <pthread.h>

#include <cmath>
#include <filesystem>

#include "jit/files.hpp"
#include "jit/kernel.hpp"
#include "jit/samples.hpp"
#include "support/subnormals.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(KernelLanguage);

TEST_P(KernelLanguage, MeansTheSameOnEveryDevice) {
  const GuardedBuffer x =
      input({{GPUEMIT_FLOAT32, 2}, numbers(GPUEMIT_FLOAT32, {1 + 0x1p-12, 0x1p-149}).bytes()});
  GuardedBuffer out = output({GPUEMIT_INT32, 2}, 9);
  GuardedBuffer wrong = output(GPUEMIT_INT32, 20);
  Kernel kernel(context(), kTourBody, kTourDefinitions);
  kernel.reads("x", x).scalar("big", GPUEMIT_UINT64, UINT64_MAX);
  kernel.emits("out", out, 5).emits("wrong", wrong, 20);
  {
    const FlushedSubnormals flushed;
    kernel.run(1);
    EXPECT_TRUE(flushed.in_force());
  }
  wrong.expect(ints({}));
  out.expect({{GPUEMIT_INT32, 2}, ints({1, 2, 3, 4, 5, 6, 7, 7, 1, 0}).bytes()});
}

TEST_P(KernelLanguage, AtomicsLoseNoUpdate) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 4));
  const int64_t items = scaled(20000, 2000);
  const Exact n = items;
  GuardedBuffer small = input(ints({0, 0, 0, 255, 0, 0}));
  GuardedBuffer longs = input(numbers(GPUEMIT_UINT64, {0, 0, 0}));
  GuardedBuffer reals = input(numbers(GPUEMIT_FLOAT64, {1, 0}));
  Kernel kernel(context(), kAtomicsBody);
  EXPECT_EQ(kernel.writes("ints", small).writes("longs", longs).writes("reals", reals).run(items),
            0);
  small.expect(ints({-2 * n, 6 - n, n - 1, 240, 9, 1}));
  longs.expect(numbers(GPUEMIT_UINT64, {UINT64_MAX, 1, 0x1p40}));
  reals.expect(numbers(GPUEMIT_FLOAT64, {1 + n / 2, (1 - n) / 4}));
}

TEST_P(KernelLanguage, ErrorsHaveTheUsersLineNumbers) {
  const GuardedBuffer x = input(ints({1}));
  Kernel kernel(context(), "int a = 1;\r\n\r\nx[i] = a;\r\nmissing = \"%s %n $(true)\";",
                "\nint f(void) { return absent; }");
  const gpuemit_status status = gpuemit_kernel_run(kernel.reads("x", x), 1, 0, nullptr);
  for (const char* part :
       {on_gpu() ? "definitions(2)" : "definitions:2:", on_gpu() ? "body(3)" : "body:3:",
        on_gpu() ? "body(4)" : "body:4:", "missing", "%s %n $(true)"}) {
    expect_message(status, GPUEMIT_COMPILE_ERROR, part);
  }
}

TEST_P(KernelLanguage, EmitTakesTheOutputsWidth) {
  const GuardedBuffer out = output({GPUEMIT_INT32, 3}, 1);
  Kernel kernel(context(), "out.emit({1, 2});");
  expect_message(gpuemit_kernel_compile(kernel.emits("out", out, 1), 0), GPUEMIT_COMPILE_ERROR,
                 "as many scalars as the output's width");
  Kernel two(context(), "\nout.emit(1, 2);");
  EXPECT_EQ(gpuemit_kernel_compile(two.emits("out", out, 1), 0), GPUEMIT_COMPILE_ERROR);
  expect_message(GPUEMIT_COMPILE_ERROR, GPUEMIT_COMPILE_ERROR,
                 on_gpu() ? "line 2 of body: emit() takes" : "body:2:");
  EXPECT_LT(std::string(gpuemit_last_error()).size(), 200);
}

TEST_P(KernelLanguage, ReadsFieldsAndWritesBits) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_THREADS, 4));
  Kernel kernel(context(),
                "const int64_t j = i * step % x.size();\nm[j] = x[j] > y[j];\nm[j] |= m[j];");
  for (const int64_t step : {1, 7}) {
    const Items items = random().items(records(8), scaled(20011, 1009));
    const GuardedBuffer rows = input(items);
    const Buffer x = field(rows, 4, GPUEMIT_FLOAT16);
    const Buffer y = field(rows, 1, GPUEMIT_FLOAT16);
    GuardedBuffer mask =
        holding(random().items(GPUEMIT_BIT, items.length()), 9, {Memory::kDevice, 3 * step});
    kernel.reads("x", x)
        .reads("y", y)
        .writes("m", mask)
        .scalar("step", GPUEMIT_INT64, step)
        .run(items.length());
    mask.expect(
        {GPUEMIT_BIT, model::compare_columns(model::field(items, 4, GPUEMIT_FLOAT16), GPUEMIT_GT,
                                             model::field(items, 1, GPUEMIT_FLOAT16))});
  }
}

TEST_P(KernelLanguage, EmitSaturatesAndRoundsOnce) {
  std::vector<Exact> values{NAN,
                            3e9,
                            -3e9,
                            -2.75,
                            65519.99,
                            65520,
                            0x1p-25,
                            0x1.0000001p-25,
                            1 + 0x1p-11 + 0x1p-40,
                            1 + 0x1p-8 + 0x1p-40,
                            -1e300};
  for (int k = 0; k < 2000; ++k) {
    values.push_back(
        std::ldexp(random().below(8192) - 4096, static_cast<int>(random().below(50) - 40)));
  }
  const Items reals = numbers(GPUEMIT_FLOAT64, values);
  const GuardedBuffer x = input(reals);
  GuardedBuffer whole = output(GPUEMIT_INT32, reals.length());
  GuardedBuffer byte = output(GPUEMIT_UINT8, reals.length());
  GuardedBuffer half = output(GPUEMIT_FLOAT16, reals.length());
  GuardedBuffer brain = input(Items(GPUEMIT_BFLOAT16, reals.length()));
  Kernel kernel(
      context(),
      "whole.emit(x[i]); byte.emit(x[i]); half.emit(x[i]); brain[i] = x[i]; brain[i] *= one;");
  kernel.reads("x", x).writes("brain", brain).scalar("one", GPUEMIT_FLOAT16, 1);
  kernel.emits("whole", whole, 1).emits("byte", byte, 1).emits("half", half, 1).run(reals.length());
  const auto saturated = [&](gpuemit_type type) {
    std::vector<Exact> clamped = values;
    for (Exact& value : clamped)
      value = std::isnan(value) ? 0 : std::clamp(value, facts(type).lowest, facts(type).highest);
    return numbers(type, clamped);
  };
  whole.expect(saturated(GPUEMIT_INT32));
  byte.expect(saturated(GPUEMIT_UINT8));
  half.expect(numbers(GPUEMIT_FLOAT16, values));
  brain.expect(numbers(GPUEMIT_BFLOAT16, values));
}

TEST_P(KernelLanguage, AnOldCompilerIsNamed) {
  const jit::WorkFolder folder;
  folder.write("old",
               "#!/bin/sh\n[ $1 = --version ] && echo 'g++ 8.5.0' && exit\necho \"unrecognized "
               "$1\"\nexit 1\n");
  std::filesystem::permissions(folder.path("old"), std::filesystem::perms::owner_all);
  const Variable compiler("GPUEMIT_CXX", folder.path("old").c_str());
  const Context cpu = open_context("cpu");
  expect_message(gpuemit_kernel_compile(Kernel(cpu, ""), 0), GPUEMIT_UNAVAILABLE,
                 "GCC 10, Clang 10 or later), and \"" + folder.path("old") + "\" is g++ 8.5.0");
}

TEST_P(KernelLanguage, OutputsAndOffsetsGrow) {
  const GuardedBuffer counts = input(ints({2, 0, 1}));
  const Buffer out = create(context(), GPUEMIT_INT32, 0);
  const Buffer offsets = create(context(), GPUEMIT_INT32, 0);
  Kernel kernel(context(), "for (int k = 0; k < counts[i]; ++k) out.emit(i);");
  kernel.reads("counts", counts)
      .emits("out", out, 2, GPUEMIT_APPEND | GPUEMIT_GROW)
      .offsets("out", offsets);
  EXPECT_EQ(kernel.run(3), 3);
  EXPECT_EQ(kernel.emits("out", out, 2, GPUEMIT_APPEND).run(3, GPUEMIT_GROW), 3);
  expect_same(read_items(out), ints({0, 0, 2, 0, 0, 2}));
  expect_same(read_items(offsets), ints({3, 5, 5, 6}));
}

TEST_P(KernelLanguage, AKernelOnHostMemoryCanBeSentToTheCpu) {
  must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_HOST_WORK, 2));
  GuardedBuffer out = output(GPUEMIT_INT32, 1, {Memory::kPageable});
  Kernel kernel(context(), "#ifdef __CUDA_ARCH__\nout.emit(1);\n#else\nout.emit(2);\n#endif");
  kernel.emits("out", out, 1).run(1);
  out.expect(ints({2}));
}

TEST_P(KernelLanguage, ALongExpressionCompilesFromASmallStack) {
  constexpr int kTerms = 5000;
  std::string body = "sum[0] = i";
  for (int k = 0; k < kTerms; ++k) body += " + 1";
  GuardedBuffer sum = input(ints({0}));
  Kernel kernel(context(), body + ";");
  kernel.writes("sum", sum);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10);
  const auto compile = [](void* handle) -> void* {
    EXPECT_EQ(gpuemit_kernel_compile(static_cast<gpuemit_kernel>(handle), 0), GPUEMIT_OK);
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, compile, gpuemit_kernel{kernel}), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  kernel.run(1);
  sum.expect(ints({kTerms}));
}

}  // namespace
}  // namespace gpuemit::test
