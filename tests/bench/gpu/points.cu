#include "gpu/points.hpp"
#include "workload.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kThreads = 256;

__device__ int64_t thread_of_grid() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }
uint32_t blocks_for(int64_t threads) { return detail::divide_up<int64_t>(threads, kThreads); }

__global__ void generate(Points points) {
  const int64_t i = thread_of_grid();
  for (int axis = 0; axis < 3 && i < points.items; ++axis) {
    points.axes[axis][i] = (random_at(kInputSequence, 3 * i + axis) >> 40) * 0x1p-24F;
  }
}

// Products are rounded, as a run-time kernel's are.
__device__ uint8_t is_within(float x, float y, float z) {
  return __fmul_rn(x, x) + __fmul_rn(y, y) + __fmul_rn(z, z) < kHalfWithinSquared;
}

__global__ void mask_by_fours(Points points, uchar4* mask) {
  const int64_t i = thread_of_grid();
  if (4 * i >= points.items) return;
  const auto four = [&](int axis) { return reinterpret_cast<const float4*>(points.axes[axis])[i]; };
  const float4 x = four(0), y = four(1), z = four(2);
  mask[i] = {is_within(x.x, y.x, z.x), is_within(x.y, y.y, z.y), is_within(x.z, y.z, z.z),
             is_within(x.w, y.w, z.w)};
}

}  // namespace

void generate_points(const Points& points) {
  generate<<<blocks_for(points.items), kThreads, 0, points.stream>>>(points);
}

void mask_points_within(const Points& points, void* mask) {
  mask_by_fours<<<blocks_for(points.items / 4), kThreads, 0, points.stream>>>(
      points, static_cast<uchar4*>(mask));
}

}  // namespace gpuemit::bench
