// Compaction off the select grid, so that tuning cannot fit one shape.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

void run(Harness& harness, const Workload& workload, const std::string& suffix = "") {
  run_selection(harness, full_name(workload) + suffix, workload,
                [](SelectCase& gpu) { return measure_compact(gpu); });
}

// Runs a workload with each of the grid's tests, on 1- and 4-byte items.
void run_tests(Harness& harness, Workload workload, const std::string& suffix = "") {
  for (const Test test : kTests) {
    for (const int item_bytes : {1, 4}) {
      workload.test = test;
      workload.item_bytes = item_bytes;
      run(harness, workload, suffix);
    }
  }
}

void wide_sizes(Harness& harness) {
  const auto shrunk = [&](int64_t items) {
    return std::max(items >> harness.options().shrink, std::min<int64_t>(items, 1 << 20));
  };
  const auto suffix = [](int64_t items) { return "/n=" + std::to_string(items); };
  for (const int64_t items :
       {1 << 10, 3001, 1 << 14, 100'003, 1 << 20, 3'000'017, 1 << 24, 50'000'017, 1'000'000'007}) {
    run_tests(harness, {{}, {}, 0.5, shrunk(items)}, suffix(items));
  }
  // A quarter of these still fits CUB's 32-bit count.
  for (const int64_t items : {(int64_t{1} << 31) + 11, int64_t{1} << 32}) {
    for (const Test test : kTests) run(harness, {test, 1, 0.25, shrunk(items)}, suffix(items));
  }
}

void wide_patterns(Harness& harness) {
  const auto run_pattern = [&](Pattern pattern, double fraction) {
    run_tests(harness, {{}, {}, fraction, harness.items(kGpuItemsPower), pattern});
  };
  for (const double fraction : {0.01, 0.5}) run_pattern(Pattern::kClustered, fraction);
  for (const double fraction : {0.001, 1.0 / 32, 0.5}) run_pattern(Pattern::kPeriodic, fraction);
  run_pattern(Pattern::kHalfSparse, 0.9);
}

void wide_slices(Harness& harness) {
  const int64_t items = harness.items(kGpuItemsPower) - 5;
  for (const auto& [fraction, skipped] : {std::pair{0.01, 1}, {0.5, 1}, {0.5, 14}}) {
    run_tests(harness, {{}, {}, fraction, items, Pattern::kRandom, skipped},
              "/from-" + std::to_string(skipped));
  }
}

void wide_records(Harness& harness) {
  for (const int item_bytes : {3, 12, 64}) {
    for (const double fraction : {0.01, 0.5, 0.9}) {
      run(harness, {Test::kBytes, item_bytes, fraction, harness.items(30) / item_bytes});
    }
  }
}

void wide_conditions(Harness& harness) {
  const int64_t items = harness.items(kGpuItemsPower);
  for (const double fraction : {0.01, 0.1, 0.5}) {
    run(harness, {Test::kWords, 4, fraction, items});
    for (const int item_bytes : {1, 4}) run(harness, {Test::kChanges, item_bytes, fraction, items});
  }
}

const Group kWideSizesGroup{"wide-sizes", "wide", wide_sizes, "Compaction of 2^10 to 2^32 items"};
const Group kWidePatternsGroup{"wide-patterns", "wide", wide_patterns,
                               "Clustered, periodic and half sparse, 2^28 items"};
const Group kWideSlicesGroup{"wide-slices", "wide", wide_slices,
                             "Input, mask and output at unaligned addresses"};
const Group kWideRecordsGroup{"wide-records", "wide", wide_records, "1 GiB of 3- to 64-byte items"};
const Group kWideConditionsGroup{"wide-conditions", "wide", wide_conditions,
                                 "4-byte masks, and changes beside CUB's Unique"};

}  // namespace
}  // namespace gpuemit::bench
