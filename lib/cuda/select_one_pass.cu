// Compaction of one column that has to be read whole, and is read once: under a comparison on the
// data itself, in place, or into two outputs.
#include "cuda/kept_rows.cuh"

namespace gpuemit::gpu {
namespace {

using namespace one_pass;

struct Parameters {
  Frame frame;
  Order order;
  int32_t rejected;
  const uint32_t* mask;  // In scratch, if the condition is not the comparison.
};

template <class T, class Chooser>
class Filter : public KeptRows<T, Chooser> {
  using Rows = KeptRows<T, Chooser>;
  using Rows::counted_, Rows::item_at, Rows::keep_of, Rows::loaded_, Rows::range_, Rows::rows_;

 public:
  __device__ Filter(const Parameters& with, int64_t items, uint4* shared)
      : Rows(with.frame.operands[with.frame.columns[0].input].array, items,
             Chooser(with.frame, with.mask)),
        with_(with),
        stage_(reinterpret_cast<T*>(shared + warp_index() * kRows * kLanes)) {
    const Target output(with.frame, with.frame.columns[0].output, 0);
    output_ = reinterpret_cast<T*>(output.address());
    room_ = output.room;
  }

  __device__ void stage() {
    staged_ = counted_;
    staged_part_ = loaded_;
    if (partitions()) {
      pack<true>();
    } else if (staged_ != 0) {
      pack<false>();
    }
  }

  __device__ void store(const uint64_t* offsets) const {
    const auto offset = static_cast<int64_t>(offsets[0]);
    store_run(output_ + offset, room_ - offset, 0, staged_);
    if (!partitions()) return;
    // What lies outside the input was staged as rejected, at either end.
    const int64_t first = item_at(staged_part_);
    const auto early = static_cast<int>(greater<int64_t>(-first, 0));
    const auto end =
        static_cast<int>(lesser<int64_t>(item_at(range_.end) - first, kWarpBytes / sizeof(T)));
    const Target rejected(with_.frame, with_.rejected, first + early - offset);
    store_run(reinterpret_cast<T*>(rejected.address()), rejected.room, staged_ + early,
              end - early - staged_);
  }

 private:
  __device__ bool partitions() const { return with_.rejected != kNoOperand; }
  // Several rows' counts share one scan, each in a field of its own.
  template <bool kWithRejected>
  __device__ void pack() {
    constexpr int kField = sizeof(T) < 4 ? 16 : 8;
    constexpr int kTogether = 32 / kField;
    int before = 0;
#pragma unroll
    for (int first = 0; first < kRows; first += kTogether) {
      uint32_t mine = 0;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) mine |= __popc(keep_of(first + k)) << (k * kField);
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kAllLanes, inclusive, kLanes - 1);
      if (!kWithRejected && totals == 0) continue;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        const auto field = [k](uint32_t fields) {
          return fields >> (k * kField) & ((1U << kField) - 1);
        };
        const int row = first + k;
        const int rank = before + field(inclusive - mine);
        store_kept(stage_ + rank, rows_[row], keep_of(row));
        if (kWithRejected) {
          store_kept(stage_ + staged_ + (row * kLanes + lane_index()) * kPerVector<T> - rank,
                     rows_[row], ~keep_of(row));
        }
        before += field(totals);
      }
    }
  }

  __device__ void store_run(T* to, int64_t room, int first, int count) const {
    if (count <= 0 || room <= 0) return;
    move_bytes<2, int>(to, stage_ + first,
                       static_cast<int>(lesser<int64_t>(count, room) * sizeof(T)), lane_index(),
                       kLanes);
  }

  const Parameters& with_;
  T* stage_;
  T* output_;
  int64_t room_;
  const uint8_t* staged_part_ = nullptr;
  int staged_ = 0;
};

template <class T, class Chooser>
__global__ void __launch_bounds__(kWarps* kLanes, 2)
    one_pass_kernel(const __grid_constant__ Parameters with) {
  extern __shared__ uint4 stages[];
  const TileChain chain(with.frame.chain);
  const Opening opening = open(with.frame);
  Filter<T, Chooser> filter(with, opening.items, stages);
  run_one_tile_late<kWarps>(chain, filter.tiles(), with.order, filter);
  if (const auto ending = chain.finish(); ending.is_last) {
    close(with.frame, 0, ending.totals[0], opening.items - ending.totals[0]);
  }
}

bool compares_its_data(const Job& job, const Array& input) {
  const Term& term = job.terms[0];
  if (job.terms.size() != 1 || (term.test != Test::kRange && !term.with_previous)) return false;
  const Array& tested = job.operands[term.left].array;
  return tested.data == input.data && tested.item_bytes == input.item_bytes &&
         tested.stride == input.stride;
}

}  // namespace

bool select_in_one_pass(const Launch& launch, const Selection& selection) {
  // Below this, a second launch to make a mask costs more than it saves.
  constexpr int64_t kLeastBytesForMask = 4 << 20;
  const Job& job = launch.job;
  if (job.columns.size() != 1) return false;
  const Array& input = job.operands[job.columns[0].input].array;
  const int item_bytes = input.item_bytes;
  if (!is_one_word(input)) return false;
  const bool compares = compares_its_data(job, input);
  const bool reads_all = selection.in_place || selection.rejected != kNoOperand;
  if (!compares &&
      !(reads_all && skew_of(input.data) == 0 && job.bound * item_bytes >= kLeastBytesForMask)) {
    return false;
  }
  KernelShape kernel{};
  with_scalar_bits(item_bytes, [&](auto zero) {
    using T = decltype(zero);
    auto* function = job.terms[0].with_previous ? one_pass_kernel<T, ByChange<T>>
                                                : one_pass_kernel<T, ByComparison<T>>;
    kernel =
        shape_of(compares ? function : one_pass_kernel<T, ByMask<T>>, kWarps * kLanes, kTileBytes);
  });
  const int resident = launch.device.resident_blocks(kernel);
  if (resident == 0) return false;

  const void* mask =
      compares ? nullptr : with_mask_in_scratch(launch).job.operands.back().array.data;
  const int64_t tiles = most_tiles(job.bound * item_bytes);
  const Order ordered = selection.in_place ? Order::kInPlace : Order::kInput;
  launch.device.launch(
      kernel, lesser<int64_t>(tiles, resident),
      Parameters{frame_of(launch, tiles), selection.unordered ? Order::kAny : ordered,
                 selection.rejected, static_cast<const uint32_t*>(mask)});
  return true;
}

}  // namespace gpuemit::gpu
