// The GPU's kernels for bodies that ordered emit does not serve: those with no outputs, and those
// whose outputs have no bound.
#pragma once

#include "gpuemit/detail/generator.cuh"
#include "jit/prelude/bindings.hpp"

namespace gpuemit::jit {

using namespace detail;

__device__ inline int64_t items_of(const GeneratorParams& params, const InputStatus& input_status) {
  return params.items == kLengthOnDevice || input_status.fault != 0 ? input_status.items
                                                                    : params.items;
}

template <bool kIsLong>
struct KernelWithoutOutputs {
  static constexpr int kThreads = kPlainThreads;
  // A short body mostly waits for its loads, and so needs many warps more than many registers.
  static constexpr int kBlocks = kIsLong ? 1 : 8;

  template <class Body>
  __device__ static void run(const GeneratorParams& params, const Body& body) {
    const GridScan scan(params.scan);
    const InputStatus input_status = read_lengths<OneWarp>(params.args, params.call_id);
    const int64_t items = items_of(params, input_status);
    const int64_t stride = int64_t{gridDim.x} * kThreads;
    const ProvedItems<Body, kStencilReach> proved(body);
    for (int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x; i < items; i += stride) {
      if (Body::kProves && proved.has(i)) {
        body.run(i, proved.kIndices);
      } else {
        body(i);
      }
    }
    body.checker.report(scan);
    if (const auto scan_result = scan.finish(); scan_result.is_last) {
      const Fault fault =
          scan_result.code == 0 ? input_status.fault : params.call_id | scan_result.code;
      commit_lengths<OneWarp>(params.args, params.call_id, fault, scan_result.totals,
                              params.report);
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
  // The warp's outputs go to `position`, and `count` of them are this lane's.
  __device__ void aim(const OutputTarget& target, int64_t position, int64_t count, void* stage,
                      int stage_bytes) {
    const int64_t inclusive = warp_inclusive_sum(count);
    const int64_t stored =
        lesser(__shfl_sync(kFullMask, inclusive, kWarpSize - 1), target.capacity - position);
    const bool is_staged = stored > 0 && stored <= stage_bytes / int64_t{sizeof(Item)};
    position_ = position;
    staged_bytes_ = is_staged ? static_cast<int>(stored * sizeof(Item)) : 0;
    first_ =
        is_staged ? static_cast<Item*>(stage) : reinterpret_cast<Item*>(target.data) + position;
    next_ = inclusive - count;
    counted_end_ = inclusive;
    end_ = lesser(inclusive, stored);
  }

  // The end also holds back a body that emits more than it did when counted.
  __device__ void emit(const Item& item) {
    if (next_ < end_) first_[next_] = item;
    ++next_;
  }

  __device__ bool is_as_counted() const { return next_ == counted_end_; }

  __device__ void begin_item(const OffsetsTarget& offsets, int64_t item) const {
    if (Shape::kMayHaveOffsets && offsets.bytes != 0)
      store_offset(offsets, item, position_ + next_);
  }

  __device__ void store_staged(const OutputTarget& target) const {
    if (staged_bytes_ == 0) return;
    move_bytes<2, int>(target.data + position_ * sizeof(Item), first_, staged_bytes_, lane_index(),
                       kWarpSize);
  }

 private:
  int64_t position_;
  Item* first_;
  int64_t next_;
  int64_t end_;
  int64_t counted_end_;
  int staged_bytes_;
};

// One warp's part of each tile, for run_pipelined(). A thread has a few items in a row.
template <class Body, class... Shapes>
class CountingWorker {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = sizeof...(Shapes);

  __device__ CountingWorker(const GeneratorParams& params, const Body& body, int64_t items,
                            const int64_t* starts)
      : params_(params), body_(body), items_(items), starts_(starts) {}

  // Longer tiles cost less for each item, but a short run needs every thread.
  __device__ int thread_items() const { return items_ < int64_t{1} << 21 ? 1 : 4; }

  __device__ void prefetch(uint32_t /*tile*/) const {}
  __device__ void load(uint32_t tile) {
    loaded_ = {(int64_t{tile} * kPlainThreads + threadIdx.x) * thread_items()};
  }

  __device__ Count count(int index) {
    if (index == 0) count_outputs();
    return warp_sum<Count>(loaded_.counts[index]);
  }

  __device__ void stage() { staged_ = loaded_; }

  __device__ void store(const uint64_t* offsets) const {
    constexpr int kVectors = 320 / kTotals;
    __shared__ uint4 stages[kPlainWarps][kTotals][kVectors];
    EachOutput<Writer, Shapes...> writers;
    (writers.template of<Shapes>().aim(
         params_.outputs[Shapes::kIndex], starts_[Shapes::kIndex] + offsets[Shapes::kIndex],
         staged_.counts[Shapes::kIndex], stages[warp_index()][Shapes::kIndex], sizeof **stages),
     ...);
    for_each_item(staged_, [&](int64_t item, uint32_t bit) {
      (writers.template of<Shapes>().begin_item(params_.outputs[Shapes::kIndex].offsets, item),
       ...);
      if ((staged_.emitting & bit) != 0) body_(item, writers.template of<Shapes>()...);
    });
    body_.checker.require((writers.template of<Shapes>().is_as_counted() && ...),
                          code_of(Argument::kOutput, Cause::kRunsDiffer));
    __syncwarp();
    (writers.template of<Shapes>().store_staged(params_.outputs[Shapes::kIndex]), ...);
  }

 private:
  struct Share {
    int64_t first_item = 0;
    uint32_t emitting = 0;  // A bit for each item that has outputs.
    int64_t counts[kTotals] = {};
  };

  template <class Visit>
  __device__ void for_each_item(const Share& share, Visit visit) const {
    const int64_t count = lesser<int64_t>(thread_items(), items_ - share.first_item);
#pragma unroll 1
    for (int k = 0; k < count; ++k) visit(share.first_item + k, 1U << k);
  }

  __device__ void count_outputs() {
    for_each_item(loaded_, [&](int64_t item, uint32_t bit) {
      EachOutput<Counter, Shapes...> counters;
      body_(item, counters.template of<Shapes>()...);
      (add<Shapes>(counters.template of<Shapes>().count, bit), ...);
    });
  }

  template <class Shape>
  __device__ void add(int64_t count, uint32_t bit) {
    body_.checker.require(!Shape::is_past_max(count), kPastMax);
    if (count != 0) loaded_.emitting |= bit;
    int64_t& sum = loaded_.counts[Shape::kIndex];
    sum = lesser(sum + lesser(count, kMaxItems + 1), kMaxItems + 1);
  }

  const GeneratorParams& params_;
  const Body& body_;
  int64_t items_;
  const int64_t* starts_;
  Share loaded_;
  Share staged_;
};

// Runs the body once to count an item's outputs, and again, if there are any, to write them.
template <class... Shapes>
struct CountingKernel {
  static constexpr int kThreads = kPlainThreads;
  static constexpr int kBlocks = sizeof...(Shapes) == 1 ? 4 : 2;

  template <class Body>
  __device__ static void run(const GeneratorParams& params, const Body& body) {
    constexpr int kTotals = sizeof...(Shapes);
    __shared__ int64_t starts[kTotals];
    const GridScan scan(params.scan);
    const int64_t items = items_of(params, read_lengths<OneWarp>(params.args, params.call_id));
    if (const int k = thread_index(); k < kTotals) {
      starts[k] = start_of(params.args[params.outputs[k].arg]);
    }
    __syncthreads();
    CountingWorker<Body, Shapes...> worker(params, body, items, starts);
    const auto tiles =
        static_cast<uint32_t>(divide_up<int64_t>(items, kThreads * worker.thread_items()));
    run_pipelined<kPlainWarps>(scan, tiles, params.order, worker);
    body.checker.report(scan);
    if (const auto scan_result = scan.finish<kTotals>(); scan_result.is_last) {
      commit_generator(params, items, starts, scan_result);
    }
  }
};

}  // namespace gpuemit::jit
