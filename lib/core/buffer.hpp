// Buffers: created, registered, slices and fields.
#pragma once

#include <memory>
#include <string>

#include "core/backend.hpp"
#include "core/context.hpp"
#include "core/lengths/length.hpp"
#include "core/memory/storage.hpp"

namespace gpuemit::core {

// Addresses of bits, from the first to one past the last.
struct Extent {
  uint64_t begin;
  uint64_t end;
};

// What a table's column says beyond its items, such as which of them are null.
class Meaning {
 public:
  Meaning() = default;
  Meaning(const Meaning&) = delete;
  Meaning& operator=(const Meaning&) = delete;
  virtual ~Meaning() = default;

  // Null if these items are not whole rows.
  [[nodiscard]] virtual std::unique_ptr<Meaning> slice(int64_t first, int64_t length) const = 0;
};

class Buffer final : public Object {
 public:
  static constexpr const char* kKind = "buffer";

  static std::unique_ptr<Buffer> create(Backend& backend, gpuemit_type type, int64_t width,
                                        int64_t capacity);
  static std::unique_ptr<Buffer> adopt(Backend& backend, void* data, gpuemit_type type,
                                       int64_t width, int64_t length, int64_t capacity,
                                       int32_t flags);
  // Items of memory that the library has already placed: an empty output, or a full input.
  static std::unique_ptr<Buffer> borrow(Backend& backend, std::byte* data, Placement placement,
                                        gpuemit_type type, int64_t width, int64_t first,
                                        int64_t capacity, bool is_output);
  [[nodiscard]] std::unique_ptr<Buffer> slice(int64_t first, int64_t length) const;
  [[nodiscard]] std::unique_ptr<Buffer> field(int64_t byte_offset, gpuemit_type type) const;

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override;

  // Moves to larger memory, with the items if `keeps`. The caller has checked can_grow().
  void grow(int64_t capacity, bool keeps = true);
  // As grow(), but to twice the capacity if that is more and there is memory for it.
  void grow_to_append(int64_t required);

  // Created memory is cleared late, so it must be told of these. See Storage.
  void before_length_falls() const;
  void before_length_rises(int64_t length) const;
  void after_writing(int64_t items) const;
  // From now on, the program's own work may touch any of its memory; or its length too.
  void expose_address() const;
  void expose(Context& context) const;
  // As Length::join_graph(). The graph keeps its memory from then on.
  uint16_t join_graph(Context& context) const;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] gpuemit_type type() const { return type_; }
  [[nodiscard]] int64_t width() const { return width_; }
  [[nodiscard]] int64_t capacity() const { return length_->capacity; }
  [[nodiscard]] Length& length() const { return *length_; }
  [[nodiscard]] bool can_grow() const { return whole_ && storage_->is_created(); }
  [[nodiscard]] bool is_field() const { return field_offset_ >= 0; }
  [[nodiscard]] bool on_host() const { return storage_->on_host(); }
  [[nodiscard]] Array array() const;
  // The capacity; for a field, that of its records.
  [[nodiscard]] Extent extent() const;
  [[nodiscard]] int64_t stride_bits() const { return stride_bits_; }
  // The size of one item by itself in host memory, where a bit takes a byte.
  [[nodiscard]] int64_t host_item_bytes() const { return greater(array().item_bytes, 1); }
  // Such as "INT32" or "FLOAT32 x 3".
  [[nodiscard]] std::string shape() const;

  void require_not_in_sink(const Label& label) const;
  void require_not_field(const Label& label) const;
  void require_writable(const Label& label) const;
  void require_integers(const Label& label) const;
  void require_same_shape(const Label& label, const Buffer& other, const Label& other_label) const;

  // Null but for the values of a table's column, and slices of them.
  std::unique_ptr<Meaning> meaning;

 private:
  Buffer(std::shared_ptr<Storage> storage, gpuemit_type type, int64_t width);

  [[nodiscard]] int64_t bytes_for(int64_t items) const;

  std::shared_ptr<Storage> storage_;
  std::shared_ptr<Length> length_;
  gpuemit_type type_;
  int64_t width_;
  int64_t stride_bits_;
  int64_t offset_bits_ = 0;
  int64_t field_offset_ = -1;
  bool whole_ = false;
  bool read_only_ = false;
};

void require_type(gpuemit_type type);

// Whether two buffers share memory or a length.
bool overlap(const Buffer& left, const Buffer& right);

}  // namespace gpuemit::core
