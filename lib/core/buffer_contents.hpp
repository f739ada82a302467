// The calls that read or change one buffer's length, capacity or items.
#pragma once

#include <span>

#include <cstdint>

#include "core/buffer.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

// Sets `result` to one member of the buffer's status, and only then reports its fault.
void inspect(Context& context, Buffer& buffer, int64_t BufferStatus::*member, int64_t* result);
void synchronize(Context& context);
// Both always end it. A fault that nothing has reported is thrown, or passed on.
void end_context(Context& context);
void end_buffer(Context& context, Buffer& buffer);

void set_length(Context& context, Buffer& buffer, int64_t length);
void clear_lengths(Context& context, std::span<const gpuemit_buffer> buffers);
void store_length(Context& context, Buffer& buffer, Buffer& destination, bool of_required = false);
void load_length(Context& context, Buffer& buffer, Buffer& source);
// Returns where the program's kernels read it.
const int64_t* share_length(Context& context, Buffer& buffer,
                            std::span<const gpuemit_buffer> outputs);
void reserve(Context& context, Buffer& buffer, int64_t capacity);

void write_items(Context& context, Buffer& buffer, int64_t first, int64_t length, const void* host);
void read_items(Context& context, Buffer& buffer, int64_t first, int64_t length, void* host);

}  // namespace gpuemit::core
