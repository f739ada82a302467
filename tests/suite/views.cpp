// Slices and fields.
#include <array>
#include <cstdint>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(Slices);

TEST_P(Slices, StartFullWithALengthOfTheirOwn) {
  const GuardedBuffer whole = input(ints({0, 1, 2, 3, 4, 5}));
  must(gpuemit_buffer_set_length(whole, 1));
  const Buffer window = slice(whole, 2, 3);
  EXPECT_EQ(capacity_of(window), 3);
  expect_same(read_items(window), ints({2, 3, 4}));
  must(gpuemit_buffer_set_length(window, 0));
  EXPECT_EQ(length_of(whole), 1);
  expect_same(read_items(slice(window, 1, 2)), ints({3, 4}));
}

TEST_P(Slices, ShareTheirBuffersMemory) {
  GuardedBuffer whole = input(ints({0, 1, 2, 3}));
  const Buffer window = slice(whole, 1, 2);
  EXPECT_EQ(data_of(window), static_cast<int32_t*>(data_of(whole)) + 1);
  write_items(window, 1, ints({9}));
  whole.expect(ints({0, 1, 9, 3}));
}

TEST_P(Slices, StayInsideTheCapacity) {
  const Buffer whole = create(context(), GPUEMIT_INT32, 6);
  const Buffer window = slice(whole, 1, 3);
  Buffer made;
  expect_refusal(gpuemit_buffer_slice(whole, -1, 1, made.out()), "gpuemit_buffer_slice: first");
  expect_refusal(gpuemit_buffer_slice(whole, 7, 0, made.out()), "gpuemit_buffer_slice: first");
  expect_refusal(gpuemit_buffer_slice(whole, 0, -1, made.out()), "gpuemit_buffer_slice: length");
  expect_refusal(gpuemit_buffer_slice(whole, 1, INT64_MAX, made.out()),
                 "gpuemit_buffer_slice: length");
  expect_refusal(gpuemit_buffer_slice(window, 1, 3, made.out()), "gpuemit_buffer_slice: length");
  EXPECT_EQ(length_of(slice(whole, 6, 0)), 0);
}

TEST_P(Slices, OfBitsHaveAnAddressOnlyAtAByte) {
  const Items bits = random().items(GPUEMIT_BIT, 40);
  const GuardedBuffer whole = input(bits);
  const Buffer inside = slice(whole, 3, 30);
  void* data = nullptr;
  expect_refusal(gpuemit_buffer_data(inside, &data), "gpuemit_buffer_data: buffer");
  const Buffer aligned = slice(inside, 13, 10);
  EXPECT_EQ(data_of(aligned), static_cast<uint8_t*>(data_of(whole)) + 2);
  expect_same(read_items(aligned), bits.slice(16, 10));
}

TEST_P(Slices, OfBitsThatShareAByteAreSeparateOperands) {
  for (const Memory memory : {Memory::kSlice, Memory::kPageable}) {
    for (const int64_t length : {2, 13, 40003}) {
      SCOPED_TRACE(testing::Message() << length << " bits in " << Place{memory});
      const Items bits = random().items(GPUEMIT_BIT, length);
      const Mask mask = random().mask(length);
      const GuardedBuffer keep = input(byte_mask(mask));
      const int64_t kept = model::count(mask);
      GuardedBuffer whole = input(bits + random().items(GPUEMIT_BIT, length), {memory, 1});
      must(gpuemit_partition(slice(whole, 0, length), nonzero(keep), slice(whole, length, kept),
                             slice(whole, length + kept, length - kept), 0, nullptr));
      whole.expect(bits + model::compact(bits, mask) + model::compact(bits, model::negated(mask)));
    }
  }
}

TEST_P(Slices, OfBitsThatShareAByteAreSeparateColumns) {
  for (const Memory memory : {Memory::kSlice, Memory::kPageable}) {
    for (const int64_t length : {3, 40003}) {
      SCOPED_TRACE(testing::Message() << length << " bits in " << Place{memory});
      const Items front = random().items(GPUEMIT_BIT, length);
      const Items back = random().items(GPUEMIT_BIT, length);
      const GuardedBuffer first = input(front);
      const GuardedBuffer second = input(back);
      GuardedBuffer whole = input(random().items(GPUEMIT_BIT, 2 * length), {memory});
      const Buffer low = slice(whole, 0, length);
      const Buffer high = slice(whole, length, length);
      std::array<gpuemit_buffer, 2> inputs{first, second};
      const std::array<gpuemit_buffer, 2> outputs{low, high};
      must(gpuemit_compact_columns(2, inputs.data(), is_finite(first), outputs.data(), 0, nullptr));
      whole.expect(front + back);

      for (gpuemit_buffer half : outputs) must(gpuemit_buffer_set_length(half, 0));
      inputs = {second, first};
      must(gpuemit_append_columns(2, inputs.data(), outputs.data(), nullptr));
      whole.expect(back + front);
    }
  }
}

GPUEMIT_SUITE(Fields);

TEST_P(Fields, OfEveryTypeAreReadAtAnyAlignment) {
  for (const int64_t size : {11, 16}) {
    const Items items = random().items(records(size), 3001);
    const GuardedBuffer buffer =
        input(items, {size == 11 ? Memory::kDevice : Memory::kCreated, 1, false});
    for (const gpuemit_type type : kTypes) {
      if (type == GPUEMIT_BIT) continue;
      for (int64_t offset = size - facts(type).bytes; offset >= 0; offset -= scaled(1, 11)) {
        SCOPED_TRACE(testing::Message() << Shape(type) << " at " << offset << " of " << size);
        const Buffer view = field(buffer, offset, type);
        const Items column = model::field(items, offset, type);
        expect_keeps(compare_int(view, GPUEMIT_GT, 100), model::compare(column, GPUEMIT_GT, 100));
      }
    }
  }
}

TEST_P(Fields, ServeEveryKindOfCondition) {
  const Items items = random().sample(random().items(records(7), 3), 5000);
  for (const Memory memory : {Memory::kSlice, Memory::kPageable}) {
    const GuardedBuffer buffer = input(items, {memory, 1});
    const Buffer left = field(buffer, 1, GPUEMIT_INT16);
    const Buffer right = field(buffer, 4, GPUEMIT_INT16);
    const Buffer byte = field(buffer, 6, GPUEMIT_UINT8);
    const Items lefts = model::field(items, 1, GPUEMIT_INT16);
    const Items rights = model::field(items, 4, GPUEMIT_INT16);
    const Items bytes = model::field(items, 6, GPUEMIT_UINT8);
    const Mask less = model::compare_columns(lefts, GPUEMIT_LT, rights);
    expect_keeps(compare_columns(left, GPUEMIT_LT, right), less);
    expect_keeps(compare_columns(left, GPUEMIT_LT, input(rights)), less);
    expect_keeps(changes(left), model::changes(lefts));
    expect_keeps(among_bytes(byte, {*bytes.at(0)}), model::among_bytes(bytes, {*bytes.at(0)}));
  }
}

TEST_P(Fields, FollowTheirBuffersLength) {
  const GuardedBuffer buffer = input(ints({1, 0, 256, 3}));
  const Buffer low_byte = field(buffer, 0, GPUEMIT_UINT8);
  const Condition keep = nonzero(low_byte);
  must(gpuemit_compact(buffer, nonzero(buffer), buffer, 0, nullptr));
  expect_keeps(keep, {1, 0, 1});
  EXPECT_EQ(length_of(low_byte), 3);
  must(gpuemit_buffer_set_length(buffer, 1));
  expect_keeps(keep, {1});
}

TEST_P(Fields, LieInsideAnItem) {
  const Buffer buffer = create(context(), records(7), 2);
  Buffer made;
  for (const int64_t offset : {int64_t{-1}, int64_t{4}, INT64_MAX}) {
    expect_refusal(gpuemit_buffer_field(buffer, offset, GPUEMIT_INT32, made.out()),
                   "gpuemit_buffer_field: byte_offset");
  }
  expect_refusal(gpuemit_buffer_field(buffer, 0, GPUEMIT_INT64, made.out()),
                 "gpuemit_buffer_field:");
  for (const gpuemit_type type : {GPUEMIT_BIT, GPUEMIT_TYPE_FORCE_32_BITS}) {
    expect_refusal(gpuemit_buffer_field(buffer, 0, type, made.out()), "gpuemit_buffer_field: type");
  }
  expect_refusal(
      gpuemit_buffer_field(create(context(), GPUEMIT_BIT, 64), 0, GPUEMIT_UINT8, made.out()),
      "gpuemit_buffer_field: buffer");
}

TEST_P(Fields, AreInputsOfCompactionsGathersAndCopies) {
  for (const gpuemit_type type : {GPUEMIT_UINT8, GPUEMIT_FLOAT16, GPUEMIT_INT32, GPUEMIT_FLOAT64}) {
    for (int64_t round = 0; round < scaled(8, 2); ++round) {
      const int64_t size = facts(type).bytes + random().pick(std::array{0, 1, 8, 24});
      const int64_t offset = random().below(2) * (size - facts(type).bytes);
      const Items items = random().items(records(size), random().below(scaled(90000, 4000)) + 1);
      const Items column = model::field(items, offset, type);
      const Mask mask = random().mask(items.length(), random().pick(patterns()));
      SCOPED_TRACE(testing::Message() << Shape(type) << " at " << offset << " of " << size << ", "
                                      << items.length() << " rows");
      with_method("general", [&](gpuemit_context own) {
        must(gpuemit_context_set_option(own, GPUEMIT_OPTION_CHUNK_BYTES, 100000));
        const GuardedBuffer rows(own, items, 0, {random().pick(kMemories), random().below(2)});
        const Buffer view = field(rows, offset, type);
        const GuardedBuffer flags(own, byte_mask(mask), 0, {});
        GuardedBuffer out(own, Items(type), 2 * items.length(), {Memory::kSlice, 1});
        GuardedBuffer rest(own, Items(type), items.length(), {});
        must(gpuemit_compact(view, nonzero(flags), out, 0, nullptr));
        out.expect(model::compact(column, mask));
        must(gpuemit_append(view, out, nullptr));
        out.expect(model::compact(column, mask) + column);
        must(gpuemit_partition(view, nonzero(flags), out, rest, 0, nullptr));
        rest.expect(model::compact(column, model::negated(mask)));
        must(gpuemit_copy(view, out));
        out.expect(column, Spare::kAny);
        const GuardedBuffer kept(own, model::indices(mask, 0, GPUEMIT_INT32), 0, {});
        must(gpuemit_gather(view, kept, 0, out));
        out.expect(model::compact(column, mask));
        const Items two = model::compact(column, mask);
        GuardedBuffer out_too(own, Items(type), items.length(), {});
        must(gpuemit_compact_columns(
            2, std::array<gpuemit_buffer, 2>{view, view}.data(), nonzero(flags),
            std::array<gpuemit_buffer, 2>{out, out_too}.data(), 0, nullptr));
        out_too.expect(two);
      });
    }
  }
}

TEST_P(Fields, AreCountsOfEmissions) {
  for (const int64_t size : {2, 5, 8}) {
    const int64_t length = scaled(9000, 1500);
    Items items = random().items(records(size), length);
    std::vector<int64_t> owners;
    for (int64_t i = 0; i < length; ++i) {
      const Items count = sequence(GPUEMIT_INT16, random().below(4), 1);
      std::copy_n(count.at(0), 2, items.at(i) + size - 2);
      owners.insert(owners.end(), *count.at(0), i);
    }
    const GuardedBuffer rows = input(items, {Memory::kDevice, 1});
    GuardedBuffer out = output(records(size), 3 * length);
    must(gpuemit_repeat(rows, field(rows, size - 2, GPUEMIT_INT16), out, 0, nullptr));
    out.expect(model::gather(items, owners));
  }
  const GuardedBuffer pairs = input({{GPUEMIT_INT32, 2}, ints({5, 1, 5, -1}).bytes()});
  const GuardedBuffer offsets = output(GPUEMIT_INT32, 3);
  expect_deferred(gpuemit_offsets(field(pairs, 4, GPUEMIT_INT32), 0, offsets, nullptr),
                  GPUEMIT_INVALID_DATA, "gpuemit_offsets: counts: holds a negative");
}

TEST_P(Fields, AreRefusedElsewhere) {
  const GuardedBuffer pairs = input(Items({GPUEMIT_INT32, 2}, 2));
  const Buffer view = field(pairs, 4, GPUEMIT_INT32);
  const GuardedBuffer items = input(ints({1, 2}));
  const GuardedBuffer out = output(GPUEMIT_INT32, 2);
  const Condition keep = nonzero(items);
  std::array<int32_t, 2> host{};
  void* data = nullptr;
  Buffer made;
  expect_refusal(gpuemit_scatter(view, items, 0, out), "gpuemit_scatter: input");
  expect_refusal(gpuemit_compact(items, keep, view, 0, nullptr), "gpuemit_compact: output");
  expect_refusal(gpuemit_partition(items, keep, out, view, 0, nullptr),
                 "gpuemit_partition: rejected");
  expect_refusal(gpuemit_indices(keep, 0, view, 0, nullptr), "gpuemit_indices: output");
  expect_refusal(gpuemit_rotate(view, 1, out), "gpuemit_rotate: input");
  expect_refusal(gpuemit_buffer_read(view, 0, 2, host.data()), "gpuemit_buffer_read: buffer");
  expect_refusal(gpuemit_buffer_write(view, 0, 2, host.data()), "gpuemit_buffer_write: buffer");
  expect_refusal(gpuemit_buffer_set_length(view, 1), "gpuemit_buffer_set_length: buffer");
  expect_refusal(gpuemit_buffer_load_length(view, items), "gpuemit_buffer_load_length: buffer");
  expect_refusal(gpuemit_buffer_load_length(out, view), "gpuemit_buffer_load_length: source");
  expect_refusal(gpuemit_buffer_data(view, &data), "gpuemit_buffer_data: buffer");
  expect_refusal(gpuemit_buffer_slice(view, 0, 1, made.out()), "gpuemit_buffer_slice: buffer");
}

}  // namespace
}  // namespace gpuemit::test
