// The cliffs of both devices, and those that only a GPU can have.
#include "cliffs.hpp"

#include "gpu/gpu_case.hpp"
#include "gpu/sinks.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// The output takes up to 16 GB, so the check is that each byte is where it was sent.
Measurement measure_strided_scatter(const Options& options, int64_t stride) {
  GpuCase gpu(options);
  const int64_t rows = std::max(80'000 >> options.shrink, 1);
  std::vector<uint64_t> places(rows);
  for (int64_t i = 0; i < rows; ++i) places[i] = shuffled(i, rows) * stride;
  gpuemit_buffer indices = gpu.context().create(GPUEMIT_UINT64, rows);
  check(gpuemit_buffer_write(indices, 0, rows, places.data()));
  const Array input = gpu.random_array(1, rows);
  const Array output = gpu.array(1, std::max<int64_t>(stride, 200'000) * rows);
  const Array found = gpu.array(1, rows);

  Measurement result;
  result.micros =
      gpu.micros([&] { check(gpuemit_scatter(input.buffer, indices, 0, output.buffer)); });
  check(gpuemit_gather(output.buffer, indices, 0, found.buffer));
  result.produced = rows;
  result.agrees = gpu.holds(found, input.data, 1, rows);
  return result;
}

void gpu_cliffs(Harness& harness) {
  run_cliffs(harness, "cuda", 24);

  Options options = harness.options();
  options.time_peers = false;
  // 196,418 is a Fibonacci number, which suits no hash by the golden ratio.
  for (const int64_t stride : {65'536, 100'003, 196'000, 196'418, 200'000}) {
    harness.run_case("scatter-strided/" + std::to_string(stride),
                     [&] { return measure_strided_scatter(options, stride); });
  }

  // The sinks' blocks hold 2,560 rows.
  const int64_t items = harness.items(21);
  for (const auto& way :
       {std::pair{"ordered-sink/", Way::kOrderedSink}, {"tiled-sink/", Way::kTiledSink}}) {
    for (const Counts& shape :
         {Counts{Spread::kUniform, items, 3, 3}, up_to(6, items), up_to(64, items / 8),
          Counts{Spread::kStrided, items, 2, 66}, Counts{Spread::kStrided, items, 2, 2000, 2560},
          Counts{Spread::kStrided, items, 2, 2100, 2560}}) {
      harness.run_case(way.first + shape.name(),
                       [&] { return measure_way(options, way.second, shape); });
    }
  }

  const Counts shape = up_to(16, items);
  const std::string loose = std::to_string(kLooseBound);
  harness.run_case("bounds/emit/16", [&] { return measure_way(options, Way::kEmit, shape); });
  harness.run_case("bounds/emit/" + loose,
                   [&] { return measure_way(options, Way::kLooseEmit, shape); });
  for (const int64_t bound : {16, 64, 0}) {
    harness.run_case("bounds/run-time/" + (bound == 0 ? "none" : std::to_string(bound)),
                     [&] { return measure_run_time(options, bound, shape); });
  }
  harness.print_cliffs();
}

const Group kCliffsGroup{"cliffs", "gpu", gpu_cliffs, "2^24 items in many shapes, by family"};

}  // namespace
}  // namespace gpuemit::bench
