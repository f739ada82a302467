// Compaction of one long column of words, of which much has to be read.
#include "cuda/row_filter.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

// Under about one in eighteen, the larger tiles of select_mask_first() are faster. Each thread
// tests one item, at the same scattered places in every block.
__device__ bool looks_sparse(const Choice& choice, int64_t items) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  const uint64_t seed = (thread_index() + 1) * kScatter;
  const uint64_t item = __umul64hi((seed ^ seed >> 32) * kScatter, items);
  bool is_kept = false;
  with_item_test(choice.tested, choice.term,
                 [&](auto keeps) { is_kept = items > 0 && keeps(item); });
  return __syncthreads_count(is_kept) < kWarps * kLanes / 18;
}

template <class T, class Chooser>
__global__ void __launch_bounds__(kWarps* kLanes, 2)
    one_pass_kernel(const __grid_constant__ Parameters with) {
  extern __shared__ uint4 stages[];
  __shared__ Outputs outputs;
  const TileChain chain(with.frame.chain);
  const Opening opening = open(with.frame);
  if constexpr (!Chooser::kTestsRows) {
    if (with.declines_if_sparse) {
      const bool declines = looks_sparse(with.choice, opening.items);
      if (blockIdx.x == 0 && thread_index() == 0) with.frame.carry->is_done = !declines;
      if (declines) return;
    }
  }
  if (warp_index() == 1) outputs.find(with);
  Filter<T, kLongRows, Chooser> filter(with, opening.items, outputs, stages);
  run_one_tile_late<kWarps>(chain, filter.tiles(), with.order, filter);
  if (const auto ending = chain.finish(); ending.is_last) {
    close(with.frame, 0, ending.totals[0], opening.items - ending.totals[0]);
  }
}

}  // namespace

bool select_in_one_pass(const Launch& launch, const Selection& selection) {
  // Below this, a second launch to make a mask costs more than it saves.
  constexpr int64_t kLeastBytesForMask = 4 << 20;
  // Up to this, a second launch for a sparse mask would cost a dense one too much.
  constexpr int64_t kMostBytesToTakeOn = 64 << 20;
  const Job& job = launch.job;
  if (!moves_one_column_of_words(job)) return false;
  const int item_bytes = job.operands[job.columns[0].input].array.item_bytes;
  const int64_t bytes = job.bound * item_bytes;
  const Chosen chosen = how_chosen(job);
  const bool reads_all = selection.in_place || selection.rejected != kNoOperand;
  if (chosen == Chosen::kByOtherTerms && !(reads_all && bytes >= kLeastBytesForMask)) return false;
  const KernelShape kernel = kernel_of(item_bytes, chosen, [](auto zero, auto chooser) {
    return shape_of(one_pass_kernel<decltype(zero), typename decltype(chooser)::type>,
                    kWarps * kLanes, tile_bytes(kLongRows));
  });
  const int resident = launch.device.resident_blocks(kernel);
  if (resident == 0) return false;

  const int64_t tiles = most_tiles(bytes, kLongRows);
  const bool is_mostly_items =
      item_bytes >= greater(2, 4 * job.operands[job.terms[0].left].array.item_bytes);
  const bool may_decline =
      chosen == Chosen::kByMask && !reads_all && is_mostly_items && bytes > kMostBytesToTakeOn;
  const Launch masked = chosen == Chosen::kByOtherTerms ? with_mask_in_scratch(launch) : launch;
  const auto run = [&] {
    Parameters with = Parameters::of(masked, selection, tiles);
    with.declines_if_sparse = may_decline;
    launch.device.launch(kernel, lesser<int64_t>(tiles, resident), with);
  };
  if (may_decline) {
    frame_of(launch, tiles);  // So that run() does not move the scratch under the other kernel.
    select_mask_first(launch, selection, std::cref(run));
  } else {
    run();
  }
  return true;
}

}  // namespace gpuemit::gpu
