// Times run-time kernels with and without their index checks.
#include <cstdio>
#include <cstdlib>

#include "library.hpp"
#include "timing.hpp"

namespace gpuemit::bench {
namespace {

struct Sample {
  const char* name;
  const char* body;
  bool emits;
  int items_shift;  // It runs for 1 in 2^this of the items of `x`.
};

constexpr Sample kSamples[] = {
    {"filter", "if (x[i] % 2 == 0) y.emit(x[i]);", true, 0},
    {"filter by neighbours", "if (i > 0 && x[i] > x[i - 1]) y.emit(x[i]);", true, 0},
    {"stencil", "if (i > 0 && i + 1 < n) y[i] = x[i - 1] + 2 * x[i] + x[i + 1];", false, 0},
    {"stencil of a grid",
     "if (i >= w && i + w < n) y[i] = x[i - w] + x[i - 1] + x[i] + x[i + 1] + x[i + w];", false, 0},
    {"loop over a row",
     "uint32_t sum = 0; for (int64_t k = starts[i]; k < starts[i + 1]; ++k) sum += x[k]; y[i] = "
     "sum;",
     false, 4},
    {"loop over a table",
     "uint32_t below = 0; for (int k = 0; k < w / 16; ++k) below += starts[k] < x[i] % 1024;"
     "y[i] = below;",
     false, 4},
};

bool run_samples(const char* device) {
  constexpr int64_t kWidth = 1024;
  const int64_t items = int64_t{1} << (std::string_view(device) == "cpu" ? 21 : 26);
  Context context(device);
  check(gpuemit_context_set_option(context.handle(), GPUEMIT_OPTION_THREADS, 1));
  std::vector<uint32_t> words(items);
  for (uint32_t state = 1; uint32_t & word : words) word = (state = state * 69069 + 1) >> 12;
  gpuemit_buffer x = context.copy_of(words);
  gpuemit_buffer y = context.copy_of(words);
  words.resize(items / 16 + 1);
  for (uint32_t row = 0; uint32_t & start : words) start = 16 * row++;
  gpuemit_buffer starts = context.copy_of(words);

  bool agrees = true;
  std::puts("kernel,unchecked us,checked us,ratio");
  for (const Sample& sample : kSamples) {
    std::array<Work, 2> runs;
    std::array<std::vector<uint32_t>, 2> results;
    for (const int checks : {0, 1}) {
      gpuemit_kernel kernel = nullptr;
      check(gpuemit_context_set_option(context.handle(), GPUEMIT_OPTION_CHECK, checks));
      check(gpuemit_kernel_create(context.handle(), nullptr, sample.body, &kernel));
      check(gpuemit_kernel_bind_array(kernel, "x", x, GPUEMIT_READ_ONLY));
      check(gpuemit_kernel_bind_array(kernel, "starts", starts, GPUEMIT_READ_ONLY));
      check(gpuemit_kernel_bind_scalar(kernel, "n", GPUEMIT_INT64, &items, sizeof items));
      check(gpuemit_kernel_bind_scalar(kernel, "w", GPUEMIT_INT64, &kWidth, sizeof kWidth));
      check(sample.emits ? gpuemit_kernel_bind_output(kernel, "y", y, 1, 0)
                         : gpuemit_kernel_bind_array(kernel, "y", y, 0));
      check(gpuemit_copy(x, y));
      runs.at(checks) = [=] {
        int64_t count = 0;
        check(gpuemit_kernel_run(kernel, items >> sample.items_shift, 0, &count));
      };
      runs.at(checks)();
      results.at(checks) = words_of(y);
    }
    agrees = agrees && results[0] == results[1];
    // In turns, so that a disturbance meets both.
    std::array least{1e30, 1e30};
    for (int turn = 0; turn < 10; ++turn) {
      least.at(turn % 2) = std::min(least.at(turn % 2), wall_micros(5, runs.at(turn % 2)));
    }
    std::printf("%s,%.0f,%.0f,%.2f\n", sample.name, least[0], least[1], least[1] / least[0]);
  }
  return agrees;
}

}  // namespace
}  // namespace gpuemit::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("Usage: gpuemit_check_cost cpu|cuda");
    if (!gpuemit::bench::run_samples(argv[1])) throw std::runtime_error("the results differ");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
