// How a launch shares out its tiles, and who commits its lengths.
//
// A short kernel takes as long as its longest chain of instructions, and a commit at the end of the
// work would double that. So a launch has one more block, the clerk, which commits while the others
// work, and waits for them only where it must. It is the last block, so all that it waits for have
// started.
#pragma once

#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

constexpr int kBlockThreads = tuning::kThreads;
constexpr int kBlockWarps = kBlockThreads / kWarpSize;

GPUEMIT_HOST_DEVICE int clerks(const JobParams& job) {
  return job.ending == Ending::kNothing ? 0 : 1;
}

__device__ inline uint32_t workers(const JobParams& job) { return gridDim.x - clerks(job); }

// How a kernel with no scan shares out more tiles than it has blocks.
enum class Turns : uint8_t {
  kByStride,  // Blocks come and go, and each strides through the whole job.
  kByTicket,  // Resident blocks keep to a narrow window of it, at the cost of a barrier a tile.
};

// If only the device knows the length, most of the blocks that come and go might have no work.
inline int64_t max_workers(const Launch& launch, const KernelShape& kernel, const JobParams& job,
                           Turns turns = Turns::kByStride) {
  const int64_t resident = launch.device.resident_blocks(kernel);
  return job.known_items == kLengthOnDevice || turns == Turns::kByTicket
             ? greater<int64_t>(resident - clerks(job), 1)
             : resident * tuning::kWaves;
}

template <class Params>
void launch_tiles(const Launch& launch, void (*function)(Params), int64_t tiles,
                  const Params& params, Turns turns = Turns::kByStride) {
  const KernelShape kernel = shape_of(function, kBlockThreads);
  const int64_t blocks =
      lesser(greater<int64_t>(tiles, 1), max_workers(launch, kernel, params.job, turns));
  launch.device.launch(kernel, blocks + clerks(params.job), params);
}

// For a block: calls work(tile) for its tiles.
template <Turns kTurns = Turns::kByStride, class Work>
__device__ void for_each_tile(const JobParams& job, int64_t tiles, Work work) {
  if (blockIdx.x == workers(job)) return;
  if constexpr (kTurns == Turns::kByStride) {
#pragma unroll 1
    for (int64_t tile = blockIdx.x; tile < tiles; tile += workers(job)) work(tile);
  } else {
    __shared__ uint32_t next[2];
    const bool draws = tiles > workers(job);
#pragma unroll 1
    for (uint32_t tile = blockIdx.x, turn = 0; tile < tiles; tile = next[turn], turn ^= 1) {
      uint32_t ticket = 0;
      // There is a draw for each tile, so the last leaves the counter at 0.
      if (draws && thread_index() == 0) ticket = atomicInc(&job.handoff->tickets, tiles - 1);
      work(int64_t{tile});
      if (!draws) return;
      if (thread_index() == 0) next[turn] = workers(job) + ticket;
      __syncthreads();
    }
  }
}

__device__ inline bool is_clerk() { return blockIdx.x == gridDim.x - 1 && warp_index() == 0; }

// For every thread. The clerk waits here until the first `blocks` blocks have come, and gets what
// record_bad_index() has left.
__device__ inline uint64_t await_blocks(const JobParams& job, uint32_t blocks) {
  LaunchHandoff& handoff = *job.handoff;
  if (blockIdx.x < blocks) {
    __syncthreads();
    if (thread_index() != 0) return 0;
    if (job.signal != nullptr) __threadfence();
    atomicAdd(&handoff.arrivals, 1);
    return 0;
  }
  if (!is_clerk()) return 0;
  uint64_t arrivals;
  uint64_t bad_index;
  do {
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(arrivals), "=l"(bad_index)
                 : "l"(&handoff.arrivals)
                 : "memory");
  } while (arrivals != blocks);
  __syncwarp();
  if (lane_index() == 0) handoff.arrivals = 0;
  return bad_index;
}

// Every thread of a kernel from launch_tiles() ends with this, unless its data can be bad.
__device__ inline void finish_tiles(const JobParams& job, Fault carried, FaultCode code,
                                    int64_t total, int64_t second_total = 0) {
  if (job.ending == Ending::kNothing) return;
  if (job.commit_waits) await_blocks(job, workers(job));
  if (is_clerk()) end_launch(job, carried, code, total, second_total);
}

// For a kernel with a scan of up to so many tiles.
template <class Params>
void launch_scan(const Launch& launch, const KernelShape& kernel, int64_t tiles,
                 const Params& params) {
  launch.device.launch(kernel, lesser<int64_t>(tiles + 1, launch.device.resident_blocks(kernel)),
                       params);
}

// With a block for every tile and one to spare, the tiles must publish their counts, and the clerk
// adds those up. Otherwise the scan's total has the sum, and the last block to finish commits.
__device__ inline bool has_clerk(uint32_t tiles) { return tiles < gridDim.x; }

struct ScanOutcome {
  bool is_last;  // True for the warp that must now end the launch.
  Fault carried;
  FaultCode code;
  int64_t total;
};

// Every thread of a kernel from launch_scan() ends with this. A thread that records a fault must
// have had a fence since.
__device__ inline ScanOutcome finish_scan(const JobParams& job, const GridScan& scan,
                                          uint32_t tiles, bool may_fault = false) {
  const bool adds_up = has_clerk(tiles) && blockIdx.x == gridDim.x - 1;
  ScanOutcome outcome{adds_up && warp_index() == 0, 0, 0, 0};
  if (!has_clerk(tiles)) {
    const auto result = scan.finish();
    outcome = {result.is_last, 0, result.code, result.totals[0]};
  }
  if (outcome.is_last) outcome.carried = read_lengths(job).fault;
  if (!has_clerk(tiles)) return outcome;
  if (adds_up) {
    __shared__ uint32_t sums[kBlockWarps];
    const auto sum =
        warp_sum<uint32_t>(scan.sum_counts(0, tiles, Order::kInput, scan.preload_counts(0, tiles)));
    if (lane_index() == 0) sums[warp_index()] = sum;
    __syncthreads();
    outcome.total = sum_of_warps<kBlockWarps>(sums).total;
  }
  if (job.commit_waits || job.signal != nullptr || may_fault || scan.wraps())
    await_blocks(job, job.commit_waits ? gridDim.x - 1 : tiles);
  if (!outcome.is_last) return outcome;
  if (may_fault) {
    const uint32_t inverted =
        lane_index() == 0 ? atomicExch(&job.scan.control->inverted_code, 0) : 0;
    outcome.code = __any_sync(kFullMask, inverted != 0) ? ~warp_sum(inverted) : 0;
  }
  scan.advance();
  return outcome;
}

}  // namespace gpuemit::gpu
