// Run-time kernels on the CPU.
#pragma once

#include <memory>

#include "core/program.hpp"
#include "cpu/operations.hpp"

namespace gpuemit::cpu {

std::shared_ptr<core::Program> compile(const core::KernelText& text);
// `rows` is the length of the job's side-by-side operands.
Outcome run_kernel(const Team& team, const core::Job& job, const core::KernelRun& run,
                   int64_t rows);

}  // namespace gpuemit::cpu
