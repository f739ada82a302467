#include "cuda/generator/kernel.hpp"

#include <algorithm>

#include "jit/cache.hpp"
#include "jit/inputs.hpp"

namespace gpuemit::gpu {
namespace {

int attribute_of(const Device& device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device.ordinal()), "asking about the GPU");
  return value;
}

class GpuProgram final : public core::Program {
 public:
  GpuProgram(DeviceMemory& memory, jit::Blocks shape) : memory_(memory), shape_(shape) {}
  GpuProgram(const GpuProgram&) = delete;
  GpuProgram& operator=(const GpuProgram&) = delete;
  ~GpuProgram() override { unload(); }

  void load(const std::string& binary) {
    unload();
    kernel_.load(binary, jit::kEntry, shape_.threads, shape_.needs.shared_bytes);
    resident_blocks_ =
        kernel_.blocks_per_multiprocessor() * memory_.device().card().multiprocessors;
  }

  // Good for one launch, with these inputs.
  core::GeneratorKernel with(const jit::Inputs& inputs) {
    inputs_ = inputs.data();
    return {shape_.schedule,           shape_.threads, shape_.needs.tile_items,
            shape_.needs.region_bytes, launch,         this};
  }

 private:
  static int32_t launch(const void* closure, const core::GeneratorParams* params,
                        int32_t max_blocks, void* stream) {
    const auto& program = *static_cast<const GpuProgram*>(closure);
    std::array<void*, 2> arguments{const_cast<core::GeneratorParams*>(params),
                                   const_cast<jit::Input*>(program.inputs_)};
    return program.kernel_.launch(std::min(max_blocks, program.resident_blocks_), arguments.data(),
                                  static_cast<cudaStream_t>(stream));
  }

  void unload() noexcept {
    if (void* library = kernel_.take_library()) memory_.release_library(library);
  }

  DeviceMemory& memory_;
  jit::Blocks shape_;
  LoadedKernel kernel_;
  int32_t resident_blocks_ = 0;
  const jit::Input* inputs_ = nullptr;
};

}  // namespace

std::shared_ptr<core::Program> compile(DeviceMemory& memory, const core::KernelText& text) {
  const Device& device = memory.device();
  device.context.require_usable();
  const int capability = 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
                         attribute_of(device, cudaDevAttrComputeCapabilityMinor);
  auto program = std::make_shared<GpuProgram>(memory, jit::blocks_for_gpu(text));
  jit::load_binary(jit::nvrtc(capability, driver_version() / 1000), jit::source_for_gpu(text),
                   [&](const std::string& binary) { program->load(binary); });
  return program;
}

void run(const Launch& launch, const core::KernelRun& run) {
  launch.scratch.hold(run.program->shared_from_this());
  auto& program = static_cast<GpuProgram&>(*run.program);
  const jit::Inputs inputs = jit::inputs_of(launch.job, run);
  core::Generation generation = run.generation;
  generation.kernel = program.with(inputs);
  gpu::run(launch, generation);
}

}  // namespace gpuemit::gpu
