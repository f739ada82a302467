#include "obj_points.h"

#include <ctype.h>
#include <math.h>

#include "text_file.h"

static const char kBlanks[] = " \t\r\n";

bool parse_real(const char* text, double* value) {
  char* end;
  *value = strtod(text, &end);
  return end != text && *end == '\0' && isfinite(*value);
}

static double* add_point(cloud* all) {
  if (all->length == all->capacity) {
    all->capacity = 2 * all->capacity + 1024;
    all->points = realloc(all->points, all->capacity * sizeof *all->points);
    if (all->points == NULL) fail("realloc", strerror(errno));
  }
  return all->points[all->length++];
}

/* Such as "V" or "v,1,2,3", and not "vt". Skipping it would renumber all later vertices. */
static bool is_broken_vertex(const char* keyword) {
  keyword += *keyword == '"';
  return (*keyword == 'v' || *keyword == 'V') && !isalpha((unsigned char)keyword[1]);
}

static void read_statement(char* text, const char* path, int64_t line, void* all) {
  text[strcspn(text, "#")] = '\0';
  const char* keyword = strtok(text, kBlanks);
  if (keyword == NULL) return;
  if (strcmp(keyword, "v") != 0) {
    if (is_broken_vertex(keyword)) fail_at(path, line, keyword, "should be v, and then a space");
    return;
  }
  double* point = add_point(all);
  int count = 0;
  for (const char* word; (word = strtok(NULL, kBlanks)) != NULL; ++count) {
    double value;
    if (strcmp(word, "\\") == 0) fail_at(path, line, word, "continues a vertex; join its lines");
    if (!parse_real(word, &value)) fail_at(path, line, word, "is not a finite number such as -1.5");
    if (count < 3) point[count] = value;
  }
  if (count < 3) fail_at(path, line, keyword, "needs three coordinates");
}

cloud read_obj_points(const char* path) {
  cloud all = {NULL, 0, 0};
  read_lines(path, read_statement, &all);
  if (all.length == 0) fail(path, "has no vertices; each needs a line such as \"v 1 2 3\"");
  return all;
}
