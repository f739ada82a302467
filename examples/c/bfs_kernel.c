/*
 * Breadth-first search with one run of a kernel for each level:  bfs_kernel FILE SOURCE
 *
 * The body runs once for each edge that leaves the frontier, so a vertex of high degree holds up no
 * thread.
 */
#include "search.h"

typedef struct {
  gpuemit_kernel visit;
  gpuemit_buffer frontier;
  gpuemit_buffer next;
} search;

/* Replaces the frontier with the next level, and gives its size. */
static int64_t advance(void* state) {
  search* s = state;
  int64_t size;
  check(gpuemit_kernel_bind_array(s->visit, "frontier", s->frontier, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_output(s->visit, "next", s->next, 1, 0));
  check(gpuemit_kernel_run_over(s->visit, s->frontier, GPUEMIT_UNORDERED, &size));
  *s = (search){s->visit, s->next, s->frontier};
  return size;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage", "bfs_kernel FILE SOURCE");
  const graph network = read_graph(argv[1]);
  const int64_t source = find_vertex(&network, argv[2]);

  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  gpuemit_buffer offsets = buffer_of(context, GPUEMIT_INT64, network.vertices + 1, network.offsets);
  gpuemit_buffer targets = buffer_of(context, GPUEMIT_INT64, network.edges, network.targets);
  gpuemit_buffer visited = empty_buffer(context, GPUEMIT_INT32, network.vertices);
  search s = {.frontier = empty_buffer(context, GPUEMIT_INT64, network.vertices),
              .next = empty_buffer(context, GPUEMIT_INT64, network.vertices)};
  const int32_t mark = 1;
  check(gpuemit_buffer_set_length(visited, network.vertices)); /* A new buffer holds zeros. */
  check(gpuemit_buffer_write(visited, source, 1, &mark));
  check(gpuemit_buffer_write(s.frontier, 0, 1, &source));

  const char* body =
      "const int64_t vertex = targets[offsets[frontier[i]] + k];\n"
      "if (atomic_exchange(&visited[vertex], 1) == 0) next.emit(vertex);\n";
  check(gpuemit_kernel_create(context, NULL, body, &s.visit));
  check(gpuemit_kernel_set_count(s.visit, "offsets[frontier[i] + 1] - offsets[frontier[i]]"));
  check(gpuemit_kernel_bind_array(s.visit, "offsets", offsets, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_array(s.visit, "targets", targets, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_array(s.visit, "visited", visited, 0));
  print_levels(context, &network, advance, &s);

  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  free_graph(&network);
  return EXIT_SUCCESS;
}
