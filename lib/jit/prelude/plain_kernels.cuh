// The GPU's kernels for bodies that ordered emit does not serve: those with no outputs, and those
// whose outputs have no bound.
#pragma once

#include "gpuemit/generator.cuh"
#include "jit/prelude/bindings.hpp"

namespace gpuemit::jit {

using namespace detail;

__device__ inline int64_t items_of(const GeneratorFrame& frame, const Opening& opening) {
  return frame.items == kLengthOnDevice || opening.fault != 0 ? opening.items : frame.items;
}

struct KernelWithoutOutputs {
  static constexpr int kThreads = kPlainThreads;
  static constexpr int kBlocks = 1;

  template <class Body>
  __device__ static void run(const GeneratorFrame& frame, const Body& body) {
    const TileChain chain(frame.chain);
    const Opening opening = open_accounts<OneWarp>(frame.accounts, frame.stamp);
    const int64_t items = items_of(frame, opening);
    const int64_t stride = int64_t{gridDim.x} * kThreads;
    for (int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x; i < items; i += stride) body(i);
    if (const auto ending = chain.finish(); ending.is_last) {
      const Fault fault = ending.flaw == 0 ? opening.fault : frame.stamp | ending.flaw;
      close_accounts<OneWarp>(frame.accounts, frame.stamp, fault, ending.totals, frame.report);
    }
  }
};

template <class Shape>
struct Counter {
  __device__ void emit(const typename Shape::Item& /*item*/) { ++count; }

  int64_t count = 0;
};

// One lane's part of one output, in the second run of the body. Where all that a warp emits fits in
// shared memory, it is packed there and stored whole.
template <class Shape>
class Writer {
  using Item = typename Shape::Item;

 public:
  // Returns whether this lane has anything to store.
  __device__ bool aim(const OutputTarget& target, int64_t position, int64_t count, void* stage,
                      int stage_bytes) {
    const int64_t inclusive = warp_inclusive_sum(count);
    const int64_t before = inclusive - count;
    const int64_t stored =
        lesser(__shfl_sync(kAllLanes, inclusive, kLanes - 1), target.capacity - position);
    const bool is_staged = stored <= stage_bytes / int64_t{sizeof(Item)};
    warp_target_ = reinterpret_cast<Item*>(target.data) + position;
    stage_ = static_cast<Item*>(stage);
    staged_bytes_ = is_staged && stored > 0 ? static_cast<int>(stored * sizeof(Item)) : 0;
    next_ = (is_staged ? stage_ : warp_target_) + before;
    room_ = lesser(count, stored - before);
    start_ = position + before;
    return room_ > 0;
  }

  // The room also holds back a body that emits more than it did when counted.
  __device__ void emit(const Item& item) {
    if (room_ <= 0) return;
    --room_;
    *next_++ = item;
  }

  __device__ int64_t start() const { return start_; }
  __device__ void store_staged() const {
    if (staged_bytes_ == 0) return;
    move_bytes<2, int>(warp_target_, stage_, staged_bytes_, lane_index(), kLanes);
  }

 private:
  Item* warp_target_;
  Item* stage_;
  Item* next_;
  int64_t room_;
  int64_t start_;
  int staged_bytes_;
};

// One warp's part of each tile, for run_one_tile_late(). Each thread has one item.
template <class Body, class... Shapes>
class CountingWorker {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = sizeof...(Shapes);

  __device__ CountingWorker(const GeneratorFrame& frame, const Body& body, int64_t items,
                            const int64_t* starts)
      : frame_(frame), body_(body), items_(items), starts_(starts) {}

  __device__ void prefetch(uint32_t /*tile*/) const {}
  __device__ void load(uint32_t tile) {
    loaded_item_ = int64_t{tile} * kPlainThreads + threadIdx.x;
  }

  __device__ Count count(int index) {
    if (index == 0) count_outputs();
    return warp_sum<Count>(loaded_[index]);
  }

  __device__ void stage() {
    staged_item_ = loaded_item_;
    ((staged_[Shapes::kIndex] = loaded_[Shapes::kIndex]), ...);
  }

  __device__ void store(const uint64_t* offsets) const {
    constexpr int kVectors = 256 / kTotals;
    __shared__ uint4 stages[kPlainWarps][kTotals][kVectors];
    EachOutput<Writer, Shapes...> writers;
    const bool stores =
        (writers.template of<Shapes>().aim(
             frame_.outputs[Shapes::kIndex], starts_[Shapes::kIndex] + offsets[Shapes::kIndex],
             staged_[Shapes::kIndex], stages[warp_index()][Shapes::kIndex], sizeof **stages) |
         ...);
    (store_start(frame_.outputs[Shapes::kIndex].offsets, writers.template of<Shapes>().start()),
     ...);
    if (stores) body_(staged_item_, writers.template of<Shapes>()...);
    __syncwarp();
    (writers.template of<Shapes>().store_staged(), ...);
  }

 private:
  __device__ void count_outputs() {
    EachOutput<Counter, Shapes...> counters;
    if (loaded_item_ < items_) body_(loaded_item_, counters.template of<Shapes>()...);
    ((loaded_[Shapes::kIndex] = lesser(counters.template of<Shapes>().count, kMostItems + 1)), ...);
    if ((Shapes::is_past_most(loaded_[Shapes::kIndex]) || ...)) body_.flaws.record(kPastMost);
  }

  __device__ void store_start(const OffsetsTarget& offsets, int64_t start) const {
    if (offsets.bytes != 0 && staged_item_ < items_) store_offset(offsets, staged_item_, start);
  }

  const GeneratorFrame& frame_;
  const Body& body_;
  int64_t items_;
  const int64_t* starts_;
  int64_t loaded_item_ = 0;
  int64_t staged_item_ = 0;
  int64_t loaded_[kTotals] = {};
  int64_t staged_[kTotals] = {};
};

// Runs the body once to count an item's outputs, and again, if there are any, to write them.
template <class... Shapes>
struct CountingKernel {
  static constexpr int kThreads = kPlainThreads;
  static constexpr int kBlocks = 2;

  template <class Body>
  __device__ static void run(const GeneratorFrame& frame, const Body& body) {
    constexpr int kTotals = sizeof...(Shapes);
    __shared__ int64_t starts[kTotals];
    const TileChain chain(frame.chain);
    const int64_t items = items_of(frame, open_accounts<OneWarp>(frame.accounts, frame.stamp));
    if (const int k = thread_index(); k < kTotals) {
      starts[k] = start_of(frame.accounts[frame.outputs[k].account]);
    }
    __syncthreads();
    CountingWorker<Body, Shapes...> worker(frame, body, items, starts);
    const auto tiles = static_cast<uint32_t>(divide_up<int64_t>(items, kThreads));
    run_one_tile_late<kPlainWarps>(chain, tiles, frame.order, worker);
    if (const auto ending = chain.finish<kTotals>(); ending.is_last) {
      close_generator(frame, items, starts, ending);
    }
  }
};

}  // namespace gpuemit::jit
