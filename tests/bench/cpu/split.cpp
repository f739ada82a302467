// Split of 4-byte rows, beside a plain counting sort on one thread.
#include <numeric>

#include "cpu/host.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

using Words = std::vector<uint32_t>;

void counting_sort(const Words& keys, const Words& input, Words& next, Words& output) {
  std::ranges::fill(next, 0);
  for (const uint32_t key : keys) ++next[key];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (size_t i = 0; i < keys.size(); ++i) output[next[keys[i]]++] = input[i];
}

Measurement measure(const Options& options, int64_t rows, int64_t parts, int threads) {
  Words keys =
      generate<uint32_t>(rows, [&](int64_t i) { return random_at(kCountSequence, i) % parts; });
  Words input = generate<uint32_t>(rows, [](int64_t i) { return random_at(kInputSequence, i); });
  Words output(rows);
  Words offsets(parts + 1);
  CpuContext context(threads);
  const auto buffer_of = [&](Words& words) {
    return context.full_items(words.data(), 4, std::ssize(words));
  };
  const std::array buffers{buffer_of(input), buffer_of(keys), buffer_of(output),
                           buffer_of(offsets)};

  Measurement result;
  result.micros = wall_micros(options.repeats, [&] {
    check(gpuemit_split(1, buffers.data(), buffers[1], 0, parts, &buffers[2], buffers[3], nullptr,
                        0, &result.produced));
  });
  Words ends(parts);
  Words expected(rows);
  run_peer(options, result, "counting", [&] { counting_sort(keys, input, ends, expected); });
  result.agrees = output == expected && std::equal(ends.begin(), ends.end(), offsets.begin() + 1);
  return result;
}

void cpu_split(Harness& harness) {
  for (const int64_t parts : {2, 4, 8, 16, 32, 256, 4096, 1 << 15, 1 << 18, 1 << 22}) {
    for (const int threads : {1, 2}) {
      harness.run_case(
          std::to_string(parts) + "-parts/" + std::to_string(threads) + "-threads",
          [&] { return measure(harness.options(), harness.items(24), parts, threads); });
    }
  }
}

const Group kCpuSplitGroup{"cpu-split", "cpu", cpu_split, "Split of 2^24 four-byte rows"};

}  // namespace
}  // namespace gpuemit::bench
