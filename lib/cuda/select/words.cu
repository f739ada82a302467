// Compaction of one column of words, of which much has to be read.
#include "cuda/select/word_compactor.cuh"

namespace gpuemit::gpu {
namespace {

// Each thread tests one item, at the same scattered places in every block.
__device__ bool looks_sparse(const PredicateInput& input, int64_t items, int below) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  const uint64_t seed = (thread_index() + 1) * kScatter;
  const uint64_t item = __umul64hi((seed ^ seed >> 32) * kScatter, items);
  bool is_kept = false;
  with_item_test(input.tested, input.term, [&](auto keeps) { is_kept = items > 0 && keeps(item); });
  return __syncthreads_count(is_kept) < below;
}

template <class T, class Predicate>
__global__ void __launch_bounds__(kBlockThreads, tuning::Words::kBlocks)
    words_kernel(const __grid_constant__ WordsParams params) {
  extern __shared__ uint4 stages[];
  __shared__ Outputs outputs;
  await_earlier_launch();
  const GridScan scan(params.job.scan);
  const int64_t items = read_lengths(params.job).items;
  if constexpr (!Predicate::kTestsItems) {
    if (params.declines_if_sparse) {
      const bool declines = looks_sparse(params.input, items,
                                         kBlockThreads * sizeof(T) / tuning::Words::kSparseBytes);
      if (blockIdx.x == 0 && thread_index() == 0) params.job.handoff->is_done = !declines;
      if (declines) return;
    }
  }
  if (warp_index() == kWarps - 1) outputs.find(params);
  params.tiling.run(params.job, scan, items, params.order, [&](auto vectors) {
    return WordCompactor<T, decltype(vectors)::value, Predicate>(params, items, outputs, stages);
  });
}

template <class T>
auto kernel_for(PredicateKind kind) {
  if constexpr (sizeof(T) < kVectorBytes) {
    if (kind == PredicateKind::kBySet) return words_kernel<T, BySet<T>>;
    if (kind == PredicateKind::kByChange) return words_kernel<T, ByChange<T>>;
  }
  return kind == PredicateKind::kByComparison ? words_kernel<T, ByComparison<T>>
                                              : words_kernel<T, ByMask<T>>;
}

}  // namespace

void launch_words(const Launch& launch, const Selection& selection, const Choice& choice) {
  const Job& job = launch.job;
  const ColumnPair column = job.columns[0];
  const int item_bytes = job.operands[column.input].array.item_bytes;
  const WordTiling tiling = WordTiling::of(
      launch, item_bytes, tile_bytes(kLongVectors) + 2 * kSmallTableBytes, choice.is_forced);
  KernelShape kernel{};
  with_unit(item_bytes, [&](auto zero) {
    kernel = shape_of(kernel_for<decltype(zero)>(predicate_of(job)), kBlockThreads,
                      tile_bytes(tiling.may_be_long ? kLongVectors : kShortVectors));
  });
  const Order ordered = selection.in_place ? Order::kInPlace : Order::kInput;
  launch_scan(launch, kernel, tiling.max_tiles,
              WordsParams{PredicateInput::of(job, column.input), column.output, selection.rejected,
                          selection.unordered ? Order::kAny : ordered,
                          choice.method == Method::kWordsOrGeneral, tiling,
                          job_params(launch, tiling.max_tiles)});
}

}  // namespace gpuemit::gpu
