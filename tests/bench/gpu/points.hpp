// Points in the unit cube, as three columns, and a mask of those near its corner.
#pragma once

#include "gpu/cuda.hpp"

namespace gpuemit::bench {

constexpr float kHalfWithinSquared = 0.9697F;

// `items` is a multiple of 4.
struct Points {
  float* axes[3];
  int64_t items;
  cudaStream_t stream;
};

void generate_points(const Points& points);
// A byte for each point.
void mask_points_within(const Points& points, void* mask);

}  // namespace gpuemit::bench
