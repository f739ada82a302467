// The device headers: ordered emit, the ways to fill a vector from a kernel, and tiles.
#include "gpu/counts_case.hpp"
#include "gpu/device_kernels.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// Each shard must get many warps, or some would stay empty while others overflow.
constexpr int64_t kItemsPerShard = 1 << 16;

enum class Form { kTuned, kTunedWithOffsets, kPlainLoop };

Measurement measure_repeat(const Options& options, const Counts& shape, Form form) {
  const bool with_offsets = form == Form::kTunedWithOffsets;
  CountsCase gpu(options, shape);
  const Array input = gpu.random_array(kWordBytes, gpu.items);
  const Array output = gpu.array(kWordBytes, gpu.total);
  const Array offsets = with_offsets ? gpu.array(kWordBytes, gpu.items + 1) : Array{};
  std::byte* expected = gpu.allocate(gpu.total * kWordBytes);

  Peers peers = repeat_by_hand(gpu.hand(), input.data, kWordBytes, expected);
  peers.push_back(gpu.after_scan(cub_repeat(gpu, gpu.segments, input.data, kWordBytes, expected)));
  // Only the peers that begin with a scan write offsets.
  if (with_offsets)
    std::erase_if(peers, [](const Peer& peer) { return !peer.name.starts_with("scan"); });
  return gpu.measure(
      [&] {
        repeat_by_emit({input.words(), gpu.segments.counts, gpu.items, shape.most,
                        form != Form::kPlainLoop, output.buffer, offsets.buffer});
      },
      peers, gpu.clearing(expected, gpu.total * kWordBytes),
      ((with_offsets ? 2 : 1) * gpu.items + gpu.total) * kWordBytes,
      [&] {
        return gpu.holds(output, expected, kWordBytes, gpu.total) &&
               (!with_offsets ||
                gpu.holds(offsets, gpu.segments.offsets, kWordBytes, gpu.items + 1));
      });
}

// Ordered emit is the single pass, and the other five strategies are its peers.
Measurement measure_strategies(const Options& options, const Workload& workload) {
  GpuCase gpu(options);
  const int64_t items = workload.items;
  const Array input = gpu.array(kWordBytes, items);
  generate_items(workload, 0, input.data, gpu.stream());
  const Filter filter{input.words(), items, gpu.stream()};
  const Array output = gpu.array(kWordBytes, items);
  const Array slots = gpu.array(kWordBytes, items);
  const Array tails = gpu.array(sizeof(uint64_t), detail::divide_up(items, kItemsPerShard));
  const Array flags = gpu.array(1, items);
  uint32_t* counts = gpu.array(kWordBytes, items + 1).words();
  uint32_t* tail = gpu.array(kWordBytes, 1).words();
  uint32_t* expected = gpu.array(kWordBytes, items).words();
  const Segments segments{items, counts, gpu.array(kWordBytes, items + 1).words()};
  const Work scan = cub_offsets(gpu, segments);

  Measurement result;
  gpu.run_peer(result, "count+scan+write", [&] {
    count_kept(filter, counts);
    scan();
    write_kept(filter, segments.offsets, expected);
  });
  result.produced = fetch(segments.offsets + items, gpu.stream());
  result.limit_micros = limit_micros(traffic(workload, result.produced));
  result.micros = gpu.micros([&] { filter_by_emit(filter, output.buffer); });
  result.agrees = gpu.holds(output, expected, kWordBytes, result.produced);

  const auto run = [&](const char* name, Order order, const Work& work) {
    check(cudaMemsetAsync(output.data, 0, items * kWordBytes, gpu.stream()));
    gpu.run_peer(result, name, work);
    result.agrees &= gpu.holds(output, expected, kWordBytes, result.produced, order);
  };
  run("atomic", Order::kAny, [&] { filter_by_atomics(filter, tail, output.words()); });
  run("sharded", Order::kAny,
      [&] { filter_by_shards(filter, slots.buffer, tails.buffer, output.buffer); });
  run("collector", Order::kAny, [&] { filter_by_collector(filter, output.buffer); });
  run("slots+pack", Order::kForward, [&] {
    fill_slots(filter, slots.words(), reinterpret_cast<uint8_t*>(flags.data));
    check(gpuemit_pack_slots(slots.buffer, flags.buffer, 1, GPUEMIT_ITEM_MAJOR, output.buffer, 0,
                             nullptr));
  });
  return result;
}

Measurement measure_dilation(const Options& options, int64_t length, int from, int to) {
  GpuCase gpu(options);
  const Array input = gpu.random_array(1, length, from);
  const Array output = gpu.array(1, length, to);
  std::byte* expected = gpu.allocate(length);
  const auto into = [&](std::byte* target) {
    return Dilation{reinterpret_cast<uint8_t*>(input.data), reinterpret_cast<uint8_t*>(target),
                    length, gpu.stream()};
  };

  Measurement result;
  result.micros = gpu.micros([&] { dilate_by_tiles(into(output.data)); });
  gpu.run_peer(result, "a thread a byte", [&] { dilate_by_bytes(into(expected)); });
  result.produced = length;
  result.limit_micros = limit_micros(2 * length);
  result.agrees = gpu.holds(output, expected, 1, length);
  return result;
}

void device_emit(Harness& harness) {
  const auto run = [&](const char* name, const Counts& shape, Form form = Form::kTuned) {
    harness.run_case(name, [&] { return measure_repeat(harness.options(), shape, form); });
  };
  const int64_t items = harness.items(25);
  run("4B/0..16", up_to(16, items));
  run("4B/0..16/offsets", up_to(16, items), Form::kTunedWithOffsets);
  run("4B/0..16/plain-loop", up_to(16, items), Form::kPlainLoop);
  run("4B/16..16", {Spread::kUniform, items / 2, 16, 16});
  run("4B/0..3", up_to(3, 4 * items));
  run("4B/0..3/plain-loop", up_to(3, 4 * items), Form::kPlainLoop);
}

void device_choosing(Harness& harness) {
  for (const double fraction : {0.0001, 0.001, 0.01, 0.1, 0.25, 0.5, 0.9}) {
    const Workload workload{Test::kCompare, kWordBytes, fraction, harness.items(28)};
    harness.run_case(shape_name(workload),
                     [&] { return measure_strategies(harness.options(), workload); });
  }
}

void device_tiles(Harness& harness) {
  const auto run = [&](const char* name, int from, int to) {
    harness.run_case(
        name, [&] { return measure_dilation(harness.options(), harness.items(30), from, to); });
  };
  run("aligned", 0, 0);
  run("from-1-to-7", 1, 7);
}

const Group kEmitGroup{"emit", "gpu", device_emit,
                       "Ordered emit, with a generator that repeats by 32-bit counts"};
const Group kChoosingGroup{"choosing", "gpu", device_choosing,
                           "Six ways for a kernel to keep some of 2^28 items"};
const Group kTilesGroup{"tiles", "gpu", device_tiles,
                        "The greatest of each three neighbours in 1 GiB of bytes"};

}  // namespace
}  // namespace gpuemit::bench
