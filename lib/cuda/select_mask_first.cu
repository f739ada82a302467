// Compaction under any condition, in one launch. A block evaluates its tile's mask first, and then
// reads only the input that is kept.
#include "cuda/copy_items.cuh"
#include "cuda/kept_mover.cuh"
#include "cuda/tile_walk.cuh"

namespace gpuemit::gpu {
namespace {

// In place, a tile's items wait in a slot of scratch memory, which holds the largest item.
constexpr int64_t kSlotTileBytes = kMostItemBytes;
constexpr int64_t kSlotBytes = kSlotTileBytes + 256;
constexpr int64_t kDenseTileBytes = 64 << 10;  // Where any order will do.

// Each has a kernel of its own, since one for several would spill registers.
enum class Task : uint8_t { kIndices, kColumns, kColumnsInAnyOrder, kColumnsInPlace };

struct Parameters {
  Frame frame;
  Selection selection;
  Tiling tiling;
  std::byte* slots;
  uint32_t progress;  // From this word of the chain, how many columns each tile has loaded.
  int most_ticket_items;
  bool may_be_done;
};

// The slot stands in for the output, at the same alignment.
__device__ Target slot_for(const Parameters& with, Target output) {
  const int skew = skew_of(output.address());
  output.array.data = with.slots + blockIdx.x * kSlotBytes + (output.array.is_bits() ? 0 : skew);
  output.first = 0;
  return output;
}

// Says that this tile has loaded a column, and waits for the tiles whose items it will overwrite.
__device__ void await_loads(const Parameters& with, const TileWalk& walk, int64_t offset,
                            uint64_t columns_loaded) {
  __syncthreads();
  if (thread_index() == 0) {
    walk.chain.publish(with.progress + walk.index, columns_loaded, Order::kInPlace);
    const auto first = static_cast<uint32_t>(offset >> (__ffs(walk.tile_items) - 1));
    for (uint32_t tile = first; walk.tile.count > 0 && tile < lesser(first + 2, walk.index);
         ++tile) {
      while (walk.chain.await(with.progress + tile) < columns_loaded) {
      }
    }
    __threadfence();
  }
  __syncthreads();
}

__device__ void write_indices(const Parameters& with, const TileWalk& walk, int64_t offset) {
  const KeptTile& tile = walk.tile;
  const Selection& selection = with.selection;
  const auto kept_up_to = [&tile](int64_t last) {
    return tile.rank(
        static_cast<int>(greater<int64_t>(lesser<int64_t>(last - tile.first, tile.items), -1)) + 1);
  };
  if (kept_up_to(selection.fitting.first - 1) > 0 ||
      kept_up_to(selection.fitting.last) < tile.count) {
    if (thread_index() == 0) walk.chain.record(flaw_of(Argument::kOutput, Cause::kDoesNotFitType));
    return;
  }
  KeptMover(tile, nullptr)
      .write_indices(selection.base, Target(with.frame, selection.indices, offset));
}

// A partition's rejected items are one more column, under the opposite mask.
template <Task kTask>
__device__ void move_columns(const Parameters& with, TileWalk& walk, KeptMover& mover,
                             int64_t offset) {
  constexpr bool kInPlace = kTask == Task::kColumnsInPlace;
  const Frame& frame = with.frame;
  const bool partitions = kTask == Task::kColumns && with.selection.rejected != kNoOperand;
  for (int pass = 0; pass < (partitions ? 2 : 1); ++pass) {
    if (pass == 1) {
      __syncthreads();
      walk.tile.invert();
      mover.forget();
      __syncthreads();
      offset = walk.tile.first - offset;
    }
    if (!kInPlace && walk.tile.count == 0) continue;
    for (int index = 0; index < frame.columns.size(); ++index) {
      const ColumnPair column = frame.columns[index];
      const Array input = frame.operands[column.input].array;
      const Target output(frame, pass == 0 ? column.output : with.selection.rejected, offset);
      if constexpr (kInPlace) {
        const Target slot = slot_for(with, output);
        mover.move(input, slot);
        await_loads(with, walk, offset, index + 1);
        copy_items(output, slot.array, walk.tile.count, thread_index(), kTileThreads,
                   frame.byte_locks);
        __syncthreads();
      } else {
        mover.move(input, output);
      }
    }
  }
}

template <Task kTask>
__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    mask_first_kernel(const __grid_constant__ Parameters with) {
  __shared__ TileMemory memory;
  if (with.may_be_done && with.frame.carry->is_done) return;
  TileWalk walk(with.frame, with.tiling, memory);
  const Order ordered = kTask == Task::kColumnsInPlace ? Order::kInPlace : Order::kInput;
  constexpr bool kInAnyOrder = kTask == Task::kColumnsInAnyOrder;
  while (kInAnyOrder ? walk.next_in_any_order(with.most_ticket_items) : walk.next()) {
    KeptMover mover(walk.tile, with.frame.byte_locks);
    const int64_t offset =
        walk.place(kInAnyOrder || with.selection.unordered ? Order::kAny : ordered, [&] {
          if constexpr (kTask != Task::kIndices) {
            mover.anticipate(with.frame.operands[with.frame.columns[0].input].array);
          }
        });
    if constexpr (kTask != Task::kIndices) {
      move_columns<kTask>(with, walk, mover, offset);
    } else if (with.selection.indices != kNoOperand && walk.tile.count != 0) {
      write_indices(with, walk, offset);
    }
  }
  if (const auto ending = walk.chain.finish(); ending.is_last) {
    close(with.frame, ending.flaw, ending.totals[0], walk.opening.items - ending.totals[0]);
  }
}

}  // namespace

void select_mask_first(const Launch& launch, const Selection& selection,
                       const std::function<void()>& first_try) {
  const Job& job = launch.job;
  auto* function = selection.in_place ? mask_first_kernel<Task::kColumnsInPlace>
                                      : mask_first_kernel<Task::kColumns>;
  if (selection.unordered && selection.rejected == kNoOperand)
    function = mask_first_kernel<Task::kColumnsInAnyOrder>;
  if (job.columns.empty()) function = mask_first_kernel<Task::kIndices>;
  const KernelShape kernel = shape_of(function, kTileThreads);
  const int resident = launch.device.resident_blocks(kernel);
  // A partition reads its tile twice, the second time from cache if it is small.
  const bool small_tiles = selection.in_place || selection.rejected != kNoOperand;
  const Tiling tiling =
      Tiling::of(job, resident, small_tiles ? kSlotTileBytes : Tiling::kMostBytes);
  const int64_t tiles = tiling.most_tiles(job.bound);
  const int64_t blocks = lesser<int64_t>(tiles, resident);
  std::byte* slots =
      selection.in_place ? launch.scratch.work.reserve(blocks * kSlotBytes) : nullptr;
  const Frame frame = frame_of(launch, selection.in_place ? 2 * tiles : tiles);
  if (first_try) first_try();
  launch.device.launch(
      kernel, blocks,
      Parameters{frame, selection, tiling, slots, static_cast<uint32_t>(tiles),
                 Tiling::of(job, resident, kDenseTileBytes).most_items, first_try != nullptr});
}

}  // namespace gpuemit::gpu
