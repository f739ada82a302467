// Finds the first index or key that is out of range, for the message about it.
#pragma once

#include "core/places.hpp"
#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

// The scan's second total carries it to the launch that commits.
template <class Params>
__device__ void record_bad_index(const Params& job, int64_t position) {
  atomicMax(&job.scan.control->totals[1], static_cast<unsigned long long>(kMaxItems - position));
}

// For the warp that has the scan's totals. Returns `code` if an index was bad, and else 0.
template <class Params>
__device__ FaultCode report_bad_index(const Params& job, const Array& indices, int64_t second_total,
                                      FaultCode code) {
  if (second_total == 0) return 0;
  if (lane_index() == 0) {
    *job.bad_index = bad_index_at(indices, kMaxItems - second_total, job.call_id | code);
  }
  return code;
}

}  // namespace gpuemit::gpu
