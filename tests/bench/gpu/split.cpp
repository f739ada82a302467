// Split, beside sorts on just the keys' bits and histograms. The peers give no offsets, and have
// the keys as aligned words too.
#include "gpu/any_shape.hpp"
#include "gpu/cub_steps.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

// With no columns, the result is the order of the rows.
struct SplitShape {
  [[nodiscard]] std::string name() const {
    return (layout.columns == 0 ? "order" : layout.name()) + "/" + std::to_string(keys.places) +
           "/" + keys.spacing_name() + (order == Order::kAny ? "/any-order" : "") +
           (keys.inside < 1 ? "/few" : "") + "/n=" + std::to_string(keys.items);
  }

  Layout layout;
  Indices keys;
  Order order = Order::kForward;  // Any only where there are no columns.
  gpuemit_type key_type = GPUEMIT_UINT32;
  gpuemit_type offset_type = GPUEMIT_UINT32;
};

struct SplitCase : GpuCase {
  SplitCase(const Options& options, const SplitShape& wanted) : GpuCase(options), shape(wanted) {}

  [[nodiscard]] Work gathering(int64_t length, const Moving& how) const {
    return [this, length, how] {
      move_by_hand(inputs.table, integers_of(order), length, expected.table, stream(), how);
    };
  }

  SplitShape shape;
  int64_t rows = shape.keys.items;
  uint32_t parts = static_cast<uint32_t>(shape.keys.places);
  Array keys = index_array(shape.keys, shape.key_type, shape.layout.skipped);
  uint32_t* words = index_array(shape.keys).words();
  Columns inputs = Columns::random(*this, shape.layout, rows);
  Columns outputs{*this, shape.layout, rows};
  Columns expected{*this, shape.layout, rows};
  Array offsets = typed_array(shape.offset_type, parts + 1);
  Sorter sorter{*this, rows};
  uint32_t* order = room_for(rows);  // The peers'.
  Work sort = [this, numbers = sequence(rows)] { sorter.sort(words, numbers, order, rows, parts); };
};

// Those that write the case's `order`.
Peers ordering_peers(SplitCase& gpu) {
  constexpr int64_t kMostInStablePart = 128;
  constexpr uint32_t kLeastPartsForAtomics = 1024;
  const Spacing spacing = gpu.shape.keys.spacing;
  const bool is_stable = gpu.shape.order == Order::kForward;
  const bool has_small_parts = (spacing == Spacing::kEven || spacing == Spacing::kNearlySorted) &&
                               gpu.rows <= kMostInStablePart * gpu.parts;
  Peers peers{{"sort", gpu.sort}};
  if (is_stable ? has_small_parts : gpu.parts >= kLeastPartsForAtomics) {
    peers.push_back({"histogram", order_by_histogram(gpu, gpu.keys.integers(), gpu.rows, gpu.parts,
                                                     is_stable, gpu.order)});
  }
  return peers;
}

Peers moving_peers(SplitCase& gpu) {
  constexpr uint32_t kMostForByteKeys = 256;
  const Layout& layout = gpu.shape.layout;
  Peers peers;
  for (const Peer& first : ordering_peers(gpu)) {
    const auto add = [&](const char* name, const Moving& how) {
      peers.push_back({first.name + name, in_turn(first.work, gpu.gathering(gpu.rows, how))});
    };
    add("+gather", {});
    if (layout.columns > 1) add("+by column", {.by_column = true});
    if (gpu.parts > kMostForByteKeys) continue;
    add("+interleaved", {.ways = gpu.parts});
    if (layout.columns > 1) add("+interleaved by column", {.by_column = true, .ways = gpu.parts});
  }
  if (layout.columns == 1 && layout.item_bytes == kWordBytes) {
    peers.push_back({"sort", [&] {
                       gpu.sorter.sort(gpu.words, gpu.inputs[0].words(), gpu.expected[0].words(),
                                       gpu.rows, gpu.parts);
                     }});
  }
  if (gpu.parts <= kMostForByteKeys && (layout.item_bytes == 4 || layout.item_bytes == 8)) {
    peers.push_back({"sort each column", [&] {
                       gpu.sorter.sort_each_column(gpu.keys.integers(), gpu.inputs.table,
                                                   gpu.expected.table, gpu.rows, gpu.parts);
                     }});
  }
  return peers;
}

// The peer is told how many rows have a part, for which it would have to wait.
void compare_few_rows(SplitCase& gpu, Measurement& result) {
  uint32_t* list = gpu.room_for(gpu.rows);
  uint32_t* found = gpu.room_for(gpu.rows);
  const Work select = cub_list(gpu, gpu.words, gpu.rows, gpu.parts, false, list, gpu.order);
  select();
  const int64_t kept = result.produced = fetch(gpu.order, gpu.stream());
  const Work sort = in_turn(select, [&] {
    look_up_keys(gpu.words, list, kept, found, gpu.stream());
    gpu.sorter.sort(found, list, gpu.order, kept, gpu.parts);
  });
  gpu.run_peers(
      result,
      {{"select+sort+gather", in_turn(sort, gpu.gathering(kept, {}))},
       {"select+sort+interleaved", in_turn(sort, gpu.gathering(kept, {.ways = gpu.parts}))}},
      gpu.expected.clearing(), [&] { return gpu.outputs.holds(gpu.expected.table, kept); });
}

// Two orders agree if they have the same rows, and their keys come in the same order.
void compare_orders(SplitCase& gpu, const Array& ours, Measurement& result) {
  uint32_t* found = gpu.room_for(gpu.rows);
  const auto keys_by = [&](const uint32_t* order) {
    look_up_keys(gpu.words, order, gpu.rows, found, gpu.stream());
    return gpu.checksum(found, kWordBytes, gpu.rows);
  };
  gpu.run_peers(result, ordering_peers(gpu), gpu.clearing(gpu.order, kWordBytes * gpu.rows), [&] {
    return gpu.holds(ours, gpu.order, kWordBytes, gpu.rows, gpu.shape.order) &&
           keys_by(ours.words()) == keys_by(gpu.order);
  });
  if (gpu.shape.order != Order::kAny || gpu.parts != kQueues) return;

  uint32_t* queues = gpu.room_for(kQueues * gpu.rows);
  uint32_t* lengths = gpu.room_for(kQueues);
  gpu.run_peer(result, "queues",
               [&] { fill_queues_by_hand(gpu.words, gpu.rows, queues, lengths, gpu.stream()); });
  const uint32_t* next = ours.words();
  for (int queue = 0; queue < kQueues; ++queue) {
    const uint32_t length = fetch(lengths + queue, gpu.stream());
    result.agrees &= gpu.checksum(queues + queue * gpu.rows, kWordBytes, length, Order::kAny) ==
                     gpu.checksum(next, kWordBytes, length, Order::kAny);
    next += length;
  }
}

Measurement measure_split(const Options& options, const SplitShape& shape) {
  SplitCase gpu(options, shape);
  const int columns = shape.layout.columns;
  const bool drops = shape.keys.inside < 1;
  const Array order =
      columns == 0 ? gpu.array(kWordBytes, gpu.rows, shape.layout.skipped) : Array{};
  const int32_t flags =
      (drops ? GPUEMIT_DROP_OUTSIDE : 0) | (shape.order == Order::kAny ? GPUEMIT_UNORDERED : 0);

  Measurement result;
  result.micros = gpu.micros([&] {
    check(gpuemit_split(columns, gpu.inputs.buffers.data(), gpu.keys.buffer, 0, gpu.parts,
                        gpu.outputs.buffers.data(), gpu.offsets.buffer, order.buffer, flags,
                        gpu.count()));
  });
  result.produced = gpu.rows;
  if (drops) {
    compare_few_rows(gpu, result);
  } else if (columns == 0) {
    compare_orders(gpu, order, result);
  } else {
    gpu.run_peers(result, moving_peers(gpu), gpu.expected.clearing(),
                  [&] { return gpu.outputs.holds(gpu.expected.table, gpu.rows); });
  }
  // Every case has run a sort of its keys.
  uint32_t* offsets = gpu.room_for(gpu.parts + 1);
  gpu.sorter.find_offsets(result.produced, gpu.parts, offsets);
  result.agrees &= gpu.holds(gpu.offsets, offsets, kWordBytes, gpu.parts + 1);
  result.limit_micros =
      limit_micros(gpu.keys.item_bytes * gpu.rows +
                   result.produced * (2 * shape.layout.row_bytes() + order.item_bytes));
  return result;
}

void split_rows(Harness& harness) {
  const auto run = [&](const Layout& layout, int power, int64_t parts,
                       Spacing spacing = Spacing::kEven, Order order = Order::kForward,
                       double inside = 1) {
    const SplitShape shape{layout, {spacing, harness.items(power), parts, 1, inside}, order};
    harness.run_case(shape.name(), [&] { return measure_split(harness.options(), shape); });
  };
  constexpr Layout kWords{1, kWordBytes};
  constexpr Layout kNone{0, kWordBytes};
  for (const int parts : {4, 8, 32, 256, 1024, 4096}) run(kWords, 27, parts);
  for (const int parts : {32, 256, 4096}) run(kWords, 27, parts, Spacing::kHot);
  for (const int power : {16, 20}) {
    for (const int parts : {8, 256}) run(kWords, power, parts);
  }
  for (const int parts : {4, 8, 32, 256, 4096, 1 << 20}) run(kSevenColumns, 25, parts);
  run(kSevenColumns, 25, 1 << 20, Spacing::kNearlySorted);
  run(kSevenColumns, 24, 26, Spacing::kEven, Order::kForward, 0.02);
  for (const Order order : {Order::kForward, Order::kAny}) {
    for (const int power : {21, 24}) run(kNone, power, kQueues, Spacing::kEven, order);
    for (const Spacing spacing : {Spacing::kNearlySorted, Spacing::kEven})
      run(kNone, 24, 1 << 18, spacing, order);
  }
}

void draw_split(Draw& draw) {
  SplitShape shape{draw.layout(), {}};
  if (draw.one_in(5)) {
    shape.layout.columns = 0;
    shape.order = draw.pick({Order::kForward, Order::kAny});
  }
  const int64_t rows = draw.items(shape.layout.row_bytes() + 8);
  shape.keys = draw.keys(rows, draw.number(2, 1 << 20));
  shape.key_type = draw.integer_type(shape.keys.places - 1);
  shape.offset_type = draw.integer_type(rows);
  draw.run("split/" + shape.name() + "/" + type_name(shape.key_type),
           [&] { return measure_split(draw.options(), shape); });
}

const RandomFamily kRandomSplit{"split", 2, draw_split};
const Group kSplitGroup{"split", "gpu", split_rows,
                        "Split by key: the rows, the parts, the keys and how many"};

}  // namespace
}  // namespace gpuemit::bench
