// A split in any order into many parts whose keys are nearly sorted, as particles' cells are. Each
// part's rows are tallied, and each row then takes a place in its part by an atomic. That needs no
// passes. Sorting each part afterwards, for a stable split, takes longer than the passes do.
#pragma once

#include "cuda/split/row_sort.cuh"

namespace gpuemit::gpu {

// After the first count. If that has made a tally, this writes the order and the offsets. The
// sort's spare scratch has four bytes for each offset.
void order_by_histogram(const Launch& launch, const RowSort& sort, const Pass& first);

}  // namespace gpuemit::gpu
