// How large the tiles of a condition are.
#pragma once

#include <bit>

#include "cuda/predicate/condition_tile.cuh"

namespace gpuemit::gpu {

// Large tiles spread the cost of the scan, and small ones keep a short input on every
// multiprocessor. The device chooses, as only it may know the length. Sizes are powers of two, and
// these are their logarithms.
struct Tiling {
  // No tile has more than `max_bytes`, at `item_bytes` for each item. If a short job has `columns`
  // that blocks can take apart, each tile has a block for each group of them.
  static Tiling of(const Job& job, int resident_blocks, int64_t max_bytes, int64_t item_bytes,
                   int64_t columns = 1) {
    const auto fitting = [&](int64_t bytes) {
      return log_of(bytes / greater<int64_t>(item_bytes, 1));
    };
    return {fitting(tuning::MaskTile::kMinBytes), fitting(tuning::MaskTile::kMinBytesInWaves),
            lesser(fitting(max_bytes), log_of(max_tile_items_for(job))),
            log_of(resident_blocks - 1), log_above(columns)};
  }

  GPUEMIT_HOST_DEVICE int groups_for(int64_t items) const {
    const int tiles = greater(log_above(items) - lesser(least_in_waves, most), 0);
    return greater(lesser(most_groups, wave - tiles), 0);
  }

  GPUEMIT_HOST_DEVICE int shift_for(int64_t items, int groups = 0) const {
    const int in_one_wave = log_above(items) - wave;
    const int wanted =
        greater(in_one_wave - kWavesShift, lesser(in_one_wave + groups, least_in_waves));
    return lesser(greater(wanted, least), most);
  }

  GPUEMIT_HOST_DEVICE static int64_t tiles_of(int64_t items, int shift) {
    return ((items - 1) >> shift) + 1;
  }

  // For the job's length, or if the host does not know that, for any up to its bound. A tile counts
  // once for each group.
  int64_t max_tiles(const Launch& launch) const {
    const int64_t bound = launch.job.bound;
    const int groups = groups_for(bound);
    const int64_t tiles = tiles_of(bound, shift_for(bound, groups)) << groups;
    if (known_items_of(launch) == bound) return tiles;
    return lesser(tiles_of(bound, lesser(least, most)) << most_groups,
                  greater(tiles, int64_t{1} << (wave + (groups > 0 ? 0 : kWavesShift))));
  }

  static int log_of(uint64_t number) { return static_cast<int>(std::bit_width(number | 1)) - 1; }

  GPUEMIT_HOST_DEVICE static int log_above(int64_t number) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll(greater<int64_t>(number - 1, 0));
#else
    return static_cast<int>(std::bit_width<uint64_t>(greater<int64_t>(number - 1, 0)));
#endif
  }

  static constexpr int kWavesShift = std::countr_zero<unsigned>(tuning::MaskTile::kWaves);

  int least;
  int least_in_waves;
  int most;
  int wave;
  int most_groups;
};

}  // namespace gpuemit::gpu
