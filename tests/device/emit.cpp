// Ordered emit.
#include <algorithm>
#include <cstring>
#include <vector>

#include "device/emit_kernels.hpp"
#include "support/cuda.hpp"
#include "support/fixture.hpp"
#include "support/graph.hpp"

namespace gpuemit::test {
namespace {

using Counts = std::vector<int32_t>;

Items items_of(const Counts& values) {
  Items items(GPUEMIT_INT32, std::ssize(values));
  if (!values.empty()) std::memcpy(items.at(0), values.data(), items.bytes().size());
  return items;
}

Items offsets_of(const Counts& counts, int64_t first, gpuemit_type type) {
  Items offsets(type, std::ssize(counts) + 1);
  for (int64_t i = 0; i < offsets.length(); ++i) {
    offsets.set(i, first);
    if (i < std::ssize(counts)) first += counts[i];
  }
  return offsets;
}

void expect_error(gpuemit_status status, gpuemit_status expected, const std::string& text,
                  Line line = Line()) {
  const testing::ScopedTrace trace(line.file, line.number, "the call checked here");
  EXPECT_EQ(status, expected);
  EXPECT_EQ(std::string(gpuemit_last_error()).substr(0, text.size()), text);
}

// A generator's inputs on the device, and what it must give.
class Scene {
 public:
  Scene(gpuemit_context context, Random& random, const Generator& generator, const Counts& counts)
      : generator_(generator),
        counts_(counts),
        pool_(random.items(shape(), kPoolItems)),
        placed_pool_(context, pool_, 0, {}),
        placed_counts_(context, items_of(counts), 0, {}),
        runs_(context, items_of(Counts(counts.size())), 0, {}) {}

  [[nodiscard]] Shape shape() const { return records(generator_.item_bytes); }
  [[nodiscard]] gpuemit_buffer counts() const { return placed_counts_; }

  [[nodiscard]] gpuemit_status emit(EmitCall call) const {
    call.items = std::ssize(counts_);
    return generator_.emit(
        {data_of(placed_pool_), kPoolItems, static_cast<int32_t*>(data_of(placed_counts_)),
         static_cast<int32_t*>(data_of(runs_))},
        call);
  }

  // What the first `items` items emit.
  [[nodiscard]] Items expected(int64_t items = kMaxItems) const {
    Bytes bytes;
    for (int64_t i = 0; i < std::min(items, std::ssize(counts_)); ++i) {
      for (int64_t k = 0; k < counts_[i]; ++k) {
        const uint8_t* item = pool_.at((i + k) % kPoolItems);
        bytes.insert(bytes.end(), item, item + generator_.item_bytes);
      }
    }
    return {shape(), bytes};
  }

  void expect_runs(int32_t each, Line line = Line()) {
    runs_.expect(items_of(Counts(counts_.size(), each)), Spare::kUntouched, line);
  }

 private:
  static constexpr int32_t kPoolItems = 1009;

  Generator generator_;
  Counts counts_;
  Items pool_;
  GuardedBuffer placed_pool_;
  GuardedBuffer placed_counts_;
  GuardedBuffer runs_;
};

class Emit : public DeviceTest {
 protected:
  Counts counts_up_to(int most, int64_t items, double density = 1) {
    Counts counts(items);
    for (int32_t& count : counts) {
      count = random().chance(density) ? static_cast<int32_t>(random().below(most + 1)) : 0;
    }
    return counts;
  }

  Scene scene_of(const Counts& counts, const Generator& generator = generators().front()) {
    return {context(), random(), generator, counts};
  }

  void check(const Generator& generator, const Counts& counts, Place place) {
    SCOPED_TRACE(testing::Message() << counts.size() << " items, at most " << generator.most
                                    << " of " << generator.item_bytes << " bytes, " << place);
    Scene scene = scene_of(counts, generator);
    const Items expected = scene.expected();
    GuardedBuffer out = output(scene.shape(), expected.length() + 9, place);
    GuardedBuffer offsets = output(GPUEMIT_INT64, std::ssize(counts) + 3);
    int64_t count = -1;
    must(scene.emit({.output = out, .offsets = offsets, .base = -5, .count = &count}));
    EXPECT_EQ(count, expected.length());
    out.expect(expected);
    offsets.expect(offsets_of(counts, -5, GPUEMIT_INT64));
    scene.expect_runs(1);
  }
};
GPUEMIT_ON_DEVICES(Emit, "cuda");

TEST_P(Emit, KeepsItemOrderAroundEveryEdge) {
  for (const Generator& generator : generators()) {
    const int tile = generator.tile_items;
    for (const int items : {0, 1, 31, 33, tile - 1, tile, tile + 1, 3 * tile + 70}) {
      check(generator, counts_up_to(generator.most, items), {Memory::kSlice, random().below(16)});
    }
  }
}

TEST_P(Emit, RunsEachItemOnceThoughTheOutputGrows) {
  for (const Generator& generator : generators()) {
    for (const int64_t segment_bytes : {0, 20000}) {
      must(gpuemit_context_set_option(context(), GPUEMIT_OPTION_CHUNK_BYTES, segment_bytes));
      const Counts counts = counts_up_to(generator.most, generator.most > 100 ? 100 : 9000);
      Scene scene = scene_of(counts, generator);
      const Items expected = scene.expected();
      const Buffer out = create(context(), scene.shape(), 10);
      const Buffer offsets = create(context(), GPUEMIT_INT32, 0);
      must(scene.emit({.output = out, .flags = GPUEMIT_GROW, .offsets = offsets}));
      scene.expect_runs(1);
      expect_same(read_items(out), expected);
      expect_same(read_items(offsets), offsets_of(counts, 0, GPUEMIT_INT32));
      EXPECT_EQ(capacity_of(out), expected.length());

      must(scene.emit({.over = scene.counts(), .output = out, .flags = GPUEMIT_GROW}));
      must(scene.emit({.output = out, .flags = GPUEMIT_GROW | GPUEMIT_APPEND, .offsets = offsets}));
      scene.expect_runs(3);
      expect_same(read_items(out), expected + expected);
      expect_same(read_items(offsets), offsets_of(counts, expected.length(), GPUEMIT_INT32));
    }
  }
}

TEST_P(Emit, TakesEmptySparseAndFullTiles) {
  for (const Generator& generator : generators()) {
    const int items = 2 * generator.tile_items + 5;
    check(generator, Counts(items, 0), {});
    check(generator, Counts(items, generator.most), {Memory::kSlice, 1});
    check(generator, counts_up_to(generator.most, items, 0.02), {Memory::kDevice, 3});
  }
}

TEST_P(Emit, GivesEachBlockManyTiles) {
  for (const Generator& generator : generators()) {
    const int64_t items = generator.tile_items * scaled(1200, 20) + 17;
    const double density = std::min(1.0, 8.0 / (generator.most * generator.item_bytes));
    check(generator, counts_up_to(generator.most, items, density), {});
  }
}

// There is then room for few threads to spill at once, so they take turns.
TEST_P(Emit, ALooseBoundServesThreadsThatAllSpill) {
  const Generator loose{4, 1 << 18, 128, emit_with_loose_bound};
  check(loose, counts_up_to(150, scaled(20000, 1500)), {});
  Counts skewed = counts_up_to(5, scaled(200000, 3000));
  for (int giant = 0; giant < 9; ++giant) skewed[random().below(std::ssize(skewed))] = 20000;
  check(loose, skewed, {});
}

TEST_P(Emit, WritesToEveryKindOfMemory) {
  for (const Memory memory : kMemories) {
    check(generators().front(), counts_up_to(16, 2000),
          {memory, memory == Memory::kCreated ? 0 : 1});
  }
}

TEST_P(Emit, CountsItemsPast32Bits) {
  const int64_t step = scaled(int64_t{1} << 31, 1 << 15);
  GuardedBuffer out = output(GPUEMIT_INT64, 5);
  must(emit_multiples(step, {.items = 2 * step + 1, .output = out}));
  out.expect(numbers(GPUEMIT_INT64, {0, static_cast<Exact>(step), static_cast<Exact>(2 * step)}));
}

TEST_P(Emit, AppendsAndContinuesTheOffsets) {
  const Counts counts = counts_up_to(16, 3000);
  const Scene scene = scene_of(counts);
  const Items once = scene.expected();
  const Items before = random().items(scene.shape(), 7);
  GuardedBuffer out = holding(before, 2 * once.length());
  GuardedBuffer offsets = output(GPUEMIT_UINT32, 3001);
  const EmitCall call{.output = out, .flags = GPUEMIT_APPEND, .offsets = offsets, .base = 1};
  must(scene.emit(call));
  must(scene.emit(call));
  out.expect(before + once + once);
  offsets.expect(offsets_of(counts, 1 + 7 + once.length(), GPUEMIT_UINT32));
}

TEST_P(Emit, InAnyOrderGivesTheSameItems) {
  Scene scene = scene_of(counts_up_to(16, scaled(400000, 5000)));
  const Items expected = scene.expected();
  GuardedBuffer out = output(scene.shape(), expected.length());
  must(scene.emit({.output = out, .flags = GPUEMIT_UNORDERED}));
  const Items got = out.items();
  EXPECT_EQ(got.length(), expected.length());
  expect_rows_among({got}, {expected});
  scene.expect_runs(1);
}

TEST_P(Emit, OverflowKeepsTheFirstItemsAndTellsTheNeed) {
  for (const Generator& generator : generators()) {
    const Scene scene = scene_of(counts_up_to(generator.most, 2000), generator);
    const Items expected = scene.expected();
    GuardedBuffer out = output(scene.shape(), expected.length() / 2);
    int64_t count = 0;
    expect_error(scene.emit({.output = out, .count = &count}), GPUEMIT_OVERFLOW,
                 "gpuemit::emit: output: is too small");
    EXPECT_EQ(count, expected.length());
    EXPECT_EQ(required_of(out), expected.length());
    out.expect(expected.slice(0, expected.length() / 2));
  }
}

TEST_P(Emit, AnAppendThatOverflowsKeepsTheLength) {
  const Scene scene = scene_of({2, 0, 2});
  const Items before = random().items(scene.shape(), 3);
  GuardedBuffer out = holding(before, 2);
  must(scene.emit({.output = out, .flags = GPUEMIT_APPEND}));
  expect_error(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW, "gpuemit::emit: output");
  EXPECT_EQ(required_of(out), 7);
  out.expect(before, Spare::kAny);
}

TEST_P(Emit, MoreThanTheStatedMostIsInvalidData) {
  for (const Generator& generator : generators()) {
    Counts counts = counts_up_to(generator.most, generator.tile_items + 40);
    counts[random().below(std::ssize(counts))] = generator.most + 300;
    Scene scene = scene_of(counts, generator);
    GuardedBuffer out = holding(random().items(scene.shape(), 3), scene.expected().length());
    int64_t count = -1;
    expect_error(scene.emit({.output = out, .count = &count}), GPUEMIT_INVALID_DATA,
                 "gpuemit::emit: output: an item has more outputs than the stated most");
    EXPECT_EQ(count, 0);
    out.expect(Items(scene.shape()), Spare::kAny);
    scene.expect_runs(1);
  }
}

TEST_P(Emit, OffsetsMustFitTheirTypeAndTheirBuffer) {
  const Counts counts(8, 16);
  const Scene scene = scene_of(counts);
  const GuardedBuffer out = output(scene.shape(), 128);
  int64_t count = 0;
  for (const gpuemit_type type : kIntegerTypes) {
    GuardedBuffer offsets = output(type, 9);
    must(scene.emit({.output = out, .offsets = offsets, .base = type == GPUEMIT_INT8 ? -1 : 0}));
    offsets.expect(offsets_of(counts, type == GPUEMIT_INT8 ? -1 : 0, type));
  }
  const GuardedBuffer narrow = output(GPUEMIT_UINT8, 9);
  for (const int64_t base : {-1, 128}) {
    expect_error(scene.emit({.output = out, .offsets = narrow, .base = base, .count = &count}),
                 GPUEMIT_INVALID_DATA, "gpuemit::emit: offsets: a value");
  }
  GuardedBuffer few = output(GPUEMIT_INT32, 3);
  expect_error(scene.emit({.output = out, .offsets = few, .count = &count}), GPUEMIT_OVERFLOW,
               "gpuemit::emit: offsets: is too small");
  few.expect(ints({0, 16, 32}));
}

TEST_P(Emit, PassesOnAFaultAndRunsNothing) {
  Scene scene = scene_of({1, 2, 3});
  const GuardedBuffer faulty = output(GPUEMIT_INT64, 2);
  must(emit_multiples(1, {.items = 3, .output = faulty}));
  GuardedBuffer out = holding(random().items(scene.shape(), 2), 9);
  int64_t count = -1;
  EXPECT_EQ(scene.emit({.over = faulty, .output = out, .count = &count}), GPUEMIT_OVERFLOW);
  out.expect(Items(scene.shape()));
  scene.expect_runs(0);
}

TEST_P(Emit, AGraphFollowsTheLengthOnTheDevice) {
  const Scene scene = scene_of(counts_up_to(16, 5000));
  GuardedBuffer out = output(scene.shape(), scene.expected().length());
  must(gpuemit_buffer_set_length(scene.counts(), 10));
  const Stream stream;
  must(gpuemit_context_set_stream(context(), stream.get()));
  const Graph graph(stream, [&] {
    int64_t count = 0;
    expect_error(scene.emit({.output = out, .count = &count}), GPUEMIT_INVALID_ARGUMENT,
                 "gpuemit::emit: context: the call would wait");
    must(scene.emit({.over = scene.counts(), .output = out}));
  });
  for (const int64_t items : {5000, 0, 777}) {
    must(gpuemit_buffer_set_length(scene.counts(), items));
    graph.replay();
    out.expect(scene.expected(items));
  }
  must(gpuemit_context_set_stream(context(), nullptr));
}

TEST_P(Emit, SeveralOutputsShareOneOrder) {
  const auto items = static_cast<int32_t>(scaled(30000, 3000));
  for (const int outputs : {2, 3, 16}) {
    std::vector<GuardedBuffer> placed;
    std::vector<EmitCall> calls;
    for (int k = 0; k < outputs; ++k) {
      placed.push_back(holding(ints({-1}), int64_t{outputs == 2 ? 80 : 4} * items));
      placed.push_back(output(GPUEMIT_INT32, items + 1));
      calls.push_back({.items = items,
                       .output = placed[placed.size() - 2],
                       .flags = k % 2 * GPUEMIT_APPEND,
                       .offsets = placed.back(),
                       .base = k});
    }
    must(emit_to_several(calls));
    for (int k = 0; k < outputs; ++k) {
      Counts counts;
      Counts expected(k % 2, -1);
      for (int32_t i = 0; i < items; ++i) {
        counts.push_back((i + k) % (outputs == 3 ? 3 + k : outputs == 2 ? 2 + 150 * k : 2));
        expected.insert(expected.end(), counts.back(), i);
      }
      placed[size_t{2} * k].expect(items_of(expected));
      placed[size_t{2} * k + 1].expect(offsets_of(counts, k + k % 2, GPUEMIT_INT32));
    }
  }
}

GPUEMIT_SUITE(EmitArguments);

TEST_P(EmitArguments, AreCheckedBeforeAnyLaunch) {
  const GuardedBuffer out = output(GPUEMIT_INT64, 4);
  const GuardedBuffer narrow = output(GPUEMIT_INT32, 4);
  const GuardedBuffer reals = output(GPUEMIT_FLOAT32, 4);
  const auto expect_refused = [](const EmitCall& call, const std::string& text) {
    expect_error(emit_multiples(1, call), GPUEMIT_INVALID_ARGUMENT, "gpuemit::emit: " + text);
  };
  expect_refused({}, "output: is null");
  expect_refused({.items = -1, .output = out}, "items: is -1");
  expect_refused({.output = narrow}, "output: is of INT32, and the device code's items have 8");
  expect_refused({.output = create(context(), GPUEMIT_FLOAT64, 4)},
                 "output: is of FLOAT64, and the device code's items are integers");
  expect_refused({.output = out, .flags = GPUEMIT_PIN}, "flags: ");
  expect_refused({.output = out, .flags = GPUEMIT_UNORDERED, .offsets = narrow}, "flags: ");
  expect_refused({.output = out, .offsets = reals}, "offsets: is of FLOAT32");
  expect_refused({.output = out, .offsets = out}, "offsets: overlaps output");
  expect_refused({.over = out, .output = out}, "output: overlaps items");
  expect_error(gpuemit_launch_generator(1, &out), GPUEMIT_INVALID_ARGUMENT,
               "gpuemit::emit: layout_version: is 1, and this library knows 2; recompile");
  if (on_gpu()) {
    expect_refused({.items = kMaxItems, .output = out}, "items: is 281474976710656, and one");
  } else {
    expect_error(emit_multiples(1, {.items = 1, .output = out}), GPUEMIT_UNAVAILABLE,
                 "gpuemit::emit: context: is the CPU's");
  }
}

}  // namespace
}  // namespace gpuemit::test
