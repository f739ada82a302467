// Compaction of wide rows, beside threads that each copy their part of the result with memcpy.
#include <cstring>

#include "cpu/host.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_wide_rows(const Options& options, int64_t rows, int row_bytes, int threads) {
  auto input =
      generate<uint8_t>(rows * row_bytes, [](int64_t i) { return random_at(kInputSequence, i); });
  auto mask = generate<uint8_t>(rows, [](int64_t i) { return i % 2; });
  std::vector<uint8_t> output(rows / 2 * row_bytes);
  CpuContext context(threads);
  gpuemit_buffer from = context.full_items(input.data(), row_bytes, rows);
  gpuemit_buffer to = context.full_items(output.data(), row_bytes, rows / 2);
  gpuemit_condition keep = nullptr;
  check(gpuemit_condition_nonzero(context.full_items(mask.data(), 1, rows), &keep));

  Measurement result;
  result.micros = wall_micros(options.repeats,
                              [&] { check(gpuemit_compact(from, keep, to, 0, &result.produced)); });
  std::vector<uint8_t> expected(output.size());
  run_peer(options, result, "memcpy", [&] {
    in_parts(threads, std::ssize(expected), [&](int64_t first, int64_t end) {
      for (int64_t row = first / row_bytes; first < end; first = ++row * row_bytes) {
        std::memcpy(&expected[first], &input[first + (row + 1) * row_bytes],
                    std::min((row + 1) * row_bytes, end) - first);
      }
    });
  });
  result.agrees = output == expected;
  return result;
}

void cpu_wide_rows(Harness& harness) {
  for (const int64_t rows : {2, 512, 4000}) {
    for (const int threads : {1, 2}) {
      harness.run_case(std::to_string(rows) + "-rows/" + std::to_string(threads) + "-threads", [&] {
        return measure_wide_rows(harness.options(), rows,
                                 static_cast<int>(harness.items(28) / rows), threads);
      });
    }
  }
}

const Group kCpuWideRowsGroup{"cpu-wide-rows", "cpu", cpu_wide_rows, "Every other row of 256 MiB"};

}  // namespace
}  // namespace gpuemit::bench
