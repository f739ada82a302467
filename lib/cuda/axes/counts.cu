// Counts of a condition along one axis, from its mask in scratch memory.
#include "core/integers.hpp"
#include "core/ops/axes.hpp"
#include "cuda/common/clerk.cuh"
#include "cuda/predicate/scratch_mask.cuh"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::AxisCounts;
constexpr int kThreads = kBlockThreads;

struct CountParams {
  // How many counts each thread makes. With several, there are too many to be shared.
  GPUEMIT_HOST_DEVICE int rounds_for(int64_t threads) const {
    return threads < 2 * Tuning::kRounds * busy_threads ? 1 : Tuning::kRounds;
  }

  JobParams job;
  AxisCounts counts;
  ScratchMask mask;
  // Where there are few counts, an earlier launch shares each between `slices` threads, and leaves
  // it in `sums`.
  int64_t slices;
  int64_t steps;
  int64_t longer_slices;  // These have one more step.
  unsigned long long* sums;
  // Threads for each plane. By warps, they are whole warps, and the last may have spare lanes.
  int64_t width;
  int64_t planes_a_round;
  int64_t columns_a_round;
  int64_t busy_threads;  // So many fill the card.
  bool is_last;
};

// Every `slices`-th step along the axis from item `first`, beginning with step `slice`.
__device__ int64_t count_slice(const CountParams& params, int64_t first, int64_t slice) {
  const Axis axis = params.counts.axis;
  if (axis.inner == 1) return params.mask.rank(first + axis.extent) - params.mask.rank(first);
  const int64_t steps = params.steps + (slice < params.longer_slices ? 1 : 0);
  int64_t count = 0;
  first += slice * axis.inner;
#pragma unroll 4
  for (int64_t step = 0; step < steps; ++step, first += params.slices * axis.inner)
    count += params.mask.keeps(first);
  return count;
}

// The same for a warp's neighbouring counts. A lane takes all their bits of a step, and adds them
// to counters of a byte.
__device__ int64_t count_slice_together(const CountParams& params, int64_t first, int64_t slice) {
  constexpr int kMaxRounds = 255;
  const Axis axis = params.counts.axis;
  const int64_t stride = params.slices * kWarpSize;
  const int64_t origin = first - lane_index();
  const int last_lane =
      31 - __clz(__ballot_sync(kFullMask, origin % axis.inner + lane_index() < axis.inner));
  int64_t count = 0;
  for (int64_t begin = slice * kWarpSize; begin < axis.extent; begin += kMaxRounds * stride) {
    const int64_t end = lesser(begin + kMaxRounds * stride, axis.extent);
    uint32_t counters[8]{};
#pragma unroll 4
    for (int64_t step = begin + lane_index(); step < end; step += stride) {
      const int64_t row = origin + step * axis.inner;
      const uint32_t bits = __funnelshift_r(params.mask.word(row >> 5),
                                            params.mask.word((row + last_lane) >> 5), row & 31);
#pragma unroll
      for (int k = 0; k < 8; ++k) counters[k] += bits >> k & 0x01010101;
    }
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      const uint32_t pair = warp_sum(counters[k % 8] >> k / 8 * 8 & 0x00ff00ff);
      if (lane_index() % 16 == k) count += pair >> (lane_index() & 16) & 0xffff;
    }
  }
  return count;
}

template <bool kByWarps>
__device__ void count_one(const CountParams& params, const Array& to, int64_t stored, int64_t slice,
                          int64_t plane, int64_t column) {
  const Axis axis = params.counts.axis;
  const int64_t first = plane * axis.plane() + column;
  int64_t count = 0;
  if (!params.is_last || params.slices == 1) {
    count =
        kByWarps ? count_slice_together(params, first, slice) : count_slice(params, first, slice);
  }
  const int64_t index = plane * axis.inner + column;
  if (column >= axis.inner || index >= stored) return;
  if (!params.is_last) {
    atomicAdd(params.sums + index, count);
  } else {
    store_integer(to, index, params.slices == 1 ? count : atomicExch(params.sums + index, 0));
  }
}

template <bool kByWarps>
__global__ void __launch_bounds__(kThreads)
    count_axis_kernel(const __grid_constant__ CountParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const InputStatus status = read_lengths(job);
  const int64_t items = status.items;
  const FaultCode code = params.counts.axis.check_length(items, Argument::kCondition);
  const int64_t total = code != 0 ? 0 : items / params.counts.axis.extent;
  const Target to(job, params.counts.counts, 0);
  const int64_t stored = to.fitting(total);
  const Axis axis = params.counts.axis;
  const int64_t threads = divide_up(stored, axis.inner) * params.width;
  const int64_t work = params.is_last ? threads : threads * params.slices;
  // Where counts are many, finding one's place would take longer than counting it.
  const int rounds = params.rounds_for(threads);
  for_each_tile(job, divide_up<uint64_t>(work, rounds * kThreads), [&](int64_t tile) {
    int64_t i = tile * rounds * kThreads + thread_index();
    const int64_t end = lesser(i + rounds * kThreads, work);
    const int64_t slice = i / threads;
    int64_t plane = (i - slice * threads) / params.width;
    int64_t column = i - slice * threads - plane * params.width;
#pragma unroll 1
    for (; i < end; i += kThreads) {
      count_one<kByWarps>(params, to.array, stored, slice, plane, column);
      column += params.columns_a_round;
      plane += params.planes_a_round + (column < params.width ? 0 : 1);
      if (column >= params.width) column -= params.width;
    }
  });
  finish_tiles(job, status.fault, code, total);
}

}  // namespace

void run(const Launch& launch, const AxisCounts& counts) {
  const Axis axis = counts.axis;
  const int64_t bound = launch.job.bound;
  const int64_t most = greater<int64_t>(bound / axis.extent, 1);
  const bool by_warps = axis.inner >= Tuning::kMinInnerForWarps && axis.extent >= kWarpSize;
  const int64_t width = by_warps ? round_up<int64_t>(axis.inner, kWarpSize) : axis.inner;
  const int64_t threads = divide_up(most, axis.inner) * width;
  const int64_t min_steps = by_warps ? Tuning::kMinWarpSteps : Tuning::kMinSteps;
  const int64_t busy_threads = int64_t{launch.device.card().multiprocessors} * 4 * kThreads;
  const int64_t slices =
      axis.inner == 1
          ? 1
          : greater<int64_t>(lesser(busy_threads / threads, axis.extent / min_steps), 1);
  const Launch masked = with_mask_in_scratch(launch, axis.inner == 1);
  CountParams params{job_params(masked),
                     counts,
                     ScratchMask::in(launch.scratch.mask, bound, axis.inner == 1),
                     slices,
                     axis.extent / slices,
                     axis.extent % slices,
                     nullptr,
                     width,
                     kThreads / width,
                     kThreads % width,
                     busy_threads,
                     true};
  auto* kernel = by_warps ? count_axis_kernel<true> : count_axis_kernel<false>;
  if (slices > 1) {
    params.sums = reinterpret_cast<unsigned long long*>(launch.scratch.zeros.reserve(most * 8));
    CountParams sharing = params;
    sharing.is_last = false;
    sharing.job.ending = Ending::kNothing;
    launch_tiles(launch, kernel, divide_up<int64_t>(threads * slices, kThreads), sharing);
  }
  launch_tiles(launch, kernel, divide_up<int64_t>(threads, params.rounds_for(threads) * kThreads),
               params);
}

}  // namespace gpuemit::gpu
