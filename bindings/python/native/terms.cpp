// What _conditions.py builds a condition from. Handles travel as integers.
#include "module.hpp"
#include "operands.hpp"

namespace gpuemit::python {
namespace {

gpuemit_buffer as_buffer(uintptr_t id) { return reinterpret_cast<gpuemit_buffer>(id); }
gpuemit_condition as_condition(uintptr_t id) { return reinterpret_cast<gpuemit_condition>(id); }

template <class Function, class... Arguments>
uintptr_t term(Operands& terms, Function function, Arguments... arguments) {
  return reinterpret_cast<uintptr_t>(terms.own(make<gpuemit_condition>(function, arguments...)));
}

// A term on an Arrow column may first read all of it.
template <class Function, class... Arguments>
uintptr_t long_term(Operands& terms, Function function, Arguments... arguments) {
  return reinterpret_cast<uintptr_t>(
      terms.own(make_without_gil<gpuemit_condition>(function, arguments...)));
}

nb::tuple describe_operand(Operands& terms, nb::handle source) {
  const Operand operand = terms.term_operand(source);
  return nb::make_tuple(reinterpret_cast<uintptr_t>(operand.values), operand.type, operand.format,
                        operand.is_dictionary);
}

uintptr_t compare_number(Operands& terms, uintptr_t id, int32_t how, nb::handle number) {
  gpuemit_buffer column = as_buffer(id);
  const auto comparison = static_cast<gpuemit_comparison>(how);
  if (int64_t value = 0; nb::try_cast(number, value, false)) {
    return term(terms, gpuemit_condition_compare_int, column, comparison, value);
  }
  if (uint64_t value = 0; nb::try_cast(number, value, false)) {
    return term(terms, gpuemit_condition_compare_uint, column, comparison, value);
  }
  return term(terms, gpuemit_condition_compare_real, column, comparison, nb::cast<double>(number));
}

uintptr_t among_values(Operands& terms, uintptr_t id, const nb::bytes& values, int64_t length) {
  return long_term(terms, gpuemit_condition_among, as_buffer(id), values.data(), length);
}

uintptr_t among_strings(Operands& terms, uintptr_t id, const nb::bytes& bytes,
                        const nb::bytes& offsets) {
  return long_term(terms, gpuemit_condition_among_strings, as_buffer(id), bytes.data(),
                   offsets.data(), static_cast<int64_t>(offsets.size() / sizeof(int64_t)) - 1);
}

}  // namespace

void define_terms(nb::module_& module) {
  nb::class_<Operands>(module, "Terms")
      .def("operand", describe_operand)
      .def("compare", compare_number)
      .def("among", among_values)
      .def("among_strings", among_strings)
      .def("among_decimals",
           [](Operands& terms, uintptr_t id, const char* values) {
             return long_term(terms, gpuemit_condition_among_decimals, as_buffer(id), values);
           })
      .def("compare_decimal",
           [](Operands& terms, uintptr_t id, int32_t how, const char* value) {
             return long_term(terms, gpuemit_condition_compare_decimal, as_buffer(id),
                              static_cast<gpuemit_comparison>(how), value);
           })
      .def("settled",
           [](Operands& terms, uintptr_t id) {
             return reinterpret_cast<uintptr_t>(terms.settled(as_condition(id)));
           })
      .def("compare_columns",
           [](Operands& terms, uintptr_t left, int32_t how, uintptr_t right) {
             return long_term(terms, gpuemit_condition_compare_columns, as_buffer(left),
                              static_cast<gpuemit_comparison>(how), as_buffer(right));
           })
      .def("nonzero",
           [](Operands& terms, uintptr_t id) {
             return term(terms, gpuemit_condition_nonzero, as_buffer(id));
           })
      .def("finite",
           [](Operands& terms, uintptr_t id) {
             return term(terms, gpuemit_condition_finite, as_buffer(id));
           })
      .def("both",
           [](Operands& terms, uintptr_t left, uintptr_t right) {
             return term(terms, gpuemit_condition_and, as_condition(left), as_condition(right));
           })
      .def("either",
           [](Operands& terms, uintptr_t left, uintptr_t right) {
             return term(terms, gpuemit_condition_or, as_condition(left), as_condition(right));
           })
      .def("negate", [](Operands& terms, uintptr_t id) {
        return term(terms, gpuemit_condition_not, as_condition(id));
      });
}

}  // namespace gpuemit::python
