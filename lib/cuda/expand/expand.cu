// The library's expansions by counts or ranges, and its compaction of ranges, on the engine that
// gpuemit::expand() has.
#include "cuda/expand/kernels.hpp"
#include "cuda/expand/tile.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kWarps = 8;

template <EntryKind kKind, class Entry>
__device__ void store(const ExpandParams& params, const ExpandLengths& lengths,
                      const Window<Entry>& window, const TilePart& part) {
  const JobParams& job = params.job;
  const auto target = [&](int operand, int which) {
    return Target(job, operand, lengths.starts[which], part.position + part.from);
  };
  const auto store_values = [&](const Target& to, auto value_of) {
    with_scalar_bits(to.array.item_bytes, [&](auto zero) {
      if constexpr (sizeof zero <= sizeof(Entry))
        window.store_values(reinterpret_cast<decltype(zero)*>(to.address()), to.fitting(part.count),
                            value_of);
    });
  };
  if constexpr (kKind == EntryKind::kValues) {
    store_values(target(job.columns[0].output, 0),
                 [](Entry entry, int /*output*/) { return entry; });
  } else if constexpr (kKind == EntryKind::kNumbers) {
    static_assert(kExpandedItems == 1 << 8);
    const Numbers& owners = params.expansion.owners;
    const Numbers& ranks = params.expansion.ranks;
    if (owners.operand != kNoOperand) {
      const uint64_t first = owners.base + uint64_t{part.tile} * kExpandedItems;
      store_values(target(owners.operand, 0), [first](uint64_t entry, int /*output*/) {
        return first + entry % kExpandedItems;
      });
    }
    if (ranks.operand != kNoOperand) {
      store_values(target(ranks.operand, 1),
                   [base = static_cast<uint64_t>(ranks.base)](uint64_t entry, int output) {
                     return base + (output - (static_cast<int64_t>(entry) >> 8));
                   });
    }
  } else {
    const Target to = target(job.columns[0].output, 0);
    const Operand from = job.operands[job.columns[0].input];
    if (from.array.item_bytes == 1 && lengths.step == 1 && !params.expansion.has_gaps) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(from.array.data);
      window.store_byte_ranges(reinterpret_cast<uint8_t*>(to.address()),
                               {bytes, bytes + lengths.input_items}, part.count);
    } else {
      window.store_items(to, from, part.count, lengths.step, job.byte_locks);
    }
  }
}

// For the last warp: checks the sum, stores the last offset and commits the lengths.
__device__ void close(const ExpandParams& params, const ExpandLengths& lengths, FaultCode code,
                      int64_t total) {
  const Numbers& offsets = params.expansion.offsets;
  const bool has_mask = params.mask.bits != nullptr;
  const int64_t listed =
      has_mask && lengths.code == 0 ? params.mask.rank(lengths.items) : lengths.items;
  if (lengths.code != 0) code = lengths.code;
  if (code == 0 && has_mask) {
    code = RangeSelection{0, 0, offsets}.check_total(lengths.first_offset, total);
  } else if (code == 0) {
    code = Segments(params.expansion, 0, 0).check_sum(lengths.first_offset, total);
  }
  if (code == 0 && !lengths.is_stopped && lane_index() == 0 && listed < params.offsets_capacity)
    store_integer(params.offsets, listed,
                  static_cast<uint64_t>(offsets.base) + lengths.first_offset + total);
  finish_launch(params.job, code, total, listed + 1);
}

template <EntryKind kKind, class Bits>
__global__ void __launch_bounds__(kWarps* kWarpSize, kKind == EntryKind::kItems
                                                         ? tuning::Expand::kCopyBlocks
                                                         : tuning::Expand::kBlocks)
    expand_kernel(const __grid_constant__ ExpandParams params) {
  await_earlier_launch();
  using Tile = ExpandTile<kKind, Bits>;
  __shared__ ExpandLengths lengths;
  __shared__ WorkLine<kWarps> line;
  __shared__ Window<typename Tile::Entry> windows[kWarps];
  const GridScan scan(params.job.scan);
  if (warp_index() == 0) lengths.read(params);
  __syncthreads();
  line.measure(params.job.scan, params.sums, divide_up<uint64_t>(lengths.items, kExpandedItems),
               params.tile_cost, lengths.room,
               [&](uint32_t tile) { return Tile(params, lengths, tile).sum(scan, kWarps); });

  auto& window = in_shared(windows[warp_index()]);
  line.share_out(params.min_slice, params.max_slice, [&](int64_t begin, int64_t end) {
    line.for_each_part(begin, end, params.offsets.data != nullptr, true, [&](TilePart part) {
      int left = part.count;
      do {
        part.count = lesser(left, int{kWindowOutputs});
        if (Tile(params, lengths, part.tile).stage(part, window))
          store<kKind>(params, lengths, window, part);
        part.from += part.count;
        part.opens = false;
      } while ((left -= part.count) > 0);
    });
  });

  const auto result = scan.finish();
  if (!result.is_last) return;
  line.close(*params.job.scan.control);
  close(params, lengths, result.code, line.total());
}

template <EntryKind kKind>
KernelShape kernel_for(const ExpandParams& params) {
  const Scalar counts = params.counts.scalar;
  const Scalar ends = params.expansion.ends == kNoOperand ? counts : params.seconds.scalar;
  const bool is_narrow = counts.bytes <= 4 &&
                         (kKind != EntryKind::kValues || params.seconds.item_bytes <= 4) &&
                         counts.bytes == ends.bytes && counts.number == ends.number;
  return shape_of(is_narrow ? expand_kernel<kKind, uint32_t> : expand_kernel<kKind, uint64_t>,
                  kWarps * kWarpSize);
}

void launch_expansion(const Launch& launch, const Expansion& expansion, const ScratchMask& mask) {
  const Job& job = launch.job;
  int64_t outputs = 0;
  int32_t item_bytes = 1;
  for (size_t i = 0; i < job.args.size(); ++i) {
    if (job.args[i].role == Role::kRead || job.args[i].total != 0) continue;
    outputs = greater(outputs, job.operands[i].bound);
    item_bytes = greater(item_bytes, job.operands[i].array.item_bytes);
  }
  const auto array_of = [&](int32_t operand) {
    return operand == kNoOperand ? Array{} : job.operands[operand].array;
  };
  const bool repeats_words = expansion.kind == ExpandKind::kRepeats &&
                             is_one_word(array_of(job.columns[0].input)) &&
                             is_one_word(array_of(job.columns[0].output));
  const bool has_next_starts =
      expansion.kind == ExpandKind::kRanges && expansion.ends == kNoOperand;
  const int32_t offsets = expansion.offsets.operand;
  const int64_t tiles = divide_up<int64_t>(job.bound, kExpandedItems);
  const ExpandParams params{
      job_params(launch),
      expansion,
      array_of(expansion.counts),
      has_next_starts ? array_of(expansion.counts).from(1)
                      : array_of(expansion.kind == ExpandKind::kRepeats ? job.columns[0].input
                                                                        : expansion.ends),
      array_of(offsets),
      offsets == kNoOperand ? 0 : job.args[offsets].capacity,
      mask,
      reinterpret_cast<uint64_t*>(launch.scratch.work.reserve(8 * (kMaxTileGroups + tiles))),
      divide_up(tuning::Expand::kTileCostBytes, item_bytes),
      divide_up(tuning::Expand::kMinSliceBytes, item_bytes),
      divide_up(tuning::Expand::kMaxSliceBytes, item_bytes)};
  const KernelShape kernel = job.columns.empty() ? kernel_for<EntryKind::kNumbers>(params)
                             : repeats_words     ? kernel_for<EntryKind::kValues>(params)
                                                 : kernel_for<EntryKind::kItems>(params);
  const int64_t blocks =
      divide_up<int64_t>(tiles * params.tile_cost + outputs, int64_t{kWarps} * params.min_slice);
  launch.device.launch(kernel, lesser<int64_t>(blocks, launch.device.resident_blocks(kernel)),
                       params);
}

}  // namespace

void run(const Launch& launch, const Expansion& expansion) {
  if (!launch.job.operands[expansion.counts].array.is_plain()) {
    return run(with_field_packed(launch, expansion.counts), expansion);
  }
  if (has_wide_offsets(launch, expansion)) return launch_wide_offsets(launch, expansion);
  launch_expansion(launch, expansion, {});
}

void run(const Launch& launch, const RangeSelection& selection) {
  Expansion ranges;
  ranges.kind = ExpandKind::kRanges;
  ranges.counts = selection.offsets;
  ranges.offsets = selection.new_offsets;
  ranges.base = selection.base;
  launch.device.rehearse_and_run([&] {
    const Launch masked = with_mask_in_scratch(launch, /*with_ranks=*/true);
    launch_expansion(masked, ranges, ScratchMask::in(launch.scratch.mask, launch.job.bound, true));
  });
}

}  // namespace gpuemit::gpu
