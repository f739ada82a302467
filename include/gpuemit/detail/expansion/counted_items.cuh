// Items whose counts come from a user's function, as tiles of a WorkLine.
#pragma once

#include "gpuemit/detail/expansion/heads.cuh"
#include "gpuemit/detail/generator_call.cuh"
#include "gpuemit/detail/raw_item.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kMaxStateBytes = 64;
constexpr FaultCode kCountsDiffer = code_of(Argument::kCounts, Cause::kRunsDiffer);

template <bool kIsLong>
__device__ auto unsigned_number() {
  if constexpr (kIsLong) {
    return uint64_t{};
  } else {
    return uint32_t{};
  }
}

// generator.count(i) gives a Counted. A slice has at most kRows results. If kMayOpen, each item
// can be given one more result, with a k of -1, at which it can store its offset.
template <class Generator, int kRows, int kMostSlots, bool kMayOpen>
class CountedItems {
  using Result = decltype(any_of_type<Generator>().count(int64_t{}));
  using Count = decltype(Result::count);
  using State = decltype(Result::state);
  using Unsigned = decltype(unsigned_number<sizeof(Count) == 8>());
  using Wide = decltype(unsigned_number < sizeof(Count) == 8 || kMayOpen > ());
  static_assert(sizeof(State) <= kMaxStateBytes, "an item's state has at most 64 bytes");
  static constexpr bool kHasState = !__is_empty(State);
  static constexpr int kSlots = lesser(kMostSlots, sizeof(State) <= 4    ? 8
                                                   : sizeof(State) <= 16 ? 4
                                                   : sizeof(State) <= 36 ? 2
                                                                         : 1);

 public:
  static constexpr int kTileItems = kSlots * kWarpSize;

  // One warp's.
  struct Memory {
    Heads<kRows> heads;
    uint64_t skipped;             // The first owner's results before the slice.
    uint32_t places[kTileItems];  // An owner's first row, above its item.
    Bitwise<State> states[kHasState ? kTileItems : 1];
  };

  struct Owner {
    int64_t item;
    int64_t k;
    const State& state;
  };

  __device__ CountedItems(const Generator& generator, const GridScan& scan, const int64_t& items,
                          uint64_t* sums, bool opens, Memory& memory)
      : generator_(generator),
        scan_(scan),
        items_(items),
        sums_(sums),
        opens_(kMayOpen && opens),
        memory_(memory) {}

  __device__ uint32_t tiles() const { return divide_up<uint64_t>(items_, kTileItems); }

  __device__ uint64_t sum(uint32_t tile) const {
    uint64_t sum = 0;
    Unsigned bits = 0;
    Unsigned counts[kSlots];
    for_each_slot(tile, [&](int slot, bool is_item, const Result& result) {
      counts[slot] = is_item ? result.count : 0;
      sum += uint64_t{counts[slot]} + (is_item && opens_);
      bits |= counts[slot];
    });
    // A vote among the loads would keep them from overlapping.
    uint32_t mask = 0;
    const int lane = lane_index();
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const uint32_t owners = __ballot_sync(kFullMask, counts[slot] != 0);
      mask = lane == slot ? owners : mask;
    }
    if (lane < kSlots) masks_of(tile)[lane] = mask;
    const bool is_negative = static_cast<Count>(-1) < 1 && bits >> (8 * sizeof bits - 1) != 0;
    if (is_negative) scan_.record(code_of(Argument::kCounts, Cause::kNegative));
    return lesser<uint64_t>(
        warp_sum<uint64_t>(is_negative || uint64_t{bits} > kMaxItems ? kTooMany : sum), kTooMany);
  }

  // Readies owner_of() for the part's results, as rows from `skew` on, and returns whether it has.
  // Unless they are null, it stores the offsets of a tile that opens, from `start`.
  __device__ bool stage(const TilePart& part, int skew, const OffsetsTarget* offsets = nullptr,
                        int64_t start = 0) const {
    const bool stores_offsets = offsets != nullptr && offsets->bytes != 0 && part.opens;
    // Few results may mean few owners, and then no other item's function need run again.
    const int only_item =
        opens_ || stores_offsets || part.sum > kFewResults ? kMany : sparse_item(part.tile);
    bool agrees = true;
    if (only_item != kMany) {
      const Result result =
          generator_.count(first_of(part.tile) | static_cast<uint32_t>(greater(only_item, 0)));
      const Wide counts[] = {only_item >= 0 ? static_cast<Unsigned>(result.count) : 0};
      const Bitwise<State> states[] = {Bitwise<State>::of(result.state)};
      agrees = list(part, skew, counts, states, [&](int /*slot*/) { return only_item; });
    } else {
      Wide counts[kSlots];
      Bitwise<State> states[kSlots];
      for_each_slot(part.tile, [&](int slot, bool is_item, const Result& result) {
        counts[slot] = is_item ? Wide{static_cast<Unsigned>(result.count)} + opens_ : 0;
        if constexpr (kHasState) states[slot] = Bitwise<State>::of(result.state);
      });
      if (stores_offsets) {
        agrees = scan_counts<1>(counts, part.sum, [&](int slot, const auto& bounds) {
          const int64_t item = first_of(part.tile) + item_in_tile<1>(slot);
          if (item < items_) store_offset(*offsets, item, start + part.position + bounds[0]);
        });
      }
      if (part.count > 0)
        agrees = list(part, skew, counts, states,
                      [lane = lane_index()](int slot) { return slot * kWarpSize + lane; });
    }
    if (!agrees) scan_.record(kCountsDiffer);
    return agrees && part.count > 0;
  }

  // What owner_of() needs of the part that is staged.
  struct Origin {
    int64_t first_item;
    Wide skipped;
  };
  __device__ Origin origin_of(const TilePart& part) const {
    return {first_of(part.tile), static_cast<Wide>(memory_.skipped)};
  }

  __device__ Owner owner_of(const Origin& origin, int step, int lane) const {
    const int row = step * kWarpSize + lane;
    const int owner = memory_.heads.owner_of(step, lane);
    const uint32_t place = memory_.places[owner];
    const Wide rank = (row - (place >> 16)) + (owner == 0 ? origin.skipped : 0);
    const int64_t k =
        opens_ && rank == 0 ? -1 : static_cast<int64_t>(static_cast<Unsigned>(rank - opens_));
    return {origin.first_item | (place & 0xffff), k, memory_.states[kHasState ? owner : 0].get()};
  }

 private:
  static constexpr int kMany = -2;
  static constexpr int kFewResults = kTileItems;

  __device__ static int64_t first_of(uint32_t tile) { return int64_t{tile} * kTileItems; }

  // A word for each slot, with a bit for each item that has results.
  __device__ uint32_t* masks_of(uint32_t tile) const {
    return reinterpret_cast<uint32_t*>(sums_ + kMaxTileGroups + tiles()) + int64_t{tile} * kSlots;
  }

  // Gives each lane one of the tile's items that have results, or -1; or kMany, if there are more.
  __device__ int sparse_item(uint32_t tile) const {
    const int lane = lane_index();
    const uint32_t mask = lane < kSlots ? masks_of(tile)[lane] : 0;
    if (warp_sum<uint32_t>(__popc(mask)) > kWarpSize) return kMany;
    int listed = 0;
    __syncwarp();
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const uint32_t owners = __shfl_sync(kFullMask, mask, slot);
      if ((owners >> lane & 1) != 0)
        memory_.places[listed + __popc(owners & first_bits(lane))] = slot * kWarpSize + lane;
      listed += __popc(owners);
    }
    __syncwarp();
    return lane < listed ? static_cast<int>(memory_.places[lane]) : -1;
  }

  template <int kCount, class ItemAt>
  __device__ bool list(const TilePart& part, int skew, const Wide (&counts)[kCount],
                       const Bitwise<State> (&states)[kCount], ItemAt item_at) const {
    return memory_.heads.template build<1>(counts, part, skew,
                                           [&](int owner, int slot, int row, int64_t skipped) {
                                             memory_.places[owner] = row << 16 | item_at(slot);
                                             if constexpr (kHasState)
                                               memory_.states[owner] = states[slot];
                                             if (owner == 0) memory_.skipped = skipped;
                                           });
  }

  // No branch between the items keeps their loads from overlapping.
  template <class Visit>
  __device__ void for_each_slot(uint32_t tile, Visit visit) const {
    const int lane = lane_index();
    const int64_t left = items_ - first_of(tile);
    if (left >= kTileItems) {
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot)
        visit(slot, true, generator_.count(first_of(tile) + lane + slot * kWarpSize));
      return;
    }
    // A slot past the end runs the last item again.
    const int last = static_cast<int>(left) - 1;
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int item = slot * kWarpSize + lane;
      visit(slot, item <= last, generator_.count(first_of(tile) + lesser(item, last)));
    }
  }

  const Generator& generator_;
  const GridScan& scan_;
  const int64_t& items_;
  uint64_t* sums_;
  bool opens_;
  Memory& memory_;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
