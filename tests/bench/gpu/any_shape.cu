#include <bit>

#include "gpu/any_shape.hpp"
#include "gpu/for_each.cuh"

namespace gpuemit::bench {
namespace {

constexpr int kWarps = kThreads / 32;
constexpr uint32_t kTileItems = 32 * kThreads;
// Up to this many tiles, each block sums the counts before its own, which saves the scan's launch.
constexpr uint32_t kMostUnscannedTiles = 2048;
// A thread's loads all come before its stores, so that they overlap.
constexpr int kEach = 4;
// On one multiprocessor. Packing is 7% slower with a block fewer.
#if __CUDA_ARCH__ >= 800
constexpr int kPackBlocks = 6;
#else
constexpr int kPackBlocks = 4;
#endif

template <class Item>
__device__ Item item_of(const std::byte* column, size_t index, size_t step = sizeof(Item)) {
  return __ldg(reinterpret_cast<const Item*>(column + index * step));
}

// Bit k says whether item `index_of(k)` is kept. The kind of test is settled outside the loop.
template <int kCount, class IndexOf>
__device__ uint32_t test_items(const Predicate& predicate, IndexOf index_of) {
  const std::byte* column = predicate.columns[0];
  const auto by = [&](auto load, auto passes) {
    decltype(load(0)) loaded[kCount];
#pragma unroll
    for (int k = 0; k < kCount; ++k) loaded[k] = load(index_of(k));
    uint32_t flags = 0;
#pragma unroll
    for (int k = 0; k < kCount; ++k) flags |= uint32_t{passes(loaded[k])} << k;
    return flags;
  };
  const auto is_set = [](uint32_t flag) { return flag != 0; };
  const auto below = [&](auto zero, const std::byte* items, size_t step) {
    using Item = decltype(zero);
    return by([=](uint32_t i) { return item_of<Item>(items, i, step); },
              [](Item item) { return item < threshold(sizeof(Item)); });
  };
  const auto changes = [&](auto zero) {
    using Item = decltype(zero);
    return by(
        [=](uint32_t i) -> uint32_t {
          return (i == 0) | (item_of<Item>(column, i) ^ item_of<Item>(column, max(i, 1U) - 1));
        },
        is_set);
  };
  const int bytes = predicate.item_bytes;
  switch (predicate.test) {
    case Test::kBits:
      return by(
          [&](uint32_t i) {
            i += predicate.first_bit;
            return item_of<uint32_t>(column, i / 32) >> i % 32 & 1;
          },
          is_set);
    case Test::kBytes:
      return by([=](uint32_t i) { return item_of<uint8_t>(column, i); }, is_set);
    case Test::kWords:
      return by([=](uint32_t i) { return item_of<uint32_t>(column, i); }, is_set);
    case Test::kChanges:
      return bytes == 1 ? changes(uint8_t{}) : changes(uint32_t{});
    case Test::kCompare:
      if (bytes == 1) return below(uint8_t{}, column, 1);
      if (bytes == 2) return below(uint16_t{}, column, 2);
      return bytes == 8 ? below(uint64_t{}, column, 8) : below(uint32_t{}, column, bytes);
    default:
      uint32_t flags = ~0U;
#pragma unroll 1
      for (int term = 0; term < predicate.terms; ++term)
        flags &= below(uint32_t{}, predicate.columns[term], 4);
      return flags;
  }
}

// The bits of a word of marks that stand for items.
__device__ uint32_t bits_within(uint32_t word, uint32_t items) {
  return 32 * word >= items ? 0 : ~0U >> (32 - min(items - 32 * word, 32U));
}

__device__ uint32_t nonzero_bytes(uint4 bytes) {
  const auto four = [](uint32_t word) { return __vsetne4(word, 0) * 0x10204080 >> 28; };
  return four(bytes.x) | four(bytes.y) << 4 | four(bytes.z) << 8 | four(bytes.w) << 12;
}

// Bits and aligned bytes are read by the word. The other tests load each item, and the bound on
// blocks leaves them the registers to overlap those loads.
template <bool kByWords>
__global__ void __launch_bounds__(kThreads, 4)
    mark_kernel(const __grid_constant__ Predicate predicate, uint32_t items, uint32_t* bits,
                uint32_t* counts) {
  __shared__ uint32_t warp_counts[kWarps];
  const uint32_t word = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t first = 32 * (word - lane);
  const std::byte* mask = predicate.columns[0];
  uint32_t marks = 0;
  if (kByWords && predicate.test == Test::kBits) {
    if (32 * word < items) {
      marks = __funnelshift_r(item_of<uint32_t>(mask, word), item_of<uint32_t>(mask, word + 1),
                              predicate.first_bit);
    }
  } else if (kByWords) {
    if (32 * word < items) {
      marks = nonzero_bytes(item_of<uint4>(mask, 2 * word)) |
              nonzero_bytes(item_of<uint4>(mask, 2 * word + 1)) << 16;
    }
  } else {
#pragma unroll 1
    for (uint32_t done = 0; done < 32 && first + 32 * done < items; done += 16) {
      const uint32_t flags = test_items<16>(
          predicate, [&](int k) { return min(first + 32 * (done + k) + lane, items - 1); });
#pragma unroll
      for (int k = 0; k < 16; ++k) {
        const uint32_t row = __ballot_sync(kAllLanes, flags >> k & 1);
        if (lane == done + k) marks = row;
      }
    }
  }
  marks &= bits_within(word, items);
  if (bits != nullptr && 32 * word < items) bits[word] = marks;
  if (counts == nullptr) return;
  const uint32_t count = detail::warp_sum<uint32_t>(__popc(marks));
  if (lane == 0) warp_counts[threadIdx.x / 32] = count;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const uint32_t total = detail::warp_sum(lane < kWarps ? warp_counts[lane] : 0);
  if (lane == 0) counts[blockIdx.x] = total;
}

auto mark_kernel_for(const Predicate& predicate) {
  const bool is_aligned = reinterpret_cast<uintptr_t>(predicate.columns[0]) % sizeof(uint4) == 0;
  return predicate.test == Test::kBits || (predicate.test == Test::kBytes && is_aligned)
             ? mark_kernel<true>
             : mark_kernel<false>;
}

// A warp moves the rows that it has listed, between their own places and `count` packed ones.
// Blocks that differ in z take them in turn.
template <class Word, uint32_t kWords>
__device__ void move_listed(const uint16_t* list, uint32_t count, size_t first_row,
                            size_t first_packed, const Word* from, Word* to, bool unpacks) {
  constexpr int kInFlight = sizeof(Word) == 16 ? 4 : 8;
  const auto own = [&](uint32_t j) { return list[j / kWords] * kWords + j % kWords; };
  const Word* source = from + (unpacks ? first_packed : first_row) * kWords;
  to += (unpacks ? first_row : first_packed) * kWords;
  for (uint32_t next = blockIdx.z * 32 * kInFlight + threadIdx.x % 32; next < count * kWords;
       next += gridDim.z * 32 * kInFlight) {
    Word words[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const uint32_t j = next + 32 * k;
      if (j >= count * kWords) continue;
      if (from != nullptr) {
        words[k] = __ldg(source + (unpacks ? j : own(j)));
      } else if constexpr (std::is_integral_v<Word>) {
        words[k] = first_row + list[j];
      }
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const uint32_t j = next + 32 * k;
      if (j < count * kWords) to[unpacks ? own(j) : j] = words[k];
    }
  }
}

template <class Word, uint32_t kWords, bool kUnpacks>
__global__ void __launch_bounds__(kThreads, kPackBlocks - (kWords * sizeof(Word) < 8 ? 0 : 1))
    pack_kernel(Packer::Marks all, const __grid_constant__ Table from,
                const __grid_constant__ Table to, bool partitions) {
  __shared__ uint16_t lists[kWarps][32 * 32];
  __shared__ uint2 sums[kWarps];
  const uint32_t word = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t warp = threadIdx.x / 32;
  const uint32_t within = bits_within(word, all.items);
  uint32_t marks = within == 0 ? 0 : all.bits[word] & within;
  uint32_t earlier = all.are_scanned && threadIdx.x == 0 ? all.counts[blockIdx.x] : 0;
  for (uint32_t tile = threadIdx.x; !all.are_scanned && tile < blockIdx.x; tile += kThreads)
    earlier += all.counts[tile];
  earlier = detail::warp_sum(earlier);
  uint32_t end = detail::warp_inclusive_sum<uint32_t>(__popc(marks));
  if (lane == 31) sums[warp] = {earlier, end};
  __syncthreads();
  uint32_t first =
      detail::warp_sum(lane < kWarps ? sums[lane].x + (lane < warp ? sums[lane].y : 0) : 0);
  if (all.ranks != nullptr) all.ranks[word] = first + end - __popc(marks);
  if (word == gridDim.x * kThreads - 1) *all.total = first + end;

  const uint32_t first_row = 32 * (word - lane);
#pragma unroll 1
  for (int side = 0; side <= int{partitions}; ++side) {
    if (side == 1) {
      marks = ~marks & within;
      end = detail::warp_inclusive_sum<uint32_t>(__popc(marks));
      first = first_row - first;
      __syncwarp();
    }
    uint32_t at = end - __popc(marks);
    for (uint32_t rest = marks; rest != 0; rest &= rest - 1)
      lists[warp][at++] = 32 * lane + __ffs(rest) - 1;
    __syncwarp();
    const uint32_t count = __shfl_sync(kAllLanes, end, 31);
#pragma unroll 1
    for (int column = blockIdx.y; column < from.count; column += gridDim.y) {
      move_listed<Word, kWords>(lists[warp], count, first_row, first,
                                reinterpret_cast<const Word*>(from.columns[column]),
                                reinterpret_cast<Word*>(to.columns[column + side]), kUnpacks);
    }
  }
}

template <class Word, uint32_t kWords>
__global__ void __launch_bounds__(kThreads)
    choose_kernel(const __grid_constant__ Predicate predicate, Choice choice, uint32_t words,
                  Word* output) {
  const uint32_t first = blockIdx.x * kThreads * kEach + threadIdx.x;
  const auto at = [&](int k) { return min(first + k * kThreads, words - 1); };
  const auto* otherwise = reinterpret_cast<const Word*>(choice.otherwise);
  Word chosen[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) chosen[k] = otherwise == nullptr ? Word{} : otherwise[at(k)];
  const uint32_t flags = test_items<kEach>(predicate, [&](int k) { return at(k) / kWords; });
  Word ones;
  memset(&ones, 1, sizeof ones);
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (flags >> k & 1)
      chosen[k] = choice.kept == nullptr ? ones : item_of<Word>(choice.kept, at(k));
  }
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (first + k * kThreads < words && (flags >> k & 1 || !choice.leaves_others))
      output[at(k)] = chosen[k];
  }
}

template <class Word, uint32_t kWords>
__global__ void __launch_bounds__(kThreads)
    rows_kernel(const __grid_constant__ Table from, const __grid_constant__ Table to,
                Integers indices, uint32_t rows, Moving moving) {
  constexpr uint32_t kNone = ~0U;
  uint32_t block = blockIdx.x;
  if (moving.ways > 1)
    block = block % moving.ways * (gridDim.x / moving.ways) + block / moving.ways;
  if (moving.limit != nullptr) rows = *moving.limit;
  uint32_t own[kEach];
  uint32_t other[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    own[k] = (block * kEach + k) * kThreads + threadIdx.x;
    other[k] = own[k] / kWords < rows ? indices[own[k] / kWords] : kNone;
  }
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (other[k] == kNone) continue;
    const bool loses = moving.winners != nullptr && moving.winners[other[k]] != own[k] / kWords + 1;
    other[k] = loses ? kNone : other[k] * kWords + own[k] % kWords;
  }
  for (int column = blockIdx.y; column < from.count; column += gridDim.y) {
    Word words[kEach];
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      if (other[k] != kNone)
        words[k] = item_of<Word>(from.columns[column], moving.scatters ? own[k] : other[k]);
    }
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      if (other[k] != kNone)
        reinterpret_cast<Word*>(to.columns[column])[moving.scatters ? other[k] : own[k]] = words[k];
    }
  }
}

// All sizes are in words. `step` is kThreads modulo the plane, which leaves a thread one division.
template <class Word>
__global__ void __launch_bounds__(kThreads)
    axis_kernel(const Word* input, uint32_t words, uint32_t plane, uint32_t distance, uint32_t step,
                bool rotates, Word* output) {
  const uint32_t first = blockIdx.x * kThreads * kEach + threadIdx.x;
  uint32_t in_plane = first % plane;
  Word moved[kEach] = {};
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const bool wraps = in_plane + distance >= plane;
    const uint32_t i = first + k * kThreads;
    if (i < words && (rotates || !wraps)) moved[k] = input[i + distance - (wraps ? plane : 0)];
    in_plane += step - (in_plane + step >= plane ? plane : 0);
  }
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (first + k * kThreads < words) output[first + k * kThreads] = moved[k];
  }
}

// Each count is shared by `slices` threads, which take its steps in turn.
__global__ void __launch_bounds__(kThreads)
    count_axis_kernel(const __grid_constant__ Predicate predicate, Axis axis, uint32_t slices,
                      uint32_t* counts) {
  constexpr int kInFlight = 8;
  const uint32_t thread = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t line = thread / axis.inner;
  const uint32_t outer = line / slices;
  if (outer >= axis.outer) return;
  const uint32_t first = outer * axis.extent * axis.inner + thread % axis.inner;
  uint32_t count = 0;
  for (uint32_t step = line % slices; step < axis.extent; step += kInFlight * slices) {
    uint32_t within = 0;
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) within |= uint32_t{step + k * slices < axis.extent} << k;
    count += __popc(within & test_items<kInFlight>(predicate, [&](int k) {
                      return first + min(step + k * slices, axis.extent - 1) * axis.inner;
                    }));
  }
  const uint32_t place = outer * axis.inner + thread % axis.inner;
  if (slices == 1) {
    counts[place] = count;
    return;
  }
#if __CUDA_ARCH__ >= 800
  const uint32_t sharing = __match_any_sync(__activemask(), place);
  count = __reduce_add_sync(sharing, count);
  if (threadIdx.x % 32 != __ffs(sharing) - 1) return;
#endif
  atomicAdd(counts + place, count);
}

}  // namespace

// There is a word of marks past the last item, for an offset that points there.
Packer::Packer(GpuCase& gpu, const Predicate& predicate, int64_t items, int32_t* count)
    : predicate_(predicate),
      stream_(gpu.stream()),
      tiles_(items / kTileItems + 1),
      scanner_(gpu, tiles_),
      marks_{static_cast<uint32_t>(items), gpu.room_for(tiles_ * kThreads), gpu.room_for(tiles_),
             tiles_ > kMostUnscannedTiles, gpu.room_for(tiles_ * kThreads), count} {
  if (predicate.test == Test::kBits && predicate.first_bit == 0)
    marks_.bits = reinterpret_cast<uint32_t*>(const_cast<std::byte*>(predicate.columns[0]));
}

void Packer::mark(uint32_t* bits) const {
  mark_kernel_for(predicate_)<<<tiles_, kThreads, 0, stream_>>>(predicate_, marks_.items, bits,
                                                                nullptr);
}

void Packer::count_and_pack(Marks marks, const Table& from, const Table& to,
                            Packing packing) const {
  const bool has_bits = static_cast<const void*>(marks.bits) == predicate_.columns[0];
  mark_kernel_for(predicate_)<<<tiles_, kThreads, 0, stream_>>>(
      predicate_, marks.items, has_bits ? nullptr : marks.bits, marks.counts);
  if (marks.are_scanned) scanner_.scan(marks.counts, marks.counts, tiles_);
  // A short input has too few tiles to fill the card.
  constexpr uint32_t kEnoughBlocks = 256;
  const uint32_t sharers =
      std::min<uint32_t>(kEnoughBlocks / (tiles_ * from.count), std::max(to.item_bytes / 2, 4));
  const dim3 grid(tiles_, marks.are_scanned ? 1 : from.count, std::max(sharers, 1U));
  with_item_shape(to.item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    const auto kernel = packing == Packing::kUnpack ? pack_kernel<Word, kWords, true>
                                                    : pack_kernel<Word, kWords, false>;
    kernel<<<grid, kThreads, 0, stream_>>>(marks, from, to, packing == Packing::kPartition);
  });
}

void Packer::pack(const Table& from, const Table& to, Packing packing) const {
  Marks marks = marks_;
  marks.ranks = nullptr;
  count_and_pack(marks, from, to, packing);
}

void Packer::pack_segments(const Table& from, const Table& to, Integers offsets, int64_t segments,
                           uint32_t* new_offsets) const {
  count_and_pack(marks_, from, to, Packing::kKeep);
  for_each(segments + 1, stream_, [=, marks = marks_] __device__(uint32_t i) {
    const uint32_t row = offsets[i];
    new_offsets[i] = marks.ranks[row / 32] + __popc(marks.bits[row / 32] & ((1U << row % 32) - 1));
  });
}

void choose_by_hand(const Predicate& predicate, const Choice& choice, int item_bytes, int64_t items,
                    std::byte* output, cudaStream_t stream) {
  with_item_shape(item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    choose_kernel<Word, kWords>
        <<<blocks_for(items * kWords, kThreads * kEach), kThreads, 0, stream>>>(
            predicate, choice, items * kWords, reinterpret_cast<Word*>(output));
  });
}

void move_by_hand(const Table& from, Integers indices, int64_t rows, const Table& to,
                  cudaStream_t stream, const Moving& moving) {
  with_item_shape(from.item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    const dim3 grid(detail::round_up(blocks_for(rows * kWords, kThreads * kEach), moving.ways),
                    moving.by_column ? from.count : 1);
    rows_kernel<Word, kWords><<<grid, kThreads, 0, stream>>>(from, to, indices, rows, moving);
  });
}

// Late rows go first, so that most rows for a hot place see that they have lost.
void find_winners(Integers indices, int64_t rows, uint32_t* winners, int64_t places,
                  cudaStream_t stream) {
  check(cudaMemsetAsync(winners, 0, kWordBytes * places, stream));
  for_each(rows, stream, [=] __device__(uint32_t i) {
    const uint32_t claim = rows - i;
    uint32_t* winner = winners + indices[claim - 1];
    if (__ldcg(winner) < claim) atomicMax(winner, claim);
  });
}

void gather_bits(const uint32_t* from, const uint32_t* indices, int64_t rows, uint32_t* to,
                 cudaStream_t stream) {
  for_each(detail::round_up<int64_t>(rows, 32), stream, [=] __device__(uint32_t i) {
    const uint32_t word =
        __ballot_sync(kAllLanes, i < rows && (from[indices[i] / 32] >> indices[i] % 32 & 1) != 0);
    if (i % 32 == 0) to[i / 32] = word;
  });
}

void move_axis_by_hand(Axis axis, int64_t steps, bool rotates, int item_bytes,
                       const std::byte* input, std::byte* output, cudaStream_t stream) {
  const uint64_t plane = uint64_t{axis.extent} * axis.inner * item_bytes;
  const uint64_t distance = steps * axis.inner * item_bytes;
  const uint64_t sizes = plane | distance | reinterpret_cast<uintptr_t>(input) |
                         reinterpret_cast<uintptr_t>(output) | sizeof(uint4);
  with_item_shape(
      1 << std::countr_zero(sizes), [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
        const uint32_t in_plane = plane / sizeof(Word);
        const uint32_t words = axis.outer * in_plane;
        axis_kernel<<<blocks_for(words, kThreads * kEach), kThreads, 0, stream>>>(
            reinterpret_cast<const Word*>(input), words, in_plane, distance / sizeof(Word),
            kThreads % in_plane, rotates, reinterpret_cast<Word*>(output));
      });
}

// Slices fill the card where there are few counts, and keep a warp's loads together.
void count_axis_by_hand(Axis axis, const Predicate& predicate, uint32_t* counts,
                        cudaStream_t stream) {
  constexpr uint32_t kEnoughThreads = 1 << 18;
  const uint32_t lines = axis.outer * axis.inner;
  const uint32_t wanted = std::max(kEnoughThreads / lines, 32 / axis.inner);
  const uint32_t slices = std::bit_floor(std::max(std::min(wanted, axis.extent / 16), 1U));
  if (slices > 1) check(cudaMemsetAsync(counts, 0, size_t{kWordBytes} * lines, stream));
  count_axis_kernel<<<blocks_for(int64_t{lines} * slices), kThreads, 0, stream>>>(predicate, axis,
                                                                                  slices, counts);
}

}  // namespace gpuemit::bench
