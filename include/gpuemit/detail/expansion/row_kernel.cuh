// The kernel of gpuemit::expand(). Each (item, k) makes exactly one row, so its place is known
// before it runs.
#pragma once

#include "gpuemit/detail/expansion/counted_items.cuh"
#include "gpuemit/detail/generator_call.cuh"
#include "gpuemit/detail/row_stage.cuh"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// generator.make(i, k, state) gives a row, whose visit() passes its values on.
template <class... Columns>
class RowKernel {
  using Stage = RowStage<kWarpSize, Columns...>;
  // A value that takes a lane several stores would fill only part of each sector with each.
  static constexpr bool kStages =
      ((alignof(Columns) < sizeof(Columns) || sizeof(Columns) > kVectorBytes) || ...) &&
      sizeof(Stage) <= 76 * kWarpSize && ((alignof(Columns) <= kVectorBytes) && ...);
  static constexpr int kColumns = sizeof...(Columns);
  static constexpr int kWarps = 8;
  static constexpr int kTileCost = 256;
  static constexpr int kMinSlice = 128;
  static constexpr int kMaxSlice = 8192;

 public:
  static constexpr Schedule kSchedule = Schedule::kResultSlices;
  static constexpr int kThreads = kWarps * kWarpSize;
  static constexpr int kBlocks = 4;
  static constexpr BlockNeeds kNeeds{kStages ? kWarps * int{sizeof(Stage)} : 0};

  template <class Generator>
  __device__ static void run(const GeneratorParams& params, const Generator& generator) {
    using Items = CountedItems<Generator, kMaxSlice, 8, false>;
    __shared__ Beginning<kColumns> beginning;
    __shared__ WorkLine<kWarps> line;
    __shared__ typename Items::Memory memories[kWarps];
    const GridScan scan(params.scan);
    beginning.read(params, scan);
    const Items items(generator, scan, beginning.items, params.sums, false,
                      in_shared(memories[warp_index()]));
    const int64_t& start = beginning.starts[0];
    int64_t room = kMaxItems;
#pragma unroll
    for (int k = 0; k < kColumns; ++k) room = lesser(room, params.outputs[k].capacity - start);
    line.measure(params.scan, params.sums, items.tiles(), kTileCost, room,
                 [&](uint32_t tile) { return items.sum(tile); });

    const OffsetsTarget& offsets = params.outputs[0].offsets;
    const bool fits =
        line.total() <= room && (offsets.bytes == 0 || offsets.capacity > beginning.items);
    if (fits || !params.will_grow) {
      line.share_out(kMinSlice, kMaxSlice, [&](int64_t begin, int64_t end) {
        line.for_each_part(begin, end, offsets.bytes != 0, true, [&](const TilePart& part) {
          // Each of a warp's stores then begins a line of the cache.
          const int64_t position = start + part.position + part.from;
          const int skew = static_cast<int>(position) & (kWarpSize - 1);
          if (!items.stage(part, skew, &offsets, start)) return;
          const auto origin = items.origin_of(part);
          const int lane = lane_index();
          make_rows(params, position - skew, skew, skew + part.count, [&](int step) {
            const auto owner = items.owner_of(origin, step, lane);
            return generator.make(owner.item, owner.k, owner.state);
          });
        });
      });
    }

    auto result = scan.finish<kColumns>();
    if (!result.is_last) return;
    if (!line.close(*params.scan.control) && result.code == 0) result.code = kCountsDiffer;
    if (line.total() > kMaxItems && result.code == 0)
      result.code = code_of(Argument::kCounts, Cause::kSumTooLarge);
    for (int64_t& total : result.totals) total = line.total();
    commit_generator(params, beginning.items, beginning.starts, result);
  }

 private:
  // Row `begin` and on go to the outputs, in which row 0 would be at `origin`.
  // make(step) gives this lane's of the 32 rows of a step.
  template <class Make>
  __device__ static void make_rows(const GeneratorParams& params, int64_t origin, int begin,
                                   int end, Make make) {
    extern __shared__ uint4 gpuemit_generator_memory[];
    void* targets[kColumns];
#pragma unroll
    for (int k = 0; k < kColumns; ++k) targets[k] = params.outputs[k].data;
    const auto rows = Stage::rows_in(targets, origin + lane_index());
    const auto put = [](const auto& made, const typename Stage::Rows& to, int at) {
      made.visit([&](const auto&... values) { to.put(at, values...); });
    };
    const int lane = lane_index();
    const auto make_some = [&](int step) {
      const int first = step * kWarpSize;
      const bool is_row = first + lane >= begin && first + lane < end;
      if constexpr (kStages) {
        Stage& stage = reinterpret_cast<Stage*>(gpuemit_generator_memory)[warp_index()];
        const int from = greater(first, begin);
        if (is_row) put(make(step), stage.rows_from(0), first + lane - from);
        __syncwarp();
        stage.store_by_warp(targets, origin + from, lesser(first + kWarpSize, end) - from);
        __syncwarp();
      } else if (is_row) {
        put(make(step), rows, first);
      }
    };
#pragma unroll 1
    for (int step = 0; step * kWarpSize < end; ++step) {
      make_some(step);
      if constexpr (!kStages && sizeof(Stage) <= 32 * kWarpSize) {
        // With no test or store between them, the loads of four rows overlap.
#pragma unroll 1
        for (; (step + 5) * kWarpSize <= end; step += 4) {
          const auto one = make(step + 1);
          const auto two = make(step + 2);
          const auto three = make(step + 3);
          const auto four = make(step + 4);
          const auto next = Stage::rows_in(targets, origin + lane + step * kWarpSize);
          put(one, next, kWarpSize);
          put(two, next, 2 * kWarpSize);
          put(three, next, 3 * kWarpSize);
          put(four, next, 4 * kWarpSize);
        }
      }
    }
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
