// What a device must do. A back end checks no arguments and sees no handles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job.hpp"
#include "core/lengths/unreported_faults.hpp"
#include "core/memory/block_cache.hpp"
#include "core/operation.hpp"

namespace gpuemit::core {

struct Placement {
  bool on_host = false;         // The caller's host memory, on any device. It makes a call wait.
  bool pinned = false;          // Pinned by adopt(), and to be unpinned by give_back().
  bool stream_ordered = false;  // The caller waits for its work, and give_back() does not.
};

// Bytes of a block, less the items that `state` counts unless it is null.
struct Unwritten {
  std::byte* data;
  int64_t begin;
  int64_t end;
  const BufferState* state = nullptr;
  int64_t item_bytes = 0;
};

struct MemoryUse {
  int64_t in_buffers;
  int64_t cached;
};

// The context's lock is held for every call. Failures are thrown as core::Error.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual int32_t ordinal() const = 0;  // -1 for the CPU.

  // These bracket all other calls, and leave the calling thread as they found it.
  virtual void enter() = 0;
  virtual void leave() noexcept = 0;

  virtual void set_threads(int32_t threads) = 0;  // 0 is one for each core.
  [[nodiscard]] virtual int32_t threads() const = 0;
  virtual void set_stream(void* stream) = 0;
  [[nodiscard]] virtual void* stream() const = 0;
  [[nodiscard]] virtual bool capturing() = 0;
  virtual void wait() = 0;
  // Waits for the library's own work so far. Unlike wait(), it works during a capture.
  virtual void wait_for_calls() = 0;
  virtual void wait_for_event(void* cuda_event) = 0;

  // Releasing is safe while work is pending. The program may have the address of an exposed block.
  virtual Block allocate(int64_t bytes) = 0;
  virtual void release(const Block& block, bool is_exposed) noexcept = 0;
  // It may outlive the back end, and be freed on any thread. Null if there is too little memory.
  virtual std::shared_ptr<std::byte> allocate_lasting(int64_t bytes) = 0;
  // After the work so far, and outside any capture; or at once, for memory that no work uses.
  virtual void clear(const Unwritten& part, bool at_once) = 0;
  virtual MemoryUse memory_use() = 0;
  virtual void trim() = 0;
  // The most that is kept of each kind of memory; -1 is the default.
  virtual void set_cache_limit(int64_t bytes) = 0;
  // Takes on the caller's memory, and gives it back once no work uses it.
  virtual Placement adopt(std::byte* data, int64_t bytes, int32_t flags) = 0;
  virtual void give_back(std::byte* data, Placement placement) noexcept = 0;
  // Copies between any two memories, after all work so far, and waits.
  virtual void transfer(std::byte* to, const std::byte* from, int64_t bytes) = 0;
  // The same bytes, where the device's work can read them for as long as the result lives.
  virtual std::shared_ptr<const void> copy_for_kernels(std::shared_ptr<const void> data,
                                                       size_t bytes) = 0;
  // Where the caller's own kernels find an operand's items, for as long as they stay in place.
  virtual std::byte* address_for_kernels(const Operand& operand) = 0;

  // The back end whose threads copy and move host memory. For the CPU's, it is itself.
  virtual Backend& host() = 0;
  // For a job that is all in host memory.
  virtual bool is_quicker_on_host(const Job& job) = 0;
  // Whether kernels need a copy of the operand's items, or are to act as if they did.
  virtual bool is_pageable(const Operand& operand) = 0;
  // Host memory that kernels can use in place, good until the next request.
  virtual std::byte* reserve_staging(int64_t bytes) = 0;
  [[nodiscard]] virtual int64_t usual_chunk_bytes() const = 0;

  virtual BufferState* create_state() = 0;
  // A fault that it carries goes to `unreported`, at the latest in collect_faults().
  virtual void retire_state(BufferState* state, Standing standing) noexcept = 0;
  // For after a wait.
  virtual void collect_faults() = 0;
  // Writes a state, or a part of one, that no pending work uses: at once and outside any capture.
  virtual void publish(void* to, const void* from, int64_t bytes) = 0;
  // During a capture, keeps something for as long as the graph lives.
  virtual void hold_for_replays(std::shared_ptr<const void> needed) = 0;

  // kBadIndexSlots of them, in host memory that the device can write. They begin as zeros.
  virtual BadIndex* bad_indices() = 0;

  // The program must end before the back end does. It may end while its work is pending.
  virtual std::shared_ptr<Program> compile(const KernelText& text) = 0;

  // These bracket each operation. If the job waits, its report is filled in after finish().
  virtual void begin(Job& job) = 0;
  virtual void finish(Job& job) = 0;

  // Reads the job's lengths, works unless that finds a fault, and commits the outputs' lengths.
  // An output's new items go at its start_of(), and never past its capacity.
  virtual void run(const Job& job, const Operation& operation) = 0;

  void perform(Job& job, const Operation& operation) {
    begin(job);
    run(job, operation);
    finish(job);
  }

  UnreportedFaults unreported;
};

}  // namespace gpuemit::core
