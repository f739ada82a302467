// Handles are checked ids, and may be destroyed in any order.
#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

void expect_invalid(gpuemit_status status, std::string_view opening, Line line = Line()) {
  expect_failure(status, GPUEMIT_INVALID_HANDLE, opening, line);
}

bool is_live(gpuemit_buffer buffer) {
  return gpuemit_buffer_describe(buffer, nullptr, nullptr, nullptr) != GPUEMIT_INVALID_HANDLE;
}

bool is_live(gpuemit_condition condition) {
  int64_t count = 0;
  return gpuemit_count(condition, &count) != GPUEMIT_INVALID_HANDLE;
}

class Handles : public DeviceTest {
 protected:
  // Every place that takes a buffer after the first must give `status` for `bad`.
  void expect_rejected_beside_others(gpuemit_buffer bad, gpuemit_status status) {
    const GuardedBuffer items = input(ints({1, 2}));
    const GuardedBuffer out = output(GPUEMIT_INT32, 2);
    const Condition keep = nonzero(items);
    Condition made;
    const std::array<gpuemit_buffer, 2> inputs{items, items};
    const std::array<gpuemit_buffer, 2> outputs{out, bad};
    expect_failure(gpuemit_compact(items, keep, bad, 0, nullptr), status,
                   "gpuemit_compact: output");
    expect_failure(gpuemit_compact_columns(2, inputs.data(), keep, outputs.data(), 0, nullptr),
                   status, "gpuemit_compact_columns: outputs[1]");
    expect_failure(gpuemit_compact_columns(1, &bad, keep, outputs.data(), 0, nullptr), status,
                   "gpuemit_compact_columns: inputs[0]");
    expect_failure(gpuemit_partition(items, keep, bad, out, 0, nullptr), status,
                   "gpuemit_partition: kept");
    expect_failure(gpuemit_partition(items, keep, out, bad, 0, nullptr), status,
                   "gpuemit_partition: rejected");
    expect_failure(gpuemit_indices(keep, 0, bad, 0, nullptr), status, "gpuemit_indices: output");
    expect_failure(gpuemit_append(items, bad, nullptr), status, "gpuemit_append: output");
    expect_failure(gpuemit_append_columns(2, inputs.data(), outputs.data(), nullptr), status,
                   "gpuemit_append_columns: outputs[1]");
    expect_failure(gpuemit_buffer_store_length(items, bad), status,
                   "gpuemit_buffer_store_length: destination");
    expect_failure(gpuemit_buffer_load_length(items, bad), status,
                   "gpuemit_buffer_load_length: source");
    expect_failure(gpuemit_condition_compare_columns(items, GPUEMIT_LT, bad, made.out()), status,
                   "gpuemit_condition_compare_columns: right");
    EXPECT_EQ(length_of(out), 0);
  }

  void expect_rejected_beside_others(gpuemit_condition bad, gpuemit_status status) {
    const GuardedBuffer items = input(ints({1, 2}));
    const GuardedBuffer out = output(GPUEMIT_INT32, 2);
    Condition made;
    expect_failure(gpuemit_compact(items, bad, out, 0, nullptr), status,
                   "gpuemit_compact: condition");
    expect_failure(gpuemit_condition_and(nonzero(items), bad, made.out()), status,
                   "gpuemit_condition_and: right");
    expect_failure(gpuemit_condition_or(nonzero(items), bad, made.out()), status,
                   "gpuemit_condition_or: right");
  }

  void expect_no_buffer(void* handle) {
    auto* bad = static_cast<gpuemit_buffer>(handle);
    int64_t number = 0;
    Buffer view;
    Condition made;
    expect_invalid(gpuemit_buffer_length(bad, &number), "gpuemit_buffer_length: buffer");
    expect_invalid(gpuemit_buffer_set_length(bad, 0), "gpuemit_buffer_set_length: buffer");
    expect_invalid(gpuemit_buffer_reserve(bad, 1), "gpuemit_buffer_reserve: buffer");
    expect_invalid(gpuemit_buffer_read(bad, 0, 1, &number), "gpuemit_buffer_read: buffer");
    expect_invalid(gpuemit_buffer_write(bad, 0, 1, &number), "gpuemit_buffer_write: buffer");
    expect_invalid(gpuemit_buffer_slice(bad, 0, 0, view.out()), "gpuemit_buffer_slice: buffer");
    expect_invalid(gpuemit_condition_nonzero(bad, made.out()), "gpuemit_condition_nonzero: column");
    expect_invalid(gpuemit_append_columns(1, &bad, &bad, nullptr),
                   "gpuemit_append_columns: inputs");
    expect_invalid(gpuemit_buffer_destroy(bad), "gpuemit_buffer_destroy: buffer");
    expect_rejected_beside_others(bad, GPUEMIT_INVALID_HANDLE);
  }

  void expect_no_condition(void* handle) {
    auto* bad = static_cast<gpuemit_condition>(handle);
    int64_t count = 0;
    Condition made;
    expect_invalid(gpuemit_count(bad, &count), "gpuemit_count: condition");
    expect_invalid(gpuemit_condition_not(bad, made.out()), "gpuemit_condition_not: operand");
    expect_invalid(gpuemit_condition_destroy(bad), "gpuemit_condition_destroy: condition");
    expect_rejected_beside_others(bad, GPUEMIT_INVALID_HANDLE);
  }

  static void expect_no_context(void* handle) {
    auto* bad = static_cast<gpuemit_context>(handle);
    Buffer made;
    expect_invalid(gpuemit_context_synchronize(bad), "gpuemit_context_synchronize: context");
    expect_invalid(gpuemit_buffer_create(bad, GPUEMIT_INT8, 1, 1, made.out()),
                   "gpuemit_buffer_create: context");
    expect_invalid(gpuemit_context_destroy(bad), "gpuemit_context_destroy: context");
  }
};
GPUEMIT_ON_EACH_DEVICE(Handles);

TEST_P(Handles, DestroyingNullSucceeds) {
  EXPECT_EQ(gpuemit_context_destroy(nullptr), GPUEMIT_OK);
  EXPECT_EQ(gpuemit_buffer_destroy(nullptr), GPUEMIT_OK);
  EXPECT_EQ(gpuemit_condition_destroy(nullptr), GPUEMIT_OK);
}

TEST_P(Handles, NullIsRefusedElsewhere) {
  expect_refusal(gpuemit_context_synchronize(nullptr), "gpuemit_context_synchronize: context");
  expect_refusal(gpuemit_buffer_set_length(nullptr, 0), "gpuemit_buffer_set_length: buffer");
  expect_rejected_beside_others(gpuemit_buffer{}, GPUEMIT_INVALID_ARGUMENT);
  expect_rejected_beside_others(gpuemit_condition{}, GPUEMIT_INVALID_ARGUMENT);
}

TEST_P(Handles, StaleOnesStayInvalidWhenOthersAreMade) {
  const Context other = open_context(GetParam());
  const Buffer buffer = create(context(), GPUEMIT_INT32, 2);
  const Condition condition = nonzero(buffer);
  must(gpuemit_condition_destroy(condition));
  must(gpuemit_buffer_destroy(buffer));
  must(gpuemit_context_destroy(other));

  const Context next_context = open_context(GetParam());
  const Buffer next_buffer = create(context(), GPUEMIT_INT32, 2);
  const Condition next_condition = nonzero(next_buffer);
  expect_no_context(other);
  expect_no_buffer(buffer);
  expect_no_condition(condition);
}

TEST_P(Handles, OfAnotherKindAreInvalid) {
  const Buffer buffer = create(context(), GPUEMIT_INT32, 2);
  const Condition condition = nonzero(buffer);
  expect_no_context(buffer);
  expect_no_context(condition);
  expect_no_buffer(context());
  expect_no_buffer(condition);
  expect_no_condition(context());
  expect_no_condition(buffer);
  EXPECT_TRUE(is_live(condition));
}

TEST_P(Handles, MadeUpOnesAreInvalid) {
  for (const uintptr_t id : {uintptr_t{1}, ~uintptr_t{0}, reinterpret_cast<uintptr_t>(this)}) {
    auto* handle = reinterpret_cast<void*>(id);
    expect_no_context(handle);
    expect_no_buffer(handle);
    expect_no_condition(handle);
  }
}

TEST_P(Handles, OfAnotherContextAreRefused) {
  for (const char* device : {GetParam(), "cpu"}) {
    const Context other = open_context(device);
    const Buffer buffer = create(other, GPUEMIT_INT32, 2);
    expect_rejected_beside_others(buffer, GPUEMIT_INVALID_ARGUMENT);
    expect_rejected_beside_others(nonzero(buffer), GPUEMIT_INVALID_ARGUMENT);
  }
}

TEST_P(Handles, ABufferEndsWhatWasMadeFromIt) {
  const GuardedBuffer root = input(ints({1, 0, 3}));
  const GuardedBuffer other = input(ints({1, 1, 0}));
  const Buffer window = slice(root, 0, 3);
  const Buffer sibling = slice(root, 0, 3);
  const Buffer inner = slice(window, 0, 3);
  const Buffer view = field(inner, 0, GPUEMIT_INT16);
  const Condition on_other = nonzero(other);
  const Condition joined = both(on_other, negated(nonzero(view)));
  const Condition paired = compare_columns(other, GPUEMIT_EQ, sibling);

  must(gpuemit_buffer_destroy(window));
  EXPECT_FALSE(is_live(inner));
  EXPECT_FALSE(is_live(view));
  EXPECT_FALSE(is_live(joined));
  expect_keeps(paired, {1, 0, 0});

  must(gpuemit_buffer_destroy(root));
  EXPECT_FALSE(is_live(sibling));
  EXPECT_FALSE(is_live(paired));
  expect_keeps(on_other, {1, 1, 0});
}

TEST_P(Handles, AContextEndsWhatWasMadeFromItWithWorkPending) {
  const Context other = open_context(GetParam());
  const GuardedBuffer items(other, random().items(GPUEMIT_INT32, 100000), 0, {});
  const Buffer out = create(other, GPUEMIT_INT32, 10);
  const Condition keep = nonzero(items);
  must(gpuemit_compact(items, keep, out, 0, nullptr));
  EXPECT_EQ(gpuemit_context_destroy(other), GPUEMIT_OVERFLOW);
  std::thread([&] {
    expect_invalid(gpuemit_buffer_destroy(out), "gpuemit_buffer_destroy:");
    expect_invalid(gpuemit_condition_destroy(keep), "gpuemit_condition_destroy:");
  }).join();
}

TEST_P(Handles, MayBeDestroyedFromManyThreadsAtOnce) {
  for (int64_t round = 0; round < scaled(20, 2); ++round) {
    const Context other = open_context(GetParam());
    const Buffer buffer = create(other, GPUEMIT_INT32, 8);
    const Buffer window = slice(buffer, 1, 4);
    const Condition condition = nonzero(window);
    std::array<gpuemit_status, 6> statuses{};
    {
      const std::jthread a([&] { statuses[0] = gpuemit_condition_destroy(condition); });
      const std::jthread b([&] { statuses[1] = gpuemit_buffer_set_length(window, 2); });
      const std::jthread c([&] { statuses[2] = gpuemit_buffer_destroy(window); });
      const std::jthread d([&] { statuses[3] = gpuemit_buffer_destroy(buffer); });
      const std::jthread e([&] { statuses[4] = gpuemit_context_destroy(other); });
      const std::jthread f([&] { statuses[5] = gpuemit_context_destroy(other); });
    }
    for (const gpuemit_status status : statuses) {
      EXPECT_TRUE(status == GPUEMIT_OK || status == GPUEMIT_INVALID_HANDLE) << status;
    }
    EXPECT_NE(statuses[4], statuses[5]);
    EXPECT_FALSE(is_live(buffer));
  }
}

TEST_P(Handles, InputsMayBeDestroyedWithWorkPending) {
  const Items items = random().items(GPUEMIT_INT32, scaled(1000000, 20000));
  GuardedBuffer out = output(GPUEMIT_INT32, items.length());
  for (const Memory memory : kMemories) {
    {
      const GuardedBuffer source = input(items, {memory});
      must(gpuemit_compact(source, compare_int(source, GPUEMIT_GT, 0), out, 0, nullptr));
    }
    // Likely to get the memory that was just given back.
    const GuardedBuffer successor = input(Items(GPUEMIT_INT32, items.length()), {memory});
    out.expect(model::compact(items, model::compare(items, GPUEMIT_GT, 0)));
  }
}

TEST_P(Handles, ALongChainOfSlicesEndsWithItsRoot) {
  const Buffer root = create(context(), GPUEMIT_UINT8, 1);
  gpuemit_buffer last = root;
  for (int64_t depth = 0; depth < scaled(50000, 200); ++depth) {
    must(gpuemit_buffer_slice(last, 0, 1, &last));
  }
  must(gpuemit_buffer_destroy(root));
  EXPECT_FALSE(is_live(last));
}

}  // namespace
}  // namespace gpuemit::test
