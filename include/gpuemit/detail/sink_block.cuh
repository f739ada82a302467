// One block's part in filling a sink: it sums its threads' counts, finds where its tile goes, and
// stores the rows that its threads have staged.
//
// The quick path needs whole warps, none of whose threads has returned, and rows that all fit the
// stage. It finds the tile's position last. The general path finds it first, so that rows can also
// go straight to memory.
#pragma once

#include <type_traits>

#include "gpuemit/detail/look_back.cuh"
#include "gpuemit/detail/offsets.cuh"
#include "gpuemit/detail/row_stage.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <int kColumns>
struct SinkParams {
  __device__ SinkState& state() const { return *reinterpret_cast<SinkState*>(view.scan.control); }
  __device__ GridScan scan() const { return {view.scan, kSinkTag}; }
  __device__ void record(Cause cause) const {
    atomicMax(inverted_code, ~code_of(Argument::kKernel, cause));
  }
  __device__ bool has_offsets() const { return view.offsets.bytes != 0; }
  __device__ uint32_t max_tiles() const { return static_cast<uint32_t>(view.scan.capacity); }
  __device__ bool has_threads_in(uint32_t tile) const {
    return int64_t{tile} * view.block_threads < state().threads;
  }

  SinkView view;
  void* columns[kColumns];
  uint32_t* inverted_code;  // The scan's. Ready made, or every thread would work it out.
};

// One thread's part of a tile.
template <class Rows, class Count>
struct ThreadShare {
  static constexpr uint32_t kPlaced = ~0U;

  __device__ bool is_placed() const { return block_rows == kPlaced; }

  Rows rows;
  Count room;  // How many of them may be written.
  uint32_t tile;
  uint32_t side;
  uint32_t block_rows;  // Or kPlaced, after the general path.
  uint64_t before;      // The rows of the block's earlier threads.
};

// In a loop, a tile stays in one of two stages until the next but one has loaded. By then the
// counts that place it are nearly always there.
struct HeldTile {
  static constexpr uint32_t kNone = ~0U;

  uint32_t tile;
  uint32_t rows;
};

struct NoLoopState {};

struct LoopState {
  static constexpr int kMaxThreads = 1024;

  uint32_t tile;      // The next to be reserved.
  uint32_t reserved;  // The last that was.
  uint32_t side;      // The stage that it gets.
  HeldTile held[2];
  uint64_t held_position;
  uint16_t slots[2][kMaxThreads];  // Each thread's in a held tile, for the offsets.
};

template <SinkOrder kOrder, int kCapacity, class... Columns>
class SinkBlock {
  static constexpr bool kInLoop = kOrder == SinkOrder::kLoop;
  static constexpr bool kLooksBack = kInLoop || kOrder == SinkOrder::kBlocks;
  using Stage = RowStage<kCapacity, Columns...>;

 public:
  using Params = SinkParams<sizeof...(Columns)>;
  template <class Count>
  using Share = ThreadShare<typename Stage::Rows, Count>;

  // `count` is at most kMaxItems.
  template <class Count>
  __device__ Share<Count> reserve(const Params& sink, Count count) {
    Share<Count> share{};
    [[maybe_unused]] HeldTile held{};
    if constexpr (kInLoop) {
      // This goes first, so that it is in flight beside the loads that `count` waits for.
      share.tile = loop_.tile;
      share.side = loop_.side & 1;
      held = loop_.held[share.side];
      if (warp_in_block() == 0) look_ahead(sink, held);
    } else if constexpr (kOrder != SinkOrder::kAny) {
      share.tile = static_cast<uint32_t>(lesser<uint64_t>(block_in_grid(), sink.max_tiles()));
    }

    // A block's sum of these has 32 bits. In a loop, the quick path claims the next tile before the
    // rows are made, so later tiles would wait for a thread that has many.
    constexpr uint32_t kMaxShortCount = kInLoop ? 256 : 1 << 21;
    const auto short_count = static_cast<uint32_t>(count);
    const uint32_t inclusive = warp_inclusive_sum(short_count);
    const int lane = lane_in_warp();
    if (lane == kWarpSize - 1) warp_sums_[warp_in_block()] = inclusive;
    const int padded_size = (block_size() + kWarpSize - 1) & -kWarpSize;
    const bool is_regular = __syncthreads_count(count <= kMaxShortCount) == padded_size;
    const uint32_t sum = lane * kWarpSize < padded_size ? warp_sums_[lane] : 0;
    const uint32_t slot = warp_sum(lane < warp_in_block() ? sum : 0) + inclusive - short_count;
    share.before = slot;
    share.block_rows = warp_sum(sum);

    const bool needs_position = kOrder != SinkOrder::kAny && !kInLoop && sink.has_offsets();
    if (!is_regular || share.block_rows > kCapacity || needs_position) {
      reserve_in_general(sink, count, is_regular, held, share);
      return share;
    }
    share.rows = stages_[share.side].rows_from(slot);
    share.room = count;
    if (rank_in_block() == 0) announce(sink, share.tile, share.block_rows);
    if constexpr (kInLoop) {
      const uint32_t next = rank_in_block() == 0 ? sink.scan().claim_tile() : 0;
      store_held(sink, share.side, held, loop_.held_position, Team::whole_block());
      if (rank_in_block() == 0) {
        advance(share, {share.tile, share.block_rows});
        loop_.tile = next;
      }
      __syncthreads();
      if (sink.has_offsets())
        loop_.slots[share.side][rank_in_block()] = static_cast<uint16_t>(slot);
    }
    return share;
  }

  template <class Count>
  __device__ void commit(const Params& sink, const Share<Count>& share) {
    if (share.is_placed()) {
      commit_placed(sink, share, live_threads());
    } else if constexpr (!kInLoop) {
      __syncthreads();
      // One warp waits and stores. If the others then end, the next block can take their place.
      if (warp_in_block() != 0) return;
      if (kLooksBack && share.block_rows == 0 && share.tile % kGroupTiles != 0) return;
      const uint64_t position = find_position<WholeWarp>(sink, share.tile, share.block_rows);
      const int rows = rows_that_fit(sink, position, share.block_rows);
      if (rows > 0) stages_[share.side].store_by_warp(sink.columns, position, rows);
    }
  }

  // As commit(), and returns the position of this thread's first row.
  template <class Count>
  __device__ uint64_t commit_with_position(const Params& sink, const Share<Count>& share) {
    const Team team = live_threads();
    if (share.is_placed()) {
      const uint64_t position = position_ + share.before;
      commit_placed(sink, share, team);
      return position;
    }
    if constexpr (kInLoop) {
      if (team.rank == 0) loop_.held[share.side].tile = HeldTile::kNone;
    }
    const uint64_t position = share_position(sink, share.tile, share.block_rows, team, position_);
    if (kInLoop && sink.has_offsets()) {
      store_offsets(sink, share.tile, rank_in_block(), rank_in_block() + 1, 1,
                    [&](int /*rank*/) { return position + share.before; });
    }
    store(sink, share.side, position, share.block_rows, team);
    return position + share.before;
  }

  // These three make a loop. The first two return its next tile, which may be past the last.
  __device__ uint32_t begin_loop(const Params& sink) {
    if (live_threads().rank == 0) {
      loop_.tile = sink.scan().claim_tile();
      loop_.reserved = loop_.held[0].tile = loop_.held[1].tile = HeldTile::kNone;
      loop_.side = 0;
    }
    __syncthreads();
    return loop_.tile;
  }

  __device__ uint32_t tile_after(const Params& sink, uint32_t tile) const {
    if (loop_.reserved == tile) return loop_.tile;
    sink.record(Cause::kWrongLaunch);
    return HeldTile::kNone;
  }

  __device__ void end_loop(const Params& sink, uint32_t tiles_done) {
    const Team team = live_threads();
#pragma unroll 1
    for (uint32_t turn = 0; turn < 2; ++turn) {
      const uint32_t side = (loop_.side + turn) & 1;
      store_held(sink, side, loop_.held[side], kNotYetKnown, team);
      __syncthreads();
    }
    if (team.rank == 0) sink.scan().add_to_total(tiles_done, 1);
  }

 private:
  // For warp 0.
  __device__ void look_ahead(const Params& sink, HeldTile held) {
    if (held.tile < sink.max_tiles() && __ballot_sync(kFullMask, 1) == kFullMask) {
      // It must not wait, as this block has yet to publish the count of its next tile.
      const uint64_t position = LookBack(sink.view).position_of<WholeWarp, false>(held.tile);
      if (rank_in_block() == 0) loop_.held_position = position;
    }
  }

  template <class Count>
  __device__ void advance(const Share<Count>& share, HeldTile held) {
    loop_.reserved = share.tile;
    loop_.held[share.side] = held;
    loop_.side = share.side ^ 1;
  }

  // Later tiles wait for a tile from when it is claimed, so a block that has had to wait for its
  // position and write rows one by one claims its next only now.
  template <class Count>
  __device__ void commit_placed(const Params& sink, const Share<Count>& share, Team team) {
    const uint32_t next = kInLoop && team.rank == 0 ? sink.scan().claim_tile() : 0;
    store(sink, share.side, position_, staged_rows_, team);
    if constexpr (kInLoop) {
      if (team.rank == 0) loop_.tile = next;
      __syncthreads();
    }
  }

  __device__ void store_held(const Params& sink, uint32_t side, HeldTile held, uint64_t position,
                             Team team) {
    if (held.tile < sink.max_tiles()) {
      if (position == kNotYetKnown) {
        __syncthreads();
        position = share_position(sink, held.tile, held.rows, team, loop_.held_position);
      }
      store(sink, side, position, lesser<uint32_t>(held.rows, kCapacity), team);
      if (sink.has_offsets()) {
        store_offsets(sink, held.tile, team.rank, block_size(), team.size,
                      [&](int rank) { return position + loop_.slots[side][rank]; });
      }
    }
  }

  template <class Count>
  __device__ void reserve_in_general(const Params& sink, Count count, bool is_regular,
                                     [[maybe_unused]] HeldTile held, Share<Count>& share) {
    const Team team = is_regular ? Team::whole_block() : live_threads();
    const PrefixAndTotal<uint64_t> sums =
        is_regular ? PrefixAndTotal<uint64_t>{share.before, share.block_rows}
                   : sum_over_team(count, team);
    const uint64_t total = lesser<uint64_t>(sums.total, kMaxItems + 1);
    if (team.rank == 0) announce(sink, share.tile, total);
    if constexpr (kInLoop) {
      if (team.rank == 0) {
        advance(share, {HeldTile::kNone, 0});
        loop_.tile = HeldTile::kNone;  // Without a commit, the loop ends.
      }
      store_held(sink, share.side, held, kNotYetKnown, team);
      __syncthreads();
    }

    // The stage takes the rows of the first threads, as far as they fit. Gathering the others into
    // wider stores needs a branch in the caller's loop, which costs real kernels more than it
    // saves.
    const bool is_staged = sums.before + count <= kCapacity;
    if (sums.total <= kCapacity ? team.rank == 0 : sums.before <= kCapacity && !is_staged) {
      staged_rows_ = static_cast<uint32_t>(sums.total <= kCapacity ? sums.total : sums.before);
    }
    const uint64_t position =
        share_position(sink, share.tile, total, team, position_) + sums.before;
    if (kOrder != SinkOrder::kAny && sink.has_offsets()) {
      store_team_offsets(sink, share.tile, team, position, count);
    }
    share.rows = is_staged ? stages_[share.side].rows_from(static_cast<uint32_t>(sums.before))
                           : Stage::rows_in(sink.columns, position);
    share.room = is_staged ? count : rows_that_fit(sink, position, count);
    share.block_rows = share.kPlaced;
    share.before = sums.before;
  }

  __device__ PrefixAndTotal<uint64_t> sum_over_team(uint64_t count, Team team) {
    const uint32_t lanes = __ballot_sync(kFullMask, 1);
    const PrefixAndTotal<uint64_t> in_warp = sum_over_lanes(lanes, count);
    if (lane_in_warp() == __ffs(lanes) - 1) long_warp_sums_[warp_in_block()] = in_warp.total;
    __syncthreads();
    PrefixAndTotal<uint64_t> sums{};
#pragma unroll 1
    for (int warp = 0; warp * kWarpSize < block_size(); ++warp) {
      if (warp == warp_in_block()) sums.before = sums.total + in_warp.before;
      if (team.warps >> warp & 1) sums.total += long_warp_sums_[warp];
    }
    return sums;
  }

  // For one thread, as soon as the tile's count is known.
  __device__ static void announce(const Params& sink, uint32_t tile, uint64_t rows) {
    if constexpr (kOrder != SinkOrder::kAny) {
      const bool is_inside = tile < sink.max_tiles();
      if (kLooksBack && is_inside) LookBack(sink.view).publish(tile, rows);
      if (block_size() != sink.view.block_threads || (!is_inside && rows != 0)) {
        sink.record(Cause::kWrongLaunch);
      }
    }
  }

  // Every lane gets the position.
  template <class Lanes>
  __device__ static uint64_t find_position(const Params& sink, uint32_t tile, uint64_t rows) {
    if constexpr (kOrder == SinkOrder::kAny) {
      uint64_t position = 0;
      if (Lanes::rank() == 0 && rows != 0) position = sink.scan().add_to_total(rows);
      if (position + rows > kMaxItems) sink.record(Cause::kSumTooLarge);
      return Lanes::kSize == 1 ? position : __shfl_sync(kFullMask, position, 0);
    } else if constexpr (kLooksBack) {
      if (tile >= sink.max_tiles()) return kNowhere;
      return LookBack(sink.view).position_of<Lanes, true>(tile);
    } else {
      if (tile >= sink.max_tiles()) return kNowhere;
      const uint64_t position = sink.view.scan.words[tile];
      const bool agrees = sink.view.scan.words[tile + 1] - position == rows;
      if (Lanes::rank() == 0 && sink.has_threads_in(tile)) sink.scan().add_to_total(1, 1);
      if (!agrees) sink.record(Cause::kNotAsCounted);
      return agrees ? position : kNowhere;
    }
  }

  // The whole team gets the position, through a word that none of it is still reading.
  __device__ static uint64_t share_position(const Params& sink, uint32_t tile, uint64_t rows,
                                            Team team, uint64_t& shared) {
    if (kLooksBack && team.size == block_size() && team.size >= kWarpSize) {
      if (team.rank < kWarpSize) {
        const uint64_t position = find_position<WholeWarp>(sink, tile, rows);
        if (team.rank == 0) shared = position;
      }
    } else if (team.rank == 0) {
      shared = find_position<LoneThread>(sink, tile, rows);
    }
    __syncthreads();
    return shared;
  }

  template <class Count>
  __device__ static Count rows_that_fit(const Params& sink, uint64_t position, Count rows) {
    const auto capacity = static_cast<uint64_t>(sink.view.capacity);
    return position < capacity ? static_cast<Count>(lesser<uint64_t>(rows, capacity - position))
                               : 0;
  }

  __device__ void store(const Params& sink, uint32_t side, uint64_t position, uint32_t rows,
                        Team team) {
    const int stored = rows_that_fit(sink, position, rows);
    if (stored > 0) stages_[side].store(sink.columns, position, stored, team);
  }

  // Gives offset_of(rank) to a tile's threads from `begin` to `end - 1`, `step` apart.
  template <class OffsetOf>
  __device__ static void store_offsets(const Params& sink, uint32_t tile, int begin, int end,
                                       int step, OffsetOf offset_of) {
    const int64_t first = int64_t{tile} * sink.view.block_threads;
    end = static_cast<int>(greater<int64_t>(lesser<int64_t>(end, sink.state().threads - first), 0));
#pragma unroll 1
    for (int rank = begin; rank < end; rank += step) {
      store_offset(sink.view.offsets, first + rank, static_cast<int64_t>(offset_of(rank)));
    }
  }

  // A thread that has returned has no rows, so its offset is where the rows before it end. The
  // first live thread of its warp writes that if it comes later, and otherwise the last one before
  // it.
  template <class Count>
  __device__ static void store_team_offsets(const Params& sink, uint32_t tile, Team team,
                                            uint64_t position, Count count) {
    const int rank = rank_in_block();
    const int warp_first = rank - lane_in_warp();
    const uint32_t lanes = __ballot_sync(kFullMask, 1);
    const uint32_t later_lanes = lanes & ~first_bits(lane_in_warp() + 1);
    const uint32_t later_warps = team.warps & ~first_bits(warp_in_block() + 1);
    const int begin = team.rank == 0 ? 0 : lane_in_warp() == __ffs(lanes) - 1 ? warp_first : rank;
    int end = later_warps != 0 ? (__ffs(later_warps) - 1) * kWarpSize : block_size();
    if (later_lanes != 0) end = warp_first + __ffs(later_lanes) - 1;
    store_offsets(sink, tile, begin, lesser(end, block_size()), 1,
                  [&](int other) { return position + (other > rank ? count : 0); });
  }

  Stage stages_[kInLoop ? 2 : 1];
  uint32_t warp_sums_[kWarpSize];
  uint64_t long_warp_sums_[kWarpSize];
  uint64_t position_;
  uint32_t staged_rows_;
  std::conditional_t<kInLoop, LoopState, NoLoopState> loop_;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
