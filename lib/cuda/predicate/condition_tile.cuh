// Evaluates a condition over one tile.
#pragma once

#include "cuda/common/bits.cuh"
#include "cuda/predicate/pair_test.cuh"
#include "cuda/predicate/set_test.cuh"
#include "cuda/predicate/tests.hpp"
#include "cuda/predicate/tile_mask.cuh"

namespace gpuemit::gpu {

// The largest tile whose stack of results fits the work area, and whose part of a column that
// several terms test is still in the cache for the later ones.
inline int max_tile_items_for(const Job& job) {
  int depth = 0;
  int deepest = 1;
  for (const Term& term : job.terms) {
    deepest = greater(deepest, ++depth);
    depth -= term.joins;
  }
  int items = kMaxTileItems;
  while (deepest * (items / 32) + kPaddingWords > TileMemory::kWorkWords) items /= 2;
  for (size_t i = 1; i < job.terms.size(); ++i) {
    if (job.terms[i].left != job.terms[i - 1].left) continue;
    while (items * job.terms[i].scalar.bytes > tuning::MaskTile::kPrefetchBytes) items /= 2;
  }
  return items;
}

// Writes one term's verdicts to `raw`, where item 0's lands at the bit that each method returns.
class TermTester {
 public:
  __device__ TermTester(const TileMask& tile, uint32_t* raw) : tile_(tile), raw_(raw) {}

  template <Tests kTests>
  __device__ int test(const Term& term, const Array& left, const Array& right) const {
    constexpr bool kAll = kTests == Tests::kAll;
    if (term.test == Test::kBits) return copy_bits(left);
    if (kAll && term.test == Test::kBitPair) return test_bit_pairs(term, left, right);

    int misalignment = 0;
    with_scalar_bits(term.scalar.bytes, [&](auto zero) {
      using Bits = decltype(zero);
      if (!kAll || term.test == Test::kRange) {
        misalignment =
            test_column<Bits>(left, !kAll || is_aligned(left, sizeof(Bits)), RangeTest<Bits>(term));
      } else if constexpr (kAll) {
        // The ranks are not made until every term has been tested.
        static_assert(kMaxTileWords * sizeof(uint16_t) >= kSmallTableBytes);
        misalignment = term.test == Test::kPair
                           ? test_pairs<Bits>(term, left, right)
                           : test_column<Bits>(left, is_aligned(left, sizeof(Bits)),
                                               SetTest<Bits>(term, tile_.ranks()));
      }
    });
    return misalignment;
  }

 private:
  // Calls visit(index, vector) for the aligned vectors that cover a range, 32 at a time.
  template <int kVectorsPerThread, class Visit>
  __device__ static void for_each_vector(ByteRange range, Visit visit) {
    const uint8_t* origin = range.begin - misalignment_of(range.begin);
    const auto bytes = static_cast<int>(range.end - origin);
    const int vectors = divide_up(bytes, kVectorBytes);
    for (int first = warp_index() * kVectorsPerThread * kWarpSize; first < vectors;
         first += kVectorsPerThread * kTileThreads) {
      uint4 loaded[kVectorsPerThread];
      load_vectors(loaded, reinterpret_cast<const uint4*>(origin) + first, range,
                   [](int) { return true; });
#pragma unroll
      for (int v = 0; v < kVectorsPerThread; ++v)
        visit(first + v * kWarpSize + lane_index(), loaded[v]);
    }
  }

  __device__ int copy_bits(const Array& column) const {
    const int64_t first = column.first_bit + tile_.first;
    const auto* bytes = reinterpret_cast<const uint8_t*>(column.data);
    const ByteRange range{bytes + (first >> 3), bytes + ((first + tile_.items + 7) >> 3)};
    const int misalignment = misalignment_of(range.begin) * 8 + static_cast<int>(first & 7);
    for_each_vector<2>(range, [&](int index, const uint4& vector) {
      if (index * 128 < misalignment + tile_.items) reinterpret_cast<uint4*>(raw_)[index] = vector;
    });
    return misalignment;
  }

  template <class Bits>
  __device__ static bool has_vectors(const Array& column) {
    return column.stride == sizeof(Bits) && is_aligned(column, sizeof(Bits));
  }

  template <class Bits>
  __device__ ByteRange range_of(const Array& column, int64_t first, int items) const {
    const auto* begin = reinterpret_cast<const uint8_t*>(column.data) + first * int{sizeof(Bits)};
    return {begin, begin + items * sizeof(Bits)};
  }

  // A warp stores the verdicts on 32 vectors.
  template <class Bits>
  __device__ void store_verdicts(int index, uint32_t passing) const {
    constexpr int kEach = kPerVector<Bits>;
    if constexpr (kEach == 16) {
      reinterpret_cast<uint16_t*>(raw_)[index] = static_cast<uint16_t>(passing);
    } else {
      constexpr int kLanesPerByte = 8 / kEach;
#pragma unroll
      for (int step = 1; step < kLanesPerByte; step *= 2) {
        passing |= __shfl_down_sync(kFullMask, passing, step) << (step * kEach);
      }
      if (index % kLanesPerByte == 0) {
        reinterpret_cast<uint8_t*>(raw_)[index / kLanesPerByte] = static_cast<uint8_t>(passing);
      }
    }
  }

  template <class Bits, class ScalarTest>
  __device__ int test_column(const Array& column, bool has_alignment,
                             const ScalarTest& test) const {
    if (!has_alignment || column.stride != sizeof(Bits)) {
      return test_each(
          has_alignment,
          [&](int64_t item, auto aligned) { return load<Bits>(column, item, aligned); },
          [&](int64_t, Bits bits) { return test.passes(bits); });
    }
    const ByteRange range = range_of<Bits>(column, tile_.first, tile_.items);
    for_each_vector<kTileVectorsPerThread>(
        range, [&](int index, const uint4& vector) { store_verdicts<Bits>(index, test(vector)); });
    return misalignment_of(range.begin) / sizeof(Bits);
  }

  // The right side is realigned to the left's vectors.
  template <class Bits>
  __device__ int test_pair_vectors(const Term& term, const Array& left, const Array& right) const {
    constexpr int kVectors = 2;
    const PairTest<Bits> test(term);
    const ByteRange ones = range_of<Bits>(left, tile_.first, tile_.items);
    const ByteRange others = range_of<Bits>(right, tile_.first, tile_.items);
    const int early = misalignment_of(ones.begin);
    const int shift = misalignment_of(others.begin - early);
    const auto* one = reinterpret_cast<const uint4*>(ones.begin - early);
    const auto* other = reinterpret_cast<const uint4*>(others.begin - early - shift);
    const int vectors = divide_up<int>(early + tile_.items * sizeof(Bits), kVectorBytes);
    for (int first = warp_index() * kVectors * kWarpSize; first < vectors;
         first += kVectors * kTileThreads) {
      uint4 lefts[kVectors];
      uint4 rights[kVectors];
      load_vectors(lefts, one + first, ones, [](int) { return true; });
      load_vectors(rights, other + first, others, [](int) { return true; });
      if (shift != 0) {
        uint4 highs[kVectors];
        load_vectors(highs, other + first + 1, others, [](int) { return true; });
#pragma unroll
        for (int v = 0; v < kVectors; ++v) rights[v] = realigned(rights[v], highs[v], shift * 8);
      }
#pragma unroll
      for (int v = 0; v < kVectors; ++v)
        store_verdicts<Bits>(first + v * kWarpSize + lane_index(), test(lefts[v], rights[v]));
    }
    return early / sizeof(Bits);
  }

  // Each lane gets the scalar before its vector from its neighbour.
  template <class Bits>
  __device__ int test_with_previous(const Term& term, const Array& column) const {
    constexpr int kVectors = kTileVectorsPerThread;
    using Word = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;
    constexpr int kWordShift = 8 * (sizeof(Word) - sizeof(Bits));
    const PairTest<Bits> test(term);
    ByteRange range = range_of<Bits>(column, tile_.first, tile_.items);
    const int early = misalignment_of(range.begin);
    const auto* origin = reinterpret_cast<const uint4*>(range.begin - early);
    if (tile_.first > 0) range.begin -= sizeof(Bits);
    const int vectors = divide_up<int>(early + tile_.items * sizeof(Bits), kVectorBytes);
    for (int first = warp_index() * kVectors * kWarpSize; first < vectors;
         first += kVectors * kTileThreads) {
      const auto* before = reinterpret_cast<const Bits*>(origin + first) - 1;
      Word last =
          reinterpret_cast<const uint8_t*>(before) >= range.begin ? Word{*before} << kWordShift : 0;
      uint4 loaded[kVectors];
      load_vectors(loaded, origin + first, range, [](int) { return true; });
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        const Word own = element_of<Word>(loaded[v], kPerVector<Word> - 1);
        const uint64_t previous =
            __shfl_sync(kFullMask, lane_index() == kWarpSize - 1 ? last : own, lane_index() - 1);
        last = own;
        const uint4 low{0, 0, static_cast<uint32_t>(previous),
                        static_cast<uint32_t>(previous >> (8 * sizeof(Word) - 32))};
        const int index = first + v * kWarpSize + lane_index();
        const uint32_t item_zero = tile_.first == 0 && index == 0 ? 1U << early / sizeof(Bits) : 0;
        store_verdicts<Bits>(
            index, item_zero | test(loaded[v], realigned(low, loaded[v], 128 - 8 * sizeof(Bits))));
      }
    }
    return early / sizeof(Bits);
  }

  template <class Bits>
  struct Pair {
    Bits left;
    Bits right;
  };

  __device__ static int64_t right_item(const Term& term, int64_t item) {
    return term.with_previous && item > 0 ? item - 1 : item;
  }

  template <class Bits>
  __device__ int test_pairs(const Term& term, const Array& left, const Array& right) const {
    if (has_vectors<Bits>(left) && has_vectors<Bits>(right)) {
      return term.with_previous ? test_with_previous<Bits>(term, left)
                                : test_pair_vectors<Bits>(term, left, right);
    }
    return test_each(
        is_aligned(left, sizeof(Bits)) && is_aligned(right, sizeof(Bits)),
        [&](int64_t item, auto aligned) {
          return Pair<Bits>{load<Bits>(left, item, aligned),
                            load<Bits>(right, right_item(term, item), aligned)};
        },
        [&](int64_t item, Pair<Bits> pair) {
          return (term.with_previous && item == 0) ||
                 PairTest<Bits>(term).passes(pair.left, pair.right);
        });
  }

  __device__ int test_bit_pairs(const Term& term, const Array& left, const Array& right) const {
    for (int at = thread_index() * 32; at < tile_.items; at += kTileThreads * 32) {
      const int64_t item = tile_.first + at;
      const int count = lesser(tile_.items - at, 32);
      const uint32_t ones = load_bits(left, item, count);
      // Item 0 is set against its own opposite, and so passes.
      const uint32_t others = term.with_previous && item == 0
                                  ? ones << 1 | (~ones & 1)
                                  : load_bits(right, right_item(term, item), count);
      raw_[at / 32] = bit_pairs_passing(ones, others, term.truth);
    }
    return 0;
  }

  template <class Bits, bool kAligned>
  __device__ static Bits load(const Array& column, int64_t item, std::bool_constant<kAligned>) {
    const std::byte* at = column.data + item * column.stride;
    if constexpr (kAligned) {
      return *reinterpret_cast<const Bits*>(at);
    } else {
      Bits bits;
      memcpy(&bits, at, sizeof bits);
      return bits;
    }
  }

  // An item a lane, for columns that vectors cannot cover.
  template <class Load, class Passes>
  __device__ int test_each(bool aligned, Load load_item, Passes passes) const {
    if (aligned) {
      test_in_batches<8>([&](int64_t item) { return load_item(item, std::true_type{}); }, passes);
    } else {
      test_in_batches<1>([&](int64_t item) { return load_item(item, std::false_type{}); }, passes);
    }
    return 0;
  }

  template <int kBatch, class Load, class Passes>
  __device__ void test_in_batches(Load load_item, Passes passes) const {
    for (int word = warp_index() * kBatch; word < tile_.words(); word += kTileWarps * kBatch) {
      const auto item = [&](int k) {
        return tile_.first + lesser((word + k) * 32 + lane_index(), tile_.items - 1);
      };
      decltype(load_item(0)) values[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) values[k] = load_item(item(k));
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const uint32_t passing = __ballot_sync(kFullMask, passes(item(k), values[k]));
        if (lane_index() == 0) raw_[word + k] = passing;
      }
    }
  }

  const TileMask& tile_;
  uint32_t* raw_;
};

// Takes a term's verdicts through its truth table and negation, and drops those past the tile.
__device__ inline OwnWords results_of(const Term& term, OwnWords verdicts, int items) {
  const uint8_t truth = truth_of(term);
  const uint32_t if_clear = 0U - (truth & 1);
  const uint32_t if_set = 0U - (truth >> 2 & 1);
#pragma unroll
  for (uint32_t& word : verdicts.words) word = (word & if_set) | (~word & if_clear);
  if (const int left = items - OwnWords::first_item(); left < kOwnWords * 32) {
#pragma unroll
    for (int i = 0; i < kOwnWords; ++i) verdicts.words[i] &= first_bits(left - i * 32);
  }
  return verdicts;
}

constexpr int kPrefetchedTerms = 4;

// A block's own loads come in several rounds, each of which would wait for memory.
__device__ inline void prefetch_column(const Array& column, const TileMask& tile) {
  if (column.stride != column.item_bytes) return;
  const auto* bytes =
      reinterpret_cast<const uint8_t*>(column.data) + tile.first * column.item_bytes;
  const int size = lesser<int>(tile.items * column.item_bytes, tuning::MaskTile::kPrefetchBytes);
  prefetch(bytes, size, {bytes, bytes + size});
}

// Fills in the tile's mask, which is visible after the caller's next barrier, and its count.
// The work area must be free.
template <Tests kTests>
__device__ void evaluate(const JobParams& job, TileMask& tile) {
  auto* raw = reinterpret_cast<uint32_t*>(tile.memory.work);
  const auto level = [&](int depth) {
    return depth == 0 ? tile.bits()
                      : raw + depth * round_up(tile.words(), kOwnWords) + kPaddingWords;
  };
  const bool has_items = OwnWords::first_item() < tile.items;
  // The last warp has nothing else to do in a short tile.
  if (const int side = kTileThreads - 1 - thread_index();
      side < 2 * lesser(job.terms.size(), kPrefetchedTerms)) {
    const Term term = job.terms[side / 2];
    const bool is_right = side % 2 != 0;
    if (!is_right || term.right != term.left)
      prefetch_column(job.operands[is_right ? term.right : term.left].array, tile);
  }
  for (int index = 0, depth = 0;; ++index) {
    const Term term = job.terms[index];
    const int misalignment = TermTester(tile, raw).test<kTests>(term, job.operands[term.left].array,
                                                                job.operands[term.right].array);
    __syncthreads();
    OwnWords result{};
    if (has_items) {
      result = results_of(term, OwnWords::load(raw, misalignment), tile.items);
      for (int join = 0; join < term.joins; ++join) {
        const OwnWords other = OwnWords::load(level(depth - 1 - join));
        const uint32_t is_or = 0U - (term.or_joins >> join & 1);
#pragma unroll
        for (int i = 0; i < kOwnWords; ++i) {
          uint32_t& word = result.words[i];
          word = (word & other.words[i]) | (is_or & (word | other.words[i]));
        }
      }
    }
    if (index + 1 == job.terms.size()) return tile.set(result);
    depth -= term.joins;
    if (has_items) result.store(level(depth));
    ++depth;
    __syncthreads();
  }
}

}  // namespace gpuemit::gpu
