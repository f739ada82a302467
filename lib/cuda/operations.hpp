// The operations of the CUDA back end, each in a file of its own. core::Backend describes them.
#pragma once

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
};

// Throws if this GPU cannot run the library's kernels.
void probe_kernels(Device& device);

void settle(const Launch& launch, int64_t total);
void store_length(const Launch& launch, core::Fitting fitting);
void load_length(const Launch& launch);
void copy_columns(const Launch& launch);
void generate(const Launch& launch, const core::Generation& generation);

void select_mask_first(const Launch& launch, const core::Selection& selection);
// For a comparison on the data itself. Returns false, having done nothing, for any other job.
bool select_in_one_pass(const Launch& launch, const core::Selection& selection);

}  // namespace gpuemit::gpu
