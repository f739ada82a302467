// The kernels that one would write by hand. They need well-aligned arrays.
#pragma once

#include "gpu/cuda.hpp"
#include "workload.hpp"

namespace gpuemit::bench {

// Ways to write where a mask is set. All but the first take 16 bytes a thread.
enum class Strategy {
  kIf,         // A thread for each item: `if (mask[i]) output[i] = value`.
  kSelective,  // Stores each kept item.
  kBlend,      // Reads the output, blends, and writes it back.
  kWhole,      // Writes every item, with zero where the mask is not set.
};

// Items have 1 or 4 bytes, and their number is a multiple of 16.
struct MaskedWrite {
  Workload workload;
  const void* mask;
  const void* input;  // Null to write `value`.
  uint32_t value;
  void* output;
};

void plain_write(Strategy strategy, const MaskedWrite& write, cudaStream_t stream);

// Writes the workload's mask of bits or bytes, by comparing 4-byte items with their threshold.
void plain_mask(const Workload& workload, const uint32_t* input, void* mask, cudaStream_t stream);

// The number of items is a multiple of 4.
void plain_merge(const uint32_t* kept, const uint32_t* otherwise, const uint8_t* mask,
                 int64_t items, uint32_t* output, cudaStream_t stream);

// An array (outer, extent, inner), in which the last index varies fastest.
struct Axis {
  [[nodiscard]] int64_t items() const { return int64_t{outer} * extent * inner; }

  uint32_t outer;
  uint32_t extent;
  uint32_t inner;
};

// A thread for each count, or a warp where a line's bytes lie side by side.
void plain_count_axis(Axis axis, const uint8_t* mask, uint32_t* counts, cudaStream_t stream);

// Points in the unit cube, as three columns. `items` is a multiple of 4.
struct Points {
  float* axes[3];
  int64_t items;
  cudaStream_t stream;
};

constexpr float kHalfWithinSquared = 0.9697F;

void generate_points(const Points& points);
// A byte for each point, which is set for those near the cube's corner.
void mask_points_within(const Points& points, void* mask);

}  // namespace gpuemit::bench
