// What the kernels of all generators share. Like them, it includes no system or CUDA header, for
// NVRTC's sake.
#pragma once

#include "gpuemit/detail/generator_plan.hpp"
#include "gpuemit/detail/grid_scan.cuh"
#include "gpuemit/detail/offsets.cuh"
#include "gpuemit/detail/vectors.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// Describes a generator's kPosition-th output.
template <int kPosition, class T, int kMaxPerItem>
struct Output {
  using Item = T;
  static constexpr int kIndex = kPosition;
  static constexpr int kMax = kMaxPerItem;
  static constexpr int kBytesPerItem = kMax * sizeof(T);
  // A run-time kernel knows better, which spares its compiler some code.
  static constexpr bool kMayHaveOffsets = true;
  static constexpr bool kIsWordAligned = false;
};

// What an expansion's generator says of an item.
template <class Count, class State>
struct Counted {
  Count count;
  State state;
};

struct NoState {};

struct ItemArray {
  const void* data;
  int item_bytes;
};

// A generator, with arrays of which it reads element i.
template <class Generator, int kArrays>
struct Prefetching {
  static_assert(kArrays >= 1 && kArrays <= kWarpSize);

  template <class... Emitters>
  __device__ void operator()(int64_t item, Emitters&... emitters) const {
    generator(item, emitters...);
  }

  ItemArray arrays[kArrays];
  Generator generator;
};

template <class Generator>
constexpr bool kPrefetches = false;
template <class Generator, int kArrays>
constexpr bool kPrefetches<Prefetching<Generator, kArrays>> = true;

template <class Generator>
__device__ void prefetch_items(const Generator& /*generator*/, int64_t /*first*/, int /*items*/) {}

template <class Generator, int kArrays>
__device__ void prefetch_items(const Prefetching<Generator, kArrays>& with, int64_t first,
                               int items) {
  const int lane = lane_index();
  if (lane >= kArrays) return;
  const ItemArray array = with.arrays[lane];
  const uint8_t* begin = static_cast<const uint8_t*>(array.data) + first * array.item_bytes;
  const int bytes = items * array.item_bytes;
  prefetch(begin, bytes, {begin, begin + bytes});
}

// What run-time kernels do differently.
template <class Generator>
struct Running {
  // Whether these items may go through several copies of unrolled(), whose loads overlap.
  __device__ static bool can_unroll(const Generator& /*generator*/, int64_t /*first*/,
                                    int /*items*/) {
    return true;
  }
  __device__ static const Generator& unrolled(const Generator& generator) { return generator; }
  // For each thread, after its last item.
  __device__ static void finish(const Generator& /*generator*/, const GridScan& /*scan*/) {}
};

// The lengths that a launch begins with, in a block's shared memory.
template <int kTotals>
struct Beginning {
  // For all threads. It acts as a barrier.
  __device__ void read(const GeneratorParams& params, const GridScan& scan) {
    if (warp_index() == 0) {
      const InputStatus inputs = read_lengths<OneWarp>(params.args, params.call_id);
      const int lane = lane_index();
      const int64_t start = lane < kTotals ? start_of(params.args[params.outputs[lane].arg]) : 0;
      if (lane < kTotals) starts[lane] = start;
      const bool differs = __shfl_sync(kFullMask, start, 0) != start && lane < kTotals;
      const bool are_unequal = params.are_columns && __any_sync(kFullMask, differs);
      if (lane == 0) {
        if (are_unequal) scan.record(code_of(Argument::kOutputs, Cause::kUnequalLengths));
        items = inputs.fault != 0 || are_unequal  ? 0
                : params.items == kLengthOnDevice ? inputs.items
                                                  : params.items;
      }
    }
    __syncthreads();
  }

  int64_t items;
  int64_t starts[greater(kTotals, 1)];  // Where each output's new items begin.
};

__device__ inline void record_overfull(const GeneratorParams& params, const GridScan& scan,
                                       int output) {
  scan.record(code_of(params.args[params.outputs[output].arg].argument, Cause::kPastMaxPerItem));
}

// For one warp, once all work is done: writes the last offsets and commits the lengths.
template <int kTotals>
__device__ void commit_generator(const GeneratorParams& params, int64_t items,
                                 const int64_t* starts,
                                 const GridScan::ScanResult<kTotals>& scan_result) {
  Fault fault = read_lengths<OneWarp>(params.args, params.call_id).fault;
  FaultCode code = scan_result.code;
  int64_t totals[kMaxTotals + kTotals] = {};
#pragma unroll
  for (int k = 0; k < kTotals; ++k) {
    const OutputTarget& target = params.outputs[k];
    totals[k] = scan_result.totals[k];
    totals[kMaxTotals + k] = items + 1;
    if (fault != 0 || code != 0) continue;
    const int64_t end = starts[k] + totals[k];
    if (totals[k] > kMaxItems) {
      code = code_of(params.args[target.arg].argument, Cause::kSumTooLarge);
    } else if (target.offsets.bytes == 0) {
      continue;
    } else if (starts[k] < target.offsets.least || end > target.offsets.most) {
      code = code_of(Argument::kOffsets, Cause::kDoesNotFitType);
    } else if (lane_index() == 0) {
      store_offset(target.offsets, items, end);
    }
  }
  if (fault == 0 && code != 0) fault = params.call_id | code;
  __syncwarp();
  commit_lengths<OneWarp>(params.args, params.call_id, fault, totals, params.report);
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
