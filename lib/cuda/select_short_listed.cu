// Compaction of short columns of any kind, or into indices: a warp lists what it keeps, and
// gathers.
#include <algorithm>

#include "cuda/copy_items.cuh"
#include "cuda/item_test.cuh"
#include "cuda/one_tile_each.cuh"
#include "cuda/prefetching.cuh"
#include "cuda/stores.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kWarps = 8;
constexpr int kBlocksTogether = 4;
constexpr int kMostWarpItems = 1024;
constexpr int kMostListedColumns = 8;

struct Parameters {
  Array tested;
  Term term;
  int warp_items;
  int32_t indices;
  uint64_t base;
  Frame frame;
};

struct Lists {
  // Of each column's output, or else of the indices.
  __device__ void find_starts(const Parameters& with) {
    const Frame& frame = with.frame;
    const int lane = lane_index();
    if (lane < frame.columns.size())
      starts[lane] = start_of(frame.accounts[frame.columns[lane].output]);
    if (lane == 0 && with.indices != kNoOperand) starts[0] = start_of(frame.accounts[with.indices]);
  }

  int64_t starts[kMostListedColumns];
  uint16_t positions[kWarps][kMostWarpItems];
};

class Gatherer {
 public:
  __device__ Gatherer(const Parameters& with, int64_t items, Lists& lists)
      : with_(with),
        starts_(lists.starts),
        positions_(lists.positions[warp_index()]),
        all_items_(items) {}

  __device__ void load(uint32_t tile) {
    first_ = (int64_t{tile} * kWarps + warp_index()) * with_.warp_items;
    items_ = static_cast<int>(lesser<int64_t>(all_items_ - first_, with_.warp_items));
  }

  __device__ uint32_t count(int) {
    constexpr int kBatch = 8;
    with_item_test(with_.tested, with_.term, [&](auto keeps) {
      for (int begin = 0; begin < items_; begin += kBatch * kLanes) {
        const auto position = [begin](int k) { return begin + k * kLanes + lane_index(); };
        bool kept[kBatch];
#pragma unroll
        for (int k = 0; k < kBatch; ++k) kept[k] = keeps(first_ + lesser(position(k), items_ - 1));
#pragma unroll
        for (int k = 0; k < kBatch; ++k) list(position(k), kept[k] && position(k) < items_);
      }
    });
    return count_;
  }

  __device__ void stage() const {
    if (count_ == 0 || lane_index() >= with_.frame.columns.size()) return;
    const Array input = input_of(lane_index());
    if (!is_worth_prefetching(count_, items_, lesser(input.item_bytes, 8))) return;
    const auto* bytes = reinterpret_cast<const uint8_t*>(input.data) + first_ * input.item_bytes;
    prefetch(bytes, items_ * input.item_bytes, {bytes, bytes + items_ * input.item_bytes});
  }

  __device__ void store(const uint64_t* offsets) const {
    if (count_ == 0) return;
    const Frame& frame = with_.frame;
    if (with_.indices != kNoOperand)
      return store_indices(Target(frame, with_.indices, starts_[0], offsets[0]));
    for (int index = 0; index < frame.columns.size(); ++index) {
      const Target to(frame, frame.columns[index].output, starts_[index], offsets[0]);
      gather_items<16>(to, input_of(index), to.fitting(count_), lane_index(), kLanes,
                       frame.byte_locks, [&](int i) { return first_ + positions_[i]; });
    }
  }

 private:
  __device__ Array input_of(int column) const {
    return with_.frame.operands[with_.frame.columns[column].input].array;
  }

  __device__ void list(int position, bool is_kept) {
    const uint32_t lanes = __ballot_sync(kAllLanes, is_kept);
    if (is_kept) positions_[count_ + __popc(lanes & first_bits(lane_index()))] = position;
    count_ += __popc(lanes);
  }

  __device__ void store_indices(const Target& to) const {
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      store_in_batches<8>(
          reinterpret_cast<T*>(to.address()), to.fitting(count_), lane_index(), kLanes,
          [&](int i) { return static_cast<T>(with_.base + first_ + positions_[i]); });
    });
  }

  const Parameters& with_;
  const int64_t* starts_;
  uint16_t* positions_;
  int64_t all_items_;
  int64_t first_ = 0;
  int items_ = 0;  // Negative past the end.
  int count_ = 0;
};

__global__ void __launch_bounds__(kWarps* kLanes, kBlocksTogether)
    short_listed_kernel(const __grid_constant__ Parameters with) {
  __shared__ Lists lists;
  run_one_tile_each<kWarps>(
      with.frame, /*in_place=*/false, [&] { lists.find_starts(with); },
      [&](int64_t items) { return Gatherer(with, items, lists); });
}

}  // namespace

bool select_short_listed(const Launch& launch, const Selection& selection) {
  constexpr int64_t kMostRowBytes = 256;  // A warp has 32 rows at least.
  constexpr int64_t kMostBytes = 64 << 20;
  const Job& job = launch.job;
  int64_t row_bytes = 0;
  for (const ColumnPair& column : job.columns)
    row_bytes += job.operands[column.input].array.item_bytes;
  if (selection.in_place || selection.rejected != kNoOperand ||
      !selection.all_indices_fit(job.bound) || !has_item_test(job) ||
      job.columns.size() > kMostListedColumns || row_bytes > kMostRowBytes ||
      job.bound * row_bytes > kMostBytes ||
      std::ranges::any_of(job.operands, &Operand::across_link)) {
    return false;
  }
  const KernelShape kernel = shape_of(short_listed_kernel, kWarps * kLanes);
  const int64_t warps = int64_t{launch.device.resident_blocks(kernel)} * kWarps;
  // Blocks with less to do would only lengthen the prefix step.
  const int64_t least_items = 1024 / greater<int64_t>(row_bytes, 4);
  const int64_t warp_items = round_up<int64_t>(greater(job.bound / warps + 1, least_items), kLanes);
  if (warp_items > kMostWarpItems) return false;

  const int64_t tiles = greater<int64_t>(divide_up(job.bound, kWarps * warp_items), 1);
  const Term& term = job.terms[0];
  launch.device.launch(kernel, tiles,
                       Parameters{job.operands[term.left].array, term, static_cast<int>(warp_items),
                                  selection.indices, static_cast<uint64_t>(selection.base),
                                  frame_of(launch, tiles)});
  return true;
}

}  // namespace gpuemit::gpu
