// The kernel of ordered emit and of run-time kernels: it runs a generator once for each item, and
// writes what that emits in item order. It includes no system or CUDA header, for NVRTC's sake.
#pragma once

#include "gpuemit/detail/generator_output.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <bool kPrefetched, class... Outputs>
struct PlanWith {
  static_assert(sizeof...(Outputs) >= 1 && sizeof...(Outputs) <= kMaxTotals);
  static_assert(((Outputs::kMax >= 1) && ...), "the most per item must be at least 1");
  static_assert(((Outputs::kMax * int64_t{sizeof(typename Outputs::Item)}) + ...) <=
                    kMaxBytesPerItem,
                "one item may emit at most 1 MiB");
  static constexpr GeneratorPlan kValue =
      plan_for((Outputs::kBytesPerItem + ...), ((Outputs::kMax == 1) && ...), kPrefetched);
};

template <class... Outputs>
using PlanOf = PlanWith<false, Outputs...>;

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
  // Whether the items before `end` may go through run_unrolled().
  __device__ static bool can_unroll(const Generator& /*generator*/, int64_t /*end*/) {
    return true;
  }
  template <class... Emitters>
  __device__ static void run_unrolled(const Generator& generator, int64_t item,
                                      Emitters&... emitters) {
    generator(item, emitters...);
  }
  // For each thread, after its last item.
  __device__ static void finish(const Generator& /*generator*/, const GridScan& /*scan*/) {}
};

// One warp's part of each tile, for run_pipelined().
template <class Plan, class Generator, class... Outputs>
class GeneratorWorker : WarpOutput<Plan, Outputs>... {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = sizeof...(Outputs);

  // `starts` has the item at which each output's new items begin.
  __device__ GeneratorWorker(const GeneratorParams& params, const Generator& generator,
                             const int64_t& items, const int64_t* starts, uint8_t* memory)
      : Part<Outputs>(memory)...,
        params_(params),
        generator_(generator),
        items_(items),
        starts_(starts) {}

  // Only whole parts, which keeps the arithmetic short.
  __device__ void prefetch(uint32_t tile) const {
    const int64_t first = first_of(tile);
    if (first + kItemsPerThread * kWarpSize <= items_)
      prefetch_items(generator_, params_.first + first, kItemsPerThread * kWarpSize);
  }

  __device__ void load(uint32_t tile) { loaded_ = tile; }

  // The generator runs here and not in load(), so the scan's reads are in flight beside its own.
  __device__ Count count(int index) {
    if (index == 0) generate();
    return ((index == Outputs::kIndex ? Part<Outputs>::count() : 0) + ...);
  }

  __device__ void stage() {
    staged_ = loaded_;
    (Part<Outputs>::stage(), ...);
  }

  __device__ void store(const uint64_t* offsets) const {
    (store_output<Outputs>(starts_[Outputs::kIndex] + offsets[Outputs::kIndex]), ...);
  }

  // The last output that an item of this thread gave too many, or -1.
  __device__ int overfull() const { return overfull_; }

 private:
  template <class Shape>
  using Part = WarpOutput<Plan, Shape>;
  static constexpr int kItemsPerThread = Plan::kValue.items_per_thread;
  static constexpr int kWarps = Plan::kValue.warps;
  static constexpr bool kBlocked = Plan::kValue.blocked;

  __device__ static int64_t first_of(uint32_t tile) {
    return (int64_t{tile} * kWarps + warp_index()) * (kItemsPerThread * kWarpSize);
  }
  __device__ int items_from(int64_t first) const {
    return static_cast<int>(
        greater<int64_t>(lesser<int64_t>(items_ - first, kItemsPerThread * kWarpSize), 0));
  }

  template <class Shape>
  __device__ void store_output(int64_t position) const {
    const OutputTarget& target = params_.outputs[Shape::kIndex];
    Part<Shape>::store(target, position);
    if (!Shape::kMayHaveOffsets || target.offsets.bytes == 0) return;
    const int64_t first = first_of(staged_);
    Part<Shape>::store_offsets(target.offsets, position, first, items_from(first));
  }

  __device__ void generate() {
    (Part<Outputs>::begin_tile(), ...);
    const int lane = lane_index();
    const int64_t first = first_of(loaded_);
    const auto item_at = [lane](int step) {
      return item_in_warp<kItemsPerThread, kBlocked>(lane, step);
    };
    const int64_t number = params_.first + first;
    // With no test between the items, their loads can overlap.
    if (kItemsPerThread > 1 && first + kItemsPerThread * kWarpSize <= items_ &&
        Running<Generator>::can_unroll(generator_, number + kItemsPerThread * kWarpSize)) {
#pragma unroll
      for (int step = 0; step < kItemsPerThread; ++step) {
        run<true>(number + item_at(step), step, Part<Outputs>::emitter(step, lane)...);
      }
    } else {
      const int items = items_from(first);
#pragma unroll 1
      for (int step = 0; step < kItemsPerThread && item_at(step) < items; ++step) {
        run<false>(number + item_at(step), step, Part<Outputs>::emitter(step, lane)...);
      }
    }
  }

  template <bool kUnrolled, class... Emitters>
  __device__ void run(int64_t item, int step, Emitters&&... emitters) {
    if constexpr (kUnrolled) {
      Running<Generator>::run_unrolled(generator_, item, emitters...);
    } else {
      generator_(item, emitters...);
    }
    ((overfull_ = Part<Outputs>::keep(step, emitters) ? Outputs::kIndex : overfull_), ...);
  }

  const GeneratorParams& params_;
  const Generator& generator_;
  const int64_t& items_;
  const int64_t* starts_;
  uint32_t loaded_ = 0;
  uint32_t staged_ = 0;
  int overfull_ = -1;
};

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

// The whole of a kernel with the plan's threads and dynamic shared memory, and any number of
// blocks. It calls generator(i, out...), with an Emitter for each of Output<0, ...>, Output<1,
// ...>.
template <class Plan, class... Outputs, class Generator>
__device__ void run_generator(const GeneratorParams& params, const Generator& generator) {
  constexpr int kTotals = sizeof...(Outputs);
  constexpr int kWarps = Plan::kValue.warps;
  constexpr int kWarpBytes = Plan::kValue.warp_bytes();
  constexpr int kTileItems = Plan::kValue.tile_items();
  constexpr bool kInScratch = Plan::kValue.slots == Slots::kScratch;
  extern __shared__ uint4 gpuemit_generator_memory[];
  __shared__ int64_t items;
  __shared__ int64_t starts[kTotals];

  const GridScan scan(params.scan);
  if (warp_index() == 0) {
    const InputStatus input_status = read_lengths<OneWarp>(params.args, params.call_id);
    const int lane = lane_index();
    if (lane == 0) {
      items = params.items == kLengthOnDevice || input_status.fault != 0 ? input_status.items
                                                                         : params.items;
    }
    if (lane < kTotals) starts[lane] = start_of(params.args[params.outputs[lane].arg]);
  }
  __syncthreads();

  uint8_t* memory = kInScratch ? params.scratch + int64_t{blockIdx.x} * kWarps * kWarpBytes
                               : reinterpret_cast<uint8_t*>(gpuemit_generator_memory);
  GeneratorWorker<Plan, Generator, Outputs...> worker(params, generator, items, starts,
                                                      memory + warp_index() * kWarpBytes);
  const auto tiles = static_cast<uint32_t>(divide_up<int64_t>(items, kTileItems));
  run_pipelined<kWarps>(scan, tiles, params.order == Order::kAny ? Order::kAny : Order::kInput,
                        worker);
  if (worker.overfull() >= 0) {
    const BufferArg arg = params.args[params.outputs[worker.overfull()].arg];
    scan.record(code_of(arg.argument, Cause::kPastMaxPerItem));
  }
  Running<Generator>::finish(generator, scan);
  if (const auto scan_result = scan.finish<kTotals>(); scan_result.is_last) {
    commit_generator(params, items, starts, scan_result);
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
