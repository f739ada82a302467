// Compaction within segments. The mask is made first, with ranks, in which the offsets are looked
// up.
#include "core/ops/segmented.hpp"
#include "core/places.hpp"
#include "cuda/common/integers.cuh"
#include "cuda/predicate/scratch_mask.cuh"
#include "cuda/select/kernels.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kBlockThreads;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kSlots = 8;
constexpr int kPartItems = kSlots * kWarpSize;

struct SegmentParams {
  JobParams job;
  SegmentSelection selection;
  ScratchMask mask;
  // Offsets in place take two launches, as none may change until all are known to be good.
  bool checks;
  bool writes;
};

// A warp checks its parts of the offsets, or writes their new values, or both. Returns whether all
// are good.
template <class Offset>
__device__ bool walk_offsets(const SegmentParams& params, const Places& places, int64_t size) {
  using Index = Widened<Offset>;
  const SegmentSelection& selection = params.selection;
  const auto* offsets =
      reinterpret_cast<const Offset*>(params.job.operands[selection.offsets].array.data);
  const Target to(params.job, params.writes ? selection.new_offsets.operand : selection.offsets, 0);
  bool are_good = true;
  for (int64_t first = (int64_t{blockIdx.x} * kWarps + warp_index()) * kPartItems; first < size;
       first += int64_t{gridDim.x} * kWarps * kPartItems) {
    const auto count = static_cast<int>(lesser<int64_t>(size - first, kPartItems));
    const Offset after = offsets[params.checks ? lesser(first + count, size - 1) : first];
    Index rows[kSlots];
    load_runs(rows, offsets + first, count, after);
#pragma unroll
    for (Index& row : rows) {
      row = places.steps_to(static_cast<Offset>(row));
      are_good &= places.has(row);
    }
    if (params.checks) {
      for_each_step(rows, places.steps_to(after),
                    [&](int, Index row, Index next) { are_good &= row <= next; });
    }
    if (!params.writes || !__all_sync(kFullMask, are_good)) continue;
#pragma unroll
    for (Index& row : rows) row = params.mask.rank(row);
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      store_runs(reinterpret_cast<T*>(to.array.data) + first, to.after(first).fitting(count), rows,
                 static_cast<T>(selection.base));
    });
  }
  return are_good;
}

template <class Offset>
__global__ void __launch_bounds__(kThreads, 4)
    segments_kernel(const __grid_constant__ SegmentParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const SegmentSelection& selection = params.selection;
  const GridScan scan(job.scan);
  const InputStatus status = read_lengths(job);
  const int64_t rows = status.items;
  const int64_t kept = job.handoff->total;
  const FaultCode known = params.checks ? 0 : job.handoff->code;
  const int64_t size = status.fault == 0 && known == 0 ? length_of(job.args[selection.offsets]) : 0;
  const Array offsets = job.operands[selection.offsets].array;
  const Places places(offsets.scalar, selection.base, rows + 1);
  const auto row_at = [&](int64_t index) { return places.of(load_widened(offsets, index)); };
  const bool has_ends = !params.checks || size == 0 || blockIdx.x != 0 ||
                        (row_at(0) == 0 && row_at(size - 1) == rows);
  // With a first offset of `base`, an offset's steps are its row.
  if (size > 0 &&
      (!has_ends || places.first_place() != 0 || !walk_offsets<Offset>(params, places, size))) {
    scan.record(SegmentSelection::kBadOffsets);
  }

  const auto result = scan.finish();
  if (!result.is_last) return;
  FaultCode code = known != 0 ? known : size == 0 ? SegmentSelection::kBadOffsets : result.code;
  if (code == 0) code = selection.check_total(kept);
  job.handoff->step_rows[0] = code == 0 ? rows : 0;
  end_launch(job, status.fault, code, kept, size);
}

}  // namespace

void run(const Launch& launch, const SegmentSelection& selection) {
  const Job& job = launch.job;
  const int32_t output = selection.new_offsets.operand;
  launch.device.rehearse_and_run([&] {
    const Launch masked = with_mask_in_scratch(launch, true);
    SegmentParams params{job_params(launch), selection,
                         ScratchMask::in(launch.scratch.mask, job.bound, true), true, false};
    KernelShape kernel{};
    with_scalar_bits(job.operands[selection.offsets].array.item_bytes, [&](auto zero) {
      kernel = shape_of(segments_kernel<decltype(zero)>, kThreads);
    });
    const int64_t blocks = lesser<int64_t>(
        divide_up<int64_t>(job.operands[selection.offsets].bound, kWarps * kPartItems),
        launch.device.resident_blocks(kernel));
    const bool in_place = output != kNoOperand && job.args[output].role == Role::kInPlace;
    params.writes = output != kNoOperand && !in_place;
    if (in_place) params.job.ending = Ending::kHandsOff;
    launch.device.launch(kernel, blocks, params);
    if (in_place) {
      params.checks = false;
      params.writes = true;
      params.job.ending = launch.ending;
      launch.device.launch(kernel, blocks, params);
    }
    select_as_step(masked, selection.columns_in_place);
  });
}

}  // namespace gpuemit::gpu
