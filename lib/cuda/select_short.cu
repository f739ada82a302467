// Compaction of one short column of words, where latency is all that counts. Each block takes one
// small tile, and the last tile's block closes the accounts while the others store.
#include "cuda/row_filter.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

// All that a block reads from the accounts and the chain's control. Once it has published a count,
// the last block may change those.
struct Beginning {
  __device__ void find(const Parameters& with) {
    if (warp_index() == 0) {
      const TileChain chain(with.frame.chain);
      if (lane_index() != 0) return;
      tile = chain.draw();
      tag = chain.tag();
    } else if (warp_index() == 1) {
      const Opening opening = open(with.frame);
      if (lane_index() == 0) items = opening.items;
    } else if (thread_index() == 2 * kLanes) {
      outputs.find(with);
    }
  }

  uint32_t tile;
  uint32_t tag;
  int64_t items;
  Outputs outputs;
};

// Small items take longer to pack, so they are spread over more warps.
GPUEMIT_ANYWHERE constexpr int rows_for(int item_bytes) { return item_bytes == 1 ? 4 : 8; }

template <class T, class Chooser, int kRows = rows_for(sizeof(T))>
__global__ void __launch_bounds__(kWarps* kLanes, kRows == 4 ? 4 : 3)
    short_kernel(const __grid_constant__ Parameters with) {
  __shared__ uint4 stages[kWarps * kRows * kLanes];
  __shared__ Beginning begun;
  __shared__ uint32_t counts[kWarps];
  __shared__ uint32_t gaps[kWarps];
  begun.find(with);
  __syncthreads();

  const TileChain chain(with.frame.chain, begun.tag);
  const uint32_t tile = begun.tile;
  Filter<T, kRows, Chooser> filter(with, begun.items, begun.outputs, stages);
  filter.load(tile);
  const uint32_t mine = filter.count(0);
  if (lane_index() == 0) counts[warp_index()] = mine;
  __syncthreads();

  const Split<uint32_t> count = sum_of_warps<kWarps>(counts);
  if (thread_index() == 0) chain.publish(tile, count.total, with.order);
  filter.stage();
  const uint32_t gap =
      warp_sum<uint32_t>(chain.share_of_counts(0, tile, with.order, chain.glance(0, tile)));
  if (lane_index() == 0) gaps[warp_index()] = gap;
  __syncthreads();

  const uint32_t before = sum_of_warps<kWarps>(gaps).total;
  const uint64_t offset = before + count.before;
  filter.store(&offset);
  const bool closes = tile == gridDim.x - 1 && warp_index() == kWarps - 1;
  if (closes)
    close_accounts(with.frame, 0, before + count.total, begun.items - before - count.total);
  if (with.frame.signal != nullptr || chain.wraps() ? chain.is_last_to_finish() : closes) {
    chain.advance();
    send_signal(with.frame);
  }
}

}  // namespace

bool select_short(const Launch& launch, const Selection& selection) {
  // Each block adds up the counts of all before it.
  constexpr int64_t kMostBytes = 32 << 20;
  const Job& job = launch.job;
  if (!has_rows(job)) return false;
  const int item_bytes = job.operands[job.columns[0].input].array.item_bytes;
  const Chosen chosen = how_chosen(job);
  if (chosen == Chosen::kOtherwise || job.bound * item_bytes > kMostBytes) return false;
  const KernelShape kernel = kernel_of(item_bytes, chosen, [](auto zero, auto chooser) {
    return shape_of(short_kernel<decltype(zero), typename decltype(chooser)::type>,
                    kWarps * kLanes);
  });
  const int64_t tiles = most_tiles(job.bound * item_bytes, rows_for(item_bytes));
  launch.device.launch(kernel, tiles, Parameters::of(launch, selection, tiles));
  return true;
}

}  // namespace gpuemit::gpu
