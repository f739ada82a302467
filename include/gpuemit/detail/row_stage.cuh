// Rows of several columns, where they wait to be stored.
#pragma once

#include <new>
#include <utility>

#include "gpuemit/detail/block.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <int kCapacity, class Positions, class... Columns>
class RowStageOf;

template <int kCapacity, size_t... kPositions, class... Columns>
class RowStageOf<kCapacity, std::index_sequence<kPositions...>, Columns...> {
 public:
  using Targets = void* const[sizeof...(Columns)];

  // Consecutive rows, here or in the targets. One kind of address for both keeps a branch out of
  // the caller's loop.
  struct Rows {
    __device__ void put(uint64_t row, const Columns&... values) const {
      (::new (static_cast<Columns*>(firsts[kPositions]) + row) Columns(values), ...);
    }
    template <class Visit>
    __device__ void visit(uint64_t row, Visit visit) const {
      visit(static_cast<const Columns*>(firsts[kPositions])[row]...);
    }

    void* firsts[sizeof...(Columns)];
  };

  __device__ Rows rows_from(uint32_t row) { return {{column<kPositions, Columns>() + row...}}; }
  __device__ static Rows rows_in(Targets& targets, uint64_t position) {
    return {{static_cast<Columns*>(targets[kPositions]) + position...}};
  }

  // A team stores the first `rows` rows at `position`.
  __device__ void store(Targets& targets, uint64_t position, int rows, Team team) {
    (store_items(static_cast<Columns*>(targets[kPositions]) + position,
                 column<kPositions, Columns>(), rows, team),
     ...);
  }

  // The same for one warp.
  __device__ void store_by_warp(Targets& targets, uint64_t position, int rows) {
    (detail::store_by_warp(static_cast<Columns*>(targets[kPositions]) + position,
                           column<kPositions, Columns>(), rows, lane_in_warp()),
     ...);
  }

 private:
  static constexpr size_t kAlignment = [] {
    size_t most = kVectorBytes;
    ((most = greater(most, alignof(Columns))), ...);
    return most;
  }();
  template <size_t kPosition>
  static constexpr size_t kOffset =
      ((kPositions < kPosition ? round_up(kCapacity * sizeof(Columns), kAlignment) : 0) + ...);

  template <size_t kPosition, class T>
  __device__ T* column() {
    return reinterpret_cast<T*>(bytes_ + kOffset<kPosition>);
  }

  template <class T>
  __device__ static void store_items(T* to, const T* from, int count, Team team) {
    const int bytes = count * static_cast<int>(sizeof(T));
    if (alignof(T) % 4 != 0) return team_copy<false>(to, from, bytes, team);
    if (team.size < kWarpSize) return copy_bytewise(to, from, bytes, team);
    // A warp takes four 128-byte lines at a time.
    constexpr int kBatch = 4;
    const int step = (team.size & -kWarpSize) * kBatch;
    const int lead = static_cast<int>(reinterpret_cast<uintptr_t>(to) / 4 % kWarpSize);
    int i = (team.rank & -kWarpSize) * kBatch + (team.rank & (kWarpSize - 1)) - lead;
    if (i + lead >= step) return;
#pragma unroll 1
    for (; i < bytes / 4; i += step) {
      auto* words_to = reinterpret_cast<uint32_t*>(to) + i;
      const auto* words_from = reinterpret_cast<const uint32_t*>(from) + i;
      const int left = bytes / 4 - i;
      if (i >= 0) __stcs(words_to, *words_from);
#pragma unroll
      for (int k = 1; k < kBatch; ++k) {
        if (k * kWarpSize < left) __stcs(words_to + k * kWarpSize, words_from[k * kWarpSize]);
      }
    }
  }

  alignas(kAlignment) uint8_t bytes_[kOffset<sizeof...(Columns)>];
};

template <int kCapacity, class... Columns>
using RowStage = RowStageOf<kCapacity, std::index_sequence_for<Columns...>, Columns...>;

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
