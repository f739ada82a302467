/* How the examples read text: UTF-8 lines of words, where a mistake stops them with its place. */
#ifndef GPUEMIT_EXAMPLES_READER_H
#define GPUEMIT_EXAMPLES_READER_H

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <strings.h>

#include "check.h"

typedef struct {
  const char* path;
  FILE* file;
  int64_t line;
  char* text;
  size_t room;
  char** words; /* From the last split. */
  int64_t count;
} reader;

static inline reader open_reader(const char* path) {
  const reader in = {.path = path, .file = fopen(path, "rb")};
  if (in.file == NULL) fail(path, strerror(errno));
  return in;
}

static inline void refuse(const reader* in, const char* word, const char* cause) {
  fprintf(stderr, "%s:%" PRId64 ": \"%.40s\" %s\n", in->path, in->line, word, cause);
  exit(EXIT_FAILURE);
}

/* Gives the next line without its end. After the last, it closes the reader and gives NULL. */
static inline char* next_line(reader* in) {
  const ssize_t length = getline(&in->text, &in->room, in->file);
  if (length < 0) {
    if (!feof(in->file)) fail(in->path, strerror(errno));
    fclose(in->file);
    free(in->text);
    free(in->words);
    return NULL;
  }
  ++in->line;
  char* end = in->text + strcspn(in->text, "\r\n");
  const bool is_whole = end + strspn(end, "\r\n") == in->text + length;
  *end = '\0';
  if (!is_whole) refuse(in, in->text, "has a CR or a zero byte next; save it as UTF-8 with LF");
  return strncmp(in->text, "\xEF\xBB\xBF", 3) == 0 ? in->text + 3 : in->text;
}

/* Cuts text at each separator, or at runs of blanks if that is ' '. Words lose their quotes. */
static inline void split(reader* in, char* text, char separator) {
  const char separators[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
  in->words = reallocate(in->words, (strlen(text) + 1) * sizeof *in->words);
  in->count = 0;
  for (char* word; (word = strsep(&text, separators)) != NULL;) {
    if (separator == ' ' && *word == '\0') continue;
    word += strspn(word, " \t");
    char* end = strchr(word, '\0');
    while (end > word && strchr(" \t", end[-1]) != NULL) --end;
    const bool is_quoted = end - word > 1 && *word == '"' && end[-1] == '"';
    end[-is_quoted] = '\0';
    in->words[in->count++] = word + is_quoted;
  }
}

/* Whether a word, in either case, is one of those that spaces divide in `list`. */
static inline bool is_among(const char* word, const char* list) {
  for (size_t length; *list != '\0'; list += length + (list[length] == ' ')) {
    length = strcspn(list, " ");
    if (strncasecmp(word, list, length) == 0 && word[length] == '\0') return true;
  }
  return false;
}

/* Whether all of `text` is one finite number. */
static inline bool parse_real(const char* text, double* value) {
  char* end;
  *value = strtod(text, &end);
  return end != text && *end == '\0' && isfinite(*value);
}

/* The same for a whole number. A long double holds each one of 64 bits, which a double does not. */
static inline bool parse_integer(const char* text, int64_t* value) {
  char* end;
  const long double number = strtold(text, &end);
  *value = number >= -0x1p63L && number < 0x1p63L ? (int64_t)number : 0;
  return end != text && *end == '\0' && *value == number;
}

#endif /* GPUEMIT_EXAMPLES_READER_H */
