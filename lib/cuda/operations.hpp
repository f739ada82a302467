// The operations of the CUDA back end. Their descriptors in core/ops say what each must do.
#pragma once

#include <functional>
#include <optional>

#include "core/job.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/scratch.hpp"
#include "gpuemit/detail/abi/generator_params.hpp"

// Declared here, so that a change to one family compiles no other family's kernels.
namespace gpuemit::core {
struct SetLength;
struct StoreLength;
struct LoadLength;
struct ShareLength;
struct Selection;
struct RowLists;
struct Expansion;
struct Blend;
struct CopyColumns;
struct Fill;
struct Move;
struct AxisMove;
struct AxisCounts;
struct Linear;
struct Gather;
struct Scatter;
struct Split;
struct SegmentSelection;
struct RangeSelection;
struct Generation;
struct KernelRun;
struct OpenSink;
struct CloseSink;
struct Unwritten;
}  // namespace gpuemit::core

namespace gpuemit::gpu {

// What a launch does with the totals and the fault that it finds.
enum class Ending : uint8_t {
  kCommits,   // The outputs get their lengths.
  kHandsOff,  // To the next launch.
  kNothing,   // The host or another launch commits.
};

// What an operation runs with.
struct Launch {
  // The same for a job that is made from this one.
  [[nodiscard]] Launch with(const core::Job& other) const {
    return {device, scratch, other, signal, ending, rows, has_mask_in_scratch};
  }
  // A step is a whole operation that does some of another's work, and commits nothing.
  [[nodiscard]] Launch step(const core::Job& other, const int64_t* step_rows = nullptr) const {
    return {device, scratch, other, nullptr, Ending::kNothing, step_rows};
  }
  template <class Operation>
  [[nodiscard]] Choice choose(const Operation& operation) const {
    TestSettings& settings = device.test_settings;
    const Choice choice =
        Dispatcher{device.card(), settings.forced_method()}.choose(job, operation);
    settings.log(choice.method);
    return choice;
  }

  Device& device;
  Scratch& scratch;
  const core::Job& job;
  uint64_t* signal = nullptr;  // See Signal.
  Ending ending = Ending::kCommits;
  const int64_t* rows = nullptr;  // Unless null, an earlier launch has left the job's length here.
  bool has_mask_in_scratch = false;
};

// The scan's memory, with at least `words` words.
core::ScanMemory scan_of(const Launch& launch, int64_t words);
// Where a launch leaves the number of rows for a step; there is room for two.
int64_t* step_rows_of(const Launch& launch);
// Fills an empty list with the job's buffers.
void write_args(const Launch& launch, core::BufferArgList& args);

// Throws if this GPU cannot run the library's kernels.
void probe_kernels(Device& device);

// lengths.cu
void run(const Launch& launch, const core::SetLength& set);
void run(const Launch& launch, const core::StoreLength& store);
void run(const Launch& launch, const core::LoadLength& load);
void run(const Launch& launch, const core::ShareLength& share);
// select/
void run(const Launch& launch, const core::Selection& selection);
void run(const Launch& launch, const core::RowLists& lists);
void run(const Launch& launch, const core::SegmentSelection& selection);
void run(const Launch& launch, const core::RangeSelection& selection);
// split/
void run(const Launch& launch, const core::Split& split);
// expand/
void run(const Launch& launch, const core::Expansion& expansion);
// where/
void run(const Launch& launch, const core::Blend& blend);
// move/
void run(const Launch& launch, const core::CopyColumns& copy);
void run(const Launch& launch, const core::Fill& fill);
void run(const Launch& launch, const core::Move& move);
void run(const Launch& launch, const core::Linear& linear);
void run(const Launch& launch, const core::Gather& gather);
void run(const Launch& launch, const core::Scatter& scatter);
// Gathers each of the job's columns for which source_of(column) gives an array, as a step.
// With `drops_outside`, an index below `base` leaves its place as it is.
using SourceOf = std::function<std::optional<core::Array>(const core::ColumnPair&)>;
void gather_as_step(const Launch& launch, const int64_t* rows, const core::Operand& indices,
                    int64_t base, bool drops_outside, const SourceOf& source_of);
// For an operation that moves rows. Calls run_narrow() with the addresses of the job's wide items
// in their place, and then moves the items.
bool has_wide_items(const core::Job& job);
void run_by_address(const Launch& launch, bool in_place, core::Blend* blend,
                    const std::function<void(const Launch&)>& run_narrow);
void clear(Device& device, const core::Unwritten& part, cudaStream_t stream);
// axes/
void run(const Launch& launch, const core::AxisMove& move);
void run(const Launch& launch, const core::AxisCounts& counts);
// generator/
void run(const Launch& launch, const core::Generation& generation);
void run(const Launch& launch, const core::KernelRun& run);
void run(const Launch& launch, const core::OpenSink& open);
void run(const Launch& launch, const core::CloseSink& close);

// Evaluates the job's condition into the scratch's mask, and leaves the number kept in its handoff.
// The job that comes back has that mask as its condition.
Launch with_mask_in_scratch(const Launch& launch, bool with_ranks = false);
// The same, but only if the condition has a test that most kernels lack. See Tests.
Launch with_item_tests(const Launch& launch);

// The job that comes back has a plain copy of that operand.
Launch with_field_packed(const Launch& launch, int32_t operand);

}  // namespace gpuemit::gpu
