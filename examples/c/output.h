/* How an example writes its one file: under a temporary name, so a failure keeps the old file. */
#ifndef GPUEMIT_EXAMPLES_OUTPUT_H
#define GPUEMIT_EXAMPLES_OUTPUT_H

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

static char final_name[PATH_MAX];
static char temporary_name[PATH_MAX + 32];

static inline void remove_temporary(void) { remove(temporary_name); }

/* `input` is the file that the program reads, or NULL. */
static inline FILE* create_output(const char* path, const char* input) {
  struct stat old;
  struct stat source;
  const int exists = stat(path, &old) == 0;
  if (exists && input != NULL && stat(input, &source) == 0 && source.st_dev == old.st_dev &&
      source.st_ino == old.st_ino) {
    fail(path, "is the input; name another file for the output");
  }
  /* A device or a pipe must not be replaced, and a link must go on leading to the file. */
  if (!exists || S_ISREG(old.st_mode)) {
    if (exists && access(path, W_OK) != 0) fail(path, strerror(errno));
    if (realpath(path, final_name) == NULL) snprintf(final_name, sizeof final_name, "%s", path);
    snprintf(temporary_name, sizeof temporary_name, "%s.%d.tmp", final_name, getpid());
  }
  FILE* file = *temporary_name ? fopen(temporary_name, "wbx") : fopen(path, "wb");
  if (file == NULL) fail(path, strerror(errno));
  atexit(remove_temporary);
  if (exists) chmod(temporary_name, old.st_mode & 0777);
  return file;
}

static inline void finish_output(FILE* file, const char* path) {
  if (ferror(file) || fclose(file) != 0) fail(path, strerror(errno));
  if (*temporary_name && rename(temporary_name, final_name) != 0) fail(path, strerror(errno));
}

#endif /* GPUEMIT_EXAMPLES_OUTPUT_H */
