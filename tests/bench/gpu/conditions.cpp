// Conditions as people have them, beside CUB or beside the simplest one that keeps the same items.
#include "gpu/select_case.hpp"
#include "groups.hpp"
#include "sets.hpp"

namespace gpuemit::bench {
namespace {

Work compaction(gpuemit_buffer input, gpuemit_condition condition, gpuemit_buffer output) {
  return [=] { check(gpuemit_compact(input, condition, output, 0, nullptr)); };
}

Measurement beside_one_test(SelectCase& gpu, const Work& ours, gpuemit_buffer input,
                            gpuemit_condition simple) {
  const Array expected = gpu.column();
  Measurement result;
  result.micros = gpu.micros(ours);
  gpu.run_peer(result, "one test", compaction(input, simple, expected.buffer));
  result.produced = length_of(expected.buffer);
  result.limit_micros = limit_micros(traffic(gpu.workload, result.produced));
  const auto sum = [&](const Array& array) {
    return gpu.checksum(array.data, gpu.workload.item_bytes, result.produced, Order::kForward);
  };
  result.agrees = sum(gpu.output) == sum(expected);
  return result;
}

Measurement measure_range(SelectCase& gpu) {
  gpuemit_condition range = both(compared(gpu.input.buffer, GPUEMIT_GE, 0), gpu.condition);
  return beside_one_test(gpu, compaction(gpu.input.buffer, range, gpu.output.buffer),
                         gpu.input.buffer, gpu.condition);
}

// The items' bits are those of positive halves, which have the same order.
Measurement measure_halves(SelectCase& gpu) {
  const auto as_halves = [&](const Array& array) {
    return gpu.context().full_buffer(array.data, GPUEMIT_FLOAT16, gpu.workload.items);
  };
  gpuemit_buffer input = as_halves(gpu.input);
  gpuemit_condition below = nullptr;
  static_assert(threshold(2) == 0x5555);
  check(gpuemit_condition_compare_real(input, GPUEMIT_LT, 0x1.554p6, &below));
  return beside_one_test(
      gpu, compaction(input, both(compared(input, GPUEMIT_GT, 0), below), as_halves(gpu.output)),
      gpu.input.buffer, both(compared(gpu.input.buffer, GPUEMIT_GT, 0), gpu.condition));
}

Measurement measure_set(SelectCase& gpu, int64_t values, bool filters_another) {
  const SetWorkload set{values};
  const Array keys = gpu.column();
  const int64_t bytes = 4 * gpu.workload.items;
  const std::vector<uint32_t> some = set.items(std::min<int64_t>(gpu.workload.items, 1 << 22));
  check(gpuemit_buffer_write(keys.buffer, 0, std::ssize(some), some.data()));
  for (int64_t done = 4 * std::ssize(some); done < bytes; done *= 2)
    gpu.copy(keys.data + done, keys.data, std::min(done, bytes - done));
  gpuemit_buffer input = filters_another ? gpu.input.buffer : keys.buffer;
  return beside_one_test(gpu, compaction(input, set.among(keys.buffer), gpu.output.buffer), input,
                         set.comparison(keys.buffer));
}

Measurement measure_sales(SelectCase& gpu) {
  const int64_t rows = gpu.workload.items;
  const std::array columns{gpu.column(), gpu.column(), gpu.column()};
  for (size_t i = 0; i < columns.size(); ++i)
    generate_bytes(kOutputSequence + i, 4 * rows, columns[i].data, gpu.stream());
  const auto between = [](const Array& column, uint32_t first, uint32_t end) {
    return both(compared(column.buffer, GPUEMIT_GE, first),
                compared(column.buffer, GPUEMIT_LT, end));
  };
  gpuemit_condition wanted =
      both(both(between(columns[0], Sales::kFirstDate, Sales::kEndDate),
                between(columns[1], Sales::kFirstDiscount, Sales::kEndDiscount)),
           compared(columns[2].buffer, GPUEMIT_LT, Sales::kEndQuantity));
  const Sales sales{columns[0].words(), columns[1].words(), columns[2].words(), gpu.input.words(),
                    rows};
  Measurement result;
  result.micros = gpu.micros(compaction(gpu.input.buffer, wanted, gpu.output.buffer));
  gpu.run_peer(result, "CUB", [&] {
    cub_select_sales(sales, reinterpret_cast<uint32_t*>(gpu.expected), gpu.cub.count,
                     gpu.cub.scratch, gpu.cub.scratch_bytes, gpu.stream());
  });
  gpu.conclude(result);
  result.limit_micros += limit_micros(12 * rows);
  return result;
}

void real_conditions(Harness& harness) {
  const auto half_of = [&](int item_bytes, int power) {
    return Workload{Test::kCompare, item_bytes, 0.5, harness.items(power)};
  };
  run_selection(harness, "range", half_of(4, 26), measure_range);
  run_selection(harness, "float16", half_of(2, 28), measure_halves);
  for (const int64_t values : {256, 1000000}) {
    for (const bool another : {false, true}) {
      run_selection(harness, "among/" + std::to_string(values) + (another ? "/another-column" : ""),
                    half_of(4, 28),
                    [=](SelectCase& gpu) { return measure_set(gpu, values, another); });
    }
  }
  for (const int64_t rows : {10000, 100000, 1000000, 4000000, 10000000, 1 << 26, 1 << 28}) {
    run_selection(harness, "q6/" + std::to_string(rows),
                  {Test::kCompare, 4, 0.5, rows >> harness.options().shrink}, measure_sales);
  }
}

const Group kConditionsGroup{"conditions", "gpu", real_conditions,
                             "Ranges, sets, half floats and TPC-H's sixth query"};

}  // namespace
}  // namespace gpuemit::bench
