// The kernels for one column, which moves prefer to those for any table.
#pragma once

#include "core/ops/move.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

// column.cu
bool can_move_column(const Launch& launch, bool overlaps);
void launch_column_fill(const Launch& launch, const core::Fill& fill);
void launch_column_move(const Launch& launch, const core::Move& move);

// indexed_words.cu
bool can_gather_words(const Launch& launch, const core::Gather& gather);
void launch_gather_words(const Launch& launch, const core::Gather& gather);
bool can_scatter_words(const Launch& launch, const core::Scatter& scatter);
void launch_scatter_words(const Launch& launch, const core::Scatter& scatter);

}  // namespace gpuemit::gpu
