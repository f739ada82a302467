// Offsets, expansion and the packing of slots, beside kernels by hand and CUB's batched copy.
#include "gpu/counts_case.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Measurement measure_offsets(CountsCase& gpu, gpuemit_type type) {
  const int64_t length = gpu.items + 1;
  const Array offsets = gpu.typed_array(type, length, gpu.skipped);
  return gpu.measure([&] { check(gpuemit_offsets(gpu.counts, 0, offsets.buffer, gpu.count())); },
                     {{"scan", gpu.scan}}, gpu.clearing(gpu.segments.offsets, kWordBytes * length),
                     length * offsets.item_bytes,
                     [&] { return gpu.holds(offsets, gpu.segments.offsets, kWordBytes, length); });
}

Measurement measure_expand(CountsCase& gpu, gpuemit_type type, bool with_ranks) {
  const auto column = [&](bool wanted) {
    return wanted ? gpu.typed_array(type, gpu.total, gpu.skipped) : Array{};
  };
  const Array owners = column(true);
  const Array expected_owners = column(true);
  const Array ranks = column(with_ranks);
  const Array expected_ranks = column(with_ranks);
  const int bytes = owners.item_bytes;

  Peers peers = expand_by_hand(gpu.hand(), expected_owners.integers(), expected_ranks.integers());
  if (bytes == kWordBytes) {
    peers.push_back(gpu.after_scan(
        cub_expand(gpu, gpu.segments, expected_owners.words(), expected_ranks.words())));
  }
  return gpu.measure(
      [&] { check(gpuemit_expand(gpu.counts, 0, owners.buffer, ranks.buffer, 0, gpu.count())); },
      peers, gpu.clearing(expected_owners.data, gpu.total * bytes),
      gpu.total * (bytes + ranks.item_bytes),
      [&] {
        return gpu.holds(owners, expected_owners.data, bytes, gpu.total) &&
               (!with_ranks || gpu.holds(ranks, expected_ranks.data, bytes, gpu.total));
      });
}

Measurement measure_pack_slots(CountsCase& gpu, int bytes, gpuemit_layout layout) {
  const int64_t each = gpu.shape.most;
  const Array slots = gpu.random_array(bytes, gpu.items * each, gpu.skipped);
  const Array output = gpu.array(bytes, gpu.total, gpu.skipped);
  const Array expected = gpu.array(bytes, gpu.total, gpu.skipped);
  const auto item_step = static_cast<uint32_t>(layout == GPUEMIT_ITEM_MAJOR ? each : 1);
  const auto slot_step = static_cast<uint32_t>(layout == GPUEMIT_ITEM_MAJOR ? 1 : gpu.items);

  Peers peers =
      pack_slots_by_hand(gpu.hand(), slots.data, bytes, item_step, slot_step, expected.data);
  if (bytes == kWordBytes) {
    peers.push_back(gpu.after_scan(
        cub_pack_slots(gpu, gpu.segments, slots.words(), item_step, slot_step, expected.words())));
  }
  // The limit counts the filled slots alone.
  return gpu.measure(
      [&] {
        check(gpuemit_pack_slots(slots.buffer, gpu.counts, each, layout, output.buffer, 0,
                                 gpu.count()));
      },
      peers, gpu.clearing(expected.data, gpu.total * bytes), 2 * gpu.total * bytes,
      [&] { return gpu.holds(output, expected.data, bytes, gpu.total); });
}

using MeasureCounts = std::function<Measurement(CountsCase&)>;

void emit_others(Harness& harness) {
  const auto run = [&](const std::string& name, int most, int power, const MeasureCounts& measure) {
    harness.run_case(name + "/0.." + std::to_string(most), [&] {
      CountsCase gpu(harness.options(), up_to(most, harness.items(power)));
      return measure(gpu);
    });
  };
  run("offsets", 3, 28, [](CountsCase& gpu) { return measure_offsets(gpu, GPUEMIT_UINT32); });
  for (const int most : {16, 3}) {
    const int power = most == 16 ? 24 : 26;
    for (const bool with_ranks : {false, true}) {
      run(with_ranks ? "owners+ranks" : "owners", most, power,
          [=](CountsCase& gpu) { return measure_expand(gpu, GPUEMIT_UINT32, with_ranks); });
    }
    for (const gpuemit_layout layout : {GPUEMIT_ITEM_MAJOR, GPUEMIT_SLOT_MAJOR}) {
      run(layout == GPUEMIT_ITEM_MAJOR ? "item-major" : "slot-major", most, power,
          [=](CountsCase& gpu) { return measure_pack_slots(gpu, kWordBytes, layout); });
    }
  }
}

void run_counts(Draw& draw, const std::string& name, const Counts& shape,
                const MeasureCounts& measure) {
  const gpuemit_type type = draw.integer_type(shape.most);
  const int skipped = draw.skipped();
  draw.run(name + "/" + shape.name() + "/" + type_name(type) + "/from-" + std::to_string(skipped),
           [&] {
             CountsCase gpu(draw.options(), shape, type, skipped);
             return measure(gpu);
           });
}

void draw_expand(Draw& draw) {
  if (draw.one_in(3)) {
    const Counts shape = draw.counts(2 * int64_t{kWordBytes}, 0, 16);
    const gpuemit_type type = draw.integer_type(shape.items * shape.most);
    return run_counts(draw, "expand/offsets/" + type_name(type), shape,
                      [=](CountsCase& gpu) { return measure_offsets(gpu, type); });
  }
  const bool with_ranks = draw.one_in(2);
  const Counts shape = draw.counts(kWordBytes, 2 * int64_t{kWordBytes});
  const gpuemit_type type = draw.integer_type(std::max(shape.items, shape.most));
  run_counts(draw, (with_ranks ? "expand/owners+ranks/" : "expand/owners/") + type_name(type),
             shape, [=](CountsCase& gpu) { return measure_expand(gpu, type, with_ranks); });
}

void draw_slots(Draw& draw) {
  const int bytes = draw.item_bytes();
  const int64_t most = draw.number(1, 64);
  const Counts shape = draw.counts(kWordBytes + most * bytes, 0, most);
  const gpuemit_layout layout = draw.pick({GPUEMIT_ITEM_MAJOR, GPUEMIT_SLOT_MAJOR});
  run_counts(draw,
             (layout == GPUEMIT_ITEM_MAJOR ? "slots/item-major/" : "slots/slot-major/") +
                 std::to_string(bytes) + "B",
             shape, [=](CountsCase& gpu) { return measure_pack_slots(gpu, bytes, layout); });
}

const RandomFamily kRandomExpand{"expand", 1, draw_expand};
const RandomFamily kRandomSlots{"slots", 1, draw_slots};
const Group kEmissionGroup{"emission", "gpu", emit_others,
                           "Offsets, expansion, and packing of 4-byte slots"};

}  // namespace
}  // namespace gpuemit::bench
