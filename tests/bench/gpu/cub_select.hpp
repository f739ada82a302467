// CUB's selections, behind plain functions so that each slow instantiation is compiled once.
#pragma once

#include "gpu/cuda.hpp"
#include "workload.hpp"

namespace gpuemit::bench {

// To be fair to CUB, everything is allocated beforehand and counts have 32 bits.
struct CubSelection {
  Workload workload;
  void* mask;
  void* scratch;
  size_t scratch_bytes;
  int32_t* count;
  cudaStream_t stream;
};

void cub_select(CubSelection call, const void* input, void* output);
// 32-bit indices of a byte mask.
void cub_indices(CubSelection call, void* output);

// These two take items of 4 or 8 bytes, and a byte mask or a comparison.
void cub_select_in_place(CubSelection call, void* items);
// Rejected items follow the kept ones, in reverse order.
void cub_partition(CubSelection call, const void* input, void* output);

}  // namespace gpuemit::bench
