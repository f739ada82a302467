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

// A warp sums the counts of one of the sink's tiles. The sums are placed by the next launch.
template <class Integer>
__global__ void __launch_bounds__(kThreads)
    sum_tiles_kernel(const __grid_constant__ SinkLaunchParams params) {
  await_earlier_launch();
  const SinkView& view = params.view;
  const int64_t tile = int64_t{blockIdx.x} * kWarps + warp_index();
  const int64_t first = tile * view.block_threads;
  const int64_t left = read_lengths(params.job).items - first;
  if (tile > view.scan.capacity) return;
  const int length =
      static_cast<int>(greater<int64_t>(lesser<int64_t>(left, view.block_threads), 0));
  const Array array = params.job.operands[0].array;
  const Integer* counts = reinterpret_cast<const Integer*>(array.data) + first;

  uint64_t sum = 0;
  Integer any_bits = 0;
  const auto add = [&](Integer count) {
    any_bits |= count;
    sum += sizeof count < 8 ? count : lesser<uint64_t>(count, kMaxItems + 1);
  };
  const int vectors = misalignment_of(counts) == 0 ? length / kPerVector<Integer> : 0;
#pragma unroll 1
  for (int v = lane_index(); v < vectors; v += 2 * kWarpSize) {
    const uint4* mine = reinterpret_cast<const uint4*>(counts) + v;
    const uint4 loaded[] = {__ldg(mine),
                            v + kWarpSize < vectors ? __ldg(mine + kWarpSize) : uint4{}};
#pragma unroll
    for (int k = 0; k < 2 * kPerVector<Integer>; ++k) {
      add(element_of<Integer>(loaded[k / kPerVector<Integer>], k % kPerVector<Integer>));
    }
  }
#pragma unroll 4
  for (int i = vectors * kPerVector<Integer> + lane_index(); i < length; i += kWarpSize)
    add(__ldg(counts + i));

  if (array.scalar.number == Number::kSigned && any_bits >> (8 * sizeof any_bits - 1) != 0) {
    GridScan(params.job.scan).record(code_of(Argument::kCounts, Cause::kNegative));
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) view.scan.words[tile] = lesser<uint64_t>(sum, kMaxItems + 1);
}

// For run_pipelined(). It turns the tiles' sums into their positions, a few for each thread.
class TilePlacer {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = 1;
  static constexpr int kPerThread = 4;

  __device__ TilePlacer(const ScanMemory& tiles, uint64_t start) : tiles_(tiles), start_(start) {}

  __device__ void prefetch(uint32_t /*part*/) const {}
  __device__ void load(uint32_t part) {
    loaded_.first = (int64_t{part} * kThreads + thread_index()) * kPerThread;
#pragma unroll
    for (int k = 0; k < kPerThread; ++k) {
      loaded_.sums[k] = loaded_.first + k <= tiles_.capacity ? tiles_.words[loaded_.first + k] : 0;
    }
  }
  __device__ Count count(int /*index*/) const {
    return lesser<uint64_t>(warp_sum(loaded_.total()), kMaxItems + 1);
  }
  __device__ void stage() { staged_ = loaded_; }

  __device__ void store(const uint64_t* offsets) const {
    uint64_t position = start_ + offsets[0] + warp_inclusive_sum(staged_.total()) - staged_.total();
#pragma unroll
    for (int k = 0; k < kPerThread; ++k) {
      if (staged_.first + k <= tiles_.capacity) tiles_.words[staged_.first + k] = position;
      position += staged_.sums[k];
    }
  }

 private:
  struct Share {
    __device__ uint64_t total() const { return sums[0] + sums[1] + sums[2] + sums[3]; }

    int64_t first;
    uint64_t sums[kPerThread];
  };

  const ScanMemory& tiles_;
  uint64_t start_;
  Share loaded_{};
  Share staged_{};
};

__host__ __device__ int64_t parts_for(int64_t tiles) {
  return divide_up<int64_t>(tiles + 1, kThreads * TilePlacer::kPerThread);
}

__global__ void __launch_bounds__(kThreads)
    place_tiles_kernel(const __grid_constant__ SinkLaunchParams params) {
  await_earlier_launch();
  const GridScan scan(params.job.scan);
  Beginning beginning(params);
  TilePlacer worker(params.view.scan, beginning.start);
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
  const KernelShape placing = shape_of(place_tiles_kernel, kThreads);
  const int64_t resident = device.resident_blocks(placing);
  with_scalar_bits(launch.job.operands[0].array.item_bytes, [&](auto zero) {
    device.launch(shape_of(sum_tiles_kernel<decltype(zero)>, kThreads),
                  divide_up<int64_t>(tiles + 1, kWarps), params);
  });
  device.launch(placing, lesser(parts_for(tiles), resident), params);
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
