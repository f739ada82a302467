// Which method a job takes on a GPU. Nothing is launched, so no GPU is needed.
#include "cuda/dispatch.hpp"

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "core/ops/move.hpp"
#include "core/ops/select.hpp"
#include "core/ops/split.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int64_t kMi = 1 << 20;
constexpr Card kH100{132, 227 << 10, 48 * kMi};
constexpr Card kA10{72, 99 << 10, 6 * kMi};

enum class By { kBitMask, kByteMask, kWordMask, kComparison, kChange, kTwoTerms };
enum class Mode {
  kCompact,
  kInPlace,
  kInAnyOrderInPlace,
  kPartition,
  kIndices,
  kShortIndices,
  kFromHost
};

struct Case {
  std::string_view method;
  int64_t rows;
  std::vector<int32_t> item_bytes;  // Of each column.
  By by;
  Mode mode = Mode::kCompact;
  Card card = kH100;
  int misalignment = 0;
};

core::Job job_of(const Case& wanted, core::Selection& selection) {
  alignas(16) static std::array<std::byte, 65536> memory;
  core::Job job;
  job.bound = wanted.rows;
  const auto add = [&](int32_t bytes, int misalignment = 0) {
    const core::Scalar scalar{static_cast<uint8_t>(bytes <= 8 ? bytes : 1),
                              core::Number::kUnsigned};
    std::byte* data = &memory.at(16 * job.operands.size() + misalignment);
    const bool on_host = wanted.mode == Mode::kFromHost;
    job.operands.push_back({{data, bytes, bytes, 0, scalar}, wanted.rows, on_host, on_host});
    return static_cast<int16_t>(job.operands.size() - 1);
  };
  for (const int32_t bytes : wanted.item_bytes)
    job.columns.push_back({add(bytes, wanted.misalignment), add(bytes)});

  core::Term term{};
  term.test = wanted.by == By::kBitMask ? core::Test::kBits : core::Test::kRange;
  if (wanted.by == By::kBitMask) term.left = add(0);
  if (wanted.by == By::kByteMask) term.left = add(1);
  if (wanted.by == By::kWordMask) term.left = add(4);
  if (wanted.by == By::kChange) term.test = core::Test::kPair;
  term.with_previous = wanted.by == By::kChange;
  term.scalar = job.operands.at(term.left).array.scalar;
  job.terms.assign(wanted.by == By::kTwoTerms ? 2 : 1, term);

  selection.fills_holes = wanted.mode == Mode::kInAnyOrderInPlace;
  selection.in_place = wanted.mode == Mode::kInPlace || selection.fills_holes;
  if (wanted.mode == Mode::kPartition) selection.rejected = add(wanted.item_bytes[0]);
  if (wanted.mode == Mode::kIndices || wanted.mode == Mode::kShortIndices) {
    selection.indices = add(wanted.mode == Mode::kIndices ? 4 : 2);
    selection.range = core::index_range(job.operands.back().array.scalar, 0);
  }
  return job;
}

std::string_view method_of(const Case& wanted, std::optional<Method> forced = {}) {
  core::Selection selection;
  const core::Job job = job_of(wanted, selection);
  return name_of(Dispatcher{wanted.card, forced}.choose(job, selection).method);
}

// Each column has as many places as there are rows.
template <class Operation>
std::string_view method_of(int64_t rows, const std::vector<int32_t>& item_bytes,
                           const Operation& operation, const Card& card = kH100) {
  core::Selection unused;
  return name_of(Dispatcher{card, {}}
                     .choose(job_of({"", rows, item_bytes, By::kBitMask}, unused), operation)
                     .method);
}

TEST(Dispatch, EachCompactionTakesItsMethod) {
  const std::vector<Case> cases{
      {"words", 0, {4}, By::kBitMask},
      {"words", 32 * kMi, {1}, By::kChange},
      {"words", 1000, {8}, By::kWordMask, Mode::kInPlace},
      {"words", 1000, {16}, By::kByteMask, Mode::kPartition},
      {"words", 16 * kMi, {4}, By::kBitMask},
      {"words_or_general", 16 * kMi + 1, {4}, By::kBitMask},
      {"words_or_general", 2 * kMi + 1, {4}, By::kByteMask, Mode::kCompact, kA10},
      {"words_or_general", 256 * kMi, {2}, By::kByteMask},
      // Skipping items would save little, or none can be skipped.
      {"words", 256 * kMi, {1}, By::kBitMask},
      {"words", 256 * kMi, {1}, By::kByteMask},
      {"words", 256 * kMi, {4}, By::kWordMask},
      {"words", 256 * kMi, {4}, By::kBitMask, Mode::kInPlace},
      // Several terms.
      {"general", 256 * kMi, {4}, By::kTwoTerms},
      {"general", kMi - 1, {4}, By::kTwoTerms, Mode::kPartition},
      {"words", kMi, {4}, By::kTwoTerms, Mode::kPartition},
      {"words", kMi, {4}, By::kTwoTerms, Mode::kInPlace},
      // Anything but one column of aligned words, under a mask no wider than they are.
      {"general", 1000, {12}, By::kBitMask},
      {"general", 1000, {0}, By::kByteMask},
      {"general", 1000, {1}, By::kWordMask},
      {"general", 1000, {4}, By::kBitMask, Mode::kCompact, kH100, 1},
      {"general", 1000, {4, 4}, By::kBitMask},
      // Several columns in place.
      {"general", 2 * kMi - 1, {8, 8, 12}, By::kByteMask, Mode::kInPlace},
      {"column_by_column", 2 * kMi, {8, 8, 12}, By::kByteMask, Mode::kInPlace},
      {"general", 256 * kMi, {12, 0}, By::kByteMask, Mode::kInPlace},
      {"general", kMi / 4 - 1, {8, 8}, By::kByteMask, Mode::kInAnyOrderInPlace},
      {"fill_holes", kMi / 4, {8, 8}, By::kByteMask, Mode::kInAnyOrderInPlace},
      // Indices, and counting.
      {"indices", 1000, {}, By::kByteMask, Mode::kIndices},
      {"general", 1000, {}, By::kBitMask, Mode::kIndices},
      {"general", 1000, {}, By::kByteMask, Mode::kShortIndices},
      {"general", 1000, {}, By::kByteMask},
      // From host memory, only what is kept should be read.
      {"general", 1000, {4}, By::kBitMask, Mode::kFromHost},
      {"words", 1000, {4}, By::kComparison, Mode::kFromHost},
  };
  for (const Case& each : cases)
    EXPECT_EQ(method_of(each), each.method) << "case " << &each - cases.data();
}

TEST(Dispatch, AForcedMethodTakesOnlyWhatItCanRun) {
  EXPECT_EQ(method_of({"", 10, {4}, By::kBitMask}, Method::kGeneral), "general");
  EXPECT_EQ(method_of({"", 10, {4}, By::kTwoTerms}, Method::kWords), "words");
  EXPECT_EQ(method_of({"", 10, {12}, By::kBitMask}, Method::kWords), "general");
  EXPECT_EQ(method_of({"", 10, {4}, By::kBitMask}, Method::kSlide), "words");
}

TEST(Dispatch, OtherMethodsFollowTheCache) {
  EXPECT_EQ(method_of(256 * kMi, {4}, core::Move{1, false, false}), "move");
  EXPECT_EQ(method_of(2 * kMi, {4}, core::Move{1, false, true}), "move_by_copy");
  EXPECT_EQ(method_of(2 * kMi, {4}, core::Move{1, false, true}, kA10), "slide");

  EXPECT_EQ(method_of(kMi, {8, 8, 8}, core::Gather{}), "gather");
  EXPECT_EQ(method_of(kMi, {8, 8, 8}, core::Gather{}, kA10), "records_or_gather");
  EXPECT_EQ(method_of(64 * kMi, {8, 8, 12}, core::Gather{}), "gather");

  EXPECT_EQ(method_of(6 * kMi, {4}, core::Scatter{}), "scatter");
  EXPECT_EQ(method_of(7 * kMi, {4}, core::Scatter{}), "sort_or_scatter");
  EXPECT_EQ(method_of(7 * kMi, {4}, core::Scatter{{}, true}), "one_pass");
  EXPECT_EQ(method_of(7 * kMi, {4}, core::Scatter{{}, true}, kA10), "sort_or_scatter");
  EXPECT_EQ(method_of(64 * kMi, {64}, core::Scatter{{}, true}), "one_pass");
  EXPECT_EQ(method_of(4 * kMi, {8, 8, 8}, core::Scatter{{}, true}), "scatter");
  EXPECT_EQ(method_of(4 * kMi, {8, 8}, core::Scatter{{}, true}), "one_pass");
  EXPECT_EQ(method_of(kMi, {8, 8, 8}, core::Scatter{{}, true}), "one_pass");

  const auto into = [](int64_t parts, bool unordered = false) {
    return core::Split{0, 0, parts, false, unordered, {}, {}};
  };
  EXPECT_EQ(method_of(16 * kMi, {4}, into(kMi, true)), "histogram_or_passes");
  EXPECT_EQ(method_of(16 * kMi, {4}, into(kMi)), "passes");
  EXPECT_EQ(method_of(kMi, {4}, into(kMi, true)), "passes");
  EXPECT_EQ(method_of(16 * kMi, {4}, into(256, true)), "passes");
}

}  // namespace
}  // namespace gpuemit::gpu
