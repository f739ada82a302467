// Creating, registering, reading, writing and growing buffers.
#include <array>
#include <cstdint>
#include <vector>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(Buffers);

TEST_P(Buffers, StartEmptyAndZeroedWithTheirShape) {
  for (const gpuemit_type type : kTypes) {
    const Shape shape(type, type == GPUEMIT_BIT ? 1 : 3);
    SCOPED_TRACE(shape);
    write_items(create(context(), shape, 100), 0, random().items(shape, 100));
    const Buffer buffer = create(context(), shape, 100);
    Shape described(GPUEMIT_TYPE_FORCE_32_BITS);
    must(gpuemit_buffer_describe(buffer, &described.type, &described.width, nullptr));
    EXPECT_EQ(described.type, shape.type);
    EXPECT_EQ(described.width, shape.width);
    EXPECT_EQ(capacity_of(buffer), 100);
    EXPECT_EQ(length_of(buffer), 0);
    EXPECT_EQ(required_of(buffer), 0);
    must(gpuemit_buffer_set_length(buffer, 100));
    expect_same(read_items(buffer), Items(shape, 100));
  }
}

TEST_P(Buffers, RefuseShapesPastTheLimits) {
  Buffer made;
  const auto attempt = [&](int type, int64_t width, int64_t capacity) {
    return gpuemit_buffer_create(context(), static_cast<gpuemit_type>(type), width, capacity,
                                 made.out());
  };
  expect_refusal(attempt(0, 1, 1), "gpuemit_buffer_create: type");
  expect_refusal(attempt(GPUEMIT_BFLOAT16 + 1, 1, 1), "gpuemit_buffer_create: type");
  expect_refusal(attempt(GPUEMIT_BIT, 2, 1), "gpuemit_buffer_create: width");
  for (const int64_t width : {int64_t{0}, int64_t{-1}, kMaxItemBytes / 8 + 1, int64_t{1} << 61}) {
    expect_refusal(attempt(GPUEMIT_INT64, width, 1), "gpuemit_buffer_create: width");
  }
  expect_refusal(attempt(GPUEMIT_UINT8, kMaxItemBytes + 1, 1), "gpuemit_buffer_create: width");
  for (const int64_t capacity : {int64_t{-1}, kMaxItems + 1, INT64_MAX}) {
    expect_refusal(attempt(GPUEMIT_BIT, 1, capacity), "gpuemit_buffer_create: capacity");
  }
  expect_failure(attempt(GPUEMIT_UINT8, kMaxItemBytes, kMaxItems), GPUEMIT_OUT_OF_MEMORY,
                 "gpuemit_buffer_create:");
  EXPECT_EQ(made, nullptr);
  must(attempt(GPUEMIT_INT64, kMaxItemBytes / 8, 0));
}

TEST_P(Buffers, RefuseNullPointers) {
  const GuardedBuffer buffer = input(ints({1}));
  expect_refusal(gpuemit_buffer_create(context(), GPUEMIT_INT8, 1, 1, nullptr),
                 "gpuemit_buffer_create: buffer");
  expect_refusal(gpuemit_buffer_slice(buffer, 0, 1, nullptr), "gpuemit_buffer_slice: slice");
  expect_refusal(gpuemit_buffer_field(buffer, 0, GPUEMIT_INT8, nullptr),
                 "gpuemit_buffer_field: field");
  expect_refusal(gpuemit_buffer_data(buffer, nullptr), "gpuemit_buffer_data: data");
  expect_refusal(gpuemit_buffer_length(buffer, nullptr), "gpuemit_buffer_length: length");
  expect_refusal(gpuemit_buffer_required(buffer, nullptr), "gpuemit_buffer_required: length");
  expect_refusal(gpuemit_buffer_read(buffer, 0, 1, nullptr), "gpuemit_buffer_read: host");
  expect_refusal(gpuemit_buffer_write(buffer, 0, 1, nullptr), "gpuemit_buffer_write: host");
}

TEST_P(Buffers, WritesOverwriteAndExtend) {
  for (const Shape shape : {Shape(GPUEMIT_BIT), Shape(GPUEMIT_FLOAT32), records(3)}) {
    for (const Memory memory : kMemories) {
      const Place place{memory, 3};
      SCOPED_TRACE(testing::Message() << shape << " in " << place);
      GuardedBuffer buffer = output(shape, 200, place);
      Items expected(shape);
      for (int64_t round = 0; round < scaled(8, 2); ++round) {
        const int64_t first = random().below(expected.length() + 1);
        const Items items = random().items(shape, random().below(25));
        write_items(buffer, first, items);
        expected = expected +
                   Items(shape, std::max<int64_t>(0, first + items.length() - expected.length()));
        expected.overwrite(first, items);
        buffer.expect(expected);
        expect_same(read_items(buffer), expected);
      }
    }
  }
}

TEST_P(Buffers, ReadingBitsLeavesTheLastBytesOtherBits) {
  const Items bits = random().items(GPUEMIT_BIT, 100);
  const GuardedBuffer buffer = input(bits, {Memory::kSlice, 5});
  for (int64_t first = 0; first < 9; ++first) {
    for (const int64_t length : {0, 1, 7, 8, 9, 67}) {
      SCOPED_TRACE(testing::Message() << length << " from " << first);
      Items expected = random().items(GPUEMIT_BIT, 80);
      Bytes host = expected.packed();
      must(gpuemit_buffer_read(buffer, first, length, host.data()));
      expected.overwrite(0, bits.slice(first, length));
      EXPECT_EQ(host, expected.packed());
    }
  }
}

TEST_P(Buffers, ReadsStayWithinTheLength) {
  const GuardedBuffer buffer = holding(ints({1, 2, 3}), 5);
  std::array<int32_t, 3> host{-1, -1, -1};
  expect_refusal(gpuemit_buffer_read(buffer, 2, 2, host.data()), "gpuemit_buffer_read:");
  expect_refusal(gpuemit_buffer_read(buffer, 4, 0, host.data()), "gpuemit_buffer_read: first");
  expect_refusal(gpuemit_buffer_read(buffer, -1, 1, host.data()), "gpuemit_buffer_read: first");
  expect_refusal(gpuemit_buffer_read(buffer, 0, -1, host.data()), "gpuemit_buffer_read: length");
  expect_refusal(gpuemit_buffer_read(buffer, 1, INT64_MAX, host.data()), "gpuemit_buffer_read:");
  must(gpuemit_buffer_read(buffer, 3, 0, nullptr));
  must(gpuemit_buffer_read(buffer, 1, 2, host.data()));
  EXPECT_EQ(host, (std::array{2, 3, -1}));
}

TEST_P(Buffers, AWritePastTheLengthOrCapacityChangesNothing) {
  GuardedBuffer buffer = holding(ints({1, 2, 3}), 2);
  const std::array<int32_t, 4> host{7, 7, 7, 7};
  expect_refusal(gpuemit_buffer_write(buffer, 4, 1, host.data()), "gpuemit_buffer_write: first");
  expect_refusal(gpuemit_buffer_write(buffer, -1, 1, host.data()), "gpuemit_buffer_write: first");
  expect_refusal(gpuemit_buffer_write(buffer, 0, -1, host.data()), "gpuemit_buffer_write: length");
  expect_failure(gpuemit_buffer_write(buffer, 2, 4, host.data()), GPUEMIT_OVERFLOW,
                 "gpuemit_buffer_write: buffer");
  EXPECT_EQ(required_of(buffer), 6);
  buffer.expect(ints({1, 2, 3}));
}

TEST_P(Buffers, SetLengthLeavesTheMemory) {
  GuardedBuffer buffer = input(ints({1, 2, 3}));
  must(gpuemit_buffer_set_length(buffer, 1));
  buffer.expect(ints({1}));
  expect_refusal(gpuemit_buffer_set_length(buffer, 4), "gpuemit_buffer_set_length: length");
  expect_refusal(gpuemit_buffer_set_length(buffer, -1), "gpuemit_buffer_set_length: length");
  must(gpuemit_buffer_set_length(buffer, 3));
  buffer.expect(ints({1, 2, 3}));
}

GPUEMIT_SUITE(Reserve);

TEST_P(Reserve, KeepsItemsAndLength) {
  for (const Shape shape : {Shape(GPUEMIT_BIT), records(5)}) {
    const Buffer buffer = create(context(), shape, 0);
    Items expected(shape);
    for (const int64_t capacity : {3, 13, 70001}) {
      must(gpuemit_buffer_reserve(buffer, capacity));
      EXPECT_EQ(capacity_of(buffer), capacity);
      expect_same(read_items(buffer), expected);
      const Items more = random().items(shape, capacity - expected.length());
      must(gpuemit_append(input(more), buffer, nullptr));
      expected = expected + more;
    }
    expect_same(read_items(buffer), expected);
  }
}

TEST_P(Reserve, OfACapacityAlreadyThereChangesNothing) {
  const Buffer buffer = create(context(), GPUEMIT_INT32, 10);
  const void* data = data_of(buffer);
  for (const int64_t capacity : {0, 9, 10}) must(gpuemit_buffer_reserve(buffer, capacity));
  EXPECT_EQ(capacity_of(buffer), 10);
  EXPECT_EQ(data_of(buffer), data);
}

TEST_P(Reserve, IsFollowedBySlicesFieldsAndConditions) {
  const GuardedBuffer buffer = input(ints({1, 0, 3, 4}));
  const Buffer tail = slice(buffer, 2, 2);
  const Condition on_buffer = nonzero(buffer);
  const Buffer high_half = field(buffer, 2, GPUEMIT_INT16);
  const Condition on_field = nonzero(high_half);
  must(gpuemit_buffer_set_length(buffer, 2));

  must(gpuemit_buffer_reserve(buffer, 100000));
  expect_same(read_items(tail), ints({3, 4}));
  write_items(buffer, 2, ints({0, 65536, 7, 65537}));
  expect_same(read_items(tail), ints({0, 65536}));
  expect_keeps(on_buffer, {1, 0, 0, 1, 1, 1});
  expect_keeps(on_field, {0, 0, 0, 1, 0, 1});
  EXPECT_EQ(capacity_of(tail), 2);
}

TEST_P(Reserve, RefusesWhatCannotGrow) {
  const GuardedBuffer created = input(ints({1, 2}));
  const GuardedBuffer registered = input(ints({1, 2}), {Memory::kPageable});
  const char* opening = "gpuemit_buffer_reserve: buffer";
  expect_refusal(gpuemit_buffer_reserve(registered, 3), opening);
  expect_refusal(gpuemit_buffer_reserve(slice(created, 0, 2), 3), opening);
  expect_refusal(gpuemit_buffer_reserve(field(created, 0, GPUEMIT_INT32), 3), opening);
  expect_refusal(gpuemit_buffer_reserve(created, -1), "gpuemit_buffer_reserve: capacity");
  expect_refusal(gpuemit_buffer_reserve(created, kMaxItems + 1),
                 "gpuemit_buffer_reserve: capacity");
}

TEST_P(Reserve, ThatFailsLeavesTheBufferWhole) {
  const Items items = random().items(records(kMaxNarrowBytes), 1);
  GuardedBuffer buffer = input(items);
  expect_failure(gpuemit_buffer_reserve(buffer, kMaxItems), GPUEMIT_OUT_OF_MEMORY,
                 "gpuemit_buffer_reserve:");
  EXPECT_EQ(capacity_of(buffer), 1);
  buffer.expect(items);
}

GPUEMIT_SUITE(Registered);

TEST_P(Registered, MemoryIsNeverASnapshot) {
  for (const int32_t flags : {0, int32_t{GPUEMIT_PIN}}) {
    std::vector<int32_t> items{1, -2, 3};
    std::vector<int32_t> kept(3, 0);
    const Buffer from = adopt(context(), items.data(), GPUEMIT_INT32, 3, 3, flags);
    const Buffer to = adopt(context(), kept.data(), GPUEMIT_INT32, 0, 3, flags);
    EXPECT_EQ(data_of(from), items.data());
    const Condition positive = compare_int(from, GPUEMIT_GT, 0);
    // A call that touches host memory waits, so the results are there when it returns.
    must(gpuemit_compact(from, positive, to, 0, nullptr));
    EXPECT_EQ(kept, (std::vector{1, 3, 0}));
    items[1] = 20;
    must(gpuemit_compact(from, positive, to, 0, nullptr));
    EXPECT_EQ(kept, (std::vector{1, 20, 3}));
  }
}

TEST_P(Registered, NullIsValidWithNoCapacity) {
  const Buffer nothing = adopt(context(), nullptr, GPUEMIT_INT32, 0, 0);
  const Buffer nowhere = adopt(context(), nullptr, GPUEMIT_INT32, 0, 0);
  int64_t count = -1;
  must(gpuemit_compact(nothing, nonzero(nothing), nowhere, 0, &count));
  EXPECT_EQ(count, 0);

  const GuardedBuffer items = input(ints({1, 0, 3}));
  expect_failure(gpuemit_compact(items, nonzero(items), nowhere, 0, &count), GPUEMIT_OVERFLOW,
                 "gpuemit_compact: output");
  EXPECT_EQ(count, 2);
}

TEST_P(Registered, RefusesBadArguments) {
  alignas(8) std::array<uint8_t, 64> memory{};
  Buffer made;
  const auto attempt = [&](void* data, int64_t length, int64_t capacity, int32_t flags) {
    return gpuemit_buffer_register(context(), data, GPUEMIT_INT32, 2, length, capacity, flags,
                                   made.out());
  };
  expect_refusal(attempt(nullptr, 0, 1, 0), "gpuemit_buffer_register: data");
  expect_refusal(attempt(&memory[2], 1, 1, 0), "gpuemit_buffer_register: data");
  expect_refusal(attempt(memory.data(), 2, 1, 0), "gpuemit_buffer_register: length");
  expect_refusal(attempt(memory.data(), -1, 1, 0), "gpuemit_buffer_register: length");
  expect_refusal(attempt(memory.data(), 0, -1, 0), "gpuemit_buffer_register: capacity");
  expect_refusal(attempt(memory.data(), 0, kMaxItems + 1, 0), "gpuemit_buffer_register: capacity");
  expect_refusal(attempt(memory.data(), 1, 1, GPUEMIT_APPEND), "gpuemit_buffer_register: flags");
  expect_refusal(attempt(memory.data(), 1, 1, 32), "gpuemit_buffer_register: flags");
  must(attempt(&memory[4], 1, 1, 0));
}

TEST_P(Registered, ReadOnlyMemoryIsNeverAnOutput) {
  // Constant data lies in pages that cannot be written.
  static constexpr std::array<int32_t, 3> kItems{5, 0, 7};
  const Buffer fixed =
      adopt(context(), const_cast<int32_t*>(kItems.data()), GPUEMIT_INT32, 3, 3, GPUEMIT_READ_ONLY);
  const Condition keep = nonzero(fixed);
  GuardedBuffer out = output(GPUEMIT_INT32, 3);
  must(gpuemit_compact(fixed, keep, out, 0, nullptr));
  out.expect(ints({5, 7}));

  expect_refusal(gpuemit_compact(fixed, keep, fixed, 0, nullptr), "gpuemit_compact: output");
  expect_refusal(gpuemit_indices(nonzero(out), 0, slice(fixed, 1, 2), 0, nullptr),
                 "gpuemit_indices: output");
  expect_refusal(gpuemit_append(out, fixed, nullptr), "gpuemit_append: output");
  expect_refusal(gpuemit_buffer_write(fixed, 0, 1, kItems.data()), "gpuemit_buffer_write: buffer");
  expect_refusal(gpuemit_buffer_store_length(out, fixed),
                 "gpuemit_buffer_store_length: destination");
}

TEST_P(Registered, DeviceOnlyRefusesHostMemory) {
  for (const Memory memory : {Memory::kPageable, Memory::kPinned, Memory::kDevice}) {
    const Block block(context(), memory, Bytes(4));
    Buffer made;
    const gpuemit_status status = gpuemit_buffer_register(context(), block.data(), GPUEMIT_UINT8, 1,
                                                          4, 4, GPUEMIT_DEVICE_ONLY, made.out());
    if (block.on_device()) {
      must(status);
    } else {
      expect_refusal(status, "gpuemit_buffer_register: data");
    }
  }
}

TEST_P(Registered, MemoryPinnedAsReadOnlyCanBeWrittenThroughAnotherHandle) {
  std::array items{1, 0, 3, 4};
  const Buffer from =
      adopt(context(), items.data(), GPUEMIT_INT32, 4, 4, GPUEMIT_READ_ONLY | GPUEMIT_PIN);
  const Buffer to = adopt(context(), items.data(), GPUEMIT_INT32, 4, 4);
  must(gpuemit_compact(from, nonzero(from), to, 0, nullptr));
  EXPECT_EQ(items, (std::array{1, 3, 4, 4}));
}

TEST_P(Registered, APinnedNeighbourInOnePageOutlivesTheOther) {
  alignas(64) std::array<int32_t, 8> page{1, 2, 3, 4, 5, 0, 7, 8};
  const Buffer first = adopt(context(), page.data(), GPUEMIT_INT32, 4, 4, GPUEMIT_PIN);
  const Buffer second = adopt(context(), &page[4], GPUEMIT_INT32, 4, 4, GPUEMIT_PIN);
  must(gpuemit_buffer_destroy(first));
  must(gpuemit_compact(second, nonzero(second), second, 0, nullptr));
  EXPECT_EQ(page, (std::array{1, 2, 3, 4, 5, 7, 8, 8}));
}

}  // namespace
}  // namespace gpuemit::test
