#include "edge_list.h"

#include <stdbool.h>

#include "text_file.h"

static const char kSeparators[] = " \t\r\n,;\"";

/* Each edge is two ids in a row. */
typedef struct {
  int64_t* ids;
  size_t length;
  size_t capacity;
} id_list;

static void push(id_list* list, int64_t id) {
  if (list->length == list->capacity) {
    list->capacity = 2 * list->capacity + 1024;
    list->ids = realloc(list->ids, list->capacity * sizeof *list->ids);
    if (list->ids == NULL) fail("realloc", strerror(errno));
  }
  list->ids[list->length++] = id;
}

static bool parse_id(const char* text, int64_t* id) {
  char* end;
  errno = 0;
  *id = strtoll(text, &end, 10);
  return errno == 0 && end != text && *end == '\0';
}

/* A word and an id, such as "NaN 7", are a broken edge. */
static bool is_title(const char* const words[3]) {
  int64_t id;
  if (strchr("0123456789+-", *words[0]) != NULL) return false;
  return words[1] == NULL || words[2] != NULL || !parse_id(words[1], &id);
}

static void read_line(char* text, const char* path, int64_t line, void* result) {
  id_list* list = result;
  text[strcspn(text, "#%")] = '\0';
  const char* words[3] = {strtok(text, kSeparators)};
  if (words[0] == NULL) return;
  words[1] = strtok(NULL, kSeparators);
  words[2] = strtok(NULL, kSeparators);
  if (list->length == 0 && is_title(words)) {
    fprintf(stderr, "%s:%" PRId64 ": skipped as a title\n", path, line);
    return;
  }
  if (words[1] == NULL) fail_at(path, line, words[0], "is alone; an edge needs two ids");
  for (int i = 0; i < 2; ++i) {
    int64_t id;
    if (!parse_id(words[i], &id)) fail_at(path, line, words[i], "is not a 64-bit integer id");
    push(list, id);
  }
  if (words[2] != NULL)
    fail_at(path, line, words[2], "is a third value; keep two ids on each line");
}

static id_list read_ids(const char* path) {
  id_list list = {NULL, 0, 0};
  read_lines(path, read_line, &list);
  if (list.length == 0) fail(path, "has no edges; each needs a line with two integer ids");
  return list;
}

/* Also orders edges, by the id that they start from. */
static int compare_ids(const void* left, const void* right) {
  const int64_t a = *(const int64_t*)left;
  const int64_t b = *(const int64_t*)right;
  return (a > b) - (a < b);
}

/* Negative if no vertex has the id. */
static int64_t vertex_of(const graph* network, int64_t id) {
  const int64_t* found = bsearch(&id, network->ids, network->vertices, sizeof id, compare_ids);
  return found == NULL ? -1 : found - network->ids;
}

static void number_vertices(const id_list* list, graph* network) {
  int64_t* ids = allocate(list->length * sizeof *ids);
  memcpy(ids, list->ids, list->length * sizeof *ids);
  qsort(ids, list->length, sizeof *ids, compare_ids);
  network->ids = ids;
  network->vertices = 1;
  for (size_t i = 1; i < list->length; ++i) {
    if (ids[i] != ids[network->vertices - 1]) ids[network->vertices++] = ids[i];
  }
}

graph read_graph(const char* path) {
  const id_list list = read_ids(path);
  graph network = {.edges = (int64_t)list.length / 2};
  number_vertices(&list, &network);

  qsort(list.ids, network.edges, 2 * sizeof *list.ids, compare_ids);
  network.offsets = allocate((network.vertices + 1) * sizeof *network.offsets);
  network.targets = allocate(network.edges * sizeof *network.targets);
  int64_t edge = 0;
  for (int64_t vertex = 0; vertex < network.vertices; ++vertex) {
    network.offsets[vertex] = edge;
    for (; edge < network.edges && list.ids[2 * edge] == network.ids[vertex]; ++edge) {
      network.targets[edge] = vertex_of(&network, list.ids[2 * edge + 1]);
    }
  }
  network.offsets[network.vertices] = edge;
  free(list.ids);
  return network;
}

int64_t find_vertex(const graph* network, const char* id) {
  int64_t number;
  const int64_t vertex = parse_id(id, &number) ? vertex_of(network, number) : -1;
  if (vertex < 0) fail(id, "is not the id of a vertex in the file");
  return vertex;
}

void free_graph(const graph* network) {
  free(network->ids);
  free(network->offsets);
  free(network->targets);
}
