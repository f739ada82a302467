// The columns that an appender adds rows to, as device code holds them.
#pragma once

#include <new>
#include <utility>

#include "gpuemit/detail/block.cuh"
#include "gpuemit/detail/item_type.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

using Counter = unsigned long long;  // The type of CUDA's atomics.

__device__ inline Counter* as_counter(uint64_t& word) { return reinterpret_cast<Counter*>(&word); }

// One atomic for all the lanes that are here with the same counter.
struct Claim {
  // Adds one for each lane.
  template <class Count>
  __device__ static Claim one(Count* counter) {
    const uint32_t peers = peers_at(counter);
    uint32_t lower_lanes;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
    const int rank = __popc(peers & lower_lanes);
    Count first = 0;
    if (rank == 0) first = atomicAdd(counter, static_cast<Count>(__popc(peers)));
    first = __shfl_sync(peers, first, __ffs(peers) - 1);
    return {static_cast<int64_t>(first + rank),
            rank == 0 ? static_cast<int64_t>(first + __popc(peers)) : 0};
  }

  __device__ static Claim several(Counter* counter, uint64_t count) {
    const uint32_t peers = peers_at(counter);
    const PrefixAndTotal<uint64_t> sums = sum_over_lanes(peers, count);
    const int leader = __ffs(peers) - 1;
    Counter first = 0;
    if (lane_in_warp() == leader) first = atomicAdd(counter, sums.total);
    first = __shfl_sync(peers, first, leader);
    return {static_cast<int64_t>(first + sums.before),
            lane_in_warp() == leader ? static_cast<int64_t>(first + sums.total) : 0};
  }

  __device__ static uint32_t peers_at(const void* counter) {
    return __match_any_sync(__activemask(), reinterpret_cast<uintptr_t>(counter));
  }

  int64_t first;  // Of this lane's own.
  int64_t end;    // Of them all, in one of the lanes; 0 in the others.
};

// Rows are claimed from the counter of the smallest column, and the others follow it.
template <class... Columns>
struct AppendTarget {
  static constexpr int kColumns = sizeof...(Columns);
  static_assert(kColumns >= 1 && kColumns <= kMaxDeviceColumns,
                "an appender has from 1 to 16 columns");

  gpuemit_status open(const gpuemit_buffer* buffers, int64_t min_capacity = 0,
                      bool continues = true) {
    *this = {};
    const ItemType types[] = {item_type_of<Columns>()...};
    ViewRequest request{buffers, types, kColumns, continues, min_capacity, columns, 0, 0, 0};
    const gpuemit_status status = gpuemit_buffer_device_view(buffers[0], kLayoutVersion, &request);
    leader = columns[request.smallest].state;
    capacity = request.capacity;
    call_id = request.call_id;
    return status;
  }

  // False once a buffer has grown or ended, which is then a fault. No kernel changes a generation,
  // so it is read through the L1 cache, and not behind the atomics on its line.
  __device__ bool is_current() const {
    bool current = true;
    for (const DeviceColumn& column : columns) {
      current &= __ldg(&column.state->generation) == column.generation;
    }
    if (!current) record(Cause::kMoved);
    return current;
  }

  __device__ Counter* counter() const { return as_counter(leader->counter); }

  // For one thread, once the rows before `end` have been claimed.
  __device__ void extend_to(int64_t end) const {
    if constexpr (kColumns > 1) {
      for (const DeviceColumn& column : columns) {
        if (column.state == leader) continue;
        atomicMax(as_counter(column.state->counter), static_cast<Counter>(lesser(end, capacity)));
        if (end > capacity)
          atomicMax(as_counter(column.state->required), static_cast<Counter>(end));
      }
    }
    if (end > capacity) record(Cause::kOverflow);
  }

  __device__ void put(int64_t slot, const Columns&... values) const {
    int k = 0;
    (::new (static_cast<Columns*>(columns[k++].data) + slot) Columns(values), ...);
  }

  __device__ void record(Cause cause) const {
    for (const DeviceColumn& column : columns) {
      Counter* fault = as_counter(column.state->fault);
      if (*static_cast<volatile Counter*>(fault) != 0) continue;
      atomicCAS(fault, 0, call_id | code_of(Argument::kBuffer, cause));
    }
  }

  __device__ void count_unflushed(int change) const {
    for (const DeviceColumn& column : columns) {
      atomicAdd(&column.state->unflushed, static_cast<uint32_t>(change));
    }
  }

  DeviceColumn columns[kColumns];
  BufferState* leader;
  int64_t capacity;
  Fault call_id;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
