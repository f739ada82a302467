// Carries out the method that is chosen for a compaction.
#include <algorithm>

#include "cuda/predicate/tests.hpp"
#include "cuda/select/kernels.hpp"

namespace gpuemit::gpu {
namespace {

// The columns of words go one by one, and then all others together.
void launch_column_by_column(const Launch& launch, const core::Selection& selection,
                             const Choice& choice) {
  const Launch masked = with_mask_in_scratch(launch);
  core::Job& job = launch.scratch.column_job;
  job = masked.job;
  const auto goes_alone = [&](const core::ColumnPair& column) {
    return is_one_unit(job.operands[column.input].array);
  };
  const auto& columns = masked.job.columns;
  const bool has_others = !std::ranges::all_of(columns, goes_alone);
  for (const core::ColumnPair& column : columns) {
    if (!goes_alone(column)) continue;
    job.columns = {column};
    const bool is_last = !has_others && &column == &columns.back();
    launch_words(is_last ? masked.with(job) : masked.step(job, masked.rows), selection, choice);
  }
  if (!has_others) return;
  job.columns = columns;
  std::erase_if(job.columns, goes_alone);
  launch_general(masked.with(job), selection);
}

}  // namespace

void run(const Launch& launch, const core::Selection& selection) {
  const Choice choice = launch.choose(selection);
  switch (choice.method) {
    case Method::kFillHoles:
      return launch.device.rehearse_and_run([&] { launch_fill_holes(launch); });
    case Method::kColumnByColumn:
      return launch.device.rehearse_and_run(
          [&] { launch_column_by_column(launch, selection, choice); });
    case Method::kIndices:
      return launch_indices(launch, selection, choice);
    case Method::kWordsOrGeneral:
      return launch.device.rehearse_and_run([&] {
        launch_words(launch, selection, choice);
        launch_general(launch, selection, /*may_be_done=*/true);
      });
    case Method::kWords: {
      const bool needs_mask = predicate_of(launch.job) == PredicateKind::kByOtherTerms;
      return launch_words(needs_mask ? with_mask_in_scratch(launch) : launch, selection, choice);
    }
    default:
      // Under the mask that it would need, another kernel may be quicker.
      if (!has_only_item_tests(launch.job)) return run(with_mask_in_scratch(launch), selection);
      return launch_general(launch, selection);
  }
}

void select_as_step(const Launch& masked, bool in_place) {
  if (masked.job.columns.empty()) return;
  Launch step = masked.step(masked.job, step_rows_of(masked));
  step.has_mask_in_scratch = true;
  run(step, core::Selection{.in_place = in_place});
}

}  // namespace gpuemit::gpu
