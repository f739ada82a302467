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
};

// The worker has
//   kFirstSteps, steps_after(steps, totals)  how long a claim it would like;
//   needs_order(params)                      whether it cannot work in any order;
//   generate(source, begin, end, counts)     which gives the warp's count of each output;
//   store(source, begin, end, ...)           which writes them, and any offsets;
//   release()                                which ends the claim.
template <class Worker, class Source, class... Outputs, class Generator>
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
  const Source source(params, scan, generator, beginning.items, has_offsets);
  const WorkClaim& claim = claims.claim;
  uint32_t region = kNoRegion;
  Worker worker(
      {params, scan, claim, reinterpret_cast<uint8_t*>(gpuemit_generator_memory), region});
  const bool is_ordered = params.order != Order::kAny || Worker::needs_order(params);

  // Claims shorten towards the end, so that all blocks finish together.
  const auto fair_steps = [&](int64_t claimed) {
    const int64_t left = lesser<int64_t>(greater<int64_t>(source.work() - claimed, 1), 1 << 30);
    return static_cast<int>(divide_up<uint32_t>(left, gridDim.x * kClaimThreads));
  };
  int steps = lesser(Worker::kFirstSteps, fair_steps(0));
  for (bool has_work = int64_t{blockIdx.x} * kClaimThreads < source.work(); has_work;) {
    claims.take(params, is_ordered, steps);
    // Even a claim past the end is published, as a faulty count may give another block more work.
    const bool is_last = claim.first >= source.work();
    const int64_t begin = claim.first + uniform_warp_index() * claim.steps * kWarpSize;
    const int64_t end = lesser(begin + claim.steps * kWarpSize, source.work());
    uint64_t counts[kTotals];
    uint64_t totals[kTotals];
    int64_t positions[kTotals];
    worker.generate(source, begin, end, counts);
    claims.place(params, scan, is_ordered, has_offsets && !is_last, counts, totals, positions);
    if (is_last) break;
    has_work = claim.first + claim.steps * kClaimThreads < source.work();
    if (thread_index() == 0) {
      const int64_t claimed = claim.first + int64_t{gridDim.x} * claim.steps * kClaimThreads;
      steps = lesser(Worker::steps_after(claim.steps, totals),
                     greater(fair_steps(claimed), divide_up(claim.steps, 2)));
    }
#pragma unroll
    for (int k = 0; k < kTotals; ++k) positions[k] += beginning.starts[k];
    if (has_offsets || ((counts[Outputs::kIndex] != 0) || ...))
      worker.store(source, begin, end, counts, positions, has_offsets);
    worker.release();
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
