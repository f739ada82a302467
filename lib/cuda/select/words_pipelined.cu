// Compaction of one long column of words, of which much has to be read.
#include "cuda/select/word_compactor.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreadVectors = tuning::Words::kPipelinedVectors;

// Each thread tests one item, at the same scattered places in every block.
__device__ bool looks_sparse(const PredicateInput& input, int64_t items) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  const uint64_t seed = (thread_index() + 1) * kScatter;
  const uint64_t item = __umul64hi((seed ^ seed >> 32) * kScatter, items);
  bool is_kept = false;
  with_item_test(input.tested, input.term, [&](auto keeps) { is_kept = items > 0 && keeps(item); });
  return __syncthreads_count(is_kept) < kWarps * kWarpSize / tuning::Words::kSparseOneIn;
}

template <class T, class Predicate>
__global__ void __launch_bounds__(kWarps* kWarpSize, tuning::Words::kPipelinedBlocks)
    words_pipelined_kernel(const __grid_constant__ WordsParams<JobParams> params) {
  extern __shared__ uint4 stages[];
  __shared__ Outputs outputs;
  const GridScan scan(params.job.scan);
  const InputStatus input_status = read_lengths(params.job);
  if constexpr (!Predicate::kTestsItems) {
    if (params.declines_if_sparse) {
      const bool declines = looks_sparse(params.input, input_status.items);
      if (blockIdx.x == 0 && thread_index() == 0) params.job.handoff->is_done = !declines;
      if (declines) return;
    }
  }
  if (warp_index() == 1) outputs.find(params);
  WordCompactor<T, kThreadVectors, Predicate> filter(params, input_status.items, outputs, stages);
  run_pipelined<kWarps>(scan, filter.tiles(), params.order, filter);
  if (const auto scan_result = scan.finish(); scan_result.is_last) {
    finish_launch(params.job, 0, scan_result.totals[0], input_status.items - scan_result.totals[0]);
  }
}

}  // namespace

void launch_words_pipelined(const Launch& launch, const Selection& selection,
                            PredicateKind predicate, bool may_decline) {
  const Job& job = launch.job;
  const int item_bytes = job.operands[job.columns[0].input].array.item_bytes;
  const KernelShape kernel = kernel_of(item_bytes, predicate, [](auto zero, auto test) {
    return shape_of(words_pipelined_kernel<decltype(zero), typename decltype(test)::type>,
                    kWarps * kWarpSize, tile_bytes(kThreadVectors));
  });
  const int64_t tiles = max_tiles(job.bound * item_bytes, kThreadVectors);
  auto params = WordsParams<JobParams>::of(launch, selection, tiles);
  params.declines_if_sparse = may_decline;
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       params);
}

}  // namespace gpuemit::gpu
