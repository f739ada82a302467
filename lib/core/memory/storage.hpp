// The memory of a buffer and of all its slices and fields.
//
// Created memory starts as zeros, but is cleared only once something could see that it was not. So
// a new output costs by what is written to it. Its first `defined_` bytes hold what they should,
// and so do the buffer's items.
#pragma once

#include "core/backend.hpp"

namespace gpuemit::core {

class Storage {
 public:
  Storage(Backend& backend, int64_t bytes);
  Storage(Backend& backend, std::byte* data, int64_t bytes, int32_t flags);
  Storage(Backend& backend, std::byte* data, int64_t bytes, Placement placement);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] std::byte* data() const { return block_.data; }
  [[nodiscard]] bool is_created() const { return is_created_; }
  [[nodiscard]] bool on_host() const { return placement_.on_host; }
  [[nodiscard]] bool is_defined() const { return defined_ == bytes_; }

  // Its first bytes have been written.
  void note_written(int64_t bytes) { defined_ = greater(defined_, lesser(bytes, bytes_)); }
  // Clears what is not defined before `end`, in the order of the context's work.
  void define_up_to(int64_t end);
  // Clears all that is not defined and lies past a length that is on the device.
  void define_after(const BufferState* state, int64_t item_bytes);
  // Clears what is left, for the program's own use on any stream.
  void define_at_once();
  // The program has its address from now on.
  void expose();

  // Keeps the present memory for as long as the result lives, though this moves or ends.
  std::shared_ptr<const void> share();

  // Moves to larger memory. What is defined goes along if `keeps`.
  void grow(int64_t bytes, bool keeps);

 private:
  Backend& backend_;
  Block block_;
  std::shared_ptr<const void> shared_;  // Once it is set, it releases `block_`.
  Placement placement_;
  int64_t bytes_;
  int64_t defined_;
  bool is_created_;
  bool is_exposed_ = false;
  bool is_being_cleared_ = false;  // By work that the program has no reason to wait for.
};

}  // namespace gpuemit::core
