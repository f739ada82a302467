// The launch of a pass that moves rows. A block ranks a tile's rows by ballots, and then sends
// each lane through shared memory in the order of their digits, so that its stores come in runs.
#include "cuda/common/bad_index.cuh"
#include "cuda/common/listed_items.cuh"
#include "cuda/split/pass.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kStageBytes = tuning::Split::kStageBytes;

// A block's shared memory. A row's slot is its place in the tile, once that is sorted. Dropped rows
// have one more digit, and slots past the tile's end.
template <int kTileRows>
struct Memory {
  static int bytes_for(int bins) {
    return sizeof(Memory) + 16 * bins + 2 * kSplitWarps * (bins + 2);
  }

  struct Bin {
    int64_t shift;  // From a slot of this tile to its place in the output.
    int64_t next;   // The place of its first row in the next tile.
  };

  __device__ Bin* bins() { return reinterpret_cast<Bin*>(this + 1); }
  // By warp and digit, two digits to a word.
  __device__ uint32_t* counts(int bins) { return reinterpret_cast<uint32_t*>(this->bins() + bins); }

  uint4 stage[lesser(kStageBytes, 8 * kTileRows) / kVectorBytes];
  uint16_t digits[kTileRows];
};

// The same value, which the compiler must now keep as it is, and not work out again from its parts.
template <class T>
__device__ T settled(T value) {
  if constexpr (sizeof(T) == 8) {
    asm volatile("mov.b64 %0, %0;" : "+l"(value));
  } else {
    asm volatile("mov.b32 %0, %0;" : "+r"(value));
  }
  return value;
}

__device__ uint32_t warp_or(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kFullMask, value);
#else
  for (int step = 1; step < kWarpSize; step *= 2) value |= __shfl_xor_sync(kFullMask, value, step);
  return value;
#endif
}

// The lanes whose digits agree with this one's in their low bits.
template <int kBits>
__device__ uint32_t lanes_alike(uint32_t digit) {
  uint32_t alike = kFullMask;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit) {
#if __CUDA_ARCH__ >= 800
    uint32_t lanes;
    asm volatile(
        "{ .reg .pred is_set;"
        "  and.b32 %0, %1, %2; setp.ne.u32 is_set, %0, 0;"
        "  vote.sync.ballot.b32 %0, is_set, -1;"
        "  @!is_set not.b32 %0, %0; }"
        : "=r"(lanes)
        : "r"(digit), "r"(1 << bit));
#else
    // Longer, but with the form above, ptxas runs out of predicates when it targets a later card.
    const int own = static_cast<int>(digit << (31 - bit)) >> 31;
    const uint32_t lanes = ~(__ballot_sync(kFullMask, own != 0) ^ own);
#endif
    alike &= lanes;
  }
  return alike;
}

// A thread has kEach rows of the tile, and two of the bins.
template <int kEach>
class TileSplitter {
 public:
  static constexpr int kTileRows = kEach * kSplitThreads;
  using Word = std::conditional_t<kTileRows * 8 <= kStageBytes, uint64_t, uint32_t>;

  __device__ TileSplitter(const Pass& pass, uint4* shared)
      : pass_(pass), memory_(in_shared(*reinterpret_cast<Memory<kTileRows>*>(shared))) {}

  // Finds where this chunk's rows of each bin go. Returns how many rows the pass keeps.
  __device__ int64_t begin() {
    __shared__ uint64_t sums[kSplitWarps];
    uint64_t all[2] = {};
    uint64_t before[2] = {};
    const int group = blockIdx.x / kGroupChunks;
    const int pairs = pass_.bins() / 2;
    if (has_bins()) {
#pragma unroll 6
      for (int other = 0; other * kGroupChunks < pass_.chunks; ++other) {
        const ulonglong2 counts =
            reinterpret_cast<const ulonglong2*>(pass_.group_counts)[other * pairs + thread_index()];
        all[0] += counts.x;
        all[1] += counts.y;
        before[0] += other < group ? counts.x : 0;
        before[1] += other < group ? counts.y : 0;
      }
#pragma unroll
      for (int k = 0; k < kGroupChunks - 1; ++k) {
        const int chunk = group * kGroupChunks + k;
        const uint2 counts =
            chunk < blockIdx.x
                ? reinterpret_cast<const uint2*>(pass_.chunk_counts)[chunk * pairs + thread_index()]
                : uint2{};
        before[0] += counts.x;
        before[1] += counts.y;
      }
    }
    const PrefixAndTotal<uint64_t> sum = block_exclusive_sum<kSplitWarps>(all[0] + all[1], sums);
    if (has_bins()) {
      memory_.bins()[2 * thread_index()].next = sum.before + before[0];
      memory_.bins()[2 * thread_index() + 1].next = sum.before + all[0] + before[1];
    }
    if (pass_.writes_offsets && blockIdx.x == pass_.chunks) {
      const Target to(pass_.job, pass_.split.offsets.operand, 0);
      const auto store = [&](int64_t part, uint64_t offset) {
        if (part < to.fitting(pass_.split.parts + 1))
          store_integer(to.array, part, offset + pass_.split.base);
      };
      store(2 * thread_index(), sum.before);
      store(2 * thread_index() + 1, sum.before + all[0]);
      if (thread_index() == 0) store(2 * kSplitThreads, sum.total);
    }
    return static_cast<int64_t>(sum.total);
  }

  // `left` rows of the chunk begin at `first`. Unless `is_plain`, each
  // place is worked out in 64 bits, and checked against the room.
  __device__ void move_tile(int64_t first, int left, bool is_plain) {
    first_ = first;
    left_ = left;
    rank();
    Word words[kEach];
    load(words, 0, pass_.bins() << 16);
    sort();
    const bool is_dense = kept_ * tuning::Split::kSparseOneIn > lesser(left, kTileRows);
    const int staged = is_plain && is_dense ? pass_.staged_lanes : 0;
    if (thread_index() == kSplitThreads - 1) {
      prefetch_tile(pass_.parts, kTileRows);
      if (staged > 0) prefetch_lane(1);
    }
    for (int lane = 0; lane < staged; ++lane) {
      if (lane > 0) __syncthreads();
      stage(words, pass_.lanes[lane].from.item_bytes);
      if (lane + 1 < staged) {
        load(words, lane + 1, kTileRows);
        if (thread_index() == kSplitThreads - 1) prefetch_lane(lane + 2);
      }
      __syncthreads();
      store(pass_.lanes[lane]);
    }
    if (staged < pass_.lane_count) move_listed_lanes(staged, is_dense);
  }

  // The first tile's keys are on their way while the counts are added up.
  __device__ void prefetch_first(int64_t first, int left) {
    first_ = first;
    left_ = left;
    if (thread_index() == kSplitThreads - 1) prefetch_tile(pass_.parts, 0);
  }

 private:
  __device__ bool has_bins() const { return 2 * thread_index() < pass_.bins(); }
  __device__ static int first_row() { return warp_index() * kEach * kWarpSize + lane_index(); }
  __device__ int count_words() const { return pass_.bins() / 2 + 1; }
  __device__ uint16_t* own_counts() const {
    return &in_shared(
        *reinterpret_cast<uint16_t*>(memory_.counts(pass_.bins()) + warp_index() * count_words()));
  }

  template <class Body>
  __device__ static void with_word(int bytes, Body body) {
    if (sizeof(Word) == 8 && bytes == 8) return body(Word{});
    if (bytes == 4) return body(uint32_t{});
    if (bytes == 2) return body(uint16_t{});
    body(uint8_t{});
  }

  __device__ void prefetch_tile(const Array& array, int skipped) const {
    if (array.data == nullptr || left_ <= skipped) return;
    const auto* bytes =
        reinterpret_cast<const uint8_t*>(array.data) + (first_ + skipped) * array.item_bytes;
    const int size = lesser(left_ - skipped, kTileRows) * array.item_bytes;
    prefetch(bytes, size, {bytes, bytes + size});
  }

  // The lane after the last is the next tile's first.
  __device__ void prefetch_lane(int lane) const {
    const bool wraps = lane == pass_.staged_lanes;
    prefetch_tile(pass_.lanes[wraps ? 0 : lane].from, wraps ? kTileRows : 0);
  }

  // Leaves each row's digit in `rows_`.
  __device__ void load_digits() {
    const uint32_t dropped = pass_.bins();
    const auto no_part = static_cast<uint32_t>(pass_.keys.parts);
    with_part(pass_.parts, [&](auto zero) {
      const auto* parts =
          settled(reinterpret_cast<const decltype(zero)*>(pass_.parts.data) + first_ + first_row());
      __builtin_assume(__isGlobal(parts));
      if (left_ >= kTileRows) {
#pragma unroll
        for (int j = 0; j < kEach; ++j) rows_[j] = parts[j * kWarpSize];
      } else {
        const int left = left_ - first_row();
#pragma unroll
        for (int j = 0; j < kEach; ++j)
          rows_[j] = j * kWarpSize < left ? parts[j * kWarpSize] : no_part;
      }
    });
    if (left_ >= kTileRows && !(pass_.is_first && pass_.keys.drops_outside)) {
      if (no_part <= dropped && pass_.shift == 0) return;
#pragma unroll
      for (uint32_t& row : rows_) row = row >> pass_.shift & (dropped - 1);
      return;
    }
#pragma unroll
    for (uint32_t& row : rows_) row = row == no_part ? dropped : row >> pass_.shift & (dropped - 1);
  }

  // Leaves each row's digit in `rows_`, above its rank among the warp's rows with that digit.
  __device__ void rank() {
    load_digits();
    uint16_t* counts = own_counts();
    for (int pair = lane_index(); pair < count_words(); pair += kWarpSize)
      reinterpret_cast<uint32_t*>(counts)[pair] = 0;
    uint32_t any = 0;
    uint32_t all = kFullMask;
#pragma unroll
    for (const uint32_t row : rows_) {
      any |= row;
      all &= row;
    }
    // Keys that are nearly sorted share their high bits, which then need no ballot.
    const uint32_t seen = warp_or(any | ~all << 16);
    has_dropped_ = (seen & pass_.bins()) != 0;
    __syncwarp();
    rank_by<2, 3, 5, 6, 7, 8, tuning::Split::kMaxDigitBits + 1>(seen & seen >> 16, counts);
    counts[pass_.bins()] = kTileRows;
  }

  // Takes the first number of bits that covers those which vary. Ranks count from 1.
  template <int kBits, int... kMore>
  __device__ void rank_by(uint32_t varying, uint16_t* counts) {
    if constexpr (sizeof...(kMore) > 0) {
      if (varying >> kBits != 0) return rank_by<kMore...>(varying, counts);
    }
    const uint32_t up_to_mine = first_bits(lane_index() + 1);
#pragma unroll
    for (uint32_t& row : rows_) {
      const uint32_t alike = lanes_alike<kBits>(row);
      const uint32_t rank = counts[row] + __popc(alike & up_to_mine);
      __syncwarp();
      if (alike <= up_to_mine) counts[row] = static_cast<uint16_t>(rank);
      __syncwarp();
      row = settled(row * 0x10000 + rank);
    }
  }

  // Leaves each row's slot in `rows_`. Two bins share each word that is summed.
  __device__ void sort() {
    __shared__ uint32_t sums[kSplitWarps];
    uint32_t* pairs = memory_.counts(pass_.bins()) + thread_index();
    const auto pair_of = [pairs, step = settled(count_words())](int warp) -> uint32_t& {
      return pairs[warp * step];
    };
    __syncthreads();
    uint32_t totals = 0;
    if (has_bins()) {
#pragma unroll
      for (int warp = 0; warp < kSplitWarps; ++warp) totals += pair_of(warp);
    }
    const uint32_t low = totals & 0xffff;
    const PrefixAndTotal<uint32_t> sum =
        block_exclusive_sum<kSplitWarps>(low + (totals >> 16), sums);
    kept_ = static_cast<int>(sum.total);
    if (has_bins()) {
      const auto advance = [](auto& bin, uint32_t first_slot, uint32_t count) {
        bin = {bin.next - first_slot, bin.next + count};
      };
      advance(memory_.bins()[2 * thread_index()], sum.before, low);
      advance(memory_.bins()[2 * thread_index() + 1], sum.before + low, totals >> 16);
      uint32_t starts = sum.before * 0x10001 + (low << 16);
#pragma unroll
      for (int half = 0; half < kSplitWarps; half += 8) {
        uint32_t counts[8];
#pragma unroll
        for (int k = 0; k < 8; ++k) counts[k] = pair_of(half + k);
#pragma unroll
        for (int k = 0; k < 8; ++k) {
          pair_of(half + k) = starts;
          starts += counts[k];
        }
      }
    }
    __syncthreads();
    const uint16_t* starts = own_counts();
#pragma unroll
    for (int group = 0; group < kEach; group += 4) {
      uint32_t slots[4];
#pragma unroll
      for (int k = 0; k < 4; ++k)
        slots[k] = (rows_[group + k] + starts[rows_[group + k] >> 16] - 1) & 0xffff;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (slots[k] < kTileRows)
          memory_.digits[slots[k]] = static_cast<uint16_t>(rows_[group + k] >> 16);
        rows_[group + k] = settled(slots[k]);
      }
    }
    __syncwarp();
  }

  // Dropped rows are those from `dropped` in `rows_`. They may lie past the end.
  __device__ void load(Word (&words)[kEach], int index, uint32_t dropped) const {
    const Array& lane = pass_.lanes[index].from;
    const int64_t first = first_ + first_row();
    if (index >= pass_.staged_lanes || lane.data == nullptr) {
#pragma unroll
      for (int j = 0; j < kEach; ++j)
        words[j] =
            static_cast<Word>(static_cast<uint64_t>(pass_.first_index) + first + j * kWarpSize);
      return;
    }
    with_word(lane.item_bytes, [&](auto zero) {
      const auto* from = settled(reinterpret_cast<const decltype(zero)*>(lane.data) + first);
      if (has_dropped_) {
#pragma unroll
        for (int j = 0; j < kEach; ++j)
          words[j] = rows_[j] < dropped ? __ldcs(from + j * kWarpSize) : 0;
      } else {
#pragma unroll
        for (int j = 0; j < kEach; ++j) words[j] = __ldcs(from + j * kWarpSize);
      }
    });
  }

  template <class Visit>
  __device__ void for_each_kept(Visit visit) const {
    if (has_dropped_) {
#pragma unroll
      for (int j = 0; j < kEach; ++j) {
        if (rows_[j] < kTileRows) visit(j);
      }
    } else {
#pragma unroll
      for (int j = 0; j < kEach; ++j) visit(j);
    }
  }

  __device__ void stage(const Word (&words)[kEach], int bytes) const {
    with_word(bytes, [&](auto zero) {
      using T = decltype(zero);
      for_each_kept(
          [&](int j) { reinterpret_cast<T*>(memory_.stage)[rows_[j]] = static_cast<T>(words[j]); });
    });
  }

  __device__ void store(const Lane& lane) const {
    with_word(lane.from.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      const int mine = thread_index();
      T* to = settled(reinterpret_cast<T*>(lane.to) + mine);
      __builtin_assume(__isGlobal(to));
      const auto store_one = [&](int skipped) {
        const auto shift =
            static_cast<int32_t>(memory_.bins()[memory_.digits[mine + skipped]].shift);
        (to + shift)[skipped] = reinterpret_cast<const T*>(memory_.stage)[mine + skipped];
      };
      if (kept_ == kTileRows) {
#pragma unroll
        for (int j = 0; j < kEach; ++j) store_one(j * kSplitThreads);
      } else {
#pragma unroll 4
        for (int skipped = 0; mine + skipped < kept_; skipped += kSplitThreads) store_one(skipped);
      }
    });
  }

  // For lanes of any item size: each slot reads its own row. With few rows, each warp takes a lane.
  __device__ void move_listed_lanes(int first_lane, bool is_dense) const {
    auto* sources = reinterpret_cast<uint16_t*>(memory_.stage);
    if (first_lane > 0) __syncthreads();
    for_each_kept(
        [&](int j) { sources[rows_[j]] = static_cast<uint16_t>(first_row() + j * kWarpSize); });
    __syncthreads();
    const int rank = is_dense ? thread_index() : lane_index();
    const int team = is_dense ? kSplitThreads : kWarpSize;
    for (int index = first_lane + (is_dense ? 0 : warp_index()); index < pass_.lane_count;
         index += is_dense ? 1 : kSplitWarps) {
      const Lane& lane = pass_.lanes[index];
      const auto source_of = [&](int slot) { return first_ + sources[slot]; };
      const auto place_of = [&](int slot) {
        const int64_t place = memory_.bins()[memory_.digits[slot]].shift + slot;
        return place < lane.room ? place : kNoPlace;
      };
      Array to = lane.from;
      to.data = lane.to;
      if (lane.from.data != nullptr) {
        __builtin_assume(lane.from.item_bytes != 0);
        move_listed<4>(Target(to, lane.room), lane.from, kept_, rank, team, nullptr, source_of,
                       place_of);
        continue;
      }
      for (int slot = rank; slot < kept_; slot += team) {
        if (place_of(slot) >= 0)
          store_integer(to, place_of(slot),
                        static_cast<uint64_t>(pass_.first_index) + source_of(slot));
      }
    }
  }

  const Pass& pass_;
  Memory<kTileRows>& memory_;
  int64_t first_;
  int left_;
  int kept_;
  bool has_dropped_;  // Of this warp's rows.
  uint32_t rows_[kEach];
};

// For the clerk of a pass's last launch, once the others have read the counts.
__device__ void close_pass(const Pass& pass, uint64_t bad_key, int64_t kept) {
  const JobParams& job = pass.job;
  LaunchHandoff& handoff = *job.handoff;
  const int pairs = divide_up(pass.chunks, kGroupChunks) * pass.bins() / 2;
  for (int i = lane_index(); i < pairs; i += kWarpSize)
    reinterpret_cast<uint4*>(pass.group_counts)[i] = {};
  if (!pass.is_first) return;
  const InputStatus status = read_lengths(job);
  const bool commits = pass.commits();
  FaultCode code = bad_key == 0 ? 0 : Split::kBadKey;
  if (commits) report_bad_index(job, pass.split.keys, bad_key, code);
  if (commits && code == 0) code = pass.split.check_totals(status.items, kept);
  if (lane_index() == 0) {
    handoff.total = handoff.step_rows[0] = code == 0 ? kept : 0;
    handoff.step_rows[1] = pass.is_skipped() ? handoff.total : 0;
    handoff.step_source.counter = status.items;
    handoff.code = status.fault != 0 ? Split::kBadKey : code;
  }
  if (commits) end_launch(job, status.fault, code, kept, pass.split.parts + 1);
}

// The last launch of a pass has a clerk.
template <int kEach>
__global__ void __launch_bounds__(kSplitThreads, tuning::Split::kBlocks)
    move_kernel(const __grid_constant__ Pass pass) {
  extern __shared__ uint4 shared[];
  await_earlier_launch();
  if (pass.is_skipped() && !pass.commits()) return;
  const JobParams& job = pass.job;
  // A bad key was not counted, so its row has no place.
  const bool has_bad_key = pass.is_first && job.handoff->bad_index != 0;
  const Pass::Chunk chunk = pass.chunk_of(has_bad_key ? 0 : pass.rows());
  constexpr int kTileRows = TileSplitter<kEach>::kTileRows;
  // No chunk has 2^31 rows.
  const auto rows_in_chunk = static_cast<int>(greater<int64_t>(chunk.end - chunk.begin, 0));
  TileSplitter<kEach> splitter(pass, shared);
  splitter.prefetch_first(chunk.begin, rows_in_chunk);
  const int64_t total = rows_in_chunk > 0 || blockIdx.x == pass.chunks ? splitter.begin() : 0;
  if (gridDim.x > pass.chunks) {
    const uint64_t bad_key = await_blocks(job, pass.chunks);
    if (blockIdx.x == pass.chunks && warp_index() == 0) return close_pass(pass, bad_key, total);
  }
  const bool is_plain = total <= lesser<int64_t>(pass.room, INT32_MAX);
  int64_t first = chunk.begin;
  for (int left = pass.lane_count > 0 ? rows_in_chunk : 0; left > 0;
       left -= kTileRows, first += kTileRows)
    splitter.move_tile(first, left, is_plain);
}

template <int kEach>
KernelShape shape_with(int bins) {
  return shape_of(move_kernel<kEach>, kSplitThreads,
                  Memory<kEach * kSplitThreads>::bytes_for(bins));
}

}  // namespace

KernelShape mover_for(int tile_rows, int bins) {
  constexpr int kFewest = tuning::Split::kShortestTileRows / kSplitThreads;
  static_assert(4 * kFewest * kSplitThreads * 4 == kStageBytes);
  if (tile_rows == kFewest * kSplitThreads) return shape_with<kFewest>(bins);
  return tile_rows == 2 * kFewest * kSplitThreads ? shape_with<2 * kFewest>(bins)
                                                  : shape_with<4 * kFewest>(bins);
}

}  // namespace gpuemit::gpu
