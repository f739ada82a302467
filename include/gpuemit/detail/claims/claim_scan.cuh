// How blocks that choose how much work they take at a time use the grid's scan.
//
// A claim is some steps of kClaimThreads units. Claims are numbered in the order of their work, and
// each takes the place of a tile. Their number may not be known at the launch, so the scan's words
// are used in laps, and the last claim of a lap clears them once all the others have their places.
#pragma once

#include "gpuemit/detail/generator_plan.hpp"
#include "gpuemit/detail/grid_scan.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kClaimWarps = kClaimThreads / kWarpSize;
constexpr int kClaimPlaceBits = 42;  // ScanControl::claims has the next number above these.

// It lies in a block's shared memory.
struct WorkClaim {
  __device__ uint32_t word_of(const GeneratorParams& params, int output, uint32_t other) const {
    return kFirstClaimWord + output * params.lap_words + other;
  }

  int64_t first;  // In units of work.
  int steps;
  uint32_t number;  // Within the lap.
  uint32_t lap;
  uint32_t summed;  // The block knows the counts of all claims before this one.
};

// It lies in a block's shared memory.
template <int kTotals>
class ClaimScan {
 public:
  // For thread 0, before anything else.
  __device__ void start() {
    claim.first = claim.lap = claim.summed = 0;
    for (uint64_t& sum : known_) sum = 0;
  }

  // For all threads. The claim is taken only when the whole block is ready to begin it, as all
  // later ones wait for its counts. Thread 0's `steps` counts.
  __device__ void take(const GeneratorParams& params, bool is_ordered, int steps) {
    __syncthreads();
    if (thread_index() == 0) {
      ScanControl& control = *params.scan.control;
      const uint64_t ticket = atomicAdd(&control.claims, uint64_t{1} << kClaimPlaceBits | steps);
      const auto number = static_cast<uint32_t>(ticket >> kClaimPlaceBits);
      const int64_t first =
          static_cast<int64_t>(ticket % (uint64_t{1} << kClaimPlaceBits)) * kClaimThreads;
      // The laps' numbers wrap round, but no lap has this much work.
      const bool is_far =
          first - claim.first >= int64_t{kLapClaims} * kMaxClaimSteps * kClaimThreads;
      claim.first = first;
      claim.steps = steps;
      claim.number = number % kLapClaims;
      if (is_ordered && (is_far || number / kLapClaims != claim.lap))
        begin_lap(params, number / kLapClaims);
    }
    __syncthreads();
  }

  // For all threads, with their warp's counts. It gives the block's `totals`; and the warp's
  // `positions`, if there is any count or `needs_position` is set.
  __device__ void place(const GeneratorParams& params, const GridScan& scan, bool is_ordered,
                        bool needs_position, const uint64_t (&counts)[kTotals],
                        uint64_t (&totals)[kTotals], int64_t (&positions)[kTotals]) {
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      if (lane_index() == 0) counts_[k][warp_index()] = counts[k];
    }
    __syncthreads();
    const bool leads = thread_index() == 0;
    const bool ends_lap = is_ordered && claim.number == kLapClaims - 1;
    needs_position |= ends_lap;
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      const PrefixAndTotal<uint64_t> sums = sum_of(counts_[k]);
      positions[k] = static_cast<int64_t>(sums.before);
      totals[k] = lesser<uint64_t>(sums.total, kMaxItems + 1);
      needs_position |= totals[k] != 0;
      if (!leads || !is_ordered) continue;
      scan.publish(claim.word_of(params, k, claim.number), totals[k], Order::kInput);
      if (totals[k] != 0) scan.add_to_total(totals[k], k);
    }
    if (needs_position) {
#pragma unroll
      for (int k = 0; k < kTotals; ++k) {
        uint64_t sum = is_ordered ? warp_sum(sum_earlier(params, scan, k)) : 0;
        if (leads) sum += is_ordered ? known_[k] : scan.add_to_total(totals[k], k);
        if (lane_index() == 0) sums_[k][warp_index()] = sum;
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < kTotals; ++k) {
        const uint64_t before = lesser<uint64_t>(sum_of(sums_[k]).total, kMaxItems + 1);
        positions[k] += static_cast<int64_t>(before);
        if (!leads) continue;
        known_[k] = lesser<uint64_t>(before + totals[k], kMaxItems + 1);
        claim.summed = claim.number + 1;
        if (ends_lap) params.scan.words[k] = known_[k];
        if (known_[k] > kMaxItems)
          scan.record(code_of(params.args[params.outputs[k].arg].argument, Cause::kSumTooLarge));
      }
    }
    if (ends_lap) end_lap(params);
    if (leads && is_ordered) atomicAdd(&params.scan.control->placed, 1);
  }

  // For the last warp of the launch.
  __device__ static void close(ScanControl& control) {
    if (lane_index() == 0) control.claims = control.placed = 0;
  }

  WorkClaim claim;

 private:
  __device__ static PrefixAndTotal<uint64_t> sum_of(const uint64_t (&of_warps)[kClaimWarps]) {
    PrefixAndTotal<uint64_t> sums{};
#pragma unroll
    for (int warp = 0; warp < kClaimWarps; ++warp) {
      if (warp == warp_index()) sums.before = sums.total;
      sums.total += of_warps[warp];
    }
    return sums;
  }

  __device__ void begin_lap(const GeneratorParams& params, uint32_t lap) {
    constexpr uint32_t kLaps = (1U << (64 - kClaimPlaceBits)) / kLapClaims;
    const volatile uint32_t& placed = params.scan.control->placed;
    while (placed / kLapClaims % kLaps != lap) __nanosleep(200);
    __threadfence();
    const volatile uint64_t* carried = params.scan.words;
    for (int k = 0; k < kTotals; ++k) known_[k] = carried[k];
    claim.lap = lap;
    claim.summed = 0;
  }

  __device__ static void end_lap(const GeneratorParams& params) {
    const volatile uint32_t& placed = params.scan.control->placed;
    while (placed % kLapClaims != kLapClaims - 1) __nanosleep(200);
#pragma unroll 1
    for (int word = thread_index(); word < kTotals * kLapClaims; word += kClaimThreads)
      params.scan.words[kFirstClaimWord + word] = 0;
    __threadfence();
    __syncthreads();
  }

  // This thread's part of the counts since the block's last position.
  __device__ uint64_t sum_earlier(const GeneratorParams& params, const GridScan& scan,
                                  int output) const {
    const uint64_t sum = scan.sum_counts_in_batches(claim.word_of(params, output, claim.summed),
                                                    claim.word_of(params, output, claim.number));
    return lesser<uint64_t>(sum, kMaxItems + 1);
  }

  uint64_t counts_[kTotals][kClaimWarps];
  uint64_t sums_[kTotals][kClaimWarps];
  uint64_t known_[kTotals];  // The counts of all claims before `summed`.
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
