/**
 * @file
 * Emitting from the caller's own kernel: each thread makes any number of rows, and its block stores
 * them side by side.
 */
#pragma once

#include "gpuemit/append.cuh"
#include "gpuemit/sink.cuh"

namespace gpuemit {
inline namespace v2 {

/**
 * One thread's rows, from BlockEmitter::reserve(). The thread emits as many as it reserved, and
 * then all threads that reserved commit together. Anything else is #GPUEMIT_INVALID_DATA.
 */
template <class Block, class Count, class... Columns>
class ReservedRows {
 public:
  /// @cond
  __device__ ReservedRows(Block& block, const typename Block::Params& sink, Count count)
      : block_(block), sink_(sink), count_(checked(sink, count)) {
    share_ = block.reserve(sink, count_);
  }
  ReservedRows(const ReservedRows&) = delete;
  ReservedRows& operator=(const ReservedRows&) = delete;
  __device__ ~ReservedRows() {
    if (!is_committed_ || emitted_ != 0) sink_.record(detail::Cause::kNotAsReserved);
  }
  /// @endcond

  /**
   * Adds this thread's next row. It may be called from divergent code.
   * @param values One for each column.
   */
  __device__ void emit(const Columns&... values) {
    if (emitted_ < share_.room) share_.rows.put(emitted_, values...);
    ++emitted_;
  }

  /** Hands the block's rows over to be stored. It may act as a barrier. */
  __device__ void commit() {
    if (begin_commit()) block_.commit(sink_, share_);
  }

  /**
   * As commit(), but the whole block waits until its place is known. Either all of its threads call
   * this, or none.
   * @return The position in the columns of this thread's first row, or gpuemit::kFull if it has
   * rows that did not fit.
   */
  __device__ int64_t commit_with_position() {
    if (!begin_commit()) return kFull;
    const uint64_t position = block_.commit_with_position(sink_, share_);
    const bool fits = position + count_ <= static_cast<uint64_t>(sink_.view.capacity);
    return fits ? static_cast<int64_t>(position) : kFull;
  }

 private:
  using Unsigned = std::make_unsigned_t<Count>;

  __device__ static Unsigned checked(const typename Block::Params& sink, Count count) {
    if (static_cast<uint64_t>(count) <= detail::kMaxItems) return count;
    sink.record(count > 0 ? detail::Cause::kSumTooLarge : detail::Cause::kNegative);
    return 0;
  }

  // A wrong count is found here, as a row that comes after the commit must not make it good.
  __device__ bool begin_commit() {
    if (is_committed_ || emitted_ != count_) sink_.record(detail::Cause::kNotAsReserved);
    if (is_committed_) return false;
    share_.room = 0;
    emitted_ = 0;
    return is_committed_ = true;
  }

  Block& block_;
  const typename Block::Params& sink_;
  Unsigned count_;

  Unsigned emitted_ = 0;
  bool is_committed_ = false;
  typename Block::template Share<Unsigned> share_;
};

/**
 * Rows that wait in a thread's local memory, for a thread that knows a bound and not its count.
 * BlockEmitter::commit() takes them.
 * @tparam kMax The most rows. More is #GPUEMIT_INVALID_DATA once they are committed.
 * @tparam Columns Those of the sink.
 */
template <int kMax, class... Columns>
class LocalRows {
  static_assert(kMax >= 1, "the bound must be at least 1");

 public:
  /** It starts empty. */
  __device__ LocalRows() {}

  /** @copydoc ReservedRows::emit() */
  __device__ void emit(const Columns&... values) {
    const uint32_t row = count_;
    rows_.rows_from(0).put(detail::lesser<uint32_t>(row, kMax - 1), values...);
    count_ = row + 1;
  }

 private:
  template <class, int>
  friend class BlockEmitter;

  uint32_t count_ = 0;
  detail::RowStage<kMax, Columns...> rows_;
};

/// @cond
namespace detail {

// Both a range and its iterator, as a range-based loop needs no more.
template <class Block>
class TileLoop {
 public:
  struct End {};

  __device__ TileLoop(Block& block, const typename Block::Params& sink)
      : block_(block), sink_(sink) {}

  __device__ TileLoop begin() {
    const int64_t threads = sink_.state().threads;
    tiles_ = static_cast<uint32_t>(divide_up<int64_t>(threads, sink_.view.block_threads));
    tile_ = block_.begin_loop(sink_);
    return *this;
  }
  __device__ End end() const { return {}; }

  __device__ int64_t operator*() const { return tile_; }
  __device__ void operator++() {
    tile_ = block_.tile_after(sink_, tile_);
    ++done_;
  }
  __device__ bool operator!=(End /*end*/) const {
    if (tile_ < tiles_) return true;
    block_.end_loop(sink_, done_);
    return false;
  }

 private:
  Block& block_;
  const typename Block::Params& sink_;
  uint32_t tiles_ = 0;
  uint32_t tile_ = 0;
  uint32_t done_ = 0;
};

}  // namespace detail
/// @endcond

/**
 * Gathers a block's rows in shared memory, and stores them in a sink with wide writes. A thread's
 * rows stay together, and a block's are in the order of its threads.
 *
 * Declare it `__shared__`; it needs no setting up. All threads of the block call its methods
 * together, as they would `__syncthreads()`. Threads may have returned from the kernel before, but
 * in thread order each block needs one that has not. It is quickest in blocks of whole warps.
 * @tparam SinkType A gpuemit::Sink, OrderedSink, TiledSink or CountedSink.
 * @tparam kCapacity How many rows it holds, up to 65,535. Further ones go straight to memory, so
 *     this decides the speed alone: choose a little more than a block usually has. For a
 *     TiledSink it takes twice the shared memory.
 */
template <class SinkType, int kCapacity>
class BlockEmitter {
  static_assert(kCapacity >= 1 && kCapacity <= 65535, "the capacity must be from 1 to 65,535");
  using Block = typename SinkType::template Block<kCapacity>;

 public:
  /**
   * Makes room for this thread's rows. It acts as a barrier. Commit before reserving again.
   * @param sink The sink, which must outlive the result.
   * @param count How many rows this thread will emit, of any integer type.
   * @return The rows, to emit and commit.
   */
  template <class Count, class... Columns>
  __device__ auto reserve(const BasicSink<SinkType::kOrder, Columns...>& sink, Count count) {
    static_assert(std::is_integral_v<Count>, "the count must be an integer");
    return ReservedRows<Block, decltype(+count), Columns...>(detail::in_shared(block_), sink.params,
                                                             +count);
  }

  /**
   * Reserves, emits and commits this thread's local rows, and leaves them empty.
   * @param sink The sink.
   * @param rows The rows.
   */
  template <int kMax, class... Columns>
  __device__ void commit(const SinkType& sink, LocalRows<kMax, Columns...>& rows) {
    pass_on(sink, rows, [](auto& reserved) { reserved.commit(); });
  }

  /**
   * As commit(), by ReservedRows::commit_with_position().
   * @param sink The sink.
   * @param rows The rows.
   * @return The position of the first, or gpuemit::kFull.
   */
  template <int kMax, class... Columns>
  __device__ int64_t commit_with_position(const SinkType& sink, LocalRows<kMax, Columns...>& rows) {
    return pass_on(sink, rows, [](auto& reserved) { return reserved.commit_with_position(); });
  }

  /**
   * The tiles of a TiledSink that this block takes, for `for (int64_t tile : emitter.tiles(sink))`.
   * In the body, `tile` stands for the block's index. Each turn must reserve and commit once, and
   * the loop must run to its end.
   * @param sink The sink, which must outlive the result.
   * @return The range.
   */
  __device__ auto tiles(const SinkType& sink) {
    static_assert(SinkType::kOrder == detail::SinkOrder::kLoop, "tiles() needs a TiledSink");
    return detail::TileLoop<Block>(detail::in_shared(block_), sink.params);
  }

 private:
  template <int kMax, class... Columns, class Commit>
  __device__ auto pass_on(const SinkType& sink, LocalRows<kMax, Columns...>& rows, Commit commit) {
    const uint32_t count = rows.count_ <= kMax ? rows.count_ : 0;
    if (count != rows.count_) sink.params.record(detail::Cause::kPastMaxPerItem);
    rows.count_ = 0;
    auto reserved = reserve(sink, count);
    for (uint32_t row = 0; row < count; ++row) {
      rows.rows_.rows_from(0).visit(row,
                                    [&](const Columns&... values) { reserved.emit(values...); });
    }
    return commit(reserved);
  }

  Block block_;
};

}  // namespace v2
}  // namespace gpuemit
