// Shifts and rotations of every plane of an array.
//
// In every plane, the front's source lies at one distance and the back's at another. So a vector of
// the output is one unaligned vector of the input, or a blend of two.
#include "core/ops/axes.hpp"
#include "cuda/common/clerk.cuh"
#include "cuda/common/copy_items.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kBlockThreads;
constexpr int kLineBytes = 128;
constexpr int kVectors = tuning::Move::kCopyVectors;
constexpr int kChunkBytes = kVectors * kThreads * kVectorBytes;

struct AxisParams {
  JobParams job;
  AxisMove move;
  Array from;
  Array to;
  int64_t room;
  uint32_t front_bytes;  // For planes shorter than a vector, which of the first 32 are in a front.
};

// Writes one chunk of the output. Positions count bytes from its start.
class ChunkMover {
 public:
  __device__ ChunkMover(const AxisParams& params, int64_t items, int64_t first)
      : params_(params),
        size_(params.from.item_bytes),
        input_(reinterpret_cast<const uint8_t*>(params.from.data) + first),
        before_(first),
        after_(items * size_ - first) {
    const int64_t plane = params.move.axis.plane() * size_;
    const int64_t phase = first % plane;
    // A long plane is cut down to what the chunk can see of it and the next.
    const auto near = [](int64_t bytes) {
      return static_cast<int>(lesser<int64_t>(bytes, 4 * kChunkBytes));
    };
    const int64_t front = params.move.front() * size_;
    is_short_ = plane <= 2 * kChunkBytes;
    plane_end_ = near(plane - phase);
    front_end_ = near(greater<int64_t>(front - phase, 0));
    plane_ = near(plane);
    front_ = near(front);
    item_phase_ = static_cast<int>(is_short_ ? static_cast<int>(phase) % size_ : phase % size_);
  }

  __device__ void store(uint8_t* to, int count) const {
    if (const bool is_front = front_end_ > 0;
        (is_front ? front_end_ : plane_end_) >= count && !is_filled(is_front)) {
      return move_bytes<4>(to, input_ + distance(is_front), count, thread_index(), kThreads);
    }
    if (is_short_ && (before_ | size_ | misalignment_of(to) | misalignment_of(input_)) % 4 == 0)
      return store_words(reinterpret_cast<uint32_t*>(to), count / 4);
    store_blends(to, count);
  }

 private:
  // Most warps would meet the end of a short plane, and a word never lies across one.
  __device__ void store_words(uint32_t* to, int count) const {
    constexpr int kWords = kChunkBytes / 4 / kThreads;
    const auto from_front = static_cast<int>(distance(true) / 4);
    const auto from_back = static_cast<int>(distance(false) / 4);
    const auto* from = reinterpret_cast<const uint32_t*>(input_) + thread_index();
    const int first_phase = 4 * thread_index() + plane_ - plane_end_;
    const int step = 4 * kThreads % plane_;
    const int own = count - thread_index();
    const bool fills_front = is_filled(true);
    const bool fills_back = is_filled(false);
    uint32_t words[kWords];
    uint32_t filled = 0;
#pragma unroll
    for (int k = 0, phase = first_phase % plane_; k < kWords; ++k) {
      const bool is_front = phase < front_;
      const bool fills = is_front ? fills_front : fills_back;
      words[k] = k * kThreads < own && !fills
                     ? __ldg(from + (is_front ? from_front : from_back) + k * kThreads)
                     : 0;
      filled |= fills ? 1U << k : 0;
      phase = lesser<uint32_t>(phase + step, phase + step - plane_);
    }
    to += thread_index();
#pragma unroll
    for (int k = 0; k < kWords; ++k) {
      if (k * kThreads < own) to[k * kThreads] = words[k];
    }
    for (; filled != 0; filled &= filled - 1) {
      const int word = (__ffs(filled) - 1) * kThreads;
      if (word < own)
        to[word] = *reinterpret_cast<const uint32_t*>(item() + (first_phase + 4 * word) % size_);
    }
  }

  __device__ void store_blends(uint8_t* to, int count) const {
    const Divider by_plane(plane_);
    const Divider by_size(size_);
    const auto phase_of = [&](int position) {
      return position + item_phase_ - by_size.quotient(position + item_phase_) * size_;
    };
    const auto byte_at = [&](int position) -> uint8_t {
      const bool is_front = (front_bits(by_plane, position) & 1) != 0;
      return is_filled(is_front) ? static_cast<uint8_t>(item()[phase_of(position)])
                                 : input_[position + distance(is_front)];
    };
    struct Pending {
      Unaligned loaded;
      int position;
      uint32_t fronts;
    };
    const auto load = [&](int position, bool is_front) -> Unaligned {
      if (is_filled(is_front)) return {pattern_at(item(), phase_of(position)), {}, 0};
      const int64_t at = position + distance(is_front);
      if (at + before_ < kVectorBytes || at + 2 * kVectorBytes > after_) {
        return {vector_of_bytes([&](int i) -> uint8_t {
                  return at + i + before_ >= 0 && at + i < after_ ? input_[at + i] : 0;
                }),
                {},
                0};
      }
      return Unaligned::at(input_ + at);
    };
    store_computed<kVectors>(
        to, count, thread_index(), kThreads, byte_at,
        [&](int position) {
          const uint32_t fronts = front_bits(by_plane, position) & 0xffff;
          return Pending{load(position, fronts != 0), position, fronts};
        },
        [&](const Pending& pending) {
          if (pending.fronts == 0 || pending.fronts == 0xffff) return pending.loaded.vector();
          return blended(lanes_kept<uint8_t>(pending.fronts), pending.loaded.vector(),
                         load(pending.position, false).vector());
        });
  }

  __device__ const std::byte* item() const { return constant_at(params_.job, 0); }

  __device__ bool is_filled(bool is_front) const {
    return params_.move.filled == (is_front ? AxisMove::Filled::kFront : AxisMove::Filled::kBack);
  }

  __device__ int64_t distance(bool is_front) const {
    return (is_front ? params_.move.shift : -params_.move.front()) * size_;
  }

  // Which of a vector's bytes are in a front.
  __device__ uint32_t front_bits(const Divider& by_plane, int position) const {
    int front_end = front_end_ - position;
    int plane_end = plane_end_ - position;
    if (is_short_) {
      int phase = plane_ - plane_end;
      phase -= by_plane.quotient(phase) * plane_;
      if (plane_ < kVectorBytes) return params_.front_bytes >> phase;
      front_end = front_ - phase;
      plane_end = plane_ - phase;
    }
    return first_bits(front_end) | (first_bits(plane_end + front_) & ~first_bits(plane_end));
  }

  const AxisParams& params_;
  int size_;
  const uint8_t* input_;
  int64_t before_;  // Bytes of the input on each side of the chunk's start.
  int64_t after_;
  bool is_short_;
  int plane_;
  int front_;
  int plane_end_;  // Of the plane in which the chunk starts.
  int front_end_;
  int item_phase_;
};

// 1 to 32 items of the output: a blend of those in fronts and the others.
__device__ uint32_t moved_bits(const AxisParams& params, int64_t first, int count) {
  const AxisMove& move = params.move;
  const auto near = [](int64_t items) {
    return static_cast<int>(greater<int64_t>(lesser<int64_t>(items, 32), 0));
  };
  const int64_t phase = first % move.axis.plane();
  uint32_t later_fronts = first_bits(near(move.front()));
  for (int filled = near(move.axis.plane()); filled < 32; filled *= 2)
    later_fronts |= later_fronts << filled;
  const uint32_t fronts = first_bits(near(move.front() - phase)) |
                          __funnelshift_lc(0, later_fronts, near(move.axis.plane() - phase));
  const auto part = [&](uint32_t places, AxisMove::Filled side, int64_t distance) -> uint32_t {
    places &= first_bits(count);
    if (places == 0) return 0;
    if (move.filled == side) return *constant_at(params.job, 0) != std::byte{0} ? places : 0;
    // Only the sources from the first place's to the last's are sure to lie in the input.
    const int low = __ffs(places) - 1;
    return load_bits(params.from, first + low + distance, 32 - __clz(places) - low) << low & places;
  };
  return part(fronts, AxisMove::Filled::kFront, move.shift) |
         part(~fronts, AxisMove::Filled::kBack, -move.front());
}

// Chunks of bytes end on the output's cache lines.
GPUEMIT_HOST_DEVICE int64_t chunks_for(const Array& array, int64_t items) {
  const int64_t bytes = array.is_bits() ? items / 8 : items * array.item_bytes;
  return items == 0 ? 0 : (bytes + kLineBytes) / kChunkBytes + 1;
}

__global__ void __launch_bounds__(kThreads, tuning::Move::kCopyBlocks)
    axis_kernel(const __grid_constant__ AxisParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const InputStatus status = read_lengths(job);
  const int64_t items = status.items;
  const FaultCode code = params.move.axis.check_length(items, Argument::kInput);
  const Target to(params.to, params.room);
  const int64_t stored = code != 0 ? 0 : to.fitting(items);
  for_each_tile(job, chunks_for(to.array, stored), [&](int64_t chunk) {
    if (to.array.is_bits()) {
      const int64_t first = chunk * 8 * kChunkBytes;
      store_bits(to.after(first),
                 static_cast<int>(lesser<int64_t>(stored - first, 8 * kChunkBytes)), thread_index(),
                 kThreads, job.byte_locks,
                 [&](int item, int size) { return moved_bits(params, first + item, size); });
      return;
    }
    auto* bytes = reinterpret_cast<uint8_t*>(to.address());
    const int64_t end = (chunk + 1) * kChunkBytes - reinterpret_cast<uintptr_t>(bytes) % kLineBytes;
    const int64_t first = greater<int64_t>(end - kChunkBytes, 0);
    const auto count = static_cast<int>(lesser(end, stored * to.array.item_bytes) - first);
    if (count > 0) ChunkMover(params, items, first).store(bytes + first, count);
  });
  finish_tiles(job, status.fault, code, items);
}

void launch_axis(const Launch& launch, AxisParams params) {
  const int64_t size = params.from.item_bytes;
  for (int byte = 0; byte < 32 && size != 0; ++byte) {
    if (byte / size % params.move.axis.plane() < params.move.front())
      params.front_bytes |= 1U << byte;
  }
  launch_tiles(launch, axis_kernel, chunks_for(params.to, launch.job.bound), params);
}

}  // namespace

void run(const Launch& launch, const AxisMove& move) {
  const Job& job = launch.job;
  AxisParams params{job_params(launch),
                    move,
                    job.operands[job.columns[0].input].array,
                    job.operands[job.columns[0].output].array,
                    job.args[job.columns[0].output].capacity,
                    0};
  if (move.in_place) {
    // The input is first copied aside, as a rotation by nothing.
    AxisParams aside = params;
    aside.job.ending = Ending::kNothing;
    aside.room = job.bound;
    aside.move = {move.axis, 0, AxisMove::Filled::kNeither, false};
    aside.to.data = launch.scratch.work.reserve(params.from.bytes_for(job.bound));
    launch_axis(launch, aside);
    params.from = aside.to;
  }
  launch_axis(launch, params);
}

}  // namespace gpuemit::gpu
