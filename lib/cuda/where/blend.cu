// Conditional writes. A block evaluates its tile's mask, and then writes the places that it keeps.
#include <array>

#include "cuda/predicate/tile_walk.cuh"
#include "cuda/where/kernels.hpp"
#include "cuda/where/tile_blender.cuh"

namespace gpuemit::gpu {
namespace {

struct BlendParams {
  JobParams job;
  Blend blend;
  Tiling tiling;
};

template <Blended kBlended>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    blend_kernel(const __grid_constant__ BlendParams params) {
  __shared__ TileMemory memory;
  const JobParams& job = params.job;
  const Blend& blend = params.blend;
  constexpr bool kUnpacks = kBlended == Blended::kNextInLine;
  const bool too_few = kUnpacks && job.handoff->total > length_of(job.args[blend.input]);
  TileWalk walk(job, params.tiling, memory);
  while (!too_few && walk.next()) {
    int64_t source_first = walk.tile.first;
    if (kUnpacks) {
      source_first = walk.place(Order::kInput);
    } else {
      __syncthreads();
    }
    if (!replaces(kBlended) && walk.tile.count == 0) continue;
    const Target to = Target(job, blend.output, 0, walk.tile.first);
    Array source = to.array;
    if (blend.input != kNoOperand) {
      source = job.operands[blend.input].array;
    } else {
      source.data = const_cast<std::byte*>(constant_at(job, blend.item));
    }
    Array otherwise =
        kBlended == Blended::kMerged ? job.operands[blend.other_input].array : to.array;
    if (kBlended == Blended::kItemOrOtherwise)
      otherwise.data = const_cast<std::byte*>(constant_at(job, blend.otherwise));
    TileBlender<kBlended>(walk.tile, to, source, source_first, otherwise).write(job.byte_locks);
  }
  if (const auto scan_result = walk.scan.finish(); scan_result.is_last) {
    finish_launch(job, too_few ? code_of(Argument::kInput, Cause::kTooFewItems) : 0,
                  walk.input_status.items);
  }
}

void launch_blend(const Launch& launch, const Blend& blend) {
  // In the order of Blended.
  constexpr std::array kKernels{blend_kernel<Blended::kItem>,
                                blend_kernel<Blended::kItemOrOtherwise>,
                                blend_kernel<Blended::kSamePlace>,
                                blend_kernel<Blended::kNextInLine>, blend_kernel<Blended::kMerged>};
  const KernelShape kernel =
      shape_of(kKernels.at(static_cast<size_t>(blend.blended)), kTileThreads);
  const int resident = launch.device.resident_blocks(kernel);
  const Tiling tiling = Tiling::of(launch.job, resident, tuning::Where::kMaxTileBytes);
  const int64_t tiles = tiling.max_tiles(launch.job.bound);
  launch.device.launch(kernel, lesser<int64_t>(tiles, resident),
                       BlendParams{job_params(launch, tiles), blend, tiling});
}

}  // namespace

// Two passes let unpack count before it writes, and keep a tile from reading an item that the tile
// before has written.
void run(const Launch& launch, const Blend& blend) {
  if (blend.blended == Blended::kNextInLine) {
    if (is_short_unpack(launch, blend)) return launch_short_unpack(launch, blend);
    return launch_blend(with_mask_in_scratch(launch), blend);
  }
  const Launch tested = blend.reads_behind ? with_mask_in_scratch(launch) : with_item_tests(launch);
  (can_blend_words(tested, blend) ? launch_blend_words : launch_blend)(tested, blend);
}

}  // namespace gpuemit::gpu
