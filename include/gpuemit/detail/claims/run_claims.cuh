// The loop of a kernel whose blocks claim work, generate its outputs, find their place and store
// them.
#pragma once

#include "gpuemit/detail/claims/sources.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr uint32_t kNoRegion = ~0U;

// What a worker knows of its launch. A worker that pointed into itself could not stay in registers.
struct ClaimContext {
  const GeneratorParams& params;
  const GridScan& scan;
  const WorkClaim& claim;
  uint8_t* memory;   // The block's dynamic shared memory.
  uint32_t& region;  // The thread's, of SpillMemory.
  bool has_runs;     // A thread may take consecutive items as one.
};

// For a warp: stores the offsets of a step's runs, and moves `position` past their outputs.
template <class Run, class Count>
__device__ void store_offsets(const OffsetsTarget& offsets, const Run& run, Count count,
                              int64_t& position) {
  if (offsets.bytes == 0) return;
  const Count end = warp_inclusive_sum(count);
  if (run.opens) store_offset(offsets, run.item, position + (end - count));
  position += __shfl_sync(kFullMask, end, kWarpSize - 1);
}

// With kExpands, the generator runs for each (item, k). The worker has
//   first_steps(), steps_after(steps, totals)  how long a claim it would like;
//   needs_order(params)                      whether it cannot work in any order;
//   generate(source, begin, end, counts)     which gives the warp's count of each output;
//   count_at<Output>(step)                   which gives the thread's in one step of that;
//   store(source, begin, end, ...)           which writes the outputs;
//   release()                                which ends the claim.
template <bool kExpands, class Worker, class... Outputs, class Generator>
__device__ void run_claims(const GeneratorParams& params, const Generator& generator) {
  constexpr int kTotals = sizeof...(Outputs);
  extern __shared__ uint4 gpuemit_generator_memory[];
  __shared__ Beginning<kTotals> beginning;
  __shared__ ClaimScan<kTotals> claims;
  const GridScan scan(params.scan);
  if (thread_index() == 0) claims.start();
  beginning.read(params, scan);
  const bool has_offsets =
      ((Outputs::kMayHaveOffsets && params.outputs[Outputs::kIndex].offsets.bytes != 0) || ...);
  const auto source = [&] {
    if constexpr (kExpands) {
      return ResultSource<Generator>(params, scan, generator, beginning.items, has_offsets);
    } else {
      return ItemSource<Generator>(params, generator, beginning.items);
    }
  }();
  const WorkClaim& claim = claims.claim;
  uint32_t region = kNoRegion;
  Worker worker({params, scan, claim, reinterpret_cast<uint8_t*>(gpuemit_generator_memory), region,
                 !kExpands && !has_offsets});
  const bool is_ordered = params.order != Order::kAny || Worker::needs_order(params);

  // Claims shorten towards the end, so that all blocks finish together.
  const auto fair_steps = [&](int64_t claimed) {
    const int64_t left = lesser<int64_t>(greater<int64_t>(source.work() - claimed, 1), 1 << 30);
    return static_cast<int>(divide_up<uint32_t>(left, gridDim.x * kClaimThreads));
  };
  int steps = lesser(worker.first_steps(), fair_steps(0));
  for (bool has_work = int64_t{blockIdx.x} * kClaimThreads < source.work(); has_work;) {
    claims.take(params, is_ordered, steps);
    // Even a claim past the end is published, as a faulty count may give another block more work.
    const bool is_last = claim.first >= source.work();
    const int64_t begin = claim.first + uniform_warp_index() * claim.steps * kWarpSize;
    const int64_t end = lesser(begin + claim.steps * kWarpSize, source.work());
    uint64_t counts[kTotals];
    uint64_t totals[kTotals];
    int64_t positions[kTotals];
    source.prefetch(begin, end);
    worker.generate(source, begin, end, counts);
    claims.place(params, scan, is_ordered, has_offsets && !is_last, counts, totals, positions);
    if (is_last) break;
    has_work = claim.first + claim.steps * kClaimThreads < source.work();
    if (thread_index() == 0) {
      const int64_t claimed = claim.first + int64_t{gridDim.x} * claim.steps * kClaimThreads;
      steps = lesser(worker.steps_after(claim.steps, totals),
                     greater(fair_steps(claimed), divide_up(claim.steps, 2)));
    }
#pragma unroll
    for (int k = 0; k < kTotals; ++k) positions[k] += beginning.starts[k];
    if (((counts[Outputs::kIndex] != 0) || ...))
      worker.store(source, begin, end, counts, positions);
    worker.release();
    if (!has_offsets) continue;
    source.for_each_step(begin, end, 1, [&](int step, const auto& run) {
      (store_offsets(params.outputs[Outputs::kIndex].offsets, run,
                     worker.template count_at<Outputs>(step), positions[Outputs::kIndex]),
       ...);
    });
  }

  Running<Generator>::finish(generator, scan);
  auto result = scan.finish<kTotals>();
  if (!result.is_last) return;
  claims.close(*params.scan.control);
  source.close(result);
  commit_generator(params, beginning.items, beginning.starts, result);
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
