// The launches before and after a caller's kernel that fills a sink.
#include "core/error.hpp"
#include "core/generator/sink.hpp"
#include "cuda/common/integers.cuh"
#include "cuda/common/job_params.cuh"
#include "gpuemit/detail/offsets.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarpSize;

struct SinkLaunchParams {
  __device__ SinkState& state() const { return *reinterpret_cast<SinkState*>(view.scan.control); }

  JobParams job;
  SinkView view;
  SinkOrder order;
  int64_t threads;
  int32_t first_column;
  int32_t columns;
};

__host__ __device__ int64_t groups_for(int64_t tiles) { return tiles / kGroupTiles + 2; }

// What the sink begins with. Every warp finds it for itself.
struct Beginning {
  __device__ explicit Beginning(const SinkLaunchParams& params) {
    const JobParams& job = params.job;
    const InputStatus inputs = read_lengths(job);
    fault = inputs.fault;
    start = start_of(job.args[params.first_column]);
    const bool differs = lane_index() < params.columns &&
                         start_of(job.args[params.first_column + lane_index()]) != start;
    if (__any_sync(kFullMask, differs) && fault == 0) {
      fault = job.call_id | code_of(Argument::kOutputs, Cause::kUnequalLengths);
    }
    threads = params.threads == kLengthOnDevice ? inputs.items : params.threads;
    if (fault != 0) {
      start = kNowhere;
      threads = 0;
    }
  }

  // For one thread.
  __device__ void write(const SinkLaunchParams& params) const {
    SinkState& state = params.state();
    state = {{}, threads, static_cast<uint64_t>(start), fault};
    if (params.order == SinkOrder::kAny) state.control.totals[0] = start;
  }

  Fault fault;
  int64_t start;
  int64_t threads;
};

__global__ void __launch_bounds__(kThreads)
    open_sink_kernel(const __grid_constant__ SinkLaunchParams params) {
  await_earlier_launch();
  const SinkView& view = params.view;
  const int64_t first = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  const int64_t step = int64_t{gridDim.x} * kThreads;
  for (int64_t tile = first; tile < view.scan.capacity; tile += step) view.scan.words[tile] = 0;
  for (int64_t group = first + 1; group < groups_for(view.scan.capacity); group += step) {
    view.groups[group] = {};
  }
  if (first >= kWarpSize) return;
  const Beginning beginning(params);
  if (first != 0) return;
  beginning.write(params);
  view.groups[0] = {uint64_t{kSinkTag} << kCountBits | beginning.start, 0};
}

constexpr int kWarpTiles = 4;

__host__ __device__ int64_t parts_for(int64_t tiles) {
  return divide_up<int64_t>(tiles + 1, kWarps * kWarpTiles);
}

// For run_pipelined(). A warp sums the counts of a few of the sink's tiles, and its first lanes
// each keep one sum until they can store that tile's position.
template <class Integer>
class TilePlacer {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = 1;

  __device__ TilePlacer(const SinkLaunchParams& params, const GridScan& scan,
                        const Beginning& beginning)
      : view_(params.view),
        counts_(params.job.operands[0].array),
        scan_(scan),
        beginning_(beginning) {}

  __device__ void prefetch(uint32_t /*part*/) const {}
  __device__ void load(uint32_t part) {
    constexpr int kSlots = 8;
    loaded_ = {(int64_t{part} * kWarps + warp_index()) * kWarpTiles, 0};
    Integer any_bits = 0;
    for (int done = 0; done < view_.block_threads; done += kSlots * kWarpSize) {
      Integer counts[kWarpTiles][kSlots];
#pragma unroll
      for (int k = 0; k < kWarpTiles; ++k) {
        const int64_t first = (loaded_.first + k) * view_.block_threads + done;
        const int most = lesser(view_.block_threads - done, kSlots * kWarpSize);
        load_runs(counts[k], reinterpret_cast<const Integer*>(counts_.data) + first,
                  static_cast<int>(
                      greater<int64_t>(lesser<int64_t>(beginning_.threads - first, most), 0)));
      }
#pragma unroll
      for (int k = 0; k < kWarpTiles; ++k) {
        uint64_t sum = 0;
#pragma unroll
        for (const Integer count : counts[k]) {
          any_bits |= count;
          sum += lesser<uint64_t>(count, kMaxItems + 1);
        }
        sum = warp_sum(sum);
        if (lane_index() == k) loaded_.sum = lesser<uint64_t>(loaded_.sum + sum, kMaxItems + 1);
      }
    }
    if (counts_.scalar.number == Number::kSigned && any_bits >> (8 * sizeof any_bits - 1) != 0)
      scan_.record(code_of(Argument::kCounts, Cause::kNegative));
  }
  __device__ Count count(int /*index*/) const {
    return lesser<uint64_t>(warp_sum(loaded_.sum), kMaxItems + 1);
  }
  __device__ void stage() { staged_ = loaded_; }

  __device__ void store(const uint64_t* offsets) const {
    const uint64_t before = offsets[0] + warp_inclusive_sum(staged_.sum) - staged_.sum;
    const int64_t tile = staged_.first + lane_index();
    if (lane_index() < kWarpTiles && tile <= view_.scan.capacity)
      view_.scan.words[tile] = beginning_.start + before;
  }

 private:
  struct Share {
    int64_t first;  // The warp's first tile.
    uint64_t sum;
  };

  const SinkView& view_;
  Array counts_;
  const GridScan& scan_;
  const Beginning& beginning_;
  Share loaded_{};
  Share staged_{};
};

template <class Integer>
__global__ void __launch_bounds__(kThreads)
    place_tiles_kernel(const __grid_constant__ SinkLaunchParams params) {
  await_earlier_launch();
  const GridScan scan(params.job.scan);
  Beginning beginning(params);
  TilePlacer<Integer> worker(params, scan, beginning);
  run_pipelined<kWarps>(scan, static_cast<uint32_t>(parts_for(params.view.scan.capacity)),
                        Order::kInput, worker);
  const auto result = scan.finish();
  if (!result.is_last || lane_index() != 0) return;
  FaultCode code = result.code;
  if (code == 0 && result.totals[0] > kMaxItems)
    code = code_of(Argument::kCounts, Cause::kSumTooLarge);
  if (beginning.fault == 0 && code != 0) beginning.fault = params.job.call_id | code;
  beginning.write(params);
}

struct Emitted {
  uint64_t rows;
  bool is_complete;  // Every tile took its turn, once.
};

// For a whole block.
__device__ Emitted emitted_to(const SinkLaunchParams& params) {
  const SinkView& view = params.view;
  const SinkState& state = params.state();
  const int64_t tiles = divide_up<int64_t>(state.threads, view.block_threads);
  const bool all_done = state.control.totals[1] == static_cast<uint64_t>(tiles);
  if (params.order == SinkOrder::kAny) return {state.control.totals[0] - state.start, true};
  if (params.order == SinkOrder::kCounted) return {view.scan.words[tiles] - state.start, all_done};

  uint64_t rows = 0;
  bool is_whole = true;
#pragma unroll 8
  for (int64_t group = threadIdx.x; group * kGroupTiles < tiles; group += kThreads) {
    const uint64_t sum = view.groups[group + 1].previous_sum;
    rows = lesser<uint64_t>(rows + (sum << (64 - kArrivalShift) >> (64 - kArrivalShift)),
                            kMaxItems + 1);
    is_whole &= static_cast<int64_t>(sum >> kArrivalShift) ==
                lesser<int64_t>(tiles - group * kGroupTiles, kGroupTiles);
  }
  __shared__ uint64_t sums[kWarps];
  rows = block_exclusive_sum<kWarps>(rows, sums).total;
  return {rows, __syncthreads_and(is_whole) && (params.order == SinkOrder::kBlocks || all_done)};
}

__global__ void __launch_bounds__(kThreads)
    close_sink_kernel(const __grid_constant__ SinkLaunchParams params) {
  await_earlier_launch();
  const Emitted emitted = emitted_to(params);
  if (warp_index() != 0) return;
  const SinkState& state = params.state();
  const OffsetsTarget& offsets = params.view.offsets;
  const auto start = static_cast<int64_t>(state.start);
  const auto end = static_cast<int64_t>(state.start + emitted.rows);
  FaultCode code = state.control.inverted_code == 0 ? 0 : ~state.control.inverted_code;
  if (code != 0) {
    // The kernel knew best.
  } else if (!emitted.is_complete) {
    code = code_of(Argument::kKernel, Cause::kWrongLaunch);
  } else if (emitted.rows > kMaxItems) {
    code = code_of(Argument::kKernel, Cause::kSumTooLarge);
  } else if (offsets.bytes != 0 && (start < offsets.least || end > offsets.most)) {
    code = code_of(Argument::kOffsets, Cause::kDoesNotFitType);
  }
  const JobParams& job = params.job;
  const Fault fault = state.fault != 0 || code == 0 ? state.fault : job.call_id | code;
  if (fault == 0 && offsets.bytes != 0 && lane_index() == 0)
    store_offset(offsets, state.threads, end);
  const int64_t totals[] = {static_cast<int64_t>(emitted.rows), state.threads + 1};
  detail::commit_lengths<OneWarp>(job.args, job.call_id, fault, totals, job.report);
}

// Several sinks can be open at once, with other calls between, so each has memory of its own.
void give_scratch(const Launch& launch, OpenedSink& sink) {
  const int64_t tiles = sink.view.scan.capacity;
  const std::shared_ptr<Arena> arena = launch.scratch.take_for_sink();
  auto* state = reinterpret_cast<SinkState*>(
      arena->reserve(sizeof(SinkState) + groups_for(tiles) * sizeof(TileGroup) + (tiles + 1) * 8));
  sink.view.scan.control = &state->control;
  sink.view.groups = reinterpret_cast<TileGroup*>(state + 1);
  sink.view.scan.words = reinterpret_cast<uint64_t*>(sink.view.groups + groups_for(tiles));
  sink.scratch = arena;
  sink.scratch_owner = &launch.scratch;
}

}  // namespace

void run(const Launch& launch, const OpenSink& open) {
  OpenedSink& sink = *open.sink;
  give_scratch(launch, sink);
  Device& device = launch.device;
  const int64_t tiles = sink.view.scan.capacity;
  SinkLaunchParams params{
      {},           sink.view,         sink.order,
      open.threads, open.first_column, static_cast<int32_t>(sink.columns.size())};
  if (sink.order != SinkOrder::kCounted) {
    params.job = job_params(launch);
    const KernelShape shape = shape_of(open_sink_kernel, kThreads);
    device.launch(shape, lesser<int64_t>(tiles / (4 * kThreads), device.resident_blocks(shape)),
                  params);
    return;
  }
  params.job = job_params(launch, parts_for(tiles));
  with_scalar_bits(launch.job.operands[0].array.item_bytes, [&](auto zero) {
    const KernelShape shape = shape_of(place_tiles_kernel<decltype(zero)>, kThreads);
    device.launch(shape, lesser<int64_t>(parts_for(tiles), device.resident_blocks(shape)), params);
  });
}

void run(const Launch& launch, const CloseSink& close) {
  const OpenedSink& sink = *close.sink;
  if (sink.scratch_owner != &launch.scratch) {
    refuse("sink", "must be opened and closed in the same capture, or both outside any");
  }
  launch.device.launch(shape_of(close_sink_kernel, kThreads), 1,
                       SinkLaunchParams{job_params(launch), sink.view, sink.order, 0, 0, 0});
}

}  // namespace gpuemit::gpu
