/*
 * Indexes the lines of a file and turns each CRLF into LF:  lines FILE [OUTPUT]
 *
 * The file passes through one chunk of memory, so only the index grows: 8 bytes a line.
 */
#include <inttypes.h>

#include "check.h"
#include "gpuemit.h"
#include "output.h"

enum { kChunkBytes = 16 << 20 };

/* The next byte, which stays unread; or 0 at the end. */
static uint8_t peek(FILE* file) {
  const int byte = ungetc(getc(file), file);
  return byte == EOF ? 0 : (uint8_t)byte;
}

static gpuemit_condition byte_is(gpuemit_buffer bytes, char byte) {
  gpuemit_condition condition;
  check(gpuemit_condition_compare_int(bytes, GPUEMIT_EQ, byte, &condition));
  return condition;
}

static void print_report(gpuemit_context context, gpuemit_buffer line_ends, int64_t bytes,
                         int64_t stripped_bytes) {
  const char* device;
  int64_t line_feeds;
  int64_t last_end = -1;
  check(gpuemit_context_device(context, &device));
  check(gpuemit_buffer_length(line_ends, &line_feeds));
  if (line_feeds > 0) check(gpuemit_buffer_read(line_ends, line_feeds - 1, 1, &last_end));
  const int64_t unended_lines = last_end < bytes - 1 ? 1 : 0;

  printf("device:            %s\n", device);
  printf("bytes:             %" PRId64 "\n", bytes);
  printf("line feeds:        %" PRId64 "\n", line_feeds);
  printf("lines:             %" PRId64 "\n", line_feeds + unended_lines);
  printf("bytes without CRs: %" PRId64 "\n", stripped_bytes);
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) fail("usage", "lines FILE [OUTPUT]");
  const char* input_path = argv[1];
  const char* output_path = argc == 3 ? argv[2] : NULL;
  FILE* input = fopen(input_path, "rb");
  if (input == NULL) fail(input_path, strerror(errno));
  FILE* output = output_path == NULL ? NULL : create_output(output_path, input_path);

  gpuemit_context context;
  gpuemit_buffer text;
  gpuemit_buffer following; /* For each byte of the text, the one after it. */
  gpuemit_buffer line_ends;
  gpuemit_condition starts_crlf;
  gpuemit_condition is_kept;
  check(gpuemit_context_create("auto", &context));
  check(gpuemit_buffer_create(context, GPUEMIT_UINT8, 1, kChunkBytes, &text));
  check(gpuemit_buffer_create(context, GPUEMIT_UINT8, 1, kChunkBytes, &following));
  check(gpuemit_buffer_create(context, GPUEMIT_INT64, 1, 0, &line_ends));
  gpuemit_condition is_line_feed = byte_is(text, '\n');
  gpuemit_condition is_return = byte_is(text, '\r');
  check(gpuemit_condition_and(is_return, byte_is(following, '\n'), &starts_crlf));
  check(gpuemit_condition_not(starts_crlf, &is_kept));

  char* chunk = allocate(kChunkBytes);
  int64_t bytes = 0;
  int64_t stripped_bytes = 0;
  int64_t lone_returns = 0;
  while (!feof(input)) {
    const int64_t length = (int64_t)fread(chunk, 1, kChunkBytes, input);
    const uint8_t next = peek(input);
    if (ferror(input)) fail(input_path, strerror(errno));
    check(gpuemit_buffer_set_length(text, 0));
    check(gpuemit_buffer_write(text, 0, length, chunk));
    check(gpuemit_shift(text, 1, &next, sizeof next, following));

    int64_t kept;
    int64_t returns;
    check(gpuemit_indices(is_line_feed, bytes, line_ends, GPUEMIT_APPEND | GPUEMIT_GROW, NULL));
    check(gpuemit_compact(text, is_kept, text, 0, &kept)); /* In place. */
    check(gpuemit_count(is_return, &returns));
    lone_returns += returns;
    bytes += length;
    stripped_bytes += kept;

    if (output == NULL) continue;
    check(gpuemit_buffer_read(text, 0, kept, chunk));
    if (fwrite(chunk, 1, kept, output) != (size_t)kept) fail(output_path, strerror(errno));
  }
  if (output != NULL) finish_output(output, output_path);
  fclose(input);
  free(chunk);

  if (lone_returns > 0) {
    fprintf(stderr, "%s: kept %" PRId64 " CRs with no LF after them, which end no line\n",
            input_path, lone_returns);
  }
  print_report(context, line_ends, bytes, stripped_bytes);
  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  return EXIT_SUCCESS;
}
