// The kernel that runs a generator exactly once, whatever its bounds, at the cost of what it emits.
//
// A thread's outputs wait side by side in shared memory until their place is known. Only a thread
// that outgrows that takes a region of scratch memory, which is large enough for its bounds.
#pragma once

#include "gpuemit/detail/claims/hidden_stores.cuh"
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

  __device__ static uint32_t own_region() { return blockIdx.x * kClaimThreads + threadIdx.x; }

  __device__ static uint32_t take(const ClaimContext& context) {
    uint32_t& region = context.region;
    if (region == kNoRegion) {
      const GeneratorParams& params = context.params;
      const WorkClaim& claim = context.claim;
      region = needs_locks(params) ? lock(params.spill.locks, params.spill.count,
                                          params.scan.words + kFirstClaimWord, context.scan.tag(),
                                          claim.number, claim.summed, claim.first + threadIdx.x)
                                   : own_region();
    }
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
  //
  // It is declared `const` for the reason that HiddenStores has. No two calls have the same `unit`.
  __device__ __noinline__ __attribute__((const)) static uint32_t lock(
      uint32_t* locks, uint32_t regions, uint64_t* words, uint32_t tag, uint32_t number,
      uint32_t summed, int64_t unit) {
    const ScanMemory memory{nullptr, words, 0};
    const GridScan scan(memory, tag);
    const uint32_t sets = regions / (2 * kClaimThreads);
    const uint32_t free_for_all = regions - sets * kClaimThreads;
    const uint32_t in_set = free_for_all + number % sets * kClaimThreads + thread_index();
    const auto takes = [&](uint32_t region) {
      if (atomicExch(locks + region, 1) != 0) return false;
      __threadfence();
      return true;
    };
    for (uint32_t counted = number, probe = unit;; probe = probe * 69069 + 1) {
      if (takes(probe % free_for_all)) return probe % free_for_all;
      while (counted >= summed + sets && scan.is_published(scan.peek(counted - sets))) {
        counted -= sets;
      }
      if (counted < summed + sets && takes(in_set)) return in_set;
      __nanosleep(500);
    }
  }
};

// For each lane that has outputs in a step: how far they move, above its number.
__device__ inline int* owners_of_warp() {
  __shared__ int owners[kClaimWarps][kWarpSize];
  return in_shared(owners[warp_index()]);
}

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
  static constexpr bool kIsSingle = Plan::kValue.single;
  static constexpr bool kSharesRegions = Plan::kValue.needs.region_bytes > kMaxOwnRegionBytes;
  static constexpr int kRegionBytes = Plan::kValue.needs.region_bytes;
  static constexpr uint32_t kSlots = Plan::kValue.steps * Shape::kMax;
  static constexpr uint32_t kNearSlots = Plan::template kNearSlots<Shape>;
  static constexpr int kWidestBytes =
      kIsSingle && kVectorBytes % sizeof(T) == 0 ? sizeof(T) : sizeof(Unit);  // Of a store.
  // An odd number of words gives the lanes different banks.
  static constexpr int kStrideUnits =
      (divide_up<int>(kNearSlots * sizeof(T), 4) | 1) * 4 / sizeof(Unit);

 public:
  __device__ HeldOutput(const ClaimContext& context, HeldMemory& memory)
      : context_(context),
        near_(&in_shared(reinterpret_cast<Unit*>(memory.shared)[thread_index() * kStrideUnits])),
        counts_(reinterpret_cast<uint32_t*>(memory.shared +
                                            kClaimThreads * kStrideUnits * sizeof(Unit))),
        in_region_(memory.in_region),
        far_(far(Spill::own_region())) {
    memory.shared += kClaimThreads * (kStrideUnits * sizeof(Unit) + 4 * Plan::kValue.counts);
    memory.in_region += round_up<int>(kSlots * sizeof(T), kVectorBytes);
  }
  HeldOutput(const HeldOutput&) = delete;  // A copy would lose what is emitted to it.
  HeldOutput& operator=(const HeldOutput&) = delete;

  __device__ void emit(const T& value) {
    if (kSharesRegions && kNearSlots < kSlots && __builtin_expect(used_ == kNearSlots, 0))
      far_ = far(Spill::take(context_));
    const bool is_near = kNearSlots == kSlots || int64_t{used_} < int64_t{kNearSlots};
    stores_.store_if<1>(used_ < kSlots, (is_near ? near_ : far_) + uint64_t{used_} * Raw::kUnits,
                        Raw::of(value));
    ++used_;
  }

 private:
  template <class, class...>
  friend class HoldingWorker;

  __device__ Unit* far(uint32_t region) const {
    return reinterpret_cast<Unit*>(context_.params.spill.regions + int64_t{region} * kRegionBytes +
                                   in_region_);
  }

  __device__ void begin_claim() {
    used_ = kept_ = counted_ = 0;
    emitting_ = 0;
    stores_.begin();
  }

  // A call that emitted too many counts as empty.
  __device__ void end_call() {
    if (used_ - kept_ > Shape::kMax) {
      record_overfull(context_.params, context_.scan, Shape::kIndex);
      used_ = kept_;
    }
    kept_ = used_;
  }

  __device__ void end_step(int step) {
    if constexpr (kIsSingle) {
      emitting_ |= uint64_t{used_ - counted_} << step;
    } else {
      counts_[step * kClaimThreads + thread_index()] = used_ - counted_;
    }
    counted_ = used_;
  }

  __device__ uint32_t count_at(int step) const {
    if constexpr (kIsSingle) {
      return emitting_ >> step & 1;
    } else {
      return counts_[step * kClaimThreads + thread_index()];
    }
  }

  // For the whole warp. Unless kMaySpill, the unit is in shared memory.
  template <bool kMaySpill>
  __device__ const Unit* unit_at(const Unit* warps_near, int lane, uint32_t index) const {
    const Unit* near = warps_near + lane * kStrideUnits;
    if (!kMaySpill || kNearSlots == kSlots) return near + index;
    const uint32_t region =
        __shfl_sync(kFullMask, kSharesRegions ? context_.region : Spill::own_region(), lane);
    return (int64_t{index} < int64_t{kNearSlots} * Raw::kUnits ? near : far(region)) + index;
  }

  __device__ void store(int steps, int64_t position) const {
    const OutputTarget& target = context_.params.outputs[Shape::kIndex];
    auto room = static_cast<uint32_t>(
        lesser<int64_t>(greater<int64_t>(target.capacity - position, 0), kSlots * kWarpSize));
    uint8_t* to = target.data + position * sizeof(T);
    const bool is_plain = misalignment_of(to) % kWidestBytes == 0 &&
                          (kNearSlots == kSlots || __all_sync(kFullMask, used_ <= kNearSlots));
    uint32_t stored = 0;
#pragma unroll 1
    for (int step = 0; step < steps && room != 0; ++step) {
      const uint32_t count = count_at(step);
      const uint32_t lanes = __ballot_sync(kFullMask, count != 0);
      if (lanes == 0) continue;
      const uint32_t written = is_plain ? store_step<true>(to, room, lanes, stored, count)
                                        : store_step<false>(to, room, lanes, stored, count);
      to += written * sizeof(T);
      room -= written;
      stored += count;
    }
  }

  // Stores each lane's `count` items from its `first`, as far as there is room, and returns how
  // many. With kIsPlain, none has spilled and `to` is aligned.
  template <bool kIsPlain>
  __device__ uint32_t store_step(uint8_t* to, uint32_t room, uint32_t lanes, uint32_t first,
                                 uint32_t count) const {
    const int lane = lane_index();
    const uint32_t rank = __popc(lanes & first_bits(lane));
    if constexpr (kIsPlain && kWidestBytes == sizeof(T) && kIsSingle) {
      struct alignas(sizeof(T)) Whole {
        Unit units[Raw::kUnits];
      };
      if (count != 0 && rank < room) {
        Whole item;
#pragma unroll
        for (int i = 0; i < Raw::kUnits; ++i) item.units[i] = near_[first * Raw::kUnits + i];
        reinterpret_cast<Whole*>(to)[rank] = item;
      }
      return lesser<uint32_t>(__popc(lanes), room);
    }
    // Neighbouring lanes take neighbouring units. A bit marks each owner's first, so a unit's owner
    // follows from counting bits.
    const uint32_t end = warp_inclusive_sum(count);
    const uint32_t items = lesser(__shfl_sync(kFullMask, end, kWarpSize - 1), room);
    const int begin = (end - count) * Raw::kUnits;
    int* owners = owners_of_warp();
    __syncwarp();
    if (count != 0)
      owners[rank] = (static_cast<int>(first * Raw::kUnits) - begin) * kWarpSize + lane;
    __syncwarp();
    const int skew = reinterpret_cast<uintptr_t>(to) / sizeof(Unit) % kWarpSize;
    const int units = items * Raw::kUnits;
    const int head = count != 0 ? begin : -2 * kWarpSize;
    constexpr int kBatch = 2;
    int last_owner = -1;
#pragma unroll 1
    for (int done = -skew; done < units; done += kBatch * kWarpSize) {
      Unit batch[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int row = done + k * kWarpSize;
        const uint32_t heads = warp_sum(__funnelshift_lc(0, 1, head - row));
        const int owner = owners[greater(last_owner + __popc(heads << (31 - lane)), 0)];
        last_owner += __popc(heads);
        const Unit* unit =
            unit_at<!kIsPlain>(near_ - lane * kStrideUnits, owner & 31, (owner >> 5) + row + lane);
        batch[k] = static_cast<uint32_t>(row + lane) < static_cast<uint32_t>(units) ? *unit : 0;
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int index = done + k * kWarpSize + lane;
        if (static_cast<uint32_t>(index) >= static_cast<uint32_t>(units)) continue;
        if (kIsPlain || Shape::kIsWordAligned || misalignment_of(to) % sizeof(Unit) == 0) {
          __stcs(reinterpret_cast<Unit*>(to) + index, batch[k]);
        } else {
          memcpy(to + index * sizeof(Unit), &batch[k], sizeof(Unit));
        }
      }
    }
    return items;
  }

  ClaimContext context_;
  Unit* near_;
  uint32_t* counts_;       // For each step and thread,
  uint64_t emitting_ = 0;  // or a bit for each step, if every most is 1.
  int in_region_;
  Unit* far_;
  uint32_t used_ = 0;
  uint32_t kept_ = 0;     // Before the present call,
  uint32_t counted_ = 0;  // and before the present step.
  HiddenStores stores_;
};

template <class Plan, class... Outputs>
class HoldingWorker : HeldOutput<Plan, Outputs>... {
  template <class Shape>
  using Part = HeldOutput<Plan, Shape>;
  static constexpr int kNearBytes = Plan::kValue.near_bytes;
  static constexpr bool kSharesRegions = Plan::kValue.needs.region_bytes > kMaxOwnRegionBytes;

 public:
  __device__ explicit HoldingWorker(const ClaimContext& context)
      : HoldingWorker(context, {context.memory, 0}) {}

  // So many fit in the shared memory, whatever they emit.
  __device__ int first_steps() const {
    constexpr int kFitting = greater(kNearBytes / Plan::kValue.bytes_per_run, 1);
    return lesser(int{kFitting}, most_steps());
  }

  // As many as would fill half of the shared memory, if the next outputs are like the last.
  __device__ int steps_after(int steps, const uint64_t* totals) const {
    const auto bytes = static_cast<uint32_t>(lesser<uint64_t>(
        ((totals[Outputs::kIndex] * sizeof(typename Outputs::Item)) + ...), 1 << 30));
    const auto fitting = static_cast<int>(steps * (kClaimThreads * kNearBytes / 2) / (bytes + 1));
    return lesser(greater(fitting, first_steps()), most_steps());
  }

  __device__ static bool needs_order(const GeneratorParams& params) {
    return kSharesRegions && Spill::needs_locks(params);
  }

  template <class Source>
  __device__ void generate(const Source& source, int64_t begin, int64_t end, uint64_t* counts) {
    (Part<Outputs>::begin_claim(), ...);
    steps_ = 0;
    const int each = lesser(context_.claim.steps, most_calls());
    source.for_each_step(begin, end, each, [&](int step, const auto& run) {
#pragma unroll 1
      for (int k = 0; k < run.calls; ++k) {
        run(k, static_cast<Part<Outputs>&>(*this)...);
        (Part<Outputs>::end_call(), ...);
      }
      (Part<Outputs>::end_step(step), ...);
      steps_ = step + 1;
    });
    (Part<Outputs>::stores_.end(), ...);
    ((counts[Outputs::kIndex] = warp_sum(Part<Outputs>::used_)), ...);
  }

  template <class Shape>
  __device__ uint32_t count_at(int step) const {
    return Part<Shape>::count_at(step);
  }

  template <class Source>
  __device__ void store(const Source& /*source*/, int64_t /*begin*/, int64_t /*end*/,
                        const uint64_t* /*counts*/, const int64_t* positions) const {
    (Part<Outputs>::store(steps_, positions[Outputs::kIndex]), ...);
  }

  __device__ void release() {
    if constexpr (kSharesRegions) Spill::release(context_);
  }

 private:
  __device__ HoldingWorker(const ClaimContext& context, HeldMemory memory)
      : Part<Outputs>(context, memory)..., context_(context) {}

  // A thread runs consecutive items in a step, so that the first one's loads bring the others' into
  // the cache, and their outputs are stored as one.
  __device__ int most_calls() const {
    return context_.has_runs && !Plan::kValue.single ? kMaxCalls : 1;
  }
  __device__ int most_steps() const {
    constexpr HoldingPlan kPlan = Plan::kValue;
    return kPlan.single ? kPlan.steps : lesser(kPlan.counts * most_calls(), kPlan.steps);
  }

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
    run_claims<kExpands, HoldingWorker<Plan, Outputs...>, Outputs...>(params, generator);
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
