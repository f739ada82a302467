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
    items[i * (workload.item_bytes / sizeof(Item))] = item_at<Item>(workload, i, column);
  }
}

__global__ void write_term(Workload workload, int term, uint32_t* items) {
  for (int64_t i = first_index(); i < workload.items; i += kStride)
    items[i] = term_at(workload, i, term);
}

__global__ void write_mask(Workload workload, int64_t bytes, uint8_t* mask) {
  for (int64_t i = first_index(); i < bytes; i += kStride) mask[i] = mask_byte_at(workload, i);
}

__global__ void write_bytes(uint64_t sequence, int64_t length, uint8_t* bytes) {
  for (int64_t i = first_index(); i < length; i += kStride) bytes[i] = random_at(sequence, i);
}

__global__ void write_counts(Counts counts, Integers output) {
  for (int64_t i = first_index(); i < counts.items; i += kStride)
    output.set(i, count_at(counts, i));
}

__global__ void write_indices(Indices shape, Integers output) {
  for (int64_t i = first_index(); i < shape.items; i += kStride) output.set(i, index_at(shape, i));
}

__global__ void write_copy(Integers from, int64_t length, Integers to) {
  for (int64_t i = first_index(); i < length; i += kStride) to.set(i, from[i]);
}

__global__ void write_picks(const uint32_t* offsets, int64_t picks, uint32_t* starts,
                            uint32_t* ends) {
  for (int64_t i = first_index(); i < picks; i += kStride) {
    const int64_t range = 2 * i + is_kept(i, 0.5);
    starts[i] = offsets[range];
    ends[i] = offsets[range + 1];
  }
}

template <class Word>
__global__ void sum_hashes(const Word* items, int words, int64_t length, Order order,
                           uint64_t* sum) {
  uint64_t own = 0;
  for (int64_t i = first_index(); i < length; i += kStride) {
    const Word* item = items + (order == Order::kReversed ? length - 1 - i : i) * words;
    uint64_t hash = 0;
    for (int k = 0; k < words; ++k) hash = random_at(0, hash + item[k]);
    own += random_at(0, hash + (order == Order::kAny ? 0 : i));
  }
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), own);
}

__global__ void sleep_kernel(int milliseconds) {
  const auto now = [] {
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  for (const uint64_t start = now(); now() - start < milliseconds * uint64_t{1000000};)
    __nanosleep(10000);
}

}  // namespace

void sleep_on_device(int milliseconds, cudaStream_t stream) {
  sleep_kernel<<<1, 1, 0, stream>>>(milliseconds);
}

void generate_items(const Workload& workload, int column, void* items, cudaStream_t stream) {
  if (is_record(workload.item_bytes)) {
    generate_bytes(kKeepSequence + 1 + column, workload.items * workload.item_bytes, items, stream);
    if (workload.item_bytes % 4 != 0) return;
  }
  with_item_type(is_record(workload.item_bytes) ? 4 : workload.item_bytes, [&](auto item) {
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

void generate_bytes(uint64_t sequence, int64_t length, void* bytes, cudaStream_t stream) {
  write_bytes<<<kBlocks, kThreads, 0, stream>>>(sequence, length, static_cast<uint8_t*>(bytes));
  check(cudaGetLastError());
}

void generate_counts(const Counts& counts, Integers output, cudaStream_t stream) {
  write_counts<<<kBlocks, kThreads, 0, stream>>>(counts, output);
  check(cudaGetLastError());
}

void generate_indices(const Indices& indices, Integers output, cudaStream_t stream) {
  write_indices<<<kBlocks, kThreads, 0, stream>>>(indices, output);
  check(cudaGetLastError());
}

void generate_term(const Workload& workload, int term, uint32_t* items, cudaStream_t stream) {
  write_term<<<kBlocks, kThreads, 0, stream>>>(workload, term, items);
  check(cudaGetLastError());
}

void copy_integers(Integers from, int64_t length, Integers to, cudaStream_t stream) {
  write_copy<<<kBlocks, kThreads, 0, stream>>>(from, length, to);
  check(cudaGetLastError());
}

void pick_ranges(const uint32_t* offsets, int64_t picks, uint32_t* starts, uint32_t* ends,
                 cudaStream_t stream) {
  write_picks<<<kBlocks, kThreads, 0, stream>>>(offsets, picks, starts, ends);
  check(cudaGetLastError());
}

void add_checksum(const void* items, int item_bytes, int64_t length, Order order, uint64_t* sum,
                  cudaStream_t stream) {
  with_item_type(std::min(item_bytes & -item_bytes, 8), [&](auto word) {
    sum_hashes<<<kBlocks, kThreads, 0, stream>>>(static_cast<const decltype(word)*>(items),
                                                 item_bytes / sizeof word, length, order, sum);
  });
  check(cudaGetLastError());
}

}  // namespace gpuemit::bench
