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

static inline void* allocate(size_t bytes) {
  void* memory = malloc(bytes > 0 ? bytes : 1);
  if (memory == NULL) fail("malloc", strerror(errno));
  return memory;
}

#endif /* GPUEMIT_EXAMPLES_CHECK_H */
