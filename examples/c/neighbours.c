/*
 * Lists the other vertices within a radius of each vertex of an OBJ file, in CSR form:
 *
 *   neighbours FILE RADIUS [OUTPUT]
 *
 * OUTPUT gets a line for each vertex, with its neighbours numbered from 1 as in the file.
 */
#include <math.h>

#include "kernels.h"
#include "obj_points.h"
#include "output.h"

/* A grid's cells are at least as wide as the radius, and their number has 21 bits for each axis. */
static const char kGrid[] =
    "int64_t cell_of(const double* point, const double* corner, double side) {\n"
    "  int64_t cell = 0;\n"
    "  for (int k = 0; k < 3; ++k) {\n"
    "    cell = (cell << 21) + 1 + (int64_t)((point[k] - corner[k]) / side);\n"
    "  }\n"
    "  return cell;\n"
    "}\n"
    "int64_t first_from(auto sorted, int64_t cell) {\n"
    "  int64_t low = 0;\n"
    "  for (int64_t high = sorted.size(); low < high;) {\n"
    "    const int64_t middle = (low + high) / 2;\n"
    "    if (sorted[middle][0] < cell) low = middle + 1; else high = middle;\n"
    "  }\n"
    "  return low;\n"
    "}\n";

static const char kPlace[] = "placed.emit(cell_of(points[i], corner[0], side), i);";

/* The 27 cells around a point are nine runs of the sorted list. */
static const char kSearch[] =
    "const int64_t cell = cell_of(points[i], corner[0], side);\n"
    "for (int64_t run = 0; run < 9; ++run) {\n"
    "  const int64_t middle = cell + ((run / 3 - 1) << 42) + ((run % 3 - 1) << 21);\n"
    "  for (int64_t at = first_from(sorted, middle - 1);\n"
    "       at < sorted.size() && sorted[at][0] <= middle + 1; ++at) {\n"
    "    const int64_t j = sorted[at][1];\n"
    "    double squared = 0;\n"
    "    for (int k = 0; k < 3; ++k) {\n"
    "      const double apart = points[j][k] - points[i][k];\n"
    "      squared += apart * apart;\n"
    "    }\n"
    "    if (j != i && squared <= radius * radius) neighbours.emit(j);\n"
    "  }\n"
    "}\n";

typedef struct {
  gpuemit_context context;
  gpuemit_buffer points;
  gpuemit_buffer corner;
  double side;
} grid;

static grid make_grid(gpuemit_context context, const cloud* all, double radius) {
  grid made = {context, empty_wide_buffer(context, GPUEMIT_FLOAT64, 3, all->length),
               empty_wide_buffer(context, GPUEMIT_FLOAT64, 3, 1), fmax(radius, 1e-150)};
  double corner[3] = {INFINITY, INFINITY, INFINITY};
  for (int k = 0; k < 3; ++k) {
    double most = -INFINITY;
    for (int64_t i = 0; i < all->length; ++i) {
      corner[k] = fmin(corner[k], all->points[i][k]);
      most = fmax(most, all->points[i][k]);
    }
    made.side = fmax(made.side, (most - corner[k]) / (1 << 20));
  }
  if (made.side > 1e140) fail("neighbours", "the distances are too large to be squared");
  made.side *= 1.000001; /* Or rounding could put two neighbours two cells apart. */
  check(gpuemit_buffer_write(made.points, 0, all->length, all->points));
  check(gpuemit_buffer_write(made.corner, 0, 1, corner));
  return made;
}

static gpuemit_kernel kernel_on(const grid* cells, const char* body) {
  gpuemit_kernel kernel = new_kernel(cells->context, kGrid, body);
  bind_input(kernel, "points", cells->points);
  bind_input(kernel, "corner", cells->corner);
  check(gpuemit_kernel_bind_scalar(kernel, "side", GPUEMIT_FLOAT64, &cells->side, sizeof(double)));
  return kernel;
}

static int compare_pairs(const void* left, const void* right) {
  const int64_t* a = left;
  const int64_t* b = right;
  const int k = a[0] == b[0];
  return (a[k] > b[k]) - (a[k] < b[k]);
}

/* Pairs of a cell and a vertex, in order. */
static gpuemit_buffer sort_by_cell(const grid* cells, int64_t vertices) {
  gpuemit_buffer placed = empty_wide_buffer(cells->context, GPUEMIT_INT64, 2, vertices);
  gpuemit_kernel place = kernel_on(cells, kPlace);
  check(gpuemit_kernel_bind_output(place, "placed", placed, 1, 0));
  check(gpuemit_kernel_run(place, vertices, 0, NULL));
  int64_t(*pairs)[2] = host_copy(placed, vertices, sizeof *pairs);
  qsort(pairs, vertices, sizeof *pairs, compare_pairs);
  check(gpuemit_buffer_write(placed, 0, vertices, pairs));
  free(pairs);
  return placed;
}

static void write_lists(FILE* file, int64_t vertices, const int64_t* offsets,
                        gpuemit_buffer neighbours) {
  int64_t* all = host_copy(neighbours, offsets[vertices], sizeof *all);
  for (int64_t i = 0; i < vertices; ++i) {
    fprintf(file, "%" PRId64 ":", i + 1);
    for (int64_t at = offsets[i]; at < offsets[i + 1]; ++at)
      fprintf(file, " %" PRId64, all[at] + 1);
    fputc('\n', file);
  }
  free(all);
}

static void print_counts(int64_t vertices, const int64_t* offsets) {
  int64_t least = vertices;
  int64_t most = 0;
  for (int64_t i = 0; i < vertices; ++i) {
    const int64_t count = offsets[i + 1] - offsets[i];
    if (count < least) least = count;
    if (count > most) most = count;
  }
  printf("vertices:   %" PRId64 "\n", vertices);
  printf("pairs:      %" PRId64 "\n", offsets[vertices] / 2);
  printf("neighbours: %" PRId64 " to %" PRId64 "\n", least, most);
}

int main(int argc, char** argv) {
  if (argc < 3 || argc > 4) fail("usage", "neighbours FILE RADIUS [OUTPUT]");
  double radius;
  if (!parse_real(argv[2], &radius) || radius < 0) fail(argv[2], "is not a radius such as 0.5");
  FILE* output = argc == 4 ? create_output(argv[3], argv[1]) : NULL;
  const cloud all = read_obj_points(argv[1]);
  const int64_t vertices = all.length;

  gpuemit_context context;
  const char* device;
  check(gpuemit_context_create("auto", &context));
  check(gpuemit_context_device(context, &device));
  const grid cells = make_grid(context, &all, radius);
  free(all.points);

  gpuemit_buffer neighbours = empty_buffer(context, GPUEMIT_INT64, 0);
  gpuemit_buffer offsets = empty_buffer(context, GPUEMIT_INT64, vertices + 1);
  gpuemit_kernel search = kernel_on(&cells, kSearch);
  bind_input(search, "sorted", sort_by_cell(&cells, vertices));
  check(gpuemit_kernel_bind_scalar(search, "radius", GPUEMIT_FLOAT64, &radius, sizeof radius));
  check(gpuemit_kernel_bind_output(search, "neighbours", neighbours, 0, 0));
  check(gpuemit_kernel_bind_offsets(search, "neighbours", 0, offsets));
  check(gpuemit_kernel_run(search, vertices, GPUEMIT_GROW, NULL));

  int64_t* starts = host_copy(offsets, vertices + 1, sizeof *starts);
  if (output != NULL) {
    write_lists(output, vertices, starts, neighbours);
    finish_output(output, argv[3]);
  }
  printf("device:     %s\n", device);
  print_counts(vertices, starts);
  free(starts);
  check(gpuemit_context_destroy(context));
  return EXIT_SUCCESS;
}
