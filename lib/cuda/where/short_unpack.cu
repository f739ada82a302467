// A short unpack of words under one test. A first launch counts each tile's kept places, and in the
// second each block adds up those counts for itself.
#include "cuda/common/small_job.cuh"
#include "cuda/predicate/item_test.cuh"
#include "cuda/predicate/tests.hpp"
#include "cuda/where/kernels.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kSmallJobThreads;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kSteps = 16;
constexpr int kTileItems = kSteps * kThreads;

struct UnpackParams {
  SmallJob job;
  Term term;
  Array tested;
  Array input;
  Array output;
  int32_t input_arg;
  uint32_t* tile_counts;  // Null if the tiles are so few that each block counts them all.
};

// A warp's part of a tile, as a word of the mask for each step.
struct Part {
  __device__ Part(const UnpackParams& params, int tile, int items)
      : first(tile * kTileItems + warp_index() * kSteps * kWarpSize + lane_index()) {
    bool kept[kSteps] = {};
    if (first < items) {
      with_item_test(params.tested, params.term, [&](auto keeps) {
#pragma unroll
        for (int k = 0; k < kSteps; ++k) kept[k] = keeps(lesser(first + k * kWarpSize, items - 1));
      });
    }
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      words[k] = __ballot_sync(kFullMask, kept[k] && first + k * kWarpSize < items);
      count += __popc(words[k]);
    }
  }

  int first;  // This lane's.
  uint32_t words[kSteps];
  uint32_t count = 0;
};

__global__ void __launch_bounds__(kThreads, tuning::Small::kBlocks)
    count_tiles_kernel(const __grid_constant__ UnpackParams params) {
  __shared__ uint32_t counts[kWarps];
  await_earlier_launch();
  const Part part(params, blockIdx.x, static_cast<int>(read_lengths(params.job).items));
  if (lane_index() == 0) counts[warp_index()] = part.count;
  __syncthreads();
  const uint32_t total = sum_of_warps<kWarps>(counts).total;
  if (thread_index() == 0) params.tile_counts[blockIdx.x] = total;
}

template <class Word>
__device__ void spread(const Part& part, const Word* from, Word* to) {
  const auto is_kept = [&](int k) { return (part.words[k] >> lane_index() & 1) != 0; };
  Word loaded[kSteps];
#pragma unroll
  for (int k = 0; k < kSteps; ++k) {
    loaded[k] = is_kept(k) ? from[__popc(part.words[k] & first_bits(lane_index()))] : 0;
    from += __popc(part.words[k]);
  }
#pragma unroll
  for (int k = 0; k < kSteps; ++k) {
    if (is_kept(k)) to[part.first + k * kWarpSize] = loaded[k];
  }
}

__global__ void __launch_bounds__(kThreads, tuning::Where::kUnpackBlocks)
    unpack_kernel(const __grid_constant__ UnpackParams params) {
  __shared__ uint32_t sums[3][kWarps];
  const SmallJob& job = params.job;
  await_earlier_launch();
  const int64_t available = length_of(job.args[params.input_arg]);
  const auto items = static_cast<int>(read_lengths(job).items);
  uint32_t earlier = 0;
  uint32_t all = 0;
  const auto add = [&](uint32_t tile, uint32_t count) {
    all += count;
    earlier += tile < blockIdx.x ? count : 0;
  };
  const Part part(params, blockIdx.x, items);
  if (params.tile_counts == nullptr) {
    for (uint32_t tile = 0; tile < workers(); ++tile)
      add(tile, tile == blockIdx.x ? part.count : Part(params, tile, items).count);
  } else {
#pragma unroll 4
    for (uint32_t tile = threadIdx.x; tile < workers(); tile += kThreads)
      add(tile, params.tile_counts[tile]);
    earlier = warp_sum(earlier);
    all = warp_sum(all);
  }
  if (lane_index() == 0) {
    sums[0][warp_index()] = part.count;
    sums[1][warp_index()] = earlier;
    sums[2][warp_index()] = all;
  }
  __syncthreads();
  const bool too_few = sum_of_warps<kWarps>(sums[2]).total > available;
  const uint32_t before =
      sum_of_warps<kWarps>(sums[1]).total + sum_of_warps<kWarps>(sums[0]).before;
  // The fault of too few items would stop a block that had yet to read the lengths.
  const Arrival arrival(job.scan, job.commit_waits || job.known_items == kLengthOnDevice);
  if (!too_few) {
    with_scalar_bits(params.input.item_bytes, [&](auto zero) {
      using Word = decltype(zero);
      spread(part, reinterpret_cast<const Word*>(params.input.data) + before,
             reinterpret_cast<Word*>(params.output.data));
    });
  }
  if (arrival.is_last())
    commit_lengths(job, too_few ? code_of(Argument::kInput, Cause::kTooFewItems) : 0, items);
}

}  // namespace

bool is_short_unpack(const Launch& launch, const Blend& blend) {
  const Job& job = launch.job;
  return is_small_job(launch) && job.bound <= tuning::Where::kMaxShortUnpackItems &&
         job.terms.size() == 1 && has_only_item_tests(job) &&
         is_one_word(job.operands[blend.input].array) &&
         is_one_word(job.operands[blend.output].array);
}

void launch_short_unpack(const Launch& launch, const Blend& blend) {
  const Job& job = launch.job;
  const int64_t tiles = divide_up<int64_t>(job.bound, kTileItems);
  UnpackParams params{small_job(launch),
                      job.terms[0],
                      job.operands[job.terms[0].left].array,
                      job.operands[blend.input].array,
                      job.operands[blend.output].array,
                      blend.input,
                      nullptr};
  // A block must not count a tile that another may have written.
  const bool tests_output =
      params.tested.data < params.output.data + params.output.bytes_for(job.bound) &&
      params.output.data < params.tested.data + params.tested.bytes_for(job.bound);
  if (tiles > (tests_output ? 1 : tuning::Where::kMaxTilesCountedAgain)) {
    params.tile_counts = reinterpret_cast<uint32_t*>(launch.scratch.work.reserve(tiles * 4));
    launch.device.launch(shape_of(count_tiles_kernel, kThreads), tiles, params);
  }
  launch.device.launch(shape_of(unpack_kernel, kThreads).early(params.tile_counts != nullptr),
                       tiles + 1, params);
}

}  // namespace gpuemit::gpu
