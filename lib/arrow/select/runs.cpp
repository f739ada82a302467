// Moves the rows of run-end encoded columns, by the number of each row's run.
#include "arrow/select/layouts.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/linear.hpp"
#include "core/ops/move.hpp"
#include "core/ops/select.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {

using core::Condition;

// The type of the run ends holds any run's number.
Vector runs_of_rows(const Workspace& space, const Field& field, const Column& column) {
  core::Context& context = space.context();
  const Column& stored = column.children[0];
  const Shape shape = field.children[0].values;
  const int64_t runs = stored.length;
  const Vector ends = space.output({GPUEMIT_INT64}, runs);
  core::linear(context, {runs, 1, -column.offset},
               *space.input(stored.values, shape, stored.first_item, runs), nullptr, *ends);
  for (const auto& [past, limit] :
       {std::pair{GPUEMIT_LT, int64_t{0}}, std::pair{GPUEMIT_GT, column.length}}) {
    core::fill_where(context, *Condition::compare(*ends, past, limit), &limit, nullptr,
                     sizeof limit, *ends);
  }
  const Vector starts = space.output({GPUEMIT_INT64}, runs);
  core::shift(context, *ends, -1, nullptr, 0, *starts);
  const Vector sizes = space.output({GPUEMIT_INT64}, runs);
  core::linear(context, {runs, 1, 0}, *ends, &*starts, *sizes);

  Vector owners = space.output(shape, column.length);
  try {
    int64_t rows = 0;
    core::expand(context, *sizes, 0, &*owners, nullptr, 0, &rows);
    if (rows == column.length) return owners;
  } catch (const core::Error& error) {
    if (error.status() != GPUEMIT_INVALID_DATA) throw;
  }
  field.fail(GPUEMIT_INVALID_DATA, "table", "has run ends that are out of order or stop short");
}

void require_run_end(const Field& field, int64_t rows) {
  const gpuemit_type type = field.children[0].values.type;
  if (core::index_range(core::scalar_of(type), 0).has(rows)) return;
  field.fail(GPUEMIT_INVALID_DATA, "result", "would have too many rows for run ends of ",
             core::name_of(type));
}

void select_runs(const Part& part, Rows& rows) {
  const auto& [field, from, to, gains_nulls] = part;
  const Workspace& space = rows.space();
  core::Context& context = space.context();
  require_run_end(field, to.length);
  Moves moves;
  moves.add(space, runs_of_rows(space, field, from), to.length);
  rows.move(moves);
  const Vector& chosen = moves.outputs[0];
  // The host is little-endian, so these serve for run ends of any size.
  const int64_t no_run = -1;
  const int64_t bytes = (*chosen).host_item_bytes();
  if (rows.nulls() != nullptr) {
    core::fill_where(context, *rows.nulls(), &no_run, nullptr, bytes, *chosen);
  }

  const auto begins_run = Condition::changes(*chosen);
  const int64_t runs = count_of(space, *begins_run);
  const Vector ends = space.output(field.children[0].values, runs);
  core::indices(context, *begins_run, 0, *ends, 0, nullptr);
  core::shift(context, *ends, 1, &to.length, bytes, *ends);
  to.children[0].length = to.children[0].items = runs;
  to.children[0].values = ends.bytes();

  const Vector sources = compacted(space, chosen, *begins_run, runs);
  const Vector validity = space.output({GPUEMIT_BIT}, runs);
  core::mask(context, *Condition::compare(*sources, GPUEMIT_NE, no_run), *validity);
  to.children[1] =
      take_within(space, field, field.children[1], from.children[1], *sources, &*validity);
}

}  // namespace gpuemit::arrow
