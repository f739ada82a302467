#include "cuda/predicate/scratch_mask.cuh"
#include "cuda/predicate/tile_walk.cuh"

namespace gpuemit::gpu {
namespace {

struct MaskParams {
  JobParams job;
  Tiling tiling;
  ScratchMask mask;
};

template <Tests kTests>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    mask_kernel(const __grid_constant__ MaskParams params) {
  __shared__ TileMemory memory;
  await_earlier_launch();
  TileWalk walk(params.job, params.tiling, memory);
  while (walk.next<kTests>()) {
    int64_t before = 0;
    if (params.mask.ranks != nullptr) {
      before = walk.place(Order::kInput);
    } else {
      if (thread_index() == 0 && walk.is_one_wave()) {
        walk.scan.publish(walk.index, walk.tile.count, Order::kInput);
      } else if (thread_index() == 0) {
        walk.scan.add_to_total(walk.tile.count);
      }
      __syncthreads();
    }
    params.mask.store(walk.tile, before);
  }
  const auto result = walk.finish();
  if (!result.is_last) return;
  params.mask.close(walk.items(), result.total);
  end_launch(params.job, 0, 0, result.total);
}

}  // namespace

Launch with_mask_in_scratch(const Launch& launch, bool with_ranks) {
  if (launch.has_mask_in_scratch) return launch;
  int item_bytes = 1;
  for (const Term& term : launch.job.terms)
    item_bytes = greater<int>(item_bytes, term.scalar.bytes);
  const KernelShape kernel = shape_of(
      has_only_item_tests(launch.job) ? mask_kernel<Tests::kOfItems> : mask_kernel<Tests::kAll>,
      kTileThreads);
  const int resident = launch.device.resident_blocks(kernel);
  const Tiling tiling = Tiling::of(launch.job, resident, tuning::Where::kMaxTileBytes, item_bytes);
  const int64_t tiles = tiling.max_tiles(launch);
  MaskParams params{job_params(launch, tiles), tiling,
                    ScratchMask::in(launch.scratch.mask, launch.job.bound, with_ranks)};
  params.job.ending = Ending::kHandsOff;
  params.job.commit_waits = false;
  params.job.signal = nullptr;
  launch_scan(launch, kernel, tiles, params);

  Job& job = launch.scratch.masked_job;
  job = launch.job;
  ScratchMask::set_condition(job, static_cast<int16_t>(job.operands.size()));
  job.operands.push_back(params.mask.operand(job.bound));
  Launch masked = launch.with(job);
  masked.has_mask_in_scratch = true;
  return masked;
}

Launch with_item_tests(const Launch& launch) {
  return has_only_item_tests(launch.job) ? launch : with_mask_in_scratch(launch);
}

}  // namespace gpuemit::gpu
