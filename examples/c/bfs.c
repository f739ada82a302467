/*
 * Breadth-first search along the edges in a file, with no kernel of its own:  bfs FILE SOURCE
 *
 * A level takes work in proportion to its edges, and one wait.
 */
#include "search.h"

typedef struct {
  gpuemit_buffer offsets;
  gpuemit_buffer targets;
  gpuemit_buffer frontier;
  gpuemit_buffer starts;
  gpuemit_buffer ends;
  gpuemit_buffer neighbours;
} frontier_edges;

static frontier_edges start_from(gpuemit_context context, const graph* network, int64_t source) {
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
static void follow_edges(const frontier_edges* level) {
  /* A base of -1 reads the offset after each vertex's own. */
  check(gpuemit_gather(level->offsets, level->frontier, 0, level->starts));
  check(gpuemit_gather(level->offsets, level->frontier, -1, level->ends));
  check(gpuemit_gather_ranges(level->targets, level->starts, level->ends, 0, level->neighbours,
                              NULL, 0, NULL));
}

typedef struct {
  frontier_edges level;
  gpuemit_buffer claims; /* For each vertex, the ticket that reached it; 0 until then. */
  gpuemit_buffer tickets;
  gpuemit_buffer found_claims;
  gpuemit_condition is_unclaimed;
  gpuemit_condition has_won;
} search;

static search begin_search(gpuemit_context context, const graph* network, int64_t source) {
  search s = {
      .level = start_from(context, network, source),
      .claims = empty_buffer(context, GPUEMIT_INT64, network->vertices),
      .tickets = empty_buffer(context, GPUEMIT_INT64, network->edges),
      .found_claims = empty_buffer(context, GPUEMIT_INT64, network->edges),
  };
  check(gpuemit_condition_compare_int(s.found_claims, GPUEMIT_EQ, 0, &s.is_unclaimed));
  check(gpuemit_condition_compare_columns(s.found_claims, GPUEMIT_EQ, s.tickets, &s.has_won));

  const int64_t ticket = 1;
  check(gpuemit_buffer_set_length(s.claims, network->vertices)); /* A new buffer holds zeros. */
  check(gpuemit_buffer_write(s.claims, source, 1, &ticket));
  return s;
}

/* Replaces the frontier with the next level, and gives its size. */
static int64_t advance(void* state) {
  const search* s = state;
  gpuemit_buffer neighbours = s->level.neighbours;
  follow_edges(&s->level);

  /* Each edge to a new vertex gets a ticket of its own, counting from 1. */
  check(gpuemit_gather(s->claims, neighbours, 0, s->found_claims));
  check(gpuemit_indices(s->is_unclaimed, 1, s->tickets, 0, NULL));
  check(gpuemit_compact(neighbours, s->is_unclaimed, neighbours, 0, NULL));

  /* Of the tickets for one vertex just one lands, so the vertex joins the level once. */
  int64_t size;
  check(gpuemit_scatter(s->tickets, neighbours, 0, s->claims));
  check(gpuemit_gather(s->claims, neighbours, 0, s->found_claims));
  check(gpuemit_compact(neighbours, s->has_won, s->level.frontier, 0, &size));
  return size;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage", "bfs FILE SOURCE");
  const graph network = read_graph(argv[1]);
  const int64_t source = find_vertex(&network, argv[2]);

  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  search s = begin_search(context, &network, source);
  print_levels(context, &network, advance, &s);

  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  free_graph(&network);
  return EXIT_SUCCESS;
}
