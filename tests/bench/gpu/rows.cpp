// Index lists for each row of a mask, beside a kernel with a block for each row.
#include "gpu/by_hand.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kRowLength = 20'000;

Measurement measure_rows(SelectCase& gpu) {
  const int64_t items = gpu.workload.items;
  const int rows = static_cast<int>(items / kRowLength);
  const Array counts = gpu.array(4, rows);
  auto* expected_counts = reinterpret_cast<int32_t*>(gpu.allocate(int64_t{4} * rows));
  const auto list = [&](int64_t* count) {
    check(gpuemit_indices_by_row(gpu.condition, kRowLength, 0, gpu.output.buffer, counts.buffer,
                                 count));
  };

  Measurement result;
  list(&result.produced);
  result.micros = gpu.micros([&] { list(nullptr); });
  gpu.run_peer(result, "a block a row", [&] {
    list_rows_by_hand(reinterpret_cast<const uint8_t*>(gpu.cub.mask), rows, kRowLength,
                      reinterpret_cast<uint32_t*>(gpu.expected), expected_counts, gpu.stream());
  });
  result.limit_micros = limit_micros(items + 4 * (result.produced + rows));
  // Unused slots hold the same junk on both sides.
  result.agrees =
      gpu.holds(gpu.output, gpu.expected, 4, items) && gpu.holds(counts, expected_counts, 4, rows);
  return result;
}

void select_rows(Harness& harness) {
  const int64_t rows = std::max(1000 >> harness.options().shrink, 1);
  for (const double fraction : {0.01, 0.5}) {
    const Workload workload{Test::kBytes, 4, fraction, rows * kRowLength};
    run_selection(harness, shape_name(workload), workload, measure_rows);
  }
}

const Group kRowsGroup{"rows", "gpu", select_rows,
                       "Index lists for 1,000 rows of 20,000 mask bytes"};

}  // namespace
}  // namespace gpuemit::bench
