// Compaction of one column or several, in input order or in any.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

void run_fractions(Harness& harness, Test test, int item_bytes, Order order) {
  for (const double fraction : kFractions) {
    const Workload workload{test, item_bytes, fraction, harness.items(kGpuItemsPower)};
    // An ordered group is named after its test.
    const std::string name = order == Order::kAny ? full_name(workload) : shape_name(workload);
    run_selection(harness, name, workload,
                  [=](SelectCase& gpu) { return measure_compact(gpu, order); });
  }
}

void run_grid(Harness& harness, Test test) {
  for (const int item_bytes : kItemSizes) run_fractions(harness, test, item_bytes, Order::kForward);
  run_fractions(harness, test, 16, Order::kForward);
}

void select_by_bits(Harness& harness) { run_grid(harness, Test::kBits); }

void select_by_bytes(Harness& harness) { run_grid(harness, Test::kBytes); }

void select_by_comparison(Harness& harness) { run_grid(harness, Test::kCompare); }

void select_unordered(Harness& harness) {
  for (const Test test : kTests) {
    for (const int item_bytes : {4, 8}) run_fractions(harness, test, item_bytes, Order::kAny);
  }
}

void select_columns(Harness& harness) {
  for (const double fraction : {0.01, 0.5, 0.9}) {
    const Workload workload{Test::kBytes, 4, fraction, harness.items(kGpuItemsPower), {}, 0, 8};
    run_selection(harness, shape_name(workload), workload,
                  [](SelectCase& gpu) { return measure_compact(gpu); });
  }
}

// These runs are short and the host's clock is noisy.
void select_small(Harness& harness) {
  const auto run = [&](const char* name, Pace pace, double fraction, int64_t items) {
    Options options = at_pace(harness.options(), pace);
    options.repeats *= 50;
    for (const Test test : kTests) {
      const Workload workload{test, 4, fraction, items};
      harness.run_case(name + full_name(workload), [&] {
        SelectCase gpu(options, workload);
        return measure_compact(gpu);
      });
    }
  };
  run("waited/", Pace::kWaited, 0.0001, 1'000'000);
  run("replayed/", Pace::kReplayed, 0.5, 4096);
}

void draw_compact(Draw& draw) {
  const Order order = draw.one_in(5) ? Order::kAny : Order::kForward;
  run_selection(draw, order == Order::kAny ? "compact/any-order" : "compact",
                draw.workload(draw.layout()),
                [=](SelectCase& gpu) { return measure_compact(gpu, order); });
}

const RandomFamily kRandomCompact{"compact", 5, draw_compact};
const Group kBitsGroup{"bits", "gpu", select_by_bits, "Compaction of 2^28 items by a bit mask"};
const Group kBytesGroup{"bytes", "gpu", select_by_bytes, "Compaction of 2^28 items by a byte mask"};
const Group kCompareGroup{"compare", "gpu", select_by_comparison,
                          "Compaction of 2^28 items by a comparison on them"};
const Group kUnorderedGroup{"unordered", "gpu", select_unordered,
                            "Compaction of 2^28 items in any order"};
const Group kColumnsGroup{"columns", "gpu", select_columns,
                          "Eight columns of 2^28 items under one byte mask"};
const Group kSmallGroup{"small", "gpu", select_small,
                        "100 of 10^6 until the host has the count, and half of 4,096 in a graph"};

}  // namespace
}  // namespace gpuemit::bench
