// Gives a generator's kernel, which is not the library's own, all that it needs, and has it
// launched.
#include <algorithm>

#include "core/error.hpp"
#include "core/generator/generation.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace)

constexpr int64_t kMaxWords = int64_t{1} << 31;
constexpr int64_t kMaxResidentThreads = 2048;  // On a multiprocessor.
constexpr int64_t kMaxSpillingBlocks = 9;      // On a multiprocessor. More would only take scratch.
constexpr int64_t kMaxSpillBytes = int64_t{256} << 20;

// If threads must share regions, there are enough for two blocks.
int64_t regions_for(const GeneratorKernel& kernel, int64_t blocks) {
  if (kernel.region_bytes == 0) return 0;
  if (kernel.region_bytes <= kMaxOwnRegionBytes) return blocks * kClaimThreads;
  return std::min(blocks * kClaimThreads, std::max<int64_t>(kMaxSpillBytes / kernel.region_bytes,
                                                            2 * int64_t{kClaimThreads}));
}

OutputTarget target_of(const Job& job, const GeneratedOutput& output) {
  const auto data_of = [&job](int32_t operand) {
    return reinterpret_cast<uint8_t*>(job.operands[operand].array.data);
  };
  OutputTarget target{
      data_of(output.operand), job.args[output.operand].capacity, output.operand, {}};
  if (const Numbers& offsets = output.offsets; offsets.operand != kNoOperand) {
    target.offsets = {data_of(offsets.operand),
                      job.args[offsets.operand].capacity,
                      offsets.base,
                      offsets.range.first,
                      offsets.range.last,
                      job.operands[offsets.operand].array.item_bytes};
  }
  return target;
}

}  // namespace

void run(const Launch& launch, const Generation& generation) {
  const GeneratorKernel& kernel = generation.kernel;
  const int64_t items = generation.items == kLengthOnDevice ? launch.job.bound : generation.items;
  const bool has_tiles = kernel.schedule == Schedule::kTiles;
  const int64_t most_items =
      generation.expands ? kMaxWords * kWarpSize
      : has_tiles        ? kMaxWords / std::max(generation.output_count, 1) * kernel.tile_items
                         : kMaxItems;
  if (items > most_items) {
    refuse("items", "is ", items, ", and one launch of this generator takes at most ", most_items);
  }
  const auto tiles = divide_up<int64_t>(items, has_tiles ? kernel.tile_items : kernel.threads);
  const int64_t resident =
      launch.device.card().multiprocessors *
      (kernel.region_bytes == 0 ? kMaxResidentThreads / kernel.threads : kMaxSpillingBlocks);
  // Even one item may have results for every block.
  const int64_t blocks =
      std::clamp<int64_t>(generation.expands && items > 0 ? resident : tiles, 1, resident);

  GeneratorParams params{};
  int64_t words = has_tiles ? tiles * generation.output_count : 0;
  if (kernel.schedule == Schedule::kItemClaims || kernel.schedule == Schedule::kResultClaims) {
    // Each block makes one claim past the end.
    params.lap_words =
        generation.expands ? kLapClaims : std::min<int64_t>(tiles + blocks, kLapClaims);
    words = kFirstClaimWord + int64_t{params.lap_words} * generation.output_count;
  }
  params.scan = scan_of(launch, words);
  write_args(launch, params.args);
  params.call_id = launch.job.call_id;
  params.report = launch.job.report;
  params.piece = generation.piece;
  params.first = generation.first;
  params.items = generation.items;
  // Several outputs share one item order, which only the input's order gives them.
  params.order = generation.unordered && generation.output_count == 1 ? Order::kAny : Order::kInput;
  params.are_columns = generation.are_columns;
  params.will_grow = generation.will_grow;
  for (int32_t k = 0; k < generation.output_count; ++k) {
    params.outputs[k] = target_of(launch.job, generation.outputs.at(k));
  }

  // A tile has at least 32 items. It takes a sum, and a bit for each item.
  const int64_t sum_bytes =
      generation.expands
          ? round_up<int64_t>(int64_t{8} * kMaxTileGroups + 12 * (items / kWarpSize + 8), 256)
          : 0;
  const int64_t regions = regions_for(kernel, blocks);
  if (sum_bytes + regions > 0) {
    std::byte* work = launch.scratch.work.reserve(sum_bytes + regions * kernel.region_bytes);
    params.sums = reinterpret_cast<uint64_t*>(work);
    params.spill = {reinterpret_cast<uint8_t*>(work + sum_bytes),
                    reinterpret_cast<uint32_t*>(launch.scratch.zeros.reserve(regions * 4)),
                    static_cast<uint32_t>(regions)};
  }
  // To a caller compiled for per-thread streams, null would mean another stream.
  cudaStream_t stream =
      launch.device.stream() == nullptr ? cudaStreamLegacy : launch.device.stream();
  check(static_cast<cudaError_t>(
            kernel.launch(kernel.closure, &params, static_cast<int32_t>(blocks), stream)),
        "launching the generator");
}

}  // namespace gpuemit::gpu
