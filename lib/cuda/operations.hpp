// The operations of the CUDA back end, each in a file of its own. core::Backend describes them.
#pragma once

#include <functional>

#include "core/generation.hpp"
#include "core/job.hpp"
#include "cuda/device.hpp"
#include "cuda/scratch.hpp"

namespace gpuemit::gpu {

// What an operation runs with.
struct Launch {
  Device& device;
  Scratch& scratch;
  const core::Job& job;
  // See Signal. Only for an operation whose last block to finish sends it.
  uint64_t* signal = nullptr;
};

// Throws if this GPU cannot run the library's kernels.
void probe_kernels(Device& device);

void settle(const Launch& launch, int64_t total);
void store_length(const Launch& launch, core::Fitting fitting);
void load_length(const Launch& launch);
void list_by_row(const Launch& launch, const core::RowLists& lists);
void copy_columns(const Launch& launch);
void emit(const Launch& launch, const core::Emission& emission);
void blend(const Launch& launch, const core::Blend& blend);
void fill(const Launch& launch, int64_t length);
void move(const Launch& launch, const core::Move& move);
void move_indexed(const Launch& launch, const core::Indexed& indexed);

// Evaluates the job's condition into the scratch's mask, and leaves the number kept in its carry.
// The job that comes back has that mask as its condition.
Launch with_mask_in_scratch(const Launch& launch);
void generate(const Launch& launch, const core::Generation& generation);

// `first_try` launches a kernel that may do the job instead, and says so in the carry. It is called
// when nothing is left that could fail.
void select_mask_first(const Launch& launch, const core::Selection& selection,
                       const std::function<void()>& first_try = {});
// These return false, having done nothing, for a job that they do not suit.
bool list_indices_in_one_pass(const Launch& launch, const core::Selection& selection);
bool select_short(const Launch& launch, const core::Selection& selection);
bool select_short_listed(const Launch& launch, const core::Selection& selection);
bool select_in_one_pass(const Launch& launch, const core::Selection& selection);

}  // namespace gpuemit::gpu
