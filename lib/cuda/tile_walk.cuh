// Takes a block through the tiles of a condition: how large they are, and where their outputs go.
#pragma once

#include "cuda/condition_tile.cuh"

namespace gpuemit::gpu {

// Large tiles spread the cost of the prefix step, and small ones keep a short input on every
// multiprocessor. The device chooses, as only it may know the length.
struct Tiling {
  static constexpr int kLeastBytes = 32 << 10;
  static constexpr int kMostBytes = 1 << 20;
  static constexpr int kWaves = 2;

  // No tile has more than `most_bytes` of the job's widest operand.
  static Tiling of(const Job& job, int resident_blocks, int64_t most_bytes) {
    const int64_t item_bytes = greater(widest_item(job), 1);
    Tiling tiling{1, most_tile_items_for(job), resident_blocks * kWaves};
    while (tiling.most_items * item_bytes > most_bytes) tiling.most_items /= 2;
    while (tiling.least_items < tiling.most_items &&
           tiling.least_items * item_bytes < kLeastBytes) {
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

struct Idle {
  __device__ void operator()() const {}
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

  // Draws the next of the tiling's tiles, and evaluates the condition over it.
  __device__ bool next() {
    if (has_had_its_only(tile_items)) return false;
    draw();
    return take(int64_t{index} * tile_items, opening.items);
  }

  // The same where any order will do. A ticket stands for a short tile, whose size is a power of
  // two. After a dense tile a block draws just one, as memory is faster within a narrower window.
  __device__ bool next_in_any_order(int most_ticket_items) {
    const int ticket_items = lesser(most_ticket_items, tile_items);
    if (has_had_its_only(ticket_items)) return false;
    const int size = tile.count * 4 >= tile.items ? ticket_items : tile_items;
    draw(size >> (__ffs(ticket_items) - 1));
    const int64_t first = int64_t{index} * ticket_items;
    return take(first, lesser(first + size, opening.items));
  }

  // The last warp has the least to do in a sparse tile, so it draws while the others finish.
  __device__ void draw(uint32_t tickets = 1) {
    if (thread_index() == kTileThreads - 1) tile.memory.ticket = chain.draw(tickets);
    __syncthreads();
    index = tile.memory.ticket;
  }

  // Evaluates the tile that begins at `first`, unless that is not before `end`.
  __device__ bool take(int64_t first, int64_t end) {
    if (first >= end) return false;
    tile.first = first;
    tile.items = static_cast<int>(lesser<int64_t>(end - first, tile_items));
    evaluate(frame_, tile);
    return true;
  }

  // How many items the tiles from `first_tile` up to this one keep. It has a barrier, and calls
  // `meanwhile` before it waits for them.
  template <class Meanwhile = Idle>
  __device__ int64_t kept_since(uint32_t first_tile, Order order, Meanwhile meanwhile = {}) {
    if (summed_ <= first_tile) {
      summed_ = first_tile;
      sum_ = 0;
    }
    if (thread_index() == 0) chain.publish(index, tile.count, order);
    meanwhile();
    sum_ += block_sum(chain.share_of_counts(summed_, index, order, chain.glance(summed_, index)));
    summed_ = index;
    return sum_;
  }

  // How many kept items go before this tile's. The chain's total becomes the number kept.
  template <class Meanwhile = Idle>
  __device__ int64_t place(Order order, Meanwhile meanwhile = {}) {
    const bool leads = thread_index() == 0;
    if (order == Order::kAny) {
      meanwhile();
      return block_sum(leads && tile.count != 0 ? chain.add_to_total(tile.count) : 0);
    }
    const int64_t offset = kept_since(0, order, meanwhile);
    if (leads && tile.first + tile.items == opening.items) chain.add_to_total(offset + tile.count);
    return offset;
  }

  const TileChain chain;
  const Opening opening;
  KeptTile tile;
  const int tile_items;
  uint32_t index = 0;

 private:
  // With a block for every ticket, a second one could only be a blank.
  __device__ bool has_had_its_only(int ticket_items) const {
    return tile.items != 0 && int64_t{gridDim.x} * ticket_items >= opening.items;
  }

  __device__ int64_t block_sum(uint64_t value) const {
    value = warp_sum(value);
    if (lane_index() == 0) tile.memory.gaps[warp_index()] = value;
    __syncthreads();
    return static_cast<int64_t>(sum_of_warps<kTileWarps>(tile.memory.gaps).total);
  }

  const Frame& frame_;
  uint32_t summed_ = 0;
  int64_t sum_ = 0;
};

}  // namespace gpuemit::gpu
