// What moving rows takes for each layout, beyond the buffers that have an item for each row.
#pragma once

#include "arrow/select/select.hpp"
#include "arrow/select/totals.hpp"

namespace gpuemit::arrow {

// A column, and the same column of the result.
struct Part {
  const Field& field;
  const Column& from;
  Column& to;
  bool gains_nulls;
};

// Where the chosen strings or lists lie. Those of null rows are empty.
Bounds chosen_bounds(const Part& part, Rows& rows);

void select_strings(const std::vector<Part>& parts, Rows& rows, Totals& totals);
// Filters the columns with a fixed number of launches. Returns false if any has bad offsets.
bool filter_joined_strings(const std::vector<Part>& parts, const Rows& rows);

// The type ids and offsets have been moved.
void select_dense_union(const Part& part, const Rows& rows);
void select_runs(const Part& part, Rows& rows);

// The id that a union's null rows get. They are nulls of its first child.
int8_t id_for_nulls(const Field& field);
void require_run_end(const Field& field, int64_t rows);

}  // namespace gpuemit::arrow
