// The conditional writes: their checks, and the jobs that they become.
#pragma once

#include <cstdint>

#include "core/condition.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

void mask(Context& context, const Condition& condition, Buffer& output);
void fill_where(Context& context, const Condition& condition, const void* item,
                const void* otherwise, int64_t item_bytes, Buffer& output);
void copy_where(Context& context, Buffer& input, const Condition& condition, Buffer& output);
void unpack(Context& context, Buffer& input, const Condition& condition, Buffer& output);

}  // namespace gpuemit::core
