// The two kinds of work that a generator's warps go through in steps, with a run for each lane:
// items, and each (item, k) of an expansion.
//
// A source's for_each_step(begin, end, each, visit) calls visit(step, run) with the whole warp, and
// run(k, out...) calls the generator, for each k below `run.calls`. Those are up to `each`
// consecutive items, or one (item, k). If `run.opens`, the outputs of `run.item` begin there.
// A slice of n units has at most n / (32 * each) steps, rounded up.
//
// Its for_each_chosen() is for runs of one call, and numbers them as step * 32 + lane. It calls
// visit(number, run) for at least those of which is_chosen(number) holds, in order.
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
  __device__ ItemSource(const GeneratorParams& params, const Generator& generator,
                        const int64_t& items)
      : params_(params), generator_(generator), items_(items) {}

  __device__ int64_t work() const { return items_; }

  template <class Visit>
  __device__ void for_each_step(int64_t begin, int64_t end, int each, Visit visit) const {
    const auto count = static_cast<int>(greater<int64_t>(end - begin, 0));
    const int own = lane_index() * each;
    const int stride = kWarpSize * each;
#pragma unroll 1
    for (int step = 0; step * stride < count; ++step) {
      const int calls = lesser(count - step * stride - own, each);
      visit(step, Run{generator_, params_.first, begin + (own + step * stride), calls, calls > 0});
    }
  }

  // The chosen items are listed first, so that few of them take few steps.
  template <class IsChosen, class Visit>
  __device__ void for_each_chosen(int64_t begin, int64_t end, uint16_t* list, IsChosen is_chosen,
                                  Visit visit) const {
    const int lane = lane_index();
    int listed = 0;
    for_each_step(begin, end, 1, [&](int step, const Run& /*run*/) {
      const bool chosen = is_chosen(step * kWarpSize + lane);
      const uint32_t lanes = __ballot_sync(kFullMask, chosen);
      if (chosen) list[listed + __popc(lanes & first_bits(lane))] = step * kWarpSize + lane;
      listed += __popc(lanes);
    });
    __syncwarp();
#pragma unroll 1
    for (int at = lane; at - lane < listed; at += kWarpSize) {
      const int number = list[lesser(at, listed - 1)];
      visit(number, Run{generator_, params_.first, begin + number, at < listed, false});
    }
  }

  __device__ void prefetch(int64_t begin, int64_t end) const {
    if (begin < end)
      prefetch_items(generator_, params_.first + begin, static_cast<int>(end - begin));
  }

  template <class Result>
  __device__ void close(Result& /*result*/) const {}

 private:
  struct Run {
    template <class... Emitters>
    __device__ void operator()(int k, Emitters&... emitters) const {
      if constexpr (sizeof generator <= 64) {
        // In a copy, the compiler sees sooner that a loop's reads repeat.
        const Generator copy = generator;
        copy(first + item + k, emitters...);
      } else {
        generator(first + item + k, emitters...);
      }
    }

    const Generator& generator;
    int64_t first;
    int64_t item;
    int calls;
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

  template <class Visit>
  __device__ void for_each_step(int64_t begin, int64_t end, int /*each*/, Visit visit) const {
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

  template <class IsChosen, class Visit>
  __device__ void for_each_chosen(int64_t begin, int64_t end, uint16_t* /*list*/,
                                  IsChosen is_chosen, Visit visit) const {
    for_each_step(begin, end, 1, [&](int step, Run run) {
      const int number = step * kWarpSize + lane_index();
      run.calls = is_chosen(number);
      if (__any_sync(kFullMask, run.calls)) visit(number, run);
    });
  }

  __device__ void prefetch(int64_t /*begin*/, int64_t /*end*/) const {}

  // For the last warp of the launch.
  template <class Result>
  __device__ void close(Result& result) const {
    const int64_t whole = params_.piece.whole;
    const bool agrees =
        line().close(*params_.scan.control) && (whole < 0 || whole == line().length());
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
    __device__ void operator()(int /*k*/, Emitters&... emitters) const {
      __builtin_assume(owner.k >= 0);
      generator(item, owner.k, owner.state, emitters...);
    }

    const Generator& generator;
    const typename Items::Owner& owner;
    int64_t item;
    int calls;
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
