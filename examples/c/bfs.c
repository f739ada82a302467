/*
 * Breadth-first search along the edges in a file, with no kernel of its own:  bfs FILE SOURCE
 *
 * A level takes work in proportion to its edges, and one wait.
 */
#include <inttypes.h>

#include "buffers.h"
#include "check.h"
#include "edge_list.h"
#include "gpuemit.h"

typedef struct {
  gpuemit_buffer offsets;
  gpuemit_buffer targets;
  gpuemit_buffer claims; /* For each vertex, the ticket that reached it; 0 until then. */
  gpuemit_buffer frontier;
  gpuemit_buffer starts;
  gpuemit_buffer ends;
  gpuemit_buffer neighbours;
  gpuemit_buffer tickets;
  gpuemit_buffer found_claims;
  gpuemit_condition is_unclaimed;
  gpuemit_condition has_won;
} search;

static search begin_search(gpuemit_context context, const graph* network, int64_t source) {
  search s = {
      .offsets = buffer_of(context, GPUEMIT_INT64, network->vertices + 1, network->offsets),
      .targets = buffer_of(context, GPUEMIT_INT64, network->edges, network->targets),
      .claims = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .frontier = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .starts = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .ends = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .neighbours = empty_buffer(context, GPUEMIT_INT64, network->edges),
      .tickets = empty_buffer(context, GPUEMIT_INT64, network->edges),
      .found_claims = empty_buffer(context, GPUEMIT_INT64, network->edges),
  };
  check(gpuemit_condition_compare_int(s.found_claims, GPUEMIT_EQ, 0, &s.is_unclaimed));
  check(gpuemit_condition_compare_columns(s.found_claims, GPUEMIT_EQ, s.tickets, &s.has_won));

  const int64_t ticket = 1;
  check(gpuemit_buffer_set_length(s.claims, network->vertices)); /* A new buffer holds zeros. */
  check(gpuemit_buffer_write(s.claims, source, 1, &ticket));
  check(gpuemit_buffer_write(s.frontier, 0, 1, &source));
  return s;
}

/* Replaces the frontier with the next level, and gives its size. */
static int64_t advance(const search* s) {
  /* A base of -1 reads the offset after each vertex's own. */
  check(gpuemit_gather(s->offsets, s->frontier, 0, s->starts));
  check(gpuemit_gather(s->offsets, s->frontier, -1, s->ends));
  check(gpuemit_gather_ranges(s->targets, s->starts, s->ends, 0, s->neighbours, NULL, 0, NULL));

  /* Each edge to a new vertex gets a ticket of its own, counting from 1. */
  check(gpuemit_gather(s->claims, s->neighbours, 0, s->found_claims));
  check(gpuemit_indices(s->is_unclaimed, 1, s->tickets, 0, NULL));
  check(gpuemit_compact(s->neighbours, s->is_unclaimed, s->neighbours, 0, NULL));

  /* Of the tickets for one vertex just one lands, so the vertex joins the level once. */
  int64_t size;
  check(gpuemit_scatter(s->tickets, s->neighbours, 0, s->claims));
  check(gpuemit_gather(s->claims, s->neighbours, 0, s->found_claims));
  check(gpuemit_compact(s->neighbours, s->has_won, s->frontier, 0, &size));
  return size;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage", "bfs FILE SOURCE");
  const graph network = read_graph(argv[1]);
  const int64_t source = find_vertex(&network, argv[2]);

  gpuemit_context context;
  const char* device;
  check(gpuemit_context_create("auto", &context));
  check(gpuemit_context_device(context, &device));
  const search s = begin_search(context, &network, source);

  printf("device:   %s\n", device);
  printf("vertices: %" PRId64 "\n", network.vertices);
  printf("edges:    %" PRId64 "\n", network.edges);
  printf("levels:  ");
  int64_t reached = 0;
  for (int64_t size = 1; size > 0; size = advance(&s)) {
    printf(" %" PRId64, size);
    reached += size;
  }
  printf("\nreached:  %" PRId64 "\n", reached);

  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  free_graph(&network);
  return EXIT_SUCCESS;
}
