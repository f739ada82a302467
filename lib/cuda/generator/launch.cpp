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
constexpr int64_t kMaxScratchBytes = int64_t{256} << 20;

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
  const int64_t tiles = divide_up(items, kernel.tile_items);
  if (tiles * generation.output_count > kMaxWords) {
    refuse("items", "is ", items, ", and one launch of this generator takes at most ",
           kMaxWords / generation.output_count * kernel.tile_items);
  }

  GeneratorParams params{};
  params.scan = scan_of(launch, tiles * generation.output_count);
  write_args(launch, params.args);
  params.call_id = launch.job.call_id;
  params.report = launch.job.report;
  params.first = generation.first;
  params.items = generation.items;
  // Several outputs share one item order, which only the input's order gives them.
  params.order = generation.unordered && generation.output_count == 1 ? Order::kAny : Order::kInput;
  for (int32_t k = 0; k < generation.output_count; ++k) {
    params.outputs[k] = target_of(launch.job, generation.outputs.at(k));
  }

  int64_t blocks = std::clamp<int64_t>(tiles, 1, kMaxWords - 1);
  if (kernel.block_scratch_bytes > 0) {
    blocks = std::clamp<int64_t>(kMaxScratchBytes / kernel.block_scratch_bytes, 1, blocks);
    params.scratch = reinterpret_cast<uint8_t*>(
        launch.scratch.work.reserve(blocks * kernel.block_scratch_bytes));
  }
  // To a caller compiled for per-thread streams, null would mean another stream.
  cudaStream_t stream =
      launch.device.stream() == nullptr ? cudaStreamLegacy : launch.device.stream();
  check(static_cast<cudaError_t>(
            kernel.launch(kernel.closure, &params, static_cast<int32_t>(blocks), stream)),
        "launching the generator");
}

}  // namespace gpuemit::gpu
