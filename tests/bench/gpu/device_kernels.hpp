// Kernels of the kind that a user writes, with the device headers and without.
#pragma once

#include "gpu/cuda.hpp"
#include "gpuemit.h"

namespace gpuemit::bench {

// Item i is emitted `counts[i]` times.
struct Repetition {
  const uint32_t* input;
  const uint32_t* counts;
  int64_t items;
  int64_t most;  // 3 or 16.
  bool tuned;    // The generator's loop is unrolled, and its arrays are prefetched.
  gpuemit_buffer output;
  gpuemit_buffer offsets;  // May be null.
};

void repeat_by_emit(const Repetition& work);

// Keeps the items below their threshold.
struct Filter {
  const uint32_t* input;
  int64_t items;
  cudaStream_t stream;
};

void filter_by_emit(const Filter& filter, gpuemit_buffer output);
void filter_by_atomics(const Filter& filter, uint32_t* tail, uint32_t* output);
void filter_by_collector(const Filter& filter, gpuemit_buffer output);
// Includes the merge.
void filter_by_shards(const Filter& filter, gpuemit_buffer slots, gpuemit_buffer tails,
                      gpuemit_buffer output);
void count_kept(const Filter& filter, uint32_t* counts);
void write_kept(const Filter& filter, const uint32_t* offsets, uint32_t* output);
void fill_slots(const Filter& filter, uint32_t* slots, uint8_t* counts);

// output[i] is the greatest of input[i - 1], input[i] and input[i + 1].
struct Dilation {
  const uint8_t* input;
  uint8_t* output;
  int64_t length;
  cudaStream_t stream;
};

void dilate_by_tiles(const Dilation& work);
void dilate_by_bytes(const Dilation& work);

}  // namespace gpuemit::bench
