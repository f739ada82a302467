// Block emitters and their sinks.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "device/sink_kernels.hpp"
#include "support/cuda.hpp"
#include "support/fixture.hpp"
#include "support/graph.hpp"

namespace gpuemit::test {
namespace {

using RowCounts = std::vector<int64_t>;
using Table = std::vector<Items>;

constexpr std::array kKinds{SinkKind::kAny, SinkKind::kOrdered, SinkKind::kTiled,
                            SinkKind::kCounted};
const std::array<Shape, 3> kShapes{GPUEMIT_INT32, records(3), GPUEMIT_INT64};

Items counts_as(gpuemit_type type, const RowCounts& counts) {
  return numbers(type, {counts.begin(), counts.end()});
}

// The rows of these threads, in this order.
Table rows_of(const RowCounts& counts, const std::vector<int64_t>& threads) {
  std::array<Bytes, 3> bytes;
  for (const int64_t i : threads) {
    for (int64_t k = 0; k < counts[i]; ++k) {
      const std::array values{i, i + k, k};
      for (size_t c = 0; c < 3; ++c) {
        const auto* low = reinterpret_cast<const uint8_t*>(&values.at(c));
        bytes.at(c).insert(bytes.at(c).end(), low, low + kShapes.at(c).item_bytes());
      }
    }
  }
  return {{kShapes[0], bytes[0]}, {kShapes[1], bytes[1]}, {kShapes[2], bytes[2]}};
}

// One launch, with outputs that hold `held` rows before it.
struct SinkCase {
  SinkCase(gpuemit_context context, SinkKind kind, RowCounts row_counts, dim3 block,
           int64_t spare = 0, int64_t held_rows = 0, gpuemit_type counts_type = GPUEMIT_INT64)
      : counts(std::move(row_counts)),
        total(std::reduce(counts.begin(), counts.end())),
        held(held_rows),
        for_kernel(context, counts_as(GPUEMIT_INT64, counts), 0, {}),
        source(context, counts_as(counts_type, counts), 0, {Memory::kSlice, 1}) {
    for (size_t c = 0; c < 3; ++c) {
      outputs.emplace_back(context, Items(kShapes.at(c), held), std::max<int64_t>(total + spare, 0),
                           Place{Memory::kSlice, 1});
      work.outputs.at(c) = outputs.back();
    }
    work.kind = kind;
    work.block = block;
    work.block_threads = static_cast<int32_t>(block.x * block.y * block.z);
    work.threads = std::ssize(counts);
    work.grid =
        dim3(std::max<int64_t>((work.threads + work.block_threads - 1) / work.block_threads, 1));
    work.counts = static_cast<int64_t*>(data_of(for_kernel));
    if (kind == SinkKind::kCounted) work.source = source;
  }

  [[nodiscard]] int64_t start() const { return work.flags == GPUEMIT_APPEND ? held : 0; }

  // Checks the rows, and returns where each thread's begin.
  RowCounts expect_rows() {
    const Spare spare = held > start() ? Spare::kAny : Spare::kUntouched;
    const Table found{outputs[0].items(spare), outputs[1].items(spare), outputs[2].items(spare)};
    if (found[0].length() != start() + total) stop("the length is wrong", Line());
    std::vector<int64_t> order(counts.size());
    std::iota(order.begin(), order.end(), 0);
    if (work.kind == SinkKind::kAny) {
      RowCounts last(counts.size());
      for (int64_t row = start(); row < found[0].length(); ++row) {
        last.at(static_cast<size_t>(found[0].value(row))) = row;
      }
      std::ranges::stable_sort(order, {}, [&](int64_t i) { return last[i]; });
    }
    const Table expected = rows_of(counts, order);
    for (size_t c = 0; c < 3; ++c)
      expect_same(found[c], Items(kShapes.at(c), start()) + expected[c]);
    RowCounts firsts(counts.size());
    int64_t position = start();
    for (const int64_t i : order) firsts[i] = std::exchange(position, position + counts[i]);
    return firsts;
  }

  RowCounts counts;
  int64_t total;
  int64_t held;
  GuardedBuffer for_kernel;
  GuardedBuffer source;
  std::vector<GuardedBuffer> outputs;
  Filling work;
};

class Sinks : public DeviceTest {
 protected:
  RowCounts draw_counts(int64_t threads, int64_t most, double emitting = 1) {
    RowCounts counts(threads);
    for (int64_t& count : counts) count = random().chance(emitting) ? random().below(most + 1) : 0;
    return counts;
  }

  dim3 draw_block() {
    static constexpr std::array kUsual{1, 2, 31, 32, 33, 64, 100, 128, 256, 256, 512, 1023, 1024};
    if (random().chance(0.6)) return {static_cast<unsigned>(random().pick(kUsual))};
    if (random().chance(0.5)) return {static_cast<unsigned>(1 + random().below(1024))};
    const auto side = [&](int most) { return static_cast<unsigned>(1 + random().below(most)); };
    return {side(16), side(16), side(4)};
  }

  void check_random_case(SinkKind kind) {
    const dim3 block = draw_block();
    const int64_t size = int64_t{block.x} * block.y * block.z;
    const int64_t threads = random().below(size * random().pick(std::array{2, 5, 70, 150}));
    const int64_t most = random().pick(std::array{0, 1, 3, 16, kBoundOfRows});
    SinkCase sink(context(), kind,
                  draw_counts(threads, most, random().pick(std::array{1.0, 1.0, 0.05, 0.002})),
                  block, random().below(3), random().below(40), random().pick(kIntegerTypes));
    Filling& work = sink.work;
    if (random().chance(0.4)) work.grid = dim3((work.grid.x + 5) / 6, 3, 2);
    if (kind == SinkKind::kTiled && random().chance(0.7)) work.grid = dim3(1 + random().below(9));
    if (kind == SinkKind::kTiled && random().chance(0.5)) work.source = sink.source;
    if (random().chance(0.3)) hide_length(context(), sink.source, threads);
    work.is_bounded = random().chance(0.3);
    work.empty_threads_return = random().chance(0.3);
    work.flags = random().chance(0.3) ? GPUEMIT_APPEND : 0;
    int64_t count = -1;
    if (random().chance(0.5)) work.count = &count;
    GuardedBuffer offsets =
        output(random().chance(0.5) ? GPUEMIT_INT32 : GPUEMIT_UINT64, threads + 3);
    if (kind != SinkKind::kAny && random().chance(0.4)) work.offsets = offsets;
    work.base = random().below(2);
    const GuardedBuffer positions = input(Items(GPUEMIT_INT64, threads));
    if (random().chance(0.3)) work.positions = static_cast<int64_t*>(data_of(positions));
    SCOPED_TRACE(testing::Message()
                 << "kind " << static_cast<int>(kind) << ", " << threads << " threads in blocks of "
                 << size << ", up to " << most << ", bounded " << work.is_bounded << ", returning "
                 << work.empty_threads_return << ", offsets " << work.offsets << ", positions "
                 << work.positions);

    must(fill_sink(work));
    RowCounts firsts = sink.expect_rows();
    if (work.count != nullptr) {
      EXPECT_EQ(count, sink.total);
    }
    const Items told = read_items(positions);
    for (int64_t i = 0; work.positions != nullptr && i < threads; ++i) {
      if (sink.counts[i] == 0) continue;
      ASSERT_EQ(told.value(i), firsts[i]) << "thread " << i;
    }
    if (work.offsets == nullptr) return;
    firsts.push_back(sink.start() + sink.total);
    for (int64_t& first : firsts) first += work.base;
    offsets.expect(counts_as(shape_of(offsets).type, firsts));
  }

  static void expect_fault(SinkCase& sink, const std::string& text, Line line = Line()) {
    int64_t count = 0;
    sink.work.count = &count;
    expect_failure(fill_sink(sink.work), GPUEMIT_INVALID_DATA, "gpuemit::Sink::close: " + text,
                   line);
    for (GuardedBuffer& column : sink.outputs)
      EXPECT_EQ(column.items(Spare::kAny).length(), sink.start());
  }
};
GPUEMIT_ON_DEVICES(Sinks, "cuda");

TEST_P(Sinks, MatchTheSerialOrder) {
  for (int64_t round = 0; round < scaled(150, 12) && !HasFailure(); ++round) {
    for (const SinkKind kind : kKinds) check_random_case(kind);
  }
}

TEST_P(Sinks, ACountedSinkTellsItsTotalAndGrows) {
  for (const int32_t flags : {int32_t{GPUEMIT_GROW}, GPUEMIT_GROW | GPUEMIT_APPEND}) {
    SinkCase sink(context(), SinkKind::kCounted, draw_counts(5000, 9), {128});
    const int64_t held = flags == GPUEMIT_GROW ? 0 : 2;
    std::vector<Buffer> columns;
    for (size_t c = 0; c < 3; ++c) {
      sink.work.outputs.at(c) = columns.emplace_back(create(context(), kShapes.at(c), 2));
      write_items(columns.back(), 0, Items(kShapes.at(c), 2));
    }
    const Buffer offsets = create(context(), GPUEMIT_INT32, 0);
    int64_t total = -1;
    sink.work.flags = flags;
    sink.work.offsets = offsets;
    sink.work.total = &total;
    must(fill_sink(sink.work));
    EXPECT_EQ(total, sink.total);
    std::vector<int64_t> order(5000);
    std::iota(order.begin(), order.end(), 0);
    const Table expected = rows_of(sink.counts, order);
    for (size_t c = 0; c < 3; ++c) {
      expect_same(read_items(columns[c]), Items(kShapes.at(c), held) + expected[c]);
      EXPECT_EQ(capacity_of(columns[c]), held + total);
    }
    EXPECT_EQ(read_items(offsets).value(5000), held + total);
  }
}

TEST_P(Sinks, TakeCountsOfMillions) {
  for (const SinkKind kind : kKinds) {
    RowCounts counts = draw_counts(3000, 2);
    counts[700] = scaled(1000000, 2000);
    counts[2999] = scaled(2200000, 900);
    SinkCase sink(context(), kind, counts, 256);
    must(fill_sink(sink.work));
    sink.expect_rows();
  }
}

TEST_P(Sinks, TakeAGridFarLargerThanTheCardBesideOtherWork) {
  const Stream other;
  for (const SinkKind kind : kKinds) {
    for (const bool is_crowded : {false, true}) {
      SinkCase sink(context(), kind, draw_counts(scaled(2000000, 9000), 3, 0.3), 32);
      sink.work.grid = dim3((sink.work.grid.x + 299) / 300, 20, 15);
      if (is_crowded) crowd_card(static_cast<int>(scaled(30, 1)), other.get());
      must(fill_sink(sink.work));
      sink.expect_rows();
      must(cudaStreamSynchronize(other.get()));
    }
  }
}

TEST_P(Sinks, ServeOneEmitterInTurn) {
  GuardedBuffer first = output(GPUEMIT_INT32, int64_t{3} * 40 * 256);
  GuardedBuffer second = output(GPUEMIT_INT32, int64_t{3} * 40 * 256);
  must(fill_two_sinks(40, 256, 3, first, second));
  const Items once = sequence(GPUEMIT_INT32, 0, int64_t{40} * 256);
  for (const Items& items : {first.items(), second.items()}) {
    EXPECT_EQ(items.length(), 3 * once.length());
    expect_rows_among({items}, {once + once + once});
  }
}

TEST_P(Sinks, OverflowAsOtherCallsDo) {
  for (const SinkKind kind : kKinds) {
    for (const int64_t most : {3, 16}) {
      for (const int32_t flags : {0, int32_t{GPUEMIT_APPEND}}) {
        SinkCase sink(context(), kind, draw_counts(5000, most), 256, -1000, 7);
        int64_t count = 0;
        sink.work.count = &count;
        sink.work.flags = flags;
        expect_failure(fill_sink(sink.work), GPUEMIT_OVERFLOW,
                       "gpuemit::Sink::close: outputs: is too small");
        EXPECT_EQ(count, sink.total);
        EXPECT_EQ(required_of(sink.outputs[2]), sink.start() + sink.total);
        const Items ids = sink.outputs[0].items(Spare::kAny);
        EXPECT_EQ(ids.length(), flags == 0 ? sink.total - 993 : 7);
        if (flags != 0 || kind == SinkKind::kAny) continue;
        std::vector<int64_t> order(5000);
        std::iota(order.begin(), order.end(), 0);
        expect_same(ids, rows_of(sink.counts, order)[0].slice(0, ids.length()));
      }
    }
  }
}

TEST_P(Sinks, ReportAThreadsMistakes) {
  for (const SinkKind kind : kKinds) {
    for (const Mistake mistake : {Mistake::kOneTooMany, Mistake::kOneTooFew, Mistake::kNoCommit}) {
      SinkCase sink(context(), kind, RowCounts(3000, 2), 128, 0, 5);
      sink.work.flags = GPUEMIT_APPEND;
      sink.work.mistake = mistake;
      sink.work.culprit = 1500;
      expect_fault(sink, "kernel: a thread did not emit and commit exactly");
    }
    SinkCase bounded(context(), kind, RowCounts(300, kBoundOfRows + 1), 128);
    bounded.work.is_bounded = true;
    expect_fault(bounded, "kernel: an item has more outputs");
    SinkCase negative(context(), kind, {1, -1, 5}, 128);
    must(fill_sink(negative.work));
    expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_DATA,
                   kind == SinkKind::kCounted ? "gpuemit::Sink::open: counts: holds a negative"
                                              : "gpuemit::Sink::close: kernel: holds a negative");
  }
}

TEST_P(Sinks, ReportALaunchThatDoesNotFit) {
  const std::string wrong_launch = "kernel: its blocks must have block_threads";
  for (const SinkKind kind : {SinkKind::kOrdered, SinkKind::kTiled, SinkKind::kCounted}) {
    SCOPED_TRACE(static_cast<int>(kind));
    const RowCounts ones(20000, 1);
    SinkCase twice(context(), kind, ones, 128);
    twice.work.mistake = Mistake::kTwice;
    twice.work.culprit = 1500;
    expect_fault(twice, wrong_launch);

    SinkCase skipping(context(), kind, ones, 128);
    skipping.work.mistake = Mistake::kSkipsBlock;
    skipping.work.culprit = 1500;
    skipping.work.max_wait_ms = 50;
    expect_fault(skipping,
                 kind == SinkKind::kOrdered ? "kernel: a block waited for over" : "kernel: ");

    SinkCase other_size(context(), kind, ones, 128);
    other_size.work.block = 64;
    expect_fault(other_size, "kernel: ");

    SinkCase short_grid(context(), kind, ones, 128);
    short_grid.work.grid = kind == SinkKind::kTiled ? 0 : 100;
    expect_fault(short_grid, wrong_launch);
    cudaGetLastError();
  }
  SinkCase miscounted(context(), SinkKind::kCounted, RowCounts(1000, 1), 128);
  write_items(miscounted.source, 500, numbers(GPUEMIT_INT64, {0}));
  expect_fault(miscounted, "kernel: a block reserved another number");

  SinkCase narrow(context(), SinkKind::kOrdered, RowCounts(100, 2), 128);
  const GuardedBuffer offsets = output(GPUEMIT_INT8, 101);
  narrow.work.offsets = offsets;
  expect_fault(narrow, "offsets: a value to be stored in it does not fit");
}

TEST_P(Sinks, RefuseBadArguments) {
  const auto expect_refused = [&](SinkKind kind, const char* text, const auto& change) {
    SinkCase sink(context(), kind, RowCounts(100, 1), 128);
    change(sink.work);
    expect_refusal(fill_sink(sink.work), std::string("gpuemit::Sink::open: ") + text);
    EXPECT_EQ(length_of(sink.outputs[0]), 0);
  };
  const GuardedBuffer ints = output(GPUEMIT_INT32, 200);
  const GuardedBuffer pinned = output(GPUEMIT_INT32, 200, {Memory::kPinned});
  expect_refused(SinkKind::kAny, "offsets: ", [&](Filling& work) { work.offsets = ints; });
  expect_refused(SinkKind::kAny, "flags: ", [&](Filling& work) { work.flags = GPUEMIT_UNORDERED; });
  expect_refused(SinkKind::kAny, "outputs[2]: ", [&](Filling& work) { work.outputs[2] = ints; });
  expect_refused(SinkKind::kAny, "outputs[0]: is host",
                 [&](Filling& work) { work.outputs[0] = pinned; });
  expect_refused(SinkKind::kOrdered,
                 "block_threads: ", [&](Filling& work) { work.block_threads = 0; });
  expect_refused(SinkKind::kOrdered, "threads: ", [&](Filling& work) { work.threads = kMaxItems; });
  expect_refused(SinkKind::kOrdered, "offsets: overlaps",
                 [&](Filling& work) { work.offsets = work.outputs[0]; });
  expect_refused(SinkKind::kCounted, "counts: ", [&](Filling& work) { work.source = nullptr; });

  SinkCase uneven(context(), SinkKind::kAny, RowCounts(100, 1), 128, 0, 5);
  uneven.work.flags = GPUEMIT_APPEND;
  must(gpuemit_buffer_set_length(uneven.outputs[1], 4));
  must(fill_sink(uneven.work));
  expect_refusal(gpuemit_context_synchronize(context()),
                 "gpuemit::Sink::open: outputs: its length");
}

TEST_P(Sinks, HoldTheirBuffersUntilClosed) {
  SinkCase sink(context(), SinkKind::kOrdered, draw_counts(1000, 3), 128);
  must(fill_sink(sink.work, [](const Filling& work) {
    int64_t length = 0;
    expect_refusal(gpuemit_buffer_length(work.outputs[1], &length),
                   "gpuemit_buffer_length: buffer: is in a sink that has not been closed");
    expect_refusal(gpuemit_fill(nullptr, 0, 1, work.outputs[0]), "gpuemit_fill: ");
    expect_refusal(fill_sink(work), "gpuemit::Sink::open: outputs[0]: is in a sink");
  }));
  sink.expect_rows();
  expect_refusal(gpuemit_sink_close(sink.outputs[0], nullptr),
                 "gpuemit::Sink::close: sink: is not open");

  expect_refusal(fill_sink(sink.work,
                           [](const Filling& work) {
                             must(cudaDeviceSynchronize());
                             must(gpuemit_buffer_destroy(work.outputs[2]));
                           }),
                 "gpuemit::Sink::close: sink: is not open");
  EXPECT_EQ(length_of(sink.outputs[0]), sink.total);
}

TEST_P(Sinks, ReplayInAGraph) {
  const Stream stream;
  must(gpuemit_context_set_stream(context(), stream.get()));
  for (const SinkKind kind : kKinds) {
    SinkCase sink(context(), kind, draw_counts(20000, 4), 128);
    sink.work.stream = stream.get();
    const Graph graph(stream, [&] { must(fill_sink(sink.work)); });
    for (int replay = 0; replay < 3; ++replay) {
      std::rotate(sink.counts.begin(), sink.counts.begin() + 777, sink.counts.end());
      write_items(sink.for_kernel, 0, counts_as(GPUEMIT_INT64, sink.counts));
      write_items(sink.source, 0, counts_as(GPUEMIT_INT64, sink.counts));
      graph.replay();
      sink.expect_rows();
    }
  }
  must(gpuemit_context_set_stream(context(), nullptr));
}

}  // namespace
}  // namespace gpuemit::test
