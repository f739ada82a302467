/**
 * @file
 * Appending to a buffer from the caller's own kernels, in any order.
 *
 * The buffer's length counts an item before the item is stored, so the appending kernel must not
 * read other threads' items by it. Later work on the same stream sees the length and every item.
 */
#pragma once

#include "gpuemit/detail/append_target.cuh"
#include "gpuemit/detail/row_stage.cuh"

namespace gpuemit {
inline namespace v2 {

/** What Appender::append() returns when there is no room. */
constexpr int64_t kFull = -1;

/**
 * Consecutive rows of an appender's buffers, from Appender::reserve(). They count in the length at
 * once, so one that is given no values keeps what its memory held.
 * @tparam Columns As for the Appender.
 */
template <class... Columns>
class AppendedSlots {
 public:
  /// @cond
  __device__ AppendedSlots(const detail::AppendTarget<Columns...>& target, int64_t first,
                           int64_t count)
      : target_(target), first_(first), count_(count) {}
  /// @endcond

  /**
   * Where they are.
   * @return The position of the first in the buffers, or gpuemit::kFull if not all of them fit.
   */
  __device__ int64_t position() const {
    return first_ + count_ <= target_.capacity ? first_ : kFull;
  }

  /**
   * Stores a row, if its slot fits in the buffers.
   * @param index Which of the slots, from 0. Nothing is stored for one that was not reserved.
   * @param values One for each column.
   */
  __device__ void put(int64_t index, const Columns&... values) const {
    if (index >= 0 && index < count_ && first_ + index < target_.capacity) {
      target_.put(first_ + index, values...);
    }
  }

 private:
  detail::AppendTarget<Columns...> target_;
  int64_t first_;
  int64_t count_;
};

/**
 * Adds rows after the present ones of one or several buffers, with one atomic for each warp and
 * column. The columns stay aligned.
 *
 * Pass it to kernels by value. Rows that do not fit are counted in gpuemit_buffer_required(), and
 * leave an overflow on every column for the next waiting call to report. Once a buffer has grown,
 * open the appender again; until then it stores nothing and leaves a fault.
 * @tparam Columns From 1 to 16 trivially copyable types, each of which suits its buffer.
 */
template <class... Columns>
class Appender {
 public:
  /**
   * Attaches this to buffers, and leaves their lengths as they are. Unequal lengths are a fault.
   * @param buffers One for each column, such as `{values, owners}`. Each is writable, in a GPU's
   *     context, aligned for its type, and not pageable host memory.
   * @return The status. After a failure the appender is attached to nothing.
   */
  gpuemit_status open(const gpuemit_buffer (&buffers)[sizeof...(Columns)]) {
    return target_.open(buffers);
  }

  /**
   * As the other open(), for one column.
   * @param buffer The buffer.
   * @return The status.
   */
  template <int kColumns = sizeof...(Columns)>
  gpuemit_status open(gpuemit_buffer buffer) {
    static_assert(kColumns == 1, "open() takes a buffer for each column, as in {values, owners}");
    return target_.open(&buffer);
  }

  /**
   * Adds one row. Any thread may call it, from divergent code too.
   * @param values One for each column.
   * @return Its position in the buffers, or gpuemit::kFull if it was not stored.
   */
  __device__ int64_t append(const Columns&... values) const {
    if (!target_.is_current()) return kFull;
    const auto claim = detail::Claim::one(target_.counter());
    if (claim.end != 0) target_.extend_to(claim.end);
    if (claim.first >= target_.capacity) return kFull;
    target_.put(claim.first, values...);
    return claim.first;
  }

  /**
   * Adds several rows that lie side by side. Any thread may call it, from divergent code too.
   * @param count How many. Below 1, there are none.
   * @return Their slots, to be filled.
   */
  __device__ AppendedSlots<Columns...> reserve(int32_t count) const {
    const int64_t wanted = detail::greater(count, 0);
    if (!target_.is_current()) return {target_, target_.capacity + 1, wanted};
    const auto claim = detail::Claim::several(target_.counter(), wanted);
    if (claim.end > claim.first) target_.extend_to(claim.end);
    return {target_, claim.first, wanted};
  }

 private:
  template <int, class...>
  friend class RowCollector;

  detail::AppendTarget<Columns...> target_;
};

/**
 * Gathers a block's rows in shared memory, and appends them with one atomic for each column and
 * wide stores.
 *
 * Declare it `__shared__`. All threads of the block that have not returned call start() and flush()
 * together. Rows that are still in it when the kernel ends are #GPUEMIT_INVALID_DATA.
 * @tparam kCapacity How many rows it holds. Further ones go straight to the appender, so this
 *     decides the speed alone.
 * @tparam Columns As for the Appender.
 */
template <int kCapacity, class... Columns>
class RowCollector {
  static_assert(kCapacity >= 1);

 public:
  /**
   * Makes it empty, and then acts as a barrier. Call it once, before the rest.
   * @param appender Where the rows go.
   */
  __device__ void start(const Appender<Columns...>& appender) {
    if (detail::live_threads().rank == 0) {
      appender_ = appender;
      count_ = 0;
    }
    __syncthreads();
  }

  /**
   * Adds one row. Any thread may call it, from divergent code too.
   * @param values One for each column.
   */
  __device__ void append(const Columns&... values) {
    const auto slot = static_cast<uint32_t>(detail::Claim::one(&count_).first);
    if (slot == 0) appender_.target_.count_unflushed(1);
    if (slot < kCapacity) {
      stage_.rows_from(0).put(slot, values...);
    } else {
      atomicMin(&count_, kCapacity);  // Or enough of these would wrap it round.
      appender_.append(values...);
    }
  }

  /** Appends the rows side by side, and makes it empty. It begins and ends with a barrier. */
  __device__ void flush() {
    const detail::AppendTarget<Columns...>& target = appender_.target_;
    const detail::Team team = detail::live_threads();
    if (team.rank == 0) {
      const int64_t count = count_;
      stored_ = count_ = 0;
      if (count != 0 && target.is_current()) {
        first_ = static_cast<int64_t>(atomicAdd(target.counter(), count));
        stored_ = static_cast<int>(
            detail::greater<int64_t>(detail::lesser(count, target.capacity - first_), 0));
        target.extend_to(first_ + count);
      }
      if (count != 0) target.count_unflushed(-1);
    }
    __syncthreads();
    if (stored_ > 0) {
      void* columns[sizeof...(Columns)];
      for (int k = 0; k < target.kColumns; ++k) columns[k] = target.columns[k].data;
      stage_.store(columns, first_, stored_, team);
    }
    __syncthreads();
  }

 private:
  detail::RowStage<kCapacity, Columns...> stage_;
  Appender<Columns...> appender_;
  int64_t first_;
  uint32_t count_;
  int stored_;
};

/**
 * A gpuemit::RowCollector of one column.
 * @tparam T As for the Appender.
 * @tparam kCapacity How many items it holds.
 */
template <class T, int kCapacity>
using BlockCollector = RowCollector<kCapacity, T>;

/**
 * Appends to several tails, so that warps seldom wait for the same counter.
 *
 * A buffer of slots is split evenly between the shards, and warps take the shards in turn by their
 * place in the grid. Afterwards, `gpuemit_pack_slots(slots, tails, slots_per_shard(),
 * GPUEMIT_ITEM_MAJOR, ...)` merges them. One full shard is an overflow of the slots, whose
 * gpuemit_buffer_required() is then enough for the same launch.
 *
 * Pass it to kernels by value, and open it again once a buffer has grown. Each column is merged by
 * a call of its own, and they stay aligned.
 * @tparam Columns As for the Appender.
 */
template <class... Columns>
class ShardedAppender {
 public:
  /**
   * Attaches this to its buffers and empties every shard, on the context's stream. Call it again
   * before each new round of appends.
   * @param slots As for Appender::open(). Their length becomes a multiple of the number of shards.
   * @param tails Of `INT64` or `UINT64`, in the same context. Its capacity is the number of shards.
   * @return The status. After a failure the appender is attached to nothing.
   */
  gpuemit_status open(const gpuemit_buffer (&slots)[sizeof...(Columns)], gpuemit_buffer tails) {
    const gpuemit_status status = attach(slots, tails);
    if (status != GPUEMIT_OK) *this = {};
    return status;
  }

  /**
   * As the other open(), for one column.
   * @param slots The buffer of slots.
   * @param tails The shards' lengths.
   * @return The status.
   */
  template <int kColumns = sizeof...(Columns)>
  gpuemit_status open(gpuemit_buffer slots, gpuemit_buffer tails) {
    static_assert(kColumns == 1, "open() takes a buffer for each column, as in {values, owners}");
    const gpuemit_buffer all[] = {slots};
    return open(all, tails);
  }

  /**
   * How many rows each shard holds.
   * @return The `slots_per_item` for gpuemit_pack_slots().
   */
  __host__ __device__ int64_t slots_per_shard() const { return slots_per_shard_; }

  /**
   * Adds one row to this warp's shard. Any thread may call it, from divergent code too.
   * @param values One for each column.
   * @return Its position in the slots, or gpuemit::kFull if it was not stored.
   */
  __device__ int64_t append(const Columns&... values) const {
    using namespace detail;
    if (!slots_.is_current() || !tails_.is_current()) return kFull;
    const uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const uint32_t shard =
        (block * divide_up(block_size(), kWarpSize) + rank_in_block() / kWarpSize) % shards_;
    const int64_t place = Claim::one(static_cast<Counter*>(tails_.columns[0].data) + shard).first;
    if (place >= slots_per_shard_) {
      for (const DeviceColumn& column : slots_.columns) {
        atomicMax(as_counter(column.state->required), static_cast<Counter>(place + 1) * shards_);
      }
      slots_.record(Cause::kOverflow);
      return kFull;
    }
    const int64_t slot = shard * slots_per_shard_ + place;
    slots_.put(slot, values...);
    return slot;
  }

 private:
  gpuemit_status attach(const gpuemit_buffer* slots, gpuemit_buffer tails) {
    if (const gpuemit_status status = tails_.open(&tails, 1)) return status;
    if (const gpuemit_status status = slots_.open(slots, 0, false)) return status;
    shards_ = static_cast<uint32_t>(detail::lesser<int64_t>(tails_.capacity, UINT32_MAX));
    slots_per_shard_ = slots_.capacity / shards_;
    const detail::Counter zero = 0;
    gpuemit_status status = gpuemit_fill(&zero, sizeof zero, shards_, tails);
    for (int k = 0; k < slots_.kColumns && status == GPUEMIT_OK; ++k) {
      status = gpuemit_buffer_set_length(slots[k], slots_per_shard_ * shards_);
    }
    return status;
  }

  detail::AppendTarget<Columns...> slots_;
  detail::AppendTarget<detail::Counter> tails_;
  int64_t slots_per_shard_;
  uint32_t shards_;
};

}  // namespace v2
}  // namespace gpuemit
