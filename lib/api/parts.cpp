// The entry points for parts, segments and ranges.
#include "api/guard.hpp"
#include "arrow/values/table_column.hpp"
#include "core/ops/columns.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)
using gpuemit::arrow::integers;

gpuemit_status gpuemit_split(int32_t columns, const gpuemit_buffer* inputs, gpuemit_buffer keys,
                             int64_t base, int64_t parts, const gpuemit_buffer* outputs,
                             gpuemit_buffer offsets, gpuemit_buffer order, int32_t flags,
                             int64_t* count) {
  return guard<Buffer>(__func__, keys, "keys", [&](Context& context, Buffer& list) {
    split(context, Columns::many(columns, inputs, outputs, 0),
          gpuemit::arrow::part_keys(context, list), base, parts,
          context.find_optional<Buffer>(offsets, "offsets"),
          context.find_optional<Buffer>(order, "order"), flags, count);
  });
}

gpuemit_status gpuemit_compact_segments(int32_t columns, const gpuemit_buffer* inputs,
                                        gpuemit_condition condition, gpuemit_buffer offsets,
                                        int64_t base, const gpuemit_buffer* outputs,
                                        gpuemit_buffer new_offsets, int32_t flags, int64_t* count) {
  return guard<Condition>(__func__, condition, "condition", [&](Context& context, Condition& keep) {
    compact_segments(context, Columns::many(columns, inputs, outputs, 0), keep,
                     integers(context, offsets, "offsets"), base,
                     context.find<Buffer>(new_offsets, "new_offsets"), flags, count);
  });
}

gpuemit_status gpuemit_compact_ranges(gpuemit_buffer input, gpuemit_buffer offsets, int64_t base,
                                      gpuemit_condition condition, gpuemit_buffer output,
                                      gpuemit_buffer new_offsets, int32_t flags, int64_t* count) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    compact_ranges(context, items, integers(context, offsets, "offsets"), base,
                   context.find<Condition>(condition, "condition"),
                   context.find<Buffer>(output, "output"),
                   context.find_optional<Buffer>(new_offsets, "new_offsets"), base, flags, count);
  });
}
