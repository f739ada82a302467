// The last launch of a split. Some blocks find where each part begins among the sorted rows, and
// the others gather the columns that the passes did not carry.
#include "cuda/common/integers.cuh"
#include "cuda/split/pass.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = tuning::Small::kThreads;
constexpr int kEach = tuning::Indexed::kWordSteps;
constexpr int kTileItems = kEach * kThreads;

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
__device__ void find_parts(const Finish& finish, int64_t rows) {
  constexpr int kWarpParts = kSteps * kWarpSize;
  const auto* parts = reinterpret_cast<const Part*>(finish.parts.data);
  const int64_t first = (int64_t{blockIdx.x} * (kThreads / kWarpSize) + warp_index()) * kWarpParts;
  if (first >= finish.offset_count) return;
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
    if (part_of(k) < finish.offset_count)
      store_integer(finish.offsets, part_of(k), static_cast<uint64_t>(finish.base) + found[k]);
  }
}

template <class Word>
__device__ void gather_tile(const Finish& finish, const Lane& lane, int first, int rows) {
  int sources[kEach];
  with_scalar_bits(finish.order.item_bytes, [&](auto zero) {
    const auto* order = reinterpret_cast<const decltype(zero)*>(finish.order.data);
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      sources[k] = static_cast<int>(
          static_cast<decltype(zero)>(order[lesser(first + k * kThreads, rows - 1)] -
                                      static_cast<uint64_t>(finish.order_base)));
    }
  });
  Word loaded[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k)
    loaded[k] = reinterpret_cast<const Word*>(lane.from.data)[sources[k]];
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (first + k * kThreads < rows)
      __stcs(reinterpret_cast<Word*>(lane.to) + first + k * kThreads, loaded[k]);
  }
}

struct FinishParams {
  Finish finish;
  bool has_sparse_parts;
  uint32_t search_blocks;
  uint32_t lane_blocks;
};

// Columns go one after another, so that the cache holds the one that is read at random.
__global__ void __launch_bounds__(kThreads)
    finish_kernel(const __grid_constant__ FinishParams params) {
  await_earlier_launch();
  const Finish& finish = params.finish;
  const int64_t rows = finish.handoff->total;
  if (finish.handoff->is_done) return;
  if (blockIdx.x < params.search_blocks) {
    return with_part(finish.parts, [&](auto zero) {
      using Part = decltype(zero);
      params.has_sparse_parts ? find_parts<kEach, Part>(finish, rows)
                              : find_parts<1, Part>(finish, rows);
    });
  }
  const uint32_t block = blockIdx.x - params.search_blocks;
  const Lane& lane = finish.lanes[block / params.lane_blocks];
  const int first = block % params.lane_blocks * kTileItems + threadIdx.x;
  const auto stored = static_cast<int>(lesser(rows, lane.room));
  if (first >= stored) return;
  with_scalar_bits(lane.from.item_bytes,
                   [&](auto zero) { gather_tile<decltype(zero)>(finish, lane, first, stored); });
}

}  // namespace

void launch_finish(Device& device, const Finish& finish, int64_t max_rows) {
  const bool has_sparse_parts =
      finish.offset_count > greater(max_rows / 2, tuning::Split::kMinSparseParts);
  const FinishParams params{finish, has_sparse_parts,
                            static_cast<uint32_t>(divide_up<int64_t>(
                                finish.offset_count, has_sparse_parts ? kTileItems : kThreads)),
                            static_cast<uint32_t>(divide_up<int64_t>(max_rows, kTileItems))};
  const int64_t blocks = params.search_blocks + int64_t{params.lane_blocks} * finish.lane_count;
  if (blocks == 0) return;
  device.launch(
      shape_of(finish_kernel, kThreads).early(max_rows <= tuning::Split::kMaxRowsToStartEarly),
      blocks, params);
}

}  // namespace gpuemit::gpu
