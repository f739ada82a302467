#include "cpu/select/compress.hpp"

#include <array>
#include <cstring>

#include "core/bits.hpp"
#include "cpu/common/bit_runs.hpp"
#include "cpu/common/columns.hpp"
#include "cpu/common/item_sizes.hpp"
#include "cpu/runtime/targets.hpp"
#include "cpu/select/compress_records.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/select/compress.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/common/lanes-inl.hpp"
#include "cpu/common/line_stream-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpuemit::cpu::HWY_NAMESPACE {
namespace {

using core::Array;

// A source of lanes, as Items is.
template <class Lane>
struct Indices {
  uint64_t first;

  [[nodiscard]] HWY_INLINE Lane one(int64_t row) const {
    return static_cast<Lane>(first + static_cast<uint64_t>(row));
  }
  [[nodiscard]] HWY_INLINE auto several(int64_t row) const {
    return hn::Add(hn::Iota(Tag<Lane>(), 0), hn::Set(Tag<Lane>(), one(row)));
  }
  // Of all that one() reads.
  [[nodiscard]] HWY_INLINE const void* address(int64_t /*row*/) const { return this; }
  HWY_INLINE void look_past(int64_t /*row*/, int64_t /*bytes*/) const {}
};

// Writes the kept lanes of one mask. Each way of doing so goes on from where the last one stopped.
template <class Lane, template <class> class Source>
class Packer {
 public:
  Packer(const Mask& mask, Source<Lane> source, std::byte* to, int64_t count)
      : words_(mask.data()),
        source_(source),
        next_(reinterpret_cast<Lane*>(to)),
        end_(next_ + count) {}

  // The way is chosen once for all the rows, since a choice for each word would mispredict.
  HWY_INLINE void run(int64_t rows, Stores stores) {
    if (room() * kRowsWorthAList < rows) {
      pack_rare(rows);
    } else if (room() * kRowsWorthAVector < rows) {
      pack_listed();
    } else if (kLanes > 1 && stores != Stores::kCached) {
      // Fetching the next tile now keeps memory busy both ways, even if a condition reads it first.
      if (stores == Stores::kStreamedAlone) ahead_bytes_ = kShortTileBytes;
      *this = streamed(*this);
    } else {
      pack_vectors();
    }
    for_each_kept(words_, room(), [this](int64_t row) { put(first_ + row); });
  }

 private:
  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(Tag<Lane>()));
  static constexpr int64_t kRowsWorthAVector = 3 * kLanes;
  static constexpr int64_t kRowsWorthAList = 8 * kWordRows;

  [[nodiscard]] HWY_INLINE int64_t room() const { return end_ - next_; }

  HWY_INLINE void put(int64_t row) { store_lane(source_.one(row), next_++); }

  // Stores whole vectors from `to`, and gives the number kept.
  template <bool kLooksAhead>
  HWY_INLINE int64_t pack_word(Lane* to) {
    const Word word = *words_;
    // Only a long run of empty words is predictable enough to skip.
    recent_counts_ = recent_counts_ << 8 | hwy::PopCount(word);
    if (recent_counts_ == 0) return 0;
    HWY_UNROLL(16)
    for (int64_t lane = 0; lane < kWordRows; lane += kLanes) {
      if (kLooksAhead && lane * sizeof(Lane) % kCacheLineBytes == 0) {
        source_.look_past(first_ + lane, ahead_bytes_);
      }
      const Word kept = word >> lane & core::low_bits(kLanes);
      hn::StoreU(pack<Lane>(source_.several(first_ + lane), kept), Tag<Lane>(), to);
      to += count_bits(kept);
    }
    return count_bits(word);
  }

  // A vector stores all its lanes, so it needs room. That also keeps it from a last, short word.
  HWY_INLINE void pack_vectors() {
    for (; room() >= count_bits(*words_) + kLanes; ++words_, first_ += kWordRows) {
      next_ += pack_word<false>(next_);
    }
  }

  HWY_INLINE void pack_streamed() {
    // The last line gets an ordinary store, whose miss would hold up the streaming ones behind it.
    __builtin_prefetch(end_ - 1, 1);
    LineStream::Stage stage;
    LineStream stream(next_, stage);
    for (; room() > count_bits(*words_); ++words_, first_ += kWordRows) {
      const int64_t kept = pack_word<true>(static_cast<Lane*>(stream.next()));
      stream.advance(static_cast<size_t>(kept) * sizeof(Lane));
      next_ += kept;
    }
    stream.finish();
  }

  // Apart from the other ways and on a copy, its state stays in registers.
  static HWY_NOINLINE Packer streamed(const Packer& start) {
    Packer packer = start;
    packer.pack_streamed();
    return Packer(packer);
  }

  // Finds the words that keep something, 64 at a time and with no branch.
  HWY_INLINE void pack_rare(int64_t rows) {
    const hn::ScalableTag<Word> tag;
    constexpr int64_t kGroupRows = kWordRows * kWordRows;
    for (; first_ + kGroupRows <= rows; words_ += kWordRows, first_ += kGroupRows) {
      Word empty = 0;
      for (size_t i = 0; i < kWordRows; i += hn::Lanes(tag)) {
        Word bits = 0;
        hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, words_ + i), hn::Zero(tag)),
                          reinterpret_cast<uint8_t*>(&bits));
        empty |= bits << i;
      }
      for (Word occupied = ~empty; occupied != 0; occupied &= occupied - 1) {
        const int64_t index = std::countr_zero(occupied);
        for (Word word = words_[index]; word != 0 && room() > 0; word &= word - 1) {
          put(first_ + index * kWordRows + std::countr_zero(word));
        }
      }
    }
  }

  // Lists rows four at a time, kept or not, so that few branches depend on the mask.
  HWY_INLINE void pack_listed() {
    constexpr int64_t kBatch = 1024;
    constexpr Word kNeverZero = Word{1} << 63;  // Spares countr_zero() a branch.
    std::array<uint32_t, kBatch + kWordRows> list;
    while (room() > count_bits(*words_)) {
      int64_t listed = 0;
      for (; listed < kBatch && room() > listed + count_bits(*words_); first_ += kWordRows) {
        Word word = *words_++;
        // Most lines of small items hold a kept one.
        for (int64_t line = 0; sizeof(Lane) <= 2 && line < int64_t{sizeof(Lane)}; ++line) {
          source_.look_past(first_, kAheadBytes + line * kCacheLineBytes);
        }
        uint32_t* entry = list.data() + listed;
        listed += count_bits(word);
        do {
          HWY_UNROLL(4)
          for (int i = 0; i < 4; ++i, word &= word - 1) {
            *entry++ = static_cast<uint32_t>(first_ + std::countr_zero(word | kNeverZero));
          }
        } while (word != 0);
      }
      visit_scattered(
          listed, [&](int64_t i) HWY_ATTR { put(list[i]); },
          [&](int64_t i) HWY_ATTR { return source_.address(list[i]); });
    }
  }

  const Word* words_;
  int64_t first_ = 0;       // The row at which *words_ begins.
  Word recent_counts_ = 0;  // A byte for each of the last eight words.
  int64_t ahead_bytes_ = kAheadBytes;
  Source<Lane> source_;
  Lane* next_;
  const Lane* end_;
};

// Returns false if no lane has that size.
template <template <class> class Source, class Origin>
bool compress_by_size(const Mask& mask, Origin origin, int64_t rows, const Array& output,
                      Rows target, Stores stores) {
  return with_lane(output.item_bytes, [&]<class Lane>(Lane) HWY_ATTR {
    Packer<Lane, Source>(mask, {origin}, address_of(output, target.first), target.count)
        .run(rows, stores);
  });
}

void compress_bits(const Mask& mask, const Array& input, Rows source, const Array& output,
                   Rows target) {
  Mask bits;
  load_bit_run(input, source, bits.data());
  // The packed words take the place of those already read.
  Word* next = bits.data();
  Word pending = 0;
  int64_t filled = 0;
  for (size_t i = 0; i < static_cast<size_t>(words_for(source.count)); ++i) {
    const Word packed = pack_bits(bits[i], mask[i]);
    const Word joined = pending | packed << filled;
    const int64_t total = filled + count_bits(mask[i]);
    const bool full = total >= kWordRows;
    *next = joined;
    next += total / kWordRows;
    pending = full ? packed >> 1 >> (63 - filled) : joined;
    filled = total % kWordRows;
  }
  if (filled > 0) *next = pending;
  store_bit_run(output, target, bits.data());
}

void compress(const Mask& mask, const Array& input, Rows source, const Array& output, Rows target,
              Stores stores) {
  if (input.is_bits()) return compress_bits(mask, input, source, output, target);
  const std::byte* from = address_of(input, source.first);
  std::byte* to = address_of(output, target.first);
  if (input.stride != input.item_bytes) {
    compress_field(mask, from, input, to, target.count);
  } else if (target.count == source.count) {
    if (to != from) std::memmove(to, from, static_cast<size_t>(source.count * input.item_bytes));
  } else if (!compress_by_size<Items>(mask, from, source.count, output, target, stores)) {
    compress_records(mask, from, input.item_bytes, to, target.count);
  }
}

void compress_indices(const Mask& mask, uint64_t first_index, int64_t rows, const Array& output,
                      Rows target, Stores stores) {
  compress_by_size<Indices>(mask, first_index, rows, output, target, stores);
}

}  // namespace
}  // namespace gpuemit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuemit::cpu {

void compress(const Mask& mask, const core::Array& input, Rows source, const core::Array& output,
              Rows target, Stores stores) {
  GPUEMIT_DISPATCH(compress)(mask, input, source, output, target, stores);
}

void compress_indices(const Mask& mask, uint64_t first_index, int64_t rows,
                      const core::Array& output, Rows target, Stores stores) {
  GPUEMIT_DISPATCH(compress_indices)(mask, first_index, rows, output, target, stores);
}

}  // namespace gpuemit::cpu
#endif
