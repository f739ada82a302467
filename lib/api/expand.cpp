// The entry points for emission.
#include "core/ops/expand.hpp"

#include "api/guard.hpp"
#include "arrow/values/table_column.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)
using gpuemit::arrow::integers;

gpuemit_status gpuemit_offsets(gpuemit_buffer counts, int64_t base, gpuemit_buffer offsets,
                               int64_t* count) {
  return guard<Buffer>(__func__, counts, "counts", [&](Context& context, Buffer& found) {
    gpuemit::core::offsets(context, integers(context, found, "counts"), base,
                           context.find<Buffer>(offsets, "offsets"), count);
  });
}

gpuemit_status gpuemit_repeat(gpuemit_buffer input, gpuemit_buffer counts, gpuemit_buffer output,
                              int32_t flags, int64_t* count) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    repeat(context, items, integers(context, counts, "counts"),
           context.find<Buffer>(output, "output"), flags, count);
  });
}

gpuemit_status gpuemit_expand(gpuemit_buffer counts, int64_t base, gpuemit_buffer owners,
                              gpuemit_buffer ranks, int32_t flags, int64_t* count) {
  return guard<Buffer>(__func__, counts, "counts", [&](Context& context, Buffer& found) {
    expand(context, integers(context, found, "counts"), base,
           context.find_optional<Buffer>(owners, "owners"),
           context.find_optional<Buffer>(ranks, "ranks"), flags, count);
  });
}

gpuemit_status gpuemit_pack_slots(gpuemit_buffer slots, gpuemit_buffer counts,
                                  int64_t slots_per_item, gpuemit_layout layout,
                                  gpuemit_buffer output, int32_t flags, int64_t* count) {
  return guard<Buffer>(__func__, slots, "slots", [&](Context& context, Buffer& items) {
    pack_slots(context, items, integers(context, counts, "counts"), slots_per_item, layout,
               context.find<Buffer>(output, "output"), flags, count);
  });
}

gpuemit_status gpuemit_gather_ranges(gpuemit_buffer input, gpuemit_buffer starts,
                                     gpuemit_buffer ends, int64_t base, gpuemit_buffer output,
                                     gpuemit_buffer offsets, int32_t flags, int64_t* count) {
  return guard<Buffer>(__func__, input, "input", [&](Context& context, Buffer& items) {
    gather_ranges(context, items, integers(context, starts, "starts"),
                  ends == nullptr ? nullptr : &integers(context, ends, "ends"), base,
                  context.find<Buffer>(output, "output"),
                  context.find_optional<Buffer>(offsets, "offsets"), base, flags, count);
  });
}
