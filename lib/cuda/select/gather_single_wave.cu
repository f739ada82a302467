// Compaction of short columns of any kind, or into indices: a warp lists what it keeps, and
// gathers.
#include "cuda/common/copy_items.cuh"
#include "cuda/common/prefetching.cuh"
#include "cuda/common/single_wave.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/predicate/item_test.cuh"
#include "cuda/select/kernels.hpp"

namespace gpuemit::gpu {
namespace {

using tuning::Gather;
constexpr int kWarps = Gather::kWarps;

template <class Common>
struct GatherParams {
  int warp_items;
  int group_columns;
  uint32_t group_tiles;
  int32_t indices;
  uint64_t base;
  Common job;  // Its terms are all in the parameters.
  Array tested[Gather::kMaxTerms];
};

struct Lists {
  int64_t starts[Gather::kGroupColumns];  // Of each column's output, or else of the indices.
  uint16_t positions[kWarps][Gather::kMaxWarpItems];
};

// A block takes one tile of one group of columns.
template <class Common>
class Gatherer {
 public:
  __device__ Gatherer(const GatherParams<Common>& params, int64_t items, Lists& lists)
      : params_(params),
        starts_(lists.starts),
        positions_(lists.positions[warp_index()]),
        all_items_(items) {}

  __device__ void load(uint32_t tile) {
    const Common& job = params_.job;
    first_ = (int64_t{tile % params_.group_tiles} * kWarps + warp_index()) * params_.warp_items;
    items_ = static_cast<int>(
        greater<int64_t>(lesser<int64_t>(all_items_ - first_, params_.warp_items), 0));
    first_column_ = static_cast<int>(tile / params_.group_tiles) * params_.group_columns;
    columns_ = lesser(job.columns.size() - first_column_, params_.group_columns);
    const int lane = lane_index();
    if (lane > 0 && lane < job.terms.size()) prefetch_part(params_.tested[lane]);
    if (warp_index() != kWarps - 1) return;
    if (lane < columns_) starts_[lane] = start_of(job.args[column_at(lane).output]);
    if (lane == 0 && params_.indices != kNoOperand)
      starts_[0] = start_of(job.args[params_.indices]);
  }

  __device__ uint32_t count(int) {
    static_assert(Gather::kMaxWarpItems <= 32 * kWarpSize && Gather::kMaxTerms <= 4);
    uint32_t top = 0;  // The stack of results, which so few terms make three deep at most.
    uint32_t second = 0;
    uint32_t third = 0;
    for (int index = 0; index < params_.job.terms.size(); ++index) {
      const Term& term = params_.job.terms.items[index];
      third = second;
      second = top;
      top = test(params_.tested[index], term);
      for (int join = 0; join < term.joins; ++join) {
        top = (term.or_joins >> join & 1) != 0 ? top | second : top & second;
        second = third;
      }
    }
#pragma unroll 4
    for (int begin = 0; begin < items_; begin += kWarpSize, top >>= 1) {
      list(begin + lane_index(), (top & 1) != 0 && begin + lane_index() < items_);
    }
    return count_;
  }

  __device__ void stage() const {
    if (count_ == 0 || lane_index() >= columns_) return;
    const Array input = input_of(lane_index()).array;
    if (input.is_bits() || is_worth_prefetching(count_, items_, lesser(input.item_bytes, 8)))
      prefetch_part(input);
  }

  __device__ void store(const uint64_t* offsets) const {
    if (count_ == 0) return;
    const Common& job = params_.job;
    if (params_.indices != kNoOperand)
      return store_indices(Target(job, params_.indices, starts_[0], offsets[0]));
    for (int index = 0; index < columns_; ++index) {
      const Target to(job, column_at(index).output, starts_[index], offsets[0]);
      const Operand input = input_of(index);
      if (input.array.is_bits()) {
        store_bit_column(to, input.array);
      } else {
        gather_items<16>(to, input, to.fitting(count_), lane_index(), kWarpSize, job.byte_locks,
                         [&](int i) { return first_ + positions_[i]; });
      }
    }
  }

 private:
  __device__ ColumnPair column_at(int index) const {
    return params_.job.columns[first_column_ + index];
  }
  __device__ Operand input_of(int index) const {
    return params_.job.operands[column_at(index).input];
  }

  __device__ void prefetch_part(const Array& array) const {
    if (array.stride != array.item_bytes) return;
    const auto* bytes = reinterpret_cast<const uint8_t*>(array.data) +
                        (array.is_bits() ? first_ / 8 : first_ * array.item_bytes);
    const int size = array.is_bits() ? items_ / 8 : items_ * array.item_bytes;
    prefetch(bytes, size, {bytes, bytes + size});
  }

  // Bit k is the term's result for this lane's k-th item.
  __device__ uint32_t test(const Array& tested, const Term& term) const {
    constexpr int kBatch = 8;
    uint32_t results = 0;
    with_item_test(tested, term, [&](auto keeps) {
      for (int slot = 0; slot * kWarpSize < items_; slot += kBatch) {
        uint32_t batch = 0;
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          batch |=
              uint32_t{keeps(first_ + lesser((slot + k) * kWarpSize + lane_index(), items_ - 1))}
              << k;
        }
        results |= batch << slot;
      }
    });
    return results;
  }

  __device__ void list(int position, bool is_kept) {
    const uint32_t lanes = __ballot_sync(kFullMask, is_kept);
    if (is_kept) positions_[count_ + __popc(lanes & first_bits(lane_index()))] = position;
    count_ += __popc(lanes);
  }

  // A lane holds a word of the warp's part, so the column costs one wait for memory.
  __device__ void store_bit_column(const Target& to, const Array& from) const {
    const int lane = lane_index();
    const int left = items_ - 32 * lane;
    const uint32_t own = left > 0 ? load_bits(from, first_ + 32 * lane, lesser(left, 32)) : 0;
    const BitWriter writer(to, to.fitting(count_), params_.job.byte_locks);
    for (int first = 0; first < writer.words(); first += kWarpSize) {
      const int words = lesser(writer.words() - first, kWarpSize);
      uint32_t packed = 0;
      for (int k = 0; k < words; ++k) {
        const int position =
            positions_[greater(lesser(writer.item_of(first + k) + lane, count_ - 1), 0)];
        const uint32_t word = __ballot_sync(
            kFullMask, __shfl_sync(kFullMask, own, position >> 5) >> (position & 31) & 1);
        if (lane == k) packed = word;
      }
      if (lane < words) writer.store(first + lane, packed);
    }
  }

  __device__ void store_indices(const Target& to) const {
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      store_in_batches<8>(
          reinterpret_cast<T*>(to.address()), to.fitting(count_), lane_index(), kWarpSize,
          [&](int i) { return static_cast<T>(params_.base + first_ + positions_[i]); });
    });
  }

  const GatherParams<Common>& params_;
  int64_t* starts_;
  uint16_t* positions_;
  int64_t all_items_;
  int64_t first_ = 0;
  int items_ = 0;
  int first_column_ = 0;
  int columns_ = 0;
  int count_ = 0;
};

template <class Common>
__global__ void __launch_bounds__(kWarps* kWarpSize, Gather::kBlocks)
    gather_single_wave_kernel(const __grid_constant__ GatherParams<Common> params) {
  __shared__ Lists lists;
  run_single_wave<kWarps>(
      params.job, /*in_place=*/false, [] {},
      [&](int64_t items) { return Gatherer<Common>(params, items, lists); }, params.group_tiles);
}

template <class Common>
void launch_with(const Launch& launch, const Selection& selection, const SelectPlan& plan) {
  const Job& job = launch.job;
  const int64_t tiles =
      greater<int64_t>(divide_up<int64_t>(job.bound, kWarps * plan.warp_items), 1);
  const int64_t blocks =
      tiles * greater<int64_t>(divide_up<int64_t>(std::ssize(job.columns), plan.group_columns), 1);
  GatherParams<Common> params{plan.warp_items,
                              plan.group_columns,
                              static_cast<uint32_t>(tiles),
                              selection.indices,
                              static_cast<uint64_t>(selection.base),
                              job_params<Common>(launch, blocks),
                              {}};
  for (size_t i = 0; i < job.terms.size(); ++i)
    params.tested[i] = job.operands[job.terms[i].left].array;
  launch.device.launch(shape_of(gather_single_wave_kernel<Common>, kWarps * kWarpSize), blocks,
                       params);
}

}  // namespace

void launch_gather_single_wave(const Launch& launch, const Selection& selection,
                               const SelectPlan& plan) {
  static_assert(Gather::kMaxTerms * sizeof(Term) <= sizeof JobParams{}.terms.items);
  (NarrowJobParams::holds(launch.job) ? launch_with<NarrowJobParams>
                                      : launch_with<JobParams>)(launch, selection, plan);
}

}  // namespace gpuemit::gpu
