// The kernel that runs a generator exactly once, whatever its bounds, at the cost of what it emits.
//
// A thread's outputs wait side by side in shared memory until their place is known. Only a thread
// that outgrows that takes a region of scratch memory, which is large enough for its bounds.
#pragma once

#include "gpuemit/detail/claims/run_claims.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// One thread's region, which it has for the length of a claim.
class Spill {
 public:
  // Whether there are too few regions for every thread to have its own.
  __device__ static bool needs_locks(const GeneratorParams& params) {
    return params.spill.count < gridDim.x * kClaimThreads;
  }

  __device__ static uint32_t take(const ClaimContext& context) {
    uint32_t& region = context.region;
    if (region != kNoRegion) return region;
    region = blockIdx.x * kClaimThreads + thread_index();
    if (needs_locks(context.params))
      region = lock(context.params, context.scan.tag(), context.claim, region);
    return region;
  }

  // For a warp, once it has read them all.
  __device__ static void release(const ClaimContext& context) {
    __syncwarp();
    if (context.region != kNoRegion && needs_locks(context.params)) {
      __threadfence();
      atomicExch(context.params.spill.locks + context.region, 0);
    }
    context.region = kNoRegion;
  }

 private:
  // A region is held until all earlier claims are counted, so later ones could take every region
  // that an earlier one needs. Half of them are therefore in sets for whole blocks, and a claim may
  // use its set once the earlier claims of that set are counted.
  __device__ __noinline__ static uint32_t lock(const GeneratorParams& params, uint32_t tag,
                                               const WorkClaim& claim, uint32_t probe) {
    const GridScan scan(params.scan, tag);
    const uint32_t sets = params.spill.count / (2 * kClaimThreads);
    const uint32_t free_for_all = params.spill.count - sets * kClaimThreads;
    const uint32_t in_set = free_for_all + claim.number % sets * kClaimThreads + thread_index();
    const auto takes = [&](uint32_t region) {
      if (atomicExch(params.spill.locks + region, 1) != 0) return false;
      __threadfence();
      return true;
    };
    for (uint32_t counted = claim.number;; probe = probe * 69069 + 1) {
      if (takes(probe % free_for_all)) return probe % free_for_all;
      while (counted >= claim.summed + sets &&
             claim.is_published(scan, scan.peek(claim.word_of(params, 0, counted - sets)))) {
        counted -= sets;
      }
      if (counted < claim.summed + sets && takes(in_set)) return in_set;
      __nanosleep(500);
    }
  }
};

// Where a worker's next output finds its memory.
struct HeldMemory {
  uint8_t* shared;
  int in_region;
};

// One thread's part of one output. The generator gets it as `out`.
template <class Plan, class Shape>
class HeldOutput {
  using T = typename Shape::Item;
  using Raw = RawItem<T>;
  using Unit = typename Raw::Unit;
  static constexpr int kSteps = Plan::kValue.steps;
  static constexpr int kRegionBytes = Plan::kValue.needs.region_bytes;
  static constexpr uint32_t kSlots = kSteps * Shape::kMax;
  static constexpr uint32_t kNearSlots = Plan::template kNearSlots<Shape>;
  // An odd number of words gives the lanes different banks.
  static constexpr int kStrideUnits =
      (divide_up<int>(kNearSlots * sizeof(T), 4) | 1) * 4 / sizeof(Unit);

 public:
  __device__ HeldOutput(const ClaimContext& context, HeldMemory& memory)
      : context_(context),
        near_(&in_shared(reinterpret_cast<Unit*>(memory.shared)[thread_index() * kStrideUnits])),
        counts_(reinterpret_cast<uint32_t*>(memory.shared +
                                            kClaimThreads * kStrideUnits * sizeof(Unit))),
        in_region_(memory.in_region) {
    memory.shared +=
        kClaimThreads * (kStrideUnits * sizeof(Unit) + (Shape::kMax == 1 ? 0 : 4 * kSteps));
    memory.in_region += round_up<int>(kSlots * sizeof(T), kVectorBytes);
  }
  HeldOutput(const HeldOutput&) = delete;  // A copy would lose what is emitted to it.
  HeldOutput& operator=(const HeldOutput&) = delete;

  __device__ void emit(const T& value) {
    const Raw raw = Raw::of(value);
    if (__builtin_expect(int64_t{used_} < int64_t{kNearSlots}, 1)) {
      put(near_ + used_ * Raw::kUnits, raw);
    } else if (kNearSlots < kSlots && used_ < kSlots) {
      put(far(Spill::take(context_)) + used_ * Raw::kUnits, raw);
    }
    ++used_;
  }

 private:
  template <class, class...>
  friend class HoldingWorker;

  __device__ static void put(Unit* to, const Raw& raw) {
#pragma unroll Raw::kUnroll
    for (int i = 0; i < Raw::kUnits; ++i) to[i] = raw.units[i];
  }

  __device__ Unit* far(uint32_t region) const {
    return reinterpret_cast<Unit*>(context_.params.spill.regions + int64_t{region} * kRegionBytes +
                                   in_region_);
  }

  __device__ void begin_claim() {
    used_ = kept_ = 0;
    emitting_ = 0;
  }

  // A run that emitted too many counts as empty.
  __device__ void end_step(int step) {
    if (used_ - kept_ > Shape::kMax) {
      record_overfull(context_.params, context_.scan, Shape::kIndex);
      used_ = kept_;
    }
    if constexpr (Shape::kMax == 1) {
      emitting_ |= uint64_t{used_ - kept_} << step;
    } else {
      counts_[step * kClaimThreads + thread_index()] = used_ - kept_;
    }
    kept_ = used_;
  }

  __device__ uint32_t count_at(int step) const {
    if constexpr (Shape::kMax == 1) {
      return emitting_ >> step & 1;
    } else {
      return counts_[step * kClaimThreads + thread_index()];
    }
  }

  // One kind of address for both places keeps a branch out of the search.
  __device__ Unit unit_at(int lane, uint32_t region, uint32_t index) const {
    const Unit* near = near_ + (lane - lane_index()) * kStrideUnits;
    const bool is_near = kNearSlots == kSlots || int64_t{index} < int64_t{kNearSlots} * Raw::kUnits;
    return (is_near ? near : far(region))[index];
  }

  __device__ void store(int steps, int64_t position) const {
    const OutputTarget& target = context_.params.outputs[Shape::kIndex];
    auto room = static_cast<uint32_t>(
        lesser<int64_t>(greater<int64_t>(target.capacity - position, 0), kSlots * kWarpSize));
    uint8_t* to = target.data + position * sizeof(T);
    uint32_t stored = 0;
#pragma unroll 1
    for (int step = 0; step < steps && room != 0; ++step) {
      const uint32_t count = count_at(step);
      const uint32_t lanes = __ballot_sync(kFullMask, count != 0);
      if (lanes == 0) continue;
      const uint32_t written = store_step(to, room, lanes, stored, count);
      to += written * sizeof(T);
      room -= written;
      stored += count;
    }
  }

  // Stores each lane's `count` items from its `first`, as far as there is room, and returns how
  // many.
  __device__ uint32_t store_step(uint8_t* to, uint32_t room, uint32_t lanes, uint32_t first,
                                 uint32_t count) const {
    const int lane = lane_index();
    if constexpr (Shape::kMax == 1 && kVectorBytes % sizeof(T) == 0) {
      if (misalignment_of(to) % sizeof(T) == 0) {
        struct alignas(sizeof(T)) Whole {
          Unit units[Raw::kUnits];
        };
        const uint32_t rank = __popc(lanes & first_bits(lane));
        if (count != 0 && rank < room) {
          Whole item;
#pragma unroll
          for (int i = 0; i < Raw::kUnits; ++i)
            item.units[i] = unit_at(lane, context_.region, first * Raw::kUnits + i);
          reinterpret_cast<Whole*>(to)[rank] = item;
        }
        return lesser<uint32_t>(__popc(lanes), room);
      }
    }
    // Neighbouring lanes take neighbouring units, and each searches for its unit's owner.
    const uint32_t end = warp_inclusive_sum(count) * Raw::kUnits;
    const uint32_t shift = (first + count) * Raw::kUnits - end;
    const uint32_t units = lesser(__shfl_sync(kFullMask, end, kWarpSize - 1), room * Raw::kUnits);
    const bool is_aligned = Shape::kIsWordAligned || misalignment_of(to) % sizeof(Unit) == 0;
    const auto load = [&](uint32_t index) {
      int owner = 0;
#pragma unroll
      for (int half = kWarpSize / 2; half > 0; half /= 2)
        owner += __shfl_sync(kFullMask, end, owner + half - 1) <= index ? half : 0;
      const uint32_t source = index + __shfl_sync(kFullMask, shift, owner);
      return unit_at(owner, __shfl_sync(kFullMask, context_.region, owner), source);
    };
    const auto store = [&](uint32_t index, Unit unit) {
      if (index >= units) return;
      if (is_aligned) {
        reinterpret_cast<Unit*>(to)[index] = unit;
      } else {
        memcpy(to + index * sizeof(Unit), &unit, sizeof unit);
      }
    };
    // A search is a chain of shuffles, so several run side by side.
    constexpr int kBatch = 4;
    uint32_t done = 0;
#pragma unroll 1
    for (; done + kBatch / 2 * kWarpSize < units; done += kBatch * kWarpSize) {
      Unit batch[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k)
        batch[k] = load(lesser(done + k * kWarpSize + lane, units - 1));
#pragma unroll
      for (int k = 0; k < kBatch; ++k) store(done + k * kWarpSize + lane, batch[k]);
    }
#pragma unroll 1
    for (; done < units; done += kWarpSize)
      store(done + lane, load(lesser(done + lane, units - 1)));
    return units / Raw::kUnits;
  }

  // Returns the position after the step.
  template <class Run>
  __device__ int64_t store_offset_of(const Run& run, int step, int64_t position) const {
    const OffsetsTarget& offsets = context_.params.outputs[Shape::kIndex].offsets;
    if (!Shape::kMayHaveOffsets || offsets.bytes == 0) return 0;
    const uint32_t count = count_at(step);
    const uint32_t end = warp_inclusive_sum(count);
    if (run.opens) store_offset(offsets, run.item, position + (end - count));
    return position + __shfl_sync(kFullMask, end, kWarpSize - 1);
  }

  ClaimContext context_;
  Unit* near_;
  uint32_t* counts_;       // For each step and thread,
  uint64_t emitting_ = 0;  // or a bit for each step, if the most is 1.
  int in_region_;
  uint32_t used_ = 0;
  uint32_t kept_ = 0;  // Before the present step.
};

template <class Plan, class... Outputs>
class HoldingWorker : HeldOutput<Plan, Outputs>... {
  template <class Shape>
  using Part = HeldOutput<Plan, Shape>;
  static constexpr int kSteps = Plan::kValue.steps;
  static constexpr int kNearBytes = Plan::kValue.near_bytes;
  static constexpr bool kMaySpill = Plan::kValue.needs.region_bytes != 0;

 public:
  // So many fit in the shared memory, whatever they emit.
  static constexpr int kFirstSteps =
      greater(lesser(kNearBytes / Plan::kValue.bytes_per_run, kSteps), 1);

  __device__ explicit HoldingWorker(const ClaimContext& context)
      : HoldingWorker(context, {context.memory, 0}) {}

  // As many as would fill half of the shared memory, if the next outputs are like the last.
  __device__ static int steps_after(int steps, const uint64_t* totals) {
    const auto bytes = static_cast<uint32_t>(lesser<uint64_t>(
        ((totals[Outputs::kIndex] * sizeof(typename Outputs::Item)) + ...), 1 << 30));
    const auto fitting = static_cast<int>(steps * (kClaimThreads * kNearBytes / 2) / (bytes + 1));
    return lesser(greater(fitting, int{kFirstSteps}), int{kSteps});
  }

  __device__ static bool needs_order(const GeneratorParams& params) {
    return kMaySpill && Spill::needs_locks(params);
  }

  template <class Source>
  __device__ void generate(const Source& source, int64_t begin, int64_t end, uint64_t* counts) {
    (Part<Outputs>::begin_claim(), ...);
    steps_ = 0;
    source.template for_each_step<false>(begin, end, [&](int step, const auto& run) {
      if (run.is_live) run(static_cast<Part<Outputs>&>(*this)...);
      (Part<Outputs>::end_step(step), ...);
      steps_ = step + 1;
    });
    ((counts[Outputs::kIndex] = warp_sum(Part<Outputs>::used_)), ...);
  }

  template <class Source>
  __device__ void store(const Source& source, int64_t begin, int64_t end,
                        const uint64_t* /*counts*/, int64_t* positions, bool has_offsets) {
    (Part<Outputs>::store(steps_, positions[Outputs::kIndex]), ...);
    if (!has_offsets) return;
    source.template for_each_step<false>(begin, end, [&](int step, const auto& run) {
      ((positions[Outputs::kIndex] =
            Part<Outputs>::store_offset_of(run, step, positions[Outputs::kIndex])),
       ...);
    });
  }

  __device__ void release() {
    if constexpr (kMaySpill) Spill::release(context_);
  }

 private:
  __device__ HoldingWorker(const ClaimContext& context, HeldMemory memory)
      : Part<Outputs>(context, memory)..., context_(context) {}

  ClaimContext context_;
  int steps_ = 0;
};

// With kExpands, the generator runs for each (item, k).
template <bool kExpands, class... Outputs>
struct HoldingKernel {
  struct Plan {
    static constexpr HoldingPlan kValue{(Outputs::kBytesPerItem + ...),
                                        ((Outputs::kMax == 1) && ...), sizeof...(Outputs)};
    // An output that needs no more than an equal share of the shared memory never spills. The
    // others divide the rest by their bounds.
    template <class Shape>
    static constexpr int kSmallBytes =
        kValue.steps* Shape::kBytesPerItem <= kValue.near_bytes / int{sizeof...(Outputs)}
            ? Shape::kBytesPerItem
            : 0;
    static constexpr int kAllSmallBytes = (kSmallBytes<Outputs> + ...);
    template <class Shape>
    static constexpr int kNearSlots =
        kSmallBytes<Shape> != 0
            ? kValue.steps* Shape::kMax
            : lesser<int>(kValue.steps* Shape::kMax,
                          Shape::kMax*(kValue.near_bytes - kValue.steps * kAllSmallBytes) /
                              greater(kValue.bytes_per_run - kAllSmallBytes, 1));
  };
  template <class Shape>
  using Emitter = HeldOutput<Plan, Shape>;

  static constexpr Schedule kSchedule = kExpands ? Schedule::kResultClaims : Schedule::kItemClaims;
  static constexpr int kThreads = kClaimThreads;
  // A run mostly waits for its loads, so there are as many warps as shared memory has room for.
  static constexpr int kBlocks = sizeof...(Outputs) > 2                         ? 4
                                 : Plan::kValue.needs.shared_bytes <= 12 * 1024 ? 9
                                                                                : 7;
  static constexpr BlockNeeds kNeeds = Plan::kValue.needs;

  template <class Generator>
  __device__ static void run(const GeneratorParams& params, const Generator& generator) {
    using Worker = HoldingWorker<Plan, Outputs...>;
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
