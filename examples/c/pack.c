/*
 * Runs a routine on the few cells that need it, as a dense array. In Fortran:
 *
 *   wet = PACK(humidity, humidity > 100)
 *   call condense(wet)
 *   rain = UNPACK(wet, humidity > 100, 0.0)
 */
#include "buffers.h"
#include "check.h"
#include "gpuemit.h"

enum { kCells = 8, kSaturated = 100 };
static const double kHumidity[kCells] = {40, 104, 99, 100, 112, 75, 101, 8};

/* Turns each humidity into the rain that it gives. It needs no mask and no branch. */
static void condense(double* cells, int64_t length) {
  for (int64_t i = 0; i < length; ++i) cells[i] = (cells[i] - kSaturated) / 4;
}

int main(void) {
  gpuemit_context context;
  gpuemit_condition is_wet;
  check(gpuemit_context_create("auto", &context));
  gpuemit_buffer humidity = buffer_of(context, GPUEMIT_FLOAT64, kCells, kHumidity);
  check(gpuemit_condition_compare_int(humidity, GPUEMIT_GT, kSaturated, &is_wet));

  /* A registered buffer is the array itself, so the routine works on what the calls see. */
  double wet_cells[kCells];
  gpuemit_buffer wet;
  int64_t count;
  check(gpuemit_buffer_register(context, wet_cells, GPUEMIT_FLOAT64, 1, 0, kCells, 0, &wet));
  check(gpuemit_compact(humidity, is_wet, wet, 0, &count));

  condense(wet_cells, count);

  const double dry = 0;
  gpuemit_buffer rain = empty_buffer(context, GPUEMIT_FLOAT64, kCells);
  check(gpuemit_fill(&dry, sizeof dry, kCells, rain));
  check(gpuemit_unpack(wet, is_wet, rain));

  double rain_cells[kCells];
  check(gpuemit_buffer_read(rain, 0, kCells, rain_cells));
  printf("rain:");
  for (int i = 0; i < kCells; ++i) printf(" %g", rain_cells[i]);
  printf("\n");
  check(gpuemit_context_destroy(context)); /* And everything made from it. */
  return EXIT_SUCCESS;
}
