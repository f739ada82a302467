// Which items of a warp's rows of one column are kept, under a condition of one term.
#pragma once

#include <algorithm>

#include "cuda/item_test.cuh"

namespace gpuemit::gpu::one_pass {

struct Choice {
  static Choice of(const Job& job, int32_t column) {
    return {job.operands[column].array, job.operands[job.terms[0].left].array, job.terms[0]};
  }

  Array column;
  Array tested;
  Term term;
};

// A lane's bits: one for each item of its vector in each row.
template <class T, int kRows>
class RowBits {
 public:
  __device__ uint32_t of(int row) const {
    return words_[row / kRowsPerWord] >> shift_of(row) & first_bits(kEach);
  }

  __device__ void add(int row, uint32_t bits) {
    words_[row / kRowsPerWord] |= bits << shift_of(row);
  }

  __device__ void drop(int row, uint32_t bits) {
    words_[row / kRowsPerWord] &= ~((bits & first_bits(kEach)) << shift_of(row));
  }

  // Each bit becomes `if_set` or `if_clear`.
  __device__ void map(bool if_set, bool if_clear) {
    constexpr uint32_t kUsed = kAllLanes >> (32 - lesser(kRows * kEach, 32));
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
  static constexpr int kRowsPerWord = 32 / kEach;

  __device__ static int shift_of(int row) { return row % kRowsPerWord * kEach; }

  uint32_t words_[divide_up(kRows, kRowsPerWord)] = {};
};

// Each chooser has
//   kTestsRows          whether it reads the rows; if not, it has a prefetch() of its own;
//   load(first, items)  for rows that begin at item `first`, which may lie outside the column;
//   choose(rows)        whose bits outside the column may have any value.

// By a comparison on the items themselves.
template <class T>
class ByComparison {
 public:
  static constexpr bool kTestsRows = true;

  __device__ explicit ByComparison(const Choice& choice) : term_(choice.term) {}

  __device__ void load(int64_t /*first*/, int64_t /*items*/) {}

  template <int kRows>
  __device__ RowBits<T, kRows> choose(const uint4 (&rows)[kRows]) const {
    const RangeTest<T> test(term_);
    RowBits<T, kRows> keep;
#pragma unroll
    for (int row = 0; row < kRows; ++row) keep.add(row, test(rows[row]));
    keep.map(!term_.negated, term_.negated);
    return keep;
  }

 private:
  const Term& term_;
};

// Where an item differs from the one before.
// In place, an earlier tile overwrites the item before this one's only with itself.
template <class T>
class ByChange {
 public:
  static constexpr bool kTestsRows = true;

  __device__ explicit ByChange(const Choice& choice) : choice_(choice) {}

  __device__ void load(int64_t first, int64_t items) {
    const auto* column = reinterpret_cast<const T*>(choice_.column.data);
    before_rows_ = first > 0 && first < items ? column[first - 1] : T{};
    item_zero_ = first <= 0 && lane_index() == 0 ? 1U << -first : 0;
  }

  template <int kRows>
  __device__ RowBits<T, kRows> choose(const uint4 (&rows)[kRows]) const {
    const bool is_real = sizeof(T) >= 4 && choice_.term.scalar.number == Number::kReal;
    RowBits<T, kRows> keep = is_real ? changes_in<true>(rows) : changes_in<false>(rows);
    keep.add(0, item_zero_);
    keep.map(!choice_.term.negated, choice_.term.negated);
    return keep;
  }

 private:
  static constexpr int kEach = kPerVector<T>;
  using Word = std::common_type_t<T, uint32_t>;

  template <bool kIsReal, int kRows>
  __device__ RowBits<T, kRows> changes_in(const uint4 (&rows)[kRows]) const {
    RowBits<T, kRows> changes;
    Word before_row = before_rows_;  // For lane 0.
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Word neighbour = __shfl_sync(kAllLanes, Word{element_of<T>(rows[row], kEach - 1)},
                                         (lane_index() + kLanes - 1) % kLanes);
      changes.add(row, changes_in<kIsReal>(
                           rows[row], static_cast<T>(lane_index() == 0 ? before_row : neighbour)));
      before_row = neighbour;
    }
    return changes;
  }

  template <bool kIsReal>
  __device__ static uint32_t changes_in(const uint4& vector, T before) {
    if constexpr (sizeof(T) == 1) {
      const uint32_t words[] = {uint32_t{before} << 24, vector.x, vector.y, vector.z, vector.w};
      return top_bits([&](int i) {
        const uint32_t differences = words[i + 1] ^ __funnelshift_l(words[i], words[i + 1], 8);
        return carries_of(differences, kAllLanes) & ~kLowSevens;
      });
    } else {
      uint32_t changes = 0;
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const T item = element_of<T>(vector, i);
        if (differ(item, before, kIsReal)) changes |= 1U << i;
        before = item;
      }
      return changes;
    }
  }

  const Choice& choice_;
  Word before_rows_;
  uint32_t item_zero_;
};

// By another column, at any alignment: of bits, or of scalars no wider than T under a comparison.
template <class T>
class ByMask {
 public:
  static constexpr bool kTestsRows = false;

  __device__ explicit ByMask(const Choice& choice) : mask_(choice.tested), term_(choice.term) {}

  __device__ void prefetch(int64_t first, int count, int64_t items) const {
    detail::prefetch(byte_of(first), mask_.is_bits() ? count / 8 : count * mask_.item_bytes,
                     range_of(items));
  }

  __device__ void load(int64_t first, int64_t items) {
    first_ = items == 0 ? 0 : first;  // An empty mask may be at null, which has nothing before it.
    items_ = items;
  }

  template <int kRows>
  __device__ RowBits<T, kRows> choose(const uint4 (&/*rows*/)[kRows]) const {
    RowBits<T, kRows> keep;
    const uint8_t* byte = byte_of(first_);
    if (mask_.is_bits()) {
      const int early = skew_of(byte) % 4;
      const int skew = early * 8 + static_cast<int>((mask_.first_bit + first_) & 7);
      spread<uint32_t, 32>(keep, byte - early, skew, [](uint32_t word) { return word; });
    } else {
      with_scalar_bits(mask_.item_bytes, [&](auto zero) {
        using Bits = decltype(zero);
        if constexpr (sizeof(Bits) <= sizeof(T)) {
          spread<uint4, kPerVector<Bits>>(keep, byte - skew_of(byte), skew_of(byte) / sizeof(Bits),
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

  // Lanes load and test pieces of kItems, from `skew` items early, and then hand the verdicts
  // round.
  template <class Piece, int kItems, int kRows, class TestPiece>
  __device__ void spread(RowBits<T, kRows>& keep, const uint8_t* origin, int skew,
                         TestPiece test) const {
    constexpr int kPieces = kRows * kLanes * kEach / kItems;
    constexpr int kUsed = divide_up(kPieces, kLanes);
    constexpr int kLoads = kPieces / kLanes + 1;
    Piece pieces[kLoads];
    load_rows(pieces, reinterpret_cast<const Piece*>(origin), range_of(items_), [&](int row) {
      return row < kPieces / kLanes || lane_index() < kPieces % kLanes + (skew != 0);
    });
    uint32_t verdicts[kUsed + 1];
#pragma unroll
    for (int i = 0; i < kUsed; ++i) verdicts[i] = test(pieces[i]);
    if (skew != 0) {
      verdicts[kUsed] = test(pieces[kLoads - 1]);
#pragma unroll
      for (int i = 0; i < kUsed; ++i) {
        const uint32_t next = __shfl_sync(
            kAllLanes, lane_index() == 0 ? verdicts[i + 1] : verdicts[i], lane_index() + 1);
        verdicts[i] = __funnelshift_r(verdicts[i] << (32 - kItems), next, skew + 32 - kItems);
      }
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int item = (row * kLanes + lane_index()) * kEach;
      uint32_t bits = verdicts[row * kEach / kItems];
      if constexpr (kEach < kItems)
        bits = __shfl_sync(kAllLanes, bits, item / kItems) >> item % kItems;
      keep.add(row, bits & first_bits(kEach));
    }
  }

  const Array& mask_;
  const Term& term_;
  int64_t first_;
  int64_t items_;
};

enum class Chosen : uint8_t { kByOtherTerms, kByComparison, kByChange, kByMask };

inline bool moves_one_column_of_words(const Job& job) {
  return job.columns.size() == 1 && is_one_word(job.operands[job.columns[0].input].array);
}

inline Chosen how_chosen(const Job& job) {
  if (job.terms.size() != 1) return Chosen::kByOtherTerms;
  const auto [column, tested, term] = Choice::of(job, job.columns[0].input);
  if (tested.data == column.data && tested.item_bytes == column.item_bytes &&
      tested.stride == column.stride) {
    if (term.test == Test::kRange) return Chosen::kByComparison;
    if (term.with_previous) return Chosen::kByChange;
  }
  // Across the link to the host, it pays to read nothing that is not kept.
  if (std::ranges::any_of(job.operands, &Operand::across_link)) return Chosen::kByOtherTerms;
  const bool is_mask = has_item_test(job) && tested.stride == tested.item_bytes &&
                       tested.item_bytes <= column.item_bytes;
  return is_mask ? Chosen::kByMask : Chosen::kByOtherTerms;
}

// Returns kernel_for(T{}, std::type_identity<Chooser>{}).
template <class KernelFor>
KernelShape kernel_of(int item_bytes, Chosen chosen, KernelFor kernel_for) {
  KernelShape kernel{};
  with_scalar_bits(item_bytes, [&](auto zero) {
    using T = decltype(zero);
    if (chosen == Chosen::kByComparison) {
      kernel = kernel_for(zero, std::type_identity<ByComparison<T>>{});
    } else if (chosen == Chosen::kByChange) {
      kernel = kernel_for(zero, std::type_identity<ByChange<T>>{});
    } else {  // Other terms are first made into a mask.
      kernel = kernel_for(zero, std::type_identity<ByMask<T>>{});
    }
  });
  return kernel;
}

}  // namespace gpuemit::gpu::one_pass
