// The entry points for buffers.
#include "api/guard.hpp"
#include "core/buffer_contents.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)

gpuemit_status gpuemit_buffer_create(gpuemit_context context, gpuemit_type type, int64_t width,
                                     int64_t capacity, gpuemit_buffer* buffer) {
  return guard_creation<Context>(
      __func__, context, "context", buffer, "buffer", [&](Context& owner, Context&) {
        return owner.add(Buffer::create(owner.backend(), type, width, capacity));
      });
}

gpuemit_status gpuemit_buffer_register(gpuemit_context context, void* data, gpuemit_type type,
                                       int64_t width, int64_t length, int64_t capacity,
                                       int32_t flags, gpuemit_buffer* buffer) {
  return guard_creation<Context>(
      __func__, context, "context", buffer, "buffer", [&](Context& owner, Context&) {
        return owner.add(
            Buffer::adopt(owner.backend(), data, type, width, length, capacity, flags));
      });
}

gpuemit_status gpuemit_buffer_slice(gpuemit_buffer buffer, int64_t first, int64_t length,
                                    gpuemit_buffer* slice) {
  return guard_creation<Buffer>(__func__, buffer, "buffer", slice, "slice",
                                [&](Context& context, Buffer& whole) {
                                  return context.add(whole.slice(first, length), {whole.id()});
                                });
}

gpuemit_status gpuemit_buffer_field(gpuemit_buffer buffer, int64_t byte_offset, gpuemit_type type,
                                    gpuemit_buffer* field) {
  return guard_creation<Buffer>(
      __func__, buffer, "buffer", field, "field", [&](Context& context, Buffer& records) {
        return context.add(records.field(byte_offset, type), {records.id()});
      });
}

gpuemit_status gpuemit_buffer_destroy(gpuemit_buffer buffer) {
  return guard_destruction<Buffer>(__func__, buffer);
}

gpuemit_status gpuemit_buffer_describe(gpuemit_buffer buffer, gpuemit_type* type, int64_t* width,
                                       int64_t* capacity) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context&, Buffer& found) {
    if (type != nullptr) *type = found.type();
    if (width != nullptr) *width = found.width();
    if (capacity != nullptr) *capacity = found.capacity();
  });
}

gpuemit_status gpuemit_buffer_data(gpuemit_buffer buffer, void** data) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context&, Buffer& found) {
    require_pointer(data, "data");
    found.require_not_field("buffer");
    const Array array = found.array();
    if (array.first_bit != 0) refuse("buffer", "starts inside a byte, so it has no address");
    found.expose_address();
    *data = array.data;
  });
}

gpuemit_status gpuemit_buffer_length(gpuemit_buffer buffer, int64_t* length) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    inspect(context, found, &BufferStatus::length, length);
  });
}

gpuemit_status gpuemit_buffer_required(gpuemit_buffer buffer, int64_t* length) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    inspect(context, found, &BufferStatus::required, length);
  });
}

gpuemit_status gpuemit_buffer_set_length(gpuemit_buffer buffer, int64_t length) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    set_length(context, found, length);
  });
}

gpuemit_status gpuemit_buffer_share_length(gpuemit_buffer buffer, int32_t columns,
                                           const gpuemit_buffer* outputs, const int64_t** length) {
  if (length != nullptr) *length = nullptr;
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    require_between(columns, 0, kMaxColumns, "columns");
    if (columns > 0) require_pointer(outputs, "outputs");
    const int64_t* address = share_length(context, found, {outputs, static_cast<size_t>(columns)});
    if (length != nullptr) *length = address;
  });
}

gpuemit_status gpuemit_buffer_store_length(gpuemit_buffer buffer, gpuemit_buffer destination) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    store_length(context, found, context.find<Buffer>(destination, "destination"));
  });
}

gpuemit_status gpuemit_buffer_store_required(gpuemit_buffer buffer, gpuemit_buffer destination) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    store_length(context, found, context.find<Buffer>(destination, "destination"), true);
  });
}

gpuemit_status gpuemit_buffer_load_length(gpuemit_buffer buffer, gpuemit_buffer source) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    load_length(context, found, context.find<Buffer>(source, "source"));
  });
}

gpuemit_status gpuemit_buffer_reserve(gpuemit_buffer buffer, int64_t capacity) {
  return guard<Buffer>(__func__, buffer, "buffer",
                       [&](Context& context, Buffer& found) { reserve(context, found, capacity); });
}

gpuemit_status gpuemit_buffer_write(gpuemit_buffer buffer, int64_t first, int64_t length,
                                    const void* host) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    write_items(context, found, first, length, host);
  });
}

gpuemit_status gpuemit_buffer_read(gpuemit_buffer buffer, int64_t first, int64_t length,
                                   void* host) {
  return guard<Buffer>(__func__, buffer, "buffer", [&](Context& context, Buffer& found) {
    read_items(context, found, first, length, host);
  });
}
