// A condition's mask over all of a job's rows, in lasting scratch memory.
#pragma once

#include <span>

#include "core/bits.hpp"
#include "cpu/predicate/condition.hpp"
#include "cpu/runtime/team.hpp"

namespace gpuemit::cpu {

class RankedMask {
 public:
  RankedMask(Team& team, const core::Job& job, int64_t rows) {
    const auto size = static_cast<size_t>(rows / kWordRows + 1);
    const auto both = team.scratch<Word>(2 * static_cast<int64_t>(size), Team::Use::kLasting);
    words_ = both.first(size);
    ranks_ = both.last(size);
    const int64_t row_bits = row_bits_of_condition(job);
    kept_ = team.scan<Mask>(
        team.threads_for(rows, row_bits), Team::cached_tiles({0, rows}, row_bits),
        [&job](Rows tile, Mask& mask) { return evaluate(job, tile, mask); },
        [this](Rows tile, const Mask& mask, int64_t before, int64_t /*kept*/) {
          auto at = static_cast<size_t>(tile.first / kWordRows);
          for (const Word word : std::span(mask.data(), words_for(tile.count))) {
            words_[at] = word;
            ranks_[at++] = before;
            before += std::popcount(word);
          }
        });
    if (rows % kWordRows == 0) {
      words_.back() = 0;
      ranks_.back() = kept_;
    }
  }

  [[nodiscard]] int64_t kept() const { return kept_; }
  // From the one that holds this row. A word past the last may be read, as the ranks follow.
  [[nodiscard]] const Word* words_from(int64_t row) const { return &words_[row / kWordRows]; }

  // How many rows before this one are kept. It may be one past the last.
  [[nodiscard]] int64_t rank(int64_t row) const {
    const auto word = static_cast<size_t>(row) / kWordRows;
    return static_cast<int64_t>(ranks_[word]) +
           std::popcount(words_[word] & core::low_bits(row & (kWordRows - 1)));
  }

  // The kept row of this rank, which is below kept().
  [[nodiscard]] int64_t row_of(int64_t rank) const {
    const auto at = std::ranges::upper_bound(ranks_, static_cast<Word>(rank)) - ranks_.begin() - 1;
    Word word = words_[at];
    for (Word skipped = rank - ranks_[at]; skipped > 0; --skipped) word &= word - 1;
    return at * kWordRows + std::countr_zero(word);
  }

  // As evaluate(), for a tile that begins at a whole word, and ends at one or with the rows.
  int64_t copy(Rows tile, Mask& mask) const {
    std::copy_n(words_from(tile.first), words_for(tile.count), mask.begin());
    return rank(tile.end()) - rank(tile.first);
  }

 private:
  std::span<Word> words_;
  std::span<Word> ranks_;  // Of each word's first row.
  int64_t kept_ = 0;
};

}  // namespace gpuemit::cpu
