#include "jit/kernel.hpp"

#include <cstdlib>

#include "jit/files.hpp"

namespace gpuemit::test {
namespace {

// No test touches the user's own cache.
class TemporaryCache : public testing::Environment {
  void SetUp() override { setenv("XDG_CACHE_HOME", folder_.emplace().path("").c_str(), 1); }
  void TearDown() override { folder_.reset(); }

  std::optional<jit::WorkFolder> folder_;
};

const auto* const kCache = testing::AddGlobalTestEnvironment(new TemporaryCache);

}  // namespace

Kernel::Kernel(gpuemit_context context, const std::string& body, const char* definitions) {
  must(gpuemit_kernel_create(context, definitions, body.c_str(), out()));
}

Kernel& Kernel::counts(const char* count) {
  must(gpuemit_kernel_set_count(*this, count));
  return *this;
}

Kernel& Kernel::reads(const char* name, gpuemit_buffer buffer) {
  must(gpuemit_kernel_bind_array(*this, name, buffer, GPUEMIT_READ_ONLY));
  return *this;
}

Kernel& Kernel::writes(const char* name, gpuemit_buffer buffer) {
  must(gpuemit_kernel_bind_array(*this, name, buffer, 0));
  return *this;
}

Kernel& Kernel::emits(const char* name, gpuemit_buffer buffer, int64_t most, int32_t flags) {
  must(gpuemit_kernel_bind_output(*this, name, buffer, most, flags));
  return *this;
}

Kernel& Kernel::offsets(const char* name, gpuemit_buffer buffer, int64_t base) {
  must(gpuemit_kernel_bind_offsets(*this, name, base, buffer));
  return *this;
}

Kernel& Kernel::scalar(const char* name, gpuemit_type type, Exact value) {
  const Items item = numbers(type, {value});
  must(gpuemit_kernel_bind_scalar(*this, name, type, item.at(0), item.item_bytes()));
  return *this;
}

int64_t Kernel::run(int64_t items, int32_t flags, Line line) const {
  int64_t count = -1;
  must(gpuemit_kernel_run(*this, items, flags, &count), line);
  return count;
}

void expect_message(gpuemit_status status, gpuemit_status expected, const std::string& part,
                    Line line) {
  const testing::ScopedTrace trace(line.file, line.number, gpuemit_last_error());
  EXPECT_EQ(status, expected);
  EXPECT_NE(std::string(gpuemit_last_error()).find(part), std::string::npos) << part;
}

}  // namespace gpuemit::test
