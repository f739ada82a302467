// The memory of a context's buffers. Freed blocks are kept for reuse, up to a limit: getting memory
// from a device is slow, and giving it back to a GPU waits for every stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gpuemit::core {

struct Block {
  std::byte* data = nullptr;  // Aligned for any vector.
  int64_t bytes = 0;
  bool is_zeroed = false;
  bool was_used = false;  // The context's pending work may still touch it.
};

// Where blocks come from.
class BlockSource {
 public:
  // Its data is null if there is too little memory.
  virtual Block obtain(int64_t bytes) = 0;
  virtual void surrender(const Block& block) noexcept = 0;
  [[nodiscard]] virtual bool can_surrender() const noexcept { return true; }

 protected:
  ~BlockSource() = default;
};

class BlockCache {
 public:
  BlockCache(BlockSource& source, int64_t limit_bytes) : source_(source), limit_(limit_bytes) {}
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { surrender_all(); }

  void set_limit(int64_t bytes) { limit_ = bytes; }

  // Its data is null if there is too little memory, even with none cached.
  Block take(int64_t bytes);
  // A block that the program may still be using, in work that the context cannot see, is kept
  // until it can be surrendered.
  void put(const Block& block, bool can_reuse) noexcept;
  // Both surrender every cached block, the first only if the source can take them now.
  void trim() noexcept;
  void surrender_all() noexcept;

  [[nodiscard]] int64_t bytes_in_use() const { return in_use_; }
  [[nodiscard]] int64_t bytes_cached() const { return cached_; }

 private:
  // Blocks of one size. There is room for all of them, so that put() never allocates.
  struct Shelf {
    size_t blocks = 0;
    std::vector<std::byte*> reusable;
    std::vector<std::byte*> retired;
  };

  BlockSource& source_;
  int64_t limit_;
  std::unordered_map<int64_t, Shelf> shelves_;
  int64_t in_use_ = 0;
  int64_t cached_ = 0;
};

}  // namespace gpuemit::core
