#include "arrow/import.hpp"

#include <algorithm>
#include <array>

#include "arrow/workspace.hpp"
#include "core/conditions/condition.hpp"
#include "core/ops/select.hpp"

namespace gpuemit::arrow {
namespace {

using core::kMaxItems;

// Some of an array's rows.
struct Window {
  int64_t first;
  int64_t length;
};

// Returns whether the memory is the host's, once the producer has finished writing it.
bool await(core::Backend& backend, const ArrowDeviceArray& array, const char* argument) {
  const DeviceType type = array.device_type;
  if (type == DeviceType::kCpu) return true;
  if (type != DeviceType::kCuda && type != DeviceType::kCudaHost &&
      type != DeviceType::kCudaManaged) {
    core::refuse(argument, "has the device type ", static_cast<int32_t>(type),
                 ", which is neither the CPU's nor one of CUDA's");
  }
  const bool on_host = type == DeviceType::kCudaHost;
  if (backend.ordinal() < 0 && (!on_host || array.sync_event != nullptr)) {
    core::refuse(argument, on_host ? "has a CUDA event" : "is GPU memory",
                 ", which a CPU context cannot use");
  }
  if (type == DeviceType::kCuda && array.device_id != backend.ordinal()) {
    core::refuse(argument, "is on cuda:", array.device_id, ", and the context is on ",
                 backend.name());
  }
  if (array.sync_event != nullptr) backend.wait_for_event(*static_cast<void**>(array.sync_event));
  return on_host;
}

class Reader {
 public:
  Reader(const Workspace& space, const char* argument, const std::shared_ptr<const void>& owner)
      : space_(space), argument_(argument), owner_(owner) {}

  Column read_whole(const Field& field, const ArrowArray& array) {
    return read(field, array, {0, array.length});
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Field& field, const Parts&... cause) const {
    field.fail(GPUEMIT_INVALID_ARGUMENT, argument_, cause...);
  }

  void require_structure(const Field& field, const ArrowArray& array) const {
    if (array.release == nullptr) refuse(field, "has been released");
    if (array.length < 0 || array.offset < 0 || array.length > kMaxItems - array.offset) {
      refuse(field, "has the offset ", array.offset, " and the length ", array.length,
             ", which must not be negative or end past 2^48");
    }
    if (array.null_count < kUnknownNullCount || array.null_count > array.length) {
      refuse(field, "has a null count of ", array.null_count, " in ", array.length, " rows");
    }
    const bool is_view = field.layout == Layout::kView;
    const int64_t buffers = std::ranges::count(std::array{field.has_validity(), field.has_offsets(),
                                                          field.has_starts(), field.has_values()},
                                               true);
    // Some producers give a column of nulls a buffer, which nothing reads.
    if (field.layout != Layout::kNull &&
        (is_view ? array.n_buffers <= buffers : array.n_buffers != buffers)) {
      refuse(field, "has ", array.n_buffers, " buffers, and its type needs ",
             is_view ? "3 or more" : core::text(buffers));
    }
    if (buffers > 0 && array.buffers == nullptr) {
      refuse(field, "has a null pointer for its buffers");
    }
    if (array.n_children != std::ssize(field.children)) {
      refuse(field, "has ", array.n_children, " children, and its schema has ",
             field.children.size());
    }
    for (int64_t i = 0; i < array.n_children; ++i) {
      if (array.children == nullptr || array.children[i] == nullptr) {
        refuse(field, "has a null pointer for child ", i);
      }
    }
    if ((array.dictionary == nullptr) != (field.dictionary == nullptr)) {
      refuse(field, "has a dictionary in its schema or its array, but not in both");
    }
  }

  // A buffer with no bytes may be null.
  Bytes bytes_at(const Field& field, const void* address, Shape shape, int64_t items) const {
    if (items == 0) return space_.allocate(0);
    if (address == nullptr) refuse(field, "has a null pointer for a buffer that it needs");
    // NOLINTNEXTLINE(*-const-cast): its buffers are read-only.
    auto* data = static_cast<std::byte*>(const_cast<void*>(address));
    bool on_host = false;
    try {
      on_host = space_.context().backend().adopt(data, bytes_of(shape, items), 0).on_host;
    } catch (const core::Error& error) {
      field.fail(error.status(), argument_, "has a buffer that cannot be used (", error.what(),
                 ")");
    }
    if (on_host != space_.on_host()) {
      refuse(field, "is in ", on_host ? "host" : "GPU", " memory, and the array's device type is ",
             on_host ? "a GPU's" : "the host's");
    }
    return {owner_, data};
  }

  void read_validity(const Field& field, const ArrowArray& array, Column& column) const {
    if (array.buffers[0] == nullptr && array.null_count > 0) {
      refuse(field, "has nulls, and no validity buffer");
    }
    if (array.buffers[0] == nullptr || array.length == 0) return;
    column.validity = bytes_at(field, array.buffers[0], {GPUEMIT_BIT}, array.offset + array.length);
    const bool holds = array.null_count == 0 || column.length == array.length;
    column.null_count = holds ? array.null_count : kUnknownNullCount;
  }

  void require_aligned(const Field& field, const void* offsets, Shape shape) const {
    if (const int64_t bytes = bytes_of(shape, 1);
        reinterpret_cast<intptr_t>(offsets) % bytes != 0) {
      refuse(field, "has offsets that are not aligned to ", bytes, " bytes");
    }
  }

  // The calls that move rows check the offsets between these two.
  void read_offsets(const Field& field, const ArrowArray& array, Column& column) const {
    const int64_t bytes = bytes_of(field.offsets, 1);
    if (array.length == 0) {
      // Some producers leave out the only offset.
      column.offsets = space_.zeros(bytes);
      return;
    }
    require_aligned(field, array.buffers[1], field.offsets);
    column.offsets =
        bytes_at(field, array.buffers[1], field.offsets, array.offset + array.length + 1);
    const auto offset_at = [&](int64_t row) {
      int64_t offset = 0;
      space_.transfer(&offset, column.offsets.get() + (column.offset + row) * bytes, bytes);
      return bytes == 4 ? static_cast<int32_t>(offset) : offset;
    };
    const int64_t first = offset_at(0);
    const int64_t last = offset_at(column.length);
    const int64_t most = field.layout == Layout::kList ? array.children[0]->length : kMaxItems;
    if (first < 0 || last < first || last > most) {
      field.fail(GPUEMIT_INVALID_DATA, argument_,
                 "has offsets that are out of order or out of range (they run from ", first, " to ",
                 last, ")");
    }
    column.first_item = first;
    column.items = last - first;
  }

  std::shared_ptr<const ViewData> read_view_data(const Field& field,
                                                 const ArrowArray& array) const {
    const auto data = std::make_shared<ViewData>();
    data->sizes.resize(array.n_buffers - 3);
    const void* sizes = array.buffers[array.n_buffers - 1];
    if (sizes == nullptr && !data->sizes.empty()) refuse(field, "has no sizes for its buffers");
    // Producers differ on whether a GPU's array has these on the GPU.
    space_.transfer(data->sizes.data(), sizes, bytes_of({GPUEMIT_INT64}, array.n_buffers - 3));
    for (const int64_t size : data->sizes) {
      if (size < 0) refuse(field, "has a buffer of ", size, " bytes");
      data->buffers.push_back(bytes_at(field, array.buffers[2 + data->buffers.size()], {}, size));
    }
    return data;
  }

  Column read(const Field& field, const ArrowArray& array, Window window) {
    require_structure(field, array);
    if (window.first + window.length > array.length) {
      refuse(field, "has ", array.length, " rows, and its parent needs ",
             window.first + window.length);
    }
    Column column;
    column.offset = array.length == 0 ? 0 : array.offset + window.first;
    column.length = window.length;
    if (field.layout == Layout::kNull) {
      column.null_count = column.length;
      return column;
    }
    if (field.has_validity()) read_validity(field, array, column);
    if (field.has_offsets()) {
      read_offsets(field, array, column);
    } else if (field.items_per_row > 0) {
      if (column.offset + column.length > kMaxItems / field.items_per_row) {
        refuse(field, "has more than 2^48 items");
      }
      column.first_item = column.offset * field.items_per_row;
      column.items = column.length * field.items_per_row;
    }
    if (field.has_starts()) {
      column.offsets =
          bytes_at(field, array.buffers[1], field.offsets, column.offset + column.length);
      require_aligned(field, column.offsets.get(), field.offsets);
    }
    if (field.has_values()) {
      const int place = field.is_union() ? 0 : field.has_offsets() || field.has_starts() ? 2 : 1;
      column.values =
          bytes_at(field, array.buffers[place], field.values, column.first_item + column.items);
    }
    if (field.layout == Layout::kView) column.view_data = read_view_data(field, array);
    for (size_t i = 0; i < field.children.size(); ++i) {
      const ArrowArray& child = *array.children[i];
      column.children.push_back(
          field.has_whole_children()
              ? read_whole(field.children[i], child)
              : read(field.children[i], child, {column.first_item, column.items}));
    }
    if (field.layout == Layout::kRuns) {
      require_aligned(field, column.children[0].values.get(), field.children[0].values);
    }
    if (field.dictionary != nullptr) {
      column.dictionary =
          std::make_shared<Column>(read_whole(*field.dictionary, *array.dictionary));
    }
    return column;
  }

  const Workspace& space_;
  const char* argument_;
  const std::shared_ptr<const void>& owner_;
};

}  // namespace

Batch import_batch(core::Context& context, const ArrowSchema& schema, const ArrowDeviceArray& array,
                   const char* argument, const std::shared_ptr<const void>& owner) {
  Batch batch{import_schema(schema), {}, true};
  if (array.array.release == nullptr) core::refuse(argument, "has been released");
  batch.on_host = await(context.backend(), array, argument);
  const Workspace space(context, batch.on_host);
  Column& root = batch.root = Reader(space, argument, owner).read_whole(*batch.schema, array.array);
  if (root.may_have_nulls()) {
    const Vector validity = space.input(root.validity, {GPUEMIT_BIT}, root.offset, root.length);
    core::count_kept(context, *core::Condition::compare(*validity, GPUEMIT_EQ, 0),
                     &root.null_count);
    if (root.null_count > 0) core::refuse(argument, "has null rows, which a record batch cannot");
  }
  // Consumers refuse a record batch with an offset, and its columns already have it.
  root.offset = root.first_item = 0;
  root.validity = nullptr;
  return batch;
}

}  // namespace gpuemit::arrow
