// Times gpuemit_kernel_compile() in new processes, with an empty disk cache and then a full one.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "jit/files.hpp"
#include "library.hpp"

namespace gpuemit::bench {
namespace {

struct Sample {
  const char* name;
  const char* body;
  int outputs;
  int64_t most_per_item;
};

constexpr const char* kRepeat = "for (int k = 0; k < x[i]; ++k) a.emit(sqrt(x[i] + k));";
constexpr Sample kSamples[] = {
    {"filter", "if (x[i] < 1) a.emit(x[i]);", 1, 1},
    {"three outputs", "if (x[i] < 1) { a.emit(x[i]); b.emit(i); c.emit(-x[i]); }", 3, 1},
    {"transcendental", "a.emit(atan2(pow(x[i], 1.7) * sin(x[i] + 1.0), log(x[i] + 2.0)));", 1, 1},
    {"up to 16", kRepeat, 1, 16},
    {"unbounded", kRepeat, 1, 0},
};

double milliseconds_to_compile(const char* device, const Sample& sample) {
  Context context(device);
  gpuemit_buffer buffer = context.full_buffer(nullptr, GPUEMIT_FLOAT32, 0);
  gpuemit_kernel kernel = nullptr;
  check(gpuemit_kernel_create(context.handle(), nullptr, sample.body, &kernel));
  check(gpuemit_kernel_bind_array(kernel, "x", buffer, GPUEMIT_READ_ONLY));
  for (int k = 0; k < sample.outputs; ++k) {
    const std::string name(1, "abc"[k]);
    check(gpuemit_kernel_bind_output(kernel, name.c_str(), buffer, sample.most_per_item, 0));
  }
  const auto start = std::chrono::steady_clock::now();
  check(gpuemit_kernel_compile(kernel, 0));
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

bool print_from_child(const char* device, const Sample& sample, const char* cache) {
  if (fork() == 0) {
    try {
      std::printf("%s,%s,%s,%.1f\n", device, sample.name, cache,
                  milliseconds_to_compile(device, sample));
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      _exit(EXIT_FAILURE);
    }
    std::exit(EXIT_SUCCESS);
  }
  int status = -1;
  wait(&status);
  return status == 0;
}

}  // namespace
}  // namespace gpuemit::bench

int main(int argc, char** argv) {
  using namespace gpuemit::bench;  // NOLINT(google-build-using-namespace)
  if (argc != 2) {
    std::fputs("Usage: gpuemit_compile_time cpu|cuda\n", stderr);
    return 2;
  }
  const gpuemit::jit::WorkFolder cache;
  setenv("XDG_CACHE_HOME", cache.path("").c_str(), 1);
  std::puts("device,kernel,disk cache,milliseconds");
  std::fflush(stdout);
  for (const Sample& sample : kSamples) {
    for (const char* state : {"empty", "full"}) {
      if (!print_from_child(argv[1], sample, state)) return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
