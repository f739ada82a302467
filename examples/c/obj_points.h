/* Reads the vertices of a Wavefront OBJ file: "v x y z", where a weight or a colour may follow. */
#ifndef GPUEMIT_EXAMPLES_OBJ_POINTS_H
#define GPUEMIT_EXAMPLES_OBJ_POINTS_H

#include "reader.h"

static const char kOtherStatements[] =
    "vt vn vp f l p o g s mg usemtl mtllib usemap maplib"
    " cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con";

typedef struct {
  double (*points)[3]; /* The caller frees it. */
  int64_t length;
} cloud;

static inline cloud read_obj_points(const char* path) {
  cloud all = {NULL, 0};
  reader in = open_reader(path);
  for (char* text; (text = next_line(&in)) != NULL;) {
    split(&in, strsep(&text, "#"), ' ');
    if (in.count == 0 || is_among(in.words[0], kOtherStatements)) continue;
    if (strcmp(in.words[0], "v") != 0) {
      refuse(&in, in.words[0], "is an unknown statement; a vertex should be v, and then a space");
    }
    all.points = with_room(all.points, all.length, sizeof *all.points);
    for (int64_t k = 1; k < in.count; ++k) {
      double value;
      if (!parse_real(in.words[k], &value)) {
        refuse(&in, in.words[k], "is not a finite number such as -1.5");
      }
      if (k <= 3) all.points[all.length][k - 1] = value;
    }
    if (in.count <= 3) refuse(&in, "v", "needs three coordinates");
    ++all.length;
  }
  if (all.length == 0) fail(path, "has no vertices; each needs a line such as \"v 1 2 3\"");
  return all;
}

#endif /* GPUEMIT_EXAMPLES_OBJ_POINTS_H */
