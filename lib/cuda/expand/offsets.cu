// Offsets of 32 or 64 bits, from counts of either size. A tile waits in registers for its turn.
#include "core/ops/segments.hpp"
#include "cuda/common/clerk.cuh"
#include "cuda/common/integers.cuh"
#include "cuda/expand/kernels.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kBlockThreads;
constexpr int kWarps = kThreads / kWarpSize;

template <class Bits>
constexpr int kSlotsOf = tuning::Offsets::kThreadBytes / sizeof(Bits);

struct OffsetsParams {
  JobParams job;
  Expansion expansion;
  Array counts;
  Array offsets;
};

// One warp's part of each tile, for run_pipelined().
template <class Bits, class Offset>
class OffsetsWorker {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = 1;
  static constexpr int kSlots = kSlotsOf<Bits>;
  static constexpr int kPartItems = kSlots * kWarpSize;

  __device__ OffsetsWorker(const OffsetsParams& params, const GridScan& scan, int64_t items)
      : params_(params), scan_(scan), items_(items) {}

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() != 0) return;
    const auto* bytes = reinterpret_cast<const uint8_t*>(params_.counts.data);
    detail::prefetch(bytes + first_of(tile) * sizeof(Bits), kPartItems * sizeof(Bits),
                     {bytes, bytes + items_ * sizeof(Bits)});
  }

  __device__ void load(uint32_t tile) {
    loaded_tile_ = tile;
    load_runs(loaded_, reinterpret_cast<const Bits*>(params_.counts.data) + first_of(tile),
              items_in(tile, items_));
  }

  __device__ Count count(int) const {
    uint64_t sum = 0;
    Bits bits = 0;
#pragma unroll
    for (const Bits count : loaded_) {
      sum += count;
      bits |= count;
    }
    if (params_.counts.scalar.number == Number::kSigned && bits >= kSignBit<Bits>)
      scan_.record(code_of(Argument::kCounts, Cause::kNegative));
    return lesser<uint64_t>(warp_sum(uint64_t{bits} > kMaxItems ? kMaxItems + 1 : sum),
                            kMaxItems + 1);
  }

  __device__ void stage() {
    staged_tile_ = loaded_tile_;
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) staged_[slot] = loaded_[slot];
  }

  // Offsets that do not fit their type are a fault, so these sums may wrap.
  __device__ void store(const uint64_t* offsets) const {
    constexpr int kRowItems = kRunItems * kWarpSize;
    const Numbers& numbers = params_.expansion.offsets;
    const int valid =
        items_in(staged_tile_, lesser(items_, params_.job.args[numbers.operand].capacity));
    Offset* to = reinterpret_cast<Offset*>(params_.offsets.data) + first_of(staged_tile_);
    auto before = static_cast<Offset>(numbers.base + offsets[0]);
#pragma unroll
    for (int row = 0; row < kSlots / kRunItems; ++row) {
      Offset run[kRunItems];
      Offset mine = 0;
#pragma unroll
      for (int k = 0; k < kRunItems; ++k) {
        run[k] = mine;
        mine += static_cast<Offset>(staged_[row * kRunItems + k]);
      }
      const Offset inclusive = warp_inclusive_sum(mine);
      store_runs(to + row * kRowItems, lesser(valid - row * kRowItems, kRowItems), run,
                 before + inclusive - mine);
      before += __shfl_sync(kFullMask, inclusive, kWarpSize - 1);
    }
  }

 private:
  __device__ static int64_t first_of(uint32_t tile) {
    return (int64_t{tile} * kWarps + warp_index()) * kPartItems;
  }
  __device__ static int items_in(uint32_t tile, int64_t items) {
    return static_cast<int>(
        greater<int64_t>(lesser<int64_t>(items - first_of(tile), kPartItems), 0));
  }

  const OffsetsParams& params_;
  const GridScan& scan_;
  int64_t items_;
  uint32_t loaded_tile_ = 0;
  uint32_t staged_tile_ = 0;
  Bits loaded_[kSlots];
  Bits staged_[kSlots] = {};
};

template <class Bits, class Offset>
__global__ void __launch_bounds__(kThreads, tuning::Offsets::kBlocks)
    offsets_kernel(const __grid_constant__ OffsetsParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  const InputStatus status = read_lengths(job);
  OffsetsWorker<Bits, Offset> worker(params, scan, status.items);
  run_pipelined<kWarps>(scan, divide_up<uint64_t>(status.items, kSlotsOf<Bits> * kThreads),
                        Order::kInput, worker);
  const auto result = scan.finish();
  if (!result.is_last) return;

  const Numbers& numbers = params.expansion.offsets;
  const int64_t total = result.totals[0];
  if (lane_index() == 0 && status.fault == 0 && status.items < job.args[numbers.operand].capacity)
    store_integer(params.offsets, status.items, static_cast<uint64_t>(numbers.base) + total);
  const FaultCode code = result.code != 0
                             ? result.code
                             : Segments(params.expansion, status.items, 0).check_sum(0, total);
  end_launch(job, status.fault, code, total, status.items + 1);
}

template <class Bits>
void launch_for_counts(const Launch& launch, const Expansion& expansion) {
  const Job& job = launch.job;
  const Array& offsets = job.operands[expansion.offsets.operand].array;
  const KernelShape kernel = shape_of(
      offsets.item_bytes == 4 ? offsets_kernel<Bits, uint32_t> : offsets_kernel<Bits, uint64_t>,
      kThreads);
  const int64_t tiles = divide_up<int64_t>(job.bound, kSlotsOf<Bits> * kThreads);
  launch.device.launch(kernel, lesser<int64_t>(tiles, launch.device.resident_blocks(kernel)),
                       OffsetsParams{job_params(launch, tiles), expansion,
                                     job.operands[expansion.counts].array, offsets});
}

}  // namespace

bool has_wide_offsets(const Launch& launch, const Expansion& expansion) {
  const Job& job = launch.job;
  return expansion.kind == ExpandKind::kNothing && expansion.offsets.operand != kNoOperand &&
         job.operands[expansion.counts].array.item_bytes >= 4 &&
         job.operands[expansion.offsets.operand].array.item_bytes >= 4;
}

void launch_wide_offsets(const Launch& launch, const Expansion& expansion) {
  const bool has_long_counts = launch.job.operands[expansion.counts].array.item_bytes == 8;
  (has_long_counts ? launch_for_counts<uint64_t> : launch_for_counts<uint32_t>)(launch, expansion);
}

}  // namespace gpuemit::gpu
