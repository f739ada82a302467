// Moves the rows of dense unions. Each child's must stay in the order of the union's.
#include "arrow/select/layouts.hpp"
#include "core/ops/select.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {

using core::Condition;

int8_t id_for_nulls(const Field& field) {
  if (field.type_ids.empty()) {
    field.fail(GPUEMIT_INVALID_DATA, "result", "is a union of no types, which cannot be null");
  }
  return field.type_ids[0];
}

void select_dense_union(const Part& part, const Rows& rows) {
  const auto& [field, from, to, gains_nulls] = part;
  const Workspace& space = rows.space();
  core::Context& context = space.context();
  if (to.length > INT32_MAX) fail_for_size(field);
  const Vector ids = space.input(to.values, field.values, 0, to.length);
  const Vector old_offsets = space.input(to.offsets, field.offsets, 0, to.length);
  const Vector ranks = space.output(field.offsets, to.length);
  core::indices(context, *Condition::finite(*ids), 0, *ranks, 0, nullptr);
  const Vector offsets = space.output(field.offsets, to.length);
  core::mask(context, *Condition::finite(*ids), *offsets);  // This gives it its length.

  int64_t found = 0;
  for (size_t i = 0; i < field.children.size(); ++i) {
    const auto is_own = Condition::compare(*ids, GPUEMIT_EQ, field.type_ids[i]);
    const int64_t count = count_of(space, *is_own);
    found += count;
    core::unpack(context, *ranks, *is_own, *offsets);
    std::optional<Vector> validity;
    if (i == 0 && rows.nulls() != nullptr) {
      const Vector bits = space.output({GPUEMIT_BIT}, to.length);
      core::mask(context, *Condition::negate(*rows.nulls()), *bits);
      validity.emplace(compacted(space, bits, *is_own, count));
    }
    to.children[i] = take_within(space, field, field.children[i], from.children[i],
                                 *compacted(space, old_offsets, *is_own, count),
                                 validity ? &**validity : nullptr);
  }
  if (found != to.length) {
    field.fail(GPUEMIT_INVALID_DATA, "table", "has a type id that none of its children has");
  }
  to.offsets = offsets.bytes();
}

}  // namespace gpuemit::arrow
