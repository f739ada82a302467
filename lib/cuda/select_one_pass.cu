// Compaction by a comparison on the data itself, which is read once.
#include "cuda/frame.cuh"
#include "cuda/range_test.cuh"

namespace gpuemit::gpu {
namespace {

struct Parameters {
  Frame frame;
  Order order;
  bool early;
};

// One warp's part of each tile. Tiles lie on the input's 16-byte grid, so the first may begin early.
template <class T, int kRows, int kWarps>
class Filter {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = 1;
  static constexpr int kWarpBytes = kRows * kRowBytes;
  static constexpr int kTileBytes = kWarps * kWarpBytes;

  __device__ Filter(const Frame& frame, int64_t items, uint4* shared)
      : test_(frame.terms.items[0]),
        flip_(frame.terms.items[0].negated ? (1U << kPerVector<T>) - 1 : 0),
        stage_(reinterpret_cast<T*>(shared + warp_index() * kRows * kLanes)) {
    const ColumnPair column = frame.columns.items[0];
    const auto* input = reinterpret_cast<const uint8_t*>(frame.operands.items[column.input].array.data);
    range_ = {input, input + items * sizeof(T)};
    const Target output(frame, column.output, 0);
    output_ = reinterpret_cast<T*>(output.address());
    room_ = output.room;
  }

  __device__ uint32_t tiles() const {
    return range_.begin == range_.end ? 0 : divide_up<int64_t>(range_.end - origin(), kTileBytes);
  }

  bool ahead;
  __device__ void prefetch(uint32_t tile) const {
    if (ahead && lane_index() == 0) detail::prefetch(part_of(tile), kWarpBytes, range_);
  }

  __device__ void load(uint32_t tile) {
    loaded_ = part_of(tile);
    load_rows(rows_, reinterpret_cast<const uint4*>(loaded_), range_, [](int) { return true; });
  }

  __device__ Count count(int) {
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) keep_[word] = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) keep_[row / kRowsPerWord] |= (test_(rows_[row]) ^ flip_) << shift_of(row);
    if (loaded_ < range_.begin || loaded_ + kWarpBytes > range_.end) drop_outside();
    uint32_t mine = 0;
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) mine += __popc(keep_[word]);
    return counted_ = warp_sum(mine);
  }

  // Several rows' counts share one scan, each in a field of its own.
  __device__ void stage() {
    staged_ = counted_;
    if (staged_ == 0) return;
    constexpr int kField = kPerVector<T> > 4 ? 16 : 8;
    constexpr int kTogether = 32 / kField;
    T* to = stage_;
#pragma unroll
    for (int first = 0; first < kRows; first += kTogether) {
      uint32_t mine = 0;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) mine |= __popc(keep_of(first + k)) << (k * kField);
      const uint32_t inclusive = warp_inclusive_sum(mine);
      const uint32_t totals = __shfl_sync(kAllLanes, inclusive, kLanes - 1);
      if (totals == 0) continue;
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        const auto field = [k](uint32_t fields) { return fields >> (k * kField) & ((1U << kField) - 1); };
        store_kept(to + field(inclusive - mine), rows_[first + k], keep_of(first + k));
        to += field(totals);
      }
    }
  }

  __device__ void store(const uint64_t* offsets) const {
    const uint64_t offset = offsets[0];
    const int64_t stored = lesser<int64_t>(staged_, room_ - static_cast<int64_t>(offset));
    if (stored <= 0) return;
    move_bytes<2, int>(output_ + offset, stage_, static_cast<int>(stored * sizeof(T)), lane_index(), kLanes);
  }

 private:
  static constexpr int kRowsPerWord = 32 / kPerVector<T>;
  static constexpr int kKeepWords = divide_up(kRows, kRowsPerWord);

  __device__ const uint8_t* origin() const { return range_.begin - skew_of(range_.begin); }
  __device__ const uint8_t* part_of(uint32_t tile) const {
    return origin() + int64_t{tile} * kTileBytes + warp_index() * kWarpBytes;
  }
  __device__ static int shift_of(int row) { return row % kRowsPerWord * kPerVector<T>; }
  __device__ uint32_t keep_of(int row) const {
    return keep_[row / kRowsPerWord] >> shift_of(row) & ((1U << kPerVector<T>) - 1);
  }

  __device__ void drop_outside() {
    const auto item_at = [this](const uint8_t* address) {
      const int64_t bytes = lesser<int64_t>(greater<int64_t>(address - loaded_, 0), kWarpBytes);
      return static_cast<int>(bytes / sizeof(T)) - lane_index() * kPerVector<T>;
    };
    const int begin = item_at(range_.begin);
    const int end = item_at(range_.end);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int first = row * kLanes * kPerVector<T>;
      const uint32_t outside = first_bits(begin - first) | ~first_bits(end - first);
      keep_[row / kRowsPerWord] &= ~((outside & first_bits(kPerVector<T>)) << shift_of(row));
    }
  }

  RangeTest<T> test_;
  uint32_t flip_;
  T* stage_;
  ByteRange range_;
  T* output_;
  int64_t room_;
  const uint8_t* loaded_;
  uint4 rows_[kRows];
  uint32_t keep_[kKeepWords];
  uint32_t counted_;
  uint32_t staged_ = 0;
};

template <class T, int kRows, int kWarps, int kBlocks>
__global__ void __launch_bounds__(kWarps* kLanes, kBlocks) one_pass_kernel(const __grid_constant__ Parameters with) {
  extern __shared__ uint4 stages[];
  const TileChain chain(with.frame.chain);
  const Opening opening = open(with.frame);
  Filter<T, kRows, kWarps> filter(with.frame, opening.items, stages);
  filter.ahead = with.early;
  run_one_tile_late<kWarps>(chain, filter.tiles(), with.order, filter);
  if (const auto ending = chain.finish(); ending.is_last) {
    close(with.frame, open(with.frame), 0, ending.totals[0]);
  }
}

template <class T, int kRows, int kWarps, int kBlocks>
KernelShape shape() {
  return shape_of(one_pass_kernel<T, kRows, kWarps, kBlocks>, kWarps * kLanes, Filter<T, kRows, kWarps>::kTileBytes);
}

bool compares_its_data(const Job& job, const Selection& selection) {
  if (job.columns.size() != 1 || job.terms.size() != 1 || selection.rejected != kNoOperand ||
      job.operands.size() > 3 || job.terms[0].test != Test::kRange) {
    return false;
  }
  const Array& input = job.operands[job.columns[0].input].array;
  const Array& tested = job.operands[job.terms[0].left].array;
  return tested.data == input.data && tested.item_bytes == input.item_bytes &&
         tested.stride == input.stride && skew_of(input.data) % input.item_bytes == 0;
}

}  // namespace

bool select_in_one_pass(const Launch& launch, const Selection& selection) {
  const Job& job = launch.job;
  if (!compares_its_data(job, selection) || tune("T_PASS", 0) < 0) return false;
  const int item_bytes = job.terms[0].scalar.bytes;
  KernelShape kernel{};
  with_scalar_bits(item_bytes, [&](auto zero) {
    using T = decltype(zero);
    switch (tune("T_PASS", 0)) {
      case 0: kernel = shape<T, 16, 8, 2>(); break;
      default: kernel = shape<T, 8, 8, 3>();
    }
  });
  const int resident = launch.device.resident_blocks(kernel);
  if (resident == 0) return false;
  const int64_t tiles = divide_up<int64_t>(job.bound * item_bytes + kVectorBytes, kernel.shared_bytes);
  const Order ordered = selection.in_place ? Order::kInPlace : Order::kInput;
  launch.device.launch(kernel, lesser<int64_t>(tiles, resident),
                       Parameters{frame_of(launch, tiles), selection.unordered ? Order::kAny : ordered, tune("T_EARLY", 0) != 0});
  return true;
}

}  // namespace gpuemit::gpu
