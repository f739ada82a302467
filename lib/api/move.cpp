// The entry points for moves.
#include "core/ops/move.hpp"

#include "api/guard.hpp"
#include "arrow/values/table_column.hpp"
#include "core/buffer_contents.hpp"
#include "core/ops/columns.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)
using gpuemit::arrow::integers;

gpuemit_status gpuemit_fill(const void* item, int64_t item_bytes, int64_t length,
                            gpuemit_buffer output) {
  return guard<Buffer>(__func__, output, "output", [&](Context& context, Buffer& found) {
    fill(context, item, item_bytes, length, found);
  });
}

gpuemit_status gpuemit_copy(gpuemit_buffer input, gpuemit_buffer output) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    copy(context, items, context.find<Buffer>(output, "output"));
  });
}

gpuemit_status gpuemit_shift(gpuemit_buffer input, int64_t shift, const void* boundary,
                             int64_t item_bytes, gpuemit_buffer output) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    gpuemit::core::shift(context, items, shift, boundary, item_bytes,
                         context.find<Buffer>(output, "output"));
  });
}

gpuemit_status gpuemit_rotate(gpuemit_buffer input, int64_t shift, gpuemit_buffer output) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    rotate(context, items, shift, context.find<Buffer>(output, "output"));
  });
}

gpuemit_status gpuemit_gather(gpuemit_buffer input, gpuemit_buffer indices, int64_t base,
                              gpuemit_buffer output) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer&) {
    gather(context, Columns::one(input, output), integers(context, indices, "indices"), base, 0,
           nullptr);
  });
}

gpuemit_status gpuemit_scatter(gpuemit_buffer input, gpuemit_buffer indices, int64_t base,
                               gpuemit_buffer output) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer&) {
    scatter(context, Columns::one(input, output), integers(context, indices, "indices"), base, 0);
  });
}

gpuemit_status gpuemit_gather_columns(int32_t columns, const gpuemit_buffer* inputs,
                                      gpuemit_buffer indices, int64_t base,
                                      const gpuemit_buffer* outputs, int32_t flags,
                                      int64_t* count) {
  return guard<Buffer>(__func__, indices, "indices", [&](Context& context, Buffer& list) {
    gather(context, Columns::many(columns, inputs, outputs), integers(context, list, "indices"),
           base, flags, count);
  });
}

gpuemit_status gpuemit_scatter_columns(int32_t columns, const gpuemit_buffer* inputs,
                                       gpuemit_buffer indices, int64_t base,
                                       const gpuemit_buffer* outputs, int32_t flags) {
  return guard<Buffer>(__func__, indices, "indices", [&](Context& context, Buffer& list) {
    scatter(context, Columns::many(columns, inputs, outputs), integers(context, list, "indices"),
            base, flags);
  });
}

gpuemit_status gpuemit_clear_columns(int32_t columns, const gpuemit_buffer* buffers) {
  const char* call = __func__;
  return guard(call, [&] {
    require_between(columns, 1, kMaxColumns, "columns");
    require_pointer(buffers, "buffers");
    visit<Buffer>(call, buffers[0], {Argument::kBuffers, 0}, [&](Context& context, Buffer&) {
      clear_lengths(context, {buffers, static_cast<size_t>(columns)});
    });
  });
}
