// Run-time kernels on a GPU.
#pragma once

#include <memory>

#include "core/program.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

std::shared_ptr<core::Program> compile(Device& device, const core::KernelText& text);
void run_kernel(const Launch& launch, const core::KernelRun& run);

}  // namespace gpuemit::gpu
