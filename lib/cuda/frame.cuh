// A job as a kernel's parameters, and the opening and closing that every kernel shares.
#pragma once

#include "cuda/operations.hpp"
#include "gpuemit/tile_chain.cuh"

namespace gpuemit::gpu {

using namespace core;

// Short lists ride in the parameters, and longer ones in scratch memory.
template <class T, int kInline>
struct List {
  __device__ T operator[](int index) const {
    if (spilled != nullptr) return spilled[index];
    return items[index];
  }
  __device__ const T* data() const { return spilled != nullptr ? spilled : items; }
  __device__ int size() const { return length; }

  const T* spilled;
  int32_t length;
  alignas(16) T items[kInline];
};

constexpr int kByteLocks = 1024;

// What one launch of an operation hands to the next.
struct Carry {
  int64_t total;
  Flaw flaw;
  bool is_done;                 // By the first of two launches, either of which could do the job.
  unsigned long long deferred;  // Zero between operations.
};

struct Frame {
  int64_t known_items;  // The opening's, unless this is kLengthOnDevice.
  ChainMemory chain;
  Fault stamp;
  Snapshot* report;
  volatile uint64_t* signal;
  Carry* carry;
  bool is_last;          // The last launch of an operation closes its accounts.
  uint32_t* byte_locks;  // See store_bits().
  List<Account, 18> accounts;
  List<Operand, 18> operands;
  List<ColumnPair, 8> columns;
  List<Term, 4> terms;
  List<uint64_t, 16> constants;
};

// The chain gets `words` words.
Frame frame_of(const Launch& launch, int64_t words = 0);

inline int32_t widest_item(const Job& job) {
  int32_t widest = 0;
  for (const Operand& operand : job.operands) widest = greater(widest, operand.array.item_bytes);
  return widest;
}

template <class Parameters>
KernelShape shape_of(void (*kernel)(Parameters), int32_t threads, int32_t shared_bytes = 0) {
  return {reinterpret_cast<const void*>(kernel), threads, shared_bytes};
}

// Every warp opens the accounts for itself, which needs no barrier.
__device__ inline Opening open(const Frame& frame) {
  if (frame.known_items != kLengthOnDevice) return {frame.known_items, 0};
  return open_accounts<OneWarp>(frame.accounts, frame.stamp);
}

// For one warp, once no block will look at an account again.
__device__ inline void close_accounts(const Frame& frame, Flaw flaw, int64_t total,
                                      int64_t second_total) {
  const Opening opening = open(frame);
  __syncwarp();
  const int64_t totals[] = {total, second_total};
  const Fault fault = opening.fault != 0 || flaw == 0 ? opening.fault : frame.stamp | flaw;
  detail::close_accounts<OneWarp>(frame.accounts, frame.stamp, fault, totals, frame.report);
}

// For one warp, once the accounts are closed and all of the work is done.
__device__ inline void send_signal(const Frame& frame) {
  if (frame.signal == nullptr) return;
  __syncwarp();
  if (lane_index() == 0) {
    __threadfence_system();
    *frame.signal = 1;
  }
}

// For one warp, once all of a launch's work is done.
__device__ inline void close(const Frame& frame, Flaw flaw, int64_t total,
                             int64_t second_total = 0) {
  if (!frame.is_last) {
    if (lane_index() == 0) {
      frame.carry->total = total;
      frame.carry->flaw = flaw;
    }
    return;
  }
  close_accounts(frame, flaw, total, second_total);
  send_signal(frame);
}

__device__ inline const std::byte* constant_at(const Frame& frame, int offset) {
  return reinterpret_cast<const std::byte*>(frame.constants.data()) + offset;
}

// The part of an output that begins `offset` items into what this call adds.
struct Target {
  __device__ Target(const Frame& frame, int operand, int64_t offset)
      : Target(frame, operand, start_of(frame.accounts[operand]), offset) {}

  // Given the account's start_of().
  __device__ Target(const Frame& frame, int operand, int64_t start, int64_t offset)
      : array(frame.operands[operand].array),
        first(start + offset),
        room(frame.accounts[operand].capacity - first) {}

  __device__ Target(const Array& whole, int64_t capacity)
      : array(whole), first(0), room(capacity) {}

  __device__ Target after(int64_t items) const {
    Target rest = *this;
    rest.first += items;
    rest.room -= items;
    return rest;
  }

  __device__ std::byte* address() const { return array.data + first * array.item_bytes; }
  // How many of `count` items there is room for.
  template <class Count>
  __device__ Count fitting(Count count) const {
    return static_cast<Count>(greater<int64_t>(lesser<int64_t>(count, room), 0));
  }

  Array array;
  int64_t first;
  int64_t room;  // Negative past the capacity.
};

}  // namespace gpuemit::gpu
