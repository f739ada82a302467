#include "arrays.h"

#include <stddef.h>
#include <string.h>

enum { kMostIdle = 64, kMostLent = 4 };

/* Each job has a CPU context to itself, so no thread waits for another while it holds an array. */
static gpuemit_context idle[kMostIdle];

/* The first failure is kept, and later steps then do nothing. */
typedef struct {
  gpuemit_context context;
  gpuemit_status status;
  int lent;
  gpuemit_buffer buffers[kMostLent];
} Job;

#define STEP(job, call)                                    \
  do {                                                     \
    if ((job)->status == GPUEMIT_OK) (job)->status = call; \
  } while (0)

static gpuemit_context take_idle(int slot) {
  if (__atomic_load_n(&idle[slot], __ATOMIC_RELAXED) == NULL) return NULL;
  return __atomic_exchange_n(&idle[slot], NULL, __ATOMIC_ACQUIRE);
}

static Job begin(void) {
  Job job = {.status = GPUEMIT_OK};
  for (int slot = 0; slot < kMostIdle && job.context == NULL; ++slot) job.context = take_idle(slot);
  if (job.context == NULL) job.status = gpuemit_context_create("cpu", &job.context);
  return job;
}

/* Conditions end with their buffers. */
static int64_t end(Job* job, int64_t count) {
  for (int i = 0; i < job->lent; ++i) gpuemit_buffer_destroy(job->buffers[i]);
  for (int slot = 0; slot < kMostIdle && job->context != NULL; ++slot) {
    job->context = __atomic_exchange_n(&idle[slot], job->context, __ATOMIC_ACQ_REL);
  }
  if (job->context != NULL) gpuemit_context_destroy(job->context);
  return job->status == GPUEMIT_OK ? count : -(int64_t)job->status;
}

/* The JVM unloads this library with its class loader, and libgpuemit stays. */
__attribute__((destructor)) static void end_idle(void) {
  for (int slot = 0; slot < kMostIdle; ++slot) gpuemit_context_destroy(take_idle(slot));
}

/* A null array stays null, which the library refuses unless it is empty. */
static gpuemit_buffer lend(Job* job, const void* array, int64_t byte_offset, gpuemit_type type,
                           int64_t width, int64_t length) {
  char* data = array == NULL ? NULL : (char*)array + byte_offset;
  gpuemit_buffer buffer = NULL;
  STEP(job, gpuemit_buffer_register(job->context, data, type, width, length, length, 0, &buffer));
  job->buffers[job->lent++] = buffer;
  return buffer;
}

static gpuemit_buffer lend_items(Job* job, const void* array, int64_t item_bytes, int64_t first,
                                 int64_t length) {
  return lend(job, array, first * item_bytes, GPUEMIT_UINT8, item_bytes, length);
}

static gpuemit_buffer lend_ints(Job* job, const void* array, int64_t first, int64_t length) {
  return lend(job, array, first * (int64_t)sizeof(int32_t), GPUEMIT_INT32, 1, length);
}

static gpuemit_buffer lend_bits(Job* job, const void* array, int64_t first, int64_t length) {
  return lend(job, array, first / 8, GPUEMIT_BIT, 1, length);
}

static gpuemit_condition marked(Job* job, const void* bits, int64_t first, int64_t rows) {
  gpuemit_buffer mask = lend_bits(job, bits, first, rows);
  gpuemit_condition made = NULL;
  STEP(job, gpuemit_condition_nonzero(mask, &made));
  return made;
}

static gpuemit_condition compared(Job* job, gpuemit_buffer column, gpuemit_comparison test,
                                  gpuemit_type value_type, int64_t value) {
  gpuemit_condition made = NULL;
  if (value_type == GPUEMIT_FLOAT64) {
    double real = 0;
    memcpy(&real, &value, sizeof real);
    STEP(job, gpuemit_condition_compare_real(column, test, real, &made));
  } else if (value_type == GPUEMIT_UINT64) {
    STEP(job, gpuemit_condition_compare_uint(column, test, (uint64_t)value, &made));
  } else {
    STEP(job, gpuemit_condition_compare_int(column, test, value, &made));
  }
  return made;
}

static gpuemit_condition passing(Job* job, gpuemit_buffer column, gpuemit_type value_type,
                                 int32_t test, int64_t value, int32_t second_test,
                                 int64_t second_value) {
  gpuemit_condition keep = compared(job, column, (gpuemit_comparison)test, value_type, value);
  if (second_test == 0) return keep;
  gpuemit_condition second =
      compared(job, column, (gpuemit_comparison)second_test, value_type, second_value);
  STEP(job, gpuemit_condition_and(keep, second, &keep));
  return keep;
}

int64_t arrays_mark(arrays_input column, gpuemit_type type, int64_t item_bytes, int64_t first,
                    int64_t rows, gpuemit_type value_type, int32_t test, int64_t value,
                    int32_t second_test, int64_t second_value, arrays_output bits) {
  Job job = begin();
  gpuemit_buffer input = lend(&job, column, first * item_bytes, type, 1, rows);
  gpuemit_condition keep = passing(&job, input, value_type, test, value, second_test, second_value);
  gpuemit_buffer output = lend_bits(&job, bits, first, rows);
  STEP(&job, gpuemit_mask(keep, output));
  return end(&job, rows);
}

int64_t arrays_select(arrays_input items, gpuemit_type type, int64_t item_bytes, int64_t first,
                      int64_t rows, gpuemit_type value_type, int32_t test, int64_t value,
                      int32_t second_test, int64_t second_value, arrays_output into, int64_t done) {
  Job job = begin();
  gpuemit_buffer input = lend(&job, items, first * item_bytes, type, 1, rows);
  gpuemit_condition keep = passing(&job, input, value_type, test, value, second_test, second_value);
  gpuemit_buffer output = lend(&job, into, done * item_bytes, type, 1, rows);
  int64_t count = 0;
  STEP(&job, gpuemit_compact(input, keep, output, 0, &count));
  return end(&job, count);
}

int64_t arrays_filter(arrays_input items, int64_t item_bytes, arrays_input bits, int64_t first,
                      int64_t rows, arrays_output into, int64_t done, int64_t room) {
  Job job = begin();
  gpuemit_condition keep = marked(&job, bits, first, rows);
  gpuemit_buffer input = lend_items(&job, items, item_bytes, first, rows);
  gpuemit_buffer output = lend_items(&job, into, item_bytes, done, room);
  int64_t count = 0;
  STEP(&job, gpuemit_compact(input, keep, output, 0, &count));
  return end(&job, count);
}

int64_t arrays_indices(arrays_input bits, int64_t first, int64_t rows, arrays_output into,
                       int64_t done, int64_t room) {
  Job job = begin();
  gpuemit_condition keep = marked(&job, bits, first, rows);
  gpuemit_buffer output = lend_ints(&job, into, done, room);
  int64_t count = 0;
  STEP(&job, gpuemit_indices(keep, first, output, 0, &count));
  return end(&job, count);
}

int64_t arrays_take(arrays_input items, int64_t item_bytes, int64_t length, arrays_input indices,
                    int64_t first, int64_t rows, arrays_output into) {
  Job job = begin();
  gpuemit_buffer input = lend_items(&job, items, item_bytes, 0, length);
  gpuemit_buffer list = lend_ints(&job, indices, first, rows);
  gpuemit_buffer output = lend_items(&job, into, item_bytes, first, rows);
  int64_t count = 0;
  STEP(&job, gpuemit_gather_columns(1, &input, list, 0, &output, 0, &count));
  return end(&job, count);
}

int64_t arrays_repeat(arrays_input items, int64_t item_bytes, int64_t first, int64_t rows,
                      arrays_input counts, int64_t first_count, arrays_output into, int64_t done,
                      int64_t room) {
  Job job = begin();
  gpuemit_buffer input = lend_items(&job, items, item_bytes, first, rows);
  gpuemit_buffer times = lend_ints(&job, counts, first_count, rows);
  gpuemit_buffer output = lend_items(&job, into, item_bytes, done, room);
  int64_t count = 0;
  STEP(&job, gpuemit_repeat(input, times, output, 0, &count));
  return end(&job, count);
}

int64_t arrays_split(arrays_input items, int64_t item_bytes, arrays_input keys, int64_t first,
                     int64_t rows, int64_t parts, arrays_output into, arrays_output offsets) {
  Job job = begin();
  gpuemit_buffer input = lend_items(&job, items, item_bytes, first, rows);
  gpuemit_buffer list = lend_ints(&job, keys, first, rows);
  gpuemit_buffer output = lend_items(&job, into, item_bytes, 0, rows);
  gpuemit_buffer starts = lend_ints(&job, offsets, 0, parts + 1);
  int64_t count = 0;
  STEP(&job, gpuemit_split(1, &input, list, 0, parts, &output, starts, NULL, 0, &count));
  return end(&job, count);
}
