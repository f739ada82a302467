// The emission calls: their checks, and the jobs that they become. Optional buffers are pointers.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

void offsets(Context& context, Buffer& counts, int64_t base, Buffer& output, int64_t* count);
void repeat(Context& context, Buffer& input, Buffer& counts, Buffer& output, int32_t flags,
            int64_t* count);
void expand(Context& context, Buffer& counts, int64_t base, Buffer* owners, Buffer* ranks,
            int32_t flags, int64_t* count);
void pack_slots(Context& context, Buffer& slots, Buffer& counts, int64_t slots_per_item,
                gpuemit_layout layout, Buffer& output, int32_t flags, int64_t* count);
void gather_ranges(Context& context, Buffer& input, Buffer& starts, Buffer* ends, int64_t base,
                   Buffer& output, Buffer* offsets, int32_t flags, int64_t* count);

}  // namespace gpuemit::core
