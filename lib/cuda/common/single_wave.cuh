// The prefix step for a short input, where latency is all that counts. Each block takes one tile,
// by ticket, since not all may be resident. The last tile's block commits the lengths while others
// store.
#pragma once

#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

// The scan needs a word for each block. Once a block has published its count, the last one may
// change the lengths, so the worker must not read them: one warp calls read_args() beforehand,
// to leave what is needed in shared memory. make_worker(items) gives a warp's worker, as for
// run_pipelined(), with no prefetch() and one kind of output. There may be several groups of
// `group_tiles` tiles, each a scan of its own over the same rows.
template <int kWarps, class Params, class ReadArgs, class MakeWorker>
__device__ void run_single_wave(const Params& job, bool in_place, ReadArgs read_args,
                                MakeWorker make_worker, uint32_t group_tiles = 0) {
  const Order order = in_place ? Order::kInPlace : Order::kInput;
  __shared__ uint32_t tile;
  __shared__ uint32_t tag;
  __shared__ int64_t items;
  __shared__ uint32_t counts[kWarps];
  __shared__ uint32_t lookback_sums[kWarps];
  const bool is_alone = gridDim.x == 1;  // Then it leaves the scan's memory as it is.
  if (thread_index() == 0 && is_alone) {
    tile = tag = 0;
  } else if (thread_index() == 0) {
    const GridScan scan(job.scan);
    tile = scan.claim_tile();
    tag = scan.tag();
  } else if (warp_index() == 1) {
    const InputStatus input_status = read_lengths(job);
    if (lane_index() == 0) items = input_status.items;
  } else if (warp_index() == 2) {
    read_args();
  }
  __syncthreads();

  const GridScan scan(job.scan, tag);
  auto worker = make_worker(items);
  worker.load(tile);
  const uint32_t mine = worker.count(0);
  if (lane_index() == 0) counts[warp_index()] = mine;
  __syncthreads();

  const PrefixAndTotal<uint32_t> count = sum_of_warps<kWarps>(counts);
  if (thread_index() == 0 && !is_alone) scan.publish(tile, count.total, order);
  worker.stage();
  const uint32_t first = group_tiles == 0 ? 0 : tile - tile % group_tiles;
  const auto lookback_sum =
      warp_sum<uint32_t>(scan.sum_counts(first, tile, order, scan.preload_counts(first, tile)));
  if (first != 0 && tile == gridDim.x - 1)
    scan.sum_counts(0, first, order, scan.preload_counts(0, first));
  if (lane_index() == 0) lookback_sums[warp_index()] = lookback_sum;
  __syncthreads();

  const uint32_t before = sum_of_warps<kWarps>(lookback_sums).total;
  const uint64_t offset = before + count.before;
  worker.store(&offset);
  const bool closes = tile == gridDim.x - 1 && warp_index() == kWarps - 1;
  if (closes) commit_lengths(job, 0, before + count.total, items - before - count.total);
  if (job.signal != nullptr || scan.wraps() ? scan.is_last_to_finish() : closes) {
    if (!is_alone) scan.advance();
    send_signal(job);
  }
}

}  // namespace gpuemit::gpu
