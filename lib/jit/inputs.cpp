#include "jit/inputs.hpp"

#include <algorithm>

namespace gpuemit::jit {

Inputs inputs_of(const core::Job& job, const core::KernelRun& run) {
  constexpr int kMaxPrefetchedBytes = 64;  // Of a wider item, a body may well read only a part.
  Inputs inputs{};
  std::ranges::transform(run.inputs, inputs.begin(), [&](const core::KernelInput& input) -> Input {
    if (input.operand == core::kNoOperand) return {nullptr, input.scalar, nullptr, 0, 0, 0};
    const core::Operand& operand = job.operands[input.operand];
    const core::Array& array = operand.array;
    const core::BufferArg& arg = job.args[input.operand];
    const bool is_known = arg.known_length != core::kLengthOnDevice;
    const bool is_prefetched = arg.role == core::Role::kRead && !operand.on_host &&
                               array.is_plain() && array.item_bytes <= kMaxPrefetchedBytes;
    return {array.data,
            static_cast<uint64_t>(is_known ? arg.known_length : arg.capacity),
            is_known ? nullptr : arg.state,
            array.first_bit,
            static_cast<uint16_t>(is_prefetched ? array.item_bytes : 0),
            input.out_of_bounds};
  });
  return inputs;
}

}  // namespace gpuemit::jit
