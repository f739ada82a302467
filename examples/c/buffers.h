/* How the examples make buffers of scalars. */
#ifndef GPUEMIT_EXAMPLES_BUFFERS_H
#define GPUEMIT_EXAMPLES_BUFFERS_H

#include "check.h"
#include "gpuemit.h"

static inline gpuemit_buffer empty_buffer(gpuemit_context context, gpuemit_type type,
                                          int64_t capacity) {
  gpuemit_buffer buffer;
  check(gpuemit_buffer_create(context, type, 1, capacity, &buffer));
  return buffer;
}

static inline gpuemit_buffer buffer_of(gpuemit_context context, gpuemit_type type, int64_t length,
                                       const void* items) {
  gpuemit_buffer buffer = empty_buffer(context, type, length);
  check(gpuemit_buffer_write(buffer, 0, length, items));
  return buffer;
}

#endif /* GPUEMIT_EXAMPLES_BUFFERS_H */
