// One GPU as a context uses it: its stream and its launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cuda/runtime/driver.hpp"
#include "cuda/runtime/test_settings.hpp"
#include "cuda/tuning.hpp"

namespace gpuemit::gpu {

// Each of the library's kernels begins with await_earlier_launch().
struct KernelShape {
  const void* function;
  int32_t threads;
  int32_t shared_bytes = 0;

  bool operator==(const KernelShape&) const = default;
};

class Device {
 public:
  explicit Device(int32_t ordinal) : context(ordinal), ordinal_(ordinal) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() = default;

  // These bracket every call, and make the context current as all that follow need it.
  void enter();
  void leave() noexcept;

  void start();
  void stop() noexcept;

  [[nodiscard]] int32_t ordinal() const { return ordinal_; }
  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  void set_stream(cudaStream_t stream);
  [[nodiscard]] bool capturing() const;
  // For the stream, and for the legacy stream's work that it follows.
  void wait();
  // Quicker, and enough if work has just been queued.
  void wait_for_work();
  // Waits if it can: not during a capture, in a forked child or after a failure.
  void try_to_wait() noexcept;
  [[nodiscard]] bool can_wait() const noexcept;

  // Once a stream is being captured, only a mark from before can tell when its earlier work is
  // done.
  void mark();
  void wait_for_last_mark() const noexcept;

  // For work outside the stream's order and any capture. Whoever uses it waits for it.
  [[nodiscard]] cudaStream_t side_stream() const { return side_stream_; }
  // Outside the stream's order and any capture; returns when the bytes are there.
  void write_now(void* to, const void* from, int64_t bytes);

  // How many blocks of a kernel run at once; 0 if this GPU has too little shared memory for it.
  int32_t resident_blocks(const KernelShape& kernel) { return load(kernel).blocks; }

  template <class Params>
  void launch(const KernelShape& kernel, int64_t blocks, const Params& parameters) {
    launch_on(stream_, kernel, blocks, &parameters);
  }
  void launch_on(cudaStream_t stream, const KernelShape& kernel, int64_t blocks,
                 const void* parameters);

  // For an operation of several launches. It calls `launches` twice, and the first time launches
  // nothing. So every kernel is loaded and all scratch is reserved before anything is written.
  template <class Launches>
  void rehearse_and_run(const Launches& launches) {
    if (phase_ != Phase::kIdle) return launches();
    struct Reset {
      ~Reset() { phase = Phase::kIdle; }
      Phase& phase;
    } const reset{phase_};
    phase_ = Phase::kRehearsing;
    launches();
    phase_ = Phase::kRunning;
    launches();
  }

  PrimaryContext context;
  TestSettings test_settings;
  std::function<void()> make_room;  // Gives back cached memory.

 private:
  enum class Phase : uint8_t { kIdle, kRehearsing, kRunning };

  struct Residency {
    KernelShape kernel;
    int32_t blocks;
    bool starts_early;
  };

  [[nodiscard]] std::optional<cudaStream_t> callers_stream() const;
  void require_room_to_load() const;
  Residency load(const KernelShape& kernel);

  int32_t ordinal_;
  Phase phase_ = Phase::kIdle;
  Card card_{};
  int32_t real_shared_bytes_ = 0;
  bool captures_early_starts_ = false;
  cudaStream_t own_stream_ = nullptr;
  cudaStream_t side_stream_ = nullptr;
  cudaStream_t stream_ = nullptr;
  mutable std::optional<bool> is_capturing_;  // Asked once in each call.
  cudaError_t following_ = cudaSuccess;       // Of callers_stream(), in this call.
  cudaEvent_t handover_ = nullptr;
  cudaEvent_t mark_ = nullptr;
  std::vector<Residency> residencies_;
};

}  // namespace gpuemit::gpu
