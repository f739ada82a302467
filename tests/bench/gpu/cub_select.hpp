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

// Whether cub_select() is compiled for this condition and item size.
bool cub_selects(const Workload& workload);
void cub_select(CubSelection call, const void* input, void* output);
// 32-bit indices of a byte mask.
void cub_indices(CubSelection call, void* output);

// Whether the next two are compiled for it.
inline bool cub_partitions(const Workload& workload) {
  return (workload.item_bytes == 4 || workload.item_bytes == 8) &&
         (workload.test == Test::kBytes || workload.test == Test::kCompare);
}
void cub_select_in_place(CubSelection call, void* items);
// Rejected items follow the kept ones, in reverse order.
void cub_partition(CubSelection call, const void* input, void* output);
// Words below half of their threshold, the others below it, and the rest. It leaves two counts.
void cub_partition_in_three(CubSelection call, const uint32_t* input,
                            const std::array<uint32_t*, 3>& outputs);

// The columns of TPC-H's sixth query, as random words.
struct Sales {
  // Ranges that keep 1 in 7, 3 in 11 and 23 in 50, as the query's do.
  static constexpr uint32_t kFirstDate = UINT32_MAX / 7 * 2;
  static constexpr uint32_t kEndDate = UINT32_MAX / 7 * 3;
  static constexpr uint32_t kFirstDiscount = UINT32_MAX / 11 * 5;
  static constexpr uint32_t kEndDiscount = UINT32_MAX / 11 * 8;
  static constexpr uint32_t kEndQuantity = UINT32_MAX / 50 * 23;

  const uint32_t* date;
  const uint32_t* discount;
  const uint32_t* quantity;
  const uint32_t* price;
  int64_t rows;
};

void cub_select_sales(const Sales& sales, uint32_t* output, int32_t* count, void* scratch,
                      size_t scratch_bytes, cudaStream_t stream);

}  // namespace gpuemit::bench
