// Repeat on one thread, beside a plain nested loop.
#include <cstring>
#include <numeric>

#include "counts.hpp"
#include "cpu/host.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

template <class Item>
void nested_loop(const Item* input, const uint32_t* counts, int64_t items, Item* output) {
  for (int64_t i = 0; i < items; ++i) {
    const Item item = input[i];
    const uint32_t count = counts[i];
    for (uint32_t copy = 0; copy < count; ++copy) *output++ = item;
  }
}

template <class Item>
Measurement measure(const Options& options, const Counts& shape) {
  const int64_t items = shape.items;
  auto input = generate<Item>(items, [](int64_t i) { return random_at(kInputSequence, i); });
  auto counts = generate<uint32_t>(items, [&](int64_t i) { return count_at(shape, i); });
  const int64_t total = std::accumulate(counts.begin(), counts.end(), int64_t{0});
  std::vector<Item> output(total);
  std::vector<Item> expected(total);

  CpuContext context(1);
  gpuemit_buffer from = context.full_items(input.data(), sizeof(Item), items);
  gpuemit_buffer times = context.full_items(counts.data(), sizeof(uint32_t), items);
  gpuemit_buffer to = context.full_items(output.data(), sizeof(Item), total);

  Measurement result;
  result.micros = wall_micros(options.repeats,
                              [&] { check(gpuemit_repeat(from, times, to, 0, &result.produced)); });
  run_peer(options, result, "loop",
           [&] { nested_loop(input.data(), counts.data(), items, expected.data()); });
  result.agrees = result.produced == total && output == expected;

  const size_t output_bytes = total * sizeof(Item);
  const size_t traffic_bytes = output_bytes + items * (sizeof(Item) + sizeof(uint32_t));
  const double copy_micros = wall_micros(
      options.repeats, [&] { std::memcpy(output.data(), expected.data(), output_bytes); });
  result.limit_micros =
      copy_micros * static_cast<double>(traffic_bytes) / static_cast<double>(2 * output_bytes);
  return result;
}

void run_repeat(Harness& harness, int item_bytes, int most) {
  harness.run_case(std::to_string(item_bytes) + "B/0.." + std::to_string(most), [&] {
    return with_item_type(item_bytes, [&](auto item) {
      return measure<decltype(item)>(harness.options(), up_to(most, harness.items(22)));
    });
  });
}

void cpu_repeat(Harness& harness) {
  for (const int item_bytes : kItemSizes) run_repeat(harness, item_bytes, 16);
  run_repeat(harness, 4, 3);
}

const Group kCpuRepeatGroup{"cpu-repeat", "cpu", cpu_repeat, "One thread, repeat of 2^22 items"};

}  // namespace
}  // namespace gpuemit::bench
