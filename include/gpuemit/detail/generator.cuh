// The kernel for a generator whose outputs fit in registers. It runs it once for each item, and
// writes what that emits in item order.
#pragma once

#include "gpuemit/detail/generator_call.cuh"
#include "gpuemit/detail/generator_output.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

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
        Running<Generator>::can_unroll(generator_, number, kItemsPerThread * kWarpSize)) {
#pragma unroll
      for (int step = 0; step < kItemsPerThread; ++step) {
        run(Running<Generator>::unrolled(generator_), number + item_at(step), step,
            Part<Outputs>::emitter(lane)...);
      }
    } else {
      const int items = items_from(first);
#pragma unroll 1
      for (int step = 0; step < kItemsPerThread && item_at(step) < items; ++step) {
        run(generator_, number + item_at(step), step, Part<Outputs>::emitter(lane)...);
      }
    }
  }

  template <class... Emitters>
  __device__ void run(const Generator& generator, int64_t item, int step, Emitters&&... emitters) {
    generator(item, emitters...);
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

// It calls generator(i, out...), with an Emitter for each of Output<0, ...>, Output<1, ...>.
template <bool kPrefetched, class... Outputs>
struct TileKernel {
  struct Plan {
    static constexpr GeneratorPlan kValue =
        plan_for((Outputs::kBytesPerItem + ...), ((Outputs::kMax == 1) && ...), kPrefetched);
  };
  template <class Shape>
  using Emitter = decltype(any_of_type<WarpOutput<Plan, Shape>>().emitter(0));

  static constexpr Schedule kSchedule = Schedule::kTiles;
  static constexpr int kThreads = Plan::kValue.threads();
  static constexpr int kBlocks = Plan::kValue.blocks;
  static constexpr BlockNeeds kNeeds = Plan::kValue.needs();

  template <class Generator>
  __device__ static void run(const GeneratorParams& params, const Generator& generator) {
    constexpr int kTotals = sizeof...(Outputs);
    constexpr int kWarpBytes = Plan::kValue.warp_bytes();
    constexpr int kTileItems = Plan::kValue.tile_items();
    extern __shared__ uint4 gpuemit_generator_memory[];
    __shared__ Beginning<kTotals> beginning;
    const GridScan scan(params.scan);
    beginning.read(params, scan);

    GeneratorWorker<Plan, Generator, Outputs...> worker(
        params, generator, beginning.items, beginning.starts,
        reinterpret_cast<uint8_t*>(gpuemit_generator_memory) + warp_index() * kWarpBytes);
    const auto tiles = static_cast<uint32_t>(divide_up<int64_t>(beginning.items, kTileItems));
    run_pipelined<kThreads / kWarpSize>(
        scan, tiles, params.order == Order::kAny ? Order::kAny : Order::kInput, worker);
    if (worker.overfull() >= 0) record_overfull(params, scan, worker.overfull());
    Running<Generator>::finish(generator, scan);
    if (const auto scan_result = scan.finish<kTotals>(); scan_result.is_last) {
      commit_generator(params, beginning.items, beginning.starts, scan_result);
    }
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
