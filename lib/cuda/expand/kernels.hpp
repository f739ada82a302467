// The kernels that expand.cu prefers to its own.
#pragma once

#include "core/ops/expand.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

// repeat.cu
bool repeats_in_two_passes(const Launch& launch, const core::Expansion& expansion);
void launch_repeat(const Launch& launch, const core::Expansion& expansion);

// offsets.cu
bool has_wide_offsets(const Launch& launch, const core::Expansion& expansion);
void launch_wide_offsets(const Launch& launch, const core::Expansion& expansion);

}  // namespace gpuemit::gpu
