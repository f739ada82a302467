// Each allocation of each call fails in turn.
#include <array>
#include <vector>

#include "embedding/rationing.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr int64_t kChunkBytes = 100000;

// A new context, which has no scratch memory yet, with buffers that suit every call.
struct World {
  World(const char* device, const Items& values, bool on_host)
      : context(open_context(device)), length(values.length()) {
    must(gpuemit_context_set_option(context, GPUEMIT_OPTION_THREADS, 2));
    must(gpuemit_context_set_option(context, GPUEMIT_OPTION_CHUNK_BYTES, kChunkBytes));
    for (Buffer* buffer : {&counts, &items, &first, &second}) {
      const int64_t capacity = 3 * length + 1;
      *buffer = on_host ? adopt(context, host_memory.emplace_back(capacity).data(), GPUEMIT_INT32,
                                0, capacity)
                        : create(context, GPUEMIT_INT32, capacity);
      write_items(*buffer, 0, values);
    }
    bits = create(context, GPUEMIT_BIT, 8);
    write_items(bits, 0, numbers(GPUEMIT_BIT, {1, 0, 1}));
    keep = nonzero(counts);
    starts = changes(items);
    bounds = create(context, GPUEMIT_INT32, 2);
    write_items(bounds, 0, ints({0, static_cast<Exact>(length)}));
    last_bound = slice(bounds, 1, 1);
    one_range = nonzero(last_bound);
  }

  [[nodiscard]] std::vector<Bytes> contents() const {
    std::vector<Bytes> all;
    for (const Buffer* buffer : {&counts, &items, &first, &second, &bits}) {
      all.push_back(read_items(*buffer).bytes());
    }
    return all;
  }

  std::vector<std::vector<int32_t>> host_memory;
  Context context;
  int64_t length;
  Buffer counts, items, first, second, bits, bounds, last_bound;
  Condition keep, starts, one_range;

  // For what calls give back.
  int64_t number = 0;
  Context new_context;
  Buffer new_buffer;
  Condition new_condition;
  Owned<gpuemit_kernel, gpuemit_kernel_destroy> new_kernel;
};

struct Case {
  const char* text;
  gpuemit_status (*call)(World&);
};

#define CALL(...)                                       \
  Case {                                                \
#__VA_ARGS__, [](World & w) { return __VA_ARGS__; } \
  }

constexpr int32_t kItem = 7;

gpuemit_status create_like(World& w) {
  const char* device = nullptr;
  must(gpuemit_context_device(w.context, &device));
  return gpuemit_context_create(device, w.new_context.out());
}

gpuemit_status compact_both_in_place(World& w) {
  const std::array<gpuemit_buffer, 2> columns{w.items, w.first};
  return gpuemit_compact_columns(2, columns.data(), w.starts, columns.data(), 0, nullptr);
}

gpuemit_status append_both(World& w) {
  const std::array<gpuemit_buffer, 2> inputs{w.counts, w.items};
  const std::array<gpuemit_buffer, 2> outputs{w.first, w.second};
  return gpuemit_append_columns(2, inputs.data(), outputs.data(), nullptr);
}

gpuemit_status drop_in_any_order(World& w) {
  const std::array<gpuemit_buffer, 4> columns{w.counts, w.items, w.first, w.second};
  return gpuemit_compact_columns(4, columns.data(), w.keep, columns.data(), GPUEMIT_UNORDERED,
                                 nullptr);
}

const std::vector<Case> kCallsOnHandles{
    CALL(create_like(w)),
    CALL(gpuemit_buffer_create(w.context, GPUEMIT_INT32, 1, 10, w.new_buffer.out())),
    CALL(gpuemit_buffer_create(w.context, GPUEMIT_INT32, 1, 1 << 20, w.new_buffer.out())),
    CALL(gpuemit_buffer_register(w.context, &w.number, GPUEMIT_INT64, 1, 1, 1, GPUEMIT_PIN,
                                 w.new_buffer.out())),
    CALL(gpuemit_buffer_slice(w.items, 1, 2, w.new_buffer.out())),
    CALL(gpuemit_buffer_field(w.items, 0, GPUEMIT_INT16, w.new_buffer.out())),
    CALL(gpuemit_buffer_reserve(w.bits, 1000)),
    CALL(gpuemit_buffer_write(w.bits, 2, 4, &kItem)),
    CALL(gpuemit_buffer_read(w.bits, 1, 2, &w.number)),
    CALL(gpuemit_condition_compare_real(w.items, GPUEMIT_LT, 1.5, w.new_condition.out())),
    CALL(gpuemit_condition_compare_columns(w.items, GPUEMIT_LT, w.first, w.new_condition.out())),
    CALL(gpuemit_condition_and(w.keep, w.starts, w.new_condition.out())),
    CALL(gpuemit_condition_among(w.items, std::array{3, 9, 27}.data(), 3, w.new_condition.out())),
    CALL(gpuemit_condition_not(w.keep, w.new_condition.out())),
    CALL(gpuemit_kernel_create(w.context, nullptr, "if (x[i] > 0) out.emit(i);",
                               w.new_kernel.out())),
};

const std::vector<Case> kCallsOnItems{
    CALL(gpuemit_buffer_share_length(w.items, 1, w.first.out(), nullptr)),
    CALL(gpuemit_buffer_store_length(w.items, w.first)),
    CALL(gpuemit_buffer_store_required(w.items, w.first)),
    CALL(gpuemit_buffer_load_length(w.first, w.counts)),
    CALL(gpuemit_count(w.keep, &w.number)),
    CALL(gpuemit_compact(w.items, w.keep, w.first, 0, &w.number)),
    CALL(gpuemit_compact(w.items, w.keep, w.first, GPUEMIT_APPEND, nullptr)),
    CALL(gpuemit_compact(w.items, w.keep, w.items, 0, nullptr)),
    CALL(compact_both_in_place(w)),
    CALL(gpuemit_partition(w.items, w.keep, w.first, w.second, 0, nullptr)),
    CALL(gpuemit_indices(w.starts, 0, w.first, 0, nullptr)),
    CALL(gpuemit_indices_by_row(w.keep, 100, 1, w.first, w.second, nullptr)),
    CALL(append_both(w)),
    CALL(gpuemit_offsets(w.counts, 0, w.first, nullptr)),
    CALL(gpuemit_repeat(w.items, w.counts, w.first, 0, nullptr)),
    CALL(gpuemit_expand(w.counts, 0, w.first, w.second, 0, &w.number)),
    CALL(gpuemit_pack_slots(w.items, w.counts, 1, GPUEMIT_SLOT_MAJOR, w.first, 0, nullptr)),
    CALL(gpuemit_gather_ranges(w.items, w.counts, w.counts, 0, w.first, w.second, 0, nullptr)),
    CALL(gpuemit_mask(w.starts, w.items)),
    CALL(gpuemit_fill_where(w.keep, &kItem, nullptr, sizeof kItem, w.first)),
    CALL(gpuemit_copy_where(w.counts, w.starts, w.items)),
    CALL(gpuemit_unpack(w.items, w.keep, w.first)),
    CALL(gpuemit_fill(&kItem, sizeof kItem, w.length, w.first)),
    CALL(gpuemit_copy(w.items, w.first)),
    CALL(gpuemit_shift(w.items, -3, &kItem, sizeof kItem, w.items)),
    CALL(gpuemit_rotate(w.items, w.length / 3, w.items)),
    CALL(gpuemit_gather(w.items, w.counts, 0, w.first)),
    CALL(gpuemit_scatter(w.items, w.counts, 0, w.first)),
    CALL(drop_in_any_order(w)),
    CALL(gpuemit_split(1, w.items.out(), w.counts, 0, 2000, w.first.out(), w.second, nullptr, 0,
                       nullptr)),
    CALL(gpuemit_compact_segments(1, w.items.out(), w.keep, w.bounds, 0, w.items.out(), w.first, 0,
                                  nullptr)),
    CALL(gpuemit_compact_ranges(w.items, w.bounds, 0, w.one_range, w.first, w.second, 0, nullptr)),
    CALL(gpuemit_gather_columns(1, w.items.out(), w.counts, 0, w.first.out(), GPUEMIT_APPEND,
                                nullptr)),
    CALL(gpuemit_scatter_columns(1, w.items.out(), w.counts, 0, w.first.out(),
                                 GPUEMIT_DROP_OUTSIDE)),
    CALL(gpuemit_merge(w.items, w.counts, w.starts, w.items)),
    CALL(gpuemit_shift_axis(w.items, 2, 5, -3, &kItem, sizeof kItem, w.items)),
    CALL(gpuemit_rotate_axis(w.items, 1, 100, 3, w.first)),
    CALL(gpuemit_count_axis(w.keep, 2, w.length / 2, w.first)),
    CALL(gpuemit_clear_columns(1, w.first.out())),
};

class Allocations : public DeviceTest {
 protected:
  void fail_each_of(const std::vector<Case>& cases, int64_t length, bool on_host) {
    const Items values = random().sample(ints({0, 1}), length);
    int64_t refusals = 0;
    for (const Case& each : cases) {
      SCOPED_TRACE(each.text);
      World unhindered(GetParam(), values, on_host);
      const std::vector<Bytes> before = unhindered.contents();
      must(each.call(unhindered));
      const std::vector<Bytes> after = unhindered.contents();

      for (int64_t successes = 0;; ++successes) {
        SCOPED_TRACE(successes);
        World world(GetParam(), values, on_host);
        fail_allocation_after(successes);
        const gpuemit_status status = each.call(world);
        const bool failed = stop_rationing();
        // A call does without a thread that cannot start.
        if (failed && status != GPUEMIT_OK) {
          ++refusals;
          ASSERT_EQ(status, GPUEMIT_OUT_OF_MEMORY) << gpuemit_last_error();
          ASSERT_TRUE(world.contents() == before);
          must(each.call(world));
        } else {
          must(status);
        }
        ASSERT_TRUE(world.contents() == after);
        ASSERT_EQ(world.number, unhindered.number);
        if (!failed) break;
      }
    }
    // Where the device has too little, the library gives its cache back and tries again.
    EXPECT_GE(refusals, std::ssize(cases) / 2);
  }
};
GPUEMIT_ON_EACH_DEVICE(Allocations);

TEST_P(Allocations, OfHandles) { fail_each_of(kCallsOnHandles, 10, false); }

TEST_P(Allocations, OfCallsOnCreatedBuffers) {
  fail_each_of(kCallsOnItems, scaled(300000, 3000), false);
}

TEST_P(Allocations, OfCallsOnHostMemory) { fail_each_of(kCallsOnItems, 3000, true); }

TEST_P(Allocations, OfCallsInChunks) { fail_each_of(kCallsOnItems, kChunkBytes / 2, true); }

TEST_P(Allocations, ARepeatedCallNeedsNone) {
  const Items values = random().sample(ints({0, 1}), scaled(300000, 3000));
  for (const bool on_host : {false, true}) {
    for (const Case& each : kCallsOnItems) {
      World world(GetParam(), values, on_host);
      must(each.call(world));
      for (const Buffer* buffer : {&world.counts, &world.items, &world.first, &world.second}) {
        must(gpuemit_buffer_set_length(*buffer, 0));
        write_items(*buffer, 0, values);
      }
      fail_allocation_after(0);
      const gpuemit_status status = each.call(world);
      EXPECT_FALSE(stop_rationing()) << each.text << (on_host ? " on host memory" : "");
      must(status);
    }
  }
}

TEST_P(Allocations, DestroyingNeedsNone) {
  const World world(GetParam(), ints({1, 0}), false);
  fail_allocation_after(0);
  const std::array statuses{gpuemit_condition_destroy(world.keep),
                            gpuemit_buffer_destroy(world.items),
                            gpuemit_context_destroy(world.context)};
  EXPECT_FALSE(stop_rationing());
  for (const gpuemit_status status : statuses) must(status);
}

}  // namespace
}  // namespace gpuemit::test
