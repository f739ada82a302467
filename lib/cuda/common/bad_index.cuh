// Finds the first index or key that is out of range, for the message about it.
#pragma once

#include "core/places.hpp"
#include "cuda/common/clerk.cuh"

namespace gpuemit::gpu {

__device__ inline void record_bad_index(const JobParams& job, int64_t position) {
  atomicMax(&job.handoff->bad_index, static_cast<unsigned long long>(kMaxItems - position));
  __threadfence();
}

// For the clerk, with what await_blocks() gave. Returns `code` if an index was bad, and else 0.
__device__ inline FaultCode report_bad_index(const JobParams& job, int32_t indices,
                                             uint64_t recorded, FaultCode code) {
  if (recorded == 0) return 0;
  if (lane_index() == 0) {
    job.handoff->bad_index = 0;
    *job.bad_index =
        bad_index_at(job.operands[indices].array, kMaxItems - recorded, job.call_id | code);
  }
  return code;
}

}  // namespace gpuemit::gpu
