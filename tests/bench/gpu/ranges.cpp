// Joins and filters strings and lists, beside kernels by hand and CUB's batched memcpy.
#include "gpu/ranges.hpp"

#include "gpu/cub_steps.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

Joined join(CountsCase& gpu, const Array& input, int64_t length, const uint32_t* starts,
            const uint32_t* ends, const Work& first) {
  const Ranges ranges{length, starts, ends, gpu.room_for(length + 1), input.item_bytes};
  const Work scan = in_turn(first, cub_range_offsets(gpu, ranges));
  scan();
  const int64_t total = fetch(ranges.offsets + length, gpu.stream());
  std::byte* items = gpu.array(input.item_bytes, total, gpu.skipped).data;
  Peers peers = gather_ranges_by_hand(gpu, ranges, gpu.shape, total, scan, input.data, items);
  if (length > 0) {
    peers.push_back(
        {"scan+DeviceMemcpy", in_turn(scan, cub_gather_ranges(gpu, ranges, input.data, items))});
  }
  return {ranges, total, items, peers};
}

struct RangesCase : CountsCase {
  RangesCase(const Options& options, const Counts& lengths, const Layout& layout)
      : CountsCase(options, lengths, GPUEMIT_UINT32, layout.skipped), bytes(layout.item_bytes) {}

  Measurement compare(const Work& ours, const Joined& joined, const Array& new_offsets,
                      int64_t traffic_bytes) {
    Measurement result;
    result.micros = micros(ours);
    run_peers(result, joined.peers, clearing(joined.items, joined.total * bytes), [&] {
      return holds(output, joined.items, bytes, joined.total) &&
             holds(new_offsets, joined.ranges.offsets, kWordBytes, joined.ranges.items + 1);
    });
    result.produced = joined.total;
    result.limit_micros = limit_micros(traffic_bytes + joined.total * bytes +
                                       joined.ranges.items * new_offsets.item_bytes);
    return result;
  }

  int bytes;
  Array input = random_array(bytes, total, skipped);
  Array output = array(bytes, total, skipped);
};

Measurement measure_gather_ranges(RangesCase& gpu, gpuemit_type type, bool takes_half) {
  const int64_t length = takes_half ? gpu.items / 2 : gpu.items;
  uint32_t* starts = takes_half ? gpu.room_for(length + 1) : gpu.segments.offsets;
  uint32_t* ends = takes_half ? gpu.room_for(length + 1) : starts + 1;
  if (takes_half) pick_ranges(gpu.segments.offsets, length, starts, ends, gpu.stream());
  const Array first = gpu.converted(starts, takes_half ? length : length + 1, type, gpu.skipped);
  const Array last = takes_half ? gpu.converted(ends, length, type, gpu.skipped) : Array{};
  const Array offsets = gpu.typed_array(type, length + 1, gpu.skipped);
  const Joined joined = join(gpu, gpu.input, length, starts, ends, [] {});
  return gpu.compare(
      [&] {
        check(gpuemit_gather_ranges(gpu.input.buffer, first.buffer, last.buffer, 0,
                                    gpu.output.buffer, offsets.buffer, 0, gpu.count()));
      },
      joined, offsets, joined.total * gpu.bytes + length * (first.item_bytes + last.item_bytes));
}

// The peers are told how many ranges are kept, for which they would have to wait.
Measurement measure_compact_ranges(RangesCase& gpu, gpuemit_type type, const Workload& workload) {
  const Selection selection(gpu, workload);
  const Array offsets = gpu.converted(gpu.segments.offsets, gpu.items + 1, type, gpu.skipped);
  const Array new_offsets = gpu.typed_array(type, gpu.items + 1, gpu.skipped);
  uint32_t* list = gpu.room_for(gpu.items);
  auto* count = gpu.room_for<int32_t>(1);
  const Work select = [list, packer = Packer(gpu, selection.predicate, gpu.items, count)] {
    packer.list(integers_of(list));
  };
  select();
  // As for any compaction, the whole input counts.
  return gpu.compare(
      [&] {
        check(gpuemit_compact_ranges(gpu.input.buffer, offsets.buffer, 0, selection.condition,
                                     gpu.output.buffer, new_offsets.buffer, 0, gpu.count()));
      },
      join_listed(gpu, gpu.input, list, fetch(count, gpu.stream()), select), new_offsets,
      tested_bytes(workload) + gpu.total * gpu.bytes + gpu.items * offsets.item_bytes);
}

void emit_ranges(Harness& harness) {
  const Counts lengths = up_to(64, harness.items(25));
  for (const bool takes_half : {false, true}) {
    harness.run_case(takes_half ? "0..64/half" : "0..64/contiguous", [&] {
      RangesCase gpu(harness.options(), lengths, {1, 1});
      return measure_gather_ranges(gpu, GPUEMIT_UINT32, takes_half);
    });
  }
  harness.run_case("0..64/filter", [&] {
    RangesCase gpu(harness.options(), lengths, {1, 1});
    return measure_compact_ranges(gpu, GPUEMIT_UINT32, {Test::kBytes, 1, 0.5, lengths.items});
  });
}

void draw_ranges(Draw& draw) {
  const Layout layout{1, draw.one_in(2) ? 1 : draw.item_bytes(), draw.skipped()};
  const Counts lengths = draw.counts(2 * int64_t{kWordBytes}, layout.item_bytes);
  const gpuemit_type type =
      draw.integer_type(std::min<int64_t>(lengths.items * lengths.most, INT32_MAX));
  const Workload workload = draw.workload({1, kWordBytes, layout.skipped}, lengths.items);
  const bool filters = draw.one_in(2);
  const bool takes_half = draw.one_in(2);
  const std::string joins = takes_half ? "half" : "all";
  draw.run("ranges/" + (filters ? full_name(workload) : joins) + "/" + layout.name() + "/" +
               lengths.name() + "/" + type_name(type),
           [&] {
             RangesCase gpu(draw.options(), lengths, layout);
             return filters ? measure_compact_ranges(gpu, type, workload)
                            : measure_gather_ranges(gpu, type, takes_half);
           });
}

const RandomFamily kRandomRanges{"ranges", 2, draw_ranges};
const Group kRangesGroup{"ranges", "gpu", emit_ranges,
                         "All or half of 2^25 strings, joined or filtered, with their offsets"};

}  // namespace

Joined join_listed(CountsCase& gpu, const Array& input, const uint32_t* list, int64_t length,
                   const Work& first) {
  uint32_t* starts = gpu.room_for(length + 1);
  uint32_t* ends = gpu.room_for(length + 1);
  return join(gpu, input, length, starts, ends, in_turn(first, [=, &gpu] {
                look_up_ranges(gpu.segments.offsets, list, length, starts, ends, gpu.stream());
              }));
}

}  // namespace gpuemit::bench
