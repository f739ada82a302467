// A counting sort. Each thread counts the keys of one share of the rows, and then moves that share.
#include <utility>

#include "cpu/common/columns.hpp"
#include "cpu/common/listed_rows.hpp"
#include "cpu/common/places.hpp"
#include "cpu/operations.hpp"
#include "cpu/split/line_buffer.hpp"
#include "cpu/split/masks.hpp"

namespace gpuemit::cpu {
namespace {

using core::Array;
using core::Job;
using core::kNoOperand;
using core::kNoPlace;
using core::Split;

// With more parts than this for each row, sorting the keys is quicker than counting them.
constexpr int64_t kMaxPartsPerRow = 64;
// Few parts are counted in several copies, so that one row seldom waits for the row before.
constexpr int64_t kMaxCopiedParts = 256;
constexpr int64_t kCopies = 4;

// Up to this many parts, the cache holds each one's next line too.
constexpr int64_t kMaxStreams = 64;
// Lines repay themselves on a long job, while the cache holds them all.
constexpr int64_t kMinRowsForLines = 1 << 20;
constexpr int64_t kMaxLines = 32768;

// The cache holds a table of this many.
constexpr int64_t kMaxCachedParts = 1 << 20;

// Calls visit(i, i % kCopies) for a block's rows. That works in the cache alone, so meanwhile it
// asks for as many rows of each array in `next`.
template <class Visit, class... Arrays>
void visit_fetching(int64_t rows, const Visit& visit, const Arrays... next) {
  int64_t i = 0;
  for (; i + kCopies <= rows; i += kCopies) {
    (prefetch_into_l2(address_of(next, i)), ...);
#pragma GCC unroll 4
    for (int64_t k = 0; k < kCopies; ++k) visit(i + k, k);
  }
  for (; i < rows; ++i) visit(i, i % kCopies);
}

class Splitter {
 public:
  Splitter(Team& team, const Job& job, const Split& split, int64_t rows)
      : team_(team),
        job_(job),
        split_(split),
        rows_(rows),
        row_bits_(row_bits_of(array_of(job, split.keys)) + row_bits_of_inputs(job)),
        keys_(array_of(job, split.keys), split.base, split.parts) {
    const int32_t output = job.columns.empty() ? split.order.operand : job.columns[0].output;
    if (output != kNoOperand) room_ = room_for(job, output, {0, rows}).count;
  }

  Outcome by_counting() {
    const auto threads = static_cast<int32_t>(std::min<int64_t>(
        team_.threads_for(rows_, row_bits_), std::max<int64_t>(rows_ / split_.parts, 1)));
    const Tiling shares = Team::shares({0, rows_}, threads);
    // A share's table has a slot before part 0 for the dropped rows, and its own cache lines.
    const auto stride = core::round_up<int64_t>(split_.parts + 1, 8) + 8;
    const auto tables = team_.scratch<int64_t>(shares.tiles() * stride, Team::Use::kLasting);
    const auto table_of = [&](Rows share) { return &tables[shares.index_of(share) * stride + 1]; };
    const MaskSplitter masks(job_, split_, keys_);
    const bool by_masks = masks.is_quicker();

    Team::for_each(threads, shares, [&](Rows share) {
      std::fill_n(table_of(share) - 1, split_.parts + 1, 0);
      by_masks ? masks.count(share, table_of(share)) : count(share, table_of(share));
    });
    int64_t kept = 0;
    store_offsets([&](int64_t part) {
      const int64_t begin = kept;
      for (int64_t at = part + 1; part < split_.parts && at < std::ssize(tables); at += stride) {
        kept += std::exchange(tables[at], kept);
      }
      return begin;
    });
    const Outcome outcome = outcome_of(kept);
    if (outcome.code != 0 || room_ == 0) return outcome;
    if (by_masks) {
      const Stores stores = is_past_cache() ? Stores::kStreamed : Stores::kCached;
      Team::for_each(threads, shares,
                     [&](Rows share) { masks.move(share, table_of(share), room_, stores); });
      return outcome;
    }
    if (kept == room_ && kept == rows_ && gains_from_lines(shares)) {
      const int64_t lines = split_.parts * std::ssize(job_.columns);
      const int64_t share_lines = lines + split_.parts / 8 + 1;
      auto* first = reinterpret_cast<LineBuffer::Line*>(core::round_up<uintptr_t>(
          reinterpret_cast<uintptr_t>(
              team_
                  .scratch<std::byte>((shares.tiles() * share_lines + 1) * kCacheLineBytes,
                                      Team::Use::kBrief)
                  .data()),
          kCacheLineBytes));
      Team::for_each(threads, shares, [&](Rows share) {
        move_by_lines(share, table_of(share), first + shares.index_of(share) * share_lines);
      });
      return outcome;
    }
    Team::for_each(threads, shares, [&](Rows share) { move(share, table_of(share), kept); });
    return outcome;
  }

  Outcome by_sorting() {
    using Entry = std::array<int64_t, 2>;  // A part and a row.
    const auto entries = team_.scratch<Entry>(rows_, Team::Use::kLasting);
    Integers integers;
    int64_t kept = 0;
    in_order({{0, rows_}, kIntegerRows}, Order::kForward, [&](Rows block) {
      load(block, integers);
      for (int64_t i = 0; i < block.count; ++i) {
        if (integers[i] != kNoPlace) entries[kept++] = {integers[i], block.first + i};
      }
    });
    std::ranges::sort(entries.first(kept));
    if (split_.offsets.operand != kNoOperand) {
      store_offsets([&, begin = int64_t{0}](int64_t part) mutable {
        while (begin < kept && entries[begin][0] < part) ++begin;
        return begin;
      });
    }
    in_order({{0, std::min(kept, room_)}, kIntegerRows}, Order::kForward, [&](Rows block) {
      for (int64_t i = 0; i < block.count; ++i) integers[i] = entries[block.first + i][1];
      write(block.count, Listed{integers.data()}, Consecutive{block.first});
    });
    return outcome_of(kept);
  }

 private:
  void load(Rows block, Integers& parts) {
    split_.drops_outside ? keys_.load(block, parts) : keys_.load_or_note(block, parts);
  }

  [[nodiscard]] bool is_past_cache() const {
    return rows_ >= Team::rows_within(kBitsPastTheCache, row_bits_);
  }

  [[nodiscard]] Array keys_after(Rows block) const {
    return array_of(job_, split_.keys).from(block.end());
  }

  // Calls visit(i), which uses row i's slot of the table. While that is in the cache, memory is
  // free to bring the arrays in `next`.
  template <class Visit, class... Arrays>
  void visit_slots(Rows block, const Integers& parts, const int64_t* table, const Visit& visit,
                   const Arrays&... next) const {
    if (split_.parts > kMaxCachedParts) {
      return visit_scattered(block.count, visit, [&](int64_t i) { return table + parts[i]; });
    }
    visit_fetching(
        block.count, [&](int64_t i, int64_t /*copy*/) { visit(i); }, next...);
  }

  // Gives each row the next place of its part.
  void find_places(Rows block, const Integers& parts, int64_t* next, Integers& places) const {
    const int32_t first_read = job_.columns.empty() ? split_.keys : job_.columns[0].input;
    visit_slots(
        block, parts, next, [&, next](int64_t i) { places[i] = next[parts[i]]++; },
        keys_after(block), array_of(job_, first_read).from(block.first));
  }

  [[nodiscard]] Outcome outcome_of(int64_t kept) const {
    return {{kept, split_.parts + 1},
            keys_.report(job_, Split::kBadKey) ? Split::kBadKey : split_.check_totals(rows_, kept)};
  }

  // Calls begin_of(part) for each part in turn, and one more.
  template <class BeginOf>
  void store_offsets(BeginOf begin_of) const {
    int64_t stored = 0;
    if (const int32_t output = split_.offsets.operand; output != kNoOperand) {
      stored = room_for(job_, output, {0, split_.parts + 1}).count;
      store_listed(array_of(job_, output), stored, Consecutive{0},
                   [&](int64_t part) { return core::plus(split_.base, begin_of(part)); });
    }
    for (int64_t part = stored; part < split_.parts; ++part) begin_of(part);
  }

  void count(Rows share, int64_t* table) {
    // Slot 0 of a copy is for the dropped rows.
    std::array<std::array<int64_t, kMaxCopiedParts + 1>, kCopies> copies;
    const bool has_copies = split_.parts <= kMaxCopiedParts;
    for (auto& copy : copies) std::fill_n(copy.begin(), has_copies ? split_.parts + 1 : 0, 0);
    Integers parts;
    in_order({share, kIntegerRows}, Order::kForward, [&](Rows block) {
      load(block, parts);
      if (has_copies) {
        visit_fetching(
            block.count, [&](int64_t i, int64_t copy) { ++copies[copy][parts[i] + 1]; },
            keys_after(block));
      } else {
        visit_slots(
            block, parts, table, [&](int64_t i) { ++table[parts[i]]; }, keys_after(block));
      }
    });
    for (int64_t part = 0; has_copies && part < split_.parts; ++part) {
      for (const auto& copy : copies) table[part] += copy[part + 1];
    }
  }

  [[nodiscard]] bool gains_from_lines(const Tiling& shares) const {
    return split_.parts > kMaxStreams && split_.parts * std::ssize(job_.columns) <= kMaxLines &&
           shares.tile_rows >= kMinRowsForLines &&
           std::ranges::all_of(job_.columns, [this](const core::ColumnPair& column) {
             return LineBuffer::suits(array_of(job_, column.output));
           });
  }

  // `lines` has one for each part and column, and then room for a copy of `next`.
  void move_by_lines(Rows share, int64_t* next, LineBuffer::Line* lines) const {
    auto* begins = reinterpret_cast<int64_t*>(lines + split_.parts * std::ssize(job_.columns));
    std::copy_n(next, split_.parts, begins);
    const auto for_each_column = [&](const auto& visit) {
      LineBuffer::Line* own = lines;
      for (const core::ColumnPair& column : job_.columns) {
        visit(array_of(job_, column.input), LineBuffer(array_of(job_, column.output), own, begins));
        own += split_.parts;
      }
    };
    Integers parts;
    Integers places;
    in_order({share, kIntegerRows}, Order::kForward, [&](Rows block) {
      keys_.load(block, parts);
      find_places(block, parts, next, places);
      for_each_column([&](const Array& input, const LineBuffer& buffer) {
        buffer.add(address_of(input, block.first), block.count, parts.data(), places.data());
      });
      write_order(block.count, Consecutive{block.first}, Listed{places.data()});
    });
    for_each_column([&](const Array& /*input*/, const LineBuffer& buffer) {
      for (int64_t part = 0; part < split_.parts; ++part) buffer.finish(part, next[part]);
    });
    hwy::FlushStream();
  }

  // `next` has the place of each part's next row.
  void move(Rows share, int64_t* next, int64_t kept) const {
    Integers parts;
    Integers sources;
    Integers places;
    const auto write_block = [&](int64_t count, auto source_of) {
      if (split_.parts <= kMaxStreams) return write(count, source_of, InStreams{{places.data()}});
      if (is_past_cache()) return write(count, source_of, Listed{places.data()});
      write(count, source_of, [cached = places.data()](int64_t i) { return cached[i]; });
    };
    next[kNoPlace] = room_;
    in_order({share, kIntegerRows}, Order::kForward, [&](Rows block) {
      const int64_t size = block.count;
      if (keys_.load(block, parts) && kept <= room_) {
        find_places(block, parts, next, places);
        return write_block(size, Consecutive{block.first});
      }
      int64_t listed = 0;
      for (int64_t i = 0; i < size; ++i) {
        const int64_t place = next[parts[i]]++;
        places[listed] = place;
        sources[listed] = block.first + i;
        listed += static_cast<int64_t>(place < room_);
      }
      write_block(listed, Listed{sources.data()});
    });
  }

  template <class SourceOf, class PlaceOf>
  void write(int64_t count, SourceOf source_of, PlaceOf place_of) const {
    for (const core::ColumnPair& column : job_.columns) {
      move_listed(array_of(job_, column.input), array_of(job_, column.output), count, source_of,
                  place_of);
    }
    write_order(count, source_of, place_of);
  }

  template <class SourceOf, class PlaceOf>
  void write_order(int64_t count, SourceOf source_of, PlaceOf place_of) const {
    if (split_.order.operand == kNoOperand) return;
    store_listed(
        array_of(job_, split_.order.operand), count, place_of,
        [source_of, base = split_.base](int64_t i) { return core::plus(base, source_of(i)); });
  }

  Team& team_;
  const Job& job_;
  const Split& split_;
  int64_t rows_;
  int64_t row_bits_;
  PlaceReader keys_;
  int64_t room_ = 0;  // How many rows the outputs take.
};

}  // namespace

Outcome run(Team& team, const Job& job, const Split& split, int64_t rows) {
  Splitter splitter(team, job, split, rows);
  return split.parts / kMaxPartsPerRow > rows ? splitter.by_sorting() : splitter.by_counting();
}

}  // namespace gpuemit::cpu
