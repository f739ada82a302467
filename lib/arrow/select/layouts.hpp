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

// What the offsets of a string column, or of a plain list column, lead to.
struct Items {
  explicit Items(const Part& part);

  [[nodiscard]] int64_t item_bytes() const { return bytes_of(shape, 1); }
  [[nodiscard]] intptr_t address() const {
    return reinterpret_cast<intptr_t>(from.values.get()) + from.first_item * item_bytes();
  }

  Shape shape;
  const Column& from;
};

// Whether a list's items are of a fixed size and never null, so that it moves as a string does.
bool is_plain_list(const Part& part);
void set_items(const Part& part, Bytes values, int64_t items);

// These take plain lists too.
void select_strings(const std::vector<Part>& parts, Rows& rows, Totals& totals);
// Filters columns of one shape with a fixed number of launches. Their items must be aligned to
// their size. Returns false if any has bad offsets.
bool filter_joined_strings(const std::vector<Part>& parts, const Rows& rows);

// The type ids and offsets have been moved.
void select_dense_union(const Part& part, const Rows& rows);
void select_runs(const Part& part, Rows& rows);

// The id that a union's null rows get. They are nulls of its first child.
int8_t id_for_nulls(const Field& field);
void require_run_end(const Field& field, int64_t rows);

}  // namespace gpuemit::arrow
