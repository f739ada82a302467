#include "core/memory/storage.hpp"

#include <utility>

namespace gpuemit::core {

Storage::Storage(Backend& backend, int64_t bytes)
    : backend_(backend),
      block_(bytes > 0 ? backend.allocate(bytes) : Block{}),
      bytes_(bytes),
      defined_(block_.is_zeroed ? bytes : 0),
      is_created_(true) {}

Storage::Storage(Backend& backend, std::byte* data, int64_t bytes, int32_t flags)
    : Storage(backend, data, bytes, bytes > 0 ? backend.adopt(data, bytes, flags) : Placement{}) {}

Storage::Storage(Backend& backend, std::byte* data, int64_t bytes, Placement placement)
    : backend_(backend),
      block_{data, bytes},
      placement_(placement),
      bytes_(bytes),
      defined_(bytes),
      is_created_(false) {}

Storage::~Storage() {
  if (bytes_ == 0 || shared_ != nullptr) return;
  if (is_created_) {
    backend_.release(block_, is_exposed_);
  } else {
    backend_.give_back(block_.data, placement_);
  }
}

void Storage::define_up_to(int64_t end) {
  end = lesser(end, bytes_);
  if (end <= defined_) return;
  backend_.clear({block_.data, defined_, end}, false);
  defined_ = end;
  is_being_cleared_ = true;
}

void Storage::define_after(const BufferState* state, int64_t item_bytes) {
  if (is_defined()) return;
  backend_.clear({block_.data, defined_, bytes_, state, item_bytes}, false);
  defined_ = bytes_;
}

void Storage::define_at_once() {
  if (block_.was_used) return define_up_to(bytes_);
  if (!is_defined()) backend_.clear({block_.data, defined_, bytes_}, true);
  defined_ = bytes_;
}

void Storage::expose() {
  if (std::exchange(is_being_cleared_, false)) backend_.wait_for_calls();
  is_exposed_ = true;
}

std::shared_ptr<const void> Storage::share() {
  struct Owner {
    Owner(Backend& from, const Block& owned) : backend(from), block(owned) {}
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() { backend.release(block, true); }
    Backend& backend;
    Block block;
  };
  if (shared_ == nullptr && is_created_ && bytes_ > 0) {
    shared_ = std::make_shared<Owner>(backend_, block_);
  }
  return shared_;
}

void Storage::grow(int64_t bytes, bool keeps) {
  Storage other(backend_, bytes);
  if (keeps && defined_ > 0) {
    backend_.transfer(other.block_.data, block_.data, defined_);
    other.note_written(defined_);
  }
  std::swap(block_, other.block_);
  std::swap(shared_, other.shared_);
  std::swap(bytes_, other.bytes_);
  std::swap(defined_, other.defined_);
  std::swap(is_exposed_, other.is_exposed_);
}

}  // namespace gpuemit::core
