/**
 * @file
 * Expansion: each item has a count of results, and a thread makes each result. The work is shared
 * evenly over the GPU, however the counts are spread.
 */
#pragma once

#include "gpuemit/detail/expansion/row_kernel.cuh"
#include "gpuemit/emit.cuh"

namespace gpuemit {
inline namespace v2 {

/**
 * An item's count, with what its results need to know: `return gpuemit::Rows{box.area(), box};`
 * @tparam Count Any integer type.
 * @tparam State Trivially copyable, and of at most 64 bytes.
 */
template <class Count, class State>
struct Rows {
  /**
   * Pairs them.
   * @param results How many results the item has.
   * @param shared What each of them is given.
   */
  __device__ Rows(Count results, const State& shared) : count(results), state(shared) {}

  Count count;  ///< How many results the item has.
  State state;  ///< What each of them is given.
};

/// @cond
namespace detail {

template <size_t kPosition, class T>
struct Cell {
  T value;
};

template <class Positions, class... Values>
struct Cells;

template <size_t... kPositions, class... Values>
struct Cells<std::index_sequence<kPositions...>, Values...> : Cell<kPositions, Values>... {
  __device__ explicit Cells(const Values&... values) : Cell<kPositions, Values>{values}... {}

  template <class Visit>
  __device__ void visit(Visit visit) const {
    visit(static_cast<const Cell<kPositions, Values>&>(*this).value...);
  }
};

}  // namespace detail
/// @endcond

/**
 * One result of several columns: `return gpuemit::Row{key, id};`
 * @tparam Values Each converts to its column's type.
 */
template <class... Values>
struct Row : detail::Cells<std::index_sequence_for<Values...>, Values...> {
  /**
   * Lists them.
   * @param values One for each column.
   */
  __device__ Row(const Values&... values)
      : detail::Cells<std::index_sequence_for<Values...>, Values...>(values...) {}
};

/// @cond
namespace detail {

template <class Count>
__device__ auto as_counted(const Count& count) {
  static_assert(std::is_integral_v<Count>, "a count is an integer, or gpuemit::Rows{count, state}");
  return Counted<decltype(+count), NoState>{count, {}};
}
template <class Count, class State>
__device__ auto as_counted(const Rows<Count, State>& rows) {
  static_assert(std::is_integral_v<Count>, "a count is an integer");
  static_assert(std::is_trivially_copyable_v<State>, "an item's state is trivially copyable");
  return Counted<decltype(+rows.count), State>{rows.count, rows.state};
}

template <class T>
__device__ Row<T> as_row(const T& value) {
  return Row<T>(value);
}
template <class... Values>
__device__ Row<Values...> as_row(const Row<Values...>& row) {
  return row;
}

// What a filtering function gets as `out`.
template <class... Outputs>
struct RowEmitter;
template <>
struct RowEmitter<> {
  __device__ void emit() const {}
};
template <class First, class... Others>
struct RowEmitter<First, Others...> {
  __device__ explicit RowEmitter(First& output, Others&... others)
      : first(output), rest{others...} {}

  template <class Value, class... Values>
  __device__ void emit(const Value& value, const Values&... values) const {
    static_assert(sizeof...(Values) == sizeof...(Others), "emit() takes one value for each column");
    first.emit(value);
    rest.emit(values...);
  }

  First& first;
  RowEmitter<Others...> rest;
};

// The caller's two functions, as the kernels take them.
template <class Counter, class Maker>
struct Expander {
  __device__ auto count(int64_t item) const { return as_counted(counter(item)); }

  template <class State, class... Out>
  __device__ decltype(auto) call(int64_t item, int64_t k, const State& state, Out&... out) const {
    if constexpr (std::is_same_v<State, NoState>) {
      return maker(item, k, out...);
    } else {
      return maker(item, k, state, out...);
    }
  }

  template <class State>
  __device__ auto make(int64_t item, int64_t k, const State& state) const {
    return as_row(call(item, k, state));
  }

  template <class State, class... Emitters>
  __device__ void operator()(int64_t item, int64_t k, const State& state,
                             Emitters&... emitters) const {
    RowEmitter<Emitters...> out(emitters...);
    call(item, k, state, out);
  }

  Counter counter;
  Maker maker;
};

template <class... Out>
struct TakesRankAndState {
  template <class Kernel, class Generator>
  __device__ static constexpr bool passes() {
    using Counter = decltype(Generator::counter);
    using Maker = decltype(Generator::maker);
    constexpr bool kCounts = std::is_invocable_v<const Counter&, int64_t&>;
    static_assert(kCounts, "the first function is const, and takes (int64_t i)");
    if constexpr (kCounts) {
      using State = decltype(any_of_type<Generator>().count(0).state);
      constexpr bool kMakes = std::conditional_t<
          std::is_same_v<State, NoState>,
          std::is_invocable<const Maker&, int64_t&, int64_t&, Out&...>,
          std::is_invocable<const Maker&, int64_t&, int64_t&, const State&, Out&...>>::value;
      static_assert(
          kMakes,
          "the second function is const, and takes (int64_t i, int64_t k), then the state "
          "if the first gives one, and then auto& out if it filters");
      return kMakes;
    }
    return false;
  }
};

template <DeviceCall kCall, class... Outputs, class Counter, class Maker>
gpuemit_status expand_to(ItemCount items, const Counter& counter, const Maker& maker,
                         const gpuemit_buffer* outputs, const EmitOptions& options) {
  static_assert(sizeof...(Outputs) >= 1 && sizeof...(Outputs) <= kMaxTotals,
                "an expansion has from 1 to 16 columns");
  constexpr bool kIsForDevice = !is_host_lambda<Counter>() && !is_host_lambda<Maker>();
  static_assert(kIsForDevice, "each lambda needs __device__, as in [=] __device__(int64_t i)");
  const Expander<Counter, Maker> expander{counter, maker};
  GeneratorKernel kernel{};
  if constexpr (kIsForDevice && kCall == DeviceCall::kExpand) {
    kernel = kernel_of<RowKernel<typename Outputs::Item...>, TakesRankAndState<>>(expander);
  } else if constexpr (kIsForDevice) {
    using Kernel = HoldingKernel<true, Outputs...>;
    using Out = RowEmitter<typename Kernel::template Emitter<Outputs>...>;
    kernel = kernel_of<Kernel, TakesRankAndState<Out>>(expander);
  }
  return launch_with<Outputs...>(kCall, kernel, items.length_of(), items.items(), outputs, options);
}

template <DeviceCall kCall, class... Columns, size_t... kPositions, class... Arguments>
gpuemit_status expand_columns(std::index_sequence<kPositions...> /*positions*/,
                              const Arguments&... arguments) {
  return expand_to<kCall, Output<kPositions, Columns, 1>...>(arguments...);
}

}  // namespace detail
/// @endcond

/**
 * Makes `count(i)` rows for each item, in the order of (i, k), with a thread for each row.
 *
 * It is one launch on the stream of the outputs' context, and one more if #GPUEMIT_GROW finds too
 * little room. Overflow, faults, waiting and graph capture are as for the C calls.
 * @tparam Columns From 1 to 16 types, each as for gpuemit::emit(). Each buffer is aligned for its
 *     type.
 * @param items How many items there are, up to 2^36.
 * @param count A `__device__` lambda or a const functor `(int64_t i)`, which returns the item's
 *     count, or a gpuemit::Rows. It may run several times for an item, so it has no effect. A
 *     negative count is #GPUEMIT_INVALID_DATA, and so are counts whose sums differ between runs.
 * @param make Likewise, `(int64_t i, int64_t k)`, with the state as a third parameter if there is
 *     one. It returns a value, or a gpuemit::Row for several columns. It runs exactly once for each
 *     row that there is room for, in any order, and is bound by the rules of a generator.
 * @param outputs One buffer, or several in braces. Under #GPUEMIT_APPEND they are equally long.
 * @param options Flags, offsets and the count.
 * @return The status.
 */
template <class... Columns, class Counter, class Maker>
gpuemit_status expand(ItemCount items, const Counter& count, const Maker& make,
                      const OutputBuffers<Columns...>& outputs, const EmitOptions& options = {}) {
  return detail::expand_columns<detail::DeviceCall::kExpand, Columns...>(
      std::index_sequence_for<Columns...>{}, items, count, make, outputs.buffers, options);
}

/**
 * As gpuemit::expand(), where each (i, k) gives one row or none, as each edge does in a search.
 * @tparam Columns From 1 to 16 types, each as for gpuemit::emit().
 * @param items How many items there are, up to 2^36.
 * @param count As for gpuemit::expand(). It does not read what `visit` changes.
 * @param visit It takes `auto& out` last, and calls `out.emit(values...)` once at most. It runs
 *     exactly once for each (i, k), even if the outputs overflow or grow.
 * @param outputs One buffer, or several in braces. Under #GPUEMIT_APPEND they are equally long.
 * @param options With #GPUEMIT_UNORDERED the rows may be in any order, which is quicker.
 * @return The status.
 */
template <class... Columns, class Counter, class Visitor>
gpuemit_status expand_and_filter(ItemCount items, const Counter& count, const Visitor& visit,
                                 const OutputBuffers<Columns...>& outputs,
                                 const EmitOptions& options = {}) {
  return detail::expand_columns<detail::DeviceCall::kExpandAndFilter, Columns...>(
      std::index_sequence_for<Columns...>{}, items, count, visit, outputs.buffers, options);
}

}  // namespace v2
}  // namespace gpuemit
