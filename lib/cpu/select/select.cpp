#include "cpu/select/select.hpp"

#include <atomic>

#include "cpu/common/columns.hpp"
#include "cpu/common/item_sizes.hpp"

#include "cpu/select/compress.hpp"

namespace gpuemit::cpu {
namespace {

using core::Job;
using core::kNoOperand;
using core::Selection;

constexpr int64_t kRowsWorthAList = 16;  // For each that is kept.
// Filling a hole costs as much as packing this much of a column.
constexpr int64_t kBitsWorthAMove = 512;

int64_t count(const Team& team, const Job& job, int64_t rows) {
  const int64_t row_bits = row_bits_of_condition(job);
  std::atomic<int64_t> kept = 0;
  Team::for_each(team.threads_for(rows, row_bits), Team::cached_tiles({0, rows}, row_bits),
                 [&](Rows tile) {
                   Mask mask;
                   kept.fetch_add(evaluate(job, tile, mask), std::memory_order_relaxed);
                 });
  return kept;
}

// Evaluates each tile of rows and, while it is in the cache, writes it to every output.
class Selector {
 public:
  Selector(Team& team, const Job& job, const Selection& selection, const RankedMask* made = nullptr)
      : team_(team),
        job_(job),
        selection_(selection),
        made_(made),
        condition_bits_(made != nullptr ? 1 : row_bits_of_condition(job)),
        row_bits_(condition_bits_ + row_bits_of_inputs(job)) {
    if (selection.indices != kNoOperand) row_bits_ += row_bits_of(array_of(job, selection.indices));
  }

  Outcome run(int64_t rows) {
    if (selection_.in_place) {
      take_in_place(rows);
    } else {
      const int32_t threads = team_.threads_for(rows, row_bits_);
      if (rows >= Team::rows_within(kBitsPastTheCache, row_bits_)) {
        stores_ = threads == 1 ? Stores::kStreamedAlone : Stores::kStreamed;
      }
      take({0, rows}, threads);
    }
    const core::FaultCode code =
        misfit_ ? core::code_of(core::Argument::kOutput, core::Cause::kDoesNotFitType) : 0;
    return {{kept_, rows - kept_}, code};
  }

 private:
  // The rows rejected so far leave a gap behind the next row. As many rows as fit that gap write
  // nothing that they read, so threads can share them. While it is small, one thread goes in order.
  void take_in_place(int64_t rows) {
    team_.reserve(Team::cached_tiles({0, rows}, row_bits_));
    for (int64_t done = 0; done < rows;) {
      // The margin covers the row before the first, and the byte that BIT rows share with it.
      const int64_t gap = ((done - kept_) / kWordRows - 1) * kWordRows;
      const int32_t threads = team_.threads_for(std::min(gap, rows - done), row_bits_);
      const int64_t step = threads > 1 ? gap : Team::rows_worth_a_thread(row_bits_);
      const Rows round{done, std::min(step, rows - done)};
      take(round, threads);
      done = round.end();
    }
  }

  // Columns are written one after another, so only one at a time needs room in the cache.
  [[nodiscard]] Tiling tiles_of(Rows rows, int32_t threads) const {
    // Only streaming fetches the next tile meanwhile. Without that, long runs read faster.
    if (threads == 1 && stores_ == Stores::kCached && job_.columns.size() < 2) {
      return Team::cached_tiles(rows, std::max(condition_bits_, row_bits_ - condition_bits_));
    }
    const Tiling shortest = Team::two_pass_tiles(rows, threads, row_bits_, condition_bits_);
    if (job_.columns.size() < 2) return shortest;
    const int64_t one_column = condition_bits_ + row_bits_ / std::ssize(job_.columns);
    const int64_t longest =
        Team::two_pass_tiles(rows, threads, one_column, condition_bits_).tile_rows;
    // Each thread gets several tiles, unless a column's part of one would be too short to repay it.
    constexpr int64_t kFewestRows = 1024;
    const auto share = core::divide_up<int64_t>(rows.count, threads);
    const auto balanced = core::round_up<int64_t>(
        threads == 1 ? share : std::max(share / 4, std::min(share, kFewestRows)), kWordRows);
    return {rows, std::max(std::min(balanced, longest), shortest.tile_rows)};
  }

  void take(Rows rows, int32_t threads) {
    kept_ += team_.scan<Mask>(
        threads, tiles_of(rows, threads),
        [this](Rows tile, Mask& mask) {
          return made_ != nullptr ? made_->copy(tile, mask) : evaluate(job_, tile, mask);
        },
        [this](Rows tile, Mask& mask, int64_t before, int64_t kept) {
          write(tile, mask, {kept_ + before, kept});
        });
  }

  // `kept` is the tile's place among all the kept rows.
  void write(Rows tile, Mask& mask, Rows kept) {
    if (job_.columns.size() > 1 && kept.count * kRowsWorthAList <= tile.count) {
      return write_listed(tile, mask, kept);
    }
    for (const core::ColumnPair& column : job_.columns) write_column(tile, mask, column, kept);
    if (selection_.indices != kNoOperand) write_indices(tile, mask, kept);
    if (selection_.rejected != kNoOperand) {
      invert(mask, tile.count);
      write_column(tile, mask, {job_.columns[0].input, selection_.rejected},
                   {tile.first - kept.first, tile.count - kept.count});
    }
  }

  // A few kept rows are found once, for all the columns.
  void write_listed(Rows tile, const Mask& mask, Rows kept) const {
    std::array<uint16_t, kMaxMaskRows / kRowsWorthAList> list;
    uint16_t* next = list.data();
    for_each_kept(mask.data(), kept.count,
                  [&](int64_t row) { *next++ = static_cast<uint16_t>(row); });
    for (const core::ColumnPair& column : job_.columns) {
      const core::Array& input = array_of(job_, column.input);
      const Rows target = room_for(job_, column.output, kept);
      if (input.is_bits() || input.item_bytes > kCacheLineBytes || target.count == 0) {
        write_column(tile, mask, column, kept);
        continue;
      }
      const std::byte* from = address_of(input, tile.first);
      std::byte* to = address_of(array_of(job_, column.output), target.first);
      with_copier(input.item_bytes, [&](auto copy) {
        const auto source = [&list, from, stride = int64_t{input.stride}](int64_t i) {
          return from + list[i] * stride;
        };
        const auto move = [&, to](int64_t i) {
          std::array<std::byte, kCacheLineBytes> item;  // In place, a row may be its own target.
          copy(item.data(), source(i));
          copy(to + i * copy.bytes(), item.data());
        };
        visit_scattered(target.count, move, source);
      });
    }
  }

  void write_column(Rows tile, const Mask& mask, core::ColumnPair column, Rows items) const {
    const Rows target = room_for(job_, column.output, items);
    if (target.count == 0) return;
    compress(mask, array_of(job_, column.input), tile, array_of(job_, column.output), target,
             stores_);
  }

  void write_indices(Rows tile, const Mask& mask, Rows kept) {
    const core::IndexRange range = selection_.range;
    if (!range.has(tile.first) || !range.has(tile.end() - 1)) {
      bool fits = true;
      for_each_kept(mask.data(), kept.count,
                    [&](int64_t row) { fits = fits && range.has(tile.first + row); });
      if (!fits) {
        misfit_.store(true, std::memory_order_relaxed);
        return;
      }
    }
    const Rows target = room_for(job_, selection_.indices, kept);
    if (target.count == 0) return;
    compress_indices(mask,
                     static_cast<uint64_t>(selection_.base) + static_cast<uint64_t>(tile.first),
                     tile.count, array_of(job_, selection_.indices), target, stores_);
  }

  Team& team_;
  const Job& job_;
  const Selection& selection_;
  const RankedMask* made_;
  int64_t condition_bits_;
  int64_t row_bits_;
  Stores stores_ = Stores::kCached;
  int64_t kept_ = 0;  // By the rounds that have finished.
  std::atomic<bool> misfit_ = false;
};

}  // namespace

void select_masked(Team& team, const Job& job, const Selection& selection, int64_t rows,
                   const RankedMask& mask) {
  if (!job.columns.empty()) Selector(team, job, selection, &mask).run(rows);
}

Outcome run(Team& team, const Job& job, const Selection& selection, int64_t rows) {
  if (selection.fills_holes) {
    const RankedMask mask(team, job, rows);
    const int64_t holes = mask.kept() - mask.rank(mask.kept());
    if (holes * kBitsWorthAMove * std::ssize(job.columns) / row_bits_of_inputs(job) <= rows) {
      fill_holes(team, job, mask);
    } else {
      select_masked(team, job, selection, rows, mask);
    }
    return {{mask.kept()}};
  }
  if (job.columns.empty() && selection.indices == kNoOperand) {
    const int64_t kept = count(team, job, rows);
    return {{kept, rows - kept}};
  }
  return Selector(team, job, selection).run(rows);
}

}  // namespace gpuemit::cpu
