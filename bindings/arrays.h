/* The native half of the one-call functions of Java and C#, which SWIG wraps with gpuemit.h.
 *
 * Each function lends some rows of the caller's arrays to the library for one operation. Crossing
 * from a managed language for each registration would cost more than a short job does, and Java
 * can hold an array still only during one native call.
 *
 * A function returns how many items it produced, or a negated gpuemit_status. `first` and `rows`
 * select the input's rows. The output starts at item `done`, and has room for `room` more. */
#ifndef GPUEMIT_BINDINGS_ARRAYS_H
#define GPUEMIT_BINDINGS_ARRAYS_H

#include "gpuemit.h"

/* Arrays that the garbage collector does not move during the call. */
typedef const void* arrays_input;
typedef void* arrays_output;

/* Sets a bit for each row that passes `test`, and `second_test` unless that is 0. The values are
 * the bits of an INT64, a UINT64 or a FLOAT64. `first` is a multiple of 8. */
int64_t arrays_mark(arrays_input column, gpuemit_type type, int64_t item_bytes, int64_t first,
                    int64_t rows, gpuemit_type value_type, int32_t test, int64_t value,
                    int32_t second_test, int64_t second_value, arrays_output bits);

/* Copies the rows that pass such tests, and reads them once. There must be room for all. */
int64_t arrays_select(arrays_input items, gpuemit_type type, int64_t item_bytes, int64_t first,
                      int64_t rows, gpuemit_type value_type, int32_t test, int64_t value,
                      int32_t second_test, int64_t second_value, arrays_output into, int64_t done);

/* Copies the marked rows. */
int64_t arrays_filter(arrays_input items, int64_t item_bytes, arrays_input bits, int64_t first,
                      int64_t rows, arrays_output into, int64_t done, int64_t room);

/* Lists the marked rows, as INT32. */
int64_t arrays_indices(arrays_input bits, int64_t first, int64_t rows, arrays_output into,
                       int64_t done, int64_t room);

/* Sets into[i] to items[indices[i]] for each row i. */
int64_t arrays_take(arrays_input items, int64_t item_bytes, int64_t length, arrays_input indices,
                    int64_t first, int64_t rows, arrays_output into);

/* Repeats each row by its count. The first row's count is counts[first_count]. */
int64_t arrays_repeat(arrays_input items, int64_t item_bytes, int64_t first, int64_t rows,
                      arrays_input counts, int64_t first_count, arrays_output into, int64_t done,
                      int64_t room);

/* Groups the rows by key at the start of `into`, and gives the parts + 1 offsets. */
int64_t arrays_split(arrays_input items, int64_t item_bytes, arrays_input keys, int64_t first,
                     int64_t rows, int64_t parts, arrays_output into, arrays_output offsets);

#endif
