// The indices of a byte mask. Where it is long, the reading of one tile overlaps the writing of the
// last one's indices.
#include "cuda/select/index_writer.cuh"
#include "cuda/select/kernels.hpp"
#include "cuda/select/vector_loader.cuh"

namespace gpuemit::gpu {
namespace {

struct IndicesParams {
  PredicateInput input;
  Selection selection;
  WordTiling tiling;
  JobParams job;
};

constexpr int kChunkItems = 64 * kWarpSize;

struct Lists {
  struct OfWarp {
    uint32_t words[kLongVectors * kWarpLoadBytes / 32];
    uint4 stage[kChunkItems * sizeof(uint16_t) / kVectorBytes + 1];
  };

  // For one warp, ahead of a barrier.
  __device__ void find_start(const IndicesParams& params) {
    if (lane_index() == 0) start = start_of(params.job.args[params.selection.indices]);
  }

  OfWarp of_warp[kWarps];
  int64_t start;
};

template <class T, int kVectorsPerThread>
class Lister : public VectorLoader<uint8_t, kVectorsPerThread, ByComparison<uint8_t>> {
  using Loader = VectorLoader<uint8_t, kVectorsPerThread, ByComparison<uint8_t>>;
  using Loader::counted_, Loader::item_at, Loader::keep_, Loader::kWarpBytes, Loader::loaded_;

 public:
  __device__ Lister(const IndicesParams& params, int64_t items, Lists& lists)
      : Loader(params.input, items),
        params_(params),
        start_(lists.start),
        memory_(lists.of_warp[warp_index()]) {}

  __device__ void stage() {
    staged_ = counted_;
    first_ = static_cast<T>(static_cast<uint64_t>(params_.selection.base) + item_at(loaded_));
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) {
      reinterpret_cast<uint16_t*>(memory_.words)[v * kWarpSize + lane_index()] = keep_.of(v);
    }
  }

  __device__ void store(const uint64_t* offsets) const {
    const Target target = Target(params_.job, params_.selection.indices, start_, offsets[0]);
    T* to = reinterpret_cast<T*>(target.address());
    const int stored = target.fitting<int>(staged_);
    if (staged_ * tuning::Words::kFewIndicesOneIn < kWarpBytes) return store_few(to, stored);
    for (int first = 64 * lane_index(), done = 0; done < stored; first += kChunkItems) {
      const uint2 keep = *reinterpret_cast<const uint2*>(memory_.words + first / 32);
      const int mine = __popc(keep.x) + __popc(keep.y);
      const int inclusive = warp_inclusive_sum(mine);
      const int count = __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
      // Runs and short periods give many lanes a list that begins in the same bank.
      if (__popc(__ballot_sync(kFullMask, mine != 0 && mine % 32 == 0)) >= 8) {
        store_by_word(to + done, stored - done, first - 64 * lane_index());
      } else {
        uint16_t* positions = positions_for(to + done, memory_.stage);
        list_many_positions(list_many_positions(positions + inclusive - mine, keep.x, first),
                            keep.y, first + 32);
        store_indices(to + done, lesser(count, stored - done), first_, positions);
        __syncwarp();
      }
      done += count;
    }
  }

 private:
  // A lane takes one bit of each word of the chunk that begins at `first`, and stages nothing.
  __device__ void store_by_word(T* to, int room, int first) const {
    const uint32_t lower_lanes = first_bits(lane_index());
    const T index = first_ + first + lane_index();
    int before = 0;
#pragma unroll 8
    for (int item = 0; item < kChunkItems; item += 32) {
      const uint32_t word = memory_.words[(first + item) >> 5];
      const int rank = before + __popc(word & lower_lanes);
      if ((word & (lower_lanes + 1)) != 0 && rank < room) to[rank] = index + item;
      before += __popc(word);
    }
  }

  // Each lane lists its own run of words, and the warp then stores them side by side.
  __device__ void store_few(T* to, int stored) const {
    if (stored == 0) return;
    constexpr int kEach = kWarpBytes / 32 / kWarpSize;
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

  const IndicesParams& params_;
  const int64_t& start_;
  Lists::OfWarp& memory_;
  T first_ = 0;
  int staged_ = 0;
};

template <class T>
__global__ void __launch_bounds__(kBlockThreads, tuning::Words::kBlocks)
    indices_kernel(const __grid_constant__ IndicesParams params) {
  __shared__ Lists lists;
  await_earlier_launch();
  const GridScan scan(params.job.scan);
  const int64_t items = read_lengths(params.job).items;
  if (warp_index() == kWarps - 1) lists.find_start(params);
  params.tiling.run(
      params.job, scan, items, params.selection.unordered ? Order::kAny : Order::kInput,
      [&](auto vectors) { return Lister<T, decltype(vectors)::value>(params, items, lists); });
}

}  // namespace

void launch_indices(const Launch& launch, const Selection& selection, const Choice& choice) {
  const bool are_wide = launch.job.operands[selection.indices].array.item_bytes == 8;
  const WordTiling tiling = WordTiling::of(launch, 1, 0, choice.is_forced);
  launch_scan(
      launch,
      shape_of(are_wide ? indices_kernel<uint64_t> : indices_kernel<uint32_t>, kBlockThreads),
      tiling.max_tiles,
      IndicesParams{PredicateInput::of(launch.job, 0), selection, tiling,
                    job_params(launch, tiling.max_tiles)});
}

}  // namespace gpuemit::gpu
