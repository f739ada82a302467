// Shifts, rotations and counts along one axis of an array, beside kernels by hand.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_axis_move(GpuCase& gpu, Axis axis, const Layout& layout, int64_t steps,
                              bool rotates) {
  const int64_t items = axis.items();
  const Array input = gpu.random_array(layout.item_bytes, items, layout.skipped);
  const Array output = gpu.array(layout.item_bytes, items, layout.skipped);
  std::byte* expected = gpu.array(layout.item_bytes, items, layout.skipped).data;

  Measurement result;
  result.micros = gpu.micros([&] {
    check(rotates ? gpuemit_rotate_axis(input.buffer, axis.inner, axis.extent, steps, output.buffer)
                  : gpuemit_shift_axis(input.buffer, axis.inner, axis.extent, steps, nullptr, 0,
                                       output.buffer));
  });
  gpu.run_peer(result, "any shape", [&] {
    move_axis_by_hand(axis, steps, rotates, layout.item_bytes, input.data, expected, gpu.stream());
  });
  result.produced = items;
  result.limit_micros = limit_micros(2 * items * layout.item_bytes);
  result.agrees = gpu.holds(output, expected, layout.item_bytes, items);
  return result;
}

Measurement measure_axis_count(GpuCase& gpu, Axis axis, const Workload& workload,
                               gpuemit_type type) {
  const Selection selection(gpu, workload);
  const int64_t lines = int64_t{axis.outer} * axis.inner;
  const Array counts = gpu.typed_array(type, lines, workload.skipped);
  uint32_t* expected = gpu.room_for(lines);

  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_count_axis(selection.condition, axis.inner, axis.extent, counts.buffer));
  });
  Peers peers{{"any shape",
               [&] { count_axis_by_hand(axis, selection.predicate, expected, gpu.stream()); }}};
  if (workload.test == Test::kBytes && workload.skipped == 0 && lines < INT32_MAX / 32) {
    const auto* mask = reinterpret_cast<const uint8_t*>(selection.mask);
    peers.push_back({"plain", [&, mask] { plain_count_axis(axis, mask, expected, gpu.stream()); }});
  }
  gpu.run_peers(result, peers, gpu.clearing(expected, kWordBytes * lines),
                [&] { return gpu.holds(counts, expected, kWordBytes, lines); });
  result.produced = lines;
  result.limit_micros = limit_micros(tested_bytes(workload) + lines * counts.item_bytes);
  return result;
}

void along_axes(Harness& harness) {
  const uint32_t side = 512 >> std::min(harness.options().shrink / 2, 5);
  for (const uint32_t inner : {1U, side, side * side}) {
    const Axis axis{side * side / inner, side, inner};
    const auto run = [&](const char* call, const std::function<Measurement(GpuCase&)>& measure) {
      harness.run_case(call + ("/inner-" + std::to_string(inner)), [&] {
        GpuCase gpu(harness.options());
        return measure(gpu);
      });
    };
    run("shift", [&](GpuCase& gpu) { return measure_axis_move(gpu, axis, {1, 4}, 1, false); });
    run("rotate", [&](GpuCase& gpu) { return measure_axis_move(gpu, axis, {1, 4}, 1, true); });
    run("count", [&](GpuCase& gpu) {
      return measure_axis_count(gpu, axis, {Test::kBytes, 4, 0.5, axis.items()}, GPUEMIT_UINT32);
    });
  }
}

void draw_axis(Draw& draw) {
  const Layout layout{1, draw.item_bytes(), draw.skipped()};
  const int64_t items = draw.items(layout.item_bytes + 1);
  const int64_t extent = draw.number(2, draw.one_in(3) ? items : std::min<int64_t>(items, 1000));
  const int64_t inner = draw.one_in(2) ? 1 : draw.number(1, items / extent);
  const Axis axis{static_cast<uint32_t>(items / extent / inner), static_cast<uint32_t>(extent),
                  static_cast<uint32_t>(inner)};
  const std::string shape = "/" + std::to_string(axis.outer) + "x" + std::to_string(extent) + "x" +
                            std::to_string(inner) + "/";
  if (draw.one_in(3)) {
    const Workload workload = draw.workload(layout, axis.items());
    const gpuemit_type type = draw.integer_type(extent);
    return draw.run("axes/count" + shape + full_name(workload) + "/" + type_name(type), [&] {
      GpuCase gpu(draw.options());
      return measure_axis_count(gpu, axis, workload, type);
    });
  }
  const bool rotates = draw.one_in(2);
  const int64_t steps = draw.number(1, extent - 1);
  draw.run(
      (rotates ? "axes/rotate+" : "axes/shift+") + std::to_string(steps) + shape + layout.name(),
      [&] {
        GpuCase gpu(draw.options());
        return measure_axis_move(gpu, axis, layout, steps, rotates);
      });
}

const RandomFamily kRandomAxis{"axes", 1, draw_axis};
const Group kAxesGroup{"axes", "gpu", along_axes, "Work along each axis of 512^3 words"};

}  // namespace
}  // namespace gpuemit::bench
