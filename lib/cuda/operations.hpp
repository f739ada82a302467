// The operations of the CUDA back end. Their descriptors in core/ops say what each must do.
#pragma once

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

// What an operation runs with.
struct Launch {
  Device& device;
  Scratch& scratch;
  const core::Job& job;
  // See Signal. Only for an operation whose last block to finish sends it.
  uint64_t* signal = nullptr;
  bool commits = true;  // If not, a later launch commits the lengths.
  bool has_mask_in_scratch = false;
};

// The scan's memory, with at least `words` words.
core::ScanMemory scan_of(const Launch& launch, int64_t words);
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
