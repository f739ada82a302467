// The package's functions on tables. _chunks.py takes rows across chunks.
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "operands.hpp"

namespace gpuemit::python {
namespace {

template <class Function, class... Arguments>
Batch select_rows(Function function, const Table& table, Arguments... arguments) {
  return Batch::from_table(
      make_without_gil<gpuemit_table>(function, table.get(), arguments...).get());
}

std::vector<Batch> filter_table(const std::vector<Batch>& chunks, nb::handle keep) {
  Call call("compact");
  Operands operands(call);
  int64_t whole_rows = 0;
  for (const Batch& chunk : chunks) whole_rows += chunk.rows();
  std::vector<Batch> kept;
  int64_t first = 0;
  for (const Batch& chunk : chunks) {
    const Table& table = operands.enter(chunk, first, whole_rows);
    kept.push_back(select_rows(gpuemit_table_filter, table, operands.condition(keep)));
    first += chunk.rows();
  }
  return kept;
}

Batch take_table(const char* function, const Batch& batch, nb::handle indices) {
  Call call(function);
  Operands operands(call);
  const Table& table = operands.enter(batch);
  const Operand list = operands.integers(indices, "indices", {});
  if (list.shape.size() != 1) refuse(PyExc_ValueError, "indices", "must have one dimension");
  return select_rows(gpuemit_table_take, table, list.values, nullptr);
}

// `offsets` is an array of parts + 1 integers, to be filled in.
Batch split_table(const Batch& batch, nb::handle keys, nb::handle offsets) {
  Call call("split");
  Operands operands(call);
  const Table& table = operands.enter(batch);
  const Operand list =
      operands.integers(keys, "keys", {.allows_booleans = true, .allows_codes = true});
  require_length(list.shape, batch.rows(), "keys");
  const Array bounds = call.read(offsets, "offsets");
  return select_rows(gpuemit_table_split, table, list.values, bounds.shape[0] - 1,
                     call.rows(bounds, 1, Access::kReplace));
}

Batch repeat_table(const Batch& batch, nb::handle counts) {
  Call call("repeat");
  Operands operands(call);
  const Table& table = operands.enter(batch);
  const Operand list = operands.counts(counts, batch.rows());
  require_length(list.shape, batch.rows(), "counts");
  gpuemit_buffer owners = call.session().scratch(GPUEMIT_INT64, 0);
  check(without_gil(
      [&] { return gpuemit_expand(list.values, 0, owners, nullptr, GPUEMIT_GROW, nullptr); }));
  return select_rows(gpuemit_table_take, table, owners, nullptr);
}

}  // namespace

void define_table_functions(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def_prop_ro("rows", &Batch::rows)
      .def_prop_ro("device", &Batch::device)
      .def("slice", &Batch::slice)
      .def("copy_to",
           [](const Batch& batch, int32_t device) {
             const FunctionName name("Table");
             return batch.copy_to(device);
           })
      .def("capsules", [](const Batch& batch, bool on_device) {
        const FunctionName name("Table");
        return batch.capsules(on_device);
      });
  module.def("read_batch", [](const char* function, const nb::capsule& schema,
                              const nb::capsule& array, bool is_column) {
    const FunctionName name(function);
    return Batch::from_capsules(schema, array, is_column);
  });
  module.def("filter_table", filter_table);
  module.def("take_table", take_table);
  module.def("split_table", split_table);
  module.def("repeat_table", repeat_table);
}

}  // namespace gpuemit::python
