// Compaction of one short column of words.
#include "cuda/one_tile_each.cuh"
#include "cuda/row_filter.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

// Small items take longer to pack, so they are spread over more warps.
GPUEMIT_ANYWHERE constexpr int rows_for(int item_bytes) { return item_bytes == 1 ? 4 : 8; }

template <class T, class Chooser, int kRows = rows_for(sizeof(T))>
__global__ void __launch_bounds__(kWarps* kLanes, 4)
    short_kernel(const __grid_constant__ Parameters with) {
  __shared__ uint4 stages[kWarps * kRows * kLanes];
  __shared__ Outputs outputs;
  run_one_tile_each<kWarps>(
      with.frame, with.order == Order::kInPlace, [&] { outputs.find(with); },
      [&](int64_t items) { return Filter<T, kRows, Chooser>(with, items, outputs, stages); });
}

}  // namespace

bool select_short(const Launch& launch, const Selection& selection) {
  // Each block adds up the counts of all before it.
  constexpr int64_t kMostBytes = 32 << 20;
  const Job& job = launch.job;
  if (!moves_one_column_of_words(job)) return false;
  const int item_bytes = job.operands[job.columns[0].input].array.item_bytes;
  const Chosen chosen = how_chosen(job);
  if (chosen == Chosen::kByOtherTerms || job.bound * item_bytes > kMostBytes) return false;
  const KernelShape kernel = kernel_of(item_bytes, chosen, [](auto zero, auto chooser) {
    return shape_of(short_kernel<decltype(zero), typename decltype(chooser)::type>,
                    kWarps * kLanes);
  });
  const int64_t tiles = most_tiles(job.bound * item_bytes, rows_for(item_bytes));
  launch.device.launch(kernel, tiles, Parameters::of(launch, selection, tiles));
  return true;
}

}  // namespace gpuemit::gpu
