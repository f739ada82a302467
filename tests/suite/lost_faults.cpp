// A fault is reported though its buffer ends, or is read through another view.
#include <algorithm>
#include <array>
#include <vector>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

GPUEMIT_SUITE(LostFaults);

constexpr const char* kShortGather = "gpuemit_gather: output: is too small";
constexpr const char* kStrayScatter =
    "gpuemit_scatter: indices: holds a value that is out of range";

Buffer created_with(gpuemit_context context, const Items& items) {
  Buffer buffer = create(context, items.shape(), items.length());
  write_items(buffer, 0, items);
  return buffer;
}

Buffer gather_three_into_two(gpuemit_context context) {
  const Buffer items = created_with(context, ints({0, 1, 2}));
  Buffer out = create(context, GPUEMIT_INT32, 2);
  must(gpuemit_gather(items, items, 0, out));
  return out;
}

void scatter_astray(gpuemit_context context, gpuemit_buffer output) {
  must(gpuemit_scatter(created_with(context, ints({7})), created_with(context, ints({1000})), 0,
                       output));
}

gpuemit_status status_of_length(gpuemit_buffer buffer) {
  int64_t length = 0;
  return gpuemit_buffer_length(buffer, &length);
}

TEST_P(LostFaults, OfADestroyedBufferPassToTheContextsNextWait) {
  data_of(gather_three_into_two(context()));
  EXPECT_EQ(required_of(create(context(), GPUEMIT_INT32, 2)), 0);
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW, kShortGather);
  EXPECT_EQ(gpuemit_context_synchronize(context()), GPUEMIT_OK);
}

TEST_P(LostFaults, AreReportedByTheContextsEnd) {
  for (const bool destroys_buffer : {true, false}) {
    const Context own = open_context(GetParam());
    const Buffer out = gather_three_into_two(own);
    if (destroys_buffer) must(gpuemit_buffer_destroy(out));
    expect_failure(gpuemit_context_destroy(own), GPUEMIT_OVERFLOW, kShortGather);
    EXPECT_EQ(gpuemit_context_destroy(own), GPUEMIT_INVALID_HANDLE);
  }
}

TEST_P(LostFaults, OutlastAnyNumberOfOtherBuffersAndFaults) {
  gather_three_into_two(context());
  const Buffer one = created_with(context(), ints({1}));
  for (int64_t k = 0; k < scaled(10000, 300); ++k) {
    must(gpuemit_copy(one, create(context(), GPUEMIT_INT32, k % 100 == 0 ? 0 : 1)));
  }
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW, kShortGather);
}

TEST_P(LostFaults, ThatAreReportedFurtherOnAreNotReportedAgain) {
  for (const bool ends_first : {true, false}) {
    const Buffer last = create(context(), GPUEMIT_INT32, 2);
    const Buffer between = gather_three_into_two(context());
    must(gpuemit_copy(between, last));
    if (ends_first) must(gpuemit_buffer_destroy(between));
    expect_failure(status_of_length(last), GPUEMIT_OVERFLOW, kShortGather);
    if (!ends_first) must(gpuemit_buffer_destroy(between));
    EXPECT_EQ(gpuemit_context_synchronize(context()), GPUEMIT_OK);
  }
}

TEST_P(LostFaults, OfASliceAreSeenThroughItsBufferEvenOnceItHasEnded) {
  for (const bool ends : {false, true}) {
    const Buffer whole = created_with(context(), Items(GPUEMIT_INT32, 8));
    const Buffer part = slice(whole, 2, 4);
    const Buffer inner = slice(part, 1, 2);
    scatter_astray(context(), inner);
    if (ends) must(gpuemit_buffer_destroy(part));
    std::array<int32_t, 8> host{};
    expect_failure(gpuemit_buffer_read(whole, 0, 8, host.data()), GPUEMIT_INVALID_DATA,
                   kStrayScatter);
    must(gpuemit_context_synchronize(context()));
  }
}

TEST_P(LostFaults, OfABufferAreSeenThroughItsSlicesAndFields) {
  const Buffer whole = created_with(context(), Items(GPUEMIT_INT32, 8));
  scatter_astray(context(), whole);
  const Buffer copied = create(context(), GPUEMIT_UINT8, 4);
  must(gpuemit_copy(field(slice(whole, 2, 4), 1, GPUEMIT_UINT8), copied));
  const Buffer part = slice(whole, 0, 1);
  expect_failure(status_of_length(copied), GPUEMIT_INVALID_DATA, kStrayScatter);
  expect_failure(status_of_length(part), GPUEMIT_INVALID_DATA, kStrayScatter);
  must(gpuemit_context_synchronize(context()));
}

TEST_P(LostFaults, ReachEachViewThatOverlapsAndNoOther) {
  constexpr int64_t kItems = 300;
  const Buffer whole = created_with(context(), Items(GPUEMIT_INT32, kItems));
  const Buffer copied = create(context(), GPUEMIT_INT32, kItems);
  const Buffer nothing = create(context(), GPUEMIT_INT32, 0);
  struct Window {
    int64_t first;
    int64_t end;
    Buffer buffer;
  };
  std::vector<Window> windows;
  for (int k = 0; k < 40; ++k) {
    const int64_t first = random().below(kItems);
    const int64_t length = 1 + random().below(std::min(kItems - first, int64_t{1} << k % 9));
    windows.push_back({first, first + length, slice(whole, first, length)});
  }
  for (int64_t round = 0; round < scaled(400, 40) && !HasFailure(); ++round) {
    for (const Window& window : windows) {
      if (random().chance(0.3)) must(gpuemit_scatter(nothing, nothing, 0, window.buffer));
    }
    const Window& written = windows[random().below(std::ssize(windows))];
    const Window& read = windows[random().below(std::ssize(windows))];
    scatter_astray(context(), written.buffer);
    const bool waits = random().chance(0.5);
    if (!waits) must(gpuemit_copy(read.buffer, copied));
    const bool overlaps = read.first < written.end && written.first < read.end;
    EXPECT_EQ(status_of_length(waits ? read.buffer : copied),
              overlaps ? GPUEMIT_INVALID_DATA : GPUEMIT_OK);
    EXPECT_EQ(gpuemit_context_synchronize(context()),
              overlaps && waits ? GPUEMIT_OK : GPUEMIT_INVALID_DATA);
  }
}

TEST_P(LostFaults, StoringTheNeedAcceptsABuffersOwnOverflowAlone) {
  const Buffer need = create(context(), GPUEMIT_INT64, 1);
  const Buffer cut = gather_three_into_two(context());
  const Buffer later = create(context(), GPUEMIT_INT32, 9);
  must(gpuemit_copy(cut, later));
  must(gpuemit_buffer_store_required(later, need));
  expect_failure(status_of_length(need), GPUEMIT_OVERFLOW, kShortGather);
  expect_failure(status_of_length(later), GPUEMIT_OVERFLOW, kShortGather);

  // The host does not know the length the first time, and does the second.
  for (int round = 0; round < 2; ++round) {
    must(gpuemit_buffer_store_required(cut, need));
    expect_same(read_items(need), numbers(GPUEMIT_INT64, {3}));
    expect_same(read_items(cut), ints({0, 1}));
  }
  scatter_astray(context(), cut);
  expect_deferred(gpuemit_buffer_store_required(cut, need), GPUEMIT_INVALID_DATA, kStrayScatter);
}

}  // namespace
}  // namespace gpuemit::test
