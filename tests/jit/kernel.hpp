// What tests of run-time kernels share.
#pragma once

#include <string>

#include "support/fixture.hpp"
#include "support/variable.hpp"

namespace gpuemit::test {

// The kernel calls, for those that are expected to succeed.
class Kernel : public Owned<gpuemit_kernel, gpuemit_kernel_destroy> {
 public:
  Kernel(gpuemit_context context, const std::string& body, const char* definitions = nullptr);

  Kernel& counts(const char* count);
  Kernel& reads(const char* name, gpuemit_buffer buffer);
  Kernel& writes(const char* name, gpuemit_buffer buffer);
  Kernel& emits(const char* name, gpuemit_buffer buffer, int64_t most, int32_t flags = 0);
  Kernel& offsets(const char* name, gpuemit_buffer buffer, int64_t base = 0);
  Kernel& scalar(const char* name, gpuemit_type type, Exact value);

  int64_t run(int64_t items, int32_t flags = 0, Line line = Line()) const;  // NOLINT(*-nodiscard)
};

// For a message of many lines, in which `part` may be anywhere.
void expect_message(gpuemit_status status, gpuemit_status expected, const std::string& part,
                    Line line = Line());

}  // namespace gpuemit::test
