// The loading half of the kernels for words: a warp's vectors of one column, and which items it
// keeps.
#pragma once

#include "cuda/common/clerk.cuh"
#include "cuda/common/prefetching.cuh"
#include "cuda/predicate/vector_predicates.cuh"

namespace gpuemit::gpu {

constexpr int kWarps = kBlockWarps;
constexpr int kLongVectors = tuning::Words::kLongVectors;
constexpr int kShortVectors = tuning::Words::kShortVectors;

GPUEMIT_HOST_DEVICE constexpr int tile_bytes(int thread_vectors) {
  return kWarps * thread_vectors * kWarpLoadBytes;
}

// A kernel has short and long tiles. The device chooses, as only it may know the length.
struct WordTiling {
  // `long_bytes` is the shared memory that long tiles need, of which a smaller card has too little.
  static WordTiling of(const Launch& launch, int item_bytes, int long_bytes, bool is_forced) {
    const Card& card = launch.device.card();
    const int64_t short_tiles =
        int64_t{card.multiprocessors} * tuning::Words::kBlocks * tuning::Words::kShortWaves;
    const int64_t long_from = long_bytes > card.shared_bytes_for_two() ? kMaxItems + 1
                              : is_forced                              ? 0
                                          : short_tiles * tile_bytes(kShortVectors) / item_bytes;
    const auto tiles_of = [&](int64_t items, int vectors) {
      return divide_up<int64_t>(items * item_bytes + kVectorBytes, tile_bytes(vectors));
    };
    const int64_t bound = launch.job.bound;
    const bool may_be_long = bound >= long_from;
    const bool may_be_short = !may_be_long || known_items_of(launch) == kLengthOnDevice;
    return {long_from, may_be_long,
            greater(may_be_long ? tiles_of(bound, kLongVectors) : 0,
                    may_be_short ? tiles_of(lesser(bound, long_from), kShortVectors) : 0)};
  }

  // For a whole kernel. make_worker(vectors) gives a warp's worker, for std::integral_constant of
  // so many vectors a thread.
  template <class MakeWorker>
  __device__ void run(const JobParams& job, const GridScan& scan, int64_t items, const Order& order,
                      MakeWorker make_worker) const {
    const auto run_with = [&](auto worker) {
      const uint32_t tiles = worker.tiles();
      run_pipelined<kWarps, true>(
          scan, tiles, has_clerk(tiles) && order == Order::kAny ? Order::kInput : order, worker);
      return tiles;
    };
    // The vote tells the compiler that the warp stays together.
    const uint32_t tiles = __any_sync(kFullMask, items < long_from)
                               ? run_with(make_worker(std::integral_constant<int, kShortVectors>{}))
                               : run_with(make_worker(std::integral_constant<int, kLongVectors>{}));
    if (const auto result = finish_scan(job, scan, tiles); result.is_last)
      end_launch(job, result.carried, 0, result.total, items - result.total);
  }

  int64_t long_from;  // In items.
  bool may_be_long;
  int64_t max_tiles;
};

// A worker for run_pipelined(), but for stage() and store(). Tiles lie on the column's 16-byte
// grid, so the first may begin early.
template <class T, int kVectorsPerThread, class Predicate>
class VectorLoader {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = 1;
  static constexpr int kWarpBytes = kVectorsPerThread * kWarpLoadBytes;
  static constexpr int kWarpItems = kWarpBytes / sizeof(T);

  __device__ VectorLoader(const PredicateInput& input, int64_t items, bool needs_rejected = false)
      : predicate_(input), needs_rejected_(needs_rejected) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(input.column.data);
    range_ = {bytes, bytes + items * sizeof(T)};
  }

  __device__ uint32_t tiles() const {
    return range_.begin == range_.end
               ? 0
               : divide_up<int64_t>(range_.end - origin(), tile_bytes(kVectorsPerThread));
  }

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() != 0) return;
    if constexpr (Predicate::kTestsItems) {
      detail::prefetch(part_of(tile), kWarpBytes, range_);
    } else {
      predicate_.prefetch(item_at(part_of(tile)), kWarpItems, item_at(range_.end));
    }
  }

  __device__ void load(uint32_t tile) {
    loaded_ = part_of(tile);
    predicate_.load(item_at(loaded_), item_at(range_.end));
    if constexpr (kLoadsFirst) {
      load_items([](int) { return true; });
    } else if (lane_index() == 0 &&
               (needs_rejected_ || is_worth_prefetching<int>(counted_, kWarpItems, sizeof(T)))) {
      // This tile is taken to be like the last. Any sooner, and the cache would not hold its mask
      // too.
      detail::prefetch(loaded_, kWarpBytes, range_);
    }
  }

  __device__ Count count(int) {
    keep_ = predicate_.evaluate(vectors_);
    if (loaded_ < range_.begin || loaded_ + kWarpBytes > range_.end) drop_outside();
    if constexpr (!kLoadsFirst)
      load_items([&](int v) { return needs_rejected_ || keep_.of(v) != 0; });
    return counted_ = warp_sum(keep_.count());
  }

 protected:
  __device__ int64_t item_at(const uint8_t* address) const {
    return (address - range_.begin) / int{sizeof(T)};
  }

  ByteRange range_;
  const uint8_t* loaded_;
  uint4 vectors_[kVectorsPerThread];
  VectorBits<T, kVectorsPerThread> keep_;
  uint32_t counted_ = 0;

 private:
  // Long tiles wait for their mask, which saves traffic and registers. They arrive
  // during the prefix step.
  static constexpr bool kLoadsFirst = Predicate::kTestsItems || kVectorsPerThread == kShortVectors;

  __device__ const uint8_t* origin() const { return range_.begin - misalignment_of(range_.begin); }
  __device__ const uint8_t* part_of(uint32_t tile) const {
    return origin() + int64_t{tile} * tile_bytes(kVectorsPerThread) + warp_index() * kWarpBytes;
  }

  template <class Wanted>
  __device__ void load_items(Wanted wanted) {
    load_vectors(vectors_, reinterpret_cast<const uint4*>(loaded_), range_, wanted);
  }

  __device__ void drop_outside() {
    const auto place_of = [this](const uint8_t* address) {
      const int64_t bytes = lesser<int64_t>(greater<int64_t>(address - loaded_, 0), kWarpBytes);
      return static_cast<int>(bytes / sizeof(T)) - lane_index() * kPerVector<T>;
    };
    const int begin = place_of(range_.begin);
    const int end = place_of(range_.end);
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) {
      const int first = v * kWarpSize * kPerVector<T>;
      keep_.drop(v, first_bits(begin - first) | ~first_bits(end - first));
    }
  }

  Predicate predicate_;
  bool needs_rejected_;
};

}  // namespace gpuemit::gpu
