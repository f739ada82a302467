// Memory that may outlive its context, and be freed on any thread.
#pragma once

#include <memory>
#include <mutex>

#include "core/memory/block_cache.hpp"

namespace gpuemit::core {

// One for each back end. Freed blocks are kept for reuse until it ends.
class LastingMemory {
 public:
  // The source must need no context.
  LastingMemory(std::shared_ptr<BlockSource> source, int64_t limit_bytes)
      : shared_(std::make_shared<Shared>(std::move(source), limit_bytes)) {}
  LastingMemory(const LastingMemory&) = delete;
  LastingMemory& operator=(const LastingMemory&) = delete;
  ~LastingMemory();

  // Null if there is too little memory.
  std::shared_ptr<std::byte> take(int64_t bytes);
  void set_limit(int64_t bytes);
  void trim() noexcept;

  [[nodiscard]] int64_t bytes_in_use() const;
  [[nodiscard]] int64_t bytes_cached() const;

 private:
  struct Shared {
    Shared(std::shared_ptr<BlockSource> from, int64_t limit_bytes)
        : source(std::move(from)), cache(*source, limit_bytes) {}

    std::mutex mutex;
    std::shared_ptr<BlockSource> source;
    BlockCache cache;
    bool has_owner = true;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace gpuemit::core
