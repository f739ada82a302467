// What the caller's own device code needs: views of buffers, and calls that run its kernels.
#pragma once

#include "core/call.hpp"
#include "core/generator/generation.hpp"

namespace gpuemit::core {

// Where device code writes a buffer's items, if they suit that type.
std::byte* items_for_kernels(Context& context, const Buffer& buffer, const Label& label,
                             const ItemType& type);

// Checks the needs that `view` states, and fills in the rest.
void view_on_device(Context& context, ViewRequest& view);

// Adds the generation's next output to the call, with its offsets unless they are null.
// The generation's `items` and `unordered`, and the call's inputs, must be there already.
void write_generated(Call& call, Generation& generation, Buffer& output, const Label& label,
                     int64_t most_per_item, int32_t flags, Buffer* offsets, int64_t base);

void launch_generator(Context& context, const GeneratorRequest& request);

}  // namespace gpuemit::core
