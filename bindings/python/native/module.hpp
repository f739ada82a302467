// The parts of gpuemit._native. _native.pyi has their signatures.
#pragma once

#include "errors.hpp"

namespace gpuemit::python {

void define_array_functions(nb::module_& module);
void define_block_functions(nb::module_& module);
void define_dlpack(nb::module_& module);
void define_kernels(nb::module_& module);
void define_streams(nb::module_& module);
void define_table_functions(nb::module_& module);
void define_terms(nb::module_& module);

}  // namespace gpuemit::python
