/* What both breadth-first searches share: the report. */
#ifndef GPUEMIT_EXAMPLES_SEARCH_H
#define GPUEMIT_EXAMPLES_SEARCH_H

#include <inttypes.h>

#include "buffers.h"
#include "edge_list.h"

/* advance(state) moves the search on by a level, and gives that level's size. */
static inline void print_levels(gpuemit_context context, const graph* network,
                                int64_t (*advance)(void*), void* state) {
  const char* device;
  check(gpuemit_context_device(context, &device));
  printf("device:   %s\n", device);
  printf("vertices: %" PRId64 "\n", network->vertices);
  printf("edges:    %" PRId64 "\n", network->edges);
  printf("levels:  ");
  int64_t reached = 0;
  for (int64_t size = 1; size > 0; size = advance(state)) {
    printf(" %" PRId64, size);
    reached += size;
  }
  printf("\nreached:  %" PRId64 "\n", reached);
}

#endif /* GPUEMIT_EXAMPLES_SEARCH_H */
