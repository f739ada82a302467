// The indices of a long byte mask. One tile late, the reading of a mask overlaps the writing of the
// last one's indices.
#include "cuda/index_writer.cuh"
#include "cuda/kept_rows.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

constexpr int kRows = kLongRows;
constexpr int kWarpBytes = kRows * kRowBytes;

struct Parameters {
  Choice choice;
  Frame frame;
  Selection selection;
};

constexpr int kChunkItems = 64 * kLanes;

struct WarpMemory {
  uint32_t words[kWarpBytes / 32];
  uint4 stage[kChunkItems * sizeof(uint16_t) / kVectorBytes + 1];
};

template <class T>
class Lister : public KeptRows<uint8_t, kRows, ByComparison<uint8_t>> {
 public:
  __device__ Lister(const Parameters& with, int64_t items, WarpMemory& memory)
      : KeptRows(with.choice, items),
        memory_(memory),
        output_(with.frame, with.selection.indices, 0),
        base_(with.selection.base) {}

  __device__ void stage() {
    staged_ = counted_;
    first_ = static_cast<T>(base_ + item_at(loaded_));
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      reinterpret_cast<uint16_t*>(memory_.words)[row * kLanes + lane_index()] = keep_.of(row);
    }
  }

  __device__ void store(const uint64_t* offsets) const {
    const Target target = output_.after(offsets[0]);
    T* to = reinterpret_cast<T*>(target.address());
    const int stored = target.fitting<int>(staged_);
    if (staged_ * 32 < kWarpBytes) return store_few(to, stored);
    for (int first = 64 * lane_index(), done = 0; done < stored; first += kChunkItems) {
      const uint2 keep = *reinterpret_cast<const uint2*>(memory_.words + first / 32);
      const int mine = __popc(keep.x) + __popc(keep.y);
      const int inclusive = warp_inclusive_sum(mine);
      const int count = __shfl_sync(kAllLanes, inclusive, kLanes - 1);
      uint16_t* positions = positions_for(to + done, memory_.stage);
      list_many_positions(list_many_positions(positions + inclusive - mine, keep.x, first), keep.y,
                          first + 32);
      store_indices(to + done, lesser(count, stored - done), first_, positions);
      __syncwarp();
      done += count;
    }
  }

 private:
  // Each lane lists its own run of words, and the warp then stores them side by side.
  __device__ void store_few(T* to, int stored) const {
    if (stored == 0) return;
    constexpr int kEach = kWarpBytes / 32 / kLanes;
    const uint32_t* words = memory_.words + lane_index() * kEach;
    int mine = 0;
    uint32_t occupied = 0;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      mine += __popc(words[i]);
      occupied |= words[i] != 0 ? 1U << i : 0;
    }
    uint16_t* positions = positions_for(to, memory_.stage);
    uint16_t* next = positions + warp_inclusive_sum(mine) - mine;
    for (; occupied != 0; occupied &= occupied - 1) {
      const int word = __ffs(occupied) - 1;
      next = list_positions(next, words[word], (lane_index() * kEach + word) * 32);
    }
    store_indices(to, stored, first_, positions);
  }

  WarpMemory& memory_;
  Target output_;
  uint64_t base_;
  T first_ = 0;
  int staged_ = 0;
};

template <class T>
__global__ void __launch_bounds__(kWarps* kLanes, 2)
    indices_kernel(const __grid_constant__ Parameters with) {
  __shared__ WarpMemory memories[kWarps];
  const TileChain chain(with.frame.chain);
  Lister<T> lister(with, open(with.frame).items, memories[warp_index()]);
  run_one_tile_late<kWarps>(chain, lister.tiles(),
                            with.selection.unordered ? Order::kAny : Order::kInput, lister);
  if (const auto ending = chain.finish(); ending.is_last) close(with.frame, 0, ending.totals[0]);
}

}  // namespace

bool list_indices_in_one_pass(const Launch& launch, const Selection& selection) {
  // A shorter mask has too few of these tiles to fill a GPU.
  constexpr int64_t kLeastItems = 4 << 20;
  const Job& job = launch.job;
  if (selection.indices == kNoOperand || job.bound < kLeastItems || job.terms.size() != 1 ||
      job.terms[0].test != Test::kRange || job.operands[0].array.stride != 1 ||
      !selection.fitting.has(0) || !selection.fitting.has(job.bound - 1)) {
    return false;
  }
  const bool wide = job.operands[selection.indices].array.item_bytes == 8;
  const KernelShape kernel =
      shape_of(wide ? indices_kernel<uint64_t> : indices_kernel<uint32_t>, kWarps * kLanes);
  const int64_t tiles = most_tiles(job.bound, kRows);
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       Parameters{Choice::of(job, 0), frame_of(launch, tiles), selection});
  return true;
}

}  // namespace gpuemit::gpu
