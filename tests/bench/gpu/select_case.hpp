// A workload on the GPU, set up for gpuemit and for its peers.
#pragma once

#include "gpu/any_shape.hpp"
#include "gpu/cub_select.hpp"
#include "gpu/random_cases.hpp"

namespace gpuemit::bench {

constexpr int kGpuItemsPower = 28;

// A workload's condition, for gpuemit and for kernels by hand.
struct Selection {
  // A comparison, or changes, read `first`. It gets the workload's items.
  Selection(GpuCase& gpu, const Workload& workload, const Array& first);
  // With a column of its own, where it needs one.
  Selection(GpuCase& gpu, const Workload& workload);

  [[nodiscard]] bool reads_items() const {
    return predicate.test == Test::kCompare || predicate.test == Test::kChanges;
  }
  // The same, for other items that are like the first.
  [[nodiscard]] gpuemit_condition on(gpuemit_buffer items) const;

  Predicate predicate;
  gpuemit_condition condition = nullptr;
  std::byte* mask = nullptr;  // From the well-aligned address.
};

struct SelectCase : GpuCase {
  SelectCase(const Options& options, const Workload& shape);

  Array column() { return array(workload.item_bytes, workload.items, workload.skipped); }
  Packer packer() { return {*this, selection.predicate, workload.items, cub.count}; }
  // As the last peer counted them.
  [[nodiscard]] int64_t kept() const { return fetch(cub.count, stream()); }
  // CUB takes one column at a time, so it needs a mask for several.
  [[nodiscard]] bool suits_cub() const { return workload.columns == 1 || !selection.reads_items(); }

  // Fills in what follows from the peer's count, where the kept items are in `output` and
  // `expected`.
  void conclude(Measurement& result) const;

  Workload workload;
  Layout layout{workload.columns, workload.item_bytes, workload.skipped};
  Columns inputs = Columns::random(*this, layout, workload.items);
  Columns outputs{*this, layout, workload.items};
  Columns theirs{*this, layout, workload.items};
  // The first column of each.
  Array input = inputs[0];
  Array output = outputs[0];
  std::byte* expected = theirs[0].data;
  Selection selection{*this, workload, input};
  gpuemit_condition condition = selection.condition;
  CubSelection cub{};
};

// Beside CUB's ordered selection, and beside count, scan and pack by hand.
Measurement measure_compact(SelectCase& gpu, Order order = Order::kForward);

using MeasureSelection = std::function<Measurement(SelectCase&)>;

void run_selection(Harness& harness, const std::string& name, const Workload& workload,
                   const MeasureSelection& measure);
void run_selection(Draw& draw, const std::string& call, const Workload& workload,
                   const MeasureSelection& measure);
// The cases for which CUB's in-place selection and its partition are compiled.
void run_wide_selections(Harness& harness, const MeasureSelection& measure);

}  // namespace gpuemit::bench
