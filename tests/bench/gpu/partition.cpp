// Partition into two outputs, or by two calls into three.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_partition(SelectCase& gpu) {
  const Workload& workload = gpu.workload;
  const int bytes = workload.item_bytes;
  const Array rejected = gpu.column();
  const Columns sides(gpu, {2, bytes, workload.skipped}, workload.items);

  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_partition(gpu.input.buffer, gpu.condition, gpu.output.buffer, rejected.buffer, 0,
                            gpu.count()));
  });
  const auto holds = [&](const std::byte* kept, const std::byte* others, Order order) {
    result.produced = gpu.kept();
    return gpu.holds(gpu.output, kept, bytes, result.produced) &&
           gpu.holds(rejected, others, bytes, workload.items - result.produced, order);
  };
  const Work pack = [&, packer = gpu.packer()] {
    packer.pack(gpu.inputs.table, sides.table, Packing::kPartition);
  };
  gpu.run_peers(result, {{"count+pack", pack}}, {},
                [&] { return holds(sides[0].data, sides[1].data, Order::kForward); });
  if (cub_partitions(workload)) {
    gpu.run_peers(
        result, {{"CUB", [&] { cub_partition(gpu.cub, gpu.input.data, gpu.expected); }}}, {},
        [&] { return holds(gpu.expected, gpu.expected + gpu.kept() * bytes, Order::kReversed); });
  }
  result.limit_micros = limit_micros(traffic(workload, workload.items));
  return result;
}

Measurement measure_three_parts(SelectCase& gpu) {
  const int64_t items = gpu.workload.items;
  const Columns parts(gpu, {3, kWordBytes}, items);
  const Columns expected(gpu, {3, kWordBytes}, items);
  gpuemit_buffer low = gpu.output.buffer;
  gpuemit_condition is_lowest = compared(low, GPUEMIT_LT, threshold(kWordBytes) / 2);

  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_partition(gpu.input.buffer, gpu.condition, low, parts.buffers[2], 0, nullptr));
    check(gpuemit_partition(low, is_lowest, parts.buffers[0], parts.buffers[1], 0, nullptr));
  });
  CubSelection call = gpu.cub;
  call.count = gpu.room_for<int32_t>(2);
  gpu.run_peer(result, "CUB in three", [&] {
    cub_partition_in_three(call, gpu.input.words(),
                           {expected[0].words(), expected[1].words(), expected[2].words()});
  });
  result.agrees = true;
  for (int part = 0; part < 3; ++part) {
    const int64_t length =
        part < 2 ? fetch(call.count + part, gpu.stream()) : items - result.produced;
    result.agrees &= gpu.holds(parts[part], expected[part].data, kWordBytes, length);
    result.produced += length;
  }
  result.limit_micros = limit_micros(traffic(gpu.workload, items));
  return result;
}

void select_partition(Harness& harness) { run_wide_selections(harness, measure_partition); }

void select_three_parts(Harness& harness) {
  run_selection(harness, "4B", {Test::kCompare, kWordBytes, 2.0 / 3, harness.items(24)},
                measure_three_parts);
}

void draw_partition(Draw& draw) {
  run_selection(draw, "partition", draw.workload({1, draw.item_bytes(), draw.skipped()}),
                measure_partition);
}

const RandomFamily kRandomPartition{"partition", 1, draw_partition};
const Group kPartitionGroup{"partition", "gpu", select_partition, "Partition of 2^28 items"};
const Group kThreePartsGroup{"three-parts", "gpu", select_three_parts,
                             "2^24 words into three outputs, by two partitions"};

}  // namespace
}  // namespace gpuemit::bench
