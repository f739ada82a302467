// Conditional writes. A block evaluates its tile's mask, and then writes the places that it keeps.
#include <array>

#include "core/comparison.hpp"
#include "cuda/tile_blender.cuh"
#include "cuda/tile_walk.cuh"

namespace gpuemit::gpu {
namespace {

// Smaller than for compaction: dense writes gain more from the narrower window of memory.
constexpr int kMostTileBytes = 128 << 10;

struct Parameters {
  Frame frame;
  Blend blend;
  Tiling tiling;
  int64_t capacity;  // The output's, which has no account when it is scratch.
};

template <Blended kBlended>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    blend_kernel(const __grid_constant__ Parameters with) {
  __shared__ TileMemory memory;
  const Frame& frame = with.frame;
  const Blend& blend = with.blend;
  constexpr bool kUnpacks = kBlended == Blended::kNextInLine;
  const bool too_few = kUnpacks && frame.carry->total > length_of(frame.accounts[blend.input]);
  TileWalk walk(frame, with.tiling, memory);
  while (!too_few && walk.next()) {
    int64_t source_first = walk.tile.first;
    if (kUnpacks) {
      source_first = walk.place(Order::kInput);
    } else {
      if (!frame.is_last && thread_index() == 0) walk.chain.add_to_total(walk.tile.count);
      __syncthreads();
    }
    if (kBlended != Blended::kItemOrOtherwise && walk.tile.count == 0) continue;
    const Target to =
        Target(frame.operands[blend.output].array, with.capacity).after(walk.tile.first);
    Array source = to.array;
    if (blend.input != kNoOperand) {
      source = frame.operands[blend.input].array;
    } else {
      source.data = const_cast<std::byte*>(constant_at(frame, blend.item));
    }
    TileBlender<kBlended>(walk.tile, to, source, source_first, constant_at(frame, blend.otherwise))
        .write(frame.byte_locks);
  }
  if (const auto ending = walk.chain.finish(); ending.is_last) {
    close(frame, too_few ? flaw_of(Argument::kInput, Cause::kTooFewItems) : 0,
          frame.is_last ? walk.opening.items : ending.totals[0]);
  }
}

void run(const Launch& launch, const Blend& blend, int64_t capacity, bool is_last) {
  // In the order of Blended.
  constexpr std::array kKernels{
      blend_kernel<Blended::kItem>, blend_kernel<Blended::kItemOrOtherwise>,
      blend_kernel<Blended::kSamePlace>, blend_kernel<Blended::kNextInLine>};
  const KernelShape kernel =
      shape_of(kKernels.at(static_cast<size_t>(blend.blended)), kTileThreads);
  const int resident = launch.device.resident_blocks(kernel);
  const Tiling tiling = Tiling::of(launch.job, resident, kMostTileBytes);
  const int64_t tiles = tiling.most_tiles(launch.job.bound);
  Parameters with{frame_of(launch, tiles), blend, tiling, capacity};
  with.frame.is_last = is_last;
  launch.device.launch(kernel, lesser<int64_t>(tiles, resident), with);
}

}  // namespace

Launch with_mask_in_scratch(const Launch& launch) {
  Job& job = launch.scratch.masked_job;
  job = launch.job;
  const auto mask = static_cast<int16_t>(job.operands.size());
  std::byte* bits = launch.scratch.mask.reserve(job.bound / 8 + 4);
  job.operands.push_back({{bits, 0, 0, 0, scalar_of(GPUEMIT_BIT)}, job.bound, false});
  job.constants = {1, 0, 0, 0};
  const Launch masked{launch.device, launch.scratch, job};
  run(masked, {Blended::kItemOrOtherwise, kNoOperand, mask, 0, kVectorBytes, false}, job.bound,
      false);

  job.constants = launch.job.constants;
  job.terms = {value_term(scalar_of(GPUEMIT_BIT), GPUEMIT_NE, 0)};
  job.terms[0].left = job.terms[0].right = mask;
  return {launch.device, launch.scratch, job, launch.signal};
}

// Two passes let unpack count before it writes, and keep a tile from reading an item that the tile
// before has written.
void blend(const Launch& launch, const Blend& blend) {
  const bool two_passes = blend.blended == Blended::kNextInLine || blend.reads_behind;
  run(two_passes ? with_mask_in_scratch(launch) : launch, blend,
      launch.job.accounts[blend.output].capacity, true);
}

}  // namespace gpuemit::gpu
