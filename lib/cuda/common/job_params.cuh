// A job as a kernel's parameters, and how every kernel reads and commits lengths.
#pragma once

#include "cuda/operations.hpp"
#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/grid_scan.cuh"

namespace gpuemit::gpu {

using namespace core;

constexpr int kByteLocks = 1024;

// What the launches of an operation hand to each other. It begins as zeros.
struct LaunchHandoff {
  int64_t total;
  FaultCode code;
  int64_t step_rows[2];     // See Launch::rows.
  BufferState step_source;  // Has the length of what a step gathers from.
  bool is_done;             // By the first of two launches, either of which could do the job.
  bool is_packed;           // These two say how a gather reads its columns.
  bool goes_by_column;
  bool skips_passes;  // Those of a RowSort, as another way has been taken.
  // Whoever has used these leaves them at 0.
  uint32_t tickets;                          // See for_each_tile().
  uint32_t index_steps;                      // See scatter.cu.
  alignas(128) unsigned long long arrivals;  // See await_blocks().
  unsigned long long bad_index;              // See record_bad_index().
};

// Longer lists go by a launch of their own. Each KiB more here would cost every call 0.2 us.
struct JobParams {
  int64_t known_items;  // What read_lengths() gives, unless this is kLengthOnDevice.
  const int64_t* step_rows;
  int64_t max_step_rows;
  Ending ending;
  // Committing changes what blocks read of the buffers' states, so it must wait for all of them.
  bool commit_waits;
  ScanMemory scan;
  Fault call_id;
  BufferStatus* report;
  BadIndex* bad_index;
  volatile uint64_t* signal;
  LaunchHandoff* handoff;
  uint32_t* byte_locks;  // See BitWriter.
  BufferArgList args;
  List<Operand, 18> operands;
  List<ColumnPair, 8> columns;
  List<Term, 4> terms;
  List<uint64_t, 16> constants;
};

LaunchHandoff* handoff_of(const Launch& launch);

// The host reads the lengths itself if it can, which saves every warp the time. Otherwise this
// gives kLengthOnDevice.
int64_t known_items_of(const Launch& launch);

// The scan gets `words` words.
JobParams job_params(const Launch& launch, int64_t words = 0);

// An empty job in scratch, for a step of at most `bound` rows.
Job& new_step_job(const Launch& launch, int64_t bound);
// Gives a step's job an array that has no buffer, and returns its operand.
int32_t add_array(Job& job, const Array& array, int64_t length, Role role);

inline Array unsigned_array(void* data, int bytes) {
  return {static_cast<std::byte*>(data),
          bytes,
          bytes,
          0,
          {static_cast<uint8_t>(bytes), Number::kUnsigned}};
}

inline int32_t widest_item(const Job& job) {
  int32_t widest = 0;
  for (const Operand& operand : job.operands) widest = greater(widest, operand.array.item_bytes);
  return widest;
}

template <class Params>
KernelShape shape_of(void (*kernel)(Params), int32_t threads, int32_t shared_bytes = 0) {
  return {reinterpret_cast<const void*>(kernel), threads, shared_bytes};
}

// Every kernel begins with this, as it may be launched while the one before it still runs.
__device__ inline void await_earlier_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Every warp reads the lengths for itself, which needs no barrier.
__device__ inline InputStatus read_lengths(const JobParams& job) {
  if (job.known_items != kLengthOnDevice) return {job.known_items, 0};
  if (job.step_rows != nullptr) return {lesser(*job.step_rows, job.max_step_rows), 0};
  return detail::read_lengths<OneWarp>(job.args, job.call_id);
}

// For one warp, which ends the launch as Ending says. `carried` is from read_lengths().
__device__ inline void end_launch(const JobParams& job, Fault carried, FaultCode code,
                                  int64_t total, int64_t second_total = 0) {
  if (job.ending == Ending::kHandsOff && lane_index() == 0) {
    job.handoff->total = total;
    job.handoff->code = code;
  }
  if (job.ending != Ending::kCommits) return;
  const int64_t totals[] = {total, second_total};
  __syncwarp();
  commit_lengths<OneWarp>(job.args, job.call_id,
                          carried != 0 || code == 0 ? carried : job.call_id | code, totals,
                          job.report);
  if (job.signal == nullptr) return;
  __syncwarp();
  if (lane_index() == 0) {
    __threadfence_system();
    *job.signal = 1;
  }
}

// The same for a long kernel, which has no registers to keep the fault in.
__device__ inline void finish_launch(const JobParams& job, FaultCode code, int64_t total,
                                     int64_t second_total = 0) {
  end_launch(job, read_lengths(job).fault, code, total, second_total);
}

__device__ inline const std::byte* constant_at(const JobParams& job, int offset) {
  return reinterpret_cast<const std::byte*>(job.constants.data()) + offset;
}

// The part of an output that begins `offset` items into what this call adds.
struct Target {
  __device__ Target(const JobParams& job, int operand, int64_t offset)
      : Target(job, operand, start_of(job.args[operand]), offset) {}
  // Given the output's start_of().
  __device__ Target(const JobParams& job, int operand, int64_t start, int64_t offset)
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
