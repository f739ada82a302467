/* What both breadth-first searches share: the edges from a level, and the report. */
#ifndef GPUEMIT_EXAMPLES_SEARCH_H
#define GPUEMIT_EXAMPLES_SEARCH_H

#include <inttypes.h>

#include "buffers.h"
#include "edge_list.h"

typedef struct {
  gpuemit_buffer offsets;
  gpuemit_buffer targets;
  gpuemit_buffer frontier;
  gpuemit_buffer starts;
  gpuemit_buffer ends;
  gpuemit_buffer neighbours;
} frontier_edges;

static inline frontier_edges start_from(gpuemit_context context, const graph* network,
                                        int64_t source) {
  const frontier_edges level = {
      .offsets = buffer_of(context, GPUEMIT_INT64, network->vertices + 1, network->offsets),
      .targets = buffer_of(context, GPUEMIT_INT64, network->edges, network->targets),
      .frontier = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .starts = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .ends = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .neighbours = empty_buffer(context, GPUEMIT_INT64, network->edges),
  };
  check(gpuemit_buffer_write(level.frontier, 0, 1, &source));
  return level;
}

/* Lists the target of each edge that leaves the frontier, with no wait. */
static inline void follow_edges(const frontier_edges* level) {
  /* A base of -1 reads the offset after each vertex's own. */
  check(gpuemit_gather(level->offsets, level->frontier, 0, level->starts));
  check(gpuemit_gather(level->offsets, level->frontier, -1, level->ends));
  check(gpuemit_gather_ranges(level->targets, level->starts, level->ends, 0, level->neighbours,
                              NULL, 0, NULL));
}

/* advance(state) moves the search on by a level, and gives that level's size. */
static inline void print_levels(gpuemit_context context, const graph* network,
                                int64_t (*advance)(const void*), const void* state) {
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
