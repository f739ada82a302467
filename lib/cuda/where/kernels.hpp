// The kernels for conditional writes that blend.cu prefers to its own. Their conditions have only
// item tests.
#pragma once

#include "core/ops/where.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

// For all but unpack.
bool can_blend_words(const Launch& launch, const core::Blend& blend);
void launch_blend_words(const Launch& launch, const core::Blend& blend);

bool is_short_unpack(const Launch& launch, const core::Blend& blend);
void launch_short_unpack(const Launch& launch, const core::Blend& blend);

}  // namespace gpuemit::gpu
