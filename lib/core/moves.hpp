// The moves: their checks, and the jobs that they become.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

void fill(Context& context, const void* item, int64_t item_bytes, int64_t length, Buffer& output);
void copy(Context& context, Buffer& input, Buffer& output);
void shift(Context& context, Buffer& input, int64_t by, const void* boundary, int64_t item_bytes,
           Buffer& output);
void rotate(Context& context, Buffer& input, int64_t by, Buffer& output);
void gather(Context& context, Buffer& input, Buffer& indices, int64_t base, Buffer& output);
void scatter(Context& context, Buffer& input, Buffer& indices, int64_t base, Buffer& output);

}  // namespace gpuemit::core
