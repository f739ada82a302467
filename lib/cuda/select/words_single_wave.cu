// Compaction of one short column of words.
#include "cuda/common/single_wave.cuh"
#include "cuda/select/word_compactor.cuh"

namespace gpuemit::gpu {
namespace {

GPUEMIT_HOST_DEVICE constexpr int thread_vectors_for(int item_bytes) {
  return item_bytes == 1 ? tuning::Words::kSingleWaveByteVectors
                         : tuning::Words::kSingleWaveVectors;
}

template <class T, class Predicate, int kVectorsPerThread = thread_vectors_for(sizeof(T))>
__global__ void __launch_bounds__(kWarps* kWarpSize, tuning::Words::kSingleWaveBlocks)
    words_single_wave_kernel(const __grid_constant__ WordsParams<NarrowJobParams> params) {
  __shared__ uint4 stages[kWarps * kVectorsPerThread * kWarpSize];
  __shared__ Outputs outputs;
  run_single_wave<kWarps>(
      params.job, params.order == Order::kInPlace, [&] { outputs.find(params); },
      [&](int64_t items) {
        return WordCompactor<T, kVectorsPerThread, Predicate>(params, items, outputs, stages);
      });
}

}  // namespace

void launch_words_single_wave(const Launch& launch, const Selection& selection,
                              PredicateKind predicate) {
  const Job& job = launch.job;
  const int item_bytes = job.operands[job.columns[0].input].array.item_bytes;
  const KernelShape kernel = kernel_of(item_bytes, predicate, [](auto zero, auto test) {
    return shape_of(words_single_wave_kernel<decltype(zero), typename decltype(test)::type>,
                    kWarps * kWarpSize);
  });
  const int64_t tiles = max_tiles(job.bound * item_bytes, thread_vectors_for(item_bytes));
  launch.device.launch(kernel, tiles, WordsParams<NarrowJobParams>::of(launch, selection, tiles));
}

}  // namespace gpuemit::gpu
