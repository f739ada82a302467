#include "batch.hpp"

#include <cstring>
#include <utility>

namespace gpuemit::python {

using arrow::ArrowArray;
using arrow::ArrowDeviceArray;
using arrow::ArrowSchema;
using arrow::DeviceType;

struct Batch::Contents {
  SharedSchema schema;
  arrow::Owned<ArrowArray> array;
  // The batch as the library is given it: the structs above, or a struct column around them.
  ArrowSchema root_schema{};
  ArrowDeviceArray root{};
  ArrowSchema* column_schema = nullptr;
  ArrowArray* column = &array.value;
  const void* no_validity = nullptr;
};

namespace {

// Makes a shallow copy of a struct keep its owner alive until it is released.
template <class Struct>
void share_owner(Struct& copy, std::shared_ptr<void> owner) {
  copy.private_data = new std::shared_ptr<void>(std::move(owner));
  copy.release = [](Struct* self) {
    delete static_cast<std::shared_ptr<void>*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace

int32_t device_of(int32_t type, int64_t id) {
  switch (static_cast<DeviceType>(type)) {
    case DeviceType::kCpu:
    case DeviceType::kCudaHost:
      return kHost;
    case DeviceType::kCuda:
    case DeviceType::kCudaManaged:
      return static_cast<int32_t>(id);
  }
  refuse(PyExc_ValueError, "device",
         "has the type " + std::to_string(type) + ", which is neither the CPU nor a CUDA GPU");
}

void* capsule_contents(const nb::capsule& capsule, const char* name) {
  void* contents = PyCapsule_GetPointer(capsule.ptr(), name);
  if (contents == nullptr) throw nb::python_error();
  return contents;
}

Batch::Batch(SharedSchema schema, ArrowDeviceArray& array, bool is_column)
    : contents_(std::make_shared<Contents>()), rows_(array.array.length) {
  if (schema->value.release == nullptr || array.array.release == nullptr) {
    refuse(PyExc_ValueError, "data", "gave an Arrow capsule that has already been used");
  }
  Contents& held = *contents_;
  held.schema = std::move(schema);
  held.root_schema = held.schema->value;
  held.root = array;
  arrow::move_struct(array.array, held.array.value);
  if (!is_column && std::strcmp(held.root_schema.format, "+s") == 0) return;
  held.column_schema = &held.schema->value;
  held.root_schema = {"+s", "", nullptr, 0, 1, &held.column_schema, nullptr, nullptr, nullptr};
  held.root.array = {held.column->length, 0,       0,       1,      1, &held.no_validity,
                     &held.column,        nullptr, nullptr, nullptr};
}

Batch Batch::from_capsules(const nb::capsule& schema, const nb::capsule& array, bool is_column) {
  auto owned = std::make_shared<arrow::Owned<ArrowSchema>>();
  arrow::move_struct(*static_cast<ArrowSchema*>(capsule_contents(schema, "arrow_schema")),
                     owned->value);
  if (PyCapsule_IsValid(array.ptr(), "arrow_device_array") != 0) {
    auto* on_device = static_cast<ArrowDeviceArray*>(capsule_contents(array, "arrow_device_array"));
    return {owned, *on_device, is_column};
  }
  ArrowDeviceArray on_host{{}, -1, DeviceType::kCpu, nullptr, {}};
  arrow::move_struct(*static_cast<ArrowArray*>(capsule_contents(array, "arrow_array")),
                     on_host.array);
  return {owned, on_host, is_column};
}

Batch Batch::from_table(gpuemit_table table) {
  auto schema = std::make_shared<arrow::Owned<ArrowSchema>>();
  ArrowDeviceArray array{};
  check(gpuemit_table_export_device(table, &schema->value, &array));
  return {schema, array, false};
}

Batch Batch::slice(int64_t first, int64_t rows) const {
  Batch part = *this;
  part.first_ += first;
  part.rows_ = rows;
  return part;
}

int32_t Batch::device() const {
  return device_of(static_cast<int32_t>(contents_->root.device_type), contents_->root.device_id);
}

std::vector<const ArrowSchema*> Batch::fields() const {
  const ArrowSchema& root = contents_->root_schema;
  return {root.children, root.children + root.n_children};
}

Batch Batch::copy_to(int32_t device) const {
  if (device == this->device()) return *this;
  const Table table(lasting_context(this->device()), *this);
  return from_table(
      make_without_gil<gpuemit_table>(gpuemit_table_copy, table.get(), lasting_context(device))
          .get());
}

// A consumer may move children out of what it is given, so it gets a new export.
nb::tuple Batch::capsules(bool on_device) const {
  const Table table(lasting_context(device()), *this);
  ArrowSchema schema{};
  if (!on_device) {
    ArrowArray array{};
    check(without_gil([&] { return gpuemit_table_export(table.get(), &schema, &array); }));
    return nb::make_tuple(capsule_of(schema, "arrow_schema"), capsule_of(array, "arrow_array"));
  }
  auto array = std::make_unique<ArrowDeviceArray>();
  check(gpuemit_table_export_device(table.get(), &schema, array.get()));
  const auto release = [](void* pointer) noexcept {
    const std::unique_ptr<ArrowDeviceArray> held(static_cast<ArrowDeviceArray*>(pointer));
    if (held->array.release != nullptr) held->array.release(&held->array);
  };
  return nb::make_tuple(capsule_of(schema, "arrow_schema"),
                        nb::capsule(array.release(), "arrow_device_array", release));
}

Table::Table(gpuemit_context context, Batch batch) : batch_(std::move(batch)) {
  ArrowSchema schema = batch_.contents_->root_schema;
  ArrowDeviceArray array = batch_.contents_->root;
  array.array.offset += batch_.first_;
  if (array.array.length != batch_.rows_ && array.array.null_count > 0) array.array.null_count = -1;
  array.array.length = batch_.rows_;
  share_owner(schema, batch_.contents_);
  share_owner(array.array, batch_.contents_);
  gpuemit_table table = nullptr;
  const gpuemit_status status =
      without_gil([&] { return gpuemit_table_import_device(context, &schema, &array, &table); });
  if (status != GPUEMIT_OK) {
    schema.release(&schema);
    array.array.release(&array.array);
    raise_status(status);
  }
  handle_.reset(table);
}

}  // namespace gpuemit::python
