// Copies, fills, shifts and rotations of whole arrays, whose length only the device may know.
#include "core/ops/move.hpp"
#include "cuda/common/copy_items.cuh"
#include "cuda/move/chunks.cuh"
#include "cuda/move/kernels.hpp"
#include "cuda/move/parts.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = tuning::Move::kThreads;
constexpr int kChunkBytes = tuning::Move::kCopyVectors * kThreads * kVectorBytes;

// A launch does some of these, in this order.
enum Step : uint8_t {
  kHoldWrapped = 1,  // Saves the items that a rotation in place would overwrite.
  kBody = 2,         // Moves the items that stay side by side.
  kVacated = 4,      // Writes the places that they leave.
};

struct MoveParams {
  JobParams job;
  Move move;
  uint8_t steps;
  std::byte* held;
  int64_t fill_length;
};

__device__ void fill_run(const JobParams& job, Chunks& chunks, const Target& to, int64_t items) {
  const int size =
      to.array.is_bits() ? 8 * kChunkBytes : divide_up(kChunkBytes, to.array.item_bytes);
  chunks.for_each(to.fitting(items), size, 0, [&](int64_t first, int count) {
    fill_items(to.after(first), constant_at(job, 0), count, thread_index(), kThreads,
               job.byte_locks);
  });
}

// Chunks of bytes end on the target's cache lines.
__device__ void copy_run(const JobParams& job, Chunks& chunks, const Target& to, const Array& from,
                         int64_t from_first, int64_t items) {
  if (from.is_bits()) {
    return chunks.for_each(to.fitting(items), 8 * kChunkBytes, 0, [&](int64_t first, int count) {
      copy_bits(to.after(first), from, from_first + first, count, thread_index(), kThreads,
                job.byte_locks);
    });
  }
  if (from.stride != from.item_bytes) {
    return chunks.for_each(
        to.fitting(items), kChunkBytes / from.item_bytes, 0, [&](int64_t first, int count) {
          copy_field(to.after(first), from, from_first + first, count, thread_index(), kThreads);
        });
  }
  std::byte* target = to.address();
  const std::byte* source = from.data + from_first * from.item_bytes;
  chunks.for_each(to.fitting(items) * from.item_bytes, kChunkBytes,
                  reinterpret_cast<uintptr_t>(target) % 128, [=](int64_t first, int count) {
                    move_bytes<4>(target + first, source + first, count, thread_index(), kThreads);
                  });
}

__global__ void __launch_bounds__(kThreads, tuning::Move::kCopyBlocks)
    move_kernel(const __grid_constant__ MoveParams params) {
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  const int64_t items = read_lengths(job).items;
  const Parts parts(params.move, items);
  Chunks chunks(scan);
  for (int index = 0; index < job.columns.size(); ++index) {
    const Array input = job.operands[job.columns[index].input].array;
    const Target output(job, job.columns[index].output, 0);
    Array held = input;
    held.data = params.held;
    for (int step = kHoldWrapped; step <= kVacated; step *= 2) {
      if ((params.steps & step) == 0) continue;
      const Target to = step == kHoldWrapped
                            ? Target(held, parts.vacated)
                            : output.after(step == kBody ? parts.body_to : parts.vacated_to);
      if (step == kVacated && !params.move.rotates) {
        fill_run(job, chunks, to, parts.vacated);
        continue;
      }
      const bool restores = step == kVacated && params.move.overlaps;
      const int64_t first = step == kBody ? parts.body_from : parts.wrapped_from;
      copy_run(job, chunks, to, restores ? held : input, restores ? 0 : first,
               step == kBody ? parts.body : parts.vacated);
    }
  }
  if (scan.finish().is_last) finish_launch(job, 0, items);
}

__global__ void __launch_bounds__(kThreads, tuning::Move::kFillBlocks)
    fill_kernel(const __grid_constant__ MoveParams params) {
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  Chunks chunks(scan);
  fill_run(job, chunks, Target(job, 0, 0), params.fill_length);
  if (scan.finish().is_last) finish_launch(job, 0, params.fill_length);
}

constexpr int kSlideVectorsPerThread = tuning::Move::kSlideVectors;
constexpr int kSlideVectors = kSlideVectorsPerThread * kThreads;
// Short enough to fit its vectors at any alignment.
constexpr int64_t kSlideBits = (kSlideVectors * kVectorBytes - 128) * 8;

// The body of a move that overlaps itself. Tiles are claimed from the end that it moves toward.
// Each is loaded whole, and stored once the earlier tiles that it will overwrite have been loaded
// too.
__global__ void __launch_bounds__(kThreads, tuning::Move::kSlideBlocks)
    slide_kernel(const __grid_constant__ MoveParams params) {
  __shared__ uint4 stage[kSlideVectors];
  __shared__ uint32_t ticket;
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  const int64_t items = read_lengths(job).items;
  const Parts parts(params.move, items);
  const Array input = job.operands[job.columns[0].input].array;
  const Target output(job, job.columns[0].output, parts.body_to);

  // Bits are counted, and moved as bits or as bytes.
  const int64_t item_bits = input.is_bits() ? 1 : 8 * input.item_bytes;
  const int shift = input.is_bits() ? 0 : 3;
  const int64_t source = input.first_bit + parts.body_from * item_bits;
  const int64_t distance = (input.data - output.array.data) * 8 + source - output.array.first_bit -
                           output.first * item_bits;
  const int64_t bits = distance == 0 ? 0 : output.fitting(parts.body) * item_bits;
  const auto tiles = static_cast<uint32_t>(divide_up(bits, kSlideBits));
  const int64_t tiles_apart = (distance < 0 ? -distance : distance) / kSlideBits;
  Array to = output.array;
  to.item_bytes = input.is_bits() ? 0 : 1;

  while (true) {
    if (thread_index() == 0) ticket = scan.claim_tile();
    __syncthreads();
    const uint32_t index = ticket;
    if (index >= tiles) break;
    const int64_t first = (distance > 0 ? index : tiles - 1 - index) * kSlideBits;
    const int64_t size = lesser(bits - first, int64_t{kSlideBits});
    const auto* bytes = reinterpret_cast<const uint8_t*>(input.data);
    const ByteRange range{bytes + (source + first) / 8,
                          bytes + divide_up<int64_t>(source + first + size, 8)};
    const int misalignment = misalignment_of(range.begin);
    uint4 loaded[kSlideVectorsPerThread];
    const int own = warp_index() * kSlideVectorsPerThread * kWarpSize;
    load_vectors(loaded, reinterpret_cast<const uint4*>(range.begin - misalignment) + own, range,
                 [](int) { return true; });
#pragma unroll
    for (int v = 0; v < kSlideVectorsPerThread; ++v)
      stage[own + v * kWarpSize + lane_index()] = loaded[v];
    __syncthreads();

    if (thread_index() == 0) scan.publish(index, 0, Order::kInPlace);
    if (const int64_t other = index - tiles_apart - (thread_index() - kWarpSize);
        thread_index() / 2 == kWarpSize / 2 && other >= 0 && other != index) {
      scan.await(static_cast<uint32_t>(other));
      __threadfence();
    }
    __syncthreads();
    Array from = to;
    from.data = reinterpret_cast<std::byte*>(stage) + misalignment;
    from.first_bit = (source + first) % 8;
    copy_items(Target(to, (output.first + output.room) * item_bits >> shift)
                   .after((output.first * item_bits + first) >> shift),
               from, static_cast<int>(size >> shift), thread_index(), kThreads, job.byte_locks);
  }
  if (scan.finish().is_last) finish_launch(job, 0, items);
}

int64_t bytes_of(const Job& job, int64_t items) {
  const int32_t item_bytes = widest_item(job);
  return item_bytes == 0 ? items / 8 + 2 : items * item_bytes;
}

template <class Kernel>
void launch_over(const Launch& launch, Kernel function, int64_t items, const MoveParams& params) {
  const KernelShape kernel = shape_of(function, kThreads);
  const int64_t blocks = divide_up<int64_t>(bytes_of(launch.job, items), kChunkBytes);
  launch.device.launch(kernel, lesser<int64_t>(blocks, launch.device.resident_blocks(kernel)),
                       params);
}

// The most items that a move can vacate.
int64_t max_vacated(const Job& job, const Move& move) {
  const bool known = job.args[0].known_length != kLengthOnDevice;
  if (move.rotates && !known && (move.shift > job.bound / 2 || move.shift < -job.bound / 2))
    return job.bound / 2;
  return std::abs(distance_of(move, job.bound));
}

}  // namespace

void run(const Launch& launch, const CopyColumns& /*copy*/) {
  launch_over(launch, move_kernel, launch.job.bound, {job_params(launch), {}, kBody, nullptr, 0});
}

void run(const Launch& launch, const Fill& fill) {
  if (can_move_column(launch, /*overlaps=*/false)) return launch_column_fill(launch, fill);
  launch_over(launch, fill_kernel, launch.job.operands[0].bound,
              {job_params(launch), {}, 0, nullptr, fill.length});
}

void run(const Launch& launch, const Move& move) {
  if (can_move_column(launch, move.overlaps)) return launch_column_move(launch, move);
  const Job& job = launch.job;
  const int64_t vacated = max_vacated(job, move);
  if (!move.overlaps) {
    const auto steps = static_cast<uint8_t>(vacated == 0 ? kBody : kBody | kVacated);
    return launch_over(launch, move_kernel, job.bound,
                       {job_params(launch), move, steps, nullptr, 0});
  }
  MoveParams params{job_params(launch, bytes_of(job, job.bound) * 8 / kSlideBits + 1), move,
                    kHoldWrapped, nullptr, 0};
  params.job.is_last = vacated == 0;
  if (move.rotates && vacated != 0) {
    params.held = launch.scratch.work.reserve(bytes_of(job, vacated));
    launch_over(launch, move_kernel, vacated, params);
  }
  launch_over(launch, slide_kernel, job.bound, params);
  if (vacated == 0) return;
  params.job.is_last = true;
  params.steps = kVacated;
  launch_over(launch, move_kernel, vacated, params);
}

}  // namespace gpuemit::gpu
