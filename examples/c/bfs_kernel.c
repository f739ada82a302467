/*
 * Breadth-first search with a run-time kernel and an atomic mark:  bfs_kernel FILE SOURCE
 *
 * The kernel runs once for each edge that leaves the frontier, so a vertex of high degree holds up
 * no thread.
 */
#include "search.h"

typedef struct {
  frontier_edges level;
  gpuemit_kernel visit;
} search;

/* Replaces the frontier with the next level, and gives its size. */
static int64_t advance(const void* state) {
  const search* s = state;
  int64_t size;
  follow_edges(&s->level);
  check(gpuemit_kernel_run_over(s->visit, s->level.neighbours, GPUEMIT_UNORDERED, &size));
  return size;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage", "bfs_kernel FILE SOURCE");
  const graph network = read_graph(argv[1]);
  const int64_t source = find_vertex(&network, argv[2]);

  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  search s = {.level = start_from(context, &network, source)};
  gpuemit_buffer visited = empty_buffer(context, GPUEMIT_INT32, network.vertices);
  const int32_t mark = 1;
  check(gpuemit_buffer_set_length(visited, network.vertices)); /* A new buffer holds zeros. */
  check(gpuemit_buffer_write(visited, source, 1, &mark));

  const char* body =
      "const int64_t vertex = neighbours[i];\n"
      "if (atomic_exchange(&visited[vertex], 1) == 0) next.emit(vertex);\n";
  check(gpuemit_kernel_create(context, NULL, body, &s.visit));
  check(gpuemit_kernel_bind_array(s.visit, "neighbours", s.level.neighbours, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_array(s.visit, "visited", visited, 0));
  check(gpuemit_kernel_bind_output(s.visit, "next", s.level.frontier, 1, 0));
  print_levels(context, &network, advance, &s);

  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  free_graph(&network);
  return EXIT_SUCCESS;
}
