// A job of a few buffers, for kernels that do one simple thing. A launch takes longer with more
// parameters, and a short job's time is mostly its launch.
#pragma once

#include <algorithm>

#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

constexpr int kSmallJobThreads = tuning::Small::kThreads;

struct SmallJob {
  static constexpr int kMaxArgs = 4;

  struct Args {
    __device__ const BufferArg& operator[](int index) const { return items[index]; }
    __device__ int size() const { return length; }

    BufferArg items[kMaxArgs];
    int32_t length;
  };

  int64_t known_items;  // As in JobParams.
  ScanMemory scan;
  Fault call_id;
  BufferStatus* report;
  BadIndex* bad_index;
  bool commit_waits;  // Committing changes what the work reads of the buffers' states.
  Args args;
};

bool is_small_job(const Launch& launch);
// The scan gets `words` words.
SmallJob small_job(const Launch& launch, int64_t words = 0);

// A launch has one block more than the work needs, so that committing holds up none of it. Blocks
// take several tiles if they have to be counted, or if the length may be far below its bound.
template <class Params>
void launch_workers(const Launch& launch, const KernelShape& kernel, int64_t tiles,
                    const Params& params) {
  const auto gives_length = [](const BufferArg& arg) {
    return arg.same_length && arg.known_length != kLengthOnDevice;
  };
  if (params.job.commit_waits || std::ranges::none_of(launch.job.args, gives_length))
    tiles = lesser(tiles, tuning::Small::kWaves * int64_t{launch.device.resident_blocks(kernel)});
  launch.device.launch(kernel, greater<int64_t>(tiles, 1) + 1, params);
}

__device__ inline uint32_t workers() { return gridDim.x - 1; }

// Calls work(tile) for this block's tiles.
template <class Work>
__device__ void for_each_tile(int64_t tiles, Work work) {
  if (blockIdx.x == workers()) return;
  for (int64_t tile = blockIdx.x; tile < tiles; tile += workers()) work(tile);
}

// Picks the warp that commits. Lengths may change once every block has read them, while some still
// work, so this needs no fence. Unless it counts the blocks, it picks the spare one.
class Arrival {
 public:
  // For every thread, once it has used each length that it reads.
  __device__ explicit Arrival(const SmallJob& job) : Arrival(job.scan, job.commit_waits) {}
  // A count is of under 2^16 blocks.
  __device__ Arrival(const ScanMemory& scan, bool counts_blocks, bool has_fault = false)
      : counter_(counts_blocks ? &scan.control->finished : nullptr) {
    if (!counts_blocks) return;
    own_ = __syncthreads_or(has_fault) != 0 ? kFaulty : 0;
    if (thread_index() == 0) before_ = atomicAdd(counter_, own_ + 1);
  }

  // True for one whole warp of the grid.
  __device__ bool is_last() const {
    if (warp_index() != 0) return false;
    if (counter_ == nullptr) return blockIdx.x == workers();
    if (__shfl_sync(kFullMask, before_, 0) % kFaulty != workers()) return false;
    if (lane_index() == 0) *counter_ = 0;
    return true;
  }

  // For that warp: whether any thread of the grid had one.
  __device__ bool has_fault() const { return __shfl_sync(kFullMask, before_ + own_, 0) >= kFaulty; }

 private:
  static constexpr uint32_t kFaulty = 1 << 16;

  uint32_t* counter_;
  uint32_t before_ = 0;
  uint32_t own_ = 0;
};

}  // namespace gpuemit::gpu
