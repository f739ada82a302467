// The messages of one direction: on the device, and where MPI reaches them.
#pragma once

#include "area.hpp"

namespace gpuemit::mpi {

class Mailbox {
 public:
  Mailbox(gpuemit_context context, bool goes_through_host)
      : goes_through_host_(goes_through_host),
        on_device_(context, Area::Place::kDevice),
        on_host_(context, Area::Place::kPinned) {}

  void resize(int64_t bytes) {
    whole_.reset();
    bytes_ = bytes;
    on_device_.reserve(bytes);
    if (goes_through_host_) on_host_.reserve(bytes);
    whole_ = on_device_.view(0, {GPUEMIT_UINT8, 1}, bytes, bytes);
  }

  void release() {
    whole_.reset();
    on_device_.release();
    on_host_.release();
  }

  const Area& on_device() const { return on_device_; }
  std::byte* for_mpi() const { return (goes_through_host_ ? on_host_ : on_device_).data(); }

  // It waits even with nothing to copy, since MPI knows nothing of the context's stream.
  void hand_to_mpi() const {
    check(gpuemit_buffer_read(whole_.get(), 0, goes_through_host_ ? bytes_ : 0, for_mpi()));
  }

  void take_from_mpi() const {
    if (goes_through_host_) check(gpuemit_buffer_write(whole_.get(), 0, bytes_, for_mpi()));
  }

 private:
  bool goes_through_host_;
  Area on_device_;
  Area on_host_;
  Buffer whole_;
  int64_t bytes_ = 0;
};

}  // namespace gpuemit::mpi
