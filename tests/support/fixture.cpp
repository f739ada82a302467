#include "support/fixture.hpp"

#include <cstdlib>
#include <string_view>

#include "support/method_log.hpp"
#include "support/variable.hpp"

#ifdef GPUEMIT_HAS_CUDA
#include "support/cuda.hpp"
#endif

namespace gpuemit::test {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

uint64_t seed_of_this_test() {
  const std::string_view name = testing::UnitTest::GetInstance()->current_test_info()->name();
  uint64_t seed = 0;
  for (const char letter : name.substr(0, name.find('/'))) seed = scramble(seed + letter);
  return seed;
}

}  // namespace

int64_t scaled(int64_t full, int64_t light) { return is_set("GPUEMIT_TEST_LIGHT") ? light : full; }

void DeviceTest::SetUp() {
  random_ = Random(seed_of_this_test());
  const gpuemit_status status = gpuemit_context_create(GetParam(), context_.out());
  if (status == GPUEMIT_UNAVAILABLE && std::string_view(GetParam()) == "cuda" &&
      !is_set("GPUEMIT_TEST_REQUIRE_GPU")) {
    GTEST_SKIP() << gpuemit_last_error();
  }
  ASSERT_EQ(status, GPUEMIT_OK) << gpuemit_last_error();
  if (is_set("GPUEMIT_TEST_CHUNKS")) {
    must(gpuemit_context_set_option(context_, GPUEMIT_OPTION_CHUNK_BYTES, 5000));
  }
}

// No test may leave a fault behind.
void DeviceTest::TearDown() {
  if (context_ != nullptr && !HasFailure()) must(gpuemit_context_synchronize(context_));
}

GuardedBuffer DeviceTest::input(const Items& items, Place place) const {
  return holding(items, 0, place);
}

GuardedBuffer DeviceTest::output(Shape shape, int64_t capacity, Place place) const {
  return holding(Items(shape), capacity, place);
}

GuardedBuffer DeviceTest::holding(const Items& items, int64_t spare, Place place) const {
  return {context_, items, spare, place};
}

void DeviceTest::with_method(const char* method,
                             const std::function<void(gpuemit_context)>& work) const {
  SCOPED_TRACE(method);
  const Variable forced("GPUEMIT_TEST_METHOD", method);
  const Variable real_size("GPUEMIT_TEST_CARD", std::nullopt);
  const MethodLog log;
  Context fresh;
  must(gpuemit_context_create(GetParam(), fresh.out()));
  work(fresh);
  must(gpuemit_context_synchronize(fresh));
  if (on_gpu()) {
    EXPECT_TRUE(log.methods().contains(method));
  }
}

void DeviceTest::expect_deferred(gpuemit_status returned, gpuemit_status fault,
                                 std::string_view opening, Line line) const {
  must(returned, line);
  expect_failure(gpuemit_context_synchronize(context_), fault, opening, line);
}

void DeviceTest::expect_keeps(gpuemit_condition condition, const Mask& mask, Line line) const {
  const testing::ScopedTrace trace(line.file, line.number, "the condition checked here");
  EXPECT_EQ(count_of(condition), model::count(mask));
  GuardedBuffer positions = output(GPUEMIT_INT32, std::ssize(mask));
  must(gpuemit_indices(condition, 0, positions, 0, nullptr));
  positions.expect(model::indices(mask, 0, GPUEMIT_INT32));
}

}  // namespace gpuemit::test
