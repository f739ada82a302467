// Offsets alone are a scan, which takes one pass where an expansion takes two.
#pragma once

#include "core/ops/expand.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

// offsets.cu
bool has_wide_offsets(const Launch& launch, const core::Expansion& expansion);
void launch_wide_offsets(const Launch& launch, const core::Expansion& expansion);

}  // namespace gpuemit::gpu
