// Has the library run one of the headers' kernels, around the caller's functions.
#pragma once

#include <cuda_runtime.h>

#include <string_view>

#include "gpuemit/detail/generator_call.cuh"
#include "gpuemit/detail/item_type.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// Only nvcc's front end knows a lambda's type, and it is the first to see the code.
template <class Function>
constexpr bool is_host_lambda() {
  if (__nv_is_extended_device_lambda_closure_type(Function) ||
      __nv_is_extended_host_device_lambda_closure_type(Function)) {
    return false;
  }
  return std::string_view(__PRETTY_FUNCTION__).find("Function = lambda [") !=
         std::string_view::npos;
}

template <class Generator>
struct Unwrapped {
  using Type = Generator;
};
template <class Generator, int kArrays>
struct Unwrapped<Prefetching<Generator, kArrays>> : Unwrapped<Generator> {};

// The most that a kernel may ask a multiprocessor to hold.
#if __CUDA_ARCH__ == 750
constexpr int kResidentThreads = 1024;
#else
constexpr int kResidentThreads = 1536;
#endif

// Check::passes<Kernel, Generator>() says in a static_assert what is wrong with a generator, which
// then gives no further errors.
template <class Kernel, class Check, class Generator>
__global__ void __launch_bounds__(Kernel::kThreads,
                                  lesser(Kernel::kBlocks, kResidentThreads / Kernel::kThreads))
    generator_kernel(const __grid_constant__ GeneratorParams params,
                     const __grid_constant__ Generator generator) {
  if constexpr (Check::template passes<Kernel, Generator>()) Kernel::run(params, generator);
}

// The kernel belongs to the caller's copy of the CUDA runtime, so the library cannot launch it.
template <class Kernel, class Check, class Generator>
int32_t launch_generator(const void* generator, const GeneratorParams* params, int32_t max_blocks,
                         void* stream) {
  constexpr int kSharedBytes = Kernel::kNeeds.shared_bytes;
  const auto kernel = generator_kernel<Kernel, Check, Generator>;
  int device = 0;
  int multiprocessors = 0;
  int each = 0;
  cudaError_t error = cudaSuccess;
  if ((error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    kSharedBytes)) ||
      (error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, Kernel::kThreads,
                                                             kSharedBytes)) ||
      (error = cudaGetDevice(&device)) ||
      (error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device))) {
    return error;
  }
  void* arguments[] = {const_cast<GeneratorParams*>(params), const_cast<void*>(generator)};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel),
                          lesser(max_blocks, each * multiprocessors), Kernel::kThreads, arguments,
                          kSharedBytes, static_cast<cudaStream_t>(stream));
}

template <class Kernel, class Check, class Generator>
GeneratorKernel kernel_of(const Generator& generator) {
  return {Kernel::kSchedule,
          Kernel::kThreads,
          Kernel::kNeeds.tile_items,
          Kernel::kNeeds.region_bytes,
          launch_generator<Kernel, Check, Generator>,
          &generator};
}

// `Options` is an EmitOptions. The offsets are those of the first output.
template <class... Outputs, class Options>
gpuemit_status launch_with(DeviceCall call, const GeneratorKernel& kernel,
                           const gpuemit_buffer* length_of, int64_t items,
                           const gpuemit_buffer* outputs, const Options& options) {
  const OutputRequest wanted[] = {
      {outputs[Outputs::kIndex], Outputs::kIndex == 0 ? options.offsets : nullptr, options.base,
       Outputs::kMax, item_type_of<typename Outputs::Item>(), options.flags & GPUEMIT_APPEND}...};
  const GeneratorRequest request{
      kernel,        length_of, items, wanted, sizeof...(Outputs), options.flags & ~GPUEMIT_APPEND,
      options.count, call};
  return gpuemit_launch_generator(kLayoutVersion, &request);
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
