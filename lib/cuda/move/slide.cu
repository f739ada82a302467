// The body of a move that overlaps itself. Tiles are claimed from the end that it moves toward.
// Each is loaded whole, and stored once the earlier tiles that it will overwrite have been loaded
// too.
#include "cuda/common/clerk.cuh"
#include "cuda/common/copy_items.cuh"
#include "cuda/move/parts.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kSlideVectorsPerThread = tuning::Move::kSlideVectors;
constexpr int kSlideVectors = kSlideVectorsPerThread * kBlockThreads;
// Short enough to fit its vectors at any alignment.
constexpr int64_t kSlideBits = (kSlideVectors * kVectorBytes - 128) * 8;

struct SlideParams {
  JobParams job;
  Move move;
};

__global__ void __launch_bounds__(kBlockThreads, tuning::Move::kSlideBlocks)
    slide_kernel(const __grid_constant__ SlideParams params) {
  __shared__ uint4 stage[kSlideVectors];
  __shared__ uint32_t ticket;
  await_earlier_launch();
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
               from, static_cast<int>(size >> shift), thread_index(), kBlockThreads,
               job.byte_locks);
  }
  if (scan.finish().is_last) finish_launch(job, 0, items);
}

}  // namespace

void launch_slide(const Launch& launch, const Move& move) {
  const int64_t tiles =
      launch.job.operands[0].array.bytes_for(launch.job.bound) * 8 / kSlideBits + 1;
  const KernelShape kernel = shape_of(slide_kernel, kBlockThreads);
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       SlideParams{job_params(launch, tiles), move});
}

}  // namespace gpuemit::gpu
