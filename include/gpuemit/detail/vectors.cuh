// The tile loader and the coalesced writer: 16 bytes a thread, at any alignment, and never a
// byte outside the range.
#pragma once

#include "gpuemit/detail/alignment.hpp"
#include "gpuemit/detail/warp.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kWarpLoadBytes = kWarpSize * kVectorBytes;

template <class T>
constexpr int kPerVector = kVectorBytes / sizeof(T);

// `index` must be known at compile time, or the vector leaves its registers.
template <class T>
__device__ T element_of(const uint4& vector, int index) {
  const uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};
  if constexpr (sizeof(T) == 16) {
    return vector;
  } else if constexpr (sizeof(T) == 8) {
    return words[2 * index] | static_cast<T>(words[2 * index + 1]) << 32;
  } else {
    constexpr int kPerWord = 4 / sizeof(T);
    return static_cast<T>(words[index / kPerWord] >> (index % kPerWord * 8 * sizeof(T)));
  }
}

// The bytes that may be read.
struct ByteRange {
  const uint8_t* begin;
  const uint8_t* end;
};

// One thread starts bringing a range's whole vectors into the L2 cache, which keeps memory busy at
// no cost in registers. Before compute capability 9.0 it does nothing.
__device__ inline void prefetch(const uint8_t* begin, int bytes, ByteRange range) {
#if __CUDA_ARCH__ >= 900
  const uint8_t* end = lesser(begin + bytes, range.end);
  begin = greater(begin, range.begin);
  begin += -misalignment_of(begin) & (kVectorBytes - 1);
  if (end - begin < kVectorBytes) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin),
               "r"(static_cast<int>(end - begin) & -kVectorBytes));
#endif
}

// A warp reads one vector by bytes. Those outside the range read as zero.
__device__ inline uint4 load_clipped(const uint8_t* vector, ByteRange range) {
  const uint8_t* byte = vector + lane_index() % kVectorBytes;
  uint32_t word = byte >= range.begin && byte < range.end ? *byte << (lane_index() % 4 * 8) : 0;
  word |= __shfl_xor_sync(kFullMask, word, 1);
  word |= __shfl_xor_sync(kFullMask, word, 2);
  const auto at = [word](int lane) { return __shfl_sync(kFullMask, word, lane); };
  return {at(0), at(4), at(8), at(12)};
}

// A warp loads vectors or words from `first`, 32 at a time; a lane's v-th only if `wanted(v)`. The
// first may begin before the range. What is not wanted, or not in the range, has any value.
template <int kVectorsPerThread, class Piece, class Wanted>
__device__ void load_vectors(Piece (&loaded)[kVectorsPerThread], const Piece* first,
                             ByteRange range, Wanted wanted) {
  constexpr int kSize = sizeof(Piece);
  const auto* bytes = reinterpret_cast<const uint8_t*>(first);
  const Piece* mine = first + lane_index();
  if (bytes >= range.begin && bytes + kVectorsPerThread * kWarpSize * kSize <= range.end) {
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) {
      loaded[v] = wanted(v) ? __ldcs(mine + v * kWarpSize) : Piece{};
    }
    return;
  }
  const auto pieces_before = [bytes](const uint8_t* address) {
    return static_cast<int>(lesser<int64_t>(greater<int64_t>(address - bytes, 0) / kSize,
                                            kVectorsPerThread * kWarpSize));
  };
  const auto clipped = [&](int piece) {
    return element_of<Piece>(load_clipped(bytes + piece * kSize, range), 0);
  };
  const int whole = pieces_before(range.end);
  const int head = bytes < range.begin ? pieces_before(range.begin) : -1;
  const Piece tail = clipped(whole);
#pragma unroll
  for (int v = 1; v < kVectorsPerThread; ++v) {
    loaded[v] =
        wanted(v) && v * kWarpSize + lane_index() < whole ? __ldcs(mine + v * kWarpSize) : tail;
  }
  loaded[0] = wanted(0) && lane_index() < whole && lane_index() > head ? __ldcs(mine) : tail;
  if (head >= 0) {
    const Piece begun = clipped(head);
    if (lane_index() == head) loaded[0] = begun;
  }
}

// Writes the items of a vector that `keep` has bits for, side by side.
template <class T>
__device__ void store_kept(T* to, const uint4& vector, uint32_t keep) {
#pragma unroll
  for (int i = 0; i < kPerVector<T>; ++i) {
    if (keep >> i & 1) *to++ = element_of<T>(vector, i);
  }
}

// The 128 bits from bit `shift` of two vectors.
__device__ inline uint4 realigned(const uint4& low, const uint4& high, int shift) {
  uint32_t words[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = shift & 64 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = shift & 32 ? words[i + 1] : words[i];
  const auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], shift); };
  return {word(0), word(1), word(2), word(3)};
}

struct AsLoaded {
  __device__ uint4 operator()(const uint4& vector) const { return vector; }
};

// A team of at least 32 threads stores `count` vectors, each `finish(load(i))`, with kBatch loads
// in flight. Any work on what is loaded belongs in `finish`, or each load waits for the one before.
template <int kBatch, bool kToShared = false, class Index, class Load, class Finish = AsLoaded>
__device__ void store_vectors(uint4* to, Index count, Index rank, Index team, Load load,
                              Finish finish = {}) {
  // Starting early puts each warp's stores on whole 128-byte lines.
  const auto lead =
      kToShared ? 0 : static_cast<Index>(reinterpret_cast<uintptr_t>(to) / kVectorBytes % 8);
  for (Index first = rank - lead; first < count; first += kBatch * team) {
    // Left unset, these would hold their registers all through a kernel.
    decltype(load(first)) loaded[kBatch] = {};
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const Index i = first + k * team;
      if (i >= 0 && i < count) loaded[k] = load(i);
    }
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const Index i = first + k * team;
      if constexpr (kToShared) {
        if (i < count) to[i] = finish(loaded[k]);
      } else {
        if (i >= 0 && i < count) __stcs(to + i, finish(loaded[k]));
      }
    }
  }
}

// A team of at least 32 threads copies to global memory, or to shared memory if kToShared.
// `Index` is signed. A size below 1 copies nothing.
template <int kBatch, class Index, bool kToShared = false>
__device__ void move_bytes(void* target, const void* source, Index size, Index rank, Index team) {
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  Index head = -misalignment_of(to) & (kVectorBytes - 1);
  const int shift = misalignment_of(from + head);
  // The edges go by bytes, far enough in that the source's vectors are whole too.
  if (head < shift) head += kVectorBytes;
  const Index overhang = shift == 0 ? 0 : kVectorBytes - shift;
  const Index count = greater<Index>(size - head - overhang, 0) / kVectorBytes;
  auto* body = reinterpret_cast<uint4*>(to + head);
  const auto* vectors = reinterpret_cast<const uint4*>(from + head - shift);
  // A large batch is for a slow source, whose edges should wait beside the body and not after it.
  constexpr bool kEdgesFirst = kBatch > 2;
  const Index tail = head + count * kVectorBytes + rank;
  const uint8_t head_byte = kEdgesFirst && rank < lesser(head, size) ? from[rank] : 0;
  const uint8_t tail_byte = kEdgesFirst && tail < size ? from[tail] : 0;
  if (shift == 0) {
    store_vectors<kBatch, kToShared>(body, count, rank, team, [=](Index i) { return vectors[i]; });
  } else {
    struct Pair {
      uint4 low;
      uint4 high;
    };
    store_vectors<kBatch, kToShared>(
        body, count, rank, team,
        [=](Index i) {
          return Pair{vectors[i], vectors[i + 1]};
        },
        [=](const Pair& pair) { return realigned(pair.low, pair.high, shift * 8); });
  }
  if (rank < lesser(head, size)) to[rank] = kEdgesFirst ? head_byte : from[rank];
  if (tail < size) to[tail] = kEdgesFirst ? tail_byte : from[tail];
}

// A warp copies aligned words to global memory, a 128-byte line with each store. For the short runs
// that one warp stages, that takes far fewer instructions than realigning vectors.
__device__ inline void move_words(uint32_t* to, const uint32_t* from, int count, int lane) {
  constexpr int kBatch = 4;
  int i = lane - static_cast<int>(reinterpret_cast<uintptr_t>(to) / 4 % kWarpSize);
  if (i >= 0 && i < count) __stcs(to + i, from[i]);
  i += kWarpSize;
  to += i;
  from += i;
  int left = count - i;
#pragma unroll 1
  for (; left > (kBatch - 1) * kWarpSize; left -= kBatch * kWarpSize) {
    uint32_t words[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) words[k] = from[k * kWarpSize];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) __stcs(to + k * kWarpSize, words[k]);
    to += kBatch * kWarpSize;
    from += kBatch * kWarpSize;
  }
#pragma unroll
  for (int k = 0; k < kBatch - 1; ++k) {
    if (k * kWarpSize < left) __stcs(to + k * kWarpSize, from[k * kWarpSize]);
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
