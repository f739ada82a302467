// A run-time kernel, which its case's context owns.
#pragma once

#include "gpu/gpu_case.hpp"

namespace gpuemit::bench {

class Kernel {
 public:
  Kernel(GpuCase& gpu, const std::string& body, const char* definitions = nullptr) {
    check(gpuemit_kernel_create(gpu.context().handle(), definitions, body.c_str(), &handle_));
  }

  void counts(const char* count) const { check(gpuemit_kernel_set_count(handle_, count)); }
  void reads(const char* name, gpuemit_buffer buffer) const {
    check(gpuemit_kernel_bind_array(handle_, name, buffer, GPUEMIT_READ_ONLY));
  }
  void emits(const char* name, gpuemit_buffer buffer, int64_t most) const {
    check(gpuemit_kernel_bind_output(handle_, name, buffer, most, 0));
  }

  [[nodiscard]] Work run(int64_t items, int64_t* count = nullptr) const {
    check(gpuemit_kernel_compile(handle_, 0));
    return [=, kernel = handle_] { check(gpuemit_kernel_run(kernel, items, 0, count)); };
  }
  [[nodiscard]] Work run_over(gpuemit_buffer items, int64_t* count) const {
    check(gpuemit_kernel_compile(handle_, 0));
    return [=, kernel = handle_] { check(gpuemit_kernel_run_over(kernel, items, 0, count)); };
  }

 private:
  gpuemit_kernel handle_ = nullptr;
};

}  // namespace gpuemit::bench
