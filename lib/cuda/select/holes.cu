// Compaction in place and in any order: each kept row past the new end takes a dropped row's place.
#include "cuda/common/listed_items.cuh"
#include "cuda/predicate/scratch_mask.cuh"
#include "cuda/select/kernels.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kBlockThreads;
constexpr int kWarps = kThreads / kWarpSize;

struct HoleParams {
  JobParams job;
  ScratchMask mask;
  int64_t* holes;
  int64_t* movers;
  int64_t max_moves;  // With more, packing every row is quicker.
  int part_items;
};

__device__ int64_t moves_of(const HoleParams& params, int64_t kept) {
  return kept - params.mask.rank(kept);
}

// The k-th hole is paired with the k-th kept row past the end. A thread takes a word of the mask
// for holes, which are few; and rows for the others, which are most of theirs.
__global__ void __launch_bounds__(kThreads) list_kernel(const __grid_constant__ HoleParams params) {
  await_earlier_launch();
  const int64_t rows = read_lengths(params.job).items;
  const int64_t kept = params.job.handoff->total;
  const int64_t moves = moves_of(params, kept);
  if (moves > params.max_moves) return;
  const int64_t own = int64_t{blockIdx.x} * kThreads + thread_index();
  const int64_t threads = int64_t{gridDim.x} * kThreads;
  for (int64_t index = own; 32 * index < kept; index += threads) {
    const int64_t first = 32 * index;
    int64_t* next = params.holes + (first - params.mask.rank(first));
    for (uint32_t bits = ~params.mask.word(index) & first_bits(lesser<int64_t>(kept - first, 32));
         bits != 0; bits &= bits - 1) {
      *next++ = first + __ffs(bits) - 1;
    }
  }
  for (int64_t row = kept + own; row < rows; row += threads) {
    if (params.mask.keeps(row)) params.movers[params.mask.rank(row) - (kept - moves)] = row;
  }
}

// A warp takes some moves of one column.
__global__ void __launch_bounds__(kThreads) fill_kernel(const __grid_constant__ HoleParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const int64_t rows = read_lengths(job).items;
  const int64_t kept = job.handoff->total;
  const int64_t moves = moves_of(params, kept);
  const bool packs = moves > params.max_moves;
  const auto parts = packs ? 0 : divide_up<int64_t>(moves, params.part_items);
  // Each column is done in turn, as memory is faster within a narrow window.
  int64_t part = int64_t{blockIdx.x} * kWarps + warp_index();
  for (int index = 0; parts > 0 && index < job.columns.size(); ++index, part -= parts) {
    const ColumnPair column = job.columns[index];
    for (; part < parts; part += gridDim.x * kWarps) {
      const int64_t first = part * params.part_items;
      move_listed<4>(
          Target(job, column.output, 0), job.operands[column.input].array,
          static_cast<int>(lesser<int64_t>(moves - first, params.part_items)), lane_index(),
          kWarpSize, job.byte_locks, [&](int i) { return __ldg(params.movers + first + i); },
          [&](int i) { return __ldg(params.holes + first + i); });
    }
  }
  if (!GridScan(job.scan).is_last_to_finish()) return;
  job.handoff->step_rows[0] = packs ? rows : 0;
  finish_launch(job, 0, kept);
}

}  // namespace

void launch_fill_holes(const Launch& launch) {
  const Job& job = launch.job;
  const int64_t row_bytes = row_bytes_of(job);
  // No more than half of the rows ever move.
  const int64_t rows_per_move = tuning::General::kBytesPerMove / greater<int64_t>(row_bytes, 1);
  const int64_t max_moves = job.bound / greater<int64_t>(rows_per_move, 2);
  const Launch masked = with_mask_in_scratch(launch, true);
  auto* lists = reinterpret_cast<int64_t*>(launch.scratch.passes.reserve(2 * max_moves * 8));
  const HoleParams params{
      job_params(masked),
      ScratchMask::in(launch.scratch.mask, job.bound, true),
      lists,
      lists + max_moves,
      max_moves,
      lesser(greater(8 * kWarpLoadBytes / greater(widest_item(job), 1), 1), 4 * kWarpSize)};
  const KernelShape list = shape_of(list_kernel, kThreads);
  launch.device.launch(list, launch.device.resident_blocks(list), params);
  const KernelShape fill = shape_of(fill_kernel, kThreads);
  launch.device.launch(fill, launch.device.resident_blocks(fill), params);
  if (rows_per_move > 2) select_as_step(masked, true);
}

}  // namespace gpuemit::gpu
