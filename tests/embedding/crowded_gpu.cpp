// Host arrays that are larger than what the application has left of the GPU's memory.
#include <memory>
#include <numeric>
#include <vector>

#include "support/cuda.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr size_t kBytesLeft = 256 << 20;
constexpr int32_t kWidth = 256;
constexpr int32_t kRecords = 300000;
static_assert(sizeof(int32_t) * kWidth * kRecords > kBytesLeft);

using Numbers = std::vector<int32_t>;

Numbers counting(int32_t first, int32_t length) {
  Numbers numbers(length);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class CrowdedGpu : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    size_t available = 0;
    size_t total = 0;
    void* taken = nullptr;
    must(cudaMemGetInfo(&available, &total));
    must(cudaMalloc(&taken, available - kBytesLeft));
    taken_.reset(taken, cudaFree);

    // Each record ends with its position.
    from_.resize(size_t{kWidth} * kRecords);
    to_.resize(from_.size());
    for (int32_t i = 0; i < kRecords; ++i) from_[size_t{kWidth} * (i + 1) - 1] = i;
    records = adopt(context(), from_.data(), {GPUEMIT_INT32, kWidth}, kRecords, kRecords);
    results = adopt(context(), to_.data(), {GPUEMIT_INT32, kWidth}, 0, kRecords);
  }

  Buffer column(Numbers& numbers) const {
    return adopt(context(), numbers.data(), GPUEMIT_INT32, std::ssize(numbers),
                 std::ssize(numbers));
  }

  [[nodiscard]] Numbers positions_in_results() const {
    Numbers positions(length_of(results));
    for (size_t i = 0; i < positions.size(); ++i) positions[i] = to_[kWidth * (i + 1) - 1];
    return positions;
  }

  Buffer records;
  Buffer results;

 private:
  std::shared_ptr<void> taken_;
  Numbers from_;
  Numbers to_;
};
GPUEMIT_ON_DEVICES(CrowdedGpu, "cuda");

TEST_P(CrowdedGpu, CompactsEmitsAndMoves) {
  Numbers ones(kRecords, 1);
  ones[0] = 0;
  const Numbers all_but_first = counting(1, kRecords - 1);
  must(gpuemit_compact(records, nonzero(column(ones)), results, 0, nullptr));
  EXPECT_EQ(positions_in_results(), all_but_first);

  must(gpuemit_copy(records, results));
  EXPECT_EQ(positions_in_results(), counting(0, kRecords));

  must(gpuemit_repeat(records, column(ones), results, 0, nullptr));
  EXPECT_EQ(positions_in_results(), all_but_first);

  // These two cannot go in chunks.
  Numbers bounds = counting(2, kRecords - 1);
  must(gpuemit_gather_ranges(records, column(bounds), nullptr, 0, results, nullptr, 0, nullptr));
  EXPECT_EQ(positions_in_results(), counting(2, kRecords - 2));

  must(gpuemit_compact(records, changes(column(ones)), results, 0, nullptr));
  EXPECT_EQ(positions_in_results(), counting(0, 2));
}

}  // namespace
}  // namespace gpuemit::test
