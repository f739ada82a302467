#include <cuda/atomic>

#include "gpu/data.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;
constexpr int kStride = kBlocks * kThreads;

__device__ int64_t first_index() { return blockIdx.x * kThreads + threadIdx.x; }

template <class Item>
__global__ void write_items(Workload workload, int column, Item* items) {
  for (int64_t i = first_index(); i < workload.items; i += kStride) {
    items[i] = item_at<Item>(i, workload.fraction, column);
  }
}

__global__ void write_mask(Workload workload, int64_t bytes, uint8_t* mask) {
  for (int64_t i = first_index(); i < bytes; i += kStride) mask[i] = mask_byte_at(workload, i);
}

template <class Item>
__global__ void sum_hashes(const Item* items, int64_t length, Order order, uint64_t* sum) {
  uint64_t own = 0;
  for (int64_t i = first_index(); i < length; i += kStride) {
    const Item item = items[order == Order::kReversed ? length - 1 - i : i];
    own += random_at(0, random_at(0, item) + (order == Order::kAny ? 0 : i));
  }
  cuda::atomic_ref<uint64_t, cuda::thread_scope_device>(*sum).fetch_add(own,
                                                                        cuda::memory_order_relaxed);
}

}  // namespace

void generate_items(const Workload& workload, int column, void* items, cudaStream_t stream) {
  with_item_type(workload.item_bytes, [&](auto item) {
    write_items<<<kBlocks, kThreads, 0, stream>>>(workload, column,
                                                  static_cast<decltype(item)*>(items));
  });
  check(cudaGetLastError());
}

void generate_mask(const Workload& workload, void* mask, cudaStream_t stream) {
  write_mask<<<kBlocks, kThreads, 0, stream>>>(workload, mask_bytes(workload),
                                               static_cast<uint8_t*>(mask));
  check(cudaGetLastError());
}

void add_checksum(const void* items, int item_bytes, int64_t length, Order order, uint64_t* sum,
                  cudaStream_t stream) {
  with_item_type(item_bytes, [&](auto item) {
    sum_hashes<<<kBlocks, kThreads, 0, stream>>>(static_cast<const decltype(item)*>(items), length,
                                                 order, sum);
  });
  check(cudaGetLastError());
}

}  // namespace gpuemit::bench
