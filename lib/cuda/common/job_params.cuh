// A job as a kernel's parameters, and how every kernel reads and commits lengths.
#pragma once

#include "cuda/operations.hpp"
#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/grid_scan.cuh"

namespace gpuemit::gpu {

using namespace core;

constexpr int kByteLocks = 1024;

// What one launch of an operation hands to the next.
struct LaunchHandoff {
  int64_t total;
  FaultCode code;
  bool is_done;  // By the first of two launches, either of which could do the job.
  // The states of a Step's buffers.
  BufferState step_input;
  BufferState step_appended;
  BufferState step_replaced;
};

template <int kOperands, int kColumns, int kTerms, int kConstantWords>
struct JobParamsWith {
  // With nothing spilled.
  static bool holds(const Job& job) {
    return job.operands.size() <= kOperands && job.columns.size() <= kColumns &&
           job.terms.size() <= kTerms && job.constants.size() <= kConstantWords;
  }

  int64_t known_items;  // What read_lengths() gives, unless this is kLengthOnDevice.
  ScanMemory scan;
  Fault call_id;
  BufferStatus* report;
  BadIndex* bad_index;
  volatile uint64_t* signal;
  LaunchHandoff* handoff;
  bool is_last;          // The last launch of an operation commits its lengths.
  uint32_t* byte_locks;  // See BitWriter.
  List<BufferArg, kOperands> args;
  List<Operand, kOperands> operands;
  List<ColumnPair, kColumns> columns;
  List<Term, kTerms> terms;
  List<uint64_t, kConstantWords> constants;
};

using JobParams = JobParamsWith<18, 8, 4, 16>;
// Under half the size, which takes half a microsecond off a launch.
using NarrowJobParams = JobParamsWith<6, 2, 2, 2>;

LaunchHandoff* handoff_of(const Launch& launch);

// The scan gets `words` words.
template <class Params = JobParams>
Params job_params(const Launch& launch, int64_t words = 0);

inline int32_t widest_item(const Job& job) {
  int32_t widest = 0;
  for (const Operand& operand : job.operands) widest = greater(widest, operand.array.item_bytes);
  return widest;
}

template <class Params>
KernelShape shape_of(void (*kernel)(Params), int32_t threads, int32_t shared_bytes = 0) {
  return {reinterpret_cast<const void*>(kernel), threads, shared_bytes};
}

// A kernel that begins with this may be launched while the one before it still runs.
__device__ inline void await_earlier_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Every warp reads the lengths for itself, which needs no barrier. `job` may also be a SmallJob.
template <class Params>
__device__ InputStatus read_lengths(const Params& job) {
  if (job.known_items != kLengthOnDevice) return {job.known_items, 0};
  return detail::read_lengths<OneWarp>(job.args, job.call_id);
}

// For one warp, once no block will read a length again.
template <class Params>
__device__ void commit_lengths(const Params& job, FaultCode code, int64_t total,
                               int64_t second_total = 0) {
  const InputStatus input_status = read_lengths(job);
  __syncwarp();
  const int64_t totals[] = {total, second_total};
  const Fault fault =
      input_status.fault != 0 || code == 0 ? input_status.fault : job.call_id | code;
  detail::commit_lengths<OneWarp>(job.args, job.call_id, fault, totals, job.report);
}

// For one warp, once the lengths are committed and all of the work is done.
template <class Params>
__device__ void send_signal(const Params& job) {
  if (job.signal == nullptr) return;
  __syncwarp();
  if (lane_index() == 0) {
    __threadfence_system();
    *job.signal = 1;
  }
}

// For one warp, once all of a launch's work is done.
template <class Params>
__device__ void finish_launch(const Params& job, FaultCode code, int64_t total,
                              int64_t second_total = 0) {
  if (!job.is_last) {
    if (lane_index() == 0) {
      job.handoff->total = total;
      job.handoff->code = code;
    }
    return;
  }
  commit_lengths(job, code, total, second_total);
  send_signal(job);
}

__device__ inline const std::byte* constant_at(const JobParams& job, int offset) {
  return reinterpret_cast<const std::byte*>(job.constants.data()) + offset;
}

// The part of an output that begins `offset` items into what this call adds.
struct Target {
  template <class Params>
  __device__ Target(const Params& job, int operand, int64_t offset)
      : Target(job, operand, start_of(job.args[operand]), offset) {}

  // Given the output's start_of().
  template <class Params>
  __device__ Target(const Params& job, int operand, int64_t start, int64_t offset)
      : array(job.operands[operand].array),
        first(start + offset),
        room(job.args[operand].capacity - first) {}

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
