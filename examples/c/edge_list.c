#include "edge_list.h"

#include "reader.h"

typedef struct {
  int64_t (*edges)[2];
  int64_t length;
} edge_list;

/* What the lines down to the first edge say about the rest. */
typedef struct {
  char separator; /* 0 before the header or the first edge. */
  int64_t columns;
  int64_t ends[2];  /* The columns of the source and the target. */
  bool is_numbered; /* The first edge begins with a number, so every edge must. */
  bool is_matrix;
  bool is_symmetric;
  int64_t order; /* A matrix's rows; 0 before its size line. */
  int64_t entries_left;
} layout;

static char separator_of(const char* text) {
  const char* first = strpbrk(text, ",;\t");
  if (first == NULL || *first == '\t') return ' ';
  return *first;
}

static int64_t integer_at(const reader* in, int64_t column) {
  int64_t value;
  if (!parse_integer(in->words[column], &value)) {
    refuse(in, in->words[column], "is not a 64-bit integer");
  }
  return value;
}

/* Follows the words as a header, if just one names the source and just one the target. */
static bool read_header(const reader* in, layout* file) {
  static const char* const kNames[] = {"source src from FromNodeId", "target dst to ToNodeId"};
  int64_t ends[2] = {0, 0};
  for (int end = 0; end < 2; ++end) {
    int found = 0;
    for (int64_t column = 0; column < in->count; ++column) {
      if (!is_among(in->words[column], kNames[end])) continue;
      ends[end] = column;
      ++found;
    }
    if (found != 1) return false;
  }
  memcpy(file->ends, ends, sizeof ends);
  file->columns = in->count;
  return true;
}

/* A comment may be a Matrix Market banner, or a header as numpy.savetxt writes it. */
static void read_comment(reader* in, char* text, layout* file) {
  split(in, text, separator_of(text));
  if (in->count > 0 && strncasecmp(in->words[0], "MatrixMarket", strlen("MatrixMarket")) == 0) {
    if (file->separator != 0 || in->count != 5 || !is_among(in->words[2], "coordinate") ||
        !is_among(in->words[4], "general symmetric skew-symmetric hermitian")) {
      refuse(in, "MatrixMarket", "should come first, with \"matrix coordinate FIELD SYMMETRY\"");
    }
    file->is_matrix = true;
    file->is_symmetric = !is_among(in->words[4], "general");
  } else if (file->separator == 0 && !file->is_matrix) {
    read_header(in, file);
  }
}

/* Gives whether the first row is an edge, and not a header or a matrix's size. */
static bool read_first_row(const reader* in, layout* file) {
  double number;
  if (file->is_matrix) {
    if (in->count != 3 || integer_at(in, 0) != integer_at(in, 1)) {
      refuse(in, in->words[0], "should begin a square matrix's size: rows, columns and entries");
    }
    file->order = integer_at(in, 0);
    file->entries_left = integer_at(in, 2);
    return false;
  }
  if (read_header(in, file)) return false;
  /* A comment with another number of words was no header. */
  if (file->columns != in->count) *file = (layout){.separator = file->separator, .ends = {0, 1}};
  if (file->columns == 0 && !parse_real(in->words[0], &number)) {
    refuse(in, in->words[0],
           "begins neither an edge, nor a header that names \"source\" and \"target\" once each, "
           "nor a comment from \"# \"");
  }
  return true;
}

static void push(edge_list* list, int64_t source, int64_t target) {
  list->edges = with_room(list->edges, list->length, sizeof *list->edges);
  list->edges[list->length][0] = source;
  list->edges[list->length++][1] = target;
}

static void read_edge(const reader* in, layout* file, edge_list* list) {
  if (in->count < 2) refuse(in, in->words[0], "is alone; an edge needs two ids");
  if (file->columns == 0) file->columns = in->count;
  if (in->count != file->columns) {
    refuse(in, in->words[0], "begins more or fewer values than the header or the first edge has");
  }
  const int64_t source = integer_at(in, file->ends[0]);
  const int64_t target = integer_at(in, file->ends[1]);
  double number;
  const bool is_numbered = parse_real(in->words[0], &number);
  if (list->length == 0) file->is_numbered = is_numbered;
  if (file->is_numbered && !is_numbered) {
    refuse(in, in->words[0], "is not a number, as the first edge's value in this column is");
  }
  if (file->is_matrix && (file->entries_left-- <= 0 || source < 1 || source > file->order ||
                          target < 1 || target > file->order)) {
    refuse(in, in->words[0], "begins an entry beyond the matrix's size, or its number of entries");
  }
  push(list, source, target);
  if (file->is_symmetric && source != target) push(list, target, source);
}

static edge_list read_edges(const char* path) {
  edge_list list = {NULL, 0};
  layout file = {.ends = {0, 1}};
  reader in = open_reader(path);
  for (char* text; (text = next_line(&in)) != NULL;) {
    /* A word that only begins with # may stand where an id should, so it hides no line. */
    char* start = text + strspn(text, " \t");
    char* rest = start + strspn(start, "#%");
    if (*start == '%' || (*start == '#' && strchr(" \t", *rest) != NULL)) {
      read_comment(&in, rest + strspn(rest, " \t"), &file);
      continue;
    }
    rest[strcspn(rest, "#")] = '\0';
    if (start[strspn(start, " \t,;\"")] == '\0') continue;
    const bool is_first = file.separator == 0;
    if (is_first) file.separator = separator_of(start);
    split(&in, start, file.separator);
    if (!is_first || read_first_row(&in, &file)) read_edge(&in, &file, &list);
  }
  if (file.entries_left > 0) fail(path, "has fewer entries than its size line says");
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

static void number_vertices(const edge_list* list, graph* network) {
  int64_t* ids = allocate(list->length * sizeof *list->edges);
  memcpy(ids, list->edges, list->length * sizeof *list->edges);
  qsort(ids, 2 * list->length, sizeof *ids, compare_ids);
  network->ids = ids;
  network->vertices = 1;
  for (int64_t i = 1; i < 2 * list->length; ++i) {
    if (ids[i] != ids[network->vertices - 1]) ids[network->vertices++] = ids[i];
  }
}

graph read_graph(const char* path) {
  const edge_list list = read_edges(path);
  graph network = {.edges = list.length};
  number_vertices(&list, &network);

  qsort(list.edges, network.edges, sizeof *list.edges, compare_ids);
  network.offsets = allocate((network.vertices + 1) * sizeof *network.offsets);
  network.targets = allocate(network.edges * sizeof *network.targets);
  int64_t edge = 0;
  for (int64_t vertex = 0; vertex < network.vertices; ++vertex) {
    network.offsets[vertex] = edge;
    for (; edge < network.edges && list.edges[edge][0] == network.ids[vertex]; ++edge) {
      network.targets[edge] = vertex_of(&network, list.edges[edge][1]);
    }
  }
  network.offsets[network.vertices] = edge;
  free(list.edges);
  return network;
}

int64_t find_vertex(const graph* network, const char* id) {
  int64_t number;
  const int64_t vertex = parse_integer(id, &number) ? vertex_of(network, number) : -1;
  if (vertex < 0) fail(id, "is not the id of a vertex in the file");
  return vertex;
}

void free_graph(const graph* network) {
  free(network->ids);
  free(network->offsets);
  free(network->targets);
}
