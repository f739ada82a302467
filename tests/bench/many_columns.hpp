// 1,024 short columns in one call, beside a call for each. It serves both devices.
#pragma once

#include <numeric>

#include "cpu/host.hpp"

namespace gpuemit::bench {

inline Measurement measure_many_columns(const Options& options, const char* device, int64_t rows) {
  constexpr int kColumns = 1024;
  Context context(device);
  std::vector<uint32_t> items(rows);
  std::vector<gpuemit_buffer> inputs;
  std::vector<gpuemit_buffer> together;
  std::vector<gpuemit_buffer> apart;
  for (int column = 0; column < kColumns; ++column) {
    std::iota(items.begin(), items.end(), column);
    inputs.push_back(context.copy_of(items));
    together.push_back(context.create(GPUEMIT_UINT32, rows));
    apart.push_back(context.create(GPUEMIT_UINT32, rows));
  }
  for (int64_t i = 0; i < rows; ++i) items[i] = random_at(0, i) % 2;
  gpuemit_condition half = nullptr;
  check(gpuemit_condition_nonzero(context.copy_of(items), &half));

  Measurement result;
  result.micros = wall_micros(options.repeats, [&] {
    check(gpuemit_compact_columns(kColumns, inputs.data(), half, together.data(), 0,
                                  &result.produced));
  });
  run_peer(options, result, "a call each", [&] {
    int64_t count = 0;
    for (int k = 0; k < kColumns; ++k) {
      check(gpuemit_compact(inputs[k], half, apart[k], 0, k + 1 == kColumns ? &count : nullptr));
    }
  });
  result.agrees = std::ranges::equal(together, apart, {}, words_of, words_of);
  return result;
}

inline void run_many_columns(Harness& harness, const char* device) {
  for (const int64_t rows : {1000, 20000}) {
    harness.run_case("n=" + std::to_string(rows),
                     [&] { return measure_many_columns(harness.options(), device, rows); });
  }
}

}  // namespace gpuemit::bench
