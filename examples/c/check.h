/* How the examples handle a failure: they say what it was, and stop. */
#ifndef GPUEMIT_EXAMPLES_CHECK_H
#define GPUEMIT_EXAMPLES_CHECK_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpuemit.h"

static inline void fail(const char* subject, const char* cause) {
  fprintf(stderr, "%s: %s\n", subject, cause);
  exit(EXIT_FAILURE);
}

static inline void check(gpuemit_status status) {
  if (status != GPUEMIT_OK) fail(gpuemit_status_name(status), gpuemit_last_error());
}

static inline void* reallocate(void* memory, size_t bytes) {
  void* moved = realloc(memory, bytes > 0 ? bytes : 1);
  if (moved == NULL) fail("realloc", strerror(errno));
  return moved;
}

static inline void* allocate(size_t bytes) { return reallocate(NULL, bytes); }

/* Makes room for one more item in an array that began as NULL. It doubles at each power of two. */
static inline void* with_room(void* items, size_t length, size_t item_bytes) {
  return (length & (length - 1)) == 0 ? reallocate(items, (2 * length + 1) * item_bytes) : items;
}

#endif /* GPUEMIT_EXAMPLES_CHECK_H */
