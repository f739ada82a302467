/**
 * @file
 * Ordered emit: the caller's own device function makes any number of outputs for each item, and
 * they land in one array, in item order.
 */
#pragma once

#include <cuda_runtime.h>

#include <string_view>
#include <type_traits>
#include <utility>

#include "gpuemit/detail/generator.cuh"
#include "gpuemit/detail/item_type.hpp"

namespace gpuemit {
inline namespace v2 {

/** What gpuemit::emit() and gpuemit::emit_over() can do besides. */
struct EmitOptions {
  /** #GPUEMIT_APPEND, #GPUEMIT_GROW; #GPUEMIT_UNORDERED if `offsets` is null. */
  int32_t flags = 0;
  /**
   * Null, or integers of width 1, replaced by the n + 1 offsets of the items' outputs. Under
   * #GPUEMIT_APPEND they continue from the output's length.
   */
  gpuemit_buffer offsets = nullptr;
  /** What is added to each offset. */
  int64_t base = 0;
  /** Unless null, the call waits, and this gets how many were emitted, stored or not. */
  int64_t* count = nullptr;
};

/**
 * Describes one of several outputs.
 * @tparam T Its type: trivially copyable, and as large as an item of its buffer.
 * @tparam kMaxPerItem The most that one item emits to it.
 */
template <class T, int kMaxPerItem>
struct UpTo {
  /// @cond
  template <int kPosition>
  using At = detail::Output<kPosition, T, kMaxPerItem>;
  /// @endcond
};

/// @cond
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

template <class Plan, class Shape>
using EmitterOf = decltype(std::declval<WarpOutput<Plan, Shape>>().emitter(0, 0));

template <class Plan>
constexpr int kPlanThreads = Plan::kValue.threads();
template <class Plan>
constexpr int kPlanBlocks = Plan::kValue.blocks;

template <class Plan, class Generator, class... Outputs>
__global__ void __launch_bounds__(kPlanThreads<Plan>, kPlanBlocks<Plan>)
    generator_kernel(const __grid_constant__ GeneratorParams params,
                     const __grid_constant__ Generator generator) {
  constexpr bool kIsCallable = std::is_invocable_v<const typename Unwrapped<Generator>::Type&,
                                                   int64_t&, EmitterOf<Plan, Outputs>&...>;
  static_assert(
      kIsCallable,
      "a generator is const, and takes (int64_t i, auto& out), with one out for each output");
  if constexpr (kIsCallable) run_generator<Plan, Outputs...>(params, generator);
}

// The kernel belongs to the caller's copy of the CUDA runtime, so the library cannot launch it.
template <class Plan, class Generator, class... Outputs>
int32_t launch_generator(const void* generator, const GeneratorParams* params, int32_t max_blocks,
                         void* stream) {
  constexpr GeneratorPlan kPlan = Plan::kValue;
  const auto kernel = generator_kernel<Plan, Generator, Outputs...>;
  int device = 0;
  int multiprocessors = 0;
  int each = 0;
  cudaError_t error = cudaSuccess;
  if ((error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    kPlan.shared_bytes())) ||
      (error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, kPlan.threads(),
                                                             kPlan.shared_bytes())) ||
      (error = cudaGetDevice(&device)) ||
      (error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device))) {
    return error;
  }
  void* arguments[] = {const_cast<GeneratorParams*>(params), const_cast<void*>(generator)};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel),
                          lesser(max_blocks, each * multiprocessors), kPlan.threads(), arguments,
                          kPlan.shared_bytes(), static_cast<cudaStream_t>(stream));
}

template <class Plan, class... Outputs, class Generator>
GeneratorKernel kernel_of(const Generator& generator) {
  return {Plan::kValue.tile_items(), Plan::kValue.scratch_bytes(),
          launch_generator<Plan, Generator, Outputs...>, &generator};
}

template <class... Limits, size_t... kPositions, class Generator>
gpuemit_status emit_to(std::index_sequence<kPositions...> /*positions*/,
                       const gpuemit_buffer* outputs, const gpuemit_buffer* length_of,
                       int64_t items, const Generator& generator, const EmitOptions& options) {
  constexpr bool kIsForDevice = !is_host_lambda<typename Unwrapped<Generator>::Type>();
  static_assert(kIsForDevice,
                "a generator lambda needs __device__, as in [=] __device__(int64_t i, auto& out)");
  GeneratorKernel kernel{};
  if constexpr (kIsForDevice) {
    using Plan = PlanWith<kPrefetches<Generator>, typename Limits::template At<kPositions>...>;
    kernel = kernel_of<Plan, typename Limits::template At<kPositions>...>(generator);
  }
  const OutputRequest wanted[] = {{outputs[kPositions], kPositions == 0 ? options.offsets : nullptr,
                                   options.base, Limits::template At<0>::kMax,
                                   item_type_of<typename Limits::template At<0>::Item>(),
                                   options.flags & GPUEMIT_APPEND}...};
  const GeneratorRequest request{kernel,       length_of,         items,
                                 wanted,       sizeof...(Limits), options.flags & ~GPUEMIT_APPEND,
                                 options.count};
  return gpuemit_launch_generator(kLayoutVersion, &request);
}

}  // namespace detail
/// @endcond

/**
 * Runs a generator exactly once for each item, and writes what it emits in item order.
 *
 * It is one launch on the stream of the output's context; under #GPUEMIT_GROW it may be several,
 * each for a part of the items. Overflow, faults, waiting and graph capture are as for the C calls.
 * @tparam T The outputs' type: trivially copyable, and as large as an item of `output`. If both
 *     are single numbers, they are also of one kind: integers, or the same real type.
 * @tparam kMaxPerItem The most that one item emits; more is #GPUEMIT_INVALID_DATA. A tight bound
 *     is faster. `kMaxPerItem * sizeof(T)` is at most 1 MiB.
 * @param items How many items there are.
 * @param generator A `__device__` lambda or a const functor `(int64_t i, auto& out)`, which calls
 *     `out.emit(value)`. It is copied to the device. Items run in any order, so it must not wait
 *     for another, use a barrier or a warp collective, or touch `output` or the offsets.
 * @param output Gets what is emitted. Its context must be a GPU's.
 * @param options Flags, offsets and the count.
 * @return The status.
 */
template <class T, int kMaxPerItem, class Generator>
gpuemit_status emit(int64_t items, const Generator& generator, gpuemit_buffer output,
                    const EmitOptions& options = {}) {
  return detail::emit_to<UpTo<T, kMaxPerItem>>(std::index_sequence<0>{}, &output, nullptr, items,
                                               generator, options);
}

/**
 * As gpuemit::emit(), with one `i` for each item of a buffer, and no wait for its length.
 * @tparam T The outputs' type.
 * @tparam kMaxPerItem The most that one item emits.
 * @param items Its length is the number of items. A fault that it carries is passed on.
 * @param generator The generator.
 * @param output Gets what is emitted. It may not overlap `items`.
 * @param options Flags, offsets and the count.
 * @return The status.
 */
template <class T, int kMaxPerItem, class Generator>
gpuemit_status emit_over(gpuemit_buffer items, const Generator& generator, gpuemit_buffer output,
                         const EmitOptions& options = {}) {
  return detail::emit_to<UpTo<T, kMaxPerItem>>(std::index_sequence<0>{}, &output, &items, 0,
                                               generator, options);
}

/**
 * As gpuemit::emit(), with from 1 to 16 outputs, each with a count of its own:
 * `emit<UpTo<int, 4>, UpTo<float, 1>>(n, generator, {ids, values})`. Outputs that get as many from
 * each item stay aligned, in any order too.
 * @tparam Limits A gpuemit::UpTo for each output. Together they allow at most 1 MiB an item.
 * @param items How many items there are.
 * @param generator It takes an `auto&` for each output, after `int64_t i`.
 * @param outputs The buffers.
 * @param options The offsets and the count are those of the first output.
 * @return The status.
 */
template <class... Limits, class Generator>
gpuemit_status emit(int64_t items, const Generator& generator,
                    const gpuemit_buffer (&outputs)[sizeof...(Limits)],
                    const EmitOptions& options = {}) {
  return detail::emit_to<Limits...>(std::index_sequence_for<Limits...>{}, outputs, nullptr, items,
                                    generator, options);
}

/**
 * As gpuemit::emit_over(), with several outputs.
 * @tparam Limits A gpuemit::UpTo for each output.
 * @param items Its length is the number of items.
 * @param generator It takes an `auto&` for each output, after `int64_t i`.
 * @param outputs The buffers.
 * @param options The offsets and the count are those of the first output.
 * @return The status.
 */
template <class... Limits, class Generator>
gpuemit_status emit_over(gpuemit_buffer items, const Generator& generator,
                         const gpuemit_buffer (&outputs)[sizeof...(Limits)],
                         const EmitOptions& options = {}) {
  return detail::emit_to<Limits...>(std::index_sequence_for<Limits...>{}, outputs, &items, 0,
                                    generator, options);
}

/**
 * Names arrays of which a generator reads element `i`, so that they are fetched into the cache a
 * tile ahead. It changes the speed alone, on compute capability 9.0 and later.
 * @param generator The generator.
 * @param arrays From 1 to 32 arrays in device memory, each with an element for every item.
 * @return A generator for gpuemit::emit() or gpuemit::emit_over().
 */
template <class Generator, class... Elements>
auto with_prefetch(const Generator& generator, const Elements*... arrays) {
  return detail::Prefetching<Generator, sizeof...(Elements)>{{{arrays, sizeof(Elements)}...},
                                                             generator};
}

}  // namespace v2
}  // namespace gpuemit
