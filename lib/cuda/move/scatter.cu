// Scatter. In any order it is one pass. Otherwise a first launch checks the indices. Unless they
// only rise or only fall, a second finds the last row for each place, and the third writes those
// rows.
#include "cuda/common/listed_items.cuh"
#include "cuda/move/index_walk.cuh"
#include "cuda/move/kernels.hpp"

namespace gpuemit::gpu {
namespace {

using Slot = unsigned long long;  // A row + 1, or 0.

constexpr int kSlotsPerRow = 2;
// The check counts the blocks that saw each kind of step, in the halves of one total.
constexpr uint64_t kDoesNotRise = 1;
constexpr uint64_t kDoesNotFall = uint64_t{1} << 32;

struct ScatterParams {
  JobParams job;
  Scatter scatter;
  int part_items;
  Slot* slots;
};

// The last row for each place. A place is its own slot if there are few enough, and else is hashed.
class Winners {
 public:
  __device__ Winners(Slot* slots, const PlaceList& places, int64_t rows, int64_t length)
      : size(lesser(length, kSlotsPerRow * rows)),
        slots_(slots),
        places_(places),
        is_hashed_(size < length) {}

  __device__ void claim(int64_t place, int64_t row) const {
    const Slot mine = row + 1;
    int64_t slot = is_hashed_ ? __umul64hi(place * 0x9e3779b97f4a7c15, size) : place;
    for (; is_hashed_; slot = slot + 1 == size ? 0 : slot + 1) {
      const Slot holder = atomicCAS(slots_ + slot, 0, mine);
      if (holder == 0) return;
      if (places_.place_of_row(holder - 1) == place) break;
    }
    atomicMax(slots_ + slot, mine);
  }

  // Empties a slot for the next call, and returns its row; or -1.
  __device__ int64_t take(int64_t slot) const {
    const Slot holder = slots_[slot];
    if (holder != 0) slots_[slot] = 0;
    return static_cast<int64_t>(holder) - 1;
  }

  __device__ int64_t place_of(int64_t slot, int64_t row) const {
    return is_hashed_ ? places_.place_of_row(row) : slot;
  }

  const int64_t size;

 private:
  Slot* slots_;
  const PlaceList& places_;
  bool is_hashed_;
};

struct Lengths {
  __device__ explicit Lengths(const JobParams& job)
      : places(common_length(job, &ColumnPair::output)),
        rows(places < 0 ? 0 : read_lengths(job).items) {}

  int64_t places;
  int64_t rows;
};

__device__ bool may_repeat(const LaunchHandoff& checked) {
  return checked.code == 0 && checked.total % kDoesNotFall != 0 &&
         checked.total / kDoesNotFall != 0;
}

template <class SourceOf, class PlaceOf>
__device__ void move_columns(const JobParams& job, int count, SourceOf source_of,
                             PlaceOf place_of) {
  for (int index = 0; index < job.columns.size(); ++index) {
    const ColumnPair column = job.columns[index];
    move_listed<kIndexSlots>(Target(job, column.output, 0), job.operands[column.input].array, count,
                             lane_index(), kWarpSize, job.byte_locks, source_of, place_of);
  }
}

__device__ void finish(const ScatterParams& params, const Lengths& lengths, FaultCode known = 0) {
  const JobParams& job = params.job;
  const auto result = GridScan(job.scan).finish<2>();
  if (!result.is_last) return;
  const FaultCode code = report_bad_index(job, job.operands[params.scatter.indices].array,
                                          result.totals[1], Scatter::kBadIndex);
  finish_launch(job, lengths.places < 0 ? Scatter::kUnequal : known | code, result.totals[0]);
}

template <class Bits>
__global__ void __launch_bounds__(kIndexThreads, tuning::Indexed::kBlocks)
    check_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  using Steps = Widened<Bits>;
  const Scatter& scatter = params.scatter;
  const Lengths lengths(params.job);
  const Array array = params.job.operands[scatter.indices].array;
  const auto* indices = reinterpret_cast<const Bits*>(array.data);
  const Places places(array.scalar, scatter.base, lengths.places, scatter.from_end);
  bool rises = true;
  bool falls = true;
  Steps least = ~Steps{0};
  for_each_part(lengths.rows, kMaxPartItems, [&](int64_t first, int count) {
    const int64_t left = lengths.rows - first;
    const Bits after = indices[first + lesser<int64_t>(count, left - 1)];
    Steps steps[kIndexSlots];
    load_runs(steps, indices + first, count, after);
    Steps most = 0;
#pragma unroll
    for (Steps& each : steps) {
      each = places.steps_to(static_cast<Bits>(each));
      most = greater(most, each);
      least = lesser(least, each);
    }
    const int with_next =
        static_cast<int>(lesser<int64_t>(left - 1, kMaxPartItems)) - item_in_slot(0);
    for_each_step(steps, places.steps_to(after), [&](int slot, Steps one, Steps next) {
      rises &= one < next || past_first_slot(slot) >= with_next;
      falls &= one > next || past_first_slot(slot) >= with_next;
    });
    if (scatter.drops_outside || __all_sync(kFullMask, places.has(most))) return true;
    for (int64_t row = first + lane_index(); row < first + count; row += kWarpSize) {
      if (places.of(indices[row]) == kNoPlace) record_bad_index(params.job, row);
    }
    return false;
  });
  // An index that counts from the end may name the same place as one that does not.
  if (places.first_place() < 0 && least < static_cast<uint64_t>(-places.first_place()))
    rises = falls = false;
  const uint64_t steps =
      (__syncthreads_and(rises) ? 0 : kDoesNotRise) + (__syncthreads_and(falls) ? 0 : kDoesNotFall);
  if (thread_index() == 0 && steps != 0) GridScan(params.job.scan).add_to_total(steps);
  finish(params, lengths);
}

__global__ void __launch_bounds__(kIndexThreads, tuning::Indexed::kBlocks)
    claim_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  if (!may_repeat(*params.job.handoff)) return;
  const Lengths lengths(params.job);
  const PlaceList places(params.job, params.scatter, lengths.places);
  const Winners winners(params.slots, places, lengths.rows, lengths.places);
  for_each_part(lengths.rows, params.part_items, [&](int64_t first, int count) {
    places.load(first, count, true);
    // Of a run of rows for one place, only the last need claim it.
    for (int i = lane_index(); i < count; i += kWarpSize) {
      if (places[i] >= 0 && (i + 1 == count || places[i + 1] != places[i]))
        winners.claim(places[i], first + i);
    }
    return true;
  });
}

__device__ void write_winners(const ScatterParams& params, const Winners& winners,
                              const PlaceList& places) {
  __shared__ int64_t all_rows[kIndexWarps][kMaxPartItems];
  int64_t* rows = all_rows[warp_index()];
  for_each_part(winners.size, params.part_items, [&](int64_t first, int count) {
    __syncwarp();
#pragma unroll 4
    for (int i = lane_index(); i < count; i += kWarpSize) {
      const int64_t row = rows[i] = winners.take(first + i);
      places[i] = row < 0 ? kNoPlace : winners.place_of(first + i, row);
    }
    __syncwarp();
    move_columns(
        params.job, count, [rows](int i) { return rows[i]; },
        [&places](int i) { return places[i]; });
    return true;
  });
}

template <bool kIsChecked>
__global__ void __launch_bounds__(kIndexThreads, tuning::Indexed::kBlocks)
    scatter_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const Lengths lengths(job);
  const PlaceList places(job, params.scatter, lengths.places);
  const FaultCode known = kIsChecked ? job.handoff->code : 0;
  if (kIsChecked && may_repeat(*job.handoff)) {
    if constexpr (kIsChecked)
      write_winners(params, Winners(params.slots, places, lengths.rows, lengths.places), places);
  } else if (known == 0) {
    for_each_part(lengths.rows, params.part_items, [&](int64_t first, int count) {
      if (!places.load(first, count, params.scatter.drops_outside)) return false;
      move_columns(
          job, count, [first](int i) { return first + i; }, [&places](int i) { return places[i]; });
      return true;
    });
  }
  finish(params, lengths, known);
}

}  // namespace

void run(const Launch& launch, const Scatter& scatter) {
  if (can_scatter_words(launch, scatter)) return launch_scatter_words(launch, scatter);
  ScatterParams params{job_params(launch), scatter, part_items_for(launch), nullptr};
  if (scatter.unordered) return launch_parts(launch, scatter_kernel<false>, params);
  const Job& job = launch.job;
  const int64_t slots = lesser(job.operands[job.columns[0].output].bound, kSlotsPerRow * job.bound);
  params.slots = reinterpret_cast<Slot*>(launch.scratch.zeros.reserve(slots * sizeof(Slot)));

  launch.device.rehearse_and_run([&] {
    params.job.is_last = false;
    with_scalar_bits(job.operands[scatter.indices].array.item_bytes, [&](auto zero) {
      launch_parts(launch, check_kernel<decltype(zero)>, params);
    });
    launch_parts(launch, claim_kernel, params);
    params.job.is_last = true;
    launch_parts(launch, scatter_kernel<true>, params);
  });
}

}  // namespace gpuemit::gpu
