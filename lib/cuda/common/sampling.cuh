// A guess at whether indices or keys jump about, on which the speed of a method depends.
#pragma once

#include "core/places.hpp"
#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

// Limits for sample_of(), with which a test settles what it finds.
constexpr int64_t kAlwaysShuffled = -1;
constexpr int64_t kNeverShuffled = INT64_MAX;

struct Sample {
  bool is_shuffled;  // Most pairs are more than `near` apart.
  bool is_in_line;   // Nearly all pairs are about as far apart as their rows.
  bool is_hot;       // Some are less than `hot_span` apart, so such spans have very many rows.
};

// For a block. Each thread compares an index with a later one, at the same rows in every block.
__device__ inline Sample sample_of(const Array& indices, int64_t rows, int64_t near,
                                   uint32_t hot_span = 1) {
  if (rows == 0 || near == kAlwaysShuffled || near == kNeverShuffled)
    return {rows > 0 && near < 0, false, false};
  const int64_t apart = lesser<int64_t>(tuning::Indexed::kSampledRows, rows / 2);
  const int64_t row = (rows - apart) / blockDim.x * thread_index();
  const uint64_t step = load_key(indices, row + apart) - load_key(indices, row);
  const uint64_t distance = lesser(step, -step);
  return {2 * __syncthreads_count(distance > static_cast<uint64_t>(near)) > blockDim.x,
          __syncthreads_count(distance > 2 * static_cast<uint64_t>(apart)) <= 2,
          __syncthreads_count(distance < hot_span) > 2};
}

// Rows this near to each other are in the cache together, even as records.
inline int64_t near_rows(const Launch& launch, const Choice& choice) {
  return choice.is_forced ? kAlwaysShuffled
                          : launch.device.card().cached_bytes() / tuning::Indexed::kRecordBytes;
}

}  // namespace gpuemit::gpu
