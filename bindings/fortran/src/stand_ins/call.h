/* One call of a stand-in: its checks, its temporary arrays, and the buffers that it lends the
 * library. The first failure is kept, and later steps then do nothing. */
#ifndef GPUEMIT_FORTRAN_CALL_H
#define GPUEMIT_FORTRAN_CALL_H

#include "copy.h"

/* Mirrored in gpuemit_stand_ins.f90. */
struct gpuemit_fortran_outcome {
  gpuemit_status status;
  char message[500];
};

/* What a function for one type knows of an argument, and gfortran's descriptor may not: that gives
 * wrong lengths for scalar text, and no kind for any text. Mirrored likewise. */
struct gpuemit_fortran_typing {
  int64_t bits;
  int kind;
};

enum { kMostHeld = 12 };

typedef struct {
  const char* name;
  struct gpuemit_fortran_outcome* outcome;
  const gpuemit_context* context; /* Null if the caller gave none. */
  bool on_gpu;
  int blocks_held, buffers_held;
  void* blocks[kMostHeld];
  gpuemit_buffer buffers[kMostHeld];
} Call;

/* These have a prefix for the linker, as they go into users' programs. */
#define PREFIXED(name) __asm__("gpuemit_fortran_" #name)

Call begin_call(const char* name, const gpuemit_context* context,
                struct gpuemit_fortran_outcome* outcome) PREFIXED(begin_call);
void end_call(Call* call) PREFIXED(end_call);

static inline bool failed(const Call* call) { return call->outcome->status != GPUEMIT_OK; }

__attribute__((format(printf, 3, 4))) void fail(Call* call, gpuemit_status status,
                                                const char* format, ...) PREFIXED(fail);
/* Takes the status of a call of the library. */
void check(Call* call, gpuemit_status status) PREFIXED(check);

/* Memory that lasts until the call ends; null after a failure. */
void* scratch(Call* call, int64_t count, int64_t size) PREFIXED(scratch);

/* Refuses an array that is neither a scalar nor of a shape. */
void shaped(Call* call, const char* name, const Array* array, const Array* shape) PREFIXED(shaped);

/* Refuses elements of another type than the model's. With `typing`, the compiler has checked that,
 * and text is cut or padded to the model's length. */
Array items_like(Call* call, const char* name, const CFI_cdesc_t* described,
                 const CFI_cdesc_t* model, const struct gpuemit_fortran_typing* typing)
    PREFIXED(items_like);

/* One element of blanks for text, and of zero bytes for any other type. */
Array padding(Call* call, const CFI_cdesc_t* model, const struct gpuemit_fortran_typing* typing)
    PREFIXED(padding);

/* Replaces an array with a contiguous copy. */
void aside(Call* call, Array* array) PREFIXED(aside);

/* Contiguous memory in which to make an output: its own if it can be, else a temporary array. That
 * starts as a copy if `keep` is true, and goes back with unstage(). */
Array staged(Call* call, const Array* output, bool keep) PREFIXED(staged);

static inline void unstage(const Call* call, const Array* output, const Array* stage) {
  if (!failed(call) && stage->data != output->data) copy_array(output, stage);
}

/* Makes an input contiguous, and safe from writes to the output, which may be null. */
static inline void settle(Call* call, Array* input, const Array* output) {
  if (!is_contiguous(input) || (output != NULL && overlap(input, output))) aside(call, input);
}

/* A short job takes less time in a plain loop than lending its arrays does. */
static inline bool suits_library(const Call* call, const Array* items, int64_t least_elements) {
  const int64_t most_item_bytes = (int64_t)1 << 30;
  return items->size > 0 && items->size <= most_item_bytes &&
         elements_of(items) >= (call->on_gpu ? 1 : least_elements);
}

/* Registers a contiguous array until the call ends: as records, if `type` is UINT8. */
gpuemit_buffer lend(Call* call, const Array* array, gpuemit_type type, int32_t flags)
    PREFIXED(lend);

static inline gpuemit_buffer lend_input(Call* call, const Array* array) {
  return lend(call, array, GPUEMIT_UINT8, GPUEMIT_READ_ONLY);
}

static inline gpuemit_buffer lend_output(Call* call, const Array* array) {
  return lend(call, array, GPUEMIT_UINT8, 0);
}

/* Refuses a `dim` that the array lacks, and gives its index from 0. */
static inline int axis_of(Call* call, int64_t dim, const Array* array) {
  if (dim >= 1 && dim <= array->rank) return (int)dim - 1;
  fail(call, GPUEMIT_INVALID_ARGUMENT, "dim: is %lld, and the rank is %d", (long long)dim,
       array->rank);
  return 0;
}

#endif
