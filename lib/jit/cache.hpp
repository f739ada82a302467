// Gets a binary from memory, from disk, or else from the compiler.
#pragma once

#include "jit/compiler.hpp"

namespace gpuemit::jit {

// Calls load(binary), which throws core::Error if it cannot use it. A cached binary that does not
// load is compiled again, and only one that loads is kept.
void load_binary(const Compiler& compiler, const Source& source,
                 const std::function<void(const std::string&)>& load);

}  // namespace gpuemit::jit
