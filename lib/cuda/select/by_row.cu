// Index lists, one for each row of a mask. A tile is some whole rows, or a piece of one.
#include "core/integers.hpp"
#include "core/ops/select.hpp"
#include "cuda/common/divider.cuh"
#include "cuda/predicate/tile_walk.cuh"

namespace gpuemit::gpu {
namespace {

struct ByRowParams {
  JobParams job;
  RowLists lists;
  int tile_items;
  uint32_t tiles_a_row;
};

// `before` is how many the tile's first row has kept in earlier tiles, and `skipped` their items.
__device__ void write_lists(const ByRowParams& params, const TileMask& tile, int64_t skipped,
                            int64_t before) {
  const RowLists& lists = params.lists;
  const auto row_items = static_cast<int>(lesser<int64_t>(lists.row_length, tile.items));
  const Divider by_row(row_items);
  const Array slots = params.job.operands[lists.slots].array;
  with_scalar_bits(slots.item_bytes, [&](auto zero) {
    using T = decltype(zero);
    T* to = reinterpret_cast<T*>(slots.data) + tile.first - skipped + before;
    const auto first = static_cast<T>(static_cast<uint64_t>(lists.base) + skipped);
    const auto list = [&](int position) {
      const int start = by_row.quotient(position) * row_items;
      to[start + tile.rank_within(position) - tile.rank_within(start)] = first + (position - start);
    };
    if (tile.count * tuning::General::kDenseOneIn < tile.items) {
      for (int word = thread_index(); word < tile.words(); word += kTileThreads) {
        for (uint32_t bits = tile.bits()[word]; bits != 0; bits &= bits - 1)
          list(word * 32 + __ffs(bits) - 1);
      }
      return;
    }
    const uint32_t lower_lanes = first_bits(lane_index());
    const bool is_one_row = row_items == tile.items;
#pragma unroll 4
    for (int word = warp_index(); word < tile.words(); word += kTileWarps) {
      const uint32_t bits = tile.bits()[word];
      const int position = word * 32 + lane_index();
      if ((bits & (lower_lanes + 1)) == 0) continue;
      if (is_one_row) {
        to[tile.ranks()[word] + __popc(bits & lower_lanes)] = first + position;
      } else {
        list(position);
      }
    }
  });

  if (skipped + tile.items < lists.row_length) return;
  const Target counts(params.job, lists.counts, tile.first / lists.row_length);
  for (int row = thread_index(); row < counts.fitting(tile.items / row_items);
       row += kTileThreads) {
    store_integer(counts.array, counts.first + row,
                  before + tile.rank((row + 1) * row_items) - tile.rank_within(row * row_items));
  }
}

__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    list_by_row_kernel(const __grid_constant__ ByRowParams params) {
  __shared__ TileMemory memory;
  await_earlier_launch();
  const int64_t row_length = params.lists.row_length;
  const Tiling unused{};
  TileWalk walk(params.job, unused, memory);
  const int64_t items = walk.items();
  const FaultCode code = params.lists.check_length(items);
  const int64_t group_items = greater<int64_t>(row_length, params.tile_items);
  while (code == 0) {
    walk.claim_tile();
    const uint32_t piece = walk.index % params.tiles_a_row;
    const int64_t group = walk.index / params.tiles_a_row * group_items;
    const int64_t skipped = int64_t{piece} * params.tile_items;
    const int64_t end = group + lesser(skipped + params.tile_items, group_items);
    if (!walk.take(group + skipped, lesser(end, items))) break;
    int64_t before = 0;
    if (params.tiles_a_row > 1) {
      before = walk.kept_since(walk.index - piece, Order::kInput);
    } else {
      __syncthreads();
    }
    if (thread_index() == 0) walk.scan.add_to_total(walk.tile.count);
    write_lists(params, walk.tile, skipped, before);
  }
  if (const auto scan_result = walk.scan.finish(); scan_result.is_last) {
    finish_launch(params.job, code, scan_result.totals[0], items / row_length);
  }
}

}  // namespace

void run(const Launch& call, const RowLists& lists) {
  const Launch launch = with_item_tests(call);
  const KernelShape kernel = shape_of(list_by_row_kernel, kTileThreads);
  const int64_t most = lesser(max_tile_items_for(launch.job), tuning::General::kMaxRowTileItems);
  const int64_t row_length = lesser(lists.row_length, launch.job.bound + 1);
  const int64_t rows_a_tile = greater<int64_t>(most / row_length, 1);
  const int64_t tile_items = lesser(rows_a_tile * row_length, most);
  const int64_t tiles_a_row = divide_up(row_length, tile_items);
  const int64_t tiles = divide_up(launch.job.bound / row_length, rows_a_tile) * tiles_a_row;
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       ByRowParams{job_params(launch, tiles), lists, static_cast<int>(tile_items),
                                   static_cast<uint32_t>(tiles_a_row)});
}

}  // namespace gpuemit::gpu
