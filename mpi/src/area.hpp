// Memory that an exchange keeps between calls.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "columns.hpp"

namespace gpuemit::mpi {

class Area {
 public:
  enum class Place { kDevice, kPinned };

  Area(gpuemit_context context, Place place) : context_(context), place_(place) {}

  // Makes room for this many bytes. What it held may be lost.
  void reserve(int64_t bytes);
  void release();

  std::byte* data() const { return data_; }
  // A buffer of the items from byte `offset` on.
  Buffer view(int64_t offset, Shape shape, int64_t length, int64_t capacity) const;

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  gpuemit_context context_;
  Place place_;
  std::unique_ptr<void, Free> on_host_;
  Buffer buffer_;  // It ends first, and so unpins the host's memory before that is freed.
  std::byte* data_ = nullptr;
  int64_t bytes_ = 0;
  int small_uses_ = 0;
};

}  // namespace gpuemit::mpi
