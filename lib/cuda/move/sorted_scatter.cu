#include "cuda/move/sorted_scatter.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kBinPlaces = 1 << tuning::Indexed::kBinBits;

struct ClaimParams {
  JobParams job;
  IndexWalk walk;
  const uint32_t* places;  // Sorted by their bins.
  const uint32_t* rows;    // Or null, if the columns have been sorted too.
  uint32_t* claims;
};

// A block takes as many sorted rows as a bin has places, however they lie. It holds the claims on
// the first one's bin, which for a permutation are all of them.
__global__ void __launch_bounds__(kBlockThreads)
    claim_sorted_kernel(const __grid_constant__ ClaimParams params) {
  constexpr int kBatch = 16;
  __shared__ uint32_t held[kBinPlaces];
  await_earlier_launch();
  LaunchHandoff& handoff = *params.job.handoff;
  const int64_t rows = handoff.total;
  const int64_t length = params.walk.length_of_side(params.job, &ColumnPair::output);
  if (blockIdx.x == 0 && thread_index() == 0) handoff.step_rows[0] = rows == 0 ? 0 : length;
  for (int64_t first = int64_t{blockIdx.x} * kBinPlaces; first < rows;
       first += int64_t{gridDim.x} * kBinPlaces) {
    const uint32_t bin = params.places[first] / kBinPlaces * kBinPlaces;
    for (int slot = thread_index(); slot < kBinPlaces; slot += kBlockThreads) held[slot] = 0;
    __syncthreads();
    for (int done = kBinPlaces - kBatch * kBlockThreads; done >= 0;
         done -= kBatch * kBlockThreads) {
      uint32_t places[kBatch];
      uint32_t claims[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int64_t sorted =
            lesser<int64_t>(first + done + k * kBlockThreads + thread_index(), rows - 1);
        places[k] = __ldcs(params.places + sorted);
        claims[k] =
            params.rows == nullptr ? static_cast<uint32_t>(sorted) : __ldcs(params.rows + sorted);
      }
#pragma unroll
      for (int k = kBatch - 1; k >= 0; --k) {
        // Of a run of rows for one place, only the last need claim it.
        const uint32_t next = __shfl_down_sync(kFullMask, places[k], 1);
        if (next == places[k] && lane_index() != kWarpSize - 1) continue;
        if (places[k] - bin < kBinPlaces) {
          atomicMax(held + (places[k] - bin), claims[k] + 1);
        } else {
          atomicMax(params.claims + places[k], claims[k] + 1);
        }
      }
    }
    __syncthreads();
    for (int slot = thread_index(); slot < kBinPlaces; slot += kBlockThreads) {
      if (held[slot] != 0) atomicMax(params.claims + bin + slot, held[slot]);
    }
  }
}

}  // namespace

SortedScatter::SortedScatter(const Launch& launch, const JobParams& job, const IndexWalk& walk)
    : launch_(launch),
      job_(job),
      walk_(walk),
      places_(launch.job.operands[launch.job.columns[0].output].bound),
      sort_(launch,
            {walk.indices, walk.limits, places_, launch.job.columns[0].output, walk.drops_outside},
            tuning::Indexed::kBinBits, nullptr, false, 4 * round_up<int64_t>(places_, 4)) {}

void SortedScatter::sort_and_claim() const {
  Pass pass = sort_.first_pass(job_);
  pass.is_gated = true;
  sort_.count(pass);
  sort_.move(pass);
  const KernelShape kernel = shape_of(claim_sorted_kernel, kBlockThreads);
  launch_.device.launch(
      kernel, launch_.device.resident_blocks(kernel),
      ClaimParams{job_, walk_, reinterpret_cast<const uint32_t*>(sort_.sorted_parts().data),
                  reinterpret_cast<const uint32_t*>(sort_.order().data), claims()});
}

void SortedScatter::gather() const {
  gather_as_step(launch_, step_rows_of(launch_), {unsigned_array(claims(), 4), places_, false}, 1,
                 true, [this](const ColumnPair& column) { return sort_.sorted(column); });
}

}  // namespace gpuemit::gpu
