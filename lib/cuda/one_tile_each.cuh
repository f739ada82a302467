// The prefix step for a short input, where latency is all that counts. Each block takes one tile,
// by ticket, since not all may be resident. The last tile's block closes the accounts while others
// store.
#pragma once

#include "cuda/frame.cuh"

namespace gpuemit::gpu {

// The chain needs a word for each block. Once a block has published its count, the last one may
// change the accounts, so the worker must not read them: one warp calls read_accounts() beforehand,
// to leave what is needed in shared memory. make_worker(items) gives a warp's worker, as for
// run_one_tile_late(), with no prefetch() and one kind of output.
template <int kWarps, class ReadAccounts, class MakeWorker>
__device__ void run_one_tile_each(const Frame& frame, bool in_place, ReadAccounts read_accounts,
                                  MakeWorker make_worker) {
  const Order order = in_place ? Order::kInPlace : Order::kInput;
  __shared__ uint32_t tile;
  __shared__ uint32_t tag;
  __shared__ int64_t items;
  __shared__ uint32_t counts[kWarps];
  __shared__ uint32_t gaps[kWarps];
  if (thread_index() == 0) {
    const TileChain chain(frame.chain);
    tile = chain.draw();
    tag = chain.tag();
  } else if (warp_index() == 1) {
    const Opening opening = open(frame);
    if (lane_index() == 0) items = opening.items;
  } else if (warp_index() == 2) {
    read_accounts();
  }
  __syncthreads();

  const TileChain chain(frame.chain, tag);
  auto worker = make_worker(items);
  worker.load(tile);
  const uint32_t mine = worker.count(0);
  if (lane_index() == 0) counts[warp_index()] = mine;
  __syncthreads();

  const Split<uint32_t> count = sum_of_warps<kWarps>(counts);
  if (thread_index() == 0) chain.publish(tile, count.total, order);
  worker.stage();
  const auto gap = warp_sum<uint32_t>(chain.share_of_counts(0, tile, order, chain.glance(0, tile)));
  if (lane_index() == 0) gaps[warp_index()] = gap;
  __syncthreads();

  const uint32_t before = sum_of_warps<kWarps>(gaps).total;
  const uint64_t offset = before + count.before;
  worker.store(&offset);
  const bool closes = tile == gridDim.x - 1 && warp_index() == kWarps - 1;
  if (closes) close_accounts(frame, 0, before + count.total, items - before - count.total);
  if (frame.signal != nullptr || chain.wraps() ? chain.is_last_to_finish() : closes) {
    chain.advance();
    send_signal(frame);
  }
}

}  // namespace gpuemit::gpu
