// How a warp reads, checks and lists one tile of an expansion's counts or ranges.
#pragma once

#include "core/ops/segmented.hpp"
#include "core/ops/segments.hpp"
#include "core/places.hpp"
#include "cuda/common/integers.cuh"
#include "cuda/expand/window.cuh"
#include "cuda/predicate/scratch_mask.cuh"
#include "gpuemit/detail/raw_item.cuh"

namespace gpuemit::gpu {

// What an owner's entry holds.
enum class EntryKind : uint8_t {
  kValues,   // The word to repeat.
  kNumbers,  // Its place in the tile, under that of its first output in the window.
  kItems,    // The source of the window's output 0, were that its own.
};

struct ExpandParams {
  JobParams job;
  Expansion expansion;
  // Those of the job's operands that each tile needs.
  Array counts;
  Array seconds;  // The items to repeat, or the ranges' ends.
  Array offsets;
  int64_t offsets_capacity;
  ScratchMask mask;  // For a compaction, the ranges that it keeps.
  uint64_t* sums;
  int tile_cost;
  int min_slice;
  int max_slice;
};

// What follows from a call's lengths, in a block's shared memory.
struct ExpandLengths {
  // For a warp.
  __device__ void read(const ExpandParams& params) {
    const JobParams& job = params.job;
    const Expansion& expansion = params.expansion;
    const InputStatus inputs = read_lengths(job);
    if (lane_index() != 0) return;
    const bool has_column = job.columns.size() != 0;
    is_stopped = inputs.fault != 0;
    input_items = has_column && !is_stopped ? length_of(job.args[job.columns[0].input]) : 0;
    if (params.mask.bits != nullptr) {
      items = inputs.items;
      code = RangeSelection::check_lengths(items, length_of(job.args[expansion.counts]));
    } else {
      const Segments segments(expansion, inputs.items, input_items);
      items = segments.items;
      code = segments.check_lengths();
    }
    if (code != 0) items = 0;
    step = expansion.kind == ExpandKind::kSlotMajorSlots ? items
                                                         : expansion.kind != ExpandKind::kRepeats;
    const int32_t outputs[] = {has_column ? job.columns[0].output : expansion.owners.operand,
                               expansion.ranks.operand};
    room = 0;
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      starts[k] = outputs[k] == kNoOperand ? 0 : start_of(job.args[outputs[k]]);
      if (outputs[k] != kNoOperand) room = greater(room, job.args[outputs[k]].capacity - starts[k]);
    }
    first_offset = has_column ? starts[0] : 0;
    if (expansion.kind != ExpandKind::kRanges) return;
    of_starts = Bitwise<Places>::of({params.counts.scalar, expansion.base, input_items + 1});
    of_ends = Bitwise<Places>::of({params.seconds.scalar, expansion.base, input_items + 1});
  }

  int64_t items;
  int64_t input_items;
  int64_t step;       // How far apart the sources of an item's outputs lie.
  int64_t starts[2];  // Of the column or the owners, and of the ranks.
  int64_t room;       // In the larger output.
  int64_t first_offset;
  Bitwise<Places> of_starts;
  Bitwise<Places> of_ends;
  FaultCode code;
  bool is_stopped;
};

// Bits is uint32_t if it holds all that is loaded, and the starts and ends are of one type.
template <EntryKind kKind, class Bits>
class ExpandTile {
 public:
  using Entry = std::conditional_t<kKind == EntryKind::kValues, Bits, uint64_t>;

  __device__ ExpandTile(const ExpandParams& params, const ExpandLengths& lengths, uint32_t tile)
      : params_(params),
        lengths_(lengths),
        first_(int64_t{tile} * kExpandedItems),
        valid_(static_cast<int>(lesser<int64_t>(lengths.items - first_, kExpandedItems))) {
    load_scalars(counts_, params.counts, first_, valid_);
    if (has_ranges()) load_scalars(seconds_, params.seconds, first_, valid_);
  }

  // The warp's next tile is this many on.
  __device__ uint64_t sum(const GridScan& scan, int stride) {
    prefetch_tile(2 * stride, has_ranges());
    const bool is_clear = has_ranges() ? measure_ranges() : are_counts_clear();
    const FaultCode code = is_clear ? 0 : check_each(params_, lengths_, first_, valid_);
    if (code != 0) scan.record(code);
    uint64_t sum = 0;
#pragma unroll
    for (const Bits count : counts_) sum += count;
    return lesser<uint64_t>(warp_sum<uint64_t>(code != 0 ? kTooMany : sum), kTooMany);
  }

  // Stores the offsets of a tile that opens, and returns whether it has listed the owners of the
  // part's outputs. If not, there are none, or they are stored.
  __device__ bool stage(const TilePart& part, Window<Entry>& window) {
    if (kKind == EntryKind::kValues) load_scalars(seconds_, params_.seconds, first_, valid_);
    const bool repeats = expansion().kind == ExpandKind::kRepeats;
    if (kKind == EntryKind::kItems && repeats && !part.opens) prefetch_tile(0, true);
    if (part.from + part.count == part.sum) prefetch_tile(1, true);
    if (has_ranges()) measure_ranges();
    if (part.opens && params_.offsets.data != nullptr) store_offsets(part);
    if (part.count == 0) return false;
    if (kKind == EntryKind::kValues && part.count == part.sum && repeat_few(part, &window))
      return false;
    const int64_t step = lengths_.step;
    const int64_t each =
        expansion().kind == ExpandKind::kItemMajorSlots ? expansion().slots_per_item : 1;
    const int64_t origin = has_ranges() ? lengths_.of_starts.get().first_place() : first_ * each;
    window.heads.template build<kRunItems>(
        counts_, part, 0, [&](int owner, int slot, int output, auto skipped) {
          const int item = item_in_slot(slot);
          if constexpr (kKind == EntryKind::kValues) {
            window.entries[owner] = seconds_[slot];
          } else if constexpr (kKind == EntryKind::kNumbers) {
            window.entries[owner] = int64_t{output - skipped} * kExpandedItems + item;
          } else {
            window.entries[owner] =
                origin + (has_ranges() ? seconds_[slot] + static_cast<uint64_t>(skipped - output)
                                       : item * each + (skipped - output) * step);
          }
        });
    return true;
  }

 private:
  __device__ const Expansion& expansion() const { return params_.expansion; }
  __device__ bool has_ranges() const {
    return kKind == EntryKind::kItems && expansion().kind == ExpandKind::kRanges;
  }
  __device__ bool has_mask() const {
    return kKind == EntryKind::kItems && params_.mask.bits != nullptr;
  }

  __device__ void prefetch_tile(int ahead, bool with_seconds) const {
    constexpr int kWidestBytes = 64;
    const int64_t first = first_ + ahead * kExpandedItems;
    if (lane_index() != 0 || first + kExpandedItems > lengths_.items) return;
    const auto prefetch_in = [&](const Array& array) {
      const auto* next = reinterpret_cast<const uint8_t*>(array.data) + first * array.item_bytes;
      const int bytes = kExpandedItems * array.item_bytes;
      prefetch(next, bytes, {next, next + bytes});
    };
    prefetch_in(params_.counts);
    if (with_seconds && params_.seconds.item_bytes <= kWidestBytes) prefetch_in(params_.seconds);
  }

  // A few copies of each word are laid out sooner than their owners are listed.
  __device__ bool repeat_few(const TilePart& part, Window<Entry>* memory) const {
    constexpr int kFew = 4;
    Bits largest = 0;
#pragma unroll
    for (const Bits count : counts_) largest = greater(largest, count);
    if (params_.seconds.item_bytes != 4 || part.count > sizeof *memory / 4 ||
        __any_sync(kFullMask, largest > kFew))
      return false;
    auto* words = reinterpret_cast<uint32_t*>(memory);
    __syncwarp();
    const Target to(params_.job, params_.job.columns[0].output, lengths_.starts[0], part.position);
    scan_counts_as<int32_t, kRunItems>(counts_, [&](int slot, const auto& bounds) {
#pragma unroll
      for (int k = 0; k < kRunItems * kFew; ++k) {
        const int item = k / kFew;
        if (k % kFew < counts_[slot + item]) words[bounds[item] + k % kFew] = seconds_[slot + item];
      }
    });
    __syncwarp();
    move_words(reinterpret_cast<uint32_t*>(to.address()), words, part.count, lane_index());
    return true;
  }

  // Most tiles are cleared by their largest count alone.
  __device__ bool are_counts_clear() const {
    Bits largest = 0;
#pragma unroll
    for (const Bits count : counts_) largest = greater(largest, count);
    const auto value = static_cast<int64_t>(widened(largest, params_.counts.scalar));
    return Segments(expansion(), 0, 0).check_count(first_, value) == 0 &&
           expansion().owners.takes(first_, first_ + kExpandedItems);
  }

  __device__ __noinline__ static FaultCode check_each(const ExpandParams& params,
                                                      const ExpandLengths& lengths, int64_t first,
                                                      int valid) {
    const Segments rules(params.expansion, 0, lengths.input_items);
    FaultCode code = 0;
#pragma unroll 1
    for (int slot = 0; slot < kTileSlots && item_in_slot(slot) < valid; ++slot) {
      const int64_t item = first + item_in_slot(slot);
      const auto position_in = [&](const Array& array) {
        return position_of(load_widened(array, item), array.scalar.number, params.expansion.base);
      };
      code = first_code(
          code, params.expansion.kind == ExpandKind::kRanges
                    ? rules.check_range(position_in(params.counts), position_in(params.seconds))
                    : rules.check_count(item, load_integer(params.counts, item)));
    }
    return code != 0 && params.mask.bits != nullptr ? RangeSelection::kBadRange : code;
  }

  // A bit for each item of the run that begins with this slot, and any bits above those.
  __device__ uint32_t kept_from(int slot) const {
    const int item = item_in_slot(slot);
    if (!has_mask()) return first_bits(valid_ - item);
    return item < valid_ ? params_.mask.word((first_ + item) >> 5) >> (item & 31) : 0;
  }

  // Turns the starts and ends into counts, and into sources that count from the first place that a
  // start can name. Returns whether all of the lane's are good.
  __device__ bool measure_ranges() {
    const Places of_starts = lengths_.of_starts.get();
    const Places of_ends = sizeof(Bits) == 4 ? of_starts : lengths_.of_ends.get();
    const auto bits_of = [](const Array& array) {
      return ~Bits{0} >> 8 * (sizeof(Bits) - array.item_bytes);
    };
    const auto lead = static_cast<Bits>(of_ends.first_place() - of_starts.first_place());
    bool are_good = true;
#pragma unroll
    for (int first = 0; first < kTileSlots; first += kRunItems) {
      const uint32_t kept = kept_from(first);
      const int valid = valid_ - item_in_slot(first);
#pragma unroll
      for (int k = 0; k < kRunItems; ++k) {
        const Bits start = of_starts.steps_to(counts_[first + k]) & bits_of(params_.counts);
        const Bits end = of_ends.steps_to(seconds_[first + k]) & bits_of(params_.seconds);
        const bool rises =
            sizeof(Bits) == 4 ? start <= end : static_cast<int64_t>(end + lead - start) >= 0;
        are_good &= (k >= valid) | (of_starts.has(start) & of_ends.has(end) & rises);
        counts_[first + k] = (kept >> k & 1) != 0 ? end + lead - start : 0;
        seconds_[first + k] = start;
      }
    }
    return are_good;
  }

  __device__ void store_offsets(const TilePart& part) const {
    const uint64_t first =
        static_cast<uint64_t>(expansion().offsets.base) + lengths_.first_offset + part.position;
    scan_counts<kRunItems>(counts_, part.sum, [&](int slot, const auto& bounds) {
      const uint32_t kept = kept_from(slot) & first_bits(kRunItems);
      if (kept == 0) return;
      const int64_t item = first_ + item_in_slot(slot);
      const int64_t index = has_mask() ? params_.mask.rank(item) : item;
      const auto room = static_cast<int>(
          lesser<int64_t>(greater<int64_t>(params_.offsets_capacity - index, 0), kRunItems));
      with_scalar_bits(params_.offsets.item_bytes, [&](auto zero) {
        using Offset = decltype(zero);
        Offset* to = reinterpret_cast<Offset*>(params_.offsets.data) + index;
        Run<Offset> run;
#pragma unroll
        for (int k = 0; k < kRunItems; ++k) run.items[k] = static_cast<Offset>(first + bounds[k]);
        if (__popc(kept) + room == 2 * kRunItems &&
            misalignment_of(to) % alignof(Run<Offset>) == 0) {
          *reinterpret_cast<Run<Offset>*>(to) = run;
          return;
        }
        int stored = 0;
#pragma unroll
        for (int k = 0; k < kRunItems; ++k) {
          if ((kept >> k & 1) != 0 && stored < room) to[stored++] = run.items[k];
        }
      });
    });
  }

  const ExpandParams& params_;
  const ExpandLengths& lengths_;
  int64_t first_;
  int valid_;
  Bits counts_[kTileSlots];
  Bits seconds_[kTileSlots] = {};
};

}  // namespace gpuemit::gpu
