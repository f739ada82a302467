// Expansion, its filtering form, and emission that counts first.
#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "device/expand_kernels.hpp"
#include "support/cuda.hpp"
#include "support/fixture.hpp"
#include "support/graph.hpp"

namespace gpuemit::test {
namespace {

using Numbers = std::vector<int64_t>;

// Each number fills an item, and wraps round in its type.
Items column_of(const Numbers& numbers, gpuemit_type type, int width = 1) {
  Items items(Shape{type, width}, std::ssize(numbers));
  const size_t bytes = numbers.empty() ? 0 : items.bytes().size() / numbers.size() / width;
  for (size_t i = 0; i < numbers.size() * width; ++i)
    std::memcpy(items.at(0) + i * bytes, &numbers[i / width], bytes);
  return items;
}

// What a serial loop gives.
struct Expanded {
  Expanded(const Numbers& counts, int64_t kept_one_in, int64_t first_offset) {
    for (int64_t i = 0; i < std::ssize(counts); ++i) {
      offsets.push_back(first_offset + std::ssize(rows));
      for (int64_t k = 0; k < counts[i]; ++k) {
        if (row_of(i, k) % kept_one_in != 0) continue;
        rows.push_back(row_of(i, k));
        owners.push_back(i);
      }
    }
    offsets.push_back(first_offset + std::ssize(rows));
  }

  Numbers rows;
  Numbers owners;
  Numbers offsets;
};

class Expand : public DeviceTest {
 protected:
  // Even, sparse, all zero, one giant, a heavy tail, or with long empty runs.
  Numbers any_counts(int64_t items) {
    Numbers counts(items);
    const int64_t spread = random().below(6);
    const int64_t most = random().pick(std::array{1, 3, 16, 70});
    for (int64_t i = 0; i < items; ++i) {
      if (spread == 0 || (spread == 1 && random().chance(0.03)) ||
          (spread == 5 && i * 5 / items % 2 == 1))
        counts[i] = random().below(most + 1);
      if (spread == 4) counts[i] = 3000 / (1 + random().below(6000));
    }
    if (spread == 3 && items > 0)
      counts[random().below(items)] = random().below(scaled(900000, 40000));
    return counts;
  }

  ExpandCall call_on(const Numbers& counts) {
    counts_.emplace(input(column_of(counts, GPUEMIT_INT32)));
    runs_.emplace(input(Items(GPUEMIT_INT32, std::ssize(counts))));
    return {.counts = static_cast<int32_t*>(data_of(*counts_)),
            .runs = static_cast<int32_t*>(data_of(*runs_)),
            .items = std::ssize(counts)};
  }

  void expect_runs(const Numbers& runs) { runs_->expect(column_of(runs, GPUEMIT_INT32)); }
  [[nodiscard]] gpuemit_buffer placed_counts() const { return *counts_; }

  void check_any_call(const Expander& expander, const Numbers& counts) {
    ExpandCall call = call_on(counts);
    if (expander.form == Form::kFilter) call.kept_one_in = random().pick(std::array{1, 2, 50});
    const Numbers before(random().chance(0.4) ? random().below(40) : 0, 7);
    const bool grows = random().chance(0.4);
    call.flags = (before.empty() ? 0 : GPUEMIT_APPEND) | (grows ? GPUEMIT_GROW : 0);
    call.base = random().below(2);
    const Expanded expected(counts, call.kept_one_in, call.base + std::ssize(before));
    const int64_t total = std::ssize(expected.rows);
    SCOPED_TRACE(testing::Message()
                 << "form " << static_cast<int>(expander.form) << ", width " << expander.width
                 << ", " << counts.size() << " items, " << total << " rows, flags " << call.flags);
    must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES,
                                    random().pick(std::array{0, 200000})));

    const int64_t room = std::ssize(before) + (grows ? random().below(total + 2) : total);
    const Buffer values = create(context(), {expander.type, expander.width}, room);
    const Buffer owners = create(context(), GPUEMIT_INT64, room);
    const Buffer offsets =
        create(context(), GPUEMIT_INT32, call.items + (grows ? random().below(2) : 1));
    write_items(values, 0, column_of(before, expander.type, expander.width));
    write_items(owners, 0, column_of(before, GPUEMIT_INT64));
    if (random().chance(0.5)) {
      hide_length(context(), placed_counts(), call.items);
      call.over = placed_counts();
    }
    int64_t count = -1;
    call.values = values;
    call.owners = owners;
    if (random().chance(0.5)) call.offsets = offsets;
    if (random().chance(0.5)) call.count = &count;
    must(expander.run(call));

    EXPECT_EQ(count, call.count == nullptr ? -1 : total);
    const auto after = [&](const Numbers& added, gpuemit_type type, int width) {
      return column_of(before, type, width) + column_of(added, type, width);
    };
    expect_same(read_items(values), after(expected.rows, expander.type, expander.width));
    if (expander.has_owners)
      expect_same(read_items(owners), after(expected.owners, GPUEMIT_INT64, 1));
    if (call.offsets != nullptr)
      expect_same(read_items(offsets), column_of(expected.offsets, GPUEMIT_INT32));
    if (before.empty()) {
      EXPECT_EQ(capacity_of(values), std::max(room, total));
    }
    if (expander.form != Form::kCountFirst) expect_runs(counts);
  }

  void TearDown() override {
    counts_.reset();
    runs_.reset();
    DeviceTest::TearDown();
  }

 private:
  std::optional<GuardedBuffer> counts_;
  std::optional<GuardedBuffer> runs_;
};
GPUEMIT_ON_DEVICES(Expand, "cuda");

void expect_failure(gpuemit_status status, gpuemit_status expected, const std::string& text) {
  EXPECT_EQ(status, expected);
  EXPECT_NE(std::string(gpuemit_last_error()).find(text), std::string::npos)
      << gpuemit_last_error();
}

TEST_P(Expand, AnyCountsGiveTheRowsOfASerialLoop) {
  for (int64_t round = 0; round < scaled(60, 14) && !HasFailure(); ++round) {
    const int64_t items = random().pick(
        std::array<int64_t, 8>{0, 1, 33, 256, 1025, 4097, 9000, scaled(90000, 20000)});
    const Numbers counts = any_counts(items);
    for (const Expander& expander : expanders()) check_any_call(expander, counts);
  }
}

TEST_P(Expand, AFilterInAnyOrderGivesTheSameRows) {
  const Numbers counts(scaled(30000, 2000), 40);
  ExpandCall call = call_on(counts);
  const Items expected = column_of(Expanded(counts, 3, 0).rows, GPUEMIT_INT32);
  GuardedBuffer values = output(GPUEMIT_INT32, expected.length());
  call.kept_one_in = 3;
  call.values = values;
  call.flags = GPUEMIT_UNORDERED;
  must(expanders().at(2).run(call));
  EXPECT_EQ(values.items().length(), expected.length());
  expect_rows_among({values.items()}, {expected});
  expect_runs(counts);
}

TEST_P(Expand, OverflowKeepsTheFirstRowsAndTellsTheNeed) {
  const Numbers counts(3000, 9);
  const Expanded expected(counts, 1, 0);
  for (const Expander& expander : expanders()) {
    ExpandCall call = call_on(counts);
    GuardedBuffer values = output({expander.type, expander.width}, 10001);
    GuardedBuffer owners = output(GPUEMIT_INT64, 10001);
    GuardedBuffer offsets = output(GPUEMIT_INT32, 3001);
    int64_t count = 0;
    call.values = values;
    call.owners = owners;
    call.offsets = offsets;
    call.count = &count;
    expect_failure(expander.run(call), GPUEMIT_OVERFLOW, "is too small");
    EXPECT_EQ(count, 27000);
    values.expect(column_of(expected.rows, expander.type, expander.width).slice(0, 10001));
    offsets.expect(column_of(expected.offsets, GPUEMIT_INT32));
    if (expander.form == Form::kFilter) expect_runs(counts);
  }
}

TEST_P(Expand, ANegativeCountIsInvalidDataAndNothingRuns) {
  for (const Expander& expander : std::span(expanders()).first(4)) {
    for (const int64_t items : {5, 50000}) {
      Numbers counts(items, 2);
      counts[random().below(items)] = -1;
      ExpandCall call = call_on(counts);
      GuardedBuffer values = output({expander.type, expander.width}, 2 * items);
      GuardedBuffer owners = output(GPUEMIT_INT64, 2 * items);
      int64_t count = -1;
      call.values = values;
      call.owners = owners;
      call.count = &count;
      expect_failure(expander.run(call), GPUEMIT_INVALID_DATA, ": counts: holds a negative count");
      values.expect(Items(Shape{expander.type, expander.width}));
      expect_runs(Numbers(items));
    }
  }
}

TEST_P(Expand, CountsThatDifferBetweenRunsAreInvalidData) {
  for (const Form form : {Form::kExpand, Form::kCountFirst}) {
    for (const int64_t items : {256, 256 * 100}) {
      ExpandCall call = call_on(Numbers(items));
      const GuardedBuffer values = output(GPUEMIT_INT32, 1 << 20);
      int64_t count = -1;
      call.values = values;
      call.count = &count;
      expect_failure(expand_unsteadily(form, call), GPUEMIT_INVALID_DATA, "gave another count");
    }
  }
}

TEST_P(Expand, ColumnsThatAreAppendedToMustBeEquallyLong) {
  for (const int32_t flags : {int32_t{GPUEMIT_APPEND}, GPUEMIT_APPEND | GPUEMIT_GROW}) {
    for (const Expander& expander : {expanders().at(1), expanders().at(3)}) {
      ExpandCall call = call_on({1, 2});
      const Buffer values = create(context(), {GPUEMIT_INT32, 3}, 9);
      const Buffer owners = create(context(), GPUEMIT_INT64, 9);
      write_items(owners, 0, column_of({5}, GPUEMIT_INT64));
      int64_t count = -1;
      call.values = values;
      call.owners = owners;
      call.flags = flags;
      call.count = &count;
      expect_failure(expander.run(call), GPUEMIT_INVALID_ARGUMENT,
                     "outputs: its length does not match");
      expect_runs({0, 0});
    }
  }
}

TEST_P(Expand, TotalsPass32Bits) {
  const int64_t each = scaled((int64_t{1} << 31) + 5, 70001);
  int64_t count = 0;
  const Buffer bytes = create(context(), GPUEMIT_UINT8, 0);
  GuardedBuffer offsets = output(GPUEMIT_INT64, 4);
  must(expand_evenly(Form::kExpand, each,
                     {.items = 3, .values = bytes, .flags = GPUEMIT_GROW, .count = &count}));
  EXPECT_EQ(count, 3 * each);
  for (const int64_t row : {int64_t{0}, each - 1, each, 2 * each + 300, 3 * each - 1}) {
    uint8_t found = 0;
    must(gpuemit_buffer_read(bytes, row, 1, &found));
    EXPECT_EQ(found, static_cast<uint8_t>(row / each + row % each)) << row;
  }

  GuardedBuffer ends = output(GPUEMIT_INT64, 6);
  must(expand_evenly(Form::kFilter, 2 * each, {.items = 3, .values = ends, .offsets = offsets}));
  ends.expect(column_of({0, 2 * each - 1, 0, 2 * each - 1, 0, 2 * each - 1}, GPUEMIT_INT64));
  offsets.expect(column_of({0, 2, 4, 6}, GPUEMIT_INT64));
  for (const Form form : {Form::kExpand, Form::kFilter}) {
    gpuemit_buffer values = form == Form::kExpand ? gpuemit_buffer{bytes} : ends;
    expect_failure(expand_evenly(form, kMaxItems, {.items = 2, .values = values, .count = &count}),
                   GPUEMIT_INVALID_DATA, "counts: the sum is past the limit");
  }
}

TEST_P(Expand, AnOutputThatCannotGrowShowsNoOldRows) {
  const Buffer bytes = create(context(), GPUEMIT_UINT8, 1000);
  expect_failure(expand_evenly(Form::kExpand, kMaxItems / 4,
                               {.items = 1, .values = bytes, .flags = GPUEMIT_GROW}),
                 GPUEMIT_OUT_OF_MEMORY, "gpuemit::expand");
  EXPECT_EQ(read_items(bytes).length(), 0);
}

TEST_P(Expand, AGraphFollowsTheLengthOnTheDevice) {
  const Numbers counts(20000, 3);
  const Stream stream;
  for (const Expander& expander : expanders()) {
    ExpandCall call = call_on(counts);
    GuardedBuffer values = output({expander.type, expander.width}, 60000);
    const GuardedBuffer owners = output(GPUEMIT_INT64, 60000);
    call.over = placed_counts();
    call.values = values;
    call.owners = owners;
    must(gpuemit_buffer_set_length(call.over, 10));
    must(gpuemit_context_set_stream(context(), stream.get()));
    const Graph graph(stream, [&] { must(expander.run(call)); });
    for (const int64_t items : {20000, 0, 777}) {
      must(gpuemit_buffer_set_length(call.over, items));
      graph.replay();
      values.expect(
          column_of(Expanded(Numbers(items, 3), 1, 0).rows, expander.type, expander.width),
          Spare::kAny);
    }
    must(gpuemit_context_set_stream(context(), nullptr));
  }
}

GPUEMIT_SUITE(ExpandArguments);

TEST_P(ExpandArguments, AreCheckedBeforeAnyLaunch) {
  const GuardedBuffer words = output(GPUEMIT_INT32, 4);
  const GuardedBuffer bytes = output(GPUEMIT_UINT8, 4);
  expect_refusal(expanders().at(0).run({.values = bytes}), "gpuemit::expand: output");
  expect_refusal(expanders().at(2).run({.items = -1, .values = words}),
                 "gpuemit::expand_and_filter: items");
  expect_refusal(expanders().at(4).run({.values = bytes, .owners = words}),
                 "gpuemit::count_and_emit: outputs[1]");
  if (on_gpu()) {
    expect_refusal(expanders().at(0).run({.items = kMaxItems, .values = words}),
                   "gpuemit::expand: items");
  }
}

}  // namespace
}  // namespace gpuemit::test
