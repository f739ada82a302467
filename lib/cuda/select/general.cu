// Compaction under any condition, in one launch. A block evaluates its tile's mask first, and then
// reads only the input that is kept.
#include "cuda/common/copy_items.cuh"
#include "cuda/predicate/tile_walk.cuh"
#include "cuda/select/kernels.hpp"
#include "cuda/select/tile_compactor.cuh"

namespace gpuemit::gpu {
namespace {

// In place, a tile's items wait in a slot of scratch memory, which holds the largest item.
constexpr int64_t kSlotTileBytes = tuning::Indexed::kMaxWarpBytes;
constexpr int64_t kSlotBytes = kSlotTileBytes + 256;

// Each has a kernel of its own, since one for several would spill registers.
enum class Task : uint8_t { kIndices, kColumns, kColumnsInAnyOrder, kColumnsInPlace };

struct SelectParams {
  JobParams job;
  Selection selection;
  Tiling tiling;
  std::byte* slots;
  uint32_t progress;  // From this word of the scan, how many columns each tile has loaded.
  int ticket_shift;
  bool may_be_done;
  bool may_fault;
};

// The slot stands in for the output, at the same alignment.
__device__ Target slot_for(const SelectParams& params, Target output) {
  const int misalignment = misalignment_of(output.address());
  output.array.data =
      params.slots + blockIdx.x * kSlotBytes + (output.array.is_bits() ? 0 : misalignment);
  output.first = 0;
  return output;
}

// Says that this tile has loaded a column, and waits for the tiles whose items it will overwrite.
__device__ void await_loads(const SelectParams& params, const TileWalk& walk, int64_t offset,
                            uint64_t columns_loaded) {
  __syncthreads();
  if (thread_index() == 0) {
    walk.scan.publish(params.progress + walk.index, columns_loaded, Order::kInPlace);
    const auto first = static_cast<uint32_t>(offset >> walk.shift());
    for (uint32_t tile = first; walk.tile.count > 0 && tile < lesser(first + 2, walk.index);
         ++tile) {
      while (walk.scan.await(params.progress + tile) < columns_loaded) {
      }
    }
    __threadfence();
  }
  __syncthreads();
}

__device__ void write_indices(const SelectParams& params, const TileWalk& walk, int64_t offset) {
  const TileMask& tile = walk.tile;
  const Selection& selection = params.selection;
  const auto kept_up_to = [&tile](int64_t last) {
    return tile.rank(
        static_cast<int>(greater<int64_t>(lesser<int64_t>(last - tile.first, tile.items), -1)) + 1);
  };
  if (kept_up_to(selection.range.first - 1) > 0 || kept_up_to(selection.range.last) < tile.count) {
    if (thread_index() == 0) walk.scan.record(code_of(Argument::kOutput, Cause::kDoesNotFitType));
    __threadfence();
    return;
  }
  TileCompactor(tile, nullptr)
      .write_indices(selection.base, Target(params.job, selection.indices, offset));
}

// A partition's rejected items are one more column, under the opposite mask.
template <Task kTask>
__device__ void move_columns(const SelectParams& params, TileWalk& walk, TileCompactor& compactor,
                             int64_t offset) {
  constexpr bool kInPlace = kTask == Task::kColumnsInPlace;
  const JobParams& job = params.job;
  const bool partitions = kTask == Task::kColumns && params.selection.rejected != kNoOperand;
  for (int pass = 0; pass < (partitions ? 2 : 1); ++pass) {
    if (pass == 1) {
      __syncthreads();
      walk.tile.invert();
      compactor.forget();
      __syncthreads();
      offset = walk.tile.first - offset;
    }
    if (!kInPlace && walk.tile.count == 0) continue;
    for (int index = walk.group(); index < job.columns.size(); index += 1 << walk.groups()) {
      const ColumnPair column = job.columns[index];
      const Operand input = job.operands[column.input];
      const Target output(job, pass == 0 ? column.output : params.selection.rejected, offset);
      if constexpr (kInPlace) {
        const Target slot = slot_for(params, output);
        compactor.move(input, slot);
        await_loads(params, walk, offset, index + 1);
        copy_items(output, slot.array, walk.tile.count, thread_index(), kTileThreads,
                   job.byte_locks);
        __syncthreads();
      } else {
        compactor.move(input, output);
      }
    }
  }
}

template <Task kTask>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    general_kernel(const __grid_constant__ SelectParams params) {
  __shared__ TileMemory memory;
  await_earlier_launch();
  if (params.may_be_done && params.job.handoff->is_done) return;
  TileWalk walk(params.job, params.tiling, memory);
  const Order ordered = kTask == Task::kColumnsInPlace ? Order::kInPlace : Order::kInput;
  constexpr bool kInAnyOrder = kTask == Task::kColumnsInAnyOrder;
  while (kInAnyOrder ? walk.next(params.ticket_shift) : walk.next()) {
    TileCompactor compactor(walk.tile, params.job.byte_locks);
    const int64_t offset =
        walk.place(kInAnyOrder || params.selection.unordered ? Order::kAny : ordered, [&] {
          if constexpr (kTask != Task::kIndices) {
            const auto& columns = params.job.columns;
            const ColumnPair first = columns[lesser(walk.group(), columns.size() - 1)];
            compactor.anticipate(params.job.operands[first.input].array);
          }
        });
    if constexpr (kTask != Task::kIndices) {
      move_columns<kTask>(params, walk, compactor, offset);
    } else if (params.selection.indices != kNoOperand && walk.tile.count != 0) {
      write_indices(params, walk, offset);
    }
  }
  const auto result = walk.finish(kTask == Task::kIndices && params.may_fault);
  if (result.is_last)
    end_launch(params.job, result.carried, result.code, result.total, walk.items() - result.total);
}

}  // namespace

void launch_general(const Launch& launch, const Selection& selection, bool may_be_done) {
  const Job& job = launch.job;
  auto* function =
      selection.in_place ? general_kernel<Task::kColumnsInPlace> : general_kernel<Task::kColumns>;
  if (selection.unordered && selection.rejected == kNoOperand)
    function = general_kernel<Task::kColumnsInAnyOrder>;
  if (job.columns.empty()) function = general_kernel<Task::kIndices>;
  const KernelShape kernel = shape_of(function, kTileThreads);
  const int resident = launch.device.resident_blocks(kernel);
  // A partition reads its tile twice, the second time from cache if it is small.
  const bool small_tiles = selection.in_place || selection.rejected != kNoOperand;
  // In place, one block's columns may be what another's condition reads.
  const int64_t columns = selection.in_place ? 1 : std::ssize(job.columns);
  const Tiling tiling =
      Tiling::of(job, resident, small_tiles ? kSlotTileBytes : tuning::MaskTile::kMaxBytes,
                 widest_item(job), columns);
  const int64_t tiles = tiling.max_tiles(launch);
  const int64_t blocks = lesser<int64_t>(tiles, resident);
  std::byte* slots =
      selection.in_place
          ? launch.scratch.work.reserve(lesser<int64_t>(blocks + 1, resident) * kSlotBytes)
          : nullptr;
  const int ticket_shift =
      Tiling::of(job, resident, tuning::General::kShortTileBytes, widest_item(job)).most;
  launch_scan(launch, kernel, blocks,
              SelectParams{job_params(launch, selection.in_place ? 2 * tiles : tiles), selection,
                           tiling, slots, static_cast<uint32_t>(tiles), ticket_shift, may_be_done,
                           !selection.all_indices_fit(job.bound)});
}

}  // namespace gpuemit::gpu
