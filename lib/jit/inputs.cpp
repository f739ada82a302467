#include "jit/inputs.hpp"

#include <algorithm>

namespace gpuemit::jit {

Inputs inputs_of(const core::Job& job, const core::KernelRun& run) {
  Inputs inputs{};
  std::ranges::transform(run.inputs, inputs.begin(), [&](const core::KernelInput& input) -> Input {
    if (input.operand == core::kNoOperand) return {nullptr, input.scalar, nullptr, 0, 0, 0};
    const core::Array& array = job.operands[input.operand].array;
    const core::BufferArg& arg = job.args[input.operand];
    const bool is_known = arg.known_length != core::kLengthOnDevice;
    return {array.data,
            static_cast<uint64_t>(is_known ? arg.known_length : arg.capacity),
            is_known ? nullptr : arg.state,
            array.first_bit,
            0,
            input.out_of_bounds};
  });
  return inputs;
}

}  // namespace gpuemit::jit
