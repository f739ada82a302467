// Gather and scatter of one column of words, by 32- or 64-bit indices that stay in registers.
#include "cuda/common/bad_index.cuh"
#include "cuda/common/small_job.cuh"
#include "cuda/common/units.cuh"
#include "cuda/move/kernels.hpp"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::Indexed;

constexpr int kThreads = kSmallJobThreads;
constexpr int kSteps = Tuning::kWordSteps;

// An ordered scatter has each row claim its place, and then writes the last claimant of each.
enum class Task : uint8_t { kGather, kScatter, kClaim };

struct IndexedParams {
  SmallJob job;
  Indexed indexed;
  bool drops_outside;
  Array indices;
  Array input;
  Array output;
  int32_t indexed_arg;
  int32_t output_arg;
  Places known_places;  // If the host knows the indexed length.
  uint32_t* claims;     // For each place, a row + 1. Zeros between calls.
  int32_t max_places;
};

__device__ Places places_of(const IndexedParams& params) {
  const BufferArg& arg = params.job.args[params.indexed_arg];
  if (arg.known_length != kLengthOnDevice) return params.known_places;
  return {params.indices.scalar, params.indexed.base, length_of(arg), params.indexed.from_end};
}

// Moves the words of those steps for which has(step).
template <class Has, class SourceOf, class TargetOf>
__device__ void move_steps(const IndexedParams& params, Has has, SourceOf source_of,
                           TargetOf target_of) {
  with_scalar_bits(params.input.item_bytes, [&](auto zero) {
    using Word = decltype(zero);
    Word loaded[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k)
      loaded[k] = has(k) ? reinterpret_cast<const Word*>(params.input.data)[source_of(k)] : 0;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      if (has(k)) reinterpret_cast<Word*>(params.output.data)[target_of(k)] = loaded[k];
    }
  });
}

// This thread's row or place at a step, in a block that takes one tile of them.
template <int kBlockThreads = kThreads>
__device__ int own(int step) {
  return (blockIdx.x * kSteps + step) * kBlockThreads + threadIdx.x;
}

// A block takes one tile of the rows.
template <class Index>
class RowMover {
 public:
  __device__ explicit RowMover(const IndexedParams& params)
      : rows(static_cast<int>(read_lengths(params.job).items)), params_(params) {
    const auto* indices = reinterpret_cast<const Index*>(params.indices.data);
    Index loaded[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k) loaded[k] = own(k) < rows ? indices[own(k)] : 0;
    const Places places = places_of(params);
#pragma unroll
    for (int k = 0; k < kSteps; ++k) place_[k] = own(k) < rows ? places.of(loaded[k]) : kNoPlace;
  }

  // Returns whether this thread has a bad index.
  __device__ bool check() const {
    int bad = kSteps;
#pragma unroll
    for (int k = kSteps - 1; k >= 0; --k) bad = place_[k] == kNoPlace ? k : bad;
    if (bad == kSteps || own(bad) >= rows || params_.drops_outside) return false;
    record_bad_index(params_.job, own(bad));
    __threadfence();
    return true;
  }

  __device__ void gather(int64_t start) {
    const int64_t room = params_.job.args[params_.output_arg].capacity - start;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) place_[k] = own(k) < room ? place_[k] : kNoPlace;
    move([&](int k) { return place_[k]; }, [&](int k) { return start + own(k); });
  }

  __device__ void scatter() const {
    move([&](int k) { return own(k); }, [&](int k) { return place_[k]; });
  }

  // Of a run of rows for one place, only the last need claim it.
  __device__ void claim() const {
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      const int next = __shfl_down_sync(kFullMask, static_cast<int>(place_[k]), 1);
      if (place_[k] != kNoPlace && (place_[k] != next || lane_index() == kWarpSize - 1))
        atomicMax(params_.claims + place_[k], static_cast<uint32_t>(own(k) + 1));
    }
  }

  const int rows;

 private:
  template <class SourceOf, class TargetOf>
  __device__ void move(SourceOf source_of, TargetOf target_of) const {
    move_steps(
        params_, [this](int k) { return place_[k] != kNoPlace; }, source_of, target_of);
  }

  const IndexedParams& params_;
  int64_t place_[kSteps];
};

// For the warp that commits.
__device__ void commit(const IndexedParams& params, bool has_bad_index, int64_t rows) {
  const SmallJob& job = params.job;
  int64_t bad = 0;
  if (has_bad_index) {
    __threadfence();
    if (lane_index() == 0) bad = atomicExch(&job.scan.control->totals[1], 0);
    bad = __shfl_sync(kFullMask, bad, 0);
  }
  commit_lengths(job, report_bad_index(job, params.indices, bad, Indexed::kBadIndex), rows);
}

template <class Index, Task kTask>
__global__ void __launch_bounds__(kThreads)
    indexed_words_kernel(const __grid_constant__ IndexedParams params) {
  await_earlier_launch();
  const int64_t start = start_of(params.job.args[params.output_arg]);
  RowMover<Index> mover(params);
  const bool has_bad_index = mover.check();
  if constexpr (kTask == Task::kClaim) {
    mover.claim();
  } else {
    const Arrival arrival(params.job.scan, true, has_bad_index);
    kTask == Task::kGather ? mover.gather(start) : mover.scatter();
    if (arrival.is_last()) commit(params, arrival.has_fault(), mover.rows);
  }
}

template <int kBlockThreads>
__device__ void write_claimed(const IndexedParams& params, const uint32_t (&claims)[kSteps]) {
  move_steps(
      params, [&](int k) { return claims[k] != 0; }, [&](int k) { return claims[k] - 1; },
      own<kBlockThreads>);
}

__global__ void __launch_bounds__(kThreads)
    write_claimed_kernel(const __grid_constant__ IndexedParams params) {
  await_earlier_launch();
  const bool has_bad_index = __ldcg(&params.job.scan.control->totals[1]) != 0;
  uint32_t claims[kSteps];
#pragma unroll
  for (int k = 0; k < kSteps; ++k)
    claims[k] = own(k) < params.max_places ? __ldcg(params.claims + own(k)) : 0;
  // Only a bad index leaves something to clear that the blocks read.
  const Arrival arrival(params.job.scan, has_bad_index);
#pragma unroll
  for (int k = 0; k < kSteps; ++k) {
    if (claims[k] != 0) params.claims[own(k)] = 0;
  }
  if (!has_bad_index) write_claimed<kThreads>(params, claims);
  if (arrival.is_last()) commit(params, has_bad_index, 0);
}

constexpr int kOwnerThreads = Tuning::kOwnerThreads;
constexpr int kOwnedPlaces = kSteps * kOwnerThreads;

// Both steps of an ordered scatter of few rows.
template <class Index>
__global__ void __launch_bounds__(kOwnerThreads)
    scatter_few_kernel(const __grid_constant__ IndexedParams params) {
  constexpr int kBatch = 8;
  __shared__ uint32_t all_claims[kOwnedPlaces];
  const auto rows = static_cast<int>(read_lengths(params.job).items);
  const Places places = places_of(params);
#pragma unroll
  for (int k = 0; k < kSteps; ++k) all_claims[k * kOwnerThreads + threadIdx.x] = 0;
  __syncthreads();
  int bad = rows;
  for (int first = threadIdx.x; first < rows; first += kBatch * kOwnerThreads) {
    Index loaded[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      loaded[k] = reinterpret_cast<const Index*>(
          params.indices.data)[lesser(first + k * kOwnerThreads, rows - 1)];
    }
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const int row = first + k * kOwnerThreads;
      if (row >= rows) break;
      const auto place = static_cast<int>(places.of(loaded[k]));
      const uint32_t slot = place - blockIdx.x * kOwnedPlaces;
      if (place == kNoPlace) bad = lesser(bad, row);
      if (slot < kOwnedPlaces) atomicMax(all_claims + slot, static_cast<uint32_t>(row + 1));
    }
  }
  const bool is_bad = bad < rows && !params.drops_outside;
  if (is_bad) {
    record_bad_index(params.job, bad);
    __threadfence();
  }
  const bool has_bad_index = __syncthreads_or(is_bad) != 0;
  const Arrival arrival(params.job.scan, true);
  uint32_t claims[kSteps];
#pragma unroll
  for (int k = 0; k < kSteps; ++k) claims[k] = all_claims[k * kOwnerThreads + threadIdx.x];
  if (!has_bad_index) write_claimed<kOwnerThreads>(params, claims);
  if (arrival.is_last()) commit(params, has_bad_index, 0);
}

bool has_one_column_of_words(const Launch& launch, const Indexed& indexed) {
  const Job& job = launch.job;
  return is_small_job(launch) && job.columns.size() == 1 && job.bound <= Tuning::kMaxWordRows &&
         job.operands[indexed.indices].array.item_bytes >= 4 &&
         is_one_word(job.operands[job.columns[0].input].array) &&
         is_one_word(job.operands[job.columns[0].output].array);
}

IndexedParams params_of(const Launch& launch, const Indexed& indexed, int32_t indexed_arg) {
  const Job& job = launch.job;
  const Array& indices = job.operands[indexed.indices].array;
  return {
      small_job(launch),
      indexed,
      false,
      indices,
      job.operands[job.columns[0].input].array,
      job.operands[job.columns[0].output].array,
      indexed_arg,
      job.columns[0].output,
      Places(indices.scalar, indexed.base, job.args[indexed_arg].known_length, indexed.from_end),
      nullptr,
      0};
}

template <Task kTask>
void launch_task(const Launch& launch, const IndexedParams& params) {
  const KernelShape kernel =
      shape_of(params.indices.item_bytes == 4 ? indexed_words_kernel<uint32_t, kTask>
                                              : indexed_words_kernel<uint64_t, kTask>,
               kThreads);
  launch.device.launch(kernel, divide_up<int64_t>(launch.job.bound, kSteps * kThreads), params);
}

int64_t max_places(const Job& job) { return job.operands[job.columns[0].output].bound; }

bool has_few_rows(const Job& job) {
  return job.bound <= Tuning::kFewRows && max_places(job) <= Tuning::kMaxOwnedPlaces;
}

}  // namespace

bool can_gather_words(const Launch& launch, const Gather& gather) {
  return has_one_column_of_words(launch, gather);
}

void launch_gather_words(const Launch& launch, const Gather& gather) {
  launch_task<Task::kGather>(launch, params_of(launch, gather, launch.job.columns[0].input));
}

bool can_scatter_words(const Launch& launch, const Scatter& scatter) {
  const Job& job = launch.job;
  return has_one_column_of_words(launch, scatter) &&
         (scatter.unordered || has_few_rows(job) ||
          max_places(job) <= Tuning::kPlacesPerClaim * job.bound);
}

void launch_scatter_words(const Launch& launch, const Scatter& scatter) {
  const Job& job = launch.job;
  IndexedParams params = params_of(launch, scatter, job.columns[0].output);
  params.drops_outside = scatter.drops_outside;
  if (scatter.unordered) return launch_task<Task::kScatter>(launch, params);
  params.max_places = static_cast<int32_t>(max_places(job));
  if (has_few_rows(job)) {
    return launch.device.launch(
        shape_of(params.indices.item_bytes == 4 ? scatter_few_kernel<uint32_t>
                                                : scatter_few_kernel<uint64_t>,
                 kOwnerThreads),
        divide_up(params.max_places, kOwnedPlaces), params);
  }
  params.claims = reinterpret_cast<uint32_t*>(launch.scratch.zeros.reserve(max_places(job) * 4));
  launch.device.rehearse_and_run([&] {
    launch_task<Task::kClaim>(launch, params);
    launch.device.launch(shape_of(write_claimed_kernel, kThreads).early(),
                         divide_up(params.max_places, kSteps * kThreads), params);
  });
}

}  // namespace gpuemit::gpu
