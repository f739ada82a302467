// Run-time kernels, beside the same generators compiled ahead and beside a mask with CUB.
#include "gpu/counts_case.hpp"
#include "gpu/device_kernels.hpp"
#include "gpu/kernel.hpp"
#include "gpu/plain_kernels.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// `read_words` is what the generator reads in all.
Measurement compare(GpuCase& gpu, const Work& ours, const Array& output, const Work& ahead,
                    const Array& expected, int64_t read_words) {
  Measurement result;
  result.micros = gpu.micros(ours);
  gpu.run_peer(result, "compiled ahead", ahead);
  result.produced = length_of(expected.buffer);
  result.limit_micros = limit_micros((read_words + result.produced) * kWordBytes);
  result.agrees = gpu.holds(output, expected.data, kWordBytes, result.produced);
  return result;
}

Measurement measure_kernel_repeat(const Options& options, const Counts& shape, int64_t most) {
  CountsCase gpu(options, shape);
  const Array input = gpu.random_array(kWordBytes, gpu.items);
  const Array output = gpu.array(kWordBytes, gpu.total);
  const Array expected = gpu.array(kWordBytes, gpu.total);
  const Kernel kernel(gpu, "for (uint32_t k = 0; k < counts[i]; ++k) out.emit(input[i]);");
  kernel.reads("input", input.buffer);
  kernel.reads("counts", gpu.counts);
  kernel.emits("out", output.buffer, most);
  const Work ahead = [&] {
    repeat_by_emit({input.words(), gpu.segments.counts, gpu.items, shape.most, false,
                    expected.buffer, nullptr});
  };
  return compare(gpu, kernel.run(gpu.items), output, ahead, expected, 2 * gpu.items);
}

Measurement measure_filter(SelectCase& gpu) {
  const int64_t items = gpu.workload.items;
  const Array expected = gpu.column();
  const Kernel kernel(
      gpu, "if (input[i] < " + std::to_string(threshold(kWordBytes)) + "u) out.emit(input[i]);");
  kernel.reads("input", gpu.input.buffer);
  kernel.emits("out", gpu.output.buffer, 1);
  const Work ahead = [&] {
    filter_by_emit({gpu.input.words(), items, gpu.stream()}, expected.buffer);
  };
  return compare(gpu, kernel.run(items), gpu.output, ahead, expected, items);
}

Measurement measure_points(SelectCase& gpu) {
  const int64_t items = gpu.workload.items;
  const Kernel kernel(gpu, "if (x[i] * x[i] + y[i] * y[i] + z[i] * z[i] < " +
                               std::to_string(kHalfWithinSquared) +
                               "f) { xs.emit(x[i]); ys.emit(y[i]); zs.emit(z[i]); }");
  Points points{{}, items, gpu.stream()};
  Table axes{3, kWordBytes, {}};
  std::array<Array, 3> outputs{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    axes.columns[axis] = gpu.column().data;
    points.axes[axis] = reinterpret_cast<float*>(axes.columns[axis]);
    std::byte* kept = gpu.column().data;
    outputs[axis] = {kept, gpu.context().full_buffer(kept, GPUEMIT_FLOAT32, items), kWordBytes};
    kernel.reads(name.c_str(),
                 gpu.context().full_buffer(points.axes[axis], GPUEMIT_FLOAT32, items));
    kernel.emits((name + "s").c_str(), outputs[axis].buffer, 1);
  }
  generate_points(points);

  Measurement result;
  result.micros = gpu.micros(kernel.run(items));
  const Columns expected(gpu, {3, kWordBytes}, items);
  const Work mask = [&] { mask_points_within(points, gpu.cub.mask); };
  const Work select_each = [&] {
    for (int axis = 0; axis < 3; ++axis)
      cub_select(gpu.cub, axes.columns[axis], expected.table.columns[axis]);
  };
  const Work pack = [&, packer = gpu.packer()] { packer.pack(axes, expected.table); };
  gpu.run_peers(
      result,
      {{"mask+3 CUB", in_turn(mask, select_each)}, {"mask+count+pack", in_turn(mask, pack)}},
      expected.clearing(), [&] {
        result.produced = gpu.kept();
        bool agrees = true;
        for (int axis = 0; axis < 3; ++axis)
          agrees &= gpu.holds(outputs[axis], expected[axis].data, kWordBytes, result.produced);
        return agrees;
      });
  result.limit_micros = limit_micros(3 * (items + result.produced) * kWordBytes);
  return result;
}

void run_repeat(Harness& harness, const char* name, const Counts& shape, int64_t most) {
  harness.run_case(name, [&] { return measure_kernel_repeat(harness.options(), shape, most); });
}

void kernels_bounded(Harness& harness) {
  run_repeat(harness, "repeat/0..16", up_to(16, harness.items(25)), 16);
  run_repeat(harness, "repeat/0..3", up_to(3, harness.items(27)), 3);
  for (const double fraction : {0.01, 0.5}) {
    const Workload workload{Test::kCompare, kWordBytes, fraction, harness.items(kGpuItemsPower)};
    run_selection(harness, "filter/" + shape_name(workload), workload, measure_filter);
  }
}

void kernels_unbounded(Harness& harness) {
  run_repeat(harness, "repeat/0..16", up_to(16, harness.items(25)), 0);
  run_repeat(harness, "repeat/0..3", up_to(3, harness.items(27)), 0);
}

void kernels_columns(Harness& harness) {
  const Workload workload{Test::kBytes, kWordBytes, 0.5, harness.items(kGpuItemsPower)};
  run_selection(harness, shape_name(workload), workload, measure_points);
}

const Group kKernelsGroup{"kernels", "gpu", kernels_bounded,
                          "Run-time kernels, beside ordered emit compiled ahead"};
const Group kKernelsUnboundGroup{"kernels-unbound", "gpu", kernels_unbounded,
                                 "The same with no bound, beside emit with one"};
const Group kKernelsColumnsGroup{"kernels-columns", "gpu", kernels_columns,
                                 "A kernel that tests and keeps 2^28 points"};

}  // namespace
}  // namespace gpuemit::bench
