// Graphs that outlive a move or the end of their buffers, and buffers that outlive many graphs.
#include "support/fixture.hpp"
#include "support/graph.hpp"

namespace gpuemit::test {
namespace {

class Replays : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    must(gpuemit_context_set_stream(context(), stream_.emplace().get()));
  }
  void TearDown() override {
    if (stream_) must(gpuemit_context_set_stream(context(), nullptr));
    DeviceTest::TearDown();
  }

  [[nodiscard]] Graph capture(const std::function<void()>& calls) const {
    return {*stream_, calls};
  }
  [[nodiscard]] Buffer filled(const Items& items) const {
    Buffer buffer = create(context(), items.shape(), items.length());
    write_items(buffer, 0, items);
    return buffer;
  }

 private:
  std::optional<Stream> stream_;
};
GPUEMIT_ON_DEVICES(Replays, "cuda");

TEST_P(Replays, AfterABufferHasGrownAreAFault) {
  using Work = std::function<gpuemit_status(gpuemit_buffer, gpuemit_buffer)>;
  const std::vector<Work> calls{
      [](auto* in, auto* out) { return gpuemit_compact(in, nonzero(in), out, 0, nullptr); },
      [](auto* in, auto* out) { return gpuemit_copy(in, out); },
      [](auto* in, auto* out) { return gpuemit_copy(slice(in, 1, 2), out); },
      [](auto* in, auto* out) { return gpuemit_append(in, out, nullptr); },
      [](auto* in, auto* out) { return gpuemit_gather(in, in, 0, out); },
      [](auto* in, auto* out) { return gpuemit_repeat(in, in, out, 0, nullptr); }};
  for (const Work& call : calls) {
    for (const bool moves_input : {false, true}) {
      const Buffer in = filled(ints({1, 0, 2}));
      const Buffer out = create(context(), GPUEMIT_INT32, 9);
      const Graph graph = capture([&] { must(call(in, out)); });
      graph.replay();
      EXPECT_GT(length_of(out), 0);
      must(gpuemit_buffer_reserve(moves_input ? in : out, 100000));
      graph.replay();
      int64_t length = 0;
      EXPECT_EQ(gpuemit_buffer_length(out, &length), GPUEMIT_INVALID_ARGUMENT);
      EXPECT_NE(std::string(gpuemit_last_error()).find("since the graph was captured"),
                std::string::npos);

      must(gpuemit_context_synchronize(context()));
      capture([&] { must(call(in, out)); }).replay();
      EXPECT_GT(length_of(out), 0);
    }
  }
}

TEST_P(Replays, OfAFillAfterItsOutputHasGrownAreAFault) {
  const Buffer out = create(context(), GPUEMIT_INT32, 9);
  const int32_t item = 1;
  const Graph graph = capture([&] { must(gpuemit_fill(&item, 4, 9, out)); });
  must(gpuemit_buffer_reserve(out, 100000));
  must(gpuemit_context_trim(context()));
  graph.replay();
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_ARGUMENT,
                 "gpuemit_fill: output: has grown");
}

TEST_P(Replays, ShareEachLengthAndNoneOnceAnOutputHasGrown) {
  const Buffer in = filled(ints({1, 2, 3}));
  Buffer out = create(context(), GPUEMIT_INT32, 3);
  const int64_t* address = nullptr;
  const Graph graph =
      capture([&] { must(gpuemit_buffer_share_length(in, 1, out.out(), &address)); });
  const auto replayed = [&] {
    graph.replay();
    must(cudaDeviceSynchronize());
    int64_t length = -1;
    must(cudaMemcpy(&length, address, sizeof length, cudaMemcpyDeviceToHost));
    return length;
  };
  for (const int64_t length : {3, 1, 2}) {
    must(gpuemit_buffer_set_length(in, length));
    EXPECT_EQ(replayed(), length);
    EXPECT_EQ(length_of(out), length);
  }
  must(gpuemit_buffer_reserve(out, 100000));
  EXPECT_EQ(replayed(), 0);
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_ARGUMENT,
                 "gpuemit_buffer_share_length: outputs");
}

TEST_P(Replays, KeepTheBuffersThatTheProgramHasDestroyed) {
  const Buffer in = filled(ints({1, 0, 2}));
  const Buffer out = create(context(), GPUEMIT_INT32, 3);
  const Buffer between = create(context(), GPUEMIT_INT32, 2);
  const Graph graph = capture([&] {
    must(gpuemit_compact(in, nonzero(in), between, 0, nullptr));
    must(gpuemit_copy(between, out));
  });
  must(gpuemit_buffer_destroy(between));
  must(gpuemit_context_trim(context()));
  graph.replay();
  expect_same(read_items(out), ints({1, 2}));

  // The same fault again is news.
  write_items(in, 1, ints({5}));
  for (int round = 0; round < 2; ++round) {
    graph.replay();
    expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW, "gpuemit_compact:");
  }
}

TEST_P(Replays, SeeTheFaultsOfOtherViews) {
  const Buffer whole = filled(ints({1, 2, 3}));
  const Buffer out = create(context(), GPUEMIT_INT32, 3);
  const Graph graph = capture([&] { must(gpuemit_copy(whole, out)); });
  const Buffer part = slice(whole, 0, 2);
  must(gpuemit_scatter(filled(ints({1})), filled(ints({2})), 0, part));
  graph.replay();
  int64_t length = 0;
  expect_failure(gpuemit_buffer_length(out, &length), GPUEMIT_INVALID_DATA, "gpuemit_scatter:");
  EXPECT_EQ(gpuemit_context_synchronize(context()), GPUEMIT_INVALID_DATA);
}

TEST_P(Replays, LeaveNoMemoryBehindThoughNoDirectCallComesBetween) {
  constexpr int64_t kRows = 20000;
  const Buffer keys = filled(random().sample(ints({0, 1, 2, 3, 4, 5}), kRows));
  const Buffer out = create(context(), GPUEMIT_INT32, kRows);
  const Buffer offsets = create(context(), GPUEMIT_INT32, 7);
  const std::array<gpuemit_buffer, 2> both{keys, out};
  const auto cached_after = [&](int64_t graphs) {
    for (int64_t k = 0; k < graphs; ++k) {
      capture([&] {
        must(gpuemit_split(1, both.data(), keys, 0, 6, &both[1], offsets, nullptr, 0, nullptr));
      }).replay();
      must(cudaDeviceSynchronize());
    }
    int64_t cached = 0;
    must(gpuemit_context_memory(context(), nullptr, &cached));
    return cached;
  };
  const int64_t at_first = cached_after(10);
  EXPECT_LE(cached_after(scaled(500, 20)), at_first);
  EXPECT_EQ(length_of(out), kRows);
}

}  // namespace
}  // namespace gpuemit::test
