// How a kernel for a GPU is fitted to its body. A sample with one copy of the body is compiled
// first, and the kernel's macros follow from that code, however the user has spelt it.
#pragma once

#include <string>
#include <vector>

namespace gpuemit::jit {

// Both give options for the compiler.
std::vector<std::string> macros_for_sample();
std::vector<std::string> macros_from_sample(const std::string& ptx);

}  // namespace gpuemit::jit
