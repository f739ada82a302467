// The positions of the items that a condition keeps.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_indices(SelectCase& gpu, gpuemit_type type) {
  const Workload& workload = gpu.workload;
  const Array output = gpu.typed_array(type, workload.items, workload.skipped);
  const Array expected = gpu.typed_array(type, workload.items, workload.skipped);
  const int bytes = output.item_bytes;

  Measurement result;
  result.micros =
      gpu.micros([&] { check(gpuemit_indices(gpu.condition, 0, output.buffer, 0, gpu.count())); });
  Peers peers{{"count+pack", [&, packer = gpu.packer()] { packer.list(expected.integers()); }}};
  if (workload.test == Test::kBytes && bytes == kWordBytes)
    peers.push_back({"CUB", [&] { cub_indices(gpu.cub, expected.data); }});
  gpu.run_peers(result, peers, gpu.clearing(expected.data, workload.items * bytes), [&] {
    result.produced = gpu.kept();
    return gpu.holds(output, expected.data, bytes, result.produced);
  });
  result.limit_micros = limit_micros(tested_bytes(workload) + result.produced * bytes);
  return result;
}

void select_indices(Harness& harness) {
  for (const double fraction : kFractions) {
    const Workload workload{Test::kBytes, 4, fraction, harness.items(kGpuItemsPower)};
    run_selection(harness, shape_name(workload), workload,
                  [](SelectCase& gpu) { return measure_indices(gpu, GPUEMIT_UINT32); });
  }
}

void draw_indices(Draw& draw) {
  const Workload workload = draw.workload({1, draw.item_bytes(), draw.skipped()});
  const gpuemit_type type = draw.integer_type(workload.items);
  run_selection(draw, "indices/" + type_name(type), workload,
                [=](SelectCase& gpu) { return measure_indices(gpu, type); });
}

const RandomFamily kRandomIndices{"indices", 1, draw_indices};
const Group kIndicesGroup{"indices", "gpu", select_indices,
                          "32-bit indices of a mask of 2^28 bytes"};

}  // namespace
}  // namespace gpuemit::bench
