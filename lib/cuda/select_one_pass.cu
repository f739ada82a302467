// Compaction of one column that has to be read whole, and is read once: under a comparison on the
// data itself, in place, or into two outputs.
#include "cuda/frame.cuh"
#include "cuda/range_test.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kRows = 16;
constexpr int kWarps = 8;
constexpr int kWarpBytes = kRows * kRowBytes;
constexpr int kTileBytes = kWarps * kWarpBytes;

struct Parameters {
  Frame frame;
  Order order;
  int32_t rejected;
  const uint32_t* mask;  // In scratch, if the condition is not the comparison.
};

// Which items of a warp's rows are kept, by a comparison on them.
template <class T>
class ByComparison {
 public:
  __device__ explicit ByComparison(const Parameters& with)
      : test_(with.frame.terms.items[0]),
        flip_(with.frame.terms.items[0].negated ? (1U << kPerVector<T>)-1 : 0) {}

  __device__ void load(int64_t /*first*/, int64_t /*items*/) {}
  __device__ uint32_t keep(int /*row*/, const uint4& vector) const { return test_(vector) ^ flip_; }

 private:
  RangeTest<T> test_;
  uint32_t flip_;
};

// The same by a mask, for an input that begins on a vector.
template <class T>
class ByMask {
 public:
  __device__ explicit ByMask(const Parameters& with) : mask_(with.mask) {}

  __device__ void load(int64_t first, int64_t items) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      const int64_t word = first / 32 + i * kLanes + lane_index();
      words_[i] = word * 32 < items ? mask_[word] : 0;
    }
  }

  __device__ uint32_t keep(int row, const uint4& /*vector*/) const {
    const int bit = (row * kLanes + lane_index()) * kPerVector<T>;
    return __shfl_sync(kAllLanes, words_[row * kPerVector<T> / kLanes], bit / 32) >> (bit % 32) &
           ((1U << kPerVector<T>)-1);
  }

 private:
  static constexpr int kWords = kRows * kPerVector<T> / 32;

  const uint32_t* mask_;
  uint32_t words_[kWords];
};

// One warp's part of each tile. Tiles lie on the input's 16-byte grid, so the first may begin
// early.
template <class T, class Chooser>
class Filter {
 public:
  using Count = uint32_t;
  static constexpr int kTotals = 1;

  __device__ Filter(const Parameters& with, int64_t items, uint4* shared)
      : with_(with),
        chooser_(with),
        stage_(reinterpret_cast<T*>(shared + warp_index() * kRows * kLanes)) {
    const Frame& frame = with.frame;
    const ColumnPair column = frame.columns[0];
    const auto* input = reinterpret_cast<const uint8_t*>(frame.operands[column.input].array.data);
    range_ = {input, input + items * sizeof(T)};
    const Target output(frame, column.output, 0);
    output_ = reinterpret_cast<T*>(output.address());
    room_ = output.room;
  }

  __device__ uint32_t tiles() const {
    return range_.begin == range_.end ? 0 : divide_up<int64_t>(range_.end - origin(), kTileBytes);
  }

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() == 0) detail::prefetch(part_of(tile), kWarpBytes, range_);
  }

  __device__ void load(uint32_t tile) {
    loaded_ = part_of(tile);
    chooser_.load(item_at(loaded_), item_at(range_.end));
    load_rows(rows_, reinterpret_cast<const uint4*>(loaded_), range_, [](int) { return true; });
  }

  __device__ Count count(int) {
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) keep_[word] = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row)
      keep_[row / kRowsPerWord] |= chooser_.keep(row, rows_[row]) << shift_of(row);
    if (loaded_ < range_.begin || loaded_ + kWarpBytes > range_.end) drop_outside();
    uint32_t mine = 0;
#pragma unroll
    for (int word = 0; word < kKeepWords; ++word) mine += __popc(keep_[word]);
    return counted_ = warp_sum(mine);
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
  static constexpr int kRowsPerWord = 32 / kPerVector<T>;
  static constexpr int kKeepWords = divide_up(kRows, kRowsPerWord);

  __device__ const uint8_t* origin() const { return range_.begin - skew_of(range_.begin); }
  __device__ const uint8_t* part_of(uint32_t tile) const {
    return origin() + int64_t{tile} * kTileBytes + warp_index() * kWarpBytes;
  }
  __device__ static int shift_of(int row) { return row % kRowsPerWord * kPerVector<T>; }
  __device__ uint32_t keep_of(int row) const {
    return keep_[row / kRowsPerWord] >> shift_of(row) & ((1U << kPerVector<T>)-1);
  }

  __device__ bool partitions() const { return with_.rejected != kNoOperand; }
  __device__ int64_t item_at(const uint8_t* address) const {
    return (address - range_.begin) / int{sizeof(T)};
  }

  // Several rows' counts share one scan, each in a field of its own.
  template <bool kWithRejected>
  __device__ void pack() {
    constexpr int kField = kPerVector < T >> 4 ? 16 : 8;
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

  __device__ void drop_outside() {
    const auto place_of = [this](const uint8_t* address) {
      const int64_t bytes = lesser<int64_t>(greater<int64_t>(address - loaded_, 0), kWarpBytes);
      return static_cast<int>(bytes / sizeof(T)) - lane_index() * kPerVector<T>;
    };
    const int begin = place_of(range_.begin);
    const int end = place_of(range_.end);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int first = row * kLanes * kPerVector<T>;
      const uint32_t outside = first_bits(begin - first) | ~first_bits(end - first);
      keep_[row / kRowsPerWord] &= ~((outside & first_bits(kPerVector<T>)) << shift_of(row));
    }
  }

  const Parameters& with_;
  Chooser chooser_;
  T* stage_;
  ByteRange range_;
  T* output_;
  int64_t room_;
  const uint8_t* loaded_;
  const uint8_t* staged_part_ = nullptr;
  uint4 rows_[kRows];
  uint32_t keep_[kKeepWords];
  uint32_t counted_;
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
  if (job.terms.size() != 1 || job.terms[0].test != Test::kRange) return false;
  const Array& tested = job.operands[job.terms[0].left].array;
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
    kernel =
        shape_of(compares ? one_pass_kernel<T, ByComparison<T>> : one_pass_kernel<T, ByMask<T>>,
                 kWarps * kLanes, kTileBytes);
  });
  const int resident = launch.device.resident_blocks(kernel);
  if (resident == 0) return false;

  const void* mask =
      compares ? nullptr : with_mask_in_scratch(launch).job.operands.back().array.data;
  const int64_t tiles = divide_up<int64_t>(job.bound * item_bytes + kVectorBytes, kTileBytes);
  const Order ordered = selection.in_place ? Order::kInPlace : Order::kInput;
  launch.device.launch(
      kernel, lesser<int64_t>(tiles, resident),
      Parameters{frame_of(launch, tiles), selection.unordered ? Order::kAny : ordered,
                 selection.rejected, static_cast<const uint32_t*>(mask)});
  return true;
}

}  // namespace gpuemit::gpu
