#include "arrow/workspace.hpp"

#include "core/bits.hpp"

namespace gpuemit::arrow {

using core::Buffer;

int64_t bytes_of(Shape shape, int64_t items) {
  const int64_t item_bytes = core::scalar_of(shape.type).bytes * shape.width;
  if (items > core::kMaxItems || items > core::kMaxBytes / core::greater<int64_t>(item_bytes, 1)) {
    throw core::Error(GPUEMIT_OUT_OF_MEMORY,
                      core::text("table: ", items, " items are more than memory can hold"));
  }
  return item_bytes == 0 ? core::bytes_for_bits(items) : items * item_bytes;
}

std::unique_ptr<Buffer> buffer_of(core::Backend& backend, const Bytes& bytes, Shape shape,
                                  int64_t first, int64_t length, core::Placement placement) {
  // Arrow only advises alignment, and bytes move from any address.
  const auto scalar_bytes = core::greater<int64_t>(core::scalar_of(shape.type).bytes, 1);
  if (reinterpret_cast<intptr_t>(bytes.get()) % scalar_bytes != 0) {
    shape = {GPUEMIT_UINT8, scalar_bytes};
  }
  return Buffer::borrow(backend, bytes.get(), placement, shape.type, shape.width, first, length,
                        false);
}

Workspace::Workspace(core::Context& context, bool on_host) : context_(context), on_host_(on_host) {
  if (context.backend().capturing()) {
    core::refuse("context",
                 "the call would wait, which it cannot while its stream is being captured");
  }
}

core::Backend& Workspace::owner() const {
  return on_host_ ? context_.backend().host() : context_.backend();
}

Bytes Workspace::allocate(int64_t bytes) const {
  Bytes block = owner().allocate_lasting(core::greater<int64_t>(bytes, 1));
  if (block != nullptr) return block;
  throw core::Error(GPUEMIT_OUT_OF_MEMORY, core::text("table: the ", on_host_ ? "host" : "GPU",
                                                      " has no memory for ", bytes, " bytes"));
}

Bytes Workspace::zeros(int64_t bytes) const {
  Bytes block = allocate(bytes);
  if (bytes > 0) owner().clear({block.get(), 0, bytes}, false);
  return block;
}

void Workspace::transfer(void* to, const void* from, int64_t bytes) const {
  if (bytes == 0) return;
  context_.backend().transfer(static_cast<std::byte*>(to), static_cast<const std::byte*>(from),
                              bytes);
}

Bytes Workspace::copy_of(const void* from, int64_t bytes) const {
  Bytes block = allocate(bytes);
  transfer(block.get(), from, bytes);
  return block;
}

// Writing bits reads the bytes that they share.
Vector Workspace::output(Shape shape, int64_t capacity) const {
  const int64_t bytes = bytes_of(shape, capacity);
  return output(shape.type == GPUEMIT_BIT ? zeros(bytes) : allocate(bytes), shape, capacity);
}

Vector Workspace::output(const Bytes& block, Shape shape, int64_t capacity) const {
  return {
      context_,
      Buffer::borrow(context_.backend(), block.get(), {.on_host = on_host_, .stream_ordered = true},
                     shape.type, shape.width, 0, capacity, true),
      block};
}

Vector Workspace::input(const Bytes& bytes, Shape shape, int64_t first, int64_t length) const {
  return {context_,
          buffer_of(context_.backend(), bytes, shape, first, length,
                    {.on_host = on_host_, .stream_ordered = true}),
          bytes};
}

}  // namespace gpuemit::arrow
