// The memory and the short-lived buffers of one call on a table.
#pragma once

#include <utility>

#include "arrow/column.hpp"
#include "core/buffer.hpp"

namespace gpuemit::arrow {

// Throws if no machine could hold them.
int64_t bytes_of(Shape shape, int64_t items);

// A buffer that ends with its scope.
class Vector {
 public:
  Vector(core::Context& context, std::unique_ptr<core::Buffer> buffer, Bytes bytes)
      : context_(&context), buffer_(buffer.get()), bytes_(std::move(bytes)) {
    context.add(std::move(buffer));
  }
  Vector(Vector&& other) noexcept
      : context_(other.context_),
        buffer_(std::exchange(other.buffer_, nullptr)),
        bytes_(std::move(other.bytes_)) {}
  Vector& operator=(Vector&&) = delete;
  ~Vector() {
    if (buffer_ != nullptr) context_->destroy(buffer_->id());
  }

  core::Buffer& operator*() const { return *buffer_; }
  [[nodiscard]] gpuemit_buffer handle() const {
    return core::handle_of<gpuemit_buffer>(buffer_->id());
  }
  [[nodiscard]] const Bytes& bytes() const { return bytes_; }

 private:
  core::Context* context_;
  core::Buffer* buffer_;
  Bytes bytes_;
};

class Workspace {
 public:
  // All that it makes lies on the host, or all on the context's GPU.
  Workspace(core::Context& context, bool on_host);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  // Even after a failure, no work is left that uses a table's memory.
  ~Workspace() { context_.backend().wait_for_calls(); }

  [[nodiscard]] core::Context& context() const { return context_; }
  [[nodiscard]] bool on_host() const { return on_host_; }

  // Never null, and good after the context has ended.
  [[nodiscard]] Bytes allocate(int64_t bytes) const;
  [[nodiscard]] Bytes zeros(int64_t bytes) const;
  // From any memory to any memory. It waits.
  void transfer(void* to, const void* from, int64_t bytes) const;
  [[nodiscard]] Bytes copy_of(const void* from, int64_t bytes) const;

  [[nodiscard]] Vector output(Shape shape, int64_t capacity) const;
  [[nodiscard]] Vector output(const Bytes& block, Shape shape, int64_t capacity) const;
  [[nodiscard]] Vector input(const Bytes& bytes, Shape shape, int64_t first, int64_t length) const;

 private:
  [[nodiscard]] core::Backend& owner() const;

  core::Context& context_;
  bool on_host_;
};

// A read-only buffer of a column's items.
std::unique_ptr<core::Buffer> buffer_of(core::Backend& backend, const Bytes& bytes, Shape shape,
                                        int64_t first, int64_t length, core::Placement placement);

}  // namespace gpuemit::arrow
