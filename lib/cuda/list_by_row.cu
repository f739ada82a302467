// Index lists, one for each row of a mask. A tile is some whole rows, or a piece of one.
#include "core/scalar_jobs.hpp"
#include "cuda/divider.cuh"
#include "cuda/tile_walk.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kMostItemsATile = 32768;

struct Parameters {
  Frame frame;
  RowLists lists;
  int tile_items;
  uint32_t tiles_a_row;
};

// `before` is how many the tile's first row has kept in earlier tiles, and `skipped` their items.
__device__ void write_lists(const Parameters& with, const KeptTile& tile, int64_t skipped,
                            int64_t before) {
  const RowLists& lists = with.lists;
  const auto row_items = static_cast<int>(lesser<int64_t>(lists.row_length, tile.items));
  const Divider by_row(row_items);
  const Array slots = with.frame.operands[lists.slots].array;
  with_scalar_bits(slots.item_bytes, [&](auto zero) {
    using T = decltype(zero);
    T* to = reinterpret_cast<T*>(slots.data) + tile.first - skipped + before;
    for (int position = thread_index(); position < tile.items; position += kTileThreads) {
      if ((tile.bits_from(position) & 1) == 0) continue;
      const int start = by_row.quotient(position) * row_items;
      to[start + tile.rank_within(position) - tile.rank_within(start)] =
          static_cast<T>(static_cast<uint64_t>(lists.base) + skipped + position - start);
    }
  });

  if (skipped + tile.items < lists.row_length) return;
  const Target counts(with.frame, lists.counts, tile.first / lists.row_length);
  for (int row = thread_index(); row < counts.fitting(tile.items / row_items);
       row += kTileThreads) {
    store_integer(counts.array, counts.first + row,
                  before + tile.rank((row + 1) * row_items) - tile.rank_within(row * row_items));
  }
}

__global__ void __launch_bounds__(kTileThreads, kTileBlocks)
    list_by_row_kernel(const __grid_constant__ Parameters with) {
  __shared__ TileMemory memory;
  const int64_t row_length = with.lists.row_length;
  TileWalk walk(with.frame, {with.tile_items, with.tile_items, 0}, memory);
  const int64_t items = walk.opening.items;
  const Flaw flaw = with.lists.flaw_of_length(items);
  const int64_t group_items = greater<int64_t>(row_length, with.tile_items);
  while (flaw == 0) {
    walk.draw();
    const uint32_t piece = walk.index % with.tiles_a_row;
    const int64_t group = walk.index / with.tiles_a_row * group_items;
    const int64_t skipped = int64_t{piece} * with.tile_items;
    if (!walk.take(group + skipped, lesser(group + group_items, items))) break;
    const int64_t before = walk.kept_since(walk.index - piece, Order::kInput);
    if (thread_index() == 0) walk.chain.add_to_total(walk.tile.count);
    write_lists(with, walk.tile, skipped, before);
  }
  if (const auto ending = walk.chain.finish(); ending.is_last) {
    close(with.frame, flaw, ending.totals[0], items / row_length);
  }
}

}  // namespace

void list_by_row(const Launch& launch, const RowLists& lists) {
  const KernelShape kernel = shape_of(list_by_row_kernel, kTileThreads);
  const int64_t most = lesser(most_tile_items_for(launch.job), kMostItemsATile);
  const int64_t row_length = lesser(lists.row_length, launch.job.bound + 1);
  const int64_t rows_a_tile = greater<int64_t>(most / row_length, 1);
  const int64_t tile_items = lesser(rows_a_tile * row_length, most);
  const int64_t tiles_a_row = divide_up(row_length, tile_items);
  const int64_t tiles = divide_up(launch.job.bound / row_length, rows_a_tile) * tiles_a_row;
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       Parameters{frame_of(launch, tiles), lists, static_cast<int>(tile_items),
                                  static_cast<uint32_t>(tiles_a_row)});
}

}  // namespace gpuemit::gpu
