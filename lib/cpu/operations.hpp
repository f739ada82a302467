// The work of each operation, between the opening and the closing of its accounts.
#pragma once

#include <array>
#include <cstdint>

#include "core/job.hpp"
#include "cpu/team.hpp"

namespace gpuemit::cpu {

// What an operation hands to close_accounts().
struct Outcome {
  std::array<int64_t, size_t{2} * core::kMostTotals> totals{};
  core::Flaw flaw = 0;
};

// `rows` is the length of the job's side-by-side operands.

Outcome select(Team& team, const core::Job& job, const core::Selection& selection, int64_t rows);
Outcome list_by_row(const Team& team, const core::Job& job, const core::RowLists& lists,
                    int64_t items);
Outcome copy_columns(Team& team, const core::Job& job, int64_t rows);
Outcome emit(Team& team, const core::Job& job, const core::Emission& emission, int64_t rows);
Outcome blend(Team& team, const core::Job& job, const core::Blend& blend, int64_t rows);
Outcome fill(const Team& team, const core::Job& job, int64_t length);
Outcome move(Team& team, const core::Job& job, const core::Move& move, int64_t rows);
Outcome move_indexed(const Team& team, const core::Job& job, const core::Indexed& indexed,
                     int64_t rows);

}  // namespace gpuemit::cpu
