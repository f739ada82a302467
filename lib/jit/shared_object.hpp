// A kernel for the CPU, loaded into the process.
#pragma once

#include <memory>
#include <string>

#include "jit/prelude/arguments.hpp"

namespace gpuemit::jit {

class SharedObject {
 public:
  explicit SharedObject(const std::string& binary);

  [[nodiscard]] CpuEntry* entry() const { return entry_; }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  CpuEntry* entry_ = nullptr;
};

}  // namespace gpuemit::jit
