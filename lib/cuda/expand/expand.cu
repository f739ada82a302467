// Any expansion by counts or ranges, in one pass over them.
//
// A warp takes 512 items and writes a bounded window of their outputs. Whatever lies past that is
// deferred to a second launch, which shares it out evenly, so a huge count costs no more than many
// small ones.
#include "core/integers.hpp"
#include "core/ops/segments.hpp"
#include "cuda/common/integers.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/expand/kernels.hpp"
#include "cuda/expand/segment_window.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kWarps = tuning::Expand::kWarps;
constexpr int kSlots = SegmentWindow::kSlots;
constexpr int kPartItems = SegmentWindow::kItems;

// What a segment's entry holds.
enum class Kind : uint8_t {
  kOffsets,  // No segments: the entries are the items' positions.
  kValues,   // The item to repeat.
  kPlaces,   // The item's place in its part, and its first output's in the window.
  kRanges,   // The source of the window's output 0, were it in this segment.
};

// A part with outputs past its first window. Those are in windows `first_window` and on, of all
// that are deferred.
struct Deferred {
  int64_t part;
  int64_t offset;
  int64_t first_window;
};

// LaunchHandoff::deferred counts parts above this bit, and windows below it.
constexpr int kWindowCountBits = 38;

struct ExpandParams {
  JobParams job;
  Expansion expansion;
  int window_outputs;
  Deferred* deferred;
};

__device__ Segments segments_of(const ExpandParams& params) {
  const JobParams& job = params.job;
  const InputStatus input_status = read_lengths(job);
  const bool has_input = job.columns.size() != 0 && input_status.fault == 0;
  return {params.expansion, input_status.items,
          has_input ? length_of(job.args[job.columns[0].input]) : 0};
}

__device__ int64_t first_offset(const JobParams& job) {
  return job.columns.size() == 0 ? 0 : start_of(job.args[job.columns[0].output]);
}

// One warp's part of each tile.
template <Kind kKind>
class ExpandWorker {
 public:
  using Count = uint64_t;
  static constexpr int kTotals = 1;

  __device__ ExpandWorker(const ExpandParams& params, const GridScan& scan, SegmentWindow& window)
      : params_(params), scan_(scan), window_(window), segments_(segments_of(params)) {
    if (segments_.check_lengths() != 0) segments_.items = 0;
  }

  __device__ uint32_t tiles() const {
    return divide_up<int64_t>(segments_.items, kWarps * kPartItems);
  }

  __device__ void prefetch(uint32_t tile) const {
    if (lane_index() > 1) return;
    const Array array = lane_index() == 0 ? array_of(expansion().counts) : second_array();
    const auto* bytes = reinterpret_cast<const uint8_t*>(array.data);
    detail::prefetch(bytes + part_of(tile) * kPartItems * array.item_bytes,
                     kPartItems * array.item_bytes,
                     {bytes, bytes + segments_.items * array.item_bytes});
  }

  __device__ void load(uint32_t tile) { load_part(part_of(tile)); }

  __device__ Count count(int) {
    const FaultCode code = has_ranges() ? measure_ranges() : check_counts();
    if (code != 0) scan_.record(code);
    uint64_t mine = 0;
#pragma unroll
    for (const uint64_t count : counts_) mine += count;
    loaded_total_ = __any_sync(kFullMask, code != 0) ? 0 : warp_sum(mine);
    return lesser<uint64_t>(loaded_total_, kMaxItems + 1);
  }

  __device__ void stage() { stage_window(0); }

  __device__ void store(const uint64_t* offsets) {
    const auto offset = static_cast<int64_t>(offsets[0]);
    if constexpr (kKind == Kind::kOffsets) {
      store_offsets(offset);
    } else if (staged_total_ != 0) {
      const int64_t stored = store_window(offset, staged_total_);
      if (stored > params_.window_outputs && lane_index() == 0) defer(offset, stored);
    }
  }

  __device__ void store_deferred(const Deferred& deferred, int64_t window) {
    const int64_t begin = (window - deferred.first_window + 1) * params_.window_outputs;
    load_part(deferred.part);
    count(0);
    __syncwarp();
    stage_window(begin);
    __syncwarp();
    store_window(deferred.offset + begin, staged_total_ - begin);
  }

 private:
  __device__ const Expansion& expansion() const { return params_.expansion; }
  __device__ Array array_of(int operand) const { return params_.job.operands[operand].array; }
  __device__ Operand source() const { return params_.job.operands[params_.job.columns[0].input]; }
  __device__ Array input() const { return source().array; }
  __device__ static int64_t part_of(uint32_t tile) { return int64_t{tile} * kWarps + warp_index(); }

  __device__ bool has_ranges() const {
    return kKind == Kind::kRanges ||
           (kKind == Kind::kOffsets && expansion().kind == ExpandKind::kRanges);
  }

  // What is loaded beside the counts or starts: the items to repeat, or the ends.
  __device__ Array second_array() const {
    if (kKind == Kind::kValues) return input();
    if (!has_ranges()) return {};
    if (expansion().ends != kNoOperand) return array_of(expansion().ends);
    Array next_starts = array_of(expansion().counts);
    next_starts.data += next_starts.item_bytes;
    return next_starts;
  }

  __device__ int items_in(int64_t part) const {
    return static_cast<int>(
        greater<int64_t>(lesser<int64_t>(segments_.items - part * kPartItems, kPartItems), 0));
  }

  __device__ void load_part(int64_t part) {
    loaded_part_ = part;
    load_scalars(counts_, array_of(expansion().counts), part * kPartItems, items_in(part));
    if constexpr (kKind != Kind::kPlaces) {
      load_scalars(seconds_, second_array(), part * kPartItems,
                   kKind == Kind::kValues || has_ranges() ? items_in(part) : 0);
    }
  }

  // Most parts are cleared by their largest count alone.
  __device__ FaultCode check_counts() const {
    const Array counts = array_of(expansion().counts);
    const int64_t first = loaded_part_ * kPartItems;
    uint64_t largest = 0;
#pragma unroll
    for (const uint64_t count : counts_) largest = greater(largest, count);
    const auto value = static_cast<int64_t>(widened(largest, counts.scalar));
    if (segments_.check_count(first, value) == 0 &&
        expansion().owners.takes(first, first + kPartItems))
      return 0;
    FaultCode code = 0;
#pragma unroll 1
    for (int slot = 0; slot < kSlots && item_in_slot(slot) < items_in(loaded_part_); ++slot) {
      const int i = item_in_slot(slot);
      code = first_code(code, segments_.check_count(first + i, load_integer(counts, first + i)));
    }
    return code;
  }

  // Turns starts and ends into counts and sources.
  __device__ FaultCode measure_ranges() {
    const Scalar of_starts = array_of(expansion().counts).scalar;
    const Scalar of_ends = second_array().scalar;
    const int valid = items_in(loaded_part_);
    const int64_t last_safe_end = segments_.input_items - SegmentWindow::kOverread;
    bool near_edge = false;
    FaultCode code = 0;
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int64_t start =
          position_of(widened(counts_[slot], of_starts), of_starts.number, expansion().base);
      const int64_t end =
          position_of(widened(seconds_[slot], of_ends), of_ends.number, expansion().base);
      if (item_in_slot(slot) < valid) code = first_code(code, segments_.check_range(start, end));
      counts_[slot] = item_in_slot(slot) < valid ? end - start : 0;
      seconds_[slot] = start;
      near_edge |= counts_[slot] != 0 && (start < SegmentWindow::kOverread || end > last_safe_end);
    }
    loaded_near_edge_ = __any_sync(kFullMask, near_edge);
    return code;
  }

  __device__ void stage_window(int64_t begin) {
    staged_part_ = loaded_part_;
    staged_near_edge_ = loaded_near_edge_;
    staged_total_ = static_cast<int64_t>(loaded_total_);
    if constexpr (kKind == Kind::kOffsets) {
      SegmentWindow::scan(counts_, loaded_total_, [&](int slot, uint64_t position) {
#pragma unroll
        for (int k = 0; k < kRunItems; ++k)
          window_.entries[item_in_slot(slot + k)] = position += counts_[slot + k];
      });
    } else if (staged_total_ != 0) {
      const auto size =
          static_cast<int>(lesser<int64_t>(staged_total_ - begin, params_.window_outputs));
      window_.build(counts_, loaded_total_, begin, size, [&](int slot, int64_t head) -> uint64_t {
        if constexpr (kKind == Kind::kValues) return seconds_[slot];
        if constexpr (kKind == Kind::kRanges) return seconds_[slot] - head;
        return head * kPartItems + item_in_slot(slot);
      });
    }
  }

  // Each item's end is the next one's offset. The first offset is stored when the launch closes.
  __device__ void store_offsets(int64_t offset) const {
    const Target to(params_.job, expansion().offsets.operand, staged_part_ * kPartItems + 1);
    const uint64_t first =
        static_cast<uint64_t>(expansion().offsets.base) + first_offset(params_.job) + offset;
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      using T = decltype(zero);
      store_in_batches<8>(reinterpret_cast<T*>(to.address()), to.fitting(items_in(staged_part_)),
                          lane_index(), kWarpSize,
                          [&](int item) { return static_cast<T>(first + window_.entries[item]); });
    });
  }

  // Stores the window's share of `outputs`, and returns how many of them there is room for.
  __device__ int64_t store_window(int64_t offset, int64_t outputs) const {
    const JobParams& job = params_.job;
    const bool numbers = kKind == Kind::kPlaces && job.columns.size() == 0;
    int64_t max_stored = 0;
    for (int pass = 0; pass < (numbers ? 2 : 1); ++pass) {
      const int operand = numbers
                              ? (pass == 0 ? expansion().owners.operand : expansion().ranks.operand)
                              : job.columns[0].output;
      if (operand == kNoOperand) continue;
      const Target to(job, operand, offset);
      const int64_t stored = to.fitting(outputs);
      max_stored = greater(max_stored, stored);
      const auto count = static_cast<int>(lesser<int64_t>(stored, params_.window_outputs));
      if constexpr (kKind == Kind::kValues) {
        store_values(to, count, [](uint64_t entry, int) { return entry; });
      } else if constexpr (kKind == Kind::kRanges) {
        store_ranges(to, count);
      } else if (numbers) {
        const int64_t base = pass == 0 ? expansion().owners.base : expansion().ranks.base;
        store_values(to, count, line(base, pass == 0 ? 1 : 0, pass));
      } else {
        const ExpandKind kind = expansion().kind;
        window_.store_items(
            to, source(), count, job.byte_locks,
            line(0, kind == ExpandKind::kItemMajorSlots ? expansion().slots_per_item : 1,
                 kind == ExpandKind::kSlotMajorSlots ? segments_.items
                                                     : kind != ExpandKind::kRepeats));
      }
    }
    return max_stored;
  }

  __device__ void store_ranges(const Target& to, int count) const {
    const Array from = input();
    if (from.item_bytes == 1 && !staged_near_edge_) {
      window_.store_byte_ranges(reinterpret_cast<uint8_t*>(to.address()),
                                reinterpret_cast<const uint8_t*>(from.data), count);
    } else {
      window_.store_ranges(to, source(), count, params_.job.byte_locks);
    }
  }

  template <class ValueOf>
  __device__ void store_values(const Target& to, int count, ValueOf value_of) const {
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      window_.store_values(reinterpret_cast<decltype(zero)*>(to.address()), count, value_of);
    });
  }

  // Gives base + i * per_item + k * per_rank for item i's k-th output.
  __device__ auto line(uint64_t base, uint64_t per_item, uint64_t per_rank) const {
    base += staged_part_ * kPartItems * per_item;
    return [=](uint64_t entry, int output) {
      static_assert(kPartItems == 1 << 9);
      const int64_t rank = output - (static_cast<int64_t>(entry) >> 9);
      return static_cast<int64_t>(base + entry % kPartItems * per_item + rank * per_rank);
    };
  }

  // One atomic numbers both the part and its windows, so the list comes out sorted.
  __device__ void defer(int64_t offset, int64_t stored) const {
    const uint64_t windows = (stored - 1) / params_.window_outputs;
    const uint64_t before =
        atomicAdd(&params_.job.handoff->deferred, uint64_t{1} << kWindowCountBits | windows);
    params_.deferred[before >> kWindowCountBits] = {
        staged_part_, offset,
        static_cast<int64_t>(before & ((uint64_t{1} << kWindowCountBits) - 1))};
  }

  const ExpandParams& params_;
  const GridScan& scan_;
  SegmentWindow& window_;
  Segments segments_;
  uint64_t counts_[kSlots];
  uint64_t seconds_[kSlots] = {};
  int64_t loaded_part_ = 0;
  int64_t staged_part_ = 0;
  uint64_t loaded_total_ = 0;
  int64_t staged_total_ = 0;
  // Whether a range lies too near an end of the input for whole vectors.
  bool loaded_near_edge_ = false;
  bool staged_near_edge_ = false;
};

__device__ SegmentWindow& own_window(const ExpandParams& params) {
  extern __shared__ uint64_t windows[];
  return *reinterpret_cast<SegmentWindow*>(
      windows + warp_index() * (SegmentWindow::bytes_for(params.window_outputs) / 8));
}

template <Kind kKind>
__global__ void __launch_bounds__(kWarps* kWarpSize, tuning::Expand::kBlocks)
    expand_kernel(const __grid_constant__ ExpandParams params) {
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  ExpandWorker<kKind> worker(params, scan, own_window(params));
  run_pipelined<kWarps>(scan, worker.tiles(), Order::kInput, worker);
  const auto scan_result = scan.finish();
  if (!scan_result.is_last) return;

  const Segments segments = segments_of(params);
  FaultCode code = segments.check_lengths() != 0 ? segments.check_lengths() : scan_result.code;
  if (code == 0) code = segments.check_sum(first_offset(job), scan_result.totals[0]);
  if (kKind == Kind::kOffsets && read_lengths(job).fault == 0) {
    const Target to(job, params.expansion.offsets.operand, 0);
    const auto base = static_cast<uint64_t>(params.expansion.offsets.base);
    if (to.room > 0) store_integer(to.array, 0, base + first_offset(job));
  }
  finish_launch(job, code, scan_result.totals[0], segments.items + 1);
}

// The last deferred part whose windows begin no later than this one, by a 32-way search.
__device__ Deferred find_deferred(const Deferred* list, int64_t size, int64_t window) {
  while (size > 1) {
    const int64_t step = divide_up<int64_t>(size, kWarpSize);
    const int64_t probe = lane_index() * step;
    const int64_t skipped =
        step *
        (__popc(__ballot_sync(kFullMask, probe < size && list[probe].first_window <= window)) - 1);
    list += skipped;
    size = lesser(step, size - skipped);
  }
  return *list;
}

template <Kind kKind>
__global__ void __launch_bounds__(kWarps* kWarpSize, tuning::Expand::kBlocks)
    deferred_kernel(const __grid_constant__ ExpandParams params) {
  const LaunchHandoff handoff = *params.job.handoff;
  const GridScan scan(params.job.scan);
  ExpandWorker<kKind> worker(params, scan, own_window(params));
  const auto parts = static_cast<int64_t>(handoff.deferred >> kWindowCountBits);
  const auto windows =
      static_cast<int64_t>(handoff.deferred & ((uint64_t{1} << kWindowCountBits) - 1));
  for (int64_t window = warp_index() * gridDim.x + blockIdx.x;
       handoff.code == 0 && window < windows; window += kWarps * gridDim.x) {
    worker.store_deferred(find_deferred(params.deferred, parts, window), window);
  }
  if (!scan.finish().is_last) return;
  if (lane_index() == 0) params.job.handoff->deferred = 0;
  finish_launch(params.job, handoff.code, handoff.total, segments_of(params).items + 1);
}

template <class Kernel>
KernelShape shape_with_windows(Kernel function, int window_outputs) {
  return shape_of(function, kWarps * kWarpSize, kWarps * SegmentWindow::bytes_for(window_outputs));
}

template <class Kernel>
void launch_warps(Device& device, Kernel function, int64_t max_blocks, const ExpandParams& params) {
  const KernelShape kernel = shape_with_windows(function, params.window_outputs);
  device.launch(kernel, lesser<int64_t>(max_blocks, device.resident_blocks(kernel)), params);
}

void launch_offsets(Device& device, ExpandParams params, int64_t tiles) {
  if (params.expansion.offsets.operand == kNoOperand) return;
  params.window_outputs = 0;
  params.job.is_last = params.expansion.kind == ExpandKind::kNothing;
  launch_warps(device, expand_kernel<Kind::kOffsets>, tiles, params);
}

template <Kind kKind>
void launch_outputs(const Launch& launch, ExpandParams params, int64_t tiles) {
  int64_t max_outputs = 0;
  int32_t item_bytes = 1;
  for (size_t i = 0; i < launch.job.args.size(); ++i) {
    const BufferArg& arg = launch.job.args[i];
    if (arg.role == Role::kRead || arg.total != 0) continue;
    max_outputs = greater(max_outputs, launch.job.operands[i].bound);
    item_bytes = greater(item_bytes, launch.job.operands[i].array.item_bytes);
  }
  // Few items may have many outputs, which short windows spread over the card.
  const int64_t warps =
      int64_t{launch.device.card().multiprocessors} * tuning::Expand::kBlocks * kWarps;
  int64_t window_bytes = tuning::Expand::kWindowBytes;
  if (tiles * kWarps < warps / tuning::Expand::kFewPartsOneIn) {
    window_bytes = lesser(
        greater(max_outputs / warps * item_bytes, tuning::Expand::kMinWindowBytes), window_bytes);
  }
  params.window_outputs = static_cast<int>(lesser<int64_t>(
      divide_up<int64_t>(window_bytes, item_bytes), tuning::Expand::kMaxWindowOutputs));
  while (launch.device.resident_blocks(
             shape_with_windows(expand_kernel<kKind>, params.window_outputs)) == 0) {
    params.window_outputs /= 2;
  }
  const int64_t windows = divide_up<int64_t>(max_outputs, params.window_outputs);
  params.job.is_last = windows <= 1;
  params.deferred = reinterpret_cast<Deferred*>(
      launch.scratch.work.reserve(lesser(windows, tiles * kWarps) * sizeof(Deferred)));
  // Nothing is written until all the memory is there.
  launch_offsets(launch.device, params, tiles);
  launch_warps(launch.device, expand_kernel<kKind>, tiles, params);
  if (params.job.is_last) return;
  params.job.is_last = true;
  launch_warps(launch.device, deferred_kernel<kKind>, windows, params);
}

bool repeats_scalars(const Job& job, const Expansion& expansion) {
  return expansion.kind == ExpandKind::kRepeats &&
         is_one_word(job.operands[job.columns[0].input].array) &&
         is_one_word(job.operands[job.columns[0].output].array);
}

}  // namespace

void run(const Launch& launch, const Expansion& expansion) {
  if (!launch.job.operands[expansion.counts].array.is_plain()) {
    return run(with_field_packed(launch, expansion.counts), expansion);
  }
  if (repeats_in_two_passes(launch, expansion)) return launch_repeat(launch, expansion);
  if (has_wide_offsets(launch, expansion)) return launch_wide_offsets(launch, expansion);
  const int64_t tiles = divide_up<int64_t>(launch.job.bound, kWarps * kPartItems);
  const ExpandParams params{job_params(launch, tiles), expansion, 0, nullptr};
  if (expansion.kind == ExpandKind::kNothing) {
    launch_offsets(launch.device, params, tiles);
  } else if (expansion.kind == ExpandKind::kRanges) {
    launch_outputs<Kind::kRanges>(launch, params, tiles);
  } else if (repeats_scalars(launch.job, expansion)) {
    launch_outputs<Kind::kValues>(launch, params, tiles);
  } else {
    launch_outputs<Kind::kPlaces>(launch, params, tiles);
  }
}

}  // namespace gpuemit::gpu
