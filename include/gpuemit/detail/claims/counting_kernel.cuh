// The kernel that needs no bounds. It runs a generator once with outputs that only count, of which
// the compiler keeps little, and again where there is something to write.
#pragma once

#include "gpuemit/detail/block.cuh"
#include "gpuemit/detail/claims/hidden_stores.cuh"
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

// One lane's part of one output, in a claim whose counts have a sum that fits a Count. The items of
// several steps gather in the warp's stage. In a step that is too large for it, the last lanes
// store their own.
template <class Plan, class Shape, class Count>
class WritingOutput {
  using T = typename Shape::Item;
  static constexpr uint32_t kStageItems = alignof(T) > kVectorBytes
                                              ? 0
                                              : Plan::kValue.stage_bytes / sizeof(T);

 public:
  __device__ WritingOutput(const OutputTarget& target, uint8_t* stage, int64_t position)
      : target_(target), stage_(reinterpret_cast<T*>(stage)), position_(position) {}
  WritingOutput(const WritingOutput&) = delete;
  WritingOutput& operator=(const WritingOutput&) = delete;

  // The room also holds back a generator that emits more than it did when counted.
  __device__ void emit(const T& value) {
    stores_.store_if<alignof(T)>(emitted_ < room_, first_ + emitted_,
                                 RawItem<T, alignof(T)>::of(value));
    ++emitted_;
  }

 private:
  template <class, class...>
  friend class CountingWorker;

  __device__ void begin_step(Count count) {
    const Count end = warp_inclusive_sum(count);
    const Count total = __shfl_sync(kFullMask, end, kWarpSize - 1);
    if (total > kStageItems - staged_ || passed_ != 0) flush();
    first_ = stage_ + static_cast<uint32_t>(staged_ + end - count);
    room_ = count;
    if (total <= kStageItems) {
      staged_ += static_cast<uint32_t>(total);
    } else {
      staged_ = warp_sum(end <= kStageItems ? static_cast<uint32_t>(count) : 0);
      passed_ = total - staged_;
      if (end > kStageItems) {
        first_ = reinterpret_cast<T*>(target_.data) + position_ + (end - count);
        room_ = fitting(position_ + (end - count), count);
      }
    }
    count_ = count;
    emitted_ = 0;
    stores_.begin();
  }

  // Returns whether it went as counted.
  __device__ bool end_step() const {
    stores_.end();
    return emitted_ == count_;
  }

  __device__ void flush() {
    __syncwarp();
    store_by_warp(reinterpret_cast<T*>(target_.data) + position_, stage_,
                  static_cast<int>(fitting(position_, staged_)), lane_index());
    __syncwarp();
    position_ += staged_ + passed_;
    passed_ = staged_ = 0;
  }

  __device__ Count fitting(int64_t position, Count count) const {
    return static_cast<Count>(
        lesser<int64_t>(greater<int64_t>(target_.capacity - position, 0), count));
  }

  const OutputTarget& target_;
  T* stage_;
  int64_t position_;  // Of the first item that is staged.
  uint32_t staged_ = 0;
  Count passed_ = 0;  // The items after those, which did not fit.
  HiddenStores stores_;
  T* first_ = nullptr;
  Count count_ = 0;
  Count room_ = 0;
  Count emitted_ = 0;
};

template <class Plan, class... Outputs>
class CountingWorker {
  static constexpr int kSteps = Plan::kValue.steps;
  static constexpr int kStageBytes = Plan::kValue.stage_bytes;
  static constexpr int kTotals = sizeof...(Outputs);

 public:
  __device__ explicit CountingWorker(const ClaimContext& context)
      : context_(context),
        memory_(&in_shared(context.memory[warp_index() * Plan::kValue.warp_bytes])) {}

  __device__ static int first_steps() { return kSteps; }
  __device__ static int steps_after(int /*steps*/, const uint64_t* /*totals*/) { return kSteps; }
  __device__ static bool needs_order(const GeneratorParams& /*params*/) { return false; }

  template <class Source>
  __device__ void generate(const Source& source, int64_t begin, int64_t end,
                           uint64_t* counts) const {
    uint64_t sums[kTotals] = {};
    bool is_past[kTotals] = {};
    // The loads of a thread's first item bring those of the next ones into the cache.
    const int each = context_.has_runs ? context_.claim.steps : 1;
    const int first = lane_index() * each;
    source.for_each_step(begin, end, each, [&](int step, const auto& run) {
#pragma unroll 1
      for (int k = 0; k < each; ++k)
        count_call(run, k, step * each * kWarpSize + first + k, sums, is_past,
                   CountingOutput<Outputs>()...);
    });
#pragma unroll
    for (int k = 0; k < kTotals; ++k) {
      if (is_past[k]) record_overfull(context_.params, context_.scan, k);
      counts[k] = lesser<uint64_t>(warp_sum(sums[k]), kTooMany);
    }
  }

  template <class Shape>
  __device__ uint64_t count_at(int step) const {
    return counts_of(Shape::kIndex)[step * kWarpSize + lane_index()];
  }

  template <class Source>
  __device__ void store(const Source& source, int64_t begin, int64_t end, const uint64_t* counts,
                        const int64_t* positions) const {
    const auto write_with = [&](auto count) {
      write(source, begin, end,
            WritingOutput<Plan, Outputs, decltype(count)>(context_.params.outputs[Outputs::kIndex],
                                                          stage_of(Outputs::kIndex),
                                                          positions[Outputs::kIndex])...);
    };
    ((counts[Outputs::kIndex] < 1U << 31) && ...) ? write_with(uint32_t{}) : write_with(uint64_t{});
  }

  __device__ void release() const {}

 private:
  // The warp's memory has its stages, its counts, and a list of its runs.
  __device__ uint8_t* stage_of(int output) const { return memory_ + output * kStageBytes; }
  __device__ uint64_t* counts_of(int output) const {
    return reinterpret_cast<uint64_t*>(stage_of(kTotals)) + output * kSteps * kWarpSize;
  }

  template <class Run>
  __device__ void count_call(const Run& run, int k, int number, uint64_t* sums, bool* is_past,
                             CountingOutput<Outputs>&&... outputs) const {
    if (k < run.calls) run(k, outputs...);
    ((is_past[Outputs::kIndex] |= Outputs::kMax != 0 && outputs.count_ > Outputs::kMax), ...);
    ((sums[Outputs::kIndex] += counts_of(Outputs::kIndex)[number] =
          lesser<uint64_t>(outputs.count_, kTooMany)),
     ...);
  }

  template <class Source, class... Writers>
  __device__ void write(const Source& source, int64_t begin, int64_t end,
                        Writers&&... outputs) const {
    bool agrees = true;
    source.for_each_chosen(
        begin, end, reinterpret_cast<uint16_t*>(counts_of(kTotals)),
        [&](int number) { return ((counts_of(Outputs::kIndex)[number] != 0) || ...); },
        [&](int number, const auto& run) {
          (outputs.begin_step(run.calls > 0 ? counts_of(Outputs::kIndex)[number] : 0), ...);
          for (int k = 0; k < run.calls; ++k) run(k, outputs...);
          ((agrees &= outputs.end_step()), ...);
        });
    (outputs.flush(), ...);
    if (!agrees) context_.scan.record(code_of(Argument::kOutput, Cause::kRunsDiffer));
  }

  ClaimContext context_;
  uint8_t* memory_;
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
  static constexpr int kBlocks = sizeof...(Outputs) == 1 ? 9 : sizeof...(Outputs) == 2 ? 8 : 2;
  static constexpr BlockNeeds kNeeds = Plan::kValue.needs;

  template <class Generator>
  __device__ static void run(const GeneratorParams& params, const Generator& generator) {
    run_claims<kExpands, CountingWorker<Plan, Outputs...>, Outputs...>(params, generator);
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
