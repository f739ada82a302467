#include "cuda/dispatch.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/ops/move.hpp"
#include "core/ops/select.hpp"
#include "core/ops/split.hpp"
#include "cuda/common/alignment.hpp"
#include "cuda/predicate/tests.hpp"

namespace gpuemit::gpu {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace)

constexpr int kSectorBytes = 32;

struct Option {
  Method method;
  bool can_run = true;   // The result would be right.
  bool is_quick = true;  // It beats the options after it.
};

// The last option takes all that the others leave.
Choice first_of(std::initializer_list<Option> options, std::optional<Method> forced) {
  for (const Option& option : options) {
    if (option.method == forced && option.can_run) return {option.method, true};
  }
  const auto* const chosen =
      std::find_if(options.begin(), options.end() - 1,
                   [](const Option& option) { return option.can_run && option.is_quick; });
  return {chosen->method, false};
}

const Array& array_in(const Job& job, int32_t operand) { return job.operands[operand].array; }

bool crosses_link(const Job& job) {
  return std::ranges::any_of(job.operands, &Operand::across_link);
}

}  // namespace

int64_t row_bytes_of(const Job& job) {
  int64_t bytes = 0;
  for (const ColumnPair& column : job.columns) bytes += array_in(job, column.input).item_bytes;
  return bytes;
}

bool fits_records(const Job& job, const ColumnPair& column) {
  return is_one_word(array_in(job, column.input)) && is_one_word(array_in(job, column.output));
}

int64_t cached_places(const Job& job, const Scatter& scatter, const Card& card) {
  // What is written at random, and less than a sector at a time.
  int64_t place_bytes = scatter.unordered ? 0 : sizeof(uint64_t);
  for (const ColumnPair& column : job.columns) {
    const int32_t bytes = array_in(job, column.output).item_bytes;
    if (bytes < kSectorBytes) place_bytes = greater<int64_t>(place_bytes, bytes);
  }
  return place_bytes == 0 ? kMaxItems : card.cache_bytes / place_bytes;
}

PredicateKind predicate_of(const Job& job) {
  if (job.terms.size() != 1) return PredicateKind::kByOtherTerms;
  const Term& term = job.terms[0];
  const Array& column = array_in(job, job.columns[0].input);
  const Array& tested = array_in(job, term.left);
  if (tested.stride == column.stride && tested.data >= column.data &&
      tested.data + tested.item_bytes <= column.data + column.item_bytes) {
    const bool is_whole = tested.item_bytes == column.item_bytes;
    if (term.test == Test::kRange && (is_whole || column.item_bytes == kVectorBytes))
      return PredicateKind::kByComparison;
    if (is_whole && (term.test == Test::kByteSet || term.test == Test::kAmong))
      return PredicateKind::kBySet;
    if (is_whole && term.with_previous) return PredicateKind::kByChange;
  }
  // Across the link to the host, it pays to read nothing that is not kept.
  const bool is_mask = !crosses_link(job) && has_only_item_tests(job) &&
                       tested.stride == tested.item_bytes && tested.item_bytes <= column.item_bytes;
  return is_mask ? PredicateKind::kByMask : PredicateKind::kByOtherTerms;
}

Choice Dispatcher::choose(const Job& job, const Selection& selection) const {
  const Term& term = job.terms[0];
  const Array& tested = array_in(job, term.left);
  const int64_t row_bytes = row_bytes_of(job);
  const int64_t bytes = job.bound * row_bytes;
  int64_t word_columns = 0;
  int64_t word_bytes = 0;
  for (const ColumnPair& column : job.columns) {
    if (!is_one_unit(array_in(job, column.input))) continue;
    ++word_columns;
    word_bytes += job.bound * array_in(job, column.input).item_bytes;
  }
  const bool is_of_words = job.columns.size() == 1 && word_columns == 1;
  const PredicateKind predicate = is_of_words ? predicate_of(job) : PredicateKind::kByOtherTerms;
  const bool reads_all = selection.in_place || selection.rejected != kNoOperand;
  const bool lists_byte_mask = selection.indices != kNoOperand && job.terms.size() == 1 &&
                               term.test == Test::kRange && tested.stride == 1 &&
                               array_in(job, selection.indices).item_bytes >= 4 &&
                               selection.all_indices_fit(job.bound);
  const bool may_skip =
      row_bytes >= greater(2, tuning::Words::kMinItemToMaskRatio * tested.item_bytes);
  return first_of(
      {{Method::kFillHoles, selection.fills_holes, bytes >= card.launch_bytes()},
       {Method::kIndices, lists_byte_mask},
       {Method::kWordsOrGeneral, predicate == PredicateKind::kByMask && !reads_all,
        may_skip && bytes > 2 * card.cached_bytes()},
       {Method::kWords, is_of_words,
        predicate != PredicateKind::kByOtherTerms || (reads_all && bytes >= card.launch_bytes())},
       {Method::kColumnByColumn, selection.in_place && word_columns > 0,
        word_bytes >= word_columns * 4 * card.launch_bytes()},
       {Method::kGeneral}},
      forced);
}

Choice Dispatcher::choose(const Job& job, const Move& move) const {
  const int64_t bytes = job.operands[0].array.bytes_for(job.bound);
  return first_of({{Method::kMove, !move.overlaps},
                   {Method::kMoveByCopy, move.overlaps, bytes <= 2 * card.launch_bytes()},
                   {Method::kSlide, move.overlaps}},
                  forced);
}

Choice Dispatcher::choose(const Job& job, const Gather& /*gather*/) const {
  const auto fits = [&job](const ColumnPair& column) { return fits_records(job, column); };
  const auto first = std::ranges::find_if(job.columns, fits);
  const auto columns = std::ranges::count_if(job.columns, fits);
  // A column that the cache holds is quicker to gather by itself.
  const bool is_quick = columns >= tuning::Indexed::kMinColumnsToPack &&
                        job.bound >= job.operands[first->input].bound / 2 &&
                        job.operands[first->input].bound * array_in(job, first->input).item_bytes >
                            card.cached_bytes() / 2;
  return first_of({{Method::kRecordsOrGather, columns > 0, is_quick}, {Method::kGather}}, forced);
}

Choice Dispatcher::choose(const Job& job, const Scatter& scatter) const {
  const int64_t places = job.operands[job.columns[0].output].bound;
  const bool sorts = places > cached_places(job, scatter, card) &&
                     job.bound >= places / tuning::Indexed::kSparseOneIn;
  // Past the cache, a random store costs twice as much as a random load, so several columns repay a
  // search for each place's row.
  const auto columns = std::ranges::count_if(job.columns, [&job](const ColumnPair& column) {
    return array_in(job, column.output).item_bytes < kSectorBytes;
  });
  const bool inverts = columns >= tuning::Indexed::kMinColumnsToPack && job.bound >= places / 2 &&
                       job.bound * row_bytes_of(job) > card.cached_bytes();
  return first_of({{Method::kSortOrScatter, places < kMaxParts && job.bound < UINT32_MAX, sorts},
                   {Method::kOnePass, scatter.unordered, !inverts},
                   {Method::kScatter}},
                  forced);
}

Choice Dispatcher::choose(const Job& job, const Split& split) const {
  const bool has_small_parts =
      split.parts <= job.bound && job.bound <= split.parts * tuning::Split::kMaxPartRows;
  const bool takes_passes = split.parts > 1 << tuning::Split::kMaxDigitBits;
  return first_of(
      {{Method::kHistogramOrPasses, split.unordered && takes_passes && job.bound < UINT32_MAX,
        has_small_parts && job.bound * 4 > card.launch_bytes()},
       {Method::kPasses}},
      forced);
}

}  // namespace gpuemit::gpu
