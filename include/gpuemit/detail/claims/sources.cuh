// The two kinds of work that a generator's warps go through in steps, with a run for each lane:
// items, and each (item, k) of an expansion.
//
// A source's for_each_step(begin, end, visit) calls visit(step, run) with the whole warp. If
// `run.is_live`, run(out...) calls the generator. If `run.opens`, the outputs of `run.item` begin
// there. A slice of n units has at most n / 32 steps, rounded up.
#pragma once

#include "gpuemit/detail/claims/claim_scan.cuh"
#include "gpuemit/detail/expansion/counted_items.cuh"
#include "gpuemit/detail/generator_call.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <class Generator>
class ItemSource {
 public:
  __device__ ItemSource(const GeneratorParams& params, const GridScan& /*scan*/,
                        const Generator& generator, const int64_t& items, bool /*has_offsets*/)
      : params_(params), generator_(generator), items_(items) {}

  __device__ int64_t work() const { return items_; }

  // With kUnrolls, the loads of several steps overlap, at the price of more code.
  template <bool kUnrolls, class Visit>
  __device__ void for_each_step(int64_t begin, int64_t end, Visit visit) const {
    constexpr int kBatch = 4;
    if (begin >= end) return;
    const auto count = static_cast<int>(end - begin);
    const int64_t own = begin + lane_index();
    prefetch_items(generator_, params_.first + begin, count);
    int step = 0;
    if constexpr (kUnrolls) {
      const bool can_unroll = Running<Generator>::can_unroll(generator_, params_.first + end);
#pragma unroll 1
      for (; can_unroll && (step + kBatch) * kWarpSize <= count; step += kBatch) {
#pragma unroll
        for (int k = 0; k < kBatch; ++k)
          visit(step + k, Run<true>{*this, own + (step + k) * kWarpSize, true, true});
      }
    }
#pragma unroll 1
    for (; step * kWarpSize < count; ++step) {
      const bool is_item = step * kWarpSize + lane_index() < count;
      visit(step, Run<false>{*this, own + step * kWarpSize, is_item, is_item});
    }
  }

  template <class Result>
  __device__ void close(Result& /*result*/) const {}

 private:
  template <bool kUnrolled>
  struct Run {
    template <class... Emitters>
    __device__ void operator()(Emitters&... emitters) const {
      const int64_t number = source.params_.first + item;
      if constexpr (kUnrolled) {
        Running<Generator>::run_unrolled(source.generator_, number, emitters...);
      } else {
        source.generator_(number, emitters...);
      }
    }

    const ItemSource& source;
    int64_t item;
    bool is_live;
    bool opens;
  };

  const GeneratorParams& params_;
  const Generator& generator_;
  const int64_t& items_;
};

// It calls generator.count(i), and generator(i, k, state, out...).
template <class Generator, int kWarps = kClaimWarps>
class ResultSource {
  static constexpr int kMaxSlice = kMaxClaimSteps * kWarpSize;
  static constexpr int kTileCost =
      2 * kWarpSize;  // It pays for the step that a tile leaves unfilled.
  using Items = CountedItems<Generator, kMaxSlice, 4, true>;
  using Line = WorkLine<kWarps>;

 public:
  // For all threads of the grid.
  __device__ ResultSource(const GeneratorParams& params, const GridScan& scan,
                          const Generator& generator, const int64_t& items, bool has_offsets)
      : params_(params),
        generator_(generator),
        items_(generator, scan, items, params.sums, has_offsets,
               in_shared(shared().memories[warp_index()])) {
    line().measure(params.scan, params.sums, items_.tiles(), kTileCost, kMaxItems,
                   [&](uint32_t tile) { return items_.sum(tile); });
  }

  __device__ int64_t work() const {
    const WorkPiece& piece = params_.piece;
    if (piece.whole == WorkPiece::kAll) return line().length();
    return piece.whole == line().length() ? piece.count : 0;
  }

  // For work that emits nothing, and so needs no claims.
  template <class Visit>
  __device__ void share_out(Visit visit) const {
    line().share_out(kWarpSize, kMaxSlice, visit);
  }

  template <bool kUnrolls, class Visit>
  __device__ void for_each_step(int64_t begin, int64_t end, Visit visit) const {
    const int64_t first = params_.piece.first;
    int step = 0;
    line().for_each_part(first + begin, first + end, false, false, [&](const TilePart& part) {
      if (!items_.stage(part, 0)) return;
      const auto origin = items_.origin_of(part);
#pragma unroll 1
      for (int row = lane_index(); row - lane_index() < part.count; row += kWarpSize, ++step) {
        const auto owner =
            items_.owner_of(origin, row / kWarpSize, lesser(row, part.count - 1) % kWarpSize);
        const bool is_row = row < part.count;
        visit(step,
              Run{generator_, owner, owner.item, is_row && owner.k >= 0, is_row && owner.k < 0});
      }
    });
  }

  // For the last warp of the launch.
  template <class Result>
  __device__ void close(Result& result) const {
    const int64_t whole = params_.piece.whole;
    const bool agrees =
        Line::close(*params_.scan.control) && (whole < 0 || whole == line().length());
    if (whole == WorkPiece::kUnknown) result.totals[0] = line().length();
    if (result.code != 0) return;
    if (line().total() > kMaxItems) {
      result.code = code_of(Argument::kCounts, Cause::kSumTooLarge);
    } else if (!agrees) {
      result.code = kCountsDiffer;
    }
  }

 private:
  struct Run {
    template <class... Emitters>
    __device__ void operator()(Emitters&... emitters) const {
      __builtin_assume(owner.k >= 0);
      generator(item, owner.k, owner.state, emitters...);
    }

    const Generator& generator;
    const typename Items::Owner& owner;
    int64_t item;
    bool is_live;
    bool opens;
  };

  struct Shared {
    Line line;
    typename Items::Memory memories[kWarps];
  };

  __device__ static Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }
  __device__ static Line& line() { return shared().line; }

  const GeneratorParams& params_;
  const Generator& generator_;
  Items items_;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
