// The kernel that needs no bounds. It runs a generator once with outputs that only count, of which
// the compiler keeps little, and again where there is something to write.
#pragma once

#include "gpuemit/detail/claims/run_claims.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <class Shape>
class CountingOutput {
 public:
  CountingOutput() = default;
  CountingOutput(const CountingOutput&) = delete;  // A copy would lose what is emitted to it.
  CountingOutput& operator=(const CountingOutput&) = delete;

  __device__ void emit(const typename Shape::Item& /*value*/) { ++count_; }

 private:
  template <class, class...>
  friend class CountingWorker;

  uint64_t count_ = 0;
};

// A stage has one more, which is spare.
template <class Plan, class Shape>
constexpr int kStageItems =
    alignof(typename Shape::Item) > kVectorBytes
        ? 0
        : greater<int>(Plan::kValue.stage_bytes / sizeof(typename Shape::Item) - 1, 0);

// One lane's part of one output, in a step whose items all fit in the stage. The compiler then
// knows that a store changes nothing that the generator reads, and takes the reads out of its loop.
template <class Plan, class Shape>
class StagingOutput {
  using Item = Bitwise<typename Shape::Item>;

 public:
  // The warp's counts have a sum of under 2^31.
  __device__ StagingOutput(uint8_t* stage, uint32_t count) : count_(count) {
    const uint32_t end = warp_inclusive_sum(count);
    before_ = end - count;
    total_ = __shfl_sync(kFullMask, end, kWarpSize - 1);
    first_ = &in_shared(
        reinterpret_cast<Item*>(stage)[count == 0 || !fits() ? kStageItems<Plan, Shape> : before_]);
  }
  StagingOutput(const StagingOutput&) = delete;
  StagingOutput& operator=(const StagingOutput&) = delete;

  __device__ void emit(const typename Shape::Item& value) {
    // One too many overwrites the last, or for a lane with none, the spare.
    first_[lesser(emitted_++, greater(count_, 1U) - 1)] = Item::of(value);
  }

 private:
  template <class, class...>
  friend class CountingWorker;

  __device__ bool fits() const {
    return kStageItems<Plan, Shape> > 0 && total_ <= kStageItems<Plan, Shape>;
  }
  __device__ uint32_t staged() const { return total_; }
  __device__ bool is_as_counted() const { return emitted_ == count_; }

  Item* first_;
  uint32_t count_;
  uint32_t before_;
  uint32_t total_;
  uint32_t emitted_ = 0;
};

// The same in any step. The first lanes' items go through the warp's stage,
// as far as they fit.
template <class Plan, class Shape>
class WritingOutput {
  using T = typename Shape::Item;
  using Item = Bitwise<T>;

 public:
  __device__ WritingOutput(const OutputTarget& target, uint8_t* stage, int64_t position,
                           uint64_t count) {
    const uint64_t end = warp_inclusive_sum(count);
    before_ = end - count;
    total_ = __shfl_sync(kFullMask, end, kWarpSize - 1);
    const auto room = static_cast<uint64_t>(greater<int64_t>(target.capacity - position, 0));
    const bool is_staged = end <= kStageItems<Plan, Shape>;
    const int staged_lanes = __popc(__ballot_sync(kFullMask, is_staged));
    const uint32_t staged = __shfl_sync(kFullMask, static_cast<uint32_t>(end), staged_lanes - 1);
    staged_ = staged_lanes == 0 ? 0 : static_cast<int>(lesser<uint64_t>(staged, room));
    next_ =
        reinterpret_cast<Item*>(is_staged ? stage : target.data + position * sizeof(T)) + before_;
    end_ = next_ + (lesser(end, greater(room, before_)) - before_);
    counted_end_ = next_ + count;
  }
  WritingOutput(const WritingOutput&) = delete;
  WritingOutput& operator=(const WritingOutput&) = delete;

  // The end also holds back a generator that emits more than it did when counted.
  __device__ void emit(const T& value) {
    if (next_ < end_) *next_ = Item::of(value);
    ++next_;
  }

 private:
  template <class, class...>
  friend class CountingWorker;

  __device__ uint32_t staged() const { return staged_; }
  __device__ bool is_as_counted() const { return next_ == counted_end_; }

  Item* next_;
  Item* end_;
  Item* counted_end_;
  uint64_t before_;
  uint64_t total_;
  int staged_;
};

template <class Plan, class... Outputs>
class CountingWorker {
  static constexpr int kSteps = Plan::kValue.steps;
  static constexpr int kStageBytes = Plan::kValue.stage_bytes;
  static constexpr int kTotals = sizeof...(Outputs);

 public:
  static constexpr int kFirstSteps = kSteps;

  __device__ explicit CountingWorker(const ClaimContext& context)
      : context_(context),
        counts_(&in_shared(reinterpret_cast<uint64_t*>(context.memory)[thread_index()])),
        stages_(&in_shared(
            context.memory[kTotals * (kSteps * kClaimThreads * 8 + warp_index() * kStageBytes)])) {}

  __device__ static int steps_after(int /*steps*/, const uint64_t* /*totals*/) { return kSteps; }
  __device__ static bool needs_order(const GeneratorParams& /*params*/) { return false; }

  template <class Source>
  __device__ void generate(const Source& source, int64_t begin, int64_t end,
                           uint64_t* counts) const {
    uint64_t sums[kTotals] = {};
    bool is_past[kTotals] = {};
    source.template for_each_step<true>(begin, end, [&](int step, const auto& run) {
      count_run(run, step, sums, is_past, CountingOutput<Outputs>()...);
    });
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      if (is_past[k]) record_overfull(context_.params, context_.scan, k);
      counts[k] = lesser<uint64_t>(warp_sum(sums[k]), kTooMany);
    }
  }

  template <class Source>
  __device__ void store(const Source& source, int64_t begin, int64_t end, const uint64_t* counts,
                        int64_t* positions, bool has_offsets) const {
    const OutputTarget* targets = context_.params.outputs;
    const bool is_short =
        ((counts[Outputs::kIndex] < (1U << 31) &&
          positions[Outputs::kIndex] + static_cast<int64_t>(counts[Outputs::kIndex]) <=
              targets[Outputs::kIndex].capacity) &&
         ...);
    source.template for_each_step<false>(begin, end, [&](int step, const auto& run) {
      const bool emits = ((count_at(Outputs::kIndex, step) != 0) || ...);
      if (!has_offsets && !__any_sync(kFullMask, emits)) return;
      const auto stage = [&](auto&&... outputs) {
        if (!(outputs.fits() && ...)) return false;
        write_run(run, emits, has_offsets, positions, outputs...);
        return true;
      };
      if (is_short && stage(StagingOutput<Plan, Outputs>(
                          stage_of(Outputs::kIndex),
                          static_cast<uint32_t>(count_at(Outputs::kIndex, step)))...))
        return;
      write_run(run, emits, has_offsets, positions,
                WritingOutput<Plan, Outputs>(targets[Outputs::kIndex], stage_of(Outputs::kIndex),
                                             positions[Outputs::kIndex],
                                             count_at(Outputs::kIndex, step))...);
    });
  }

  __device__ void release() const {}

 private:
  __device__ uint64_t& count_at(int output, int step) const {
    return counts_[(output * kSteps + step) * kClaimThreads];
  }
  __device__ uint8_t* stage_of(int output) const { return stages_ + output * kStageBytes; }

  template <class Run>
  __device__ void count_run(const Run& run, int step, uint64_t* sums, bool* is_past,
                            CountingOutput<Outputs>&&... outputs) const {
    if (run.is_live) run(outputs...);
    ((is_past[Outputs::kIndex] |= Outputs::kMax != 0 && outputs.count_ > Outputs::kMax), ...);
    ((sums[Outputs::kIndex] += count_at(Outputs::kIndex, step) =
          lesser<uint64_t>(outputs.count_, kTooMany)),
     ...);
  }

  template <class Run, class... Writers>
  __device__ void write_run(const Run& run, bool emits, bool has_offsets, int64_t* positions,
                            Writers&&... outputs) const {
    const auto open = [&](int output, uint64_t before) {
      const OffsetsTarget& offsets = context_.params.outputs[output].offsets;
      if (offsets.bytes != 0) store_offset(offsets, run.item, positions[output] + before);
    };
    if (has_offsets && run.opens) (open(Outputs::kIndex, outputs.before_), ...);
    if (emits && run.is_live) run(outputs...);
    if (!(outputs.is_as_counted() && ...))
      context_.scan.record(code_of(Argument::kOutput, Cause::kRunsDiffer));
    __syncwarp();
    (store_staged<Outputs>(positions[Outputs::kIndex], outputs.staged()), ...);
    __syncwarp();
    ((positions[Outputs::kIndex] += outputs.total_), ...);
  }

  template <class Shape>
  __device__ void store_staged(int64_t position, int items) const {
    using T = typename Shape::Item;
    uint8_t* to = context_.params.outputs[Shape::kIndex].data + position * sizeof(T);
    const uint8_t* from = stage_of(Shape::kIndex);
    const int bytes = items * static_cast<int>(sizeof(T));
    if constexpr (alignof(T) % 4 == 0) {
      move_words(reinterpret_cast<uint32_t*>(to), reinterpret_cast<const uint32_t*>(from),
                 bytes / 4, lane_index());
    } else {
      move_bytes<1, int>(to, from, bytes, lane_index(), kWarpSize);
    }
  }

  ClaimContext context_;
  uint64_t* counts_;  // The thread's first.
  uint8_t* stages_;   // The warp's.
};

// With kExpands, the generator runs for each (item, k).
template <bool kExpands, class... Outputs>
struct CountingKernel {
  struct Plan {
    static constexpr CountingPlan kValue{sizeof...(Outputs)};
  };
  template <class Shape>
  using Emitter = CountingOutput<Shape>;

  static constexpr Schedule kSchedule = kExpands ? Schedule::kResultClaims : Schedule::kItemClaims;
  static constexpr int kThreads = kClaimThreads;
  static constexpr int kBlocks = sizeof...(Outputs) == 1 ? 8 : sizeof...(Outputs) == 2 ? 6 : 2;
  static constexpr BlockNeeds kNeeds = Plan::kValue.needs;

  template <class Generator>
  __device__ static void run(const GeneratorParams& params, const Generator& generator) {
    using Worker = CountingWorker<Plan, Outputs...>;
    if constexpr (kExpands) {
      run_claims<Worker, ResultSource<Generator>, Outputs...>(params, generator);
    } else {
      run_claims<Worker, ItemSource<Generator>, Outputs...>(params, generator);
    }
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
