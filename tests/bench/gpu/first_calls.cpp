// The first call of each kind, which loads its kernels, beside the second. Kinds share some
// kernels, so for the worst case give each a process of its own, with --case.
#include <numeric>

#include "batch.hpp"
#include "gpu/gpu_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

constexpr int64_t kShortRow = 4;

// Arguments that suit every call, and that none of the library's kernels has made.
struct Arguments {
  Arguments(GpuCase& on, int64_t items)
      : gpu(on),
        length(items),
        ones(upload(std::vector<uint32_t>(items, 1))),
        places(upload(counting(items))),
        offsets(upload(counting(items + 1))),
        output(gpu.array(4, items)),
        other(gpu.array(4, items + 1).buffer),
        low(compared(places, GPUEMIT_LT, items / 2)) {}

  static std::vector<uint32_t> counting(int64_t items) {
    std::vector<uint32_t> words(items);
    std::iota(words.begin(), words.end(), 0);
    return words;
  }

  gpuemit_buffer upload(const std::vector<uint32_t>& words) const {
    const Array array = gpu.array(4, std::ssize(words));
    check(cudaMemcpyAsync(array.data, words.data(), 4 * words.size(), cudaMemcpyHostToDevice,
                          gpu.stream()));
    check(cudaStreamSynchronize(gpu.stream()));
    return array.buffer;
  }

  GpuCase& gpu;
  int64_t length;
  gpuemit_buffer ones;
  gpuemit_buffer places;
  gpuemit_buffer offsets;
  Array output;
  gpuemit_buffer out = output.buffer;
  gpuemit_buffer other;
  gpuemit_condition low;
};

gpuemit_status count_low(const Arguments& a) {
  int64_t kept = 0;
  return gpuemit_count(a.low, &kept);
}

gpuemit_status compact_among(const Arguments& a) {
  constexpr std::array<uint32_t, 3> kValues{1, 100, 1000};
  gpuemit_condition among = nullptr;
  check(gpuemit_condition_among(a.places, kValues.data(), kValues.size(), &among));
  return gpuemit_compact(a.places, among, a.out, 0, nullptr);
}

gpuemit_status compact_columns(const Arguments& a) {
  return gpuemit_compact_columns(2, std::array{a.places, a.ones}.data(), a.low,
                                 std::array{a.out, a.other}.data(), 0, nullptr);
}

gpuemit_status gather_columns(const Arguments& a) {
  return gpuemit_gather_columns(2, std::array{a.places, a.ones}.data(), a.places, 0,
                                std::array{a.out, a.other}.data(), 0, nullptr);
}

// Imports one column with nulls, and takes some rows of it.
gpuemit_status filter_table(const Arguments& a) {
  const void* ones = data_of(a.ones);
  Batch batch(a.gpu.context(), a.length, {{4, ones, ones}});
  return gpuemit_table_filter(batch.table(), a.low, batch.new_result());
}

using A = const Arguments&;
constexpr auto kCalls = std::to_array<std::pair<const char*, gpuemit_status (*)(A)>>({
    {"count", count_low},
    {"count_axis", [](A a) { return gpuemit_count_axis(a.low, 1, kShortRow, a.out); }},
    {"compact", [](A a) { return gpuemit_compact(a.places, a.low, a.out, 0, nullptr); }},
    {"compact-among", compact_among},
    {"compact-holes", [](A a) { return gpuemit_compact(a.out, compared(a.out, GPUEMIT_NE, 0), a.out, GPUEMIT_UNORDERED, nullptr); }},
    {"compact_columns", compact_columns},
    {"compact_segments", [](A a) { return gpuemit_compact_segments(1, &a.places, a.low, a.offsets, 0, &a.out, a.other, 0, nullptr); }},
    {"compact_ranges", [](A a) { return gpuemit_compact_ranges(a.places, a.offsets, 0, a.low, a.out, a.other, 0, nullptr); }},
    {"partition", [](A a) { return gpuemit_partition(a.places, a.low, a.out, a.other, 0, nullptr); }},
    {"indices", [](A a) { return gpuemit_indices(a.low, 0, a.out, 0, nullptr); }},
    {"indices_by_row", [](A a) { return gpuemit_indices_by_row(a.low, kShortRow, 0, a.out, a.other, nullptr); }},
    {"append", [](A a) { check(gpuemit_clear_columns(1, &a.out)); return gpuemit_append(a.places, a.out, nullptr); }},
    {"split", [](A a) { return gpuemit_split(1, &a.places, a.places, 0, a.length, &a.out, a.other, nullptr, 0, nullptr); }},
    {"offsets", [](A a) { return gpuemit_offsets(a.ones, 0, a.other, nullptr); }},
    {"repeat", [](A a) { return gpuemit_repeat(a.places, a.ones, a.out, 0, nullptr); }},
    {"expand", [](A a) { return gpuemit_expand(a.ones, 0, a.out, a.other, 0, nullptr); }},
    {"pack_slots", [](A a) { return gpuemit_pack_slots(a.places, a.ones, 1, GPUEMIT_ITEM_MAJOR, a.out, 0, nullptr); }},
    {"gather_ranges", [](A a) { return gpuemit_gather_ranges(a.places, a.offsets, nullptr, 0, a.out, a.other, 0, nullptr); }},
    {"mask", [](A a) { return gpuemit_mask(a.low, a.out); }},
    {"fill_where", [](A a) { return gpuemit_fill_where(a.low, &kOne, nullptr, 4, a.out); }},
    {"copy_where", [](A a) { return gpuemit_copy_where(a.places, a.low, a.out); }},
    {"merge", [](A a) { return gpuemit_merge(a.places, a.ones, a.low, a.out); }},
    {"unpack", [](A a) { return gpuemit_unpack(a.places, a.low, a.out); }},
    {"fill", [](A a) { return gpuemit_fill(&kOne, 4, a.length, a.out); }},
    {"copy", [](A a) { return gpuemit_copy(a.places, a.out); }},
    {"shift", [](A a) { return gpuemit_shift(a.places, 1, nullptr, 0, a.out); }},
    {"rotate-in-place", [](A a) { return gpuemit_rotate(a.out, 1, a.out); }},
    {"shift_axis", [](A a) { return gpuemit_shift_axis(a.places, 1, kShortRow, 1, nullptr, 0, a.out); }},
    {"rotate_axis", [](A a) { return gpuemit_rotate_axis(a.places, 1, kShortRow, 1, a.out); }},
    {"gather", [](A a) { return gpuemit_gather(a.places, a.places, 0, a.out); }},
    {"gather_columns", gather_columns},
    {"scatter", [](A a) { return gpuemit_scatter(a.places, a.places, 0, a.out); }},
    {"share_length", [](A a) { return gpuemit_buffer_share_length(a.places, 1, &a.out, nullptr); }},
    {"store_length", [](A a) { return gpuemit_buffer_store_length(a.places, a.out); }},
    {"table_filter", filter_table},
});

Measurement measure(const Options& options, gpuemit_status (*call)(A), int64_t length) {
  GpuCase gpu(options);
  const Arguments arguments(gpu, length);
  const auto time_once = [&] {
    const auto start = std::chrono::steady_clock::now();
    check(call(arguments));
    check(gpuemit_context_synchronize(gpu.context().handle()));
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  const auto written = [&] {
    return gpu.checksum(arguments.output.data, 4, length_of(arguments.out), Order::kForward);
  };
  Measurement result;
  result.micros = time_once();
  const uint64_t first = written();
  result.peers.push_back({"second call", time_once()});
  result.agrees = written() == first;
  return result;
}

// Short and long jobs take different kernels.
void first_calls(Harness& harness) {
  for (const auto& [name, call] : kCalls) {
    for (const auto& [size, length] : {std::pair{"long", harness.items(23)}, {"short", 1024}}) {
      harness.run_case(std::string(name) + "/" + size, [&, call = call, length = length] {
        return measure(harness.options(), call, length);
      });
    }
  }
}

const Group kFirstCallsGroup{"first-calls", "gpu", first_calls,
                             "The first call of each kind, by the wall clock"};

}  // namespace
}  // namespace gpuemit::bench
