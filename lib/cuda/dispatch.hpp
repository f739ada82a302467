// The choice of a method, for each operation that has several. It needs no GPU and no CUDA.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/job.hpp"
#include "cuda/tuning.hpp"

namespace gpuemit::core {
struct Selection;
struct Move;
struct Gather;
struct Scatter;
struct Split;
}  // namespace gpuemit::core

namespace gpuemit::gpu {

// A job takes the first of its operation's methods that can run it, and is quick for it. One whose
// name has "Or" launches two ways, and a sample of the data picks one on the device.
enum class Method : uint8_t {
  kFillHoles,
  kIndices,
  kWordsOrGeneral,
  kWords,
  kColumnByColumn,
  kGeneral,

  kMove,
  kMoveByCopy,
  kSlide,

  kRecordsOrGather,
  kGather,

  kSortOrScatter,
  kOnePass,
  kScatter,

  kHistogramOrPasses,
  kPasses,
};

inline constexpr std::array<std::string_view, 16> kMethodNames{"fill_holes",
                                                               "indices",
                                                               "words_or_general",
                                                               "words",
                                                               "column_by_column",
                                                               "general",
                                                               "move",
                                                               "move_by_copy",
                                                               "slide",
                                                               "records_or_gather",
                                                               "gather",
                                                               "sort_or_scatter",
                                                               "one_pass",
                                                               "scatter",
                                                               "histogram_or_passes",
                                                               "passes"};

inline std::string_view name_of(Method method) {
  return kMethodNames.at(static_cast<size_t>(method));
}

struct Choice {
  Method method;
  // By a test. However short the job, the device then takes the way that is meant for long ones.
  bool is_forced;
};

// A `forced` method is taken if it can run the job, however slowly.
struct Dispatcher {
  [[nodiscard]] Choice choose(const core::Job& job, const core::Selection& selection) const;
  [[nodiscard]] Choice choose(const core::Job& job, const core::Move& move) const;
  [[nodiscard]] Choice choose(const core::Job& job, const core::Gather& gather) const;
  [[nodiscard]] Choice choose(const core::Job& job, const core::Scatter& scatter) const;
  [[nodiscard]] Choice choose(const core::Job& job, const core::Split& split) const;

  Card card;
  std::optional<Method> forced;
};

// How the kernel for words learns which items are kept.
enum class PredicateKind : uint8_t {
  kByOtherTerms,  // An earlier launch must make a mask.
  kByComparison,  // On the items themselves, as the next two.
  kBySet,
  kByChange,
  kByMask,  // One test on a column of bits, or of scalars no wider than the items.
};

// For a job whose only column is of words.
PredicateKind predicate_of(const core::Job& job);

// Of the inputs of the job's columns.
int64_t row_bytes_of(const core::Job& job);

// A scatter into no more places than this is not worth a sort.
int64_t cached_places(const core::Job& job, const core::Scatter& scatter, const Card& card);

// Whether a gather can pack this column into records.
bool fits_records(const core::Job& job, const core::ColumnPair& column);

}  // namespace gpuemit::gpu
