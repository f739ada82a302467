// Makes and compares data on the device, where it takes a millisecond.
#pragma once

#include "counts.hpp"
#include "gpu/cuda.hpp"

namespace gpuemit::bench {

enum class Order { kForward, kReversed, kAny };

// Integers of 1, 2, 4 or 8 bytes on the device, each from 0 to 2^32 - 1.
struct Integers {
  [[nodiscard]] GPUEMIT_HOST_DEVICE uint32_t operator[](size_t index) const {
    const std::byte* at = data + index * bytes;
    if (bytes == 1) return *reinterpret_cast<const uint8_t*>(at);
    if (bytes == 2) return *reinterpret_cast<const uint16_t*>(at);
    return *reinterpret_cast<const uint32_t*>(at);
  }

  GPUEMIT_HOST_DEVICE void set(size_t index, uint32_t value) const {
    if (bytes == 1) reinterpret_cast<uint8_t*>(data)[index] = value;
    if (bytes == 2) reinterpret_cast<uint16_t*>(data)[index] = value;
    if (bytes == 4) reinterpret_cast<uint32_t*>(data)[index] = value;
    if (bytes == 8) reinterpret_cast<uint64_t*>(data)[index] = value;
  }

  std::byte* data;
  int bytes;
};

inline Integers integers_of(const uint32_t* words) {
  return {reinterpret_cast<std::byte*>(const_cast<uint32_t*>(words)), sizeof *words};
}

// A record of whole words begins with the four-byte item that a comparison would test.
void generate_items(const Workload& workload, int column, void* items, cudaStream_t stream);
void generate_mask(const Workload& workload, void* mask, cudaStream_t stream);
// One of the columns of Test::kTerms.
void generate_term(const Workload& workload, int term, uint32_t* items, cudaStream_t stream);
void generate_bytes(uint64_t sequence, int64_t length, void* bytes, cudaStream_t stream);
void generate_counts(const Counts& counts, Integers output, cudaStream_t stream);
void generate_indices(const Indices& indices, Integers output, cudaStream_t stream);
void copy_integers(Integers from, int64_t length, Integers to, cudaStream_t stream);
// Picks one at random of each two neighbouring ranges, which `offsets` bound.
void pick_ranges(const uint32_t* offsets, int64_t picks, uint32_t* starts, uint32_t* ends,
                 cudaStream_t stream);

// One thread keeps the stream busy for about this long.
void sleep_on_device(int milliseconds, cudaStream_t stream);

// Sums a 64-bit hash of each item and, unless the order is kAny, its position in that order.
// Equal integers of any two types have the same hash.
void add_checksum(const void* items, int item_bytes, int64_t length, Order order, uint64_t* sum,
                  cudaStream_t stream);

}  // namespace gpuemit::bench
