/* Filters a column of strings in Arrow's layout: validity bits, n + 1 offsets, and the bytes. */
#include "buffers.h"
#include "check.h"
#include "gpuemit.h"

enum { kRows = 6 };
static const char kBytes[] = "OsloLimaNairobiKyotoAccra";
static const int32_t kOffsets[kRows + 1] = {0, 4, 8, 8, 15, 20, 25};
static const uint8_t kValidity[] = {0x3B}; /* Row 2 is null. */
static const float kDegrees[kRows] = {4.5F, 19, 31, 22.5F, 12, 28};

static void print_column(gpuemit_buffer validity, gpuemit_buffer offsets, gpuemit_buffer bytes) {
  int64_t rows;
  uint8_t is_valid = 0;
  int32_t at[kRows + 1];
  char text[sizeof kBytes];
  check(gpuemit_buffer_length(validity, &rows));
  check(gpuemit_buffer_read(validity, 0, rows, &is_valid));
  check(gpuemit_buffer_read(offsets, 0, rows + 1, at));
  check(gpuemit_buffer_read(bytes, 0, at[rows], text));
  for (int row = 0; row < rows; ++row) {
    if (is_valid >> row & 1) {
      printf("\"%.*s\"\n", at[row + 1] - at[row], text + at[row]);
    } else {
      puts("null");
    }
  }
}

int main(void) {
  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  gpuemit_buffer validity = buffer_of(context, GPUEMIT_BIT, kRows, kValidity);
  gpuemit_buffer offsets = buffer_of(context, GPUEMIT_INT32, kRows + 1, kOffsets);
  gpuemit_buffer bytes = buffer_of(context, GPUEMIT_UINT8, kOffsets[kRows], kBytes);
  gpuemit_buffer degrees = buffer_of(context, GPUEMIT_FLOAT32, kRows, kDegrees);
  gpuemit_condition is_warm;
  check(gpuemit_condition_compare_real(degrees, GPUEMIT_GT, 15, &is_warm));

  /* Two windows on the offsets are the rows' starts and ends, so they compact as columns do. */
  gpuemit_buffer rows[3] = {validity};
  check(gpuemit_buffer_slice(offsets, 0, kRows, &rows[1]));
  check(gpuemit_buffer_slice(offsets, 1, kRows, &rows[2]));
  gpuemit_buffer kept_validity = empty_buffer(context, GPUEMIT_BIT, kRows);
  gpuemit_buffer starts = empty_buffer(context, GPUEMIT_INT32, kRows);
  gpuemit_buffer ends = empty_buffer(context, GPUEMIT_INT32, kRows);
  const gpuemit_buffer kept_rows[3] = {kept_validity, starts, ends};
  check(gpuemit_compact_columns(3, rows, is_warm, kept_rows, 0, NULL));

  /* This finds the number of kept rows on the device, so there is no wait between the calls. */
  gpuemit_buffer kept_offsets = empty_buffer(context, GPUEMIT_INT32, kRows + 1);
  gpuemit_buffer kept_bytes = empty_buffer(context, GPUEMIT_UINT8, kOffsets[kRows]);
  check(gpuemit_gather_ranges(bytes, starts, ends, 0, kept_bytes, kept_offsets, 0, NULL));

  print_column(kept_validity, kept_offsets, kept_bytes);
  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  return EXIT_SUCCESS;
}
