// Gives a generator's kernel, which is not the library's own, all that it needs, and has it
// launched.
#include <algorithm>

#include "core/error.hpp"
#include "cuda/frame.cuh"
#include "gpuemit/generator_frame.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int64_t kMostWords = int64_t{1} << 31;
constexpr int64_t kMostScratchBytes = int64_t{256} << 20;

OutputTarget target_of(const Job& job, const GeneratedOutput& output) {
  const auto data_of = [&job](int32_t operand) {
    return reinterpret_cast<uint8_t*>(job.operands[operand].array.data);
  };
  OutputTarget target{
      data_of(output.operand), job.accounts[output.operand].capacity, output.operand, {}};
  if (const Numbers& offsets = output.offsets; offsets.operand != kNoOperand) {
    target.offsets = {data_of(offsets.operand),
                      job.accounts[offsets.operand].capacity,
                      offsets.base,
                      offsets.fitting.first,
                      offsets.fitting.last,
                      job.operands[offsets.operand].array.item_bytes};
  }
  return target;
}

}  // namespace

void generate(const Launch& launch, const Generation& generation) {
  const GeneratorKernel& kernel = generation.kernel;
  const int64_t items = generation.items == kLengthOnDevice ? launch.job.bound : generation.items;
  const int64_t tiles = divide_up(items, kernel.tile_items);
  if (tiles * generation.output_count > kMostWords) {
    refuse("items", "is ", items, ", and one launch of this generator takes at most ",
           kMostWords / generation.output_count * kernel.tile_items);
  }

  const Frame common = frame_of(launch, tiles * generation.output_count);
  GeneratorFrame frame{};
  static_assert(sizeof frame.accounts.items >= sizeof common.accounts.items);
  frame.accounts.spilled = common.accounts.spilled;
  frame.accounts.length = common.accounts.length;
  std::ranges::copy(common.accounts.items, frame.accounts.items);
  frame.stamp = common.stamp;
  frame.report = common.report;
  frame.chain = common.chain;
  frame.items = generation.items;
  // Several outputs share one item order, which only the input's order gives them.
  frame.order = generation.unordered && generation.output_count == 1 ? Order::kAny : Order::kInput;
  for (int32_t k = 0; k < generation.output_count; ++k) {
    frame.outputs[k] = target_of(launch.job, generation.outputs[k]);
  }

  int64_t blocks = std::clamp<int64_t>(tiles, 1, kMostWords - 1);
  if (kernel.block_scratch_bytes > 0) {
    blocks = std::clamp<int64_t>(kMostScratchBytes / kernel.block_scratch_bytes, 1, blocks);
    frame.scratch = reinterpret_cast<uint8_t*>(
        launch.scratch.work.reserve(blocks * kernel.block_scratch_bytes));
  }
  // To a caller compiled for per-thread streams, null would mean another stream.
  cudaStream_t stream =
      launch.device.stream() == nullptr ? cudaStreamLegacy : launch.device.stream();
  check(static_cast<cudaError_t>(
            kernel.launch(kernel.closure, &frame, static_cast<int32_t>(blocks), stream)),
        "launching the generator");
}

}  // namespace gpuemit::gpu
