// A record batch, held as Arrow's structs so that it belongs to no context.
#pragma once

#include "arrow/c_data.hpp"
#include "session.hpp"

namespace gpuemit::python {

using SharedSchema = std::shared_ptr<arrow::Owned<arrow::ArrowSchema>>;

// kHost or a GPU's ordinal, for a device type of Arrow or DLPack.
int32_t device_of(int32_t type, int64_t id);

class Batch {
 public:
  // Takes over the array. One that is not a struct, or `is_column`, becomes the only column.
  Batch(SharedSchema schema, arrow::ArrowDeviceArray& array, bool is_column);

  static Batch from_capsules(const nb::capsule& schema, const nb::capsule& array, bool is_column);
  static Batch from_table(gpuemit_table table);

  [[nodiscard]] int64_t rows() const { return rows_; }
  [[nodiscard]] Batch slice(int64_t first, int64_t rows) const;
  [[nodiscard]] int32_t device() const;
  [[nodiscard]] std::vector<const arrow::ArrowSchema*> fields() const;
  [[nodiscard]] Batch copy_to(int32_t device) const;
  // The capsules of a schema and of an ArrowDeviceArray, or of an ArrowArray on the host.
  [[nodiscard]] nb::tuple capsules(bool on_device) const;

 private:
  friend class Table;
  struct Contents;

  std::shared_ptr<Contents> contents_;
  int64_t first_ = 0;
  int64_t rows_;
};

// A batch in a context.
class Table {
 public:
  Table(gpuemit_context context, Batch batch);

  [[nodiscard]] gpuemit_table get() const { return handle_.get(); }
  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  // It outlives the handle: a producer's release may take the GIL, so must not run under a lock.
  Batch batch_;
  Owned<gpuemit_table> handle_;
};

// The struct in a capsule of Arrow's PyCapsule interface.
void* capsule_contents(const nb::capsule& capsule, const char* name);

// Moves a struct to the heap, and gives a capsule that releases it unless a consumer takes it.
template <class Struct>
nb::capsule capsule_of(Struct& value, const char* name) {
  auto held = std::make_unique<arrow::Owned<Struct>>();
  arrow::move_struct(value, held->value);
  return {held.release(), name,
          [](void* owned) noexcept { delete static_cast<arrow::Owned<Struct>*>(owned); }};
}

}  // namespace gpuemit::python
