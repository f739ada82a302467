// Scatter. A first launch checks the indices. Unless they only rise or only fall, a second finds
// the last row for each place, and the third writes those rows. In any order, the third can do
// alone. A large target whose indices are shuffled is left to sorted_scatter.cu.
#include "cuda/common/listed_items.cuh"
#include "cuda/common/sampling.cuh"
#include "cuda/move/index_walk.cuh"
#include "cuda/move/sorted_scatter.cuh"

namespace gpuemit::gpu {
namespace {

using Slot = unsigned long long;  // A row + 1, or 0.
constexpr int kSlotsPerRow = 2;
// The kinds of step between neighbouring indices that the check has seen.
constexpr uint32_t kDoesNotRise = 1;
constexpr uint32_t kDoesNotFall = 2;

struct ScatterParams {
  IndexWalk walk;
  JobParams job;
  bool unordered;
  bool has_bits;
  // Several groups of columns read each slot, so none can empty it. The check does that instead.
  bool shares_slots;
  Slot* slots;
  uint32_t* sorted_claims;  // Null, unless the rows may be sorted.
  int64_t near;             // See sample_of().
  int64_t cached_places;
};

GPUEMIT_HOST_DEVICE int64_t slots_for(int64_t rows, int64_t places) {
  return lesser(places, kSlotsPerRow * rows);
}

// The last row for each place. A place is its own slot if there are few enough, and else is hashed.
class Winners {
 public:
  __device__ Winners(Slot* slots, const PlaceList& places, int64_t rows, int64_t length)
      : size(slots_for(rows, length)), slots_(slots), places_(places), is_hashed_(size < length) {}

  // A place's claim, or an earlier one. Claims only grow, so a stale one is safe to go by.
  __device__ Slot peek(int64_t place) const { return is_hashed_ ? 0 : slots_[place]; }

  __device__ void claim(int64_t place, int64_t row) const {
    const Slot mine = row + 1;
    int64_t slot = is_hashed_ ? __umul64hi(mixed(place), size) : place;
    for (; is_hashed_; slot = slot + 1 == size ? 0 : slot + 1) {
      const Slot holder = atomicCAS(slots_ + slot, 0, mine);
      if (holder == 0) return;
      if (places_.place_of_row(holder - 1) != place) continue;
      if (holder > mine) return;
      break;
    }
    atomicMax(slots_ + slot, mine);
  }

  // Or -1.
  __device__ int64_t row_in(int64_t slot) const { return static_cast<int64_t>(slots_[slot]) - 1; }
  __device__ void empty(int64_t slot) const { slots_[slot] = 0; }

  __device__ int64_t place_of(int64_t slot, int64_t row) const {
    return is_hashed_ ? places_.place_of_row(row) : slot;
  }

  const int64_t size;

 private:
  // One multiplication would send the places of some strides to neighbouring slots.
  __device__ static uint64_t mixed(uint64_t bits) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    bits *= kOdd;
    bits = (bits ^ bits >> 32) * kOdd;
    return (bits ^ bits >> 32) * kOdd;
  }

  Slot* slots_;
  const PlaceList& places_;
  bool is_hashed_;
};

struct Lengths {
  __device__ explicit Lengths(const ScatterParams& params)
      : status(read_lengths(params.job)),
        places(params.walk.length_of_side(params.job, &ColumnPair::output)),
        rows(places < 0 ? 0 : status.items) {}

  InputStatus status;
  int64_t places;
  int64_t rows;
};

__device__ bool may_repeat(const LaunchHandoff& checked) {
  return checked.bad_index == 0 && checked.index_steps == (kDoesNotRise | kDoesNotFall);
}

template <class SourceOf, class PlaceOf>
__device__ void move_columns(const JobParams& job, int group, int groups, int count,
                             SourceOf source_of, PlaceOf place_of) {
  for (int index = group; index < job.columns.size(); index += groups) {
    const ColumnPair column = job.columns[index];
    move_listed<kIndexSlots>(Target(job, column.output, 0, 0), job.operands[column.input].array,
                             count, lane_index(), kWarpSize, job.byte_locks, source_of, place_of);
  }
}

// For a block. If the rows are to be sorted, it clears its share of their claims.
__device__ bool leaves_to_sort(const ScatterParams& params, const Lengths& lengths) {
  const bool is_dense = params.near == kAlwaysShuffled ||
                        (lengths.places > params.cached_places &&
                         lengths.rows > lengths.places / tuning::Indexed::kSparseOneIn);
  const Sample sample = sample_of(params.job.operands[params.walk.indices].array,
                                  is_dense ? lengths.rows : 0, params.near, kWarpSize);
  const bool sorts = sample.is_shuffled || sample.is_hot;
  if (blockIdx.x == 0 && thread_index() == 0) {
    params.job.handoff->skips_passes = !sorts;
    params.job.handoff->total = 0;  // Unless the passes run, they have sorted no rows.
  }
  for (int64_t v = int64_t{blockIdx.x} * kBlockThreads + thread_index();
       sorts && 4 * v < lengths.places; v += int64_t{gridDim.x} * kBlockThreads)
    reinterpret_cast<uint4*>(params.sorted_claims)[v] = {};
  return sorts;
}

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads, tuning::Indexed::kBlocks)
    check_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  using Steps = Widened<Bits>;
  const Lengths lengths(params);
  if ((params.sorted_claims != nullptr && leaves_to_sort(params, lengths)) || params.unordered)
    return;
  for (int64_t slot = int64_t{blockIdx.x} * kBlockThreads + thread_index();
       params.shares_slots && slot < slots_for(lengths.rows, lengths.places);
       slot += int64_t{gridDim.x} * kBlockThreads)
    params.slots[slot] = 0;
  const auto* indices =
      reinterpret_cast<const Bits*>(params.job.operands[params.walk.indices].array.data);
  const Places places(params.walk.limits, lengths.places);
  bool rises = true;
  bool falls = true;
  Steps least = ~Steps{0};
  for (int64_t first = (int64_t{blockIdx.x} * kBlockWarps + warp_index()) * kMaxPartItems;
       first < lengths.rows; first += int64_t{gridDim.x} * kBlockWarps * kMaxPartItems) {
    const int64_t left = lengths.rows - first;
    const auto count = static_cast<int>(lesser<int64_t>(left, kMaxPartItems));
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
    if (params.walk.drops_outside || __all_sync(kFullMask, places.has(most))) continue;
    for (int64_t row = first + lane_index(); row < first + count; row += kWarpSize) {
      if (places.of(indices[row]) == kNoPlace) record_bad_index(params.job, row);
    }
    break;
  }
  // An index that counts from the end may name the same place as one that does not.
  if (places.first_place() < 0 && least < static_cast<uint64_t>(-places.first_place()))
    rises = falls = false;
  const uint32_t steps =
      (__syncthreads_and(rises) ? 0 : kDoesNotRise) | (__syncthreads_and(falls) ? 0 : kDoesNotFall);
  if (thread_index() == 0 && steps != 0) atomicOr(&params.job.handoff->index_steps, steps);
}

// Late rows go first, so that most rows for a hot place see that they have lost.
__global__ void __launch_bounds__(kBlockThreads, tuning::Indexed::kBlocks)
    claim_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  if (!may_repeat(*params.job.handoff)) return;
  const Lengths lengths(params);
  const PlaceList places(params.job, params.walk, lengths.places);
  const Winners winners(params.slots, places, lengths.rows, lengths.places);
  params.walk.for_each_part(
      params.job, lengths.rows, 1, [&](int64_t from_end, int count, int /*group*/) {
        const int64_t first = lengths.rows - from_end - count;
        places.load(first, count, true);
        places.drop_repeats(count, first);
        uint32_t leads = 0;
#pragma unroll
        for (int k = 0; k < kIndexSlots; ++k) {
          const int i = k * kWarpSize + lane_index();
          const bool has_place = i < count && places[i] >= 0;
          const Slot seen = winners.peek(has_place ? places[i] : 0);
          leads |= (has_place && seen <= static_cast<Slot>(first + i) ? 1U : 0U) << k;
        }
#pragma unroll 1
        for (int k = (count - 1) / kWarpSize; k >= 0; --k) {
          const int i = k * kWarpSize + lane_index();
          if ((leads >> k & 1) != 0) winners.claim(places[i], first + i);
        }
      });
}

__device__ void write_winners(const ScatterParams& params, const Winners& winners,
                              const PlaceList& places) {
  __shared__ int64_t all_rows[kBlockWarps][kMaxPartItems];
  int64_t* rows = all_rows[warp_index()];
  const int groups = params.walk.groups;
  params.walk.for_each_part(
      params.job, winners.size, groups, [&](int64_t first, int count, int group) {
        int64_t found[kIndexSlots];
#pragma unroll
        for (int k = 0; k < kIndexSlots; ++k)
          found[k] = winners.row_in(first + lesser(k * kWarpSize + lane_index(), count - 1));
        __syncwarp();
#pragma unroll
        for (int k = 0; k < kIndexSlots; ++k) rows[k * kWarpSize + lane_index()] = found[k];
#pragma unroll 1
        for (int i = lane_index(); i < count; i += kWarpSize) {
          if (rows[i] >= 0 && !params.shares_slots) winners.empty(first + i);
          places[i] = rows[i] < 0 ? kNoPlace : winners.place_of(first + i, rows[i]);
        }
        __syncwarp();
        move_columns(
            params.job, group, groups, count, [rows](int i) { return rows[i]; },
            [&places](int i) { return places[i]; });
      });
}

template <bool kIsChecked>
__global__ void __launch_bounds__(kBlockThreads, tuning::Indexed::kBlocks)
    scatter_kernel(const __grid_constant__ ScatterParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const IndexWalk& walk = params.walk;
  LaunchHandoff& handoff = *job.handoff;
  const Lengths lengths(params);
  const PlaceList places(job, walk, lengths.places);
  const bool is_sorted = kIsChecked && params.sorted_claims != nullptr && !handoff.skips_passes;
  if (kIsChecked && may_repeat(handoff)) {
    if constexpr (kIsChecked)
      write_winners(params, Winners(params.slots, places, lengths.rows, lengths.places), places);
  } else if (!kIsChecked || (!is_sorted && (params.unordered || handoff.bad_index == 0))) {
    walk.for_each_part(job, lengths.rows, walk.groups, [&](int64_t first, int count, int group) {
      if (!places.load(first, count, walk.drops_outside) && !walk.drops_outside) return;
      if (params.has_bits) places.drop_repeats(count, first);
      move_columns(
          job, group, walk.groups, count, [first](int i) { return first + i; },
          [&places](int i) { return places[i]; });
    });
  }
  walk.finish(job, walk.tiles_for(lengths.rows) * walk.groups, lengths.status.fault,
              lengths.places < 0 ? Scatter::kUnequal : 0, 0);
  if (kIsChecked && is_clerk()) handoff.index_steps = 0;
}

// Most of the time that these have nothing to do is their blocks' coming and going.
void launch_resident(const Launch& launch, void (*function)(ScatterParams), int64_t tiles,
                     ScatterParams params) {
  params.job.ending = Ending::kNothing;
  const KernelShape kernel = shape_of(function, kBlockThreads);
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       params);
}

void launch_checked(const Launch& launch, const Scatter& scatter, const Choice& choice,
                    ScatterParams params) {
  const Job& job = launch.job;
  const IndexWalk& walk = params.walk;
  const int64_t places = job.operands[job.columns[0].output].bound;
  const int64_t slots = params.unordered ? 0 : slots_for(job.bound, places);
  Arena& arena = params.shares_slots ? launch.scratch.work : launch.scratch.zeros;
  params.slots = reinterpret_cast<Slot*>(arena.reserve(slots * sizeof(Slot)));
  std::optional<SortedScatter> sorted;
  if (choice.method == Method::kSortOrScatter) {
    params.sorted_claims = sorted.emplace(launch, params.job, walk).claims();
    params.near = near_rows(launch, choice);
    params.cached_places = cached_places(job, scatter, launch.device.card());
  }
  with_scalar_bits(job.operands[scatter.indices].array.item_bytes, [&](auto zero) {
    launch_resident(launch, check_kernel<decltype(zero)>,
                    divide_up<int64_t>(job.bound, kBlockWarps * kMaxPartItems), params);
  });
  if (sorted) sorted->sort_and_claim();
  if (!params.unordered) launch_resident(launch, claim_kernel, walk.tiles_for(job.bound), params);
  params.job.commit_waits = true;  // The clerk clears what the check has found.
  if (sorted) params.job.known_items = kLengthOnDevice;
  launch_tiles(launch, scatter_kernel<true>, walk.tiles_for(job.bound) * walk.groups, params,
               Turns::kByTicket);
  if (sorted) sorted->gather();
}

}  // namespace

void run(const Launch& launch, const Scatter& scatter) {
  const Job& job = launch.job;
  const Choice choice = launch.choose(scatter);
  const auto params_of = [&] {
    const auto is_bits = [](const Operand& operand) { return operand.array.is_bits(); };
    const IndexWalk walk = IndexWalk::of(launch, scatter, &ColumnPair::output);
    return ScatterParams{walk,
                         job_params(launch),
                         scatter.unordered && choice.method != Method::kScatter,
                         std::ranges::any_of(job.operands, is_bits),
                         walk.groups > 1,
                         nullptr,
                         nullptr,
                         0,
                         0};
  };
  if (choice.method == Method::kOnePass) {
    const ScatterParams params = params_of();
    return launch_tiles(launch, scatter_kernel<false>,
                        params.walk.tiles_for(job.bound) * params.walk.groups, params,
                        Turns::kByTicket);
  }
  launch.device.rehearse_and_run([&] { launch_checked(launch, scatter, choice, params_of()); });
}

}  // namespace gpuemit::gpu
