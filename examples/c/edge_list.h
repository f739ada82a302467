/*
 * Reads a directed graph from a list of edges or a Matrix Market file, as docs/examples.md
 * describes them. Anything else stops the program with a message.
 */
#ifndef GPUEMIT_EXAMPLES_EDGE_LIST_H
#define GPUEMIT_EXAMPLES_EDGE_LIST_H

#include <stdint.h>

/* Vertices are numbered from 0, in the order of their ids. */
typedef struct {
  int64_t vertices;
  int64_t edges;
  int64_t* ids;
  int64_t* offsets; /* The edges of vertex v are those from offsets[v] up to offsets[v + 1]. */
  int64_t* targets;
} graph;

graph read_graph(const char* path);
/* The vertex whose id is written in `id`. */
int64_t find_vertex(const graph* network, const char* id);
void free_graph(const graph* network);

#endif /* GPUEMIT_EXAMPLES_EDGE_LIST_H */
