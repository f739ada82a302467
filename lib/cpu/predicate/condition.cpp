#include "cpu/predicate/condition.hpp"

#include <array>
#include <cstring>

#include "core/bits.hpp"
#include "cpu/common/bit_runs.hpp"
#include "cpu/common/columns.hpp"
#include "cpu/predicate/term_tests.hpp"

namespace gpuemit::cpu {
namespace {

using core::Array;
using core::Job;
using core::Term;
using core::Test;

// All terms run on one block before the next, so a column that several read stays in the cache.
constexpr int64_t kBlockRows = 8192;
using BlockBits = std::array<Word, kBlockRows / kWordRows>;

constexpr int64_t kGatheredRows = 512;
using GatheredItems = std::array<uint64_t, kGatheredRows>;

// A term's two sides over some rows. The right side may lag a row behind.
struct Sides {
  const Array& left;
  const Array& right;
  int64_t lag;
};

template <class Bits>
void gather_as(const Array& column, Rows rows, std::byte* to) {
  const std::byte* from = address_of(column, rows.first);
  const int64_t stride = column.stride;
  for (int64_t i = 0; i < rows.count; ++i, from += stride, to += sizeof(Bits)) {
    std::memcpy(to, from, sizeof(Bits));
  }
  std::memset(to, 0, static_cast<size_t>(-rows.count & (kWordRows - 1)) * sizeof(Bits));
}

// Makes scalars contiguous and aligned, and pads them to whole words of rows.
const std::byte* gather(const Array& column, Rows rows, GatheredItems& gathered) {
  static constexpr std::array kBySize{gather_as<uint8_t>, gather_as<uint16_t>, gather_as<uint32_t>,
                                      gather_as<uint64_t>};
  auto* to = reinterpret_cast<std::byte*>(gathered.data());
  kBySize[static_cast<size_t>(std::countr_zero(column.scalar.bytes))](column, rows, to);
  return to;
}

void test_scalar_rows(const Term& term, const Sides& sides, Rows rows, Word* passed) {
  const int64_t direct =
      sides.left.is_plain() && sides.right.is_plain() ? rows.count / kWordRows : 0;
  test_scalars(term, address_of(sides.left, rows.first),
               address_of(sides.right, rows.first - sides.lag), direct, passed);

  GatheredItems left;
  GatheredItems right;
  for (int64_t done = direct * kWordRows; done < rows.count; done += kGatheredRows) {
    const int64_t first = rows.first + done;
    const int64_t count = std::min(kGatheredRows, rows.count - done);
    test_scalars(
        term, gather(sides.left, {first, count}, left),
        term.test == Test::kPair ? gather(sides.right, {first - sides.lag, count}, right) : nullptr,
        words_for(count), passed + done / kWordRows);
  }
}

// Otherwise each tile would begin by waiting for its mask.
void look_past_bits(const Array& column, Rows rows) {
  const std::byte* ahead = column.data + (column.first_bit + rows.first) / 8 + kAheadBytes;
  for (int64_t i = 0; i < rows.count / 8; i += kCacheLineBytes) prefetch_into_l2(ahead + i);
}

void test_bit_rows(const Term& term, const Sides& sides, Rows rows, Word* passed) {
  constexpr uint8_t kAsItIs = 4;
  look_past_bits(sides.left, rows);
  load_bit_run(sides.left, rows, passed);
  if (term.test == Test::kBits && term.truth == kAsItIs) return;
  BlockBits right{};
  if (term.test == Test::kBitPair) {
    load_bit_run(sides.right, {rows.first - sides.lag, rows.count}, right.data());
  }
  test_bit_pairs(passed, right.data(), words_for(rows.count), term.truth);
}

void flip(Word* words, int64_t count) {
  for (int64_t i = 0; i < count; ++i) words[i] = ~words[i];
}

void evaluate_term(const Job& job, const Term& term, Rows rows, Word* passed) {
  const Sides sides{array_of(job, term.left), array_of(job, term.right),
                    term.with_previous ? 1 : 0};
  const auto test = sides.left.is_bits() ? test_bit_rows : test_scalar_rows;
  const int64_t words = words_for(rows.count);
  if (term.with_previous && rows.first == 0) {
    // Row 0 passes untested, so the results of the rest move up by one.
    passed[words - 1] = 0;
    if (rows.count > 1) test(term, sides, {1, rows.count - 1}, passed);
    for (int64_t i = words - 1; i > 0; --i) passed[i] = passed[i] << 1 | passed[i - 1] >> 63;
    passed[0] = passed[0] << 1 | 1;
  } else {
    test(term, sides, rows, passed);
  }
  if (term.negated) flip(passed, words);
}

void join(Word* left, const Word* right, int64_t words, bool is_or) {
  for (int64_t i = 0; i < words; ++i) left[i] = is_or ? left[i] | right[i] : left[i] & right[i];
}

void evaluate_block(const Job& job, Rows rows, Word* result) {
  std::array<BlockBits, core::kMaxDepth - 1> above_result;
  const auto level = [&](size_t depth) {
    return depth == 0 ? result : above_result[depth - 1].data();
  };
  size_t depth = 0;
  for (const Term& term : job.terms) {
    evaluate_term(job, term, rows, level(depth));
    for (int k = 0; k < term.joins; ++k, --depth) {
      join(level(depth - 1), level(depth), words_for(rows.count), (term.or_joins >> k & 1) != 0);
    }
    ++depth;
  }
}

void clear_past(Mask& mask, int64_t rows) {
  const int64_t last = words_for(rows) - 1;
  mask[static_cast<size_t>(last)] &= core::low_bits(rows - last * kWordRows);
}

}  // namespace

int64_t evaluate(const Job& job, Rows rows, Mask& mask) {
  // A lone test of scalars needs no block, and reads faster in long runs.
  const bool in_blocks = job.terms.size() > 1 || array_of(job, job.terms[0].left).is_bits();
  const Tiling blocks{rows, in_blocks ? kBlockRows : kMaxMaskRows};
  for (int64_t i = 0; i < blocks.tiles(); ++i) {
    evaluate_block(job, blocks.tile(i), mask.data() + i * words_for(blocks.tile_rows));
  }
  clear_past(mask, rows.count);
  return count_kept(mask.data(), words_for(rows.count));
}

void invert(Mask& mask, int64_t rows) {
  flip(mask.data(), words_for(rows));
  clear_past(mask, rows);
}

int64_t row_bits_of_condition(const Job& job) {
  int64_t bits = 0;
  for (const Term& term : job.terms) {
    bits += row_bits_of(array_of(job, term.left));
    if (term.right != term.left) bits += row_bits_of(array_of(job, term.right));
  }
  return bits;
}

}  // namespace gpuemit::cpu
