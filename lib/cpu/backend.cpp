#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "core/memory/lasting_memory.hpp"
#include "cpu/cpu.hpp"
#include "cpu/generator/kernel.hpp"
#include "cpu/move/wide_rows.hpp"
#include "cpu/operations.hpp"
#include "cpu/runtime/memory.hpp"

namespace gpuemit::cpu {
namespace {

using core::BufferState;
using core::Job;

// Small enough that a thread which wakes late holds up no copy.
constexpr int64_t kPieceBytes = 128 << 10;

// Every operation is finished when it returns, so there is never anything to wait for.
class CpuBackend final : public core::Backend {
 public:
  explicit CpuBackend(DeviceMemoryTest is_device_memory) : is_device_memory_(is_device_memory) {
    team_.set_limit(0);
  }

  [[nodiscard]] const char* name() const override { return "cpu"; }
  [[nodiscard]] int32_t ordinal() const override { return -1; }

  void enter() override {}
  void leave() noexcept override {}

  void set_threads(int32_t threads) override { team_.set_limit(threads); }
  [[nodiscard]] int32_t threads() const override { return team_.limit(); }
  void set_stream(void* stream) override {
    if (stream != nullptr) core::refuse("cuda_stream", "must be null in a CPU context");
  }
  [[nodiscard]] void* stream() const override { return nullptr; }
  [[nodiscard]] bool capturing() override { return false; }
  void wait() override {}
  void wait_for_calls() override {}
  void wait_for_event(void* /*cuda_event*/) override { refuse_device_code(); }

  core::Block allocate(int64_t bytes) override {
    const core::Block block = buffers_.take(bytes);
    if (block.data != nullptr) return block;
    throw core::Error(GPUEMIT_OUT_OF_MEMORY,
                      core::text("capacity: the host has no memory for ", bytes, " bytes"));
  }
  void release(const core::Block& block, bool /*is_exposed*/) noexcept override {
    buffers_.put(block, true);
  }

  std::shared_ptr<std::byte> allocate_lasting(int64_t bytes) override {
    return lasting_.take(bytes);
  }

  void clear(const core::Unwritten& part, bool /*at_once*/) override {
    int64_t begin = part.begin;
    if (part.state != nullptr) {
      const auto items = std::min<uint64_t>(part.state->counter, part.end / part.item_bytes);
      begin = std::max(begin, static_cast<int64_t>(items) * part.item_bytes);
    }
    std::memset(part.data + begin, 0, static_cast<size_t>(part.end - begin));
  }

  core::MemoryUse memory_use() override {
    return {buffers_.bytes_in_use() + lasting_.bytes_in_use(),
            buffers_.bytes_cached() + lasting_.bytes_cached() + team_.scratch_bytes() +
                std::ssize(staging_)};
  }
  void trim() override {
    buffers_.trim();
    lasting_.trim();
    team_.drop_scratch();
    staging_ = std::vector<std::byte>();
  }
  void set_cache_limit(int64_t bytes) override {
    cache_limit_ = bytes < 0 ? HostMemory::kMaxCachedBytes : bytes;
    buffers_.set_limit(cache_limit_);
    lasting_.set_limit(bytes < 0 ? HostMemory::max_cached_table_bytes() : bytes);
  }

  core::Placement adopt(std::byte* data, int64_t /*bytes*/, int32_t flags) override {
    if ((flags & GPUEMIT_DEVICE_ONLY) != 0) {
      core::refuse("data", "GPUEMIT_DEVICE_ONLY asks for GPU memory, and this is a CPU context");
    }
    if (is_device_memory_(data)) {
      core::refuse("data", "is GPU memory, which a CPU context cannot use");
    }
    // Calls on host memory wait on a GPU, and so report their faults at once. They do here too.
    return {.on_host = true};
  }
  void give_back(std::byte* /*data*/, core::Placement /*placement*/) noexcept override {}

  void transfer(std::byte* to, const std::byte* from, int64_t bytes) override {
    const int32_t threads = std::abs(to - from) < bytes ? 1 : team_.threads_for(bytes, 8);
    const int64_t piece = threads > 1 ? kPieceBytes : std::max<int64_t>(bytes, 1);
    Team::for_each(threads, {{0, bytes}, piece}, [&](Rows part) {
      std::memmove(to + part.first, from + part.first, static_cast<size_t>(part.count));
    });
  }

  std::shared_ptr<const void> copy_for_kernels(std::shared_ptr<const void> data,
                                               size_t /*bytes*/) override {
    return data;
  }

  Backend& host() override { return *this; }
  bool is_quicker_on_host(const Job& /*job*/) override { return true; }
  bool is_pageable(const core::Operand& operand) override { return operand.on_host; }
  std::byte* reserve_staging(int64_t bytes) override {
    staging_.resize(std::max(staging_.size(), static_cast<size_t>(bytes)));
    return staging_.data();
  }
  // Nothing needs staging here.
  [[nodiscard]] int64_t usual_chunk_bytes() const override { return INT64_MAX; }

  std::byte* address_for_kernels(const core::Operand& /*operand*/) override {
    refuse_device_code();
  }

  BufferState* create_state() override { return new BufferState{}; }
  void retire_state(BufferState* state, core::Standing standing) noexcept override {
    if (standing != core::Standing::kKnown) unreported.add(fault_of(*state), standing);
    delete state;
  }
  void collect_faults() override {}
  void publish(void* to, const void* from, int64_t bytes) override {
    std::memcpy(to, from, static_cast<size_t>(bytes));
  }
  void hold_for_replays(std::shared_ptr<const void> /*needed*/) override {}

  core::BadIndex* bad_indices() override { return bad_indices_.data(); }

  void begin(Job& job) override {
    if (job.waits) report_.resize(job.args.size() + 1);
    job.report = job.waits ? report_.data() : nullptr;
  }
  void finish(Job& /*job*/) override { team_.drop_scratch_past(cache_limit_); }

  std::shared_ptr<core::Program> compile(const core::KernelText& text) override {
    return cpu::compile(text);
  }

  void run(const Job& job, const core::Operation& operation) override {
    const auto* store = std::get_if<core::StoreLength>(&operation);
    if (store != nullptr && store->of_required) core::accept_overflow(job.args[0]);
    const core::InputStatus inputs = core::read_lengths<core::OneThread>(job.args, job.call_id);
    if (const auto* share = std::get_if<core::ShareLength>(&operation)) {
      core::put_usable(*share, job.args[0], inputs.items);
    }
    const Outcome outcome = inputs.fault == 0 ? work(job, operation, inputs.items) : Outcome{};
    const core::Fault fault = outcome.code != 0 ? job.call_id | outcome.code : inputs.fault;
    core::commit_lengths<core::OneThread>(job.args, job.call_id, fault, outcome.totals.data(),
                                          job.report);
  }

 private:
  Outcome work(const Job& job, const core::Operation& operation, int64_t rows) {
    if (WideRows::are_moved_by(job, operation)) return wide_rows_.run(team_, job, operation, rows);
    return std::visit([&](const auto& each) { return cpu::run(team_, job, each, rows); },
                      operation);
  }

  DeviceMemoryTest is_device_memory_;
  HostMemory memory_;
  int64_t cache_limit_ = HostMemory::kMaxCachedBytes;
  core::BlockCache buffers_{memory_, cache_limit_};
  core::LastingMemory lasting_{std::make_shared<HostMemory>(),
                               HostMemory::max_cached_table_bytes()};
  Team team_;
  WideRows wide_rows_;
  std::vector<core::BufferStatus> report_;
  std::vector<std::byte> staging_;
  std::array<core::BadIndex, core::kBadIndexSlots> bad_indices_{};
};

}  // namespace

void refuse_device_code() {
  throw core::Error(GPUEMIT_UNAVAILABLE,
                    "context: is the CPU's, and CUDA device code needs a GPU's context");
}

std::unique_ptr<core::Backend> open(DeviceMemoryTest is_device_memory) {
  require_wanted_target();
  return std::make_unique<CpuBackend>(is_device_memory);
}

}  // namespace gpuemit::cpu
