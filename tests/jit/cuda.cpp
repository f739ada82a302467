// Kernels in graphs, and NVRTC, which needs no GPU.
#include <csignal>

#include "core/error.hpp"
#include "jit/compiler.hpp"
#include "jit/functions.hpp"
#include "jit/kernel.hpp"
#include "jit/sample.hpp"
#include "jit/samples.hpp"
#include "support/graph.hpp"

namespace gpuemit::test {
namespace {

using core::BoundAs;

class KernelGraphs : public DeviceTest {};
GPUEMIT_ON_DEVICES(KernelGraphs, "cuda");

TEST_P(KernelGraphs, AGraphKeepsItsKernelAndFollowsLengths) {
  const Stream stream;
  const Buffer x = create(context(), GPUEMIT_INT32, 10000);
  const Buffer out = create(context(), GPUEMIT_INT32, 10000);
  must(gpuemit_context_set_stream(context(), stream.get()));
  const Graph graph(stream, [&] {
    Kernel kernel(context(), "out.emit(x[i] + x.size());");
    kernel.reads("x", x).emits("out", out, 1);
    int64_t count = 0;
    expect_refusal(gpuemit_kernel_run(kernel, 1, 0, &count), "gpuemit_kernel_run: context");
    must(gpuemit_kernel_run_over(kernel, x, 0, nullptr));
  });
  for (const int64_t length : {10000, 3, 0, 4097}) {
    must(gpuemit_buffer_set_length(x, 0));
    write_items(x, 0, sequence(GPUEMIT_INT32, 0, length));
    graph.replay();
    expect_same(read_items(out), sequence(GPUEMIT_INT32, length, length));
  }
  must(gpuemit_context_set_stream(context(), nullptr));
}

TEST_P(KernelGraphs, AGraphKeepsASetOfValues) {
  const Stream stream;
  const GuardedBuffer x = input(sequence(GPUEMIT_INT32, 0, 100));
  const Buffer out = create(context(), GPUEMIT_INT32, 100);
  must(gpuemit_context_set_stream(context(), stream.get()));
  const Graph graph(stream, [&] {
    must(gpuemit_compact(x, among(x, ints({81, 3, 9})), out, 0, nullptr));
  });
  EXPECT_EQ(count_of(among(x, ints({4, 16}))), 2);
  graph.replay();
  expect_same(read_items(out), ints({3, 9, 81}));
  must(gpuemit_context_set_stream(context(), nullptr));
}

core::KernelText tour(int64_t most, bool checks_bounds) {
  return {kTourDefinitions,
          kTourBody,
          {{"x", BoundAs::kArray, GPUEMIT_FLOAT32, 2},
           {"big", BoundAs::kScalar, GPUEMIT_UINT64},
           {"out", BoundAs::kOutput, GPUEMIT_INT32, 2, most, true},
           {"wrong", BoundAs::kOutput, GPUEMIT_INT32, 1, 20}},
          checks_bounds};
}

std::string compiled(int capability, const core::KernelText& text) {
  return jit::nvrtc(capability).compile(jit::source_for_gpu(text));
}

TEST(Nvrtc, HasEveryFunctionForEachKindOfScalar) {
  for (const gpuemit_type type : {GPUEMIT_INT8, GPUEMIT_UINT64, GPUEMIT_FLOAT16}) {
    const core::KernelText text{
        "",
        body_of_all_functions() + "mask[i] = mask[0]; halves[i] += part[i];",
        {{"x", BoundAs::kArray, type},
         {"part", BoundAs::kArray, type, 1, 0, false, 12},
         {"mask", BoundAs::kWritableArray, GPUEMIT_BIT},
         {"halves", BoundAs::kWritableArray, GPUEMIT_BFLOAT16},
         {"bits", BoundAs::kWritableArray, GPUEMIT_UINT64, std::ssize(kExactCalls)},
         {"reals", BoundAs::kWritableArray, GPUEMIT_FLOAT64, std::ssize(kTranscendentalCalls)}}};
    EXPECT_FALSE(compiled(75, text).empty());
    EXPECT_FALSE(jit::system_compiler().compile(jit::source_for_cpu(text)).empty());
  }
}

TEST(Nvrtc, LeavesTheHostsSignalHandlersAsTheyWere) {
  struct sigaction own {};
  own.sa_sigaction = [](int, siginfo_t*, void*) {};
  own.sa_flags = SA_SIGINFO;
  struct sigaction before {};
  struct sigaction after {};
  sigaction(SIGTERM, &own, &before);
  compiled(90, {"", "", {}, false});
  sigaction(SIGTERM, &before, &after);
  EXPECT_EQ(after.sa_sigaction, own.sa_sigaction);
  EXPECT_EQ(after.sa_flags & (SA_SIGINFO | SA_RESTART), SA_SIGINFO);
}

constexpr const char* kElf = "\177ELF";

TEST(Nvrtc, CompilesEachKindOfKernel) {
  EXPECT_TRUE(compiled(90, tour(5, false)).starts_with(kElf));
  EXPECT_TRUE(compiled(75, tour(0, true)).starts_with(kElf));
  const core::Declaration counts{"counts", BoundAs::kWritableArray, GPUEMIT_UINT32};
  const core::Declaration out{"out", BoundAs::kOutput, GPUEMIT_INT32, 1, 1, true};
  EXPECT_TRUE(
      compiled(75, {"", "out.emit(k);", {counts, out}, true, "counts[i]"}).starts_with(kElf));
  EXPECT_TRUE(compiled(90, {"", "counts[i] = k;", {counts}, true, "i"}).starts_with(kElf));
}

TEST(Nvrtc, CompilesForArraysOfTheLargestItems) {
  const core::KernelText text{"",
                              "to[i][i] = from[i][7];",
                              {{"from", BoundAs::kArray, GPUEMIT_FLOAT16, kMaxItemBytes / 2},
                               {"to", BoundAs::kWritableArray, GPUEMIT_UINT8, kMaxItemBytes}}};
  EXPECT_LT(compiled(90, text).size(), 1 << 20);
  EXPECT_LT(jit::system_compiler().compile(jit::source_for_cpu(text)).size(), 1 << 20);
}

TEST(Nvrtc, FitsAKernelToWhatItsSampleDoes) {
  const auto macros_for = [](const char* body) {
    jit::Source source = jit::source_for_gpu({"",
                                              body,
                                              {{"table", BoundAs::kArray, GPUEMIT_FLOAT64},
                                               {"x", BoundAs::kWritableArray, GPUEMIT_FLOAT64}}});
    // It is compiled as a kernel of its own, for a GPU that only takes PTX.
    source.main = "#define GPUEMIT_IS_SAMPLE\n" + source.sample;
    return jit::macros_from_sample(jit::nvrtc(990).compile(source));
  };
  using Macros = std::vector<std::string>;
  EXPECT_EQ(macros_for("const auto j = i - 3; x[j] = table[i / 2];  // table[i], pow(x, y)"),
            (Macros{"-DGPUEMIT_IS_LONG=0", "-DGPUEMIT_NEAR_ARRAYS=2UL", "-DGPUEMIT_REACH=3"}));
  EXPECT_EQ(macros_for("x[i + 17] = pow(table[i], tan(x[0]));"),
            (Macros{"-DGPUEMIT_IS_LONG=1", "-DGPUEMIT_NEAR_ARRAYS=1UL", "-DGPUEMIT_REACH=0"}));
}

std::string complaint(const core::KernelText& text) {
  try {
    compiled(75, text);
    return "";
  } catch (const core::Error& error) {
    return error.what();
  }
}

TEST(Nvrtc, RefusesWhatTheCpuDoes) {
  const core::Declaration out{"out", BoundAs::kOutput, GPUEMIT_INT32, 1, 1};
  for (const char* body : kUsesOfAddresses) {
    const std::string said = complaint({"",
                                        body,
                                        {{"a", BoundAs::kArray, GPUEMIT_INT32, 2},
                                         {"b", BoundAs::kArray, GPUEMIT_INT32, 2},
                                         out}});
    EXPECT_NE(said.find("is no number"), std::string::npos) << body << said;
  }
  for (const auto& [definitions, body] : kSharedVariables) {
    const std::string said = complaint({definitions, body, {out}});
    EXPECT_TRUE(said.starts_with("kernel: next is a static")) << body << said;
  }
  EXPECT_EQ(complaint({kTables.definitions, kTables.body, {out}}), "");
}

TEST(Nvrtc, TakesTheMostInputsUnlessItIsOfVersion12Point0) {
  core::KernelText text{"", "a0[i] = a127[i];", {}};
  for (int k = 0; k < core::kMaxKernelInputs; ++k) {
    text.declarations.push_back({core::text("a", k), BoundAs::kWritableArray, GPUEMIT_INT32});
  }
  EXPECT_EQ(complaint(text), jit::nvrtc(75).identity.starts_with("NVRTC 12.0")
                                 ? "kernel: has 128 arrays and scalars, and NVRTC 12.0 takes 65. "
                                   "Install NVRTC 12.1 or later"
                                 : "");
  text.declarations.resize(65);
  text.body = "a0[i] = a64[i];";
  EXPECT_EQ(complaint(text), "");
}

TEST(Nvrtc, MakesPtxForAGpuThatItDoesNotKnow) {
  const core::KernelText atomics{"",
                                 kAtomicsBody,
                                 {{"ints", BoundAs::kWritableArray, GPUEMIT_INT32},
                                  {"longs", BoundAs::kWritableArray, GPUEMIT_UINT64},
                                  {"reals", BoundAs::kWritableArray, GPUEMIT_FLOAT64}},
                                 true};
  EXPECT_NE(compiled(990, atomics).find(".entry gpuemit_entry"), std::string::npos);
}

}  // namespace
}  // namespace gpuemit::test
