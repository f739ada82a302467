// Makes and compares data on the device, where it takes a millisecond.
#pragma once

#include "gpu/cuda.hpp"
#include "workload.hpp"

namespace gpuemit::bench {

enum class Order { kForward, kReversed, kAny };

void generate_items(const Workload& workload, int column, void* items, cudaStream_t stream);
void generate_mask(const Workload& workload, void* mask, cudaStream_t stream);

// Sums a 64-bit hash of each item and, unless the order is kAny, its position in that order.
void add_checksum(const void* items, int item_bytes, int64_t length, Order order, uint64_t* sum,
                  cudaStream_t stream);

}  // namespace gpuemit::bench
