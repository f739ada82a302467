// Gather and scatter, beside kernels that check nothing.
#include "gpu/any_shape.hpp"
#include "gpu/cub_steps.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// Only distinct indices are scattered in any order, as others have no one result.
enum class Indexing { kGather, kScatter, kScatterInAnyOrder };

struct IndexedShape {
  [[nodiscard]] std::string name() const {
    constexpr std::array kNames{"gather/", "scatter/", "scatter/any-order/"};
    return kNames.at(static_cast<size_t>(call)) + layout.name() + "/" + indices.spacing_name();
  }

  Indexing call;
  Layout layout;
  Indices indices;
  gpuemit_type type = GPUEMIT_UINT32;
};

struct IndexedCase : GpuCase {
  IndexedCase(const Options& options, const IndexedShape& wanted)
      : GpuCase(options), shape(wanted) {}

  [[nodiscard]] Work moving(Integers by, const Moving& how) const {
    return [this, by, how] { move_by_hand(inputs.table, by, rows, expected.table, stream(), how); };
  }

  // Adds a peer that takes whole rows, and one that takes a column at a time.
  void add_both_ways(Peers& peers, const std::string& name, const Work& first, Integers by,
                     Moving how) const {
    peers.push_back({name + "by row", in_turn(first, moving(by, how))});
    how.by_column = true;
    if (shape.layout.columns > 1)
      peers.push_back({name + "by column", in_turn(first, moving(by, how))});
  }

  IndexedShape shape;
  bool scatters = shape.call != Indexing::kGather;
  int64_t rows = shape.indices.items;
  int64_t written = scatters ? shape.indices.places : rows;
  Columns inputs = Columns::random(*this, shape.layout, scatters ? rows : shape.indices.places);
  Columns outputs{*this, shape.layout, written};
  Columns expected{*this, shape.layout, written};
  Array indices = index_array(shape.indices, shape.type, shape.layout.skipped);
};

// A permutation can be inverted, and gathered by.
void add_inverting_peers(IndexedCase& gpu, Peers& peers) {
  const Array inverse = gpu.array(kWordBytes, gpu.rows);
  const Work invert = [&gpu, inverse, sequence = gpu.sequence(gpu.rows)] {
    move_by_hand(table_of(sequence), gpu.indices.integers(), gpu.rows, table_of(inverse.data),
                 gpu.stream(), {.scatters = true});
  };
  gpu.add_both_ways(peers, "invert+", invert, inverse.integers(), {});
  peers.push_back({"invert+gpuemit", in_turn(invert, [&gpu, inverse] {
                     check(gpuemit_gather_columns(gpu.shape.layout.columns,
                                                  gpu.inputs.buffers.data(), inverse.buffer, 0,
                                                  gpu.expected.buffers.data(), 0, nullptr));
                   })});
}

// One pass of a sort by the indices' top bits keeps the stores that follow within the cache.
Work scatter_by_bins(IndexedCase& gpu) {
  const int bits = static_cast<int>(std::bit_width<uint64_t>(gpu.written - 1));
  return [&gpu, bits, sorter = Sorter(gpu, gpu.rows), binned = gpu.room_for(gpu.rows)] {
    sorter.sort(gpu.indices.words(), gpu.inputs[0].words(), binned, gpu.rows, gpu.written,
                std::max(bits - 8, 0));
    move_by_hand(table_of(binned), integers_of(sorter.sorted_keys()), gpu.rows, gpu.expected.table,
                 gpu.stream(), {.scatters = true});
  };
}

Peers indexed_peers(IndexedCase& gpu) {
  const IndexedShape& shape = gpu.shape;
  const Integers indices = gpu.indices.integers();
  Peers peers;
  if (gpu.scatters && !shape.indices.are_distinct()) {
    uint32_t* winners = gpu.room_for(gpu.written);
    const Work find = [=, &gpu] {
      find_winners(indices, gpu.rows, winners, gpu.written, gpu.stream());
    };
    gpu.add_both_ways(peers, "winners+", find, indices, {.scatters = true, .winners = winners});
    return peers;
  }
  gpu.add_both_ways(peers, "", [] {}, indices, {.scatters = gpu.scatters});
  if (!gpu.scatters) return peers;
  if (shape.layout.row_bytes() > kWordBytes && shape.indices.are_permutation())
    add_inverting_peers(gpu, peers);
  if (shape.layout.columns == 1 && shape.layout.item_bytes == kWordBytes &&
      indices.bytes == kWordBytes)
    peers.push_back({"bins", scatter_by_bins(gpu)});
  return peers;
}

Measurement measure_indexed(const Options& options, const IndexedShape& shape) {
  IndexedCase gpu(options, shape);
  const int columns = shape.layout.columns;
  const gpuemit_buffer* from = gpu.inputs.buffers.data();
  const gpuemit_buffer* to = gpu.outputs.buffers.data();
  const int32_t flags = shape.call == Indexing::kScatterInAnyOrder ? GPUEMIT_UNORDERED : 0;
  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpu.scatters
              ? gpuemit_scatter_columns(columns, from, gpu.indices.buffer, 0, to, flags)
              : gpuemit_gather_columns(columns, from, gpu.indices.buffer, 0, to, 0, gpu.count()));
  });
  // Places that no row goes to hold the same junk on both sides.
  gpu.run_peers(result, indexed_peers(gpu), gpu.expected.clearing(),
                [&] { return gpu.outputs.holds(gpu.expected.table, gpu.written); });
  result.produced = gpu.rows;
  result.limit_micros = limit_micros(gpu.rows * gpu.indices.item_bytes +
                                     (gpu.rows + std::min(gpu.rows, shape.indices.places)) *
                                         shape.layout.row_bytes());
  return result;
}

void permute_rows(Harness& harness) {
  for (const auto& [layout, power] : {std::pair{Layout{1, kWordBytes}, 27}, {kSevenColumns, 24}}) {
    const int64_t rows = harness.items(power);
    for (const Indexing call :
         {Indexing::kGather, Indexing::kScatter, Indexing::kScatterInAnyOrder}) {
      for (const Spacing spacing : {Spacing::kReversed, Spacing::kShuffled}) {
        const IndexedShape shape{call, layout, {spacing, rows, rows}};
        harness.run_case(shape.name(), [&] { return measure_indexed(harness.options(), shape); });
      }
    }
  }
}

void permute_few_rows(Harness& harness) {
  for_short_calls(harness, [&](const Options& options, int64_t rows, const std::string& suffix) {
    for (const Indexing call : {Indexing::kGather, Indexing::kScatterInAnyOrder}) {
      for (const Layout& layout : {Layout{1, kWordBytes}, Layout{1, 12, 1}, kSevenColumns}) {
        const IndexedShape shape{call, layout, {Spacing::kShuffled, rows, rows}};
        harness.run_case(shape.name() + suffix, [&] { return measure_indexed(options, shape); });
      }
    }
  });
}

void draw_indexed(Draw& draw) {
  IndexedShape shape{draw.pick({Indexing::kGather, Indexing::kScatter}), draw.layout(), {}};
  const int64_t rows = draw.items(shape.layout.row_bytes() + kWordBytes);
  if (draw.one_in(2)) {
    shape.indices = draw.keys(rows, draw.one_in(2) ? rows : draw.number(2, rows));
  } else if (draw.one_in(3)) {
    const int64_t stride = draw.number(2, std::min<int64_t>(rows, 1024));
    shape.indices = {Spacing::kStrided, rows / stride, rows, stride};
  } else {
    shape.indices = {draw.pick({Spacing::kShuffled, Spacing::kShuffled, Spacing::kReversed}), rows,
                     rows};
  }
  if (shape.call == Indexing::kScatter && shape.indices.are_distinct() && draw.one_in(2))
    shape.call = Indexing::kScatterInAnyOrder;
  shape.type = draw.integer_type(shape.indices.places);
  draw.run(shape.name() + "/" + type_name(shape.type) + "/n=" +
               std::to_string(shape.indices.items) + "/of-" + std::to_string(shape.indices.places),
           [&] { return measure_indexed(draw.options(), shape); });
}

const RandomFamily kRandomIndexed{"indexed", 2, draw_indexed};
const Group kShortIndexedGroup{"short-indexed", "wide", permute_few_rows,
                               "Gather and scatter of 1,024 to a million rows"};
const Group kIndexedGroup{"indexed", "gpu", permute_rows,
                          "Gather and scatter of 2^27 words, and of 2^24 rows of seven columns"};

}  // namespace
}  // namespace gpuemit::bench
