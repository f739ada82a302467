// Takes a block through the tiles of a condition: how large they are, and where their outputs go.
#pragma once

#include "cuda/condition_tile.cuh"

namespace gpuemit::gpu {

// Large tiles spread the cost of the prefix step, and small ones keep a short input on every
// multiprocessor. The device chooses, as only it may know the length.
struct Tiling {
  // No tile has more than `most_bytes` of the job's widest operand.
  static Tiling of(const Job& job, int resident_blocks, int64_t most_bytes) {
    const int64_t item_bytes = greater(widest_item(job), 1);
    Tiling tiling{1, most_tile_items_for(job), resident_blocks * static_cast<int>(tune("T_WAVES", 4))};
    while (tiling.most_items * item_bytes > most_bytes) tiling.most_items /= 2;
    while (tiling.least_items < tiling.most_items && tiling.least_items * item_bytes < tune("T_LEAST", 32768)) {
      tiling.least_items *= 2;
    }
    return tiling;
  }

  __device__ int tile_items(int64_t items) const {
    int size = most_items;
    while (size > least_items && items < int64_t{size} * wanted_tiles) size /= 2;
    return size;
  }

  int64_t most_tiles(int64_t bound) const {
    return lesser(divide_up<int64_t>(bound, least_items),
                  greater<int64_t>(divide_up<int64_t>(bound, most_items), 2 * wanted_tiles));
  }

  int least_items;
  int most_items;
  int wanted_tiles;
};

class TileWalk {
 public:
  __device__ TileWalk(const Frame& frame, const Tiling& tiling, TileMemory& memory)
      : chain(frame.chain),
        opening(open(frame)),
        tile{memory, 0, 0, 0},
        tile_items(tiling.tile_items(opening.items)),
        frame_(frame) {
    tile.clear_margins();
  }

  // Draws the next tile and evaluates the condition over it.
  __device__ bool next() {
    // The last warp has the least to do in a sparse tile, so it draws while the others finish.
    if (thread_index() == kTileThreads - 1) tile.memory.ticket = chain.draw();
    __syncthreads();
    index = tile.memory.ticket;
    tile.first = int64_t{index} * tile_items;
    if (tile.first >= opening.items) return false;
    tile.items = static_cast<int>(lesser<int64_t>(opening.items - tile.first, tile_items));
    evaluate(frame_, tile);
    return true;
  }

  // How many kept items go before this tile's. The chain's total becomes the number kept.
  __device__ int64_t place(Order order) {
    uint64_t gap = 0;
    if (order == Order::kAny) {
      if (thread_index() == 0 && tile.count != 0) gap = chain.add_to_total(tile.count);
      offset_ = 0;
    } else {
      if (thread_index() == 0) chain.publish(index, tile.count, order);
      gap = chain.share_of_counts(summed_, index, order, chain.glance(summed_, index));
      summed_ = index;
    }
    gap = warp_sum(gap);
    if (lane_index() == 0) tile.memory.gaps[warp_index()] = gap;
    __syncthreads();
    offset_ += sum_of_warps<kTileWarps>(tile.memory.gaps).total;
    if (order != Order::kAny && thread_index() == 0 && tile.first + tile.items == opening.items) {
      chain.add_to_total(offset_ + tile.count);
    }
    return static_cast<int64_t>(offset_);
  }

  const TileChain chain;
  const Opening opening;
  KeptTile tile;
  const int tile_items;
  uint32_t index = 0;

 private:
  const Frame& frame_;
  uint32_t summed_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace gpuemit::gpu
