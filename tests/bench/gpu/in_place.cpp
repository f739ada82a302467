// Compaction in place. Each run starts from a fresh copy of the input.
#include "gpu/cub_steps.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// Packing by hand goes to a second set of arrays. Unless the program can swap the two sets, it
// copies the rows back, and is told how many there are.
Measurement measure_in_place(SelectCase& gpu, Order order, bool may_swap) {
  const Workload& workload = gpu.workload;
  const int64_t rows = workload.items;
  const Table& table = gpu.theirs.table;
  gpuemit_condition condition = gpu.selection.on(gpu.output.buffer);
  const gpuemit_buffer* ours = gpu.outputs.buffers.data();
  const int32_t flags = order == Order::kAny ? GPUEMIT_UNORDERED : 0;

  Measurement result;
  result.micros = gpu.micros(
      [&] {
        check(gpuemit_compact_columns(table.count, ours, condition, ours, flags, gpu.count()));
      },
      [&] { gpu.outputs.restore(gpu.inputs, rows); });

  const Table second = may_swap ? table : Columns(gpu, gpu.layout, rows).table;
  const Work pack = [&, packer = gpu.packer()] { packer.pack(gpu.inputs.table, second); };
  pack();
  gpu.wait();
  const int64_t kept = result.produced = gpu.kept();
  const Work copy_back = [&] {
    for (int column = 0; column < table.count; ++column)
      gpu.copy(table.columns[column], second.columns[column], kept * table.item_bytes);
  };
  Peers peers{may_swap ? Peer{"count+pack", pack}
                       : Peer{"count+pack+copy", in_turn(pack, copy_back)}};
  if (cub_partitions(workload) && gpu.suits_cub()) {
    peers.push_back({"CUB", [&] {
                       for (int column = 0; column < table.count; ++column)
                         cub_select_in_place(gpu.cub, table.columns[column]);
                     }});
  }
  if (order == Order::kAny && workload.test == Test::kBytes && gpu.layout == kSevenColumns) {
    const auto* alive = static_cast<const uint8_t*>(gpu.cub.mask);
    peers.push_back({"holes", fill_holes_by_hand(gpu, alive, rows, table)});
  }
  gpu.run_peers(
      result, peers, {}, [&] { return gpu.outputs.holds(table, kept, order); },
      [&] { gpu.theirs.restore(gpu.inputs, rows); });

  const int64_t moved = order == Order::kAny ? 2 * (rows - kept) * kept / rows : rows + kept;
  result.limit_micros = limit_micros(mask_bytes(workload) + moved * gpu.layout.row_bytes());
  return result;
}

void select_in_place(Harness& harness) {
  run_wide_selections(
      harness, [](SelectCase& gpu) { return measure_in_place(gpu, Order::kForward, false); });
}

void remove_rows(Harness& harness) {
  const auto run = [&](const char* name, double dropped, Order order) {
    run_selection(harness, name, {Test::kBytes, 8, 1 - dropped, harness.items(24), {}, 0, 7},
                  [=](SelectCase& gpu) { return measure_in_place(gpu, order, true); });
  };
  run("in-order/1%", 0.01, Order::kForward);
  run("in-order/50%", 0.5, Order::kForward);
  run("any-order/0.01%", 0.0001, Order::kAny);
  run("any-order/1%", 0.01, Order::kAny);
  run("any-order/10%", 0.1, Order::kAny);
  run("any-order/50%", 0.5, Order::kAny);
}

void draw_in_place(Draw& draw) {
  const Order order = draw.one_in(3) ? Order::kAny : Order::kForward;
  run_selection(draw, order == Order::kAny ? "in-place/any-order" : "in-place",
                draw.workload(draw.layout()),
                [=](SelectCase& gpu) { return measure_in_place(gpu, order, false); });
}

const RandomFamily kRandomInPlace{"in-place", 1, draw_in_place};
const Group kInPlaceGroup{"in-place", "gpu", select_in_place, "Compaction of 2^28 items in place"};
const Group kRemovalGroup{"removal", "gpu", remove_rows,
                          "Dropping some of 2^24 rows of seven columns, in place"};

}  // namespace
}  // namespace gpuemit::bench
