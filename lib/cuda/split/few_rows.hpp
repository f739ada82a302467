// A split of a few thousand rows, in one launch.
#pragma once

#include "core/ops/split.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

bool has_few_rows(const Launch& launch, const core::Split& split);
void split_few_rows(const Launch& launch, const core::Split& split);

}  // namespace gpuemit::gpu
