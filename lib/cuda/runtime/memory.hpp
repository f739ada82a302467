// A context's memory on its GPU. Only trim() and the end of the context wait for other streams, and
// freeing more than the limit does.
//
// Scratch comes from a pool of the context's own, in stream order. Buffers cannot: a program may
// share their addresses by cudaIpcGetMemHandle(), which refuses pool memory.
#pragma once

#include <vector>

#include "core/memory/block_cache.hpp"
#include "core/memory/demand.hpp"
#include "cuda/runtime/device.hpp"

namespace gpuemit::gpu {

class DeviceMemory final : core::BlockSource {  // NOLINT(*-class-destructor): final.
 public:
  explicit DeviceMemory(Device& device);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  [[nodiscard]] Device& device() const { return device_; }
  // The most that is kept of freed buffers, and of each kind of scratch.
  [[nodiscard]] int64_t limit() const { return limit_; }
  // -1 is the default.
  void set_limit(int64_t bytes);

  core::BlockCache& buffers() { return buffers_; }

  // Each may be released while work on the stream is pending, and during a capture.
  core::Block allocate_scratch(int64_t bytes, bool is_zeroed);
  void release_scratch(const core::Block& block) noexcept;
  core::Block allocate_pinned(int64_t bytes) const;
  void release_pinned(const core::Block& block) noexcept;
  void release_library(void* library) noexcept;

  [[nodiscard]] int64_t bytes_in_buffers() const {
    return buffers_.bytes_in_use() - scratch_in_cache_;
  }
  [[nodiscard]] int64_t bytes_cached() const;
  // Gives back all that has been released, unless the stream is being captured.
  void trim() noexcept;

 private:
  // Freeing these waits for every stream, so it is put off.
  struct Leftover {
    cudaError_t (*free)(void*);
    void* data;
  };

  core::Block obtain(int64_t bytes) override;
  void surrender(const core::Block& block) noexcept override;
  [[nodiscard]] bool can_surrender() const noexcept override { return device_.can_wait(); }

  std::byte* take_from_pool(int64_t bytes, cudaStream_t stream) const;
  void put_off(Leftover leftover, int64_t bytes) noexcept;
  void free_leftovers() noexcept;

  Device& device_;
  int64_t limit_;
  core::BlockCache buffers_;
  cudaMemPool_t pool_ = nullptr;  // On a device that has none, scratch comes from `buffers_`.
  int64_t scratch_in_cache_ = 0;
  std::vector<Leftover> leftovers_;
  int64_t leftover_bytes_ = 0;
};

// Memory that can be freed on any thread, after the context that asked for it has ended.
class LastingBlocks final : public core::BlockSource {  // NOLINT(*-class-destructor): final.
 public:
  explicit LastingBlocks(const PrimaryContext& context) : context_(context) {}

  core::Block obtain(int64_t bytes) override;
  void surrender(const core::Block& block) noexcept override;

 private:
  PrimaryContext context_;
};

// Memory that grows to the largest size asked of it, and keeps nothing when it does.
class Arena {
 public:
  enum class Kind : uint8_t { kDevice, kZeroed, kPinned };

  // A graph may hold the address of memory that was outgrown, so its arenas keep that.
  Arena(DeviceMemory& memory, Kind kind, bool keeps_outgrown = false)
      : memory_(memory), kind_(kind), keeps_outgrown_(keeps_outgrown) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { clear(); }

  std::byte* reserve(int64_t bytes);
  [[nodiscard]] int64_t size() const { return size_; }
  void clear() noexcept;
  // For the end of an operation.
  void clear_if_past_limit() noexcept {
    if (!demand_.is_lasting() && size_ > memory_.limit()) clear();
  }

 private:
  DeviceMemory& memory_;
  Kind kind_;
  bool keeps_outgrown_;
  std::vector<core::Block> blocks_;
  int64_t size_ = 0;
  core::Demand demand_;
};

}  // namespace gpuemit::gpu
