// Conditional writes. A block evaluates its tile's mask, and then writes the places that it keeps.
#include <array>

#include "cuda/predicate/scratch_mask.cuh"
#include "cuda/predicate/tiling.cuh"
#include "cuda/where/tile_blender.cuh"

namespace gpuemit::gpu {
namespace {

struct BlendParams {
  JobParams job;
  Blend blend;
  Tiling tiling;
  ScratchMask mask;  // For an unpack.
};

template <Blended kBlended>
__device__ void write_tile(const BlendParams& params, const TileMask& tile, int64_t source_first) {
  const JobParams& job = params.job;
  const Blend& blend = params.blend;
  const Target to = Target(job, blend.output, 0, tile.first);
  Array source = to.array;
  if (blend.input != kNoOperand) {
    source = job.operands[blend.input].array;
  } else {
    source.data = const_cast<std::byte*>(constant_at(job, blend.item));
  }
  Array otherwise = kBlended == Blended::kMerged ? job.operands[blend.other_input].array : to.array;
  if (kBlended == Blended::kItemOrOtherwise)
    otherwise.data = const_cast<std::byte*>(constant_at(job, blend.otherwise));
  TileBlender<kBlended>(tile, to, source, source_first, otherwise).write(job.byte_locks);
}

template <Blended kBlended>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    blend_kernel(const __grid_constant__ BlendParams params) {
  __shared__ TileMemory memory;
  constexpr bool kUnpacks = kBlended == Blended::kNextInLine;
  const JobParams& job = params.job;
  TileMask tile{memory, 0, 0, 0};
  tile.clear_margins();
  await_earlier_launch();
  const InputStatus status = read_lengths(job);
  const bool too_few = kUnpacks && job.handoff->total > length_of(job.args[params.blend.input]);
  if (blockIdx.x == workers(job))
    return finish_tiles(job, status.fault,
                        too_few ? code_of(Argument::kInput, Cause::kTooFewItems) : 0, status.items);
  const int shift = params.tiling.shift_for(status.items);
  for_each_tile(job, too_few ? 0 : Tiling::tiles_of(status.items, shift), [&](int64_t index) {
    if (index != blockIdx.x) __syncthreads();
    tile.first = index << shift;
    tile.items = static_cast<int>(lesser(status.items - tile.first, int64_t{1} << shift));
    const int64_t source_first = kUnpacks ? params.mask.rank(tile.first) : tile.first;
    evaluate<Tests::kOfItems>(job, tile);
    __syncthreads();
    if (replaces(kBlended) || tile.count != 0) write_tile<kBlended>(params, tile, source_first);
  });
  if (job.commit_waits) await_blocks(job, workers(job));
}

void launch_blend(const Launch& launch, const Blend& blend, const ScratchMask& mask = {}) {
  // In the order of Blended.
  constexpr std::array kKernels{blend_kernel<Blended::kItem>,
                                blend_kernel<Blended::kItemOrOtherwise>,
                                blend_kernel<Blended::kSamePlace>,
                                blend_kernel<Blended::kNextInLine>, blend_kernel<Blended::kMerged>};
  const auto kernel = kKernels.at(static_cast<size_t>(blend.blended));
  const Tiling tiling =
      Tiling::of(launch.job, launch.device.resident_blocks(shape_of(kernel, kTileThreads)),
                 tuning::Where::kMaxTileBytes, widest_item(launch.job));
  launch_tiles(launch, kernel, tiling.max_tiles(launch),
               BlendParams{job_params(launch), blend, tiling, mask});
}

}  // namespace

// Two passes let unpack count before it writes, and keep a tile from reading an item that the tile
// before has written.
void run(const Launch& launch, const Blend& blend) {
  if (blend.blended != Blended::kNextInLine)
    return launch_blend(blend.reads_behind ? with_mask_in_scratch(launch) : with_item_tests(launch),
                        blend);
  const Launch masked = with_mask_in_scratch(launch, /*with_ranks=*/true);
  launch_blend(masked, blend, ScratchMask::in(launch.scratch.mask, launch.job.bound, true));
}

}  // namespace gpuemit::gpu
