#include "cuda/split/histogram.cuh"

#include "core/ops/expand.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kEach = 4;
constexpr int kTileRows = kEach * kBlockThreads;

struct HistogramParams {
  JobParams job;
  Split split;
  Array parts;
  uint32_t* tally;  // Zeros again, once every row has its slot.
  const uint32_t* starts;
  Array order;
  int64_t order_base;
  int64_t order_room;
};

__global__ void __launch_bounds__(kBlockThreads)
    list_rows_kernel(const __grid_constant__ HistogramParams params) {
  await_earlier_launch();
  if (!params.job.handoff->skips_passes) return;
  const int64_t rows = read_lengths(params.job).items;
  const auto no_part = static_cast<uint32_t>(params.split.parts);
  for_each_tile<Turns::kByTicket>(
      params.job, divide_up<uint64_t>(rows, kTileRows), [&](int64_t tile) {
        const int64_t first = tile * kTileRows + warp_index() * kEach * kWarpSize + lane_index();
        uint32_t parts[kEach];
        with_part(params.parts, [&](auto zero) {
          const auto* all = reinterpret_cast<const decltype(zero)*>(params.parts.data);
#pragma unroll
          for (int k = 0; k < kEach; ++k)
            parts[k] = first + k * kWarpSize < rows ? all[first + k * kWarpSize] : no_part;
        });
        uint32_t alike[kEach];
        uint32_t left[kEach];
        uint32_t ends[kEach];
#pragma unroll
        for (int k = 0; k < kEach; ++k) {
          alike[k] = __match_any_sync(kFullMask, parts[k]);
          const bool leads = parts[k] != no_part && alike[k] >> lane_index() == 1;
          left[k] = leads ? atomicSub(params.tally + parts[k], __popc(alike[k])) : 0;
          ends[k] = leads ? params.starts[parts[k] + 1] : 0;
        }
#pragma unroll
        for (int k = 0; k < kEach; ++k) {
          const uint32_t place = __shfl_sync(kFullMask, ends[k] - left[k], 31 - __clz(alike[k])) +
                                 __popc(alike[k] & first_bits(lane_index()));
          if (parts[k] != no_part && place < params.order_room)
            store_integer(params.order, place,
                          static_cast<uint64_t>(params.order_base) + first + k * kWarpSize);
        }
      });
  const Split& split = params.split;
  if (split.offsets.operand == kNoOperand) return;
  const Target to(params.job, split.offsets.operand, 0, 0);
  for (int64_t part = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
       part < to.fitting(split.parts + 1); part += int64_t{gridDim.x} * kBlockThreads)
    store_integer(to.array, part, static_cast<uint64_t>(split.base) + params.starts[part]);
}

}  // namespace

void order_by_histogram(const Launch& launch, const RowSort& sort, const Pass& first) {
  const int64_t parts = first.split.parts;
  auto* starts = reinterpret_cast<uint32_t*>(sort.spare());
  Job& scan = new_step_job(launch, parts);
  Expansion offsets;
  offsets.counts = add_array(scan, unsigned_array(first.tally, 4), parts, Role::kRead);
  offsets.offsets = {
      add_array(scan, unsigned_array(starts, 4), parts + 1, Role::kReplace), 0, {0, UINT32_MAX}};
  run(launch.step(scan), offsets);

  HistogramParams params{first.job, first.split,  first.parts,       first.tally,
                         starts,    sort.order(), sort.order_base(), sort.order_room()};
  params.job.ending = Ending::kNothing;
  launch_tiles(launch, list_rows_kernel, divide_up<int64_t>(launch.job.bound, kTileRows), params,
               Turns::kByTicket);
}

}  // namespace gpuemit::gpu
