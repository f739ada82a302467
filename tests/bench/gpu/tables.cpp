// Arrow tables on the GPU, beside the same steps by hand. The table calls allocate their results
// and wait. The peers have their memory beforehand, and wait for the number of rows alone.
#include "batch.hpp"
#include "gpu/cub_steps.hpp"
#include "gpu/ranges.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

enum class TableCall { kFilter, kTake, kSplit };

struct TableShape {
  TableCall call;
  Layout numbers;
  bool has_nulls;  // In each column of numbers.
  int strings;     // Columns.
  Counts lengths;  // Of each column's strings.
  Workload kept;
  Indices keys;
};

// How a call chooses its rows, and the same by hand.
struct Rows {
  Work ours;
  Work list;  // Writes the case's list.
  Work move;  // Writes the expected numbers, and may read the list.
  int64_t length;
};

struct TableCase : CountsCase {
  TableCase(const Options& options, const TableShape& wanted)
      : CountsCase(options, wanted.lengths), table(wanted) {
    std::vector<BatchColumn> columns;
    for (int k = 0; k < table.numbers.columns; ++k) {
      if (table.has_nulls) validities.push_back(random_array(kWordBytes, items / 32 + 1).words());
      columns.push_back({table.numbers.item_bytes, numbers[k].data,
                         table.has_nulls ? validities.back() : nullptr});
    }
    for (int k = 0; k < table.strings; ++k) {
      texts.push_back(random_array(1, total));
      columns.push_back({1, texts.back().data, nullptr, segments.offsets});
    }
    batch = std::make_unique<Batch>(context(), items, columns);
  }

  [[nodiscard]] Work gathering(int64_t length) const {
    return [this, length] {
      move_by_hand(numbers.table, integers_of(list), length, expected.table, stream(),
                   {.by_column = true});
    };
  }

  [[nodiscard]] bool has(gpuemit_buffer buffer, const void* items_expected, int bytes,
                         int64_t length) const {
    return holds({static_cast<std::byte*>(data_of(buffer)), buffer, bytes}, items_expected, bytes,
                 length);
  }

  TableShape table;
  Columns numbers = Columns::random(*this, table.numbers, items);
  Columns expected{*this, table.numbers, items};
  uint32_t* list = room_for(items);
  std::vector<const uint32_t*> validities;
  std::vector<Array> texts;
  std::unique_ptr<Batch> batch;
};

Rows filtered_rows(TableCase& gpu) {
  const Selection selection(gpu, gpu.table.kept);
  int32_t* count = gpu.peer_count();
  const Packer packer(gpu, selection.predicate, gpu.items, count);
  const Work list = [=, &gpu] {
    packer.list(integers_of(gpu.list));
    gpu.wait();
  };
  list();
  Rows rows{[=, &gpu] {
              check(gpuemit_table_filter(gpu.batch->table(), selection.condition,
                                         gpu.batch->new_result()));
            },
            list, gpu.gathering(*count), *count};
  if (gpu.table.strings == 0 && !gpu.table.has_nulls) {
    rows.list = [] {};
    rows.move = [=, &gpu] { packer.pack(gpu.numbers.table, gpu.expected.table); };
  }
  return rows;
}

Rows taken_rows(TableCase& gpu) {
  const int64_t length = gpu.items / 2;
  const Array indices = gpu.index_array({Spacing::kShuffled, length, gpu.items});
  gpu.list = indices.words();
  return {[=, &gpu] {
            check(gpuemit_table_take(gpu.batch->table(), indices.buffer, nullptr,
                                     gpu.batch->new_result()));
          },
          [] {}, gpu.gathering(length), length};
}

Rows sorted_rows(TableCase& gpu) {
  const int64_t parts = gpu.table.keys.places;
  const Array keys = gpu.index_array(gpu.table.keys);
  const Work sort = [=, &gpu, sorter = Sorter(gpu, gpu.items), sequence = gpu.sequence(gpu.items)] {
    sorter.sort(keys.words(), sequence, gpu.list, gpu.items, parts);
  };
  sort();
  return {[=, &gpu] {
            check(gpuemit_table_split(gpu.batch->table(), keys.buffer, parts, nullptr,
                                      gpu.batch->new_result()));
          },
          sort, gpu.gathering(gpu.items), gpu.items};
}

Measurement measure_table(TableCase& gpu) {
  constexpr std::array kChoosers{filtered_rows, taken_rows, sorted_rows};
  const Rows rows = kChoosers.at(static_cast<size_t>(gpu.table.call))(gpu);
  const Layout& layout = gpu.table.numbers;
  Work common = in_turn(rows.list, rows.move);
  std::vector<uint32_t*> validities;
  for (const uint32_t* from : gpu.validities) {
    uint32_t* to = validities.emplace_back(gpu.room_for(rows.length / 32 + 1));
    common = in_turn(common,
                     [&, from, to] { gather_bits(from, gpu.list, rows.length, to, gpu.stream()); });
  }
  // There is a peer for each way to join strings.
  std::vector<Joined> texts;
  Peers peers{{"by hand", common}};
  Work clear = gpu.expected.clearing();
  for (const Array& text : gpu.texts) {
    const Joined& joined = texts.emplace_back(join_listed(gpu, text, gpu.list, rows.length, [] {}));
    peers.resize(joined.peers.size(), peers[0]);
    for (size_t k = 0; k < peers.size(); ++k)
      peers[k] = {joined.peers[k].name, in_turn(peers[k].work, joined.peers[k].work)};
    clear = in_turn(clear, gpu.clearing(joined.items, joined.total));
  }

  Measurement result;
  result.micros = gpu.micros(rows.ours, [&] { gpu.batch->new_result(); });
  gpu.run_peers(result, peers, clear, [&] {
    bool agrees = true;
    for (int k = 0; k < layout.columns; ++k) {
      const ColumnBuffers ours = gpu.batch->result(k);
      agrees &= gpu.has(ours.values, gpu.expected[k].data, layout.item_bytes, rows.length);
      // A result with no nulls need not have a validity.
      if (ours.validity == nullptr && (!gpu.table.has_nulls || rows.length < 32)) continue;
      agrees &= gpu.checksum(data_of(ours.validity), 1, rows.length / 8) ==
                gpu.checksum(validities.at(k), 1, rows.length / 8);
    }
    for (int k = 0; k < gpu.table.strings; ++k) {
      const ColumnBuffers ours = gpu.batch->result(layout.columns + k);
      agrees &= gpu.has(ours.values, texts[k].items, 1, texts[k].total) &&
                gpu.has(ours.offsets, texts[k].ranges.offsets, kWordBytes, rows.length + 1);
    }
    return agrees;
  });
  result.produced = rows.length;
  int64_t bytes = rows.length * layout.row_bytes();
  for (const Joined& text : texts) bytes += text.total + kWordBytes * rows.length;
  result.limit_micros = limit_micros(2 * bytes);
  return result;
}

void draw_table(Draw& draw) {
  draw.options().setting = {Pace::kWaited};
  TableShape shape{
      draw.pick({TableCall::kFilter, TableCall::kFilter, TableCall::kTake, TableCall::kSplit}),
      {static_cast<int>(draw.number(1, 16)), draw.pick({1, 2, 4, 8})},
      draw.one_in(2),
      draw.pick({0, 1, 1, 4}),
      {},
      {},
      {}};
  shape.lengths = draw.counts(shape.numbers.row_bytes() + int64_t{kWordBytes} * (shape.strings + 1),
                              shape.strings, shape.strings == 0 ? 1 : INT32_MAX);
  shape.kept = draw.workload({1, kWordBytes}, shape.lengths.items);
  shape.keys = draw.keys(shape.lengths.items, draw.number(2, 4096));
  const std::array<std::string, 3> calls{
      "filter/" + full_name(shape.kept), "take",
      "split/" + std::to_string(shape.keys.places) + "/" + shape.keys.spacing_name()};
  draw.run("tables/" + calls.at(static_cast<size_t>(shape.call)) + "/" + shape.numbers.name() +
               (shape.has_nulls ? "/nulls/" : "/") + std::to_string(shape.strings) + "-strings/" +
               shape.lengths.name(),
           [&] {
             TableCase gpu(draw.options(), shape);
             return measure_table(gpu);
           });
}

const RandomFamily kRandomTable{"tables", 1, draw_table};

}  // namespace
}  // namespace gpuemit::bench
