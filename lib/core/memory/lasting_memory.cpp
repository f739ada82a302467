#include "core/memory/lasting_memory.hpp"

namespace gpuemit::core {

LastingMemory::~LastingMemory() {
  const std::lock_guard lock(shared_->mutex);
  shared_->has_owner = false;
  shared_->cache.trim();
}

std::shared_ptr<std::byte> LastingMemory::take(int64_t bytes) {
  std::unique_lock lock(shared_->mutex);
  const Block block = shared_->cache.take(bytes);
  lock.unlock();
  if (block.data == nullptr) return nullptr;
  return {block.data, [shared = shared_, block](std::byte* /*data*/) {
            const std::lock_guard held(shared->mutex);
            shared->cache.put(block, true);
            if (!shared->has_owner) shared->cache.trim();
          }};
}

void LastingMemory::set_limit(int64_t bytes) {
  const std::lock_guard lock(shared_->mutex);
  shared_->cache.set_limit(bytes);
}

void LastingMemory::trim() noexcept {
  const std::lock_guard lock(shared_->mutex);
  shared_->cache.trim();
}

int64_t LastingMemory::bytes_in_use() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->cache.bytes_in_use();
}

int64_t LastingMemory::bytes_cached() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->cache.bytes_cached();
}

}  // namespace gpuemit::core
