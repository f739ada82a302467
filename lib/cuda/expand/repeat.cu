// Repeat in two passes. The first sums the counts of each tile. In the second, the blocks take
// equal shares of the work, whatever the counts, and each finds in those sums where its own begins.
#include "core/ops/segments.hpp"
#include "cuda/common/divider.cuh"
#include "cuda/common/integers.cuh"
#include "cuda/common/small_job.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/expand/kernels.hpp"
#include "cuda/expand/low_counts.cuh"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::Repeat;

constexpr int kThreads = kSmallJobThreads;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kIndexBits = Tuning::kTileBits;
constexpr int kTileItems = 1 << kIndexBits;
constexpr int kSlots = kTileItems / kThreads;
constexpr int kMaxRunUnits = 1 << (31 - kIndexBits);
constexpr int kSearchedEach = 4;
constexpr int kMaxSearched = kSearchedEach * kThreads;
constexpr int kMaxOwnTiles = 2 * kWarps;

// A sum stops at kMaxItems + 1, and has flags for what is among its counts.
constexpr uint64_t kHasNegative = uint64_t{1} << 63;
constexpr uint64_t kHasHigh = uint64_t{1} << 62;
constexpr uint64_t kFlags = kHasNegative | kHasHigh;

struct RepeatParams {
  SmallJob job;
  Array counts;
  Array input;
  Array output;
  int32_t output_arg;
  int32_t group_tiles;
  int32_t tile_cost;  // Reading a tile takes as long as writing this many outputs.
  int32_t max_low;    // A higher count is high.
  // Of tiles, and of groups of them. Unused if the counts are so few that each block sums them all.
  uint64_t* tile_sums;
  uint64_t* group_sums;
};

__device__ uint64_t plus(uint64_t left, uint64_t right) {
  return lesser<uint64_t>((left & ~kFlags) + (right & ~kFlags), kMaxItems + 1) |
         ((left | right) & kFlags);
}

__device__ int items_from(int64_t first, int64_t items, int most) {
  return static_cast<int>(greater<int64_t>(lesser<int64_t>(items - first, most), 0));
}

// For a warp.
__device__ uint64_t sum_of_tile(const RepeatParams& params, int64_t tile, int64_t items) {
  const Array& counts = params.counts;
  constexpr int kBatch = 16;
  uint64_t sum = 0;
  uint64_t bits = 0;
  with_scalar_bits(counts.item_bytes, [&](auto zero) {
    using Count = decltype(zero);
#pragma unroll
    for (int part = 0; part < kTileItems; part += kBatch * kWarpSize) {
      const int64_t first = tile * kTileItems + part;
      Count loaded[kBatch];
      load_runs(loaded, reinterpret_cast<const Count*>(counts.data) + first,
                items_from(first, items, kBatch * kWarpSize));
#pragma unroll
      for (const Count count : loaded) {
        sum += count;
        bits |= count;
      }
    }
  });
  if (__any_sync(kFullMask, counts.scalar.number == Number::kSigned &&
                                bits >> (8 * counts.item_bytes - 1) != 0))
    return kHasNegative;
  return lesser<uint64_t>(warp_sum(bits > kMaxItems ? kMaxItems + 1 : sum), kMaxItems + 1) |
         (__any_sync(kFullMask, bits > params.max_low) ? kHasHigh : 0);
}

__global__ void __launch_bounds__(kThreads)
    sum_kernel(const __grid_constant__ RepeatParams params) {
  __shared__ uint64_t sums[kWarps];
  await_earlier_launch();
  const int64_t items = read_lengths(params.job).items;
  const int64_t first = int64_t{blockIdx.x} * params.group_tiles;
  uint64_t sum = 0;
  for (int64_t tile = first + warp_index();
       tile < first + params.group_tiles && tile * kTileItems < items; tile += kWarps) {
    const uint64_t of_tile = sum_of_tile(params, tile, items);
    if (lane_index() == 0) params.tile_sums[tile] = of_tile;
    sum = plus(sum, of_tile);
  }
  if (lane_index() == 0) sums[warp_index()] = sum;
  __syncthreads();
  if (thread_index() != 0) return;
  for (int warp = 1; warp < kWarps; ++warp) sum = plus(sum, sums[warp]);
  params.group_sums[blockIdx.x] = sum;
}

// A tile, and the outputs before it.
struct Position {
  int64_t tile;
  int64_t outputs;
};

struct Memory {
  // The tile's items that have outputs, each as where those end in the run, above its index.
  uint32_t list[kTileItems];
  uint64_t own_sums[kMaxOwnTiles];
  uint64_t warp_sums[kWarps];
  Position found;
};

// A block's scan of some sums, each of `stride` tiles, that begin at `start`.
class SumScan {
 public:
  __device__ SumScan(const uint64_t* sums, int size, int stride, Position start, Memory& memory)
      : size_(size), stride_(stride), start_(start), memory_(memory) {
    uint64_t mine = 0;
#pragma unroll
    for (int k = 0; k < kSearchedEach; ++k) {
      sums_[k] = index(k) < size ? sums[index(k)] : 0;
      mine = plus(mine, sums_[k]);
      sums_[k] &= ~kFlags;
    }
    const PrefixAndTotal<uint64_t> scanned =
        block_exclusive_sum<kWarps>(mine & ~kFlags, memory.warp_sums);
    has_negative = __syncthreads_or(mine >= kHasNegative) != 0;
    has_high = __syncthreads_or((mine & kHasHigh) != 0) != 0;
    before_ = scanned.before;
    total = static_cast<int64_t>(scanned.total);
  }

  // The one that holds this place in the work, or else the last.
  __device__ Position find(int64_t work, int tile_cost) const {
    int64_t outputs = start_.outputs + before_;
#pragma unroll
    for (int k = 0; k < kSearchedEach; ++k) {
      const int64_t tile = start_.tile + index(k) * int64_t{stride_};
      const int64_t begin = outputs + tile * tile_cost;
      const int64_t end = begin + sums_[k] + int64_t{stride_} * tile_cost;
      if (index(k) < size_ && begin <= work && (work < end || index(k) == size_ - 1))
        memory_.found = {tile, outputs};
      outputs += sums_[k];
    }
    __syncthreads();
    return memory_.found;
  }

  int64_t total;
  bool has_negative;
  bool has_high;

 private:
  __device__ static int index(int k) { return threadIdx.x * kSearchedEach + k; }

  int size_;
  int stride_;
  Position start_;
  Memory& memory_;
  uint64_t sums_[kSearchedEach];
  uint64_t before_;
};

// For the first two threads of a team.
__device__ void prefetch_tile(const RepeatParams& params, int64_t tile, int64_t items, int rank) {
  if (rank > 1) return;
  const Array array = rank == 0 ? params.counts : params.input;
  const auto* bytes = reinterpret_cast<const uint8_t*>(array.data);
  if (array.item_bytes <= kVectorBytes) {
    prefetch(bytes + tile * kTileItems * array.item_bytes, kTileItems * array.item_bytes,
             {bytes, bytes + items * array.item_bytes});
  }
}

// Writes runs of a tile's outputs.
class RunWriter {
 public:
  __device__ RunWriter(const RepeatParams& params, int64_t items, Memory& memory)
      : params_(params), items_(items), memory_(memory) {}

  // Of the tile's `sum` outputs, `count` from the `skipped`-th go to item `place` of the output.
  __device__ void write(int64_t tile, int64_t sum, int64_t skipped, int count,
                        int64_t place) const {
    const int size = params_.input.item_bytes;
    const std::byte* from = params_.input.data + tile * kTileItems * size;
    std::byte* to = params_.output.data + place * size;
    if (sum < kMaxRunUnits / 2) {
      list<uint32_t>(tile, static_cast<int>(skipped), count);
    } else {
      list<uint64_t>(tile, skipped, count);
    }
    if (size == 1) {
      return store<true>(reinterpret_cast<uint8_t*>(to), count, 1,
                         [](uint32_t entry, int) { return entry; });
    }
    with_unit(unit_of(params_.input, params_.output), [&](auto zero) {
      using Unit = decltype(zero);
      const auto* source = reinterpret_cast<const Unit*>(from);
      const int units = size / int{sizeof(Unit)};
      if (sizeof(Unit) > 1 && units == 1) {
        return store<true>(reinterpret_cast<Unit*>(to), count, 1, [source](uint32_t entry, int) {
          return __ldg(source + entry % kTileItems);
        });
      }
      store<false>(reinterpret_cast<Unit*>(to), count, units,
                   [source, units](uint32_t entry, int unit) {
                     return __ldg(source + (entry % kTileItems * units + unit));
                   });
    });
  }

 private:
  // A byte takes the place of its index. Empty items fill the rest of the list, past every output.
  template <class Sum, class Signed = std::make_signed_t<Sum>>
  __device__ void list(int64_t tile, Signed skipped, int count) const {
    constexpr Sum kListed = Sum{1} << (8 * sizeof(Sum) - kIndexBits - 1);  // One scan counts both.
    const int mine = threadIdx.x * kSlots;
    const int64_t first = tile * kTileItems + mine;
    const int valid = items_from(tile * kTileItems, items_, kTileItems) - mine;
    Sum counts[kSlots];
    uint32_t labels[kSlots];
    with_scalar_bits(params_.counts.item_bytes, [&](auto zero) {
      const auto* from = reinterpret_cast<const decltype(zero)*>(params_.counts.data) + first;
#pragma unroll
      for (int k = 0; k < kSlots; ++k)
        counts[k] = k < valid ? static_cast<Sum>(__ldg(from + k)) : 0;
    });
    const auto* bytes = reinterpret_cast<const uint8_t*>(params_.input.data) + first;
#pragma unroll
    for (int k = 0; k < kSlots; ++k)
      labels[k] = params_.input.item_bytes == 1 && k < valid ? __ldg(bytes + k) : mine + k;
    Sum sum = 0;
#pragma unroll
    for (const Sum each : counts) sum += each + (each != 0 ? kListed : 0);
    const Sum before =
        block_exclusive_sum<kWarps>(sum, reinterpret_cast<Sum*>(memory_.warp_sums)).before;
    auto listed = static_cast<int>(before / kListed);
    Signed end = static_cast<Signed>(before % kListed) - skipped;
#pragma unroll
    for (int k = 0; k < kSlots; ++k) {
      end += counts[k];
      const auto clipped = static_cast<uint32_t>(greater<Signed>(lesser<Signed>(end, count), 0));
      const bool is_empty = counts[k] == 0;
      memory_.list[is_empty ? kTileItems - 1 - (mine + k - listed) : listed] =
          is_empty ? kFullMask : clipped << kIndexBits | labels[k];
      listed += !is_empty;
    }
    __syncthreads();
  }

  // An entry is above the key of each output that lies before its end.
  __device__ static uint32_t key_of(int output) { return output * kTileItems + kTileItems - 1; }

  __device__ const uint32_t* find(uint32_t key) const {
    const uint32_t* entry = memory_.list;
#pragma unroll
    for (int step = kTileItems / 2; step > 0; step /= 2) entry += entry[step - 1] <= key ? step : 0;
    return entry;
  }

  // A thread searches for its vector's first output, and walks on from there.
  template <bool kOneUnit, class Unit, class UnitOf>
  __device__ void store(Unit* to, int count, int units, UnitOf unit_of) const {
    const Divider by_units(kOneUnit ? 1 : units);
    const auto output_of = [&](int position) {
      return kOneUnit ? position : by_units.quotient(position);
    };
    const auto unit_at = [&](int position) {
      const int output = output_of(position);
      return unit_of(*find(key_of(output)), position - output * units);
    };
    const auto vector_at = [&](int position) {
      const int output = output_of(position);
      int unit = position - output * units;
      uint32_t key = key_of(output);
      const uint32_t* at = find(key);
      uint32_t entry = *at;
      Unit loaded[kPerVector<Unit>];
#pragma unroll
      for (int k = 0; k < kPerVector<Unit>; ++k) {
        if (k > 0 && (kOneUnit || ++unit == units)) {
          unit = 0;
          key += kTileItems;
          if (entry <= key) entry = *++at;
        }
        loaded[k] = static_cast<Unit>(unit_of(entry, unit));
      }
      return vector_of(loaded);
    };
    store_computed<sizeof(Unit) < 4 ? 1 : 2>(to, count * units, threadIdx.x, kThreads, unit_at,
                                             vector_at);
  }

  const RepeatParams& params_;
  int64_t items_;
  Memory& memory_;
};

// A warp takes every kWarps-th of the tiles from `at` whose work begins from `begin` to `end`.
template <class Word>
__device__ void write_low_counts(const RepeatParams& params, int64_t items, Position at,
                                 int64_t begin, int64_t end, Word* output, int64_t stored) {
  extern __shared__ uint4 stages[];
  using Writer = LowCountWriter<Word>;
  for (;; at.tile += kWarps) {
    const int64_t tile = at.tile + warp_index();
    const bool is_listed = lane_index() < kWarps && (at.tile + lane_index()) * kTileItems < items;
    const auto sum =
        is_listed ? static_cast<uint32_t>(params.tile_sums[at.tile + lane_index()]) : 0;
    const int64_t offset = at.outputs + warp_sum(lane_index() < warp_index() ? sum : 0);
    at.outputs += warp_sum(sum);
    const int64_t work = offset + tile * params.tile_cost;
    if (work >= end || offset >= stored) return;
    if (work < begin || __shfl_sync(kFullMask, sum, warp_index()) == 0) continue;
    prefetch_tile(params, tile, items, lane_index());
    Writer writer(stages + warp_index() * (kLowStageBytes / kVectorBytes), output + offset,
                  static_cast<int>(lesser<int64_t>(stored - offset, INT32_MAX)));
#pragma unroll 1
    for (int64_t first = tile * kTileItems; first < (tile + 1) * kTileItems;
         first += Writer::kItems)
      writer.add(params.counts, params.input, first, items_from(first, items, Writer::kItems));
    writer.flush();
  }
}

// With kSumsAll, there was no first pass. LowWord is the items' type, if their counts may be low.
template <bool kSumsAll, class LowWord = void>
__global__ void __launch_bounds__(kThreads, std::is_void_v<LowWord> ? Tuning::kBlocks
                                                                    : Tuning::kStagingBlocks)
    repeat_kernel(const __grid_constant__ RepeatParams params) {
  __shared__ Memory memory;
  await_earlier_launch();
  const SmallJob& job = params.job;
  const BufferArg& output = job.args[params.output_arg];
  const int64_t start = start_of(output);
  const int64_t items = read_lengths(job).items;
  const auto tiles = static_cast<int>(divide_up<uint64_t>(items, kTileItems));
  const uint64_t* sums = params.tile_sums;
  if constexpr (kSumsAll) {
    for (int tile = warp_index(); tile < tiles; tile += kWarps) {
      const uint64_t sum = sum_of_tile(params, tile, items);
      if (lane_index() == 0) memory.own_sums[tile] = sum;
    }
    __syncthreads();
    sums = memory.own_sums;
  }
  const int stride = !kSumsAll && tiles > kMaxSearched ? params.group_tiles : 1;
  const SumScan scan(stride > 1 ? params.group_sums : sums,
                     stride > 1 ? divide_up(tiles, stride) : tiles, stride, {}, memory);
  const FaultCode code = scan.has_negative        ? code_of(Argument::kCounts, Cause::kNegative)
                         : scan.total > kMaxItems ? code_of(Argument::kCounts, Cause::kSumTooLarge)
                                                  : 0;
  const int64_t stored = code != 0 ? 0 : lesser(scan.total, output.capacity - start);
  const bool writes = stored > 0 && blockIdx.x != workers();
  if (Arrival(job).is_last()) commit_lengths(job, code, scan.total);
  if (!writes) return;

  // The work is a line on which each tile has its cost, and then its outputs.
  const int cost = params.tile_cost;
  const int64_t work = stored + int64_t{tiles} * cost;
  const int64_t share =
      work < INT32_MAX ? divide_up<uint32_t>(work, workers()) : divide_up<int64_t>(work, workers());
  const int64_t begin = blockIdx.x * share;
  Position at = scan.find(begin, cost);
  if (stride > 1)
    at = SumScan(sums + at.tile, lesser<int>(tiles - at.tile, stride), 1, at, memory)
             .find(begin, cost);

  if constexpr (!std::is_void_v<LowWord>) {
    if (!scan.has_high) {
      return write_low_counts(params, items, at, begin, begin + share,
                              reinterpret_cast<LowWord*>(params.output.data) + start, stored);
    }
  }
  const RunWriter writer(params, items, memory);
  const int most = kMaxRunUnits / params.input.item_bytes;
  prefetch_tile(params, at.tile, items, thread_index());
  for (; at.tile < tiles && at.outputs < stored; ++at.tile) {
    const int64_t first = begin - at.outputs - (at.tile + 1) * cost;
    if (first + share <= 0) break;
    const auto sum = static_cast<int64_t>(sums[at.tile] & ~kFlags);
    const int64_t end = lesser(lesser(first + share, sum), stored - at.outputs);
    if (sum != 0 && first + share > sum + cost)
      prefetch_tile(params, at.tile + 1, items, thread_index());
    for (int64_t done = greater<int64_t>(first, 0); done < end; done += most) {
      writer.write(at.tile, sum, done, static_cast<int>(lesser<int64_t>(end - done, most)),
                   start + at.outputs + done);
    }
    at.outputs += sum;
  }
}

bool may_have_low_counts(const Job& job) {
  const Operand& output = job.operands[job.columns[0].output];
  return is_one_word(job.operands[job.columns[0].input].array) && is_one_word(output.array) &&
         job.bound >= Tuning::kMinItemsToStage &&
         output.bound * output.array.item_bytes <= Tuning::kMaxStagedBytesPerItem * job.bound;
}

}  // namespace

bool repeats_in_two_passes(const Launch& launch, const Expansion& expansion) {
  const Job& job = launch.job;
  return expansion.kind == ExpandKind::kRepeats && is_small_job(launch) &&
         !job.operands[job.columns[0].input].array.is_bits() &&
         (job.bound <= Tuning::kMaxWords || may_have_low_counts(job) ||
          !is_one_word(job.operands[job.columns[0].input].array)) &&
         job.bound <= int64_t{kMaxSearched} * kMaxSearched * kTileItems;
}

void launch_repeat(const Launch& launch, const Expansion& expansion) {
  const Job& job = launch.job;
  const Array& input = job.operands[job.columns[0].input].array;
  const Operand& output = job.operands[job.columns[0].output];
  const int64_t tiles = divide_up<int64_t>(job.bound, kTileItems);
  RepeatParams params{small_job(launch),
                      job.operands[expansion.counts].array,
                      input,
                      output.array,
                      job.columns[0].output,
                      static_cast<int32_t>(round_up<int64_t>(
                          greater<int64_t>(divide_up<int64_t>(tiles, kMaxSearched), 1), kWarps)),
                      divide_up<int32_t>(Tuning::kTileCostBytes, input.item_bytes),
                      0,
                      nullptr,
                      nullptr};
  KernelShape kernel = shape_of(repeat_kernel<false>, kThreads);
  if (may_have_low_counts(job)) {
    params.max_low = max_low_count(input.item_bytes);
    with_scalar_bits(input.item_bytes, [&](auto zero) {
      kernel = shape_of(repeat_kernel<false, decltype(zero)>, kThreads, kWarps * kLowStageBytes);
    });
  }
  const int64_t bytes = (output.bound + tiles * params.tile_cost) * input.item_bytes;
  const int64_t blocks =
      lesser<int64_t>(bytes / Tuning::kMinBlockBytes + 1,
                      greater<int64_t>(launch.device.resident_blocks(kernel) - 1, 1));
  if (tiles <= kMaxOwnTiles && tiles * blocks <= Tuning::kMaxTilesSummedAgain)
    return launch.device.launch(shape_of(repeat_kernel<true>, kThreads), blocks + 1, params);
  const int64_t groups = divide_up<int64_t>(tiles, params.group_tiles);
  params.tile_sums = reinterpret_cast<uint64_t*>(launch.scratch.work.reserve((tiles + groups) * 8));
  params.group_sums = params.tile_sums + tiles;
  launch.device.launch(shape_of(sum_kernel, kThreads), groups, params);
  launch.device.launch(kernel.early(), blocks + 1, params);
}

}  // namespace gpuemit::gpu
