// Moves the items of strings, binaries and plain lists.
#include <map>
#include <tuple>

#include "arrow/select/layouts.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/move.hpp"
#include "core/ops/segmented.hpp"

namespace gpuemit::arrow {
namespace {

// Joining takes the launches of about six columns, and a few more passes over the data. Those
// passes cost less than a column's own launches up to this size.
constexpr size_t kMinColumnsToJoin = 8;
constexpr int64_t kMaxBytesToJoin = int64_t{1} << 20;
constexpr int64_t kWidestToJoin = 16;

// Measuring strings first would cost a pass. Rows of the mean size, and a little more, nearly
// always leave the right room.
int64_t likely_items(const Column& column, int64_t rows) {
  if (rows >= column.length) return column.items;
  const double mean = static_cast<double>(column.items) / static_cast<double>(column.length);
  const auto items = static_cast<int64_t>(mean * static_cast<double>(rows));
  return core::lesser(items + items / 64 + 256, column.items);
}

Column& holder_of(const Part& part) {
  return part.field.layout == Layout::kList ? part.to.children[0] : part.to;
}

bool is_worth_joining(const Part& part) {
  const Items items(part);
  const int64_t bytes = items.item_bytes();
  return kWidestToJoin % bytes == 0 && items.address() % bytes == 0 &&
         part.from.items * bytes + 8 * part.from.length <= kMaxBytesToJoin;
}

void select_into(int64_t room, const Part& part, Rows& rows, Totals& totals) {
  const Workspace& space = rows.space();
  const Column& from = part.from;
  const Items source(part);
  const Shape shape = source.shape;
  // First, so that two tries are never held at once.
  part.to.offsets = nullptr;
  set_items(part, nullptr, 0);
  const auto new_offsets =
      std::make_shared<Vector>(space.output(part.field.offsets, rows.count() + 1));
  const auto output = std::make_shared<Vector>(space.output(shape, room));
  part.to.offsets = new_offsets->bytes();
  set_items(part, output->bytes(), 0);

  const auto work = [&](int64_t* total) {
    const Vector items = space.input(source.from.values, shape, source.from.first_item, from.items);
    if (const core::Condition* mask = rows.dense_mask()) {
      const Vector offsets =
          space.input(from.offsets, part.field.offsets, from.offset, from.length + 1);
      return core::compact_ranges(space.context(), *items, *offsets, from.first_item, *mask,
                                  **output, &**new_offsets, 0, 0, total);
    }
    const Bounds bounds = chosen_bounds(part, rows);
    core::gather_ranges(space.context(), *items, *bounds.starts, &*bounds.ends, from.first_item,
                        **output, &**new_offsets, 0, 0, total);
  };
  totals.add(part.field, {new_offsets, output}, work,
             [part, room, shape, &space, &totals, held = rows.shared_from_this()](int64_t total) {
               if (total > room) return select_into(total, part, *held, totals);
               Bytes values = holder_of(part).values;
               if (room - total > total / 32 + 512) {
                 const Vector exact = space.output(shape, total);
                 core::copy(space.context(), *space.input(values, shape, 0, total), *exact);
                 values = exact.bytes();
               }
               set_items(part, std::move(values), total);
             });
}

}  // namespace

Items::Items(const Part& part)
    : shape(part.field.layout == Layout::kList ? part.field.children[0].values : Shape{}),
      from(part.field.layout == Layout::kList ? part.from.children[0] : part.from) {}

bool is_plain_list(const Part& part) {
  const Field& child = part.field.children[0];
  return child.layout == Layout::kFixed && child.items_per_row == 1 &&
         child.values.type != GPUEMIT_BIT && child.dictionary == nullptr &&
         !part.from.children[0].may_have_nulls();
}

void set_items(const Part& part, Bytes values, int64_t items) {
  Column& holder = holder_of(part);
  holder.values = std::move(values);
  holder.items = part.to.items = items;
  if (&holder != &part.to) holder.length = items;
}

void select_strings(const std::vector<Part>& parts, Rows& rows, Totals& totals) {
  const auto select_alone = [&](const Part& part) {
    select_into(likely_items(part.from, rows.count()), part, rows, totals);
  };
  const bool may_join = !rows.space().on_host() && rows.mask() != nullptr;
  std::map<std::tuple<gpuemit_type, gpuemit_type, int64_t>, std::vector<Part>> short_ones;
  for (const Part& part : parts) {
    if (may_join && is_worth_joining(part)) {
      const Shape shape = Items(part).shape;
      short_ones[{part.field.offsets.type, shape.type, shape.width}].push_back(part);
    } else {
      select_alone(part);
    }
  }
  for (const auto& [types, alike] : short_ones) {
    if (alike.size() >= kMinColumnsToJoin && filter_joined_strings(alike, rows)) continue;
    for (const Part& part : alike) select_alone(part);
  }
}

}  // namespace gpuemit::arrow
