#include "gpu/select_case.hpp"

namespace gpuemit::bench {

Selection::Selection(GpuCase& gpu, const Workload& workload, const Array& first)
    : predicate{workload.test, workload.item_bytes, workload.terms, 0, {first.data}} {
  if (first.data != nullptr) generate_items(workload, 0, first.data, gpu.stream());
  if (reads_items()) {
    condition = on(first.buffer);
  } else if (workload.test == Test::kTerms) {
    for (int term = 0; term < workload.terms; ++term) {
      const Array column = gpu.array(kWordBytes, workload.items, workload.skipped);
      generate_term(workload, term, column.words(), gpu.stream());
      predicate.columns[term] = column.data;
      gpuemit_condition below = compared(column.buffer, GPUEMIT_LT, threshold(kWordBytes));
      condition = term == 0 ? below : both(condition, below);
    }
  } else {
    const Array flags = gpu.typed_array(mask_type(workload.test), workload.items, workload.skipped);
    mask = flags.data - int64_t{workload.skipped} * flags.item_bytes;
    generate_mask(workload, mask, gpu.stream());
    predicate.columns[0] = flags.data;
    predicate.first_bit = workload.skipped;
    condition = nonzero(flags.buffer);
  }
}

Selection::Selection(GpuCase& gpu, const Workload& workload)
    : Selection(gpu, workload,
                workload.test == Test::kCompare || workload.test == Test::kChanges
                    ? gpu.array(workload.item_bytes, workload.items, workload.skipped)
                    : Array{}) {}

gpuemit_condition Selection::on(gpuemit_buffer items) const {
  if (!reads_items()) return condition;
  if (predicate.test == Test::kChanges) {
    gpuemit_condition changes = nullptr;
    check(gpuemit_condition_changes(items, &changes));
    return changes;
  }
  if (!is_record(predicate.item_bytes))
    return compared(items, GPUEMIT_LT, threshold(predicate.item_bytes));
  gpuemit_buffer first_word = nullptr;
  check(gpuemit_buffer_field(items, 0, GPUEMIT_UINT32, &first_word));
  return compared(first_word, GPUEMIT_LT, threshold(kWordBytes));
}

SelectCase::SelectCase(const Options& options, const Workload& shape)
    : GpuCase(options), workload(shape) {
  // Several times what CUB asks for. It would report too little as an error.
  const int64_t scratch_bytes = workload.items / 8 + (1 << 20);
  cub = {workload,     selection.mask, allocate(scratch_bytes), static_cast<size_t>(scratch_bytes),
         peer_count(), stream()};
}

void SelectCase::conclude(Measurement& result) const {
  result.produced = kept();
  result.limit_micros = limit_micros(traffic(workload, result.produced));
  result.agrees = holds(output, expected, workload.item_bytes, result.produced);
}

Measurement measure_compact(SelectCase& gpu, Order order) {
  const int columns = gpu.workload.columns;
  const int32_t flags = order == Order::kAny ? GPUEMIT_UNORDERED : 0;
  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_compact_columns(columns, gpu.inputs.buffers.data(), gpu.condition,
                                  gpu.outputs.buffers.data(), flags, gpu.count()));
  });
  Peers peers;
  if (cub_selects(gpu.workload) && gpu.suits_cub()) {
    peers.push_back({"CUB", [&] {
                       for (int column = 0; column < columns; ++column)
                         cub_select(gpu.cub, gpu.inputs[column].data, gpu.theirs[column].data);
                     }});
  }
  if (gpu.workload.items <= INT32_MAX) {
    peers.push_back({"count+pack", [&, packer = gpu.packer()] {
                       packer.pack(gpu.inputs.table, gpu.theirs.table);
                     }});
  }
  gpu.run_peers(result, peers, gpu.theirs.clearing(), [&] {
    result.produced = gpu.kept();
    return gpu.outputs.holds(gpu.theirs.table, result.produced, order);
  });
  result.limit_micros = limit_micros(traffic(gpu.workload, result.produced));
  return result;
}

void run_selection(Harness& harness, const std::string& name, const Workload& workload,
                   const MeasureSelection& measure) {
  harness.run_case(name, [&] {
    SelectCase gpu(harness.options(), workload);
    return measure(gpu);
  });
}

void run_selection(Draw& draw, const std::string& call, const Workload& workload,
                   const MeasureSelection& measure) {
  draw.run(call + "/" + full_name(workload) + "/n=" + std::to_string(workload.items) + "/from-" +
               std::to_string(workload.skipped),
           [&] {
             SelectCase gpu(draw.options(), workload);
             return measure(gpu);
           });
}

void run_wide_selections(Harness& harness, const MeasureSelection& measure) {
  for (const Test test : {Test::kBytes, Test::kCompare}) {
    for (const int item_bytes : {4, 8}) {
      for (const double fraction : {0.01, 0.5, 0.9}) {
        const Workload workload{test, item_bytes, fraction, harness.items(kGpuItemsPower)};
        run_selection(harness, full_name(workload), workload, measure);
      }
    }
  }
}

}  // namespace gpuemit::bench
