/*
 * Meshes the zero surface of a generated volume by marching tetrahedra:
 *
 *   isosurface OUTPUT.obj [SAMPLES_FOR_EACH_AXIS]
 *
 * Triangles share their vertices, which they find through the offsets of the kernel that made them.
 */
#include <inttypes.h>

#include "kernels.h"
#include "output.h"

/*
 * Sample i is the lowest corner of a cube, whose corners are numbered by a bit for each axis. Each
 * of its six tetrahedra is a path from corner 0 to corner 7, so every edge leads from a sample in
 * one of seven directions.
 */
static const char kLattice[] =
    "int along(int i, int k, int n) { return i / (k == 0 ? 1 : k == 1 ? n : n * n) % n; }\n"
    "float place(float step, int n) { return 6 * step / (n - 1) - 3; }\n"
    "int moved(int i, int to, int n) { return i + to % 2 + n * (to / 2 % 2 + n * (to / 4)); }\n"
    "bool is_within(int i, int to, int n) {\n"
    "  for (int k = 0; k < 3; ++k) if (along(i, k, n) + (to >> k & 1) == n) return false;\n"
    "  return true;\n"
    "}\n"
    "bool crosses(auto volume, int i, int to, int n) {\n"
    "  return is_within(i, to, n) && (volume[i] < 0) != (volume[moved(i, to, n)] < 0);\n"
    "}\n";

/* Eight rounded corners joined along the edges of a cube: a closed surface of genus 5. */
static const char kVolume[] =
    "float sum = 11.8f;\n"
    "for (int k = 0; k < 3; ++k) {\n"
    "  const float x = place(along(i, k, n), n);\n"
    "  sum += x * x * (x * x - 5);\n"
    "}\n"
    "volume.emit(sum);\n";

static const char kVertices[] =
    "for (int to = 1; to < 8; ++to) {\n"
    "  if (!crosses(volume, i, to, n)) continue;\n"
    "  const float part = volume[i] / (volume[i] - volume[moved(i, to, n)]);\n"
    "  float vertex[3];\n"
    "  for (int k = 0; k < 3; ++k) vertex[k] = place(along(i, k, n) + part * (to >> k & 1), n);\n"
    "  vertices.emit(vertex);\n"
    "}\n";

static const char kTriangles[] =
    "if (!is_within(i, 7, n)) return;\n"
    "for (int t = 0; t < 6; ++t) {\n"
    "  const int first = 1 << t / 2, second = 1 << (t / 2 + 1 + t % 2) % 3;\n"
    "  const int path[4] = {0, first, first | second, 7};\n"
    "  // The inner corners go first. Each swap that this takes mirrors the tetrahedron.\n"
    "  int corners[4], inner = 0, swaps = t;\n"
    "  for (int k = 0; k < 4; ++k) {\n"
    "    int at = k;\n"
    "    if (volume[moved(i, path[k], n)] < 0) {\n"
    "      for (; at > inner; --at, ++swaps) corners[at] = corners[at - 1];\n"
    "      ++inner;\n"
    "    }\n"
    "    corners[at] = path[k];\n"
    "  }\n"
    "  const auto on = [&](int a, int b) {\n"
    "    const int from = moved(i, corners[a] & corners[b], n);\n"
    "    int vertex = first_vertex[from];\n"
    "    const int direction = corners[a] ^ corners[b];\n"
    "    for (int to = 1; to < direction; ++to) vertex += crosses(volume, from, to, n);\n"
    "    return vertex;\n"
    "  };\n"
    "  const auto face = [&](int a, int b, int c) {\n"
    "    if (swaps % 2 == 0) triangles.emit(a, b, c); else triangles.emit(a, c, b);\n"
    "  };\n"
    "  if (inner == 1) face(on(0, 1), on(0, 2), on(0, 3));\n"
    "  if (inner == 2) face(on(0, 2), on(0, 3), on(1, 3)), face(on(0, 2), on(1, 3), on(1, 2));\n"
    "  if (inner == 3) face(on(0, 3), on(1, 3), on(2, 3));\n"
    "}\n";

static gpuemit_kernel kernel_of(gpuemit_context context, const char* body, int32_t n) {
  gpuemit_kernel kernel = new_kernel(context, kLattice, body);
  check(gpuemit_kernel_bind_scalar(kernel, "n", GPUEMIT_INT32, &n, sizeof n));
  return kernel;
}

typedef struct {
  gpuemit_buffer vertices;
  gpuemit_buffer triangles;
  int64_t vertex_count;
  int64_t triangle_count;
} mesh;

static mesh march(gpuemit_context context, int32_t n) {
  const int64_t samples = (int64_t)n * n * n;
  gpuemit_buffer volume = empty_buffer(context, GPUEMIT_FLOAT32, samples);
  gpuemit_buffer first_vertex = empty_buffer(context, GPUEMIT_INT32, samples + 1);
  mesh made = {.vertices = empty_wide_buffer(context, GPUEMIT_FLOAT32, 3, 0),
               .triangles = empty_wide_buffer(context, GPUEMIT_INT32, 3, 0)};

  gpuemit_kernel sample = kernel_of(context, kVolume, n);
  check(gpuemit_kernel_bind_output(sample, "volume", volume, 1, 0));
  check(gpuemit_kernel_run(sample, samples, 0, NULL));

  /* An OBJ file counts its vertices from 1. */
  gpuemit_kernel cut = kernel_of(context, kVertices, n);
  bind_input(cut, "volume", volume);
  check(gpuemit_kernel_bind_output(cut, "vertices", made.vertices, 7, 0));
  check(gpuemit_kernel_bind_offsets(cut, "vertices", 1, first_vertex));
  check(gpuemit_kernel_run(cut, samples, GPUEMIT_GROW, &made.vertex_count));

  gpuemit_kernel join = kernel_of(context, kTriangles, n);
  bind_input(join, "volume", volume);
  bind_input(join, "first_vertex", first_vertex);
  check(gpuemit_kernel_bind_output(join, "triangles", made.triangles, 12, 0));
  check(gpuemit_kernel_run(join, samples, GPUEMIT_GROW, &made.triangle_count));
  return made;
}

static void write_obj(const char* path, const mesh* surface) {
  float(*v)[3] = host_copy(surface->vertices, surface->vertex_count, sizeof *v);
  int32_t(*f)[3] = host_copy(surface->triangles, surface->triangle_count, sizeof *f);
  FILE* file = create_output(path, NULL);
  for (int64_t k = 0; k < surface->vertex_count; ++k) {
    fprintf(file, "v %.9g %.9g %.9g\n", v[k][0], v[k][1], v[k][2]);
  }
  for (int64_t k = 0; k < surface->triangle_count; ++k) {
    fprintf(file, "f %" PRId32 " %" PRId32 " %" PRId32 "\n", f[k][0], f[k][1], f[k][2]);
  }
  finish_output(file, path);
  free(v);
  free(f);
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) fail("usage", "isosurface OUTPUT.obj [SAMPLES_FOR_EACH_AXIS]");
  const char* wanted = argc == 3 ? argv[2] : "96";
  char* end;
  const long n = strtol(wanted, &end, 10);
  if (*end != '\0' || n < 2 || n > 1024) fail(wanted, "is not a number of samples from 2 to 1024");

  gpuemit_context context;
  const char* device;
  check(gpuemit_context_create("auto", &context));
  check(gpuemit_context_device(context, &device));
  const mesh surface = march(context, (int32_t)n);
  write_obj(argv[1], &surface);
  printf("device:    %s\n", device);
  printf("vertices:  %" PRId64 "\n", surface.vertex_count);
  printf("triangles: %" PRId64 "\n", surface.triangle_count);
  check(gpuemit_context_destroy(context));
  return EXIT_SUCCESS;
}
