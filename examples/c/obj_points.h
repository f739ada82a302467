/*
 * Reads the vertices of a Wavefront OBJ file: the lines "v x y z", where a weight or a colour may
 * follow. Other statements are skipped. A broken vertex stops the program with a message.
 */
#ifndef GPUEMIT_EXAMPLES_OBJ_POINTS_H
#define GPUEMIT_EXAMPLES_OBJ_POINTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  double (*points)[3]; /* The caller frees it. */
  int64_t length;
  int64_t capacity;
} cloud;

cloud read_obj_points(const char* path);
/* Whether all of `text` is one finite number. */
bool parse_real(const char* text, double* value);

#endif /* GPUEMIT_EXAMPLES_OBJ_POINTS_H */
