// Counts of a condition along one axis.
#include "cpu/axes/combs.hpp"
#include "cpu/common/columns.hpp"
#include "cpu/common/listed_rows.hpp"
#include "cpu/operations.hpp"
#include "cpu/predicate/ranked_mask.hpp"

namespace gpuemit::cpu {
namespace {

// With more columns, it is quicker to sum them side by side.
constexpr int64_t kMaxCombedColumns = 32;

// Each bit of a byte, as a byte of a word.
constexpr auto kSpread = [] {
  std::array<Word, 256> words{};
  for (size_t byte = 0; byte < words.size(); ++byte) {
    for (size_t bit = 0; bit < 8; ++bit) words[byte] |= (byte >> bit & 1) << 8 * bit;
  }
  return words;
}();

// Sums `count` neighbouring columns of one plane, from row `first`. They are added up in bytes,
// eight at a time, for as many steps as a byte can count.
void sum_columns(const RankedMask& mask, core::Axis axis, int64_t first, int64_t count,
                 int64_t* sums) {
  const auto* bits = reinterpret_cast<const std::byte*>(mask.words_from(0));
  std::fill_n(sums, count, 0);
  in_order({{0, axis.extent}, UINT8_MAX}, Order::kForward, [&](Rows steps) {
    std::array<Word, kIntegerRows / 8> bytes;
    std::fill_n(bytes.data(), 8 * words_for(count), 0);
    for (int64_t step = steps.first; step < steps.end(); ++step) {
      for (int64_t done = 0; done < count; done += kWordRows) {
        const Word word = core::load_bits(bits, first + step * axis.inner + done,
                                          std::min(count - done, kWordRows));
        for (int64_t k = 0; k < 8; ++k) bytes[done / 8 + k] += kSpread[word >> 8 * k & UINT8_MAX];
      }
    }
    for (int64_t i = 0; i < count; ++i)
      sums[i] += reinterpret_cast<const uint8_t*>(bytes.data())[i];
  });
}

void count_block(const RankedMask& mask, core::Axis axis, Rows block, Integers& sums) {
  // A lone column that is longer than a comb has its count in the ranks.
  if (axis.inner == 1 ? axis.extent <= kCombRows : axis.inner <= kMaxCombedColumns) {
    return count_by_comb(mask.words_from(0), axis, block, sums);
  }
  for (int64_t done = 0; done < block.count;) {
    const int64_t at = block.first + done;
    if (axis.inner == 1) {
      sums[done++] = mask.rank((at + 1) * axis.extent) - mask.rank(at * axis.extent);
      continue;
    }
    const int64_t column = at % axis.inner;
    const int64_t count = std::min(axis.inner - column, block.count - done);
    sum_columns(mask, axis, (at - column) * axis.extent + column, count, &sums[done]);
    done += count;
  }
}

}  // namespace

Outcome run(Team& team, const core::Job& job, const core::AxisCounts& counts, int64_t rows) {
  const core::Axis axis = counts.axis;
  if (const core::FaultCode code = axis.check_length(rows, core::Argument::kCondition)) {
    return {{}, code};
  }
  if (rows == 0) return {};
  const RankedMask mask(team, job, rows);
  const Rows stored = room_for(job, counts.counts, {0, rows / axis.extent});
  Team::for_each(team.threads_for(rows, 8), {stored, kIntegerRows}, [&](Rows block) {
    Integers sums;
    count_block(mask, axis, block, sums);
    store_listed(array_of(job, counts.counts), block.count, Consecutive{block.first},
                 Listed{sums.data()});
  });
  return {{rows / axis.extent}};
}

}  // namespace gpuemit::cpu
