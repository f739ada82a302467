// The indices of a byte mask. Where it is long, the reading of one tile overlaps the writing of the
// last one's indices.
#include "cuda/index_writer.cuh"
#include "cuda/kept_rows.cuh"
#include "cuda/one_tile_each.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

constexpr int kShortRows = 4;

struct Parameters {
  Choice choice;
  Frame frame;
  Selection selection;
};

constexpr int kChunkItems = 64 * kLanes;

template <int kRows>
struct Lists {
  struct OfWarp {
    uint32_t words[kRows * kRowBytes / 32];
    uint4 stage[kChunkItems * sizeof(uint16_t) / kVectorBytes + 1];
  };

  // For one warp, ahead of a barrier.
  __device__ void find_start(const Parameters& with) {
    if (lane_index() == 0) start = start_of(with.frame.accounts[with.selection.indices]);
  }

  OfWarp of_warp[kWarps];
  int64_t start;
};

template <class T, int kRows>
class Lister : public KeptRows<uint8_t, kRows, ByComparison<uint8_t>> {
  using Rows = KeptRows<uint8_t, kRows, ByComparison<uint8_t>>;
  using Rows::counted_, Rows::item_at, Rows::keep_, Rows::kWarpBytes, Rows::loaded_;

 public:
  __device__ Lister(const Parameters& with, int64_t items, Lists<kRows>& lists)
      : Rows(with.choice, items),
        with_(with),
        start_(lists.start),
        memory_(lists.of_warp[warp_index()]) {}

  __device__ void stage() {
    staged_ = counted_;
    first_ = static_cast<T>(static_cast<uint64_t>(with_.selection.base) + item_at(loaded_));
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      reinterpret_cast<uint16_t*>(memory_.words)[row * kLanes + lane_index()] = keep_.of(row);
    }
  }

  __device__ void store(const uint64_t* offsets) const {
    const Target target = Target(with_.frame, with_.selection.indices, start_, offsets[0]);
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

  const Parameters& with_;
  const int64_t& start_;
  typename Lists<kRows>::OfWarp& memory_;
  T first_ = 0;
  int staged_ = 0;
};

template <class T>
__global__ void __launch_bounds__(kWarps* kLanes, 2)
    indices_kernel(const __grid_constant__ Parameters with) {
  __shared__ Lists<kLongRows> lists;
  const TileChain chain(with.frame.chain);
  if (warp_index() == 1) lists.find_start(with);
  Lister<T, kLongRows> lister(with, open(with.frame).items, lists);
  run_one_tile_late<kWarps>(chain, lister.tiles(),
                            with.selection.unordered ? Order::kAny : Order::kInput, lister);
  if (const auto ending = chain.finish(); ending.is_last) close(with.frame, 0, ending.totals[0]);
}

template <class T>
__global__ void __launch_bounds__(kWarps* kLanes, 4)
    short_indices_kernel(const __grid_constant__ Parameters with) {
  __shared__ Lists<kShortRows> lists;
  run_one_tile_each<kWarps>(
      with.frame, /*in_place=*/false, [&] { lists.find_start(with); },
      [&](int64_t items) { return Lister<T, kShortRows>(with, items, lists); });
}

}  // namespace

bool list_indices_in_one_pass(const Launch& launch, const Selection& selection) {
  constexpr int64_t kMostShortItems = 12 << 20;
  const Job& job = launch.job;
  if (selection.indices == kNoOperand || job.terms.size() != 1 ||
      job.terms[0].test != Test::kRange || job.operands[0].array.stride != 1 ||
      job.operands[selection.indices].array.item_bytes < 4 ||
      !selection.all_indices_fit(job.bound)) {
    return false;
  }
  const bool wide = job.operands[selection.indices].array.item_bytes == 8;
  const bool is_short = job.bound <= kMostShortItems;
  auto* function = wide ? indices_kernel<uint64_t> : indices_kernel<uint32_t>;
  if (is_short) function = wide ? short_indices_kernel<uint64_t> : short_indices_kernel<uint32_t>;
  const KernelShape kernel = shape_of(function, kWarps * kLanes);
  const int64_t tiles = most_tiles(job.bound, is_short ? kShortRows : kLongRows);
  launch.device.launch(
      kernel, is_short ? tiles : lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
      Parameters{Choice::of(job, 0), frame_of(launch, tiles), selection});
  return true;
}

}  // namespace gpuemit::gpu
