#include "area.hpp"

#include <unistd.h>

namespace gpuemit::mpi {
namespace {

// One large exchange, such as the first distribution, must not hold its memory for the whole run.
// But a time step mixes large and small ones, and pinning memory is slow.
constexpr int kSmallUsesToShrink = 32;

}  // namespace

void Area::reserve(int64_t bytes) {
  // Whole pages, since two pinned ranges may not share one.
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t wanted = ((bytes + bytes / 8) / page + 1) * page;
  small_uses_ = wanted < bytes_ / 4 ? small_uses_ + 1 : 0;
  if (data_ != nullptr && bytes <= bytes_ && small_uses_ < kSmallUsesToShrink) return;

  release();
  if (place_ == Place::kDevice) {
    buffer_ = create(context_, GPUEMIT_UINT8, wanted);
  } else {
    on_host_.reset(std::aligned_alloc(page, wanted));
    if (on_host_ == nullptr) throw std::bad_alloc();
    buffer_ = make<Buffer>(gpuemit_buffer_register, context_, on_host_.get(), GPUEMIT_UINT8, 1, 0,
                           wanted, GPUEMIT_PIN);
  }
  void* data = nullptr;
  check(gpuemit_buffer_data(buffer_.get(), &data));
  data_ = static_cast<std::byte*>(data);
  bytes_ = wanted;
}

void Area::release() {
  buffer_.reset();
  on_host_.reset();
  data_ = nullptr;
  bytes_ = 0;
  small_uses_ = 0;
}

Buffer Area::view(int64_t offset, Shape shape, int64_t length, int64_t capacity) const {
  return make<Buffer>(gpuemit_buffer_register, context_, data_ + offset, shape.type, shape.width,
                      length, capacity, GPUEMIT_STREAM_ORDERED);
}

}  // namespace gpuemit::mpi
