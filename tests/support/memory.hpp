// Memory that belongs to the test, as an application's would.
#pragma once

#include <gpuemit.h>

#include <cstdint>
#include <memory>

#include "support/items.hpp"

namespace gpuemit::test {

enum class Memory { kCreated, kSlice, kPageable, kPinned, kDevice };

// Starts on a 64-byte boundary. For a CPU context every kind of memory is pageable.
class Block {
 public:
  Block(gpuemit_context context, Memory memory, const Bytes& contents);

  [[nodiscard]] uint8_t* data() const { return data_.get(); }
  [[nodiscard]] bool on_device() const { return on_device_; }
  [[nodiscard]] Bytes read() const;

 private:
  std::shared_ptr<uint8_t> data_;
  size_t size_;
  bool on_device_ = false;
};

}  // namespace gpuemit::test
