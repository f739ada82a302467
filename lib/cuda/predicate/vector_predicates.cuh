// Which items of a warp's vectors of one column are kept, under a condition of one term.
#pragma once

#include "cuda/predicate/item_test.cuh"
#include "cuda/predicate/set_test.cuh"

namespace gpuemit::gpu {

struct PredicateInput {
  static PredicateInput of(const Job& job, int32_t column) {
    return {job.operands[column].array, job.operands[job.terms[0].left].array, job.terms[0]};
  }

  Array column;
  Array tested;
  Term term;
};

// A lane's bits: one for each item of each of its vectors.
template <class T, int kVectorsPerThread>
class VectorBits {
 public:
  __device__ uint32_t of(int v) const {
    return words_[v / kVectorsPerWord] >> shift_of(v) & first_bits(kEach);
  }

  __device__ void add(int v, uint32_t bits) { words_[v / kVectorsPerWord] |= bits << shift_of(v); }

  __device__ void drop(int v, uint32_t bits) {
    words_[v / kVectorsPerWord] &= ~((bits & first_bits(kEach)) << shift_of(v));
  }

  // Each bit becomes `if_set` or `if_clear`.
  __device__ void map(bool if_set, bool if_clear) {
    constexpr uint32_t kUsed = kFullMask >> (32 - lesser(kVectorsPerThread * kEach, 32));
#pragma unroll
    for (uint32_t& word : words_) word = (if_set ? word : 0) | (~word & (if_clear ? kUsed : 0));
  }

  __device__ uint32_t count() const {
    uint32_t sum = 0;
#pragma unroll
    for (const uint32_t word : words_) sum += __popc(word);
    return sum;
  }

 private:
  static constexpr int kEach = kPerVector<T>;
  static constexpr int kVectorsPerWord = 32 / kEach;

  __device__ static int shift_of(int v) { return v % kVectorsPerWord * kEach; }

  uint32_t words_[divide_up(kVectorsPerThread, kVectorsPerWord)] = {};
};

// Each predicate has
//   kTestsItems         whether it reads the items; if not, it has a prefetch() of its own;
//   load(first, items)  for vectors that begin at item `first`, which may lie outside the column;
//   evaluate(loaded)    whose bits outside the column may have any value.

// By a comparison on the items themselves, or on a field of 16-byte ones.
template <class T>
class ByComparison {
 public:
  static constexpr bool kTestsItems = true;

  __device__ explicit ByComparison(const PredicateInput& input) : input_(input) {}

  __device__ void load(int64_t /*first*/, int64_t /*items*/) {}

  template <int kVectorsPerThread>
  __device__ VectorBits<T, kVectorsPerThread> evaluate(
      const uint4 (&loaded)[kVectorsPerThread]) const {
    const Term& term = input_.term;
    VectorBits<T, kVectorsPerThread> keep;
    if constexpr (sizeof(T) < kVectorBytes) {
      const RangeTest<T> test(term);
#pragma unroll
      for (int v = 0; v < kVectorsPerThread; ++v) keep.add(v, test(loaded[v]));
    } else {
      const auto shift = static_cast<int>(8 * (input_.tested.data - input_.column.data));
      with_scalar_bits(term.scalar.bytes, [&](auto zero) {
        const RangeTest<decltype(zero)> test(term);
#pragma unroll
        for (int v = 0; v < kVectorsPerThread; ++v)
          keep.add(v, test.passes(element_of<decltype(zero)>(realigned(loaded[v], {}, shift), 0)));
      });
    }
    keep.map(!term.negated, term.negated);
    return keep;
  }

 private:
  const PredicateInput& input_;
};

// By whether the items themselves are in a set. A block makes it together.
template <class T>
class BySet {
 public:
  static constexpr bool kTestsItems = true;

  __device__ explicit BySet(const PredicateInput& input)
      : term_(input.term), test_(input.term, room()) {}

  __device__ void load(int64_t /*first*/, int64_t /*items*/) {}

  template <int kVectorsPerThread>
  __device__ VectorBits<T, kVectorsPerThread> evaluate(
      const uint4 (&loaded)[kVectorsPerThread]) const {
    VectorBits<T, kVectorsPerThread> keep;
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) keep.add(v, test_(loaded[v]));
    keep.map(!term_.negated, term_.negated);
    return keep;
  }

 private:
  __device__ static void* room() {
    __shared__ uint4 table[kSmallTableBytes / kVectorBytes];
    return table;
  }

  const Term& term_;
  SetTest<T> test_;
};

// Where an item differs from the one before.
// In place, an earlier tile overwrites the item before this one's only with itself.
template <class T>
class ByChange {
 public:
  static constexpr bool kTestsItems = true;

  __device__ explicit ByChange(const PredicateInput& input) : input_(input) {}

  __device__ void load(int64_t first, int64_t items) {
    const auto* column = reinterpret_cast<const T*>(input_.column.data);
    item_before_ = first > 0 && first < items ? column[first - 1] : T{};
    item_zero_ = first <= 0 && lane_index() == 0 ? 1U << -first : 0;
  }

  template <int kVectorsPerThread>
  __device__ VectorBits<T, kVectorsPerThread> evaluate(
      const uint4 (&loaded)[kVectorsPerThread]) const {
    const bool is_real = sizeof(T) >= 2 && input_.term.scalar.number == Number::kReal;
    VectorBits<T, kVectorsPerThread> keep =
        is_real ? changes_in<true>(loaded) : changes_in<false>(loaded);
    keep.add(0, item_zero_);
    keep.map(!input_.term.negated, input_.term.negated);
    return keep;
  }

 private:
  static constexpr int kEach = kPerVector<T>;
  using Word = std::common_type_t<T, uint32_t>;

  template <bool kIsReal, int kVectorsPerThread>
  __device__ VectorBits<T, kVectorsPerThread> changes_in(
      const uint4 (&loaded)[kVectorsPerThread]) const {
    VectorBits<T, kVectorsPerThread> changes;
    Word before_vector = item_before_;  // For lane 0.
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) {
      const Word neighbour = __shfl_sync(kFullMask, Word{element_of<T>(loaded[v], kEach - 1)},
                                         (lane_index() + kWarpSize - 1) % kWarpSize);
      changes.add(v, changes_in<kIsReal>(
                         loaded[v], static_cast<T>(lane_index() == 0 ? before_vector : neighbour)));
      before_vector = neighbour;
    }
    return changes;
  }

  template <bool kIsReal>
  __device__ uint32_t changes_in(const uint4& vector, T before) const {
    if constexpr (sizeof(T) == 1) {
      const uint32_t words[] = {uint32_t{before} << 24, vector.x, vector.y, vector.z, vector.w};
      return top_bits([&](int i) {
        const uint32_t differences = words[i + 1] ^ __funnelshift_l(words[i], words[i + 1], 8);
        return carries_of(differences, kFullMask) & ~kLowSevens;
      });
    } else {
      uint32_t changes = 0;
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const T item = element_of<T>(vector, i);
        if (differ(item, before, kIsReal, infinity_as<T>(input_.term.scalar))) changes |= 1U << i;
        before = item;
      }
      return changes;
    }
  }

  const PredicateInput& input_;
  Word item_before_;
  uint32_t item_zero_;
};

// By another column, at any alignment: of bits, or of scalars no wider than T under a comparison.
template <class T>
class ByMask {
 public:
  static constexpr bool kTestsItems = false;

  __device__ explicit ByMask(const PredicateInput& input)
      : mask_(input.tested), term_(input.term) {}

  __device__ void prefetch(int64_t first, int count, int64_t items) const {
    detail::prefetch(byte_of(first), mask_.is_bits() ? count / 8 : count * mask_.item_bytes,
                     range_of(items));
  }

  __device__ void load(int64_t first, int64_t items) {
    first_ = items == 0 ? 0 : first;  // An empty mask may be at null, which has nothing before it.
    items_ = items;
  }

  template <int kVectorsPerThread>
  __device__ VectorBits<T, kVectorsPerThread> evaluate(
      const uint4 (&/*loaded*/)[kVectorsPerThread]) const {
    VectorBits<T, kVectorsPerThread> keep;
    const uint8_t* byte = byte_of(first_);
    if (mask_.is_bits()) {
      const int early = misalignment_of(byte) % 4;
      const int misalignment = early * 8 + static_cast<int>((mask_.first_bit + first_) & 7);
      spread<uint32_t, 32>(keep, byte - early, misalignment, [](uint32_t word) { return word; });
    } else {
      with_scalar_bits(mask_.item_bytes, [&](auto zero) {
        using Bits = decltype(zero);
        if constexpr (sizeof(Bits) <= sizeof(T)) {
          spread<uint4, kPerVector<Bits>>(keep, byte - misalignment_of(byte),
                                          misalignment_of(byte) / sizeof(Bits),
                                          RangeTest<Bits>(term_));
        }
      });
    }
    keep.map(result_of(term_, true), result_of(term_, false));
    return keep;
  }

 private:
  static constexpr int kEach = kPerVector<T>;

  __device__ const uint8_t* byte_of(int64_t item) const {
    return reinterpret_cast<const uint8_t*>(mask_.data) +
           (mask_.is_bits() ? (mask_.first_bit + item) >> 3 : item * mask_.item_bytes);
  }

  __device__ ByteRange range_of(int64_t items) const {
    return {byte_of(0), byte_of(mask_.is_bits() && items != 0 ? items + 7 : items)};
  }

  // Lanes load and test pieces of kItems, from `misalignment` items early, and then hand the
  // verdicts round.
  template <class Piece, int kItems, int kVectorsPerThread, class TestPiece>
  __device__ void spread(VectorBits<T, kVectorsPerThread>& keep, const uint8_t* origin,
                         int misalignment, TestPiece test) const {
    constexpr int kPieces = kVectorsPerThread * kWarpSize * kEach / kItems;
    constexpr int kUsed = divide_up(kPieces, kWarpSize);
    constexpr int kLoads = kPieces / kWarpSize + 1;
    Piece pieces[kLoads];
    load_vectors(pieces, reinterpret_cast<const Piece*>(origin), range_of(items_), [&](int v) {
      return v < kPieces / kWarpSize || lane_index() < kPieces % kWarpSize + (misalignment != 0);
    });
    uint32_t verdicts[kUsed + 1];
#pragma unroll
    for (int i = 0; i < kUsed; ++i) verdicts[i] = test(pieces[i]);
    if (misalignment != 0) {
      verdicts[kUsed] = test(pieces[kLoads - 1]);
#pragma unroll
      for (int i = 0; i < kUsed; ++i) {
        const uint32_t next = __shfl_sync(
            kFullMask, lane_index() == 0 ? verdicts[i + 1] : verdicts[i], lane_index() + 1);
        verdicts[i] =
            __funnelshift_r(verdicts[i] << (32 - kItems), next, misalignment + 32 - kItems);
      }
    }
#pragma unroll
    for (int v = 0; v < kVectorsPerThread; ++v) {
      const int item = (v * kWarpSize + lane_index()) * kEach;
      uint32_t bits = verdicts[v * kEach / kItems];
      if constexpr (kEach < kItems)
        bits = __shfl_sync(kFullMask, bits, item / kItems) >> item % kItems;
      keep.add(v, bits & first_bits(kEach));
    }
  }

  const Array& mask_;
  const Term& term_;
  int64_t first_;
  int64_t items_;
};

}  // namespace gpuemit::gpu
