// The CUDA back end: memory and streams, and the way to each operation.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "core/conditions/value_set.hpp"
#include "core/error.hpp"
#include "core/memory/lasting_memory.hpp"
#include "cuda/generator/kernel.hpp"
#include "cuda/gpu.hpp"
#include "cuda/operations.hpp"

#include "cuda/runtime/signal.hpp"
#include "cuda/runtime/staging.hpp"
#include "cuda/runtime/state_pool.hpp"

namespace gpuemit::gpu {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace)

// All that must be released while the CUDA context is current.
struct Resources {
  Resources(Device& device, Backend& host, UnreportedFaults& faults)
      : memory(device),
        lasting(std::make_shared<LastingBlocks>(device.context), memory.limit()),
        states(device, faults),
        scratches(memory),
        link(memory, host),
        staging(memory, link),
        chunks(memory, Arena::Kind::kPinned),
        report(memory, Arena::Kind::kPinned),
        bad_indices(memory, Arena::Kind::kPinned) {}

  // For between operations.
  void give_back_device_memory() noexcept {
    if (!memory.device().can_wait()) return;
    scratches.drop_ended_graphs();
    scratches.direct().clear();
    staging.trim();
    lasting.trim();
    memory.trim();
  }

  DeviceMemory memory;
  LastingMemory lasting;
  StatePool states;
  Scratches scratches;
  HostLink link;
  Staging staging;
  Arena chunks;
  Arena report;
  Arena bad_indices;
};

template <class... Kinds>
bool is_one_of(const Operation& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

// The others move bytes, whatever items they are of.
bool picks_rows(const Operation& operation) {
  return is_one_of<Selection, SegmentSelection, RangeSelection, Expansion, Blend, Gather, Scatter,
                   Split>(operation);
}

void run_wide(const Launch& launch, Operation operation) {
  const auto* selection = std::get_if<Selection>(&operation);
  const auto* segments = std::get_if<SegmentSelection>(&operation);
  const bool in_place = (selection != nullptr && selection->in_place) ||
                        (segments != nullptr && segments->columns_in_place);
  run_by_address(launch, in_place, std::get_if<Blend>(&operation), [&](const Launch& narrow) {
    std::visit([&](const auto& each) { gpu::run(narrow, each); }, operation);
  });
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int32_t ordinal, std::unique_ptr<Backend> host)
      : name_(text("cuda:", ordinal)), host_(std::move(host)), device_(ordinal) {}
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  ~CudaBackend() override {
    device_.enter();
    device_.try_to_wait();
    if (held_ != nullptr) held_->scratches.drop_all_graphs();  // Their buffers need `held_`.
    held_.reset();
    device_.stop();
    device_.leave();
  }

  void start() {
    enter();
    try {
      device_.start();
      held_ = std::make_unique<Resources>(device_, *host_, unreported);
      device_.make_room = [this] {
        held_->memory.trim();
        if (device_.can_wait()) held_->lasting.trim();
      };
      probe_kernels(device_);
    } catch (const Error& error) {
      leave();
      if (error.status() == GPUEMIT_OUT_OF_MEMORY) throw;
      throw Error(GPUEMIT_UNAVAILABLE, text("device: ", name_, " cannot run this build, of ",
                                            describe_build(), ": ", error.what()));
    } catch (...) {
      leave();
      throw;
    }
    leave();
  }

  [[nodiscard]] const char* name() const override { return name_.c_str(); }
  [[nodiscard]] int32_t ordinal() const override { return device_.ordinal(); }
  void enter() override {
    device_.enter();
    if (held_ != nullptr && device_.context.usable()) held_->scratches.drop_ended_graphs();
  }
  void leave() noexcept override { device_.leave(); }

  void set_threads(int32_t threads) override { host_->set_threads(threads); }
  [[nodiscard]] int32_t threads() const override { return host_->threads(); }
  void set_stream(void* stream) override { device_.set_stream(static_cast<cudaStream_t>(stream)); }
  [[nodiscard]] void* stream() const override { return device_.stream(); }
  bool capturing() override { return device_.capturing(); }
  void wait() override { device_.wait(); }

  void wait_for_calls() override { device_.wait_for_last_mark(); }
  void wait_for_event(void* cuda_event) override {
    device_.context.require_usable();
    check(cudaEventSynchronize(static_cast<cudaEvent_t>(cuda_event)), "waiting for an event");
  }

  Block allocate(int64_t bytes) override {
    device_.context.require_usable();
    Block block = held_->memory.buffers().take(bytes);
    if (block.data == nullptr) {
      held_->give_back_device_memory();
      block = held_->memory.buffers().take(bytes);
    }
    if (block.data != nullptr) return block;
    throw Error(GPUEMIT_OUT_OF_MEMORY,
                text("capacity: the GPU has no memory for ", bytes, " bytes"));
  }
  void release(const Block& block, bool is_exposed) noexcept override {
    held_->memory.buffers().put(block, !is_exposed);
  }

  std::shared_ptr<std::byte> allocate_lasting(int64_t bytes) override {
    device_.context.require_usable();
    if (auto block = held_->lasting.take(bytes)) return block;
    held_->give_back_device_memory();
    return held_->lasting.take(bytes);
  }

  void clear(const Unwritten& part, bool at_once) override {
    if (!device_.capturing() && !at_once) {
      gpu::clear(device_, part, device_.stream());
      return device_.mark();
    }
    if (!at_once) device_.wait_for_last_mark();
    gpu::clear(device_, part, device_.side_stream());
    check(cudaStreamSynchronize(device_.side_stream()), "clearing new memory");
  }

  MemoryUse memory_use() override {
    return {held_->memory.bytes_in_buffers() + held_->lasting.bytes_in_use(),
            held_->memory.bytes_cached() + held_->lasting.bytes_cached()};
  }
  void trim() override {
    device_.wait();
    held_->link.trim();
    held_->chunks.clear();
    held_->give_back_device_memory();
    host_->trim();
  }
  void set_cache_limit(int64_t bytes) override {
    held_->memory.set_limit(bytes);
    held_->lasting.set_limit(held_->memory.limit());
    host_->set_cache_limit(bytes);
  }

  Placement adopt(std::byte* data, int64_t bytes, int32_t flags) override {
    device_.context.require_usable();
    const Location found = locate(data, bytes);
    if (found.memory == Memory::kDevice && found.ordinal != device_.ordinal()) {
      refuse("data", "is on cuda:", found.ordinal, ", and the context is on ", name_);
    }
    if (found.memory == Memory::kDevice || found.memory == Memory::kManaged) {
      if (locate(data + bytes - 1, 1).memory != found.memory) {
        refuse("capacity", "runs past the end of the device memory at data");
      }
      return {.stream_ordered = (flags & GPUEMIT_STREAM_ORDERED) != 0};
    }
    if ((flags & GPUEMIT_DEVICE_ONLY) != 0) {
      refuse("data", "is host memory, and flags has GPUEMIT_DEVICE_ONLY");
    }
    const unsigned how = cudaHostRegisterPortable | cudaHostRegisterMapped;
    return {true, (flags & GPUEMIT_PIN) != 0 && found.memory == Memory::kPageable &&
                      cudaHostRegister(data, bytes, how) == cudaSuccess};
  }

  // Every call on host memory has already waited.
  void give_back(std::byte* data, Placement placement) noexcept override {
    if (!placement.on_host && !placement.stream_ordered) {
      device_.try_to_wait();
      device_.wait_for_last_mark();
    }
    if (placement.pinned && device_.context.usable()) cudaHostUnregister(data);
  }

  void transfer(std::byte* to, const std::byte* from, int64_t bytes) override {
    held_->link.copy(to, from, bytes);
  }

  std::shared_ptr<const void> copy_for_kernels(std::shared_ptr<const void> data,
                                               size_t bytes) override {
    device_.context.require_usable();
    const auto arena = std::make_shared<Arena>(held_->memory, Arena::Kind::kDevice);
    std::byte* copy = arena->reserve(static_cast<int64_t>(bytes));
    if (!device_.capturing()) device_.wait();
    device_.write_now(copy, data.get(), static_cast<int64_t>(bytes));
    return {arena, copy};
  }

  std::byte* address_for_kernels(const Operand& operand) override {
    device_.context.require_usable();
    if (!operand.on_host) return operand.array.data;
    const Location found = locate(operand.array.data, operand.bound * operand.array.stride);
    if (found.memory == Memory::kPageable) {
      refuse("buffer", "is pageable host memory, which kernels cannot reach; see GPUEMIT_PIN");
    }
    return found.on_device;
  }

  Backend& host() override { return *host_; }
  // Pageable memory would be copied by the same threads that could do the work.
  bool is_quicker_on_host(const Job& job) override {
    int64_t bytes = 0;
    for (const Operand& operand : job.operands) bytes += operand.array.bytes_for(operand.bound);
    return bytes < tuning::Host::kMinBytesForLink || threads() > tuning::Host::kMaxThreadsForLink ||
           std::ranges::any_of(job.operands, [this](const Operand& operand) {
             return operand.bound > 0 && is_pageable(operand);
           });
  }
  bool is_pageable(const Operand& operand) override {
    device_.context.require_usable();
    return operand.on_host &&
           locate(operand.array.data, operand.array.bytes_for(operand.bound)).memory !=
               Memory::kPinned;
  }
  std::byte* reserve_staging(int64_t bytes) override { return held_->chunks.reserve(bytes); }
  [[nodiscard]] int64_t usual_chunk_bytes() const override { return tuning::Host::kChunkBytes; }

  BufferState* create_state() override { return held_->states.take(); }
  void retire_state(BufferState* state, Standing standing) noexcept override {
    held_->states.retire(state, standing);
  }
  void collect_faults() override { held_->states.collect(); }
  void publish(void* to, const void* from, int64_t bytes) override {
    device_.write_now(to, from, bytes);
  }
  void hold_for_replays(std::shared_ptr<const void> needed) override {
    held_->scratches.current().hold(std::move(needed));
  }

  BadIndex* bad_indices() override {
    const bool is_new = held_->bad_indices.size() == 0;
    auto* slots = reinterpret_cast<BadIndex*>(
        held_->bad_indices.reserve(kBadIndexSlots * int64_t{sizeof(BadIndex)}));
    if (is_new) std::fill_n(slots, kBadIndexSlots, BadIndex{});
    return slots;
  }

  // Kernels write the report straight to host memory, which saves a copy after the launch. One more
  // entry has room for a signal.
  void begin(Job& job) override {
    signal_.forget();
    if (!job.waits) return;
    job.report = reinterpret_cast<BufferStatus*>(
        held_->report.reserve((std::ssize(job.args) + 2) * int64_t{sizeof(BufferStatus)}));
    held_->staging.stage(job);
  }

  void finish(Job& job) override {
    held_->scratches.direct().clear_if_past_limit();
    if (!job.waits) return device_.mark();
    if (!signal_.arrives()) device_.wait_for_work();
    held_->staging.unstage(job);
  }

  std::shared_ptr<Program> compile(const KernelText& text) override {
    return gpu::compile(held_->memory, text);
  }

  void run(const Job& job, const Operation& operation) override {
    Launch launch{device_, held_->scratches.current(), job};
    if (job.is_settled) launch.ending = Ending::kNothing;
    for (const Term& term : job.terms) {
      if (term.set != nullptr) launch.scratch.hold(term.set->shared_from_this());
    }
    if (picks_rows(operation) && has_wide_items(job)) return run_wide(launch, operation);
    const auto* selection = std::get_if<Selection>(&operation);
    if (selection != nullptr && !selection->fills_holes && job.waits &&
        job.bound <= tuning::Host::kMaxItemsToSignal) {
      launch.signal = signal_.expect_at(&job.report[job.args.size() + 1].fault);
    }
    std::visit([&](const auto& each) { gpu::run(launch, each); }, operation);
  }

 private:
  std::string name_;
  std::unique_ptr<Backend> host_;
  Device device_;
  std::unique_ptr<Resources> held_;
  Signal signal_;
};

}  // namespace

const char* describe_build() {
  static const auto description = [] {
    std::array<char, 160> words{};
    std::snprintf(words.data(), words.size(), "CUDA %d.%d for %s", CUDART_VERSION / 1000,
                  CUDART_VERSION % 1000 / 10, GPUEMIT_GPU_TARGETS);
    return words;
  }();
  return description.data();
}

std::unique_ptr<Backend> open(int32_t ordinal, std::unique_ptr<Backend> host) {
  auto backend = std::make_unique<CudaBackend>(ordinal, std::move(host));
  backend->start();
  return backend;
}

}  // namespace gpuemit::gpu
