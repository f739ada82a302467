// Keeps the large orders of a record batch, and groups them by month. It is a library, which
// orders.py calls for a Parquet file.
#include <gpuemit.h>
#include <stddef.h>

#include "check.h"

enum { kMonths = 12 };

// Replaces the batch in two Arrow structs. `starts` gets the first row of each month, and then the
// number of rows. Months count from 0. An order with no price is dropped.
void group_large_orders(void* schema, void* array, double least, int64_t starts[kMonths + 1]) {
  gpuemit_context context = NULL;
  gpuemit_table orders = NULL;
  gpuemit_table large = NULL;
  gpuemit_table grouped = NULL;
  gpuemit_buffer prices = NULL;
  gpuemit_buffer months = NULL;
  gpuemit_buffer offsets = NULL;
  gpuemit_condition keep = NULL;
  check(gpuemit_context_create("auto", &context));
  check(gpuemit_buffer_register(context, starts, GPUEMIT_INT64, 1, 0, kMonths + 1, 0, &offsets));

  check(gpuemit_table_import(context, schema, array, &orders));
  check(gpuemit_table_column(orders, "price", &prices, NULL, NULL));
  check(gpuemit_condition_compare_real(prices, GPUEMIT_GE, least, &keep));
  check(gpuemit_table_filter(orders, keep, &large));
  check(gpuemit_table_column(large, "month", &months, NULL, NULL));
  check(gpuemit_table_split(large, months, kMonths, offsets, &grouped));
  check(gpuemit_table_export(grouped, schema, array));
  check(gpuemit_context_destroy(context));
}
