// Moves the bytes of strings and binaries.
#include <map>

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

// Measuring strings first would cost a pass. Rows of the mean size, and a little more, nearly
// always leave the right room.
int64_t likely_items(const Column& column, int64_t rows) {
  if (rows >= column.length) return column.items;
  const double mean = static_cast<double>(column.items) / static_cast<double>(column.length);
  const auto items = static_cast<int64_t>(mean * static_cast<double>(rows));
  return core::lesser(items + items / 64 + 256, column.items);
}

void select_into(int64_t room, const Part& part, Rows& rows, Totals& totals) {
  const Workspace& space = rows.space();
  const Column& from = part.from;
  part.to.values = part.to.offsets = nullptr;  // First, so that two tries are never held at once.
  const auto new_offsets =
      std::make_shared<Vector>(space.output(part.field.offsets, rows.count() + 1));
  const auto output = std::make_shared<Vector>(space.output({}, room));
  part.to.offsets = new_offsets->bytes();
  part.to.values = output->bytes();

  const auto work = [&](int64_t* total) {
    const Vector items = space.input(from.values, {}, from.first_item, from.items);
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
             [part, room, &space, &totals, held = rows.shared_from_this()](int64_t total) {
               part.to.items = total;
               if (total > room) return select_into(total, part, *held, totals);
               if (room - total <= total / 32 + 512) return;
               const Vector exact = space.output({}, total);
               core::copy(space.context(), *space.input(part.to.values, {}, 0, total), *exact);
               part.to.values = exact.bytes();
             });
}

}  // namespace

void select_strings(const std::vector<Part>& parts, Rows& rows, Totals& totals) {
  const auto select_alone = [&](const Part& part) {
    select_into(likely_items(part.from, rows.count()), part, rows, totals);
  };
  const bool may_join = !rows.space().on_host() && rows.mask() != nullptr;
  std::map<gpuemit_type, std::vector<Part>> short_ones;
  for (const Part& part : parts) {
    if (may_join && part.from.items + 8 * part.from.length <= kMaxBytesToJoin) {
      short_ones[part.field.offsets.type].push_back(part);
    } else {
      select_alone(part);
    }
  }
  for (const auto& [type, alike] : short_ones) {
    if (alike.size() >= kMinColumnsToJoin && filter_joined_strings(alike, rows)) continue;
    for (const Part& part : alike) select_alone(part);
  }
}

}  // namespace gpuemit::arrow
