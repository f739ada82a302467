#include "operands.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace gpuemit::python {
namespace {

// Arrow's formats, in the order of gpuemit_type.
int32_t type_of_format(std::string_view format) {
  const size_t position = std::string_view("bcCsSiIlLfge").find(format);
  return format.size() == 1 && position != std::string_view::npos
             ? static_cast<int32_t>(position) + GPUEMIT_BIT
             : kOtherType;
}

const char* name_of(const arrow::ArrowSchema& field) {
  return field.name != nullptr ? field.name : "";
}

Operand read_column(const Table& table, const arrow::ArrowSchema& field) {
  Operand column{nullptr, kOtherType, Shape{table.batch().rows()}};
  const arrow::ArrowSchema* values = &field;
  // The library checked the schema when it made the table.
  while (values->dictionary != nullptr || std::string_view(values->format) == "+r") {
    column.is_dictionary = column.is_dictionary || values->dictionary != nullptr;
    values = values->dictionary != nullptr ? values->dictionary : values->children[1];
  }
  column.format = values->format;
  column.type = type_of_format(values->format);
  check(without_gil([&] {
    return gpuemit_table_column(table.get(), name_of(field), &column.values, nullptr, nullptr);
  }));
  return column;
}

const Batch& single_column(nb::handle source, const char* argument) {
  const auto& batch = nb::cast<const Batch&>(source);
  if (batch.fields().size() != 1) refuse(PyExc_TypeError, argument, "must be a single column");
  return batch;
}

}  // namespace

void require_length(const Shape& shape, int64_t rows, const char* argument) {
  if (shape == Shape{rows}) return;
  refuse(PyExc_ValueError, argument,
         "has the shape " + as_text(shape) + ", and data has " + std::to_string(rows) + " rows");
}

const Table& Operands::enter(const Batch& chunk, int64_t first, int64_t whole_rows) {
  conditions_.clear();
  slices_.clear();
  sliced_columns_.clear();
  shape_.reset();
  first_row_ = first;
  whole_rows_ = whole_rows;
  call_.use(chunk.device(), "data");
  return table_.emplace(call_.session().context(), chunk);
}

Operand Operands::read_named(const std::string& name, const char* argument) {
  if (!table_) {
    refuse(PyExc_TypeError, argument, "names the column \"" + name + "\", and data is no table");
  }
  for (const arrow::ArrowSchema* field : table_->batch().fields()) {
    if (name == name_of(*field)) return read_column(*table_, *field);
  }
  refuse(PyExc_KeyError, argument, "the table has no column named \"" + name + "\"");
}

Operand Operands::read(nb::handle source, const char* argument) {
  if (nb::isinstance<nb::str>(source)) return read_named(nb::str(source).c_str(), argument);
  if (const auto found = known_.find(source.ptr()); found != known_.end()) return found->second;
  Operand operand;
  if (nb::isinstance<Batch>(source)) {
    const Batch& batch = single_column(source, argument);
    call_.use(batch.device(), argument);
    operand =
        read_column(columns_.emplace_back(call_.session().context(), batch), *batch.fields()[0]);
  } else {
    Array array = call_.read(source, argument);
    operand = {call_.rows(array, array.shape.size(), Access::kRead), array.type, array.shape};
    if (!first_array_) first_array_ = std::move(array);
  }
  // Another term or chunk may read it again, and describing it may have made a copy.
  known_.emplace(source.ptr(), operand);
  return operand;
}

Operand Operands::integers(nb::handle source, const char* argument, IntegerRules rules) {
  Operand list = read(source, argument);
  const int32_t least = rules.allows_booleans ? GPUEMIT_BIT : GPUEMIT_INT8;
  const bool is_integer = list.type >= least && list.type <= GPUEMIT_UINT64;
  if (!is_integer && !(list.is_dictionary && rules.allows_codes)) {
    refuse(PyExc_TypeError, argument, "must be integers");
  }
  return list;
}

Operand Operands::counts(nb::handle source, int64_t rows) {
  if (!nb::isinstance<nb::int_>(source)) return integers(source, "counts", {});
  int64_t count = 0;
  if (!nb::try_cast(source, count) || count < 0) {
    refuse(PyExc_ValueError, "counts", "must be from 0 to 2^48");
  }
  gpuemit_buffer counts = call_.session().scratch(GPUEMIT_INT64, rows);
  check(without_gil([&] { return gpuemit_fill(&count, sizeof count, rows, counts); }));
  return {counts, GPUEMIT_INT64, Shape{rows}};
}

Operand Operands::read_for_chunk(nb::handle source) {
  const int64_t rows = table_->batch().rows();
  if (rows != whole_rows_ && nb::isinstance<Batch>(source)) {
    const Batch& batch = single_column(source, "keep");
    require_length({batch.rows()}, whole_rows_, "keep");
    call_.use(batch.device(), "keep");
    return read_column(
        sliced_columns_.emplace_back(call_.session().context(), batch.slice(first_row_, rows)),
        *batch.fields()[0]);
  }
  Operand operand = read(source, "keep");
  require_length(operand.shape, whole_rows_, "keep");
  if (rows == whole_rows_) return operand;
  operand.shape = {rows};
  operand.values = slices_
                       .emplace_back(make<gpuemit_buffer>(gpuemit_buffer_slice, operand.values,
                                                          first_row_, rows))
                       .get();
  return operand;
}

Operand Operands::term_operand(nb::handle source) {
  Operand operand =
      table_ && !nb::isinstance<nb::str>(source) ? read_for_chunk(source) : read(source, "keep");
  if (!shape_) shape_ = operand.shape;
  if (operand.shape != *shape_) {
    refuse(PyExc_ValueError, "keep",
           "has columns of the shapes " + as_text(*shape_) + " and " + as_text(operand.shape));
  }
  return operand;
}

gpuemit_condition Operands::own(Owned<gpuemit_condition> condition) {
  return conditions_.emplace_back(std::move(condition)).get();
}

gpuemit_condition Operands::settled(gpuemit_condition condition) {
  gpuemit_buffer bits =
      slices_
          .emplace_back(make<gpuemit_buffer>(gpuemit_buffer_create, call_.session().context(),
                                             GPUEMIT_BIT, 1, product(shape())))
          .get();
  check(without_gil([&] { return gpuemit_mask(condition, bits); }));
  return own(make<gpuemit_condition>(gpuemit_condition_nonzero, bits));
}

gpuemit_condition Operands::condition(nb::handle keep) {
  if (PyCallable_Check(keep.ptr()) != 0) {
    const nb::object built =
        in_python([&] { return keep(nb::cast(this, nb::rv_policy::reference)); });
    return reinterpret_cast<gpuemit_condition>(nb::cast<uintptr_t>(built));
  }
  const Operand operand = term_operand(keep);
  if (operand.type == kOtherType) {
    refuse(PyExc_TypeError, "keep", "can read only booleans, integers and real numbers");
  }
  gpuemit_buffer mask = operand.values;
  return table_ ? own(make<gpuemit_condition>(gpuemit_condition_nonzero, mask))
                : call_.session().nonzero(mask);
}

}  // namespace gpuemit::python
