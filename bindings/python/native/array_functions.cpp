// The package's functions on arrays. `data` is a sequence of them, and so is each result.
#include <algorithm>

#include "module.hpp"
#include "operands.hpp"
#include "results.hpp"

namespace gpuemit::python {
namespace {

// A call's data, and a result for each array of it.
struct Columns {
  Columns(Call& owner, nb::handle data) : call(owner), results(owner) {
    for (const nb::handle each : data) arrays.push_back(call.read_data(each, "data"));
  }

  // The length of the first array's first axis.
  [[nodiscard]] int64_t length() const {
    if (arrays[0].shape.empty()) refuse(PyExc_ValueError, "data", "has no dimensions");
    return arrays[0].shape[0];
  }

  // Each array's shape must begin with `leading`, which is that of the argument named.
  void divide_into_rows(const Shape& leading, const char* argument) {
    for (const Array& array : arrays) {
      if (std::ranges::mismatch(array.shape, leading).in2 != leading.end()) {
        refuse(PyExc_ValueError, "data",
               "has the shape " + as_text(array.shape) + ", which does not begin with " +
                   as_text(leading) + ", that of " + argument);
      }
      inputs.push_back(results.add_rows_of(array, leading.size()));
    }
  }

  [[nodiscard]] int32_t size() const { return static_cast<int32_t>(arrays.size()); }

  Call& call;
  std::vector<Array> arrays;
  std::vector<gpuemit_buffer> inputs;
  Results results;
};

// None, or the rows that the results are to have and a function that gives their padding.
struct Size {
  explicit Size(nb::handle wanted) : given(wanted) {}

  [[nodiscard]] bool waits() const { return given.is_none(); }

  template <class Run>
  void fill(Results& results, Forecast& forecast, int64_t items, int64_t most, Run run) const {
    if (waits()) return results.fill(forecast, items, most, run);
    const auto pair = nb::borrow<nb::tuple>(given);
    results.fill_to(nb::cast<int64_t>(pair[0]), pair[1], run);
  }

  nb::handle given;
};

nb::list compact_arrays(nb::handle data, nb::handle keep, nb::handle wanted) {
  const Size size(wanted);
  Call call("compact", size.waits());
  Columns columns(call, data);
  Operands operands(call);
  gpuemit_condition condition = operands.condition(keep);
  columns.divide_into_rows(operands.shape(), "keep");
  const int64_t items = product(operands.shape());
  size.fill(columns.results, call.session().compactions, items, items, [&](int64_t* count) {
    return gpuemit_compact_columns(columns.size(), columns.inputs.data(), condition,
                                   columns.results.buffers(), 0, count);
  });
  return columns.results.finish();
}

// The result takes after `otherwise` if the condition reads no array.
nb::list list_indices(nb::handle keep, nb::handle otherwise, nb::handle wanted) {
  const Size size(wanted);
  Call call("indices", size.waits());
  Operands operands(call);
  gpuemit_condition condition = operands.condition(keep);
  std::optional<Array> fallback;
  const Array& like = operands.first_array() ? *operands.first_array()
                                             : fallback.emplace(call.read(otherwise, "keep"));
  Results results(call);
  results.add(like, {}, kIndexType);
  const int64_t items = product(operands.shape());
  size.fill(results, call.session().listings, items, items, [&](int64_t* count) {
    return gpuemit_indices(condition, 0, results.buffers()[0], 0, count);
  });
  return results.finish();
}

// The last result is the offsets.
nb::list split_arrays(nb::handle data, nb::handle keys, int64_t parts) {
  Call call("split");
  Columns columns(call, data);
  Operands operands(call);
  const Operand list =
      operands.integers(keys, "keys", {.allows_booleans = true, .allows_codes = true});
  columns.divide_into_rows(list.shape, "keys");
  Results& results = columns.results;
  results.allocate_all({product(list.shape)});
  results.add(columns.arrays[0], {}, kIndexType);
  results.allocate(columns.size(), {parts + 1});
  int64_t count = 0;  // Asking for it makes the call wait, and so report a bad key.
  check(without_gil([&] {
    return gpuemit_split(columns.size(), columns.inputs.data(), list.values, 0, parts,
                         results.buffers(), results.buffers()[columns.size()], nullptr, 0, &count);
  }));
  return results.finish();
}

nb::list repeat_arrays(nb::handle data, nb::handle counts, nb::handle wanted) {
  const Size size(wanted);
  Call call("repeat", size.waits());
  Columns columns(call, data);
  Operands operands(call);
  const Operand list = operands.counts(counts, columns.length());
  columns.divide_into_rows(list.shape, "counts");
  size.fill(columns.results, call.session().repeats, product(list.shape), INT64_MAX,
            [&](int64_t* count) {
              // With a count, the first call waits, and shows whether the others will fit.
              gpuemit_status status = GPUEMIT_OK;
              for (int32_t i = 0; i < columns.size() && status == GPUEMIT_OK; ++i) {
                status = gpuemit_repeat(columns.inputs[i], list.values,
                                        columns.results.buffers()[i], 0, i == 0 ? count : nullptr);
                if (status == GPUEMIT_OVERFLOW && !size.waits()) status = GPUEMIT_OK;
              }
              return status;
            });
  return columns.results.finish();
}

nb::list take_arrays(nb::handle data, nb::handle indices) {
  Call call("take");
  Columns columns(call, data);
  Operands operands(call);
  const Operand list = operands.integers(indices, "indices", {});
  columns.divide_into_rows({columns.length()}, "the first array's rows");
  columns.results.allocate_all(list.shape);
  int64_t count = 0;  // Asking for it makes the call wait, and so report a bad index.
  check(without_gil([&] {
    return gpuemit_gather_columns(columns.size(), columns.inputs.data(), list.values, 0,
                                  columns.results.buffers(), GPUEMIT_FROM_END, &count);
  }));
  return columns.results.finish();
}

// `pair` has the items for kept places and those for the others, of one type.
nb::object merge_arrays(nb::handle keep, nb::handle pair) {
  Call call("where");
  const Columns columns(call, pair);
  Operands operands(call);
  gpuemit_condition condition = operands.condition(keep);
  const Shape& shape = operands.shape();
  std::vector<gpuemit_buffer> inputs;
  for (const Array& array : columns.arrays) {
    inputs.push_back(call.rows(array, array.shape.size(), Access::kRead));
    if (array.shape == shape) continue;
    refuse(PyExc_ValueError, "keep",
           "has the shape " + as_text(shape) + ", and an array has " + as_text(array.shape));
  }
  Results results(call);
  results.add(columns.arrays[0], {});
  results.allocate(0, shape);
  check(without_gil(
      [&] { return gpuemit_merge(inputs[0], inputs[1], condition, results.buffers()[0]); }));
  return results.finish()[0];
}

// With no axis, the items are taken as one row.
nb::list roll_arrays(nb::handle data, const nb::int_& shift, const nb::object& axis) {
  Call call("roll");
  Columns columns(call, data);
  Results& results = columns.results;
  for (const Array& array : columns.arrays) {
    const int64_t items = product(array.shape);
    int64_t extent = items;
    int64_t inner = 1;
    if (!axis.is_none()) {
      const int64_t dimensions = std::ssize(array.shape);
      int64_t along = 0;
      if (!nb::try_cast(axis, along) || along < -dimensions || along >= dimensions) {
        refuse(PyExc_ValueError, "axis", "is out of range for the shape " + as_text(array.shape));
      }
      along = (along + dimensions) % dimensions;
      extent = array.shape[along];
      inner = product(std::span(array.shape).subspan(along + 1));
    }
    results.add(array, {});
    results.allocate(results.size() - 1, array.shape);
    if (items == 0) continue;
    gpuemit_buffer input = call.rows(array, array.shape.size(), Access::kRead);
    gpuemit_buffer output = results.buffers()[results.size() - 1];
    const auto steps = -nb::cast<int64_t>(shift.attr("__mod__")(extent));
    check(without_gil([&] {
      return extent * inner == items ? gpuemit_rotate(input, steps * inner, output)
                                     : gpuemit_rotate_axis(input, inner, extent, steps, output);
    }));
  }
  return results.finish();
}

}  // namespace

void define_array_functions(nb::module_& module) {
  module.def("compact", compact_arrays, nb::arg(), nb::arg(), nb::arg().none());
  module.def("indices", list_indices, nb::arg(), nb::arg(), nb::arg().none());
  module.def("split", split_arrays);
  module.def("repeat", repeat_arrays, nb::arg(), nb::arg(), nb::arg().none());
  module.def("take", take_arrays);
  module.def("merge", merge_arrays);
  module.def("roll", roll_arrays, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace gpuemit::python
