// Compaction within segments, beside count, scan and pack with a rank for each offset.
#include "gpu/counts_case.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// The case's counts are the lengths of the segments. The workload has as many rows as they do.
Measurement measure_segments(CountsCase& gpu, Workload workload, gpuemit_type type) {
  const int64_t rows = workload.items = gpu.total;
  const int64_t length = gpu.items + 1;
  const Layout layout{workload.columns, workload.item_bytes, workload.skipped};
  const Columns inputs = Columns::random(gpu, layout, rows);
  const Columns outputs(gpu, layout, rows);
  const Columns expected(gpu, layout, rows);
  const Selection selection(gpu, workload, inputs[0]);
  const Array offsets = gpu.converted(gpu.segments.offsets, length, type, layout.skipped);
  const Array new_offsets = gpu.typed_array(type, length, layout.skipped);
  uint32_t* ranks = gpu.room_for(length);
  int32_t* count = gpu.peer_count();
  const Packer packer(gpu, selection.predicate, rows, count);

  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_compact_segments(layout.columns, inputs.buffers.data(), selection.condition,
                                   offsets.buffer, 0, outputs.buffers.data(), new_offsets.buffer, 0,
                                   gpu.count()));
  });
  gpu.run_peer(result, "count+pack+ranks", [&] {
    packer.pack_segments(inputs.table, expected.table, offsets.integers(), gpu.items, ranks);
  });
  result.produced = fetch(count, gpu.stream());
  result.agrees = outputs.holds(expected.table, result.produced) &&
                  gpu.holds(new_offsets, ranks, kWordBytes, length);
  result.limit_micros =
      limit_micros(traffic(workload, result.produced) + 2 * length * offsets.item_bytes);
  return result;
}

void select_segments(Harness& harness) {
  for (const int mean : {4, 32, 1024}) {
    harness.run_case(std::to_string(mean), [&] {
      CountsCase gpu(harness.options(), up_to(int64_t{2} * mean, harness.items(28) / mean));
      return measure_segments(gpu, {Test::kBytes, kWordBytes, 0.5, 0}, GPUEMIT_UINT32);
    });
  }
}

void draw_segments(Draw& draw) {
  const Layout layout = draw.layout();
  const Counts lengths = draw.counts(kWordBytes, layout.row_bytes() + 1);
  const Workload workload = draw.workload(layout, 0);
  const gpuemit_type type =
      draw.integer_type(std::min<int64_t>(lengths.items * lengths.most, INT32_MAX));
  draw.run("segments/" + full_name(workload) + "/" + lengths.name() + "/" + type_name(type), [&] {
    CountsCase gpu(draw.options(), lengths);
    return measure_segments(gpu, workload, type);
  });
}

const RandomFamily kRandomSegments{"segments", 1, draw_segments};
const Group kSegmentsGroup{"segments", "gpu", select_segments,
                           "Half of 2^28 rows, in segments of a mean length"};

}  // namespace
}  // namespace gpuemit::bench
