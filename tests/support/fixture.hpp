// All that a test file includes: a fixture that runs each test on each device, and the helpers.
#pragma once

#include <gpuemit.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "support/checks.hpp"
#include "support/guarded_buffer.hpp"
#include "support/handles.hpp"
#include "support/items.hpp"
#include "support/model.hpp"
#include "support/random.hpp"

namespace gpuemit::test {

// GPUEMIT_TEST_LIGHT=1 picks the `light` sizes and counts, which suit a sanitizer.
int64_t scaled(int64_t full, int64_t light);

class DeviceTest : public testing::TestWithParam<const char*> {
 public:
  static std::string suffix(const testing::TestParamInfo<const char*>& info) { return info.param; }

 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] gpuemit_context context() const { return context_; }
  [[nodiscard]] bool on_gpu() const { return is_gpu(context_); }
  // Seeded from the test's name without its device, so that both devices get the same data.
  Random& random() { return random_; }

  // A full buffer, an empty one, and one with `spare` items of room.
  [[nodiscard]] GuardedBuffer input(const Items& items, Place place = {}) const;
  [[nodiscard]] GuardedBuffer output(Shape shape, int64_t capacity,
                                     Place place = {Memory::kSlice}) const;
  [[nodiscard]] GuardedBuffer holding(const Items& items, int64_t spare,
                                      Place place = {Memory::kSlice}) const;

  // Runs `work` in a new context. On a GPU, every job that `method` can run takes it, and
  // one at least must.
  void with_method(const char* method, const std::function<void(gpuemit_context)>& work) const;

  // Checks a condition through gpuemit_count() and gpuemit_indices().
  void expect_keeps(gpuemit_condition condition, const Mask& mask, Line line = Line()) const;
  // A call must have returned with no error, and left its fault for the next wait.
  void expect_deferred(gpuemit_status returned, gpuemit_status fault, std::string_view opening,
                       Line line = Line()) const;

 private:
  Context context_;
  Random random_{0};
};

}  // namespace gpuemit::test

// These run a fixture's TEST_Ps on devices, under names that end in /cpu or /cuda.
#define GPUEMIT_ON_DEVICES(Fixture, ...) \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::Values(__VA_ARGS__), DeviceTest::suffix)
#define GPUEMIT_ON_EACH_DEVICE(Fixture) GPUEMIT_ON_DEVICES(Fixture, "cpu", "cuda")
// For tests that need no fixture of their own.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define GPUEMIT_SUITE(Suite)          \
  class Suite : public DeviceTest {}; \
  GPUEMIT_ON_EACH_DEVICE(Suite)
// NOLINTEND(bugprone-macro-parentheses)
