// A split: a sort of the rows, or a histogram; then the offsets, and a gather of what was not
// carried.
#include "cuda/common/sampling.cuh"
#include "cuda/split/histogram.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kSparseSteps = 4;

struct SearchParams {
  const LaunchHandoff* handoff;
  bool is_gated;
  bool has_sparse_parts;
  Array parts;  // Sorted.
  Array offsets;
  int64_t offset_count;
  int64_t base;
};

// How many of the sorted rows lie before `part`. Each half of a warp looks for a part of its own.
template <class Part>
__device__ int64_t rows_before(const Part* parts, int64_t rows, int64_t part) {
  constexpr int kWays = kWarpSize / 2;
  int64_t begin = 0;
  for (int64_t step = rows; step > 0; step = step > 1 ? step : 0) {
    step = divide_up<uint64_t>(step, kWays);
    const int64_t last = begin + (lane_index() % kWays + 1) * step - 1;
    const uint32_t before = __ballot_sync(kFullMask, last < rows && parts[last] < part);
    begin += __popc(before >> (lane_index() & kWays) & first_bits(kWays)) * step;
  }
  return begin;
}

// A lane takes kSteps parts. With several, most parts are empty, and the warp first finds the few
// rows that its own have.
template <int kSteps, class Part>
__device__ void find_parts(const SearchParams& params, int64_t rows) {
  constexpr int kWarpParts = kSteps * kWarpSize;
  const auto* parts = reinterpret_cast<const Part*>(params.parts.data);
  const int64_t first = (int64_t{blockIdx.x} * (kBlockWarps) + warp_index()) * kWarpParts;
  if (first >= params.offset_count) return;
  int64_t begin = 0;
  int64_t end = rows;
  if (kSteps > 1) {
    const int64_t edge =
        rows_before(parts, rows, first + (lane_index() < kWarpSize / 2 ? 0 : kWarpParts));
    begin = __shfl_sync(kFullMask, edge, 0);
    end = __shfl_sync(kFullMask, edge, kWarpSize - 1);
  }
  const auto part_of = [first](int k) { return first + k * kWarpSize + lane_index(); };
  int64_t found[kSteps];
#pragma unroll
  for (int64_t& each : found) each = begin;
  for (int64_t left = end - begin; left > 0; left >>= 1) {
    const int64_t step = (left + 1) >> 1;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) found[k] += parts[found[k] + step - 1] < part_of(k) ? step : 0;
  }
#pragma unroll
  for (int k = 0; k < kSteps; ++k) {
    if (part_of(k) < params.offset_count)
      store_integer(params.offsets, part_of(k), static_cast<uint64_t>(params.base) + found[k]);
  }
}

// After several passes, finds where each part begins among the sorted rows.
__global__ void __launch_bounds__(kBlockThreads)
    search_kernel(const __grid_constant__ SearchParams params) {
  await_earlier_launch();
  const LaunchHandoff& handoff = *params.handoff;
  if (handoff.code != 0 || (params.is_gated && handoff.skips_passes)) return;
  with_part(params.parts, [&](auto zero) {
    using Part = decltype(zero);
    params.has_sparse_parts ? find_parts<kSparseSteps, Part>(params, handoff.total)
                            : find_parts<1, Part>(params, handoff.total);
  });
}

void search_offsets(const Launch& launch, const Split& split, const RowSort& sort, bool is_gated) {
  const Job& job = launch.job;
  const KernelShape kernel = shape_of(search_kernel, kBlockThreads);
  const int64_t count = lesser(split.parts + 1, job.args[split.offsets.operand].capacity);
  const bool has_sparse_parts =
      count > greater<int64_t>(job.bound / 2, launch.device.card().multiprocessors * kBlockThreads);
  launch.device.launch(
      kernel, divide_up<int64_t>(count, (has_sparse_parts ? kSparseSteps : 1) * kBlockThreads),
      SearchParams{handoff_of(launch), is_gated, has_sparse_parts, sort.sorted_parts(),
                   job.operands[split.offsets.operand].array, count, split.base});
}

void launch_split(const Launch& launch, const Split& split, const Choice& choice) {
  const Job& job = launch.job;
  const bool may_tally = choice.method == Method::kHistogramOrPasses;
  const RowSort sort(launch,
                     {split.keys, IndexLimits(job.operands[split.keys].array.scalar, split.base),
                      split.parts, kNoOperand, split.drops_outside},
                     0, &split, may_tally, may_tally ? 4 * (split.parts + 1) : 0,
                     may_tally ? 4 * split.parts : 0);
  Pass pass = sort.first_pass(job_params(launch));
  if (may_tally) {
    pass.tally = reinterpret_cast<uint32_t*>(sort.spare_zeros());
    // Such keys' rows are listed within a stretch that the cache holds.
    pass.near = choice.is_forced
                    ? kNeverShuffled
                    : split.parts * (launch.device.card().launch_bytes() / 4) / job.bound;
  }
  sort.count(pass);
  if (may_tally) order_by_histogram(launch, sort, pass);
  pass.is_gated = may_tally;
  sort.move(pass);
  if (sort.passes() > 1 && split.offsets.operand != kNoOperand)
    search_offsets(launch, split, sort, may_tally);

  // The second step has rows only if the passes, and so the carrying, were skipped.
  for (int step = 0; step < (may_tally ? 2 : 1); ++step) {
    gather_as_step(launch, step_rows_of(launch) + step,
                   {sort.order(), lesser(job.bound, sort.order_room()), false}, sort.order_base(),
                   false, [&sort, step](const ColumnPair& column) {
                     return sort.is_carried(column) == (step == 1)
                                ? std::optional(sort.input_of(column))
                                : std::nullopt;
                   });
  }
}

}  // namespace

void run(const Launch& launch, const Split& split) {
  const Choice choice = launch.choose(split);
  launch.device.rehearse_and_run([&] { launch_split(launch, split, choice); });
}

}  // namespace gpuemit::gpu
