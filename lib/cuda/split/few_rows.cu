// Every block reads all the keys, so none needs anything from another. Some blocks move 32 rows,
// each to the place that is the number of rows that sort before it. The rest write the offsets.
#include "cuda/split/few_rows.hpp"

#include <algorithm>

#include "cuda/common/bad_index.cuh"
#include "cuda/common/listed_items.cuh"
#include "cuda/common/small_job.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kMaxRows = tuning::Split::kFewRows;
constexpr int kWarpRows = kPerVector<uint32_t>;
constexpr int kBlockRows = kWarps * kWarpRows;
constexpr int kThreadOffsets = 7;  // Odd, so that threads do not share banks.
constexpr int kBlockOffsets = kThreadOffsets * kThreads;
static_assert(kBlockRows == kWarpSize && kMaxRows < 1 << 16 && kMaxRows % kBlockRows == 0);

struct FewRowsParams {
  JobParams job;
  Split split;
  uint32_t row_blocks;
};

struct Memory {
  // Each row's part. A row with none, and those that fill the last vector, have `split.parts`.
  alignas(kVectorBytes) uint32_t parts[kMaxRows];
  uint32_t counts[kBlockOffsets];
  int32_t places[kBlockRows];
  uint32_t kept[kWarps];
  uint32_t sums[kWarps];
};

// Returns how many rows have a part.
__device__ int load_parts(const FewRowsParams& params, int rows, Memory& memory) {
  constexpr int kBatch = 10;
  const Split& split = params.split;
  const Array keys = params.job.operands[split.keys].array;
  const Places places(keys.scalar, split.base, split.parts);
  const auto first_part = static_cast<uint32_t>(places.first_place());
  uint32_t kept = 0;
  with_scalar_bits(keys.item_bytes, [&](auto zero) {
    using Key = decltype(zero);
    const int padded = round_up(rows, kWarpRows);
    for (int first = threadIdx.x; first < padded; first += kBatch * kThreads) {
      Key loaded[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k)
        loaded[k] = reinterpret_cast<const Key*>(keys.data)[lesser(first + k * kThreads, rows - 1)];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int row = first + k * kThreads;
        const auto steps = places.steps_to(loaded[k]);
        const bool has_part = row < rows && places.has(steps);
        kept += has_part;
        if (row < padded)
          memory.parts[row] = static_cast<uint32_t>(has_part ? first_part + steps : split.parts);
      }
    }
  });
  return static_cast<int>(block_exclusive_sum<kWarps>(kept, memory.kept).total);
}

// A warp finds the places of the rows in one vector of the parts.
__device__ void place_rows(int rows, int own, uint32_t no_part, Memory& memory) {
  const auto* vectors = reinterpret_cast<const uint4*>(memory.parts);
  const auto part_in = [](const uint4& vector, int row) {
    return element_of<uint32_t>(vector, row);
  };
  const uint4 mine = vectors[own];
  uint32_t before[kWarpRows] = {};
#pragma unroll 2
  for (int index = lane_index(); index * kWarpRows < rows; index += kWarpSize) {
    const uint4 others = vectors[index];
#pragma unroll
    for (int row = 0; row < kWarpRows; ++row) {
      const uint32_t bound = part_in(mine, row) + (index < own);
#pragma unroll
      for (int other = 0; other < kWarpRows; ++other)
        before[row] += (part_in(others, other) - bound) >> 31;
    }
  }
#pragma unroll
  for (int row = 0; row < kWarpRows; ++row) {
    uint32_t place = warp_sum(before[row]);
#pragma unroll
    for (int other = 0; other < row; ++other) place += part_in(mine, other) == part_in(mine, row);
    if (lane_index() == 0)
      memory.places[warp_index() * kWarpRows + row] =
          part_in(mine, row) == no_part ? kNoPlace : place;
  }
}

__device__ void move_rows(const FewRowsParams& params, int rows, Memory& memory) {
  const JobParams& job = params.job;
  const Split& split = params.split;
  const int first = blockIdx.x * kBlockRows;
  const int count = lesser(rows - first, kBlockRows);
  if (warp_index() * kWarpRows < count)
    place_rows(rows, first / kWarpRows + warp_index(), static_cast<uint32_t>(split.parts), memory);
  __syncthreads();
  const auto place_in = [&](int operand) {
    return [&memory, room = job.args[operand].max_length](int row) {
      return memory.places[row] < room ? memory.places[row] : kNoPlace;
    };
  };
  for (int index = warp_index(); index < job.columns.size(); index += kWarps) {
    const ColumnPair column = job.columns[index];
    move_listed<2>(
        Target(job, column.output, 0, 0), job.operands[column.input].array, count, lane_index(),
        kWarpSize, job.byte_locks, [first](int row) { return int64_t{first + row}; },
        place_in(column.output));
  }
  if (split.order.operand == kNoOperand || warp_index() != kWarps - 1 || lane_index() >= count)
    return;
  if (const int64_t place = place_in(split.order.operand)(lane_index()); place != kNoPlace) {
    store_integer(job.operands[split.order.operand].array, place,
                  static_cast<uint64_t>(split.base) + first + lane_index());
  }
}

__device__ void write_offsets(const FewRowsParams& params, int rows, Memory& memory) {
  const auto first = static_cast<int>((blockIdx.x - params.row_blocks) * kBlockOffsets);
  uint32_t* mine = memory.counts + threadIdx.x * kThreadOffsets;
#pragma unroll
  for (int k = 0; k < kThreadOffsets; ++k) mine[k] = 0;
  __syncthreads();
  uint32_t earlier = 0;
#pragma unroll 4
  for (int row = threadIdx.x; row < rows; row += kThreads) {
    const int slot = static_cast<int>(memory.parts[row]) - first;
    earlier += slot < 0;
    if (slot >= 0 && slot < kBlockOffsets) atomicAdd(&memory.counts[slot], 1);
  }
  __syncthreads();
  // One scan does both sums, in the halves of a word.
  uint32_t both = earlier << 16;
#pragma unroll
  for (int k = 0; k < kThreadOffsets; ++k) both += mine[k];
  const PrefixAndTotal<uint32_t> sums = block_exclusive_sum<kWarps>(both, memory.sums);
  uint32_t offset = (sums.total >> 16) + (sums.before & 0xffff);
#pragma unroll
  for (int k = 0; k < kThreadOffsets; ++k) {
    const uint32_t count = mine[k];
    mine[k] = offset;
    offset += count;
  }
  __syncthreads();
  const Target to(params.job, params.split.offsets.operand, 0, first);
  const auto count =
      static_cast<int>(to.fitting(lesser<int64_t>(params.split.parts + 1 - first, kBlockOffsets)));
  for (int slot = threadIdx.x; slot < count; slot += kThreads)
    store_integer(to.array, first + slot,
                  static_cast<uint64_t>(params.split.base) + memory.counts[slot]);
}

// For a warp, if there is one.
__device__ int first_row_with_no_part(const Split& split, int rows, const Memory& memory) {
  for (int first = 0;; first += kWarpSize) {
    const int row = first + lane_index();
    if (const uint32_t bad =
            __ballot_sync(kFullMask, row < rows && memory.parts[row] == split.parts))
      return first + __ffs(bad) - 1;
  }
}

__global__ void __launch_bounds__(kThreads)
    few_rows_kernel(const __grid_constant__ FewRowsParams params) {
  __shared__ Memory memory;
  const JobParams& job = params.job;
  const Split& split = params.split;
  const InputStatus status = read_lengths(job);
  const Arrival arrival(job.scan, job.known_items == kLengthOnDevice);
  const auto rows = static_cast<int>(status.items);
  const int kept = load_parts(params, rows, memory);
  const bool has_bad_key = kept < rows && !split.drops_outside;
  const FaultCode code = has_bad_key ? Split::kBadKey : split.check_totals(rows, kept);
  if (code == 0 && status.fault == 0 && blockIdx.x != workers())
    blockIdx.x < params.row_blocks ? move_rows(params, rows, memory)
                                   : write_offsets(params, rows, memory);
  if (!arrival.is_last()) return;
  if (has_bad_key) {
    report_bad_index(job, job.operands[split.keys].array,
                     kMaxItems - first_row_with_no_part(split, rows, memory), code);
  }
  commit_lengths(job, code, kept, split.parts + 1);
}

}  // namespace

bool has_few_rows(const Launch& launch, const Split& split) {
  const Job& job = launch.job;
  return job.bound <= kMaxRows && split.parts <= tuning::Split::kMaxPartsOfFewRows &&
         widest_item(job) <= tuning::Split::kMaxDirectItemBytes &&
         is_one_word(job.operands[split.keys].array) &&
         std::ranges::none_of(job.operands, &Operand::across_link);
}

void split_few_rows(const Launch& launch, const Split& split) {
  const auto row_blocks = static_cast<uint32_t>(divide_up<int64_t>(launch.job.bound, kBlockRows));
  const int64_t offsets = split.offsets.operand == kNoOperand ? 0 : split.parts + 1;
  launch.device.launch(shape_of(few_rows_kernel, kThreads),
                       row_blocks + divide_up<int64_t>(offsets, kBlockOffsets) + 1,
                       FewRowsParams{job_params(launch), split, row_blocks});
}

}  // namespace gpuemit::gpu
