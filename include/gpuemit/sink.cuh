/**
 * @file
 * Sinks: the buffers that the caller's own kernel fills through a gpuemit::BlockEmitter.
 */
#pragma once

#include "gpuemit/detail/item_type.hpp"
#include "gpuemit/detail/sink_block.cuh"

namespace gpuemit {
inline namespace v2 {

/** What a sink can do besides. */
struct SinkOptions {
  /**
   * #GPUEMIT_APPEND, for which the columns must be equally long. For a gpuemit::CountedSink also
   * #GPUEMIT_GROW, under which opening waits for the sum of the counts and makes room for it.
   */
  int32_t flags = 0;
  /**
   * Null, or integers of width 1, replaced by the n + 1 offsets of the threads' rows. Under
   * #GPUEMIT_APPEND they continue from the columns' length. Refused for a gpuemit::Sink.
   */
  gpuemit_buffer offsets = nullptr;
  /** What is added to each offset. */
  int64_t base = 0;
  /**
   * How long a block waits for an earlier one before that is a fault. It turns a block that never
   * reserves from a hang into an error. Raise it if one block can take longer than this.
   */
  int32_t max_wait_ms = 10000;
  /** For a gpuemit::CountedSink: unless null, opening waits, and this gets the sum of the counts.
   */
  int64_t* total = nullptr;
};

/**
 * What all sinks share.
 *
 * Open a sink, pass it by value to a kernel on the context's stream, and close it. Until then its
 * buffers can be in no other call. Overflow, faults, waiting and graph capture are as for the C
 * calls; a capture must hold all three steps.
 * @tparam kSinkOrder Set by each kind of sink.
 * @tparam Columns From 1 to 16 trivially copyable types, each of which suits its buffer.
 */
template <detail::SinkOrder kSinkOrder, class... Columns>
class BasicSink {
  static_assert(sizeof...(Columns) >= 1 && sizeof...(Columns) <= detail::kMaxDeviceColumns,
                "a sink has from 1 to 16 columns");

 public:
  /** A buffer of device memory for each column, aligned for its type. */
  using Buffers = const gpuemit_buffer[sizeof...(Columns)];

  /**
   * Gives the buffers their lengths, in the order of the context's stream, and frees them for other
   * calls. Call it after the launch, even one that failed.
   * @param count Unless null, the call waits, and this gets how many rows were emitted, stored or
   *     not.
   * @return The status.
   */
  gpuemit_status close(int64_t* count = nullptr) const { return gpuemit_sink_close(first_, count); }

  /// @cond
  template <int kCapacity>
  using Block = detail::SinkBlock<kSinkOrder, kCapacity, Columns...>;
  static constexpr detail::SinkOrder kOrder = kSinkOrder;

  detail::SinkParams<sizeof...(Columns)> params{};

 protected:
  gpuemit_status open_for(Buffers& buffers, const gpuemit_buffer* length_of, int64_t threads,
                          int32_t block_threads, const SinkOptions& options) {
    constexpr int32_t kColumns = sizeof...(Columns);
    detail::SinkColumn columns[] = {{nullptr, detail::item_type_of<Columns>(), nullptr}...};
    for (int k = 0; k < kColumns; ++k) columns[k].buffer = buffers[k];
    *this = {};
    detail::SinkView view{};
    const detail::SinkRequest request{
        columns,      kColumns,      options.flags,       length_of, threads, options.offsets,
        options.base, block_threads, options.max_wait_ms, kOrder,    &view,   options.total};
    if (const gpuemit_status status = gpuemit_sink_open(detail::kLayoutVersion, &request)) {
      return status;
    }
    params.view = view;
    params.inverted_code = &view.scan.control->inverted_code;
    for (int k = 0; k < kColumns; ++k) params.columns[k] = columns[k].data;
    first_ = buffers[0];
    return GPUEMIT_OK;
  }
  /// @endcond

 private:
  gpuemit_buffer first_ = nullptr;
};

/**
 * Takes blocks' rows in any order. A block may reserve any number of times, in any number of
 * launches.
 * @tparam Columns As for gpuemit::BasicSink.
 */
template <class... Columns>
class Sink : public BasicSink<detail::SinkOrder::kAny, Columns...> {
 public:
  /**
   * Readies the buffers for a kernel.
   * @param outputs The buffers, such as `{ids, values}`.
   * @param options Flags.
   * @return The status. After a failure the sink is not open.
   */
  gpuemit_status open(typename Sink::Buffers& outputs, const SinkOptions& options = {}) {
    return this->open_for(outputs, nullptr, 0, 1, options);
  }
};

/**
 * Takes rows in thread order from one launch, in which each block reserves once. Threads and blocks
 * are counted with x varying fastest, then y, then z.
 * @tparam Columns As for gpuemit::BasicSink.
 */
template <class... Columns>
class OrderedSink : public BasicSink<detail::SinkOrder::kBlocks, Columns...> {
 public:
  /**
   * Readies the buffers for a kernel.
   * @param outputs The buffers.
   * @param threads How many threads may have rows. The grid has at least as many.
   * @param block_threads How many threads each block has.
   * @param options Flags and offsets.
   * @return The status. After a failure the sink is not open.
   */
  gpuemit_status open(typename OrderedSink::Buffers& outputs, int64_t threads,
                      int32_t block_threads, const SinkOptions& options = {}) {
    return this->open_for(outputs, nullptr, threads, block_threads, options);
  }
};

/**
 * Takes rows in thread order from a loop over BlockEmitter::tiles(), in a grid of any size. It is
 * quicker than an OrderedSink, as a tile is stored while the next one loads.
 * @tparam Columns As for gpuemit::BasicSink.
 */
template <class... Columns>
class TiledSink : public BasicSink<detail::SinkOrder::kLoop, Columns...> {
 public:
  /**
   * Readies the buffers for a kernel.
   * @param outputs The buffers.
   * @param threads How many threads the tiles have in all.
   * @param block_threads How many threads each block, and so each tile, has.
   * @param options Flags and offsets.
   * @return The status. After a failure the sink is not open.
   */
  gpuemit_status open(typename TiledSink::Buffers& outputs, int64_t threads, int32_t block_threads,
                      const SinkOptions& options = {}) {
    return this->open_for(outputs, nullptr, threads, block_threads, options);
  }

  /**
   * As open(), with a thread for each item of a buffer, and no wait for its length.
   * @param outputs The buffers.
   * @param items Its length is threads(). A fault that it carries is passed on.
   * @param block_threads How many threads each block has.
   * @param options Flags and offsets.
   * @return The status. After a failure the sink is not open.
   */
  gpuemit_status open_over(typename TiledSink::Buffers& outputs, gpuemit_buffer items,
                           int32_t block_threads, const SinkOptions& options = {}) {
    return this->open_for(outputs, &items, 0, block_threads, options);
  }

  /**
   * How many threads the tiles have in all.
   * @return The number.
   */
  __device__ int64_t threads() const { return this->params.state().threads; }
};

/**
 * Takes rows in thread order, where an earlier kernel has left each thread's count in a buffer.
 * Each block reserves once, and none waits for another.
 * @tparam Columns As for gpuemit::BasicSink.
 */
template <class... Columns>
class CountedSink : public BasicSink<detail::SinkOrder::kCounted, Columns...> {
 public:
  /**
   * Readies the buffers for a kernel, and sums the counts.
   * @param outputs The buffers.
   * @param counts Integers of width 1 in device memory, one for each thread. The grid has at least
   *     as many threads. A block whose threads reserve another sum is #GPUEMIT_INVALID_DATA.
   * @param block_threads How many threads each block has.
   * @param options Flags and offsets.
   * @return The status. After a failure the sink is not open.
   */
  gpuemit_status open(typename CountedSink::Buffers& outputs, gpuemit_buffer counts,
                      int32_t block_threads, const SinkOptions& options = {}) {
    return this->open_for(outputs, &counts, 0, block_threads, options);
  }

  /**
   * The length of the counts.
   * @return The number.
   */
  __device__ int64_t threads() const { return this->params.state().threads; }
};

}  // namespace v2
}  // namespace gpuemit
