// Repeat, with even and skewed counts, beside kernels by hand and CUB's batched copy.
#include "gpu/counts_case.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_repeat(CountsCase& gpu, int item_bytes) {
  const Array input = gpu.random_array(item_bytes, gpu.items, gpu.skipped);
  const Array output = gpu.array(item_bytes, gpu.total, gpu.skipped);
  std::byte* expected = gpu.array(item_bytes, gpu.total, gpu.skipped).data;

  Peers peers = repeat_by_hand(gpu.hand(), input.data, item_bytes, expected);
  if (has_repeat_peers(item_bytes)) {
    peers.push_back(
        gpu.after_scan(cub_repeat(gpu, gpu.segments, input.data, item_bytes, expected)));
  }
  return gpu.measure(
      [&] { check(gpuemit_repeat(input.buffer, gpu.counts, output.buffer, 0, gpu.count())); },
      peers, gpu.clearing(expected, gpu.total * item_bytes), (gpu.items + gpu.total) * item_bytes,
      [&] { return gpu.holds(output, expected, item_bytes, gpu.total); });
}

void emit_repeat(Harness& harness) {
  const auto run = [&](int item_bytes, const char* name, const Counts& shape) {
    harness.run_case(std::to_string(item_bytes) + "B/" + name, [&] {
      CountsCase gpu(harness.options(), shape);
      return measure_repeat(gpu, item_bytes);
    });
  };
  const int64_t items = harness.items(25);
  run(4, "0..16", up_to(16, items));
  run(4, "0..3", up_to(3, 4 * items));
  run(4, "0..1", up_to(1, 4 * items));
  run(4, "96..104", {Spread::kUniform, items / 16, 96, 104});
  // These two have about the traffic of 0..16.
  run(4, "power-law", {Spread::kPowerLaw, items, 0, items / 4});
  run(4, "one-huge", {Spread::kOneHuge, items, 0, 8 * items});
  run(4, "10^7-from-one", {Spread::kOneHuge, 1'000'000, 0, 10'000'000});
  run(4, "10^7-evenly", {Spread::kUniform, 1'000'000, 10, 10});
  run(1, "0..16", up_to(16, 2 * items));
  run(8, "0..16", up_to(16, items / 2));
  run(12, "0..16", up_to(16, items / 2));
}

void draw_repeat(Draw& draw) {
  const Layout layout{1, draw.item_bytes(), draw.skipped()};
  const Counts shape = draw.counts(kWordBytes + layout.item_bytes, layout.item_bytes);
  const gpuemit_type type = draw.integer_type(shape.most);
  draw.run("repeat/" + layout.name() + "/" + shape.name() + "/" + type_name(type), [&] {
    CountsCase gpu(draw.options(), shape, type, layout.skipped);
    return measure_repeat(gpu, layout.item_bytes);
  });
}

const RandomFamily kRandomRepeat{"repeat", 2, draw_repeat};
const Group kRepeatGroup{"repeat", "gpu", emit_repeat, "Repeat by 32-bit counts, even and skewed"};

}  // namespace
}  // namespace gpuemit::bench
