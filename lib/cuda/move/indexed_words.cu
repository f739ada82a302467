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
enum class Task : uint8_t { kGather, kScatter, kClaim, kWriteClaimed };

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
};

// A block takes one tile of the rows.
template <class Index>
class RowMover {
 public:
  __device__ explicit RowMover(const IndexedParams& params)
      : rows(static_cast<int>(read_lengths(params.job).items)), params_(params) {
    const auto* indices = reinterpret_cast<const Index*>(params.indices.data);
    Index loaded[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k) loaded[k] = row(k) < rows ? indices[row(k)] : 0;
    const Places places = places_of(params);
#pragma unroll
    for (int k = 0; k < kSteps; ++k) place_[k] = row(k) < rows ? places.of(loaded[k]) : kNoPlace;
  }

  // Returns whether this thread has a bad index.
  __device__ bool check() const {
    int bad = kSteps;
#pragma unroll
    for (int k = kSteps - 1; k >= 0; --k) bad = place_[k] == kNoPlace ? k : bad;
    if (bad == kSteps || row(bad) >= rows || params_.drops_outside) return false;
    record_bad_index(params_.job, row(bad));
    __threadfence();
    return true;
  }

  __device__ void gather(int64_t start) {
    const int64_t room = params_.job.args[params_.output_arg].capacity - start;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) place_[k] = row(k) < room ? place_[k] : kNoPlace;
    move([&](int k) { return place_[k]; }, [&](int k) { return start + row(k); });
  }

  __device__ void scatter() const {
    move([&](int k) { return row(k); }, [&](int k) { return place_[k]; });
  }

  __device__ void claim() const {
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      if (place_[k] != kNoPlace)
        atomicMax(params_.claims + place_[k], static_cast<uint32_t>(row(k) + 1));
    }
  }

  // A row that lost sees the winner's claim or the zero that replaces it, and neither is its own.
  __device__ void write_claimed(bool has_bad_index) {
    uint32_t claims[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k)
      claims[k] = place_[k] != kNoPlace ? __ldcg(params_.claims + place_[k]) : 0;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      const bool has_won = claims[k] == row(k) + 1;
      if (has_won) params_.claims[place_[k]] = 0;
      if (!has_won || has_bad_index) place_[k] = kNoPlace;
    }
    scatter();
  }

  const int rows;

 private:
  __device__ static Places places_of(const IndexedParams& params) {
    const BufferArg& arg = params.job.args[params.indexed_arg];
    if (arg.known_length != kLengthOnDevice) return params.known_places;
    return {params.indices.scalar, params.indexed.base, length_of(arg), params.indexed.from_end};
  }

  __device__ static int row(int step) {
    return (blockIdx.x * kSteps + step) * kThreads + threadIdx.x;
  }

  template <class SourceOf, class TargetOf>
  __device__ void move(SourceOf source_of, TargetOf target_of) const {
    with_scalar_bits(params_.input.item_bytes, [&](auto zero) {
      using Word = decltype(zero);
      Word loaded[kSteps];
#pragma unroll
      for (int k = 0; k < kSteps; ++k)
        loaded[k] = place_[k] != kNoPlace
                        ? reinterpret_cast<const Word*>(params_.input.data)[source_of(k)]
                        : 0;
#pragma unroll
      for (int k = 0; k < kSteps; ++k) {
        if (place_[k] != kNoPlace)
          reinterpret_cast<Word*>(params_.output.data)[target_of(k)] = loaded[k];
      }
    });
  }

  const IndexedParams& params_;
  int64_t place_[kSteps];
};

template <class Index, Task kTask>
__global__ void __launch_bounds__(kThreads)
    indexed_words_kernel(const __grid_constant__ IndexedParams params) {
  await_earlier_launch();
  const SmallJob& job = params.job;
  unsigned long long* first_bad = &job.scan.control->totals[1];
  bool has_bad_index = kTask == Task::kWriteClaimed && __ldcg(first_bad) != 0;
  const int64_t start = start_of(job.args[params.output_arg]);
  RowMover<Index> mover(params);
  if (kTask != Task::kWriteClaimed) has_bad_index = mover.check();
  if constexpr (kTask == Task::kClaim) {
    mover.claim();
  } else {
    const Arrival arrival(job.scan, true, has_bad_index);
    if (kTask == Task::kGather) mover.gather(start);
    if (kTask == Task::kScatter) mover.scatter();
    if (kTask == Task::kWriteClaimed) mover.write_claimed(has_bad_index);
    if (!arrival.is_last()) return;
    int64_t bad = 0;
    if (arrival.has_fault()) {
      __threadfence();
      bad = __shfl_sync(kFullMask, lane_index() == 0 ? atomicExch(first_bad, 0) : 0, 0);
    }
    commit_lengths(job, report_bad_index(job, params.indices, bad, Indexed::kBadIndex), mover.rows);
  }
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
      nullptr};
}

template <Task kTask>
void launch_task(const Launch& launch, const IndexedParams& params) {
  const KernelShape kernel =
      shape_of(params.indices.item_bytes == 4 ? indexed_words_kernel<uint32_t, kTask>
                                              : indexed_words_kernel<uint64_t, kTask>,
               kThreads);
  launch.device.launch(kernel.early(kTask == Task::kWriteClaimed),
                       divide_up<int64_t>(launch.job.bound, kSteps * kThreads), params);
}

int64_t max_places(const Job& job) { return job.operands[job.columns[0].output].bound; }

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
         (scatter.unordered || (job.bound <= Tuning::kMaxClaimingRows &&
                                max_places(job) <= greater(Tuning::kPlacesPerClaim * job.bound,
                                                           int64_t{Tuning::kFewPlaces})));
}

void launch_scatter_words(const Launch& launch, const Scatter& scatter) {
  const Job& job = launch.job;
  IndexedParams params = params_of(launch, scatter, job.columns[0].output);
  params.drops_outside = scatter.drops_outside;
  if (scatter.unordered) return launch_task<Task::kScatter>(launch, params);
  params.claims = reinterpret_cast<uint32_t*>(launch.scratch.zeros.reserve(max_places(job) * 4));
  launch.device.rehearse_and_run([&] {
    launch_task<Task::kClaim>(launch, params);
    launch_task<Task::kWriteClaimed>(launch, params);
  });
}

}  // namespace gpuemit::gpu
