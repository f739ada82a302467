/* The code of docs/tasks.md. Each function is one task on a small input. */
#include "buffers.h"
#include "check.h"
#include "gpuemit.h"

enum { kMostItems = 16 };

#define INTEGERS(...)                                                                   \
  buffer_of(context, GPUEMIT_INT32, sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t), \
            (int32_t[]){__VA_ARGS__})
#define EMPTY() empty_buffer(context, GPUEMIT_INT32, kMostItems)

static void show(const char* name, gpuemit_buffer buffer) {
  int32_t items[kMostItems];
  int64_t length;
  check(gpuemit_buffer_length(buffer, &length));
  check(gpuemit_buffer_read(buffer, 0, length, items));
  printf("%s:", name);
  for (int64_t i = 0; i < length; ++i) printf(" %d", items[i]);
  printf("\n");
}

static void filter_rows(gpuemit_context context) {
  gpuemit_buffer ages = INTEGERS(12, 34, 71, 18, 65);
  gpuemit_condition adult;
  gpuemit_condition not_retired;
  gpuemit_condition working_age;
  check(gpuemit_condition_compare_int(ages, GPUEMIT_GE, 18, &adult));
  check(gpuemit_condition_compare_int(ages, GPUEMIT_LT, 67, &not_retired));
  check(gpuemit_condition_and(adult, not_retired, &working_age));

  gpuemit_buffer kept = EMPTY();
  gpuemit_buffer places = EMPTY();
  check(gpuemit_compact(ages, working_age, kept, 0, NULL));
  check(gpuemit_indices(working_age, 0, places, 0, NULL));
  show("kept", kept);
  show("places", places);
}

static void expand_counts(gpuemit_context context) {
  gpuemit_buffer counts = INTEGERS(2, 0, 3, 1);
  gpuemit_buffer owners = EMPTY();
  gpuemit_buffer ranks = EMPTY();
  check(gpuemit_expand(counts, 0, owners, ranks, 0, NULL));
  show("owners", owners);
  show("ranks", ranks);
}

static void compute_results(gpuemit_context context) {
  gpuemit_buffer starts = INTEGERS(10, 20, 30);
  gpuemit_buffer ends = INTEGERS(13, 20, 32);
  gpuemit_buffer numbers = EMPTY();
  gpuemit_kernel kernel;
  check(gpuemit_kernel_create(context, NULL, "numbers.emit(starts[i] + k);", &kernel));
  check(gpuemit_kernel_set_count(kernel, "ends[i] - starts[i]"));
  check(gpuemit_kernel_bind_array(kernel, "starts", starts, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_array(kernel, "ends", ends, GPUEMIT_READ_ONLY));
  check(gpuemit_kernel_bind_output(kernel, "numbers", numbers, 1, 0));
  check(gpuemit_kernel_run_over(kernel, starts, GPUEMIT_GROW, NULL));
  show("numbers", numbers);
}

static void append_rare_results(gpuemit_context context) {
  gpuemit_buffer alarms = EMPTY();
  const gpuemit_buffer batches[] = {INTEGERS(3, 970, 5, 1), INTEGERS(2, 8, 4), INTEGERS(915, 6)};
  for (int b = 0; b < 3; ++b) {
    gpuemit_condition is_high;
    check(gpuemit_condition_compare_int(batches[b], GPUEMIT_GT, 900, &is_high));
    check(gpuemit_compact(batches[b], is_high, alarms, GPUEMIT_APPEND, NULL));
  }
  show("alarms", alarms);
}

static void group_rows(gpuemit_context context) {
  gpuemit_buffer particles = INTEGERS(50, 51, 52, 53, 54);
  gpuemit_buffer cells = INTEGERS(1, 0, -1, 1, 0);
  gpuemit_buffer grouped = EMPTY();
  gpuemit_buffer offsets = EMPTY();
  const int32_t flags = GPUEMIT_DROP_OUTSIDE;
  check(gpuemit_split(1, &particles, cells, 0, 2, &grouped, offsets, NULL, flags, NULL));
  show("grouped", grouped);
  show("offsets", offsets);
}

static void write_where(gpuemit_context context) {
  gpuemit_buffer depths = INTEGERS(4, -2, 7, -9);
  gpuemit_condition is_negative;
  check(gpuemit_condition_compare_int(depths, GPUEMIT_LT, 0, &is_negative));
  const int32_t zero = 0;
  check(gpuemit_fill_where(is_negative, &zero, NULL, sizeof zero, depths));
  show("depths", depths);
}

static void move_and_shift(gpuemit_context context) {
  gpuemit_buffer items = INTEGERS(1, 2, 3, 4, 5);
  gpuemit_buffer moved = EMPTY();
  check(gpuemit_shift(items, 2, NULL, 0, moved));
  show("shifted", moved);
  check(gpuemit_rotate(items, -1, moved));
  show("rotated", moved);
  check(gpuemit_gather(items, INTEGERS(4, 0, 0), 0, moved));
  show("gathered", moved);
}

static void coalesce_bytes(gpuemit_context context) {
  gpuemit_buffer text = buffer_of(context, GPUEMIT_UINT8, 9, "c-o-a-l-s");
  gpuemit_condition is_letter;
  int64_t length;
  char letters[9];
  check(gpuemit_condition_compare_int(text, GPUEMIT_NE, '-', &is_letter));
  check(gpuemit_compact(text, is_letter, text, 0, &length));
  check(gpuemit_buffer_read(text, 0, length, letters));
  printf("%.*s\n", (int)length, letters);
}

int main(void) {
  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  filter_rows(context);
  expand_counts(context);
  compute_results(context);
  append_rare_results(context);
  group_rows(context);
  write_where(context);
  move_and_shift(context);
  coalesce_bytes(context);
  check(gpuemit_context_destroy(context));
  return EXIT_SUCCESS;
}
