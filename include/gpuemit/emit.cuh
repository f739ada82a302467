/**
 * @file
 * Ordered emit: the caller's own device function makes any number of outputs for each item, and
 * they land in one array, in item order.
 */
#pragma once

#include <type_traits>
#include <utility>

#include "gpuemit/detail/claims/counting_kernel.cuh"
#include "gpuemit/detail/claims/holding_kernel.cuh"
#include "gpuemit/detail/generator.cuh"
#include "gpuemit/detail/launch.cuh"

namespace gpuemit {
inline namespace v2 {

/** What gpuemit::emit(), gpuemit::expand() and their kin can do besides. */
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

/** How many items there are: a number, or a buffer, whose length stays on the device. */
class ItemCount {
 public:
  /**
   * A number that the host knows.
   * @param items From 0 to 2^48.
   */
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  ItemCount(Integer items) : items_(static_cast<int64_t>(items)) {}

  /**
   * A buffer's length, with no wait for it.
   * @param items A fault that it carries is passed on. It may not overlap an output.
   */
  ItemCount(gpuemit_buffer items) : buffer_(items), is_length_(true) {}

  /// @cond
  const gpuemit_buffer* length_of() const { return is_length_ ? &buffer_ : nullptr; }
  int64_t items() const { return items_; }
  /// @endcond

 private:
  int64_t items_ = 0;
  gpuemit_buffer buffer_ = nullptr;
  bool is_length_ = false;
};

/// @cond
namespace detail {

template <class... Types>
struct BuffersFor {
  struct List {
    template <class... Buffers, class = std::enable_if_t<sizeof...(Buffers) == sizeof...(Types)>>
    List(const Buffers&... each) : buffers{each...} {}

    gpuemit_buffer buffers[sizeof...(Types)];
  };
};

}  // namespace detail
/// @endcond

/** A call's outputs: one buffer, or in braces a buffer for each of several types. */
template <class... Types>
using OutputBuffers = typename detail::BuffersFor<Types...>::List;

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

template <class... Outputs>
struct TakesEachOut {
  static_assert(sizeof...(Outputs) >= 1 && sizeof...(Outputs) <= kMaxTotals,
                "a generator has from 1 to 16 outputs");

  template <class Kernel, class Generator>
  __device__ static constexpr bool passes() {
    constexpr bool kIsCallable =
        std::is_invocable_v<const typename Unwrapped<Generator>::Type&, int64_t&,
                            typename Kernel::template Emitter<Outputs>&...>;
    static_assert(
        kIsCallable,
        "a generator is const, and takes (int64_t i, auto& out), with one out for each output");
    return kIsCallable;
  }
};

template <class... Outputs, class Generator>
GeneratorKernel kernel_for_bounds(const Generator& generator) {
  constexpr int64_t kBytes = ((Outputs::kMax * int64_t{sizeof(typename Outputs::Item)}) + ...);
  static_assert(((Outputs::kMax >= 1) && ...), "the most per item must be at least 1");
  static_assert(kBytes <= kMaxBytesPerItem, "one item may emit at most 1 MiB");
  using Kernel = std::conditional_t<kBytes <= kMaxRegisterBytes,
                                    TileKernel<kPrefetches<Generator>, Outputs...>,
                                    HoldingKernel<false, Outputs...>>;
  return kernel_of<Kernel, TakesEachOut<Outputs...>>(generator);
}

template <DeviceCall kCall, class... Limits, size_t... kPositions, class Generator>
gpuemit_status emit_to(std::index_sequence<kPositions...> /*positions*/, ItemCount items,
                       const Generator& generator, const gpuemit_buffer* outputs,
                       const EmitOptions& options) {
  constexpr bool kIsForDevice = !is_host_lambda<typename Unwrapped<Generator>::Type>();
  static_assert(kIsForDevice,
                "a generator lambda needs __device__, as in [=] __device__(int64_t i, auto& out)");
  GeneratorKernel kernel{};
  if constexpr (kIsForDevice && kCall == DeviceCall::kEmit) {
    kernel = kernel_for_bounds<typename Limits::template At<kPositions>...>(generator);
  } else if constexpr (kIsForDevice) {
    kernel = kernel_of<CountingKernel<false, typename Limits::template At<kPositions>...>,
                       TakesEachOut<typename Limits::template At<kPositions>...>>(generator);
  }
  return launch_with<typename Limits::template At<kPositions>...>(kCall, kernel, items.length_of(),
                                                                  items.items(), outputs, options);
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
 * @tparam kMaxPerItem The most that one item emits; more is #GPUEMIT_INVALID_DATA.
 *     `kMaxPerItem * sizeof(T)` is at most 1 MiB.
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
  return detail::emit_to<detail::DeviceCall::kEmit, UpTo<T, kMaxPerItem>>(
      std::index_sequence<0>{}, items, generator, &output, options);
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
  return detail::emit_to<detail::DeviceCall::kEmit, UpTo<T, kMaxPerItem>>(
      std::index_sequence<0>{}, items, generator, &output, options);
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
  return detail::emit_to<detail::DeviceCall::kEmit, Limits...>(std::index_sequence_for<Limits...>{},
                                                               items, generator, outputs, options);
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
  return detail::emit_to<detail::DeviceCall::kEmit, Limits...>(std::index_sequence_for<Limits...>{},
                                                               items, generator, outputs, options);
}

/**
 * As gpuemit::emit(), with no bound, because it runs the generator more than once: first to count
 * what an item emits, and again to write that.
 * @tparam Types One for each of 1 to 16 outputs, as for gpuemit::emit(). Each buffer is aligned for
 *     its type.
 * @param items How many items there are.
 * @param generator It takes an `auto&` for each output, after `int64_t i`. It has no other effect
 *     than to emit. If two of its runs emit different numbers, that is #GPUEMIT_INVALID_DATA.
 * @param outputs The buffers.
 * @param options The offsets and the count are those of the first output.
 * @return The status.
 */
template <class... Types, class Generator>
gpuemit_status count_and_emit(ItemCount items, const Generator& generator,
                              const OutputBuffers<Types...>& outputs,
                              const EmitOptions& options = {}) {
  return detail::emit_to<detail::DeviceCall::kCountAndEmit, UpTo<Types, 0>...>(
      std::index_sequence_for<Types...>{}, items, generator, outputs.buffers, options);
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
