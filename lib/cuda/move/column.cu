// A copy, fill, shift or rotation of one column of whole bytes. Each block writes its own tiles of
// the output, so a short move that overlaps itself goes by way of a copy.
#include <algorithm>

#include "cuda/common/divider.cuh"
#include "cuda/common/small_job.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/move/kernels.hpp"
#include "cuda/move/parts.cuh"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::Move;

constexpr int kThreads = kSmallJobThreads;
constexpr int kTileBytes = Tuning::kCopyVectors * kThreads * kVectorBytes;
constexpr int kStagingThreads = Tuning::kStagingThreads;
constexpr int kStageBytes = Tuning::kMaxStagedBytes;
constexpr int kMaxConstantBytes = 64;
constexpr int kLineBytes = 128;

struct ColumnParams {
  SmallJob job;
  Move move;
  int64_t fill_length;  // Or kLengthOnDevice, for the input's.
  const std::byte* input;
  std::byte* output;
  int64_t capacity;
  int32_t item_bytes;
  bool commits;
  alignas(kVectorBytes) std::byte constant[kMaxConstantBytes];
};

class ColumnWriter {
 public:
  __device__ ColumnWriter(const ColumnParams& params, const std::byte* input, int64_t items)
      : bytes(lesser(items, params.capacity) * params.item_bytes),
        params_(params),
        input_(input),
        parts_(params.move, items) {}

  // The block writes the output's bytes between these two, which may lie outside it.
  __device__ void write(int64_t begin, int64_t end) const {
    const int size = params_.item_bytes;
#pragma unroll 1
    for (const bool is_body : {true, false}) {
      const int64_t to = (is_body ? parts_.body_to : parts_.vacated_to) * size;
      const int64_t first = greater(begin, to);
      const int64_t count =
          lesser(lesser(end, bytes), to + (is_body ? parts_.body : parts_.vacated) * size) - first;
      if (count <= 0) continue;
      if (is_body || params_.move.rotates) {
        const int64_t from = (is_body ? parts_.body_from : parts_.wrapped_from) * size;
        move_bytes<Tuning::kCopyVectors, int>(params_.output + first, input_ + from + (first - to),
                                              count, threadIdx.x, blockDim.x);
      } else {
        fill(first, static_cast<int>(count));
      }
    }
  }

  const int64_t bytes;

 private:
  __device__ void fill(int64_t first, int count) const {
    const int size = params_.item_bytes;
    const auto lead =
        static_cast<int>((size & (size - 1)) == 0 ? first & (size - 1) : first % size);
    const Divider by_size(size);
    const auto phase_of = [&](int byte) {
      return lead + byte - by_size.quotient(lead + byte) * size;
    };
    store_computed<2>(
        params_.output + first, count, threadIdx.x, blockDim.x,
        [&](int byte) { return params_.constant[phase_of(byte)]; },
        [&](int byte) { return pattern_at(params_.constant, phase_of(byte)); });
  }

  const ColumnParams& params_;
  const std::byte* input_;
  Parts parts_;
};

// Tiles end on the output's cache lines.
__global__ void __launch_bounds__(kThreads, Tuning::kCopyBlocks)
    column_kernel(const __grid_constant__ ColumnParams params) {
  await_earlier_launch();
  const int64_t items =
      params.fill_length != kLengthOnDevice ? params.fill_length : read_lengths(params.job).items;
  const Arrival arrival(params.job.scan, params.commits && params.job.commit_waits);
  const ColumnWriter writer(params, params.input, items);
  const auto lead = static_cast<int>(reinterpret_cast<uintptr_t>(params.output) % kLineBytes);
  for_each_tile(divide_up<uint64_t>(writer.bytes + lead, kTileBytes), [&](int64_t tile) {
    const int64_t begin = tile * kTileBytes - lead;
    writer.write(begin, begin + kTileBytes);
  });
  if (params.commits && arrival.is_last()) commit_lengths(params.job, 0, items);
}

// One block holds the whole input.
__global__ void __launch_bounds__(kStagingThreads)
    staging_kernel(const __grid_constant__ ColumnParams params) {
  __shared__ alignas(kVectorBytes) std::byte stage[kStageBytes];
  const int64_t items = read_lengths(params.job).items;
  move_bytes<4, int, true>(stage, params.input, items * params.item_bytes, threadIdx.x,
                           kStagingThreads);
  __syncthreads();
  ColumnWriter(params, stage, items).write(0, kStageBytes);
  if (warp_index() == kStagingThreads / kWarpSize - 1) commit_lengths(params.job, 0, items);
}

int64_t constant_bytes(const Job& job) {
  return std::ssize(job.constants) * int64_t{sizeof(uint64_t)};
}

ColumnParams params_of(const Launch& launch, const Move& move, int64_t fill_length) {
  const Job& job = launch.job;
  const Array& output = job.operands.back().array;
  ColumnParams params{small_job(launch),          move,        fill_length,
                      job.operands[0].array.data, output.data, job.args.back().capacity,
                      output.item_bytes,
                      /*commits=*/true,           {}};
  std::copy_n(reinterpret_cast<const std::byte*>(job.constants.data()), constant_bytes(job),
              params.constant);
  return params;
}

void launch_tiles(const Launch& launch, int64_t items, const ColumnParams& params) {
  launch_workers(launch, shape_of(column_kernel, kThreads).early(params.move.overlaps),
                 divide_up<int64_t>(items * params.item_bytes + kLineBytes, kTileBytes), params);
}

}  // namespace

bool can_move_column(const Launch& launch, bool overlaps) {
  const Job& job = launch.job;
  const Operand& output = job.operands.back();
  const int64_t bytes = greater(job.operands[0].bound, output.bound) * output.array.item_bytes;
  return is_small_job(launch) && !output.array.is_bits() &&
         constant_bytes(job) <= kMaxConstantBytes &&
         bytes <= (overlaps ? Tuning::kMaxBytesByCopy : Tuning::kMaxBytesWithoutTickets);
}

void launch_column_fill(const Launch& launch, const Fill& fill) {
  launch_tiles(launch, launch.job.operands[0].bound,
               params_of(launch, {kMaxItems, false, false}, fill.length));
}

void launch_column_move(const Launch& launch, const Move& move) {
  const int64_t items = launch.job.bound;
  ColumnParams params = params_of(launch, move, kLengthOnDevice);
  if (move.overlaps) {
    const int64_t bytes = items * params.item_bytes;
    if (bytes <= kStageBytes)
      return launch.device.launch(shape_of(staging_kernel, kStagingThreads), 1, params);
    ColumnParams saving = params;
    saving.move = {};
    saving.output = launch.scratch.work.reserve(bytes);
    saving.capacity = items;
    saving.commits = false;
    launch_tiles(launch, items, saving);
    params.input = saving.output;
  }
  launch_tiles(launch, items, params);
}

}  // namespace gpuemit::gpu
