// What decides a call's rows: masks, the columns of conditions, indices, keys and counts.
// Each is an array, a Batch of one column, or the name of a table's column.
#pragma once

#include <optional>

#include "batch.hpp"
#include "call.hpp"

namespace gpuemit::python {

struct Operand {
  gpuemit_buffer values = nullptr;
  int32_t type = kOtherType;
  Shape shape;
  // For an Arrow column. The format and the type are those of the values that it stands for.
  const char* format = "";
  bool is_dictionary = false;
};

// What Operands::integers() takes besides integers.
struct IntegerRules {
  bool allows_booleans = false;
  bool allows_codes = false;  // Of any dictionary.
};

// Refuses any other shape than one item for each of data's rows.
void require_length(const Shape& shape, int64_t rows, const char* argument);

class Operands {
 public:
  explicit Operands(Call& call) : call_(call) {}

  // Names now refer to this table, which is a chunk of one with `whole_rows`, from row `first`.
  // Other operands must be as long as the whole, and are cut to the chunk.
  const Table& enter(const Batch& chunk, int64_t first, int64_t whole_rows);
  const Table& enter(const Batch& whole) { return enter(whole, 0, whole.rows()); }

  Operand read(nb::handle source, const char* argument);
  Operand integers(nb::handle source, const char* argument, IntegerRules rules);
  // As integers(). One number is the count of each of `rows`.
  Operand counts(nb::handle source, int64_t rows);

  // `keep` is a mask, or a function that builds a condition from this object's terms.
  gpuemit_condition condition(nb::handle keep);
  // The shape that all the condition's operands have.
  [[nodiscard]] const Shape& shape() const { return *shape_; }
  // The first operand that was an array, if any was.
  [[nodiscard]] const std::optional<Array>& first_array() const { return first_array_; }

  // For that function.
  Operand term_operand(nb::handle source);
  gpuemit_condition own(Owned<gpuemit_condition> condition);
  // Evaluates a condition into bits. Negating the result keeps the nulls that it dropped.
  gpuemit_condition settled(gpuemit_condition condition);

 private:
  Operand read_named(const std::string& name, const char* argument);
  Operand read_for_chunk(nb::handle source);

  Call& call_;
  std::optional<Array> first_array_;
  std::optional<Shape> shape_;
  int64_t first_row_ = 0;
  int64_t whole_rows_ = 0;
  // Each of these ends before those above it, from which it may have been made.
  std::vector<Table> columns_;
  std::unordered_map<PyObject*, Operand> known_;
  std::optional<Table> table_;
  std::vector<Table> sliced_columns_;
  std::vector<Owned<gpuemit_buffer>> slices_;
  std::vector<Owned<gpuemit_condition>> conditions_;
};

}  // namespace gpuemit::python
