// How an operation shares its rows among threads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "core/memory/demand.hpp"
#include "core/types.hpp"
#include "cpu/common/rows.hpp"
#include "cpu/runtime/pool.hpp"
#include "cpu/runtime/targets.hpp"

// This must follow the choice of targets.
#include <hwy/cache_control.h>

namespace gpuemit::cpu {

// A sum stops just past the most items that a buffer can have, so that it never wraps.
constexpr int64_t add_totals(int64_t left, int64_t right) {
  return std::min(left + right, core::kMaxItems + 1);
}

// One context's use of the pool. Costs are in bits of memory a row, so that BIT columns have one.
class Team {
 public:
  // 0 is one for each core.
  void set_limit(int32_t threads) {
    limit_ = threads > 0 ? threads : std::min(usable_cores(), core::kMaxThreads);
  }

  [[nodiscard]] int32_t limit() const { return limit_; }

  // The whole words of rows that take up `bits`; at least one.
  static int64_t rows_within(int64_t bits, int64_t row_bits) {
    return std::max(bits / std::max<int64_t>(row_bits, 1) / kWordRows * kWordRows, kWordRows);
  }

  // The fewest rows that repay waking a thread.
  static int64_t rows_worth_a_thread(int64_t row_bits) {
    return rows_within(kBitsWorthAThread, row_bits);
  }

  [[nodiscard]] int32_t threads_for(int64_t rows, int64_t row_bits) const {
    return static_cast<int32_t>(
        std::clamp<int64_t>(rows / rows_worth_a_thread(row_bits), 1, limit_));
  }

  // Tiles that fit a Mask, and stay in a core's cache from one pass over them to the next.
  static Tiling cached_tiles(Rows rows, int64_t row_bits) {
    return {rows, std::min(rows_within(kTileBits, row_bits), kMaxMaskRows)};
  }

  // For work that reads `first_bits` of each row's `row_bits`, and then writes. A lone thread takes
  // short tiles, so that the reading of one overlaps the writing of the last.
  static Tiling two_pass_tiles(Rows rows, int32_t threads, int64_t row_bits, int64_t first_bits) {
    constexpr int64_t kShortBits = 8 * kShortTileBytes;
    constexpr int64_t kFewestRows = 1024;
    const int64_t cached = cached_tiles(rows, row_bits).tile_rows;
    if (threads > 1) return {rows, cached};
    return {rows, std::min(std::max(rows_within(kShortBits, first_bits), kFewestRows), cached)};
  }

  // One tile for each thread: memcpy bypasses the cache only when it sees that the copy is large.
  static Tiling shares(Rows rows, int32_t threads) {
    return {rows, std::max<int64_t>(core::divide_up<int64_t>(rows.count, threads), 1)};
  }

  // An operation may hold lasting scratch while one of its steps takes brief scratch. The addresses
  // of wide rows outlast the operation that moves them.
  enum class Use : uint8_t { kBrief, kLasting, kAddresses };

  // Uninitialised memory, good until the next request for that use. It is kept for later calls.
  template <class Value>
  std::span<Value> scratch(int64_t count, Use use) {
    Scratch& block = scratch_[static_cast<size_t>(use)];
    const size_t bytes = static_cast<size_t>(count) * sizeof(Value);
    if (bytes > block.bytes) {
      block.drop();
      block.data = std::make_unique_for_overwrite<std::byte[]>(bytes);
      block.bytes = bytes;
    }
    block.asked = std::max(block.asked, bytes);
    return {reinterpret_cast<Value*>(block.data.get()), static_cast<size_t>(count)};
  }

  [[nodiscard]] int64_t scratch_bytes() const {
    return static_cast<int64_t>(scratch_[0].bytes + scratch_[1].bytes + scratch_[2].bytes);
  }
  void drop_scratch() {
    for (Scratch& block : scratch_) block.drop();
  }
  // For the end of an operation.
  void drop_scratch_past(size_t limit) {
    for (Scratch& block : scratch_) {
      if (std::exchange(block.asked, 0) > limit) block.demand.note();
      if (!block.demand.is_lasting() && block.bytes > limit) block.drop();
    }
  }

  // Calls work(tile) once for each tile.
  template <class Work>
  static void for_each(int32_t threads, const Tiling& tiling, const Work& work) {
    Tickets tickets(tiling);
    run_together(threads, [&] {
      for (int64_t index = 0; tickets.claim_tile(index);) work(tiling.tile(index));
    });
  }

  // After this, a scan() of no more tiles allocates nothing, and so cannot fail.
  void reserve(const Tiling& tiling) { totals_.reserve(static_cast<size_t>(tiling.tiles())); }

  // A prefix sum in one pass over memory. Returns the sum of the tiles' totals, by add_totals().
  //
  // measure(tile, state) returns a tile's total. Then place(tile, state, before, total) runs once
  // on the same thread, with the sum over all earlier tiles. One thread takes the tiles in order.
  // With more, a tile may be measured again at any time, so place() must not write what that reads.
  // Its streaming stores are complete on return.
  template <class State, class Measure, class Place>
  int64_t scan(int32_t threads, const Tiling& tiling, const Measure& measure, const Place& place) {
    if (threads == 1) return scan_alone<State>(tiling, measure, place);
    totals_.assign(static_cast<size_t>(tiling.tiles()), kUnknown);
    Tickets tickets(tiling);
    run_together(threads, [&] {
      const auto publish = [&](int64_t index, State& state) {
        const int64_t total = measure(tiling.tile(index), state);
        total_of(index).store(total, std::memory_order_relaxed);
        return total;
      };
      State own;
      State spare;
      int64_t summed = 0;
      int64_t before = 0;
      for (int64_t index = 0; tickets.claim_tile(index);) {
        const int64_t total = publish(index, own);
        for (; summed < index; ++summed) {
          // A thread that has lost its core holds up no other: they measure its tile themselves.
          const int64_t earlier = await_total(summed);
          before = add_totals(before, earlier != kUnknown ? earlier : publish(summed, spare));
        }
        place(tiling.tile(index), own, before, total);
      }
      hwy::FlushStream();
    });
    return std::accumulate(totals_.begin(), totals_.end(), int64_t{0}, add_totals);
  }

 private:
  static constexpr int64_t kTileBits = int64_t{8} * 128 * 1024;
  static constexpr int64_t kBitsWorthAThread = int64_t{8} * 512 * 1024;
  static constexpr int64_t kUnknown = -1;
  static constexpr std::chrono::microseconds kPatience{50};

  struct Scratch {
    void drop() {
      data.reset();
      bytes = 0;
    }

    std::unique_ptr<std::byte[]> data;
    size_t bytes = 0;
    size_t asked = 0;  // By the present operation.
    core::Demand demand;
  };

  // Hands out tiles in order. It has a cache line to itself, since every thread writes it.
  class alignas(64) Tickets {
   public:
    explicit Tickets(const Tiling& tiling) : tiles_(tiling.tiles()) {}

    bool claim_tile(int64_t& index) {
      index = next_.fetch_add(1, std::memory_order_relaxed);
      return index < tiles_;
    }

   private:
    std::atomic<int64_t> next_ = 0;
    int64_t tiles_;
  };

  template <class State, class Measure, class Place>
  static int64_t scan_alone(const Tiling& tiling, const Measure& measure, const Place& place) {
    State state;
    int64_t before = 0;
    for (int64_t index = 0, tiles = tiling.tiles(); index < tiles; ++index) {
      const int64_t total = measure(tiling.tile(index), state);
      place(tiling.tile(index), state, before, total);
      before = add_totals(before, total);
    }
    hwy::FlushStream();
    return before;
  }

  std::atomic_ref<int64_t> total_of(int64_t index) {
    return std::atomic_ref(totals_[static_cast<size_t>(index)]);
  }

  int64_t await_total(int64_t index) {
    const auto look = [&] { return total_of(index).load(std::memory_order_relaxed); };
    if (look() == kUnknown) {
      const auto deadline = std::chrono::steady_clock::now() + kPatience;
      while (look() == kUnknown && std::chrono::steady_clock::now() < deadline) {
      }
    }
    return look();
  }

  int32_t limit_ = 1;
  std::vector<int64_t> totals_;  // One for each tile of a scan.
  std::array<Scratch, 3> scratch_;
};

}  // namespace gpuemit::cpu
