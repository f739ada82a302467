// The headers that kernels include, which the build puts into the library.
#pragma once

#include <span>
#include <string_view>

namespace gpuemit::jit {

struct File {
  const char* name;
  const char* text;
};

extern const std::span<const File> kEmbeddedFiles;
extern const std::string_view kEmbeddedDigest;  // Of all their names and text.

}  // namespace gpuemit::jit
