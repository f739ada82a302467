// The work of each operation, between read_lengths() and commit_lengths().
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "core/job.hpp"
#include "core/operation.hpp"
#include "cpu/runtime/team.hpp"

namespace gpuemit::cpu {

// What an operation hands to commit_lengths().
struct Outcome {
  std::array<int64_t, size_t{2} * core::kMaxTotals> totals{};
  core::FaultCode code = 0;
};

// `rows` is the length of the job's same-length operands.

// lengths.cpp
Outcome run(const Team& team, const core::Job& job, const core::SetLength& set, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::StoreLength& store, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::LoadLength& load, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::ShareLength& share, int64_t rows);
// select/
Outcome run(Team& team, const core::Job& job, const core::Selection& selection, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::RowLists& lists, int64_t items);
Outcome run(Team& team, const core::Job& job, const core::SegmentSelection& selection,
            int64_t rows);
Outcome run(Team& team, const core::Job& job, const core::RangeSelection& selection,
            int64_t ranges);
// expand/
Outcome run(Team& team, const core::Job& job, const core::Expansion& expansion, int64_t rows);
// where/
Outcome run(Team& team, const core::Job& job, const core::Blend& blend, int64_t rows);
// move/
Outcome run(Team& team, const core::Job& job, const core::CopyColumns& copy, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::Fill& fill, int64_t rows);
Outcome run(Team& team, const core::Job& job, const core::Move& move, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::Linear& linear, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::Gather& gather, int64_t rows);
Outcome run(const Team& team, const core::Job& job, const core::Scatter& scatter, int64_t rows);
// axes/
Outcome run(Team& team, const core::Job& job, const core::AxisMove& move, int64_t rows);
Outcome run(Team& team, const core::Job& job, const core::AxisCounts& counts, int64_t rows);
// split/
Outcome run(Team& team, const core::Job& job, const core::Split& split, int64_t rows);
// generator/
Outcome run(const Team& team, const core::Job& job, const core::KernelRun& run, int64_t rows);

[[noreturn]] void refuse_device_code();

template <class Operation>
requires std::same_as<Operation, core::Generation> || std::same_as<Operation, core::OpenSink> ||
    std::same_as<Operation, core::CloseSink>
        Outcome run(const Team& /*team*/, const core::Job& /*job*/, const Operation& /*operation*/,
                    int64_t /*rows*/) {
  refuse_device_code();
}

}  // namespace gpuemit::cpu
