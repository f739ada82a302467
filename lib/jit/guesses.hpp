// What a kernel's text suggests about how to run it on a GPU. A wrong guess costs only speed.
#pragma once

#include "core/generator/program.hpp"

namespace gpuemit::jit {

// A bit for each of the first inputs that is a narrow array, and that the body reads as name[i].
uint32_t inputs_to_prefetch(const core::KernelText& kernel);

// Whether the body makes so much code that there should be just one copy of it.
bool is_long(const core::KernelText& kernel);

// Whether it is worth proving once that the array has the indices near `i`.
bool is_indexed_by_item(const core::KernelText& kernel, const core::Declaration& array);

}  // namespace gpuemit::jit
