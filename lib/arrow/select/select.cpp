#include "arrow/select/select.hpp"

#include <string_view>

#include "arrow/select/bitmaps.hpp"
#include "arrow/select/layouts.hpp"
#include "core/buffer_contents.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/linear.hpp"
#include "core/ops/move.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {
namespace {

using core::Condition;

void select_level(std::vector<Part> parts, Rows& rows, Totals& totals);

Part only_child(const Part& part) {
  return {part.field.children[0], part.from.children[0], part.to.children[0], false};
}

Vector values_of(const Workspace& space, const Part& part) {
  return space.input(part.from.values, part.field.values, part.from.first_item, part.from.items);
}

void select_lists(const Part& part, Rows& rows, Totals& totals) {
  const Workspace& space = rows.space();
  const Field& field = part.field;
  const int64_t first = part.from.first_item;
  const auto bounds = std::make_shared<Bounds>(chosen_bounds(part, rows));
  const auto outside = Condition::join(
      *Condition::compare(*bounds->starts, GPUEMIT_LT, first),
      *Condition::compare(*bounds->ends, GPUEMIT_GT, first + part.from.items), true);
  const auto reversed = Condition::compare(*bounds->starts, GPUEMIT_GT, *bounds->ends);
  totals.add_count(field, *Condition::join(*outside, *reversed, true), [&field](int64_t bad) {
    if (bad > 0) fail_for_offsets(field);
  });

  const auto offsets = std::make_shared<Vector>(space.output(field.offsets, rows.count() + 1));
  const auto items = std::make_shared<Vector>(space.output({}, 0));
  part.to.offsets = offsets->bytes();
  const auto work = [&](int64_t* total) {
    const Vector sizes = space.output(field.offsets, rows.count());
    core::linear(space.context(), {rows.count(), 1, 0}, *bounds->ends, &*bounds->starts, *sizes);
    core::offsets(space.context(), *sizes, 0, **offsets, total);
    if (total != nullptr) return;
    core::load_length(space.context(), **items,
                      *space.input(offsets->bytes(), field.offsets, rows.count(), 1));
  };
  totals.add(field, {offsets, items}, work, [part, bounds, first, &space, &totals](int64_t total) {
    part.to.items = total;
    select_level({only_child(part)}, *rows_in_ranges(space, std::move(*bounds), first, total),
                 totals);
  });
}

// For fixed-size lists, and binaries that no item can hold.
void select_fixed_lists(const Part& part, Rows& rows, Totals& totals) {
  const Workspace& space = rows.space();
  const int64_t size = part.field.items_per_row;
  if (size > 0 && rows.count() > core::kMaxItems / size) fail_for_size(part.field);
  part.to.items = rows.count() * size;
  std::optional<Vector> null_items;
  if (rows.nulls() != nullptr) {
    const Vector null_rows = space.output({GPUEMIT_BIT}, rows.count());
    core::mask(space.context(), *rows.nulls(), *null_rows);
    const Vector sizes = space.output({GPUEMIT_INT64}, rows.count());
    core::fill(space.context(), &size, sizeof size, rows.count(), *sizes);
    null_items.emplace(space.output({GPUEMIT_BIT}, part.to.items));
    core::repeat(space.context(), *null_rows, *sizes, **null_items, 0, nullptr);
  }
  const auto items =
      rows_in_ranges(space, rows.bounds_of(size), 0, part.to.items, std::move(null_items));
  if (!part.field.has_values()) return select_level({only_child(part)}, *items, totals);
  Moves moves;
  part.to.values = moves.add(space, values_of(space, part), items->count());
  items->move(moves);
  items->blank(*moves.outputs[0]);
}

bool has_one_item_a_row(const Field& field) {
  return !field.has_offsets() && field.items_per_row == 1;
}

// Moves all that has an item for each row, in one call. The children that have the same rows as
// their parents join `parts`.
void move_fixed_buffers(std::vector<Part>& parts, Rows& rows, Totals& totals) {
  const Workspace& space = rows.space();
  Moves moves;
  std::vector<std::pair<size_t, int8_t>> blanks;
  for (size_t next = 0; next < parts.size(); ++next) {
    const Part part = parts[next];
    const auto& [field, from, to, gains_nulls] = part;
    to.length = to.items = rows.count();
    to.view_data = from.view_data;
    to.dictionary = from.dictionary;
    to.children.resize(from.children.size());
    if (!has_one_item_a_row(field)) continue;
    if (field.has_values()) {
      const bool needs_id = field.is_union() && rows.nulls() != nullptr;
      blanks.emplace_back(moves.outputs.size(), needs_id ? id_for_nulls(field) : 0);
      to.values = moves.add(space, values_of(space, part), to.length);
    }
    if (field.has_starts()) {
      blanks.emplace_back(moves.outputs.size(), 0);
      to.offsets = moves.add(
          space, space.input(from.offsets, field.offsets, from.offset, from.length), to.length);
    }
    if (field.layout == Layout::kListView) to.children = from.children;
    for (size_t i = 0; i < field.children.size() && !field.has_whole_children(); ++i) {
      // Under a null struct, a field that cannot be null holds zeros.
      const bool can_be_null = field.is_root || (field.is_union() && gains_nulls) ||
                               (field.children[i].flags & kNullableFlag) != 0;
      parts.push_back({field.children[i], from.children[i], to.children[i],
                       rows.nulls() != nullptr && can_be_null});
    }
  }
  Bitmaps bitmaps(parts, rows);
  bitmaps.add_to(moves);
  rows.move(moves);
  for (const auto& [output, first_byte] : blanks) rows.blank(*moves.outputs[output], first_byte);
  bitmaps.finish(moves, totals);
}

void select_level(std::vector<Part> parts, Rows& rows, Totals& totals) {
  move_fixed_buffers(parts, rows, totals);
  std::vector<Part> strings;
  for (const Part& part : parts) {
    switch (part.field.layout) {
      case Layout::kBinary:
        strings.push_back(part);
        break;
      case Layout::kList:
        if (is_plain_list(part)) {
          strings.push_back(part);
        } else {
          select_lists(part, rows, totals);
        }
        break;
      case Layout::kDenseUnion:
        select_dense_union(part, rows);
        break;
      case Layout::kRuns:
        select_runs(part, rows);
        break;
      default:
        if (!has_one_item_a_row(part.field)) select_fixed_lists(part, rows, totals);
    }
  }
  select_strings(strings, rows, totals);
}

// The rows that a child has under `rows` null rows.
int64_t rows_under_nulls(const Field& field, size_t child, int64_t rows) {
  if (field.has_offsets() || field.layout == Layout::kListView) return 0;
  if (field.layout == Layout::kDenseUnion) return child == 0 ? rows : 0;
  return field.layout == Layout::kRuns ? core::lesser<int64_t>(rows, 1)
                                       : rows * field.items_per_row;
}

// An empty column has no row for its nulls to be copies of.
Column null_rows(const Workspace& space, const Field& field, const Column& empty, int64_t rows) {
  Column column = empty;
  column.offset = column.first_item = 0;
  column.length = rows;
  if (field.items_per_row > 0 && rows > core::kMaxItems / field.items_per_row) fail_for_size(field);
  column.items = field.has_offsets() ? 0 : rows * field.items_per_row;
  const bool has_validity = field.has_validity() && !field.is_root;
  column.null_count = has_validity || field.layout == Layout::kNull ? rows : 0;
  column.validity = has_validity ? space.zeros(bytes_of({GPUEMIT_BIT}, rows)) : nullptr;
  if (field.has_offsets() || field.has_starts()) {
    column.offsets = space.zeros(bytes_of(field.offsets, rows + 1));
  }
  if (field.has_values()) column.values = space.zeros(bytes_of(field.values, column.items));
  if (field.is_union() && rows > 0) {
    const int8_t id = id_for_nulls(field);
    const Vector ids = space.output(field.values, rows);
    core::fill(space.context(), &id, 1, rows, *ids);
    column.values = ids.bytes();
  }
  for (size_t i = 0; i < field.children.size(); ++i) {
    column.children[i] =
        null_rows(space, field.children[i], empty.children[i], rows_under_nulls(field, i, rows));
  }
  if (field.layout == Layout::kRuns) {
    require_run_end(field, rows);
    Column& ends = column.children[0];
    ends.values = space.copy_of(&rows, sizeof rows);
    ends.validity = nullptr;
    ends.null_count = 0;
  }
  return column;
}

Column select_column(const Field& field, const Column& column, Rows& rows) {
  const Workspace& space = rows.space();
  if (column.length == 0 && rows.nulls() != nullptr &&
      count_of(space, *rows.nulls()) == rows.count()) {
    return null_rows(space, field, column, rows.count());
  }
  Column result;
  Totals totals(space);
  select_level({{field, column, result, !field.is_root && rows.nulls() != nullptr}}, rows, totals);
  totals.finish();
  return result;
}

}  // namespace

Bounds chosen_bounds(const Part& part, Rows& rows) {
  const Workspace& space = rows.space();
  Moves moves;
  for (const int64_t first : {part.from.offset, part.from.offset + 1}) {
    moves.add(space, space.input(part.from.offsets, part.field.offsets, first, part.from.length),
              rows.count());
  }
  rows.move(moves);
  Bounds bounds{std::move(moves.outputs[0]), std::move(moves.outputs[1])};
  if (rows.nulls() != nullptr) {
    core::copy_where(space.context(), *bounds.starts, *rows.nulls(), *bounds.ends);
  }
  return bounds;
}

Column take_within(const Workspace& space, const Field& owner, const Field& field,
                   const Column& source, core::Buffer& indices, core::Buffer* validity) {
  try {
    return select_column(field, source, *listed_rows(space, source.length, indices, validity));
  } catch (const core::Error& error) {
    const bool is_own = std::string_view(error.what()).starts_with("indices:");
    if (error.status() != GPUEMIT_INVALID_DATA || !is_own) throw;
    owner.fail(GPUEMIT_INVALID_DATA, "table", "refers to a value that it does not have");
  }
}

Batch select_rows(const Batch& batch, Rows& rows) {
  Batch result{batch.schema, select_column(*batch.schema, batch.root, rows), batch.on_host};
  rows.space().context().backend().wait();
  return result;
}

}  // namespace gpuemit::arrow
