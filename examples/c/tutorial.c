/* The program of docs/tutorial.md: filters some orders, makes their parcels, and routes those. */
#include <stdio.h>
#include <stdlib.h>

#include "gpuemit.h"

static void check(gpuemit_status status) {
  if (status == GPUEMIT_OK) return;
  fprintf(stderr, "%s\n", gpuemit_last_error());
  exit(EXIT_FAILURE);
}

static gpuemit_buffer integers(gpuemit_context context, int64_t length, const int32_t* items) {
  gpuemit_buffer buffer;
  check(gpuemit_buffer_create(context, GPUEMIT_INT32, 1, length, &buffer));
  check(gpuemit_buffer_write(buffer, 0, length, items));
  return buffer;
}

static void show(const char* name, gpuemit_buffer buffer) {
  int64_t length;
  check(gpuemit_buffer_length(buffer, &length));
  printf("%s:", name);
  for (int64_t i = 0; i < length; ++i) {
    int32_t item;
    check(gpuemit_buffer_read(buffer, i, 1, &item));
    printf(" %d", item);
  }
  printf("\n");
}

int main(void) {
  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  gpuemit_buffer orders = integers(context, 5, (int32_t[]){101, 102, 103, 104, 105});
  gpuemit_buffer paid = integers(context, 5, (int32_t[]){1, 0, 1, 1, 1});
  gpuemit_buffer parcels = integers(context, 5, (int32_t[]){2, 4, 0, 3, 1});
  gpuemit_buffer depots = integers(context, 5, (int32_t[]){2, 0, 1, 0, 2});

  gpuemit_condition is_paid;
  check(gpuemit_condition_nonzero(paid, &is_paid));
  const gpuemit_buffer columns[] = {orders, parcels, depots};
  check(gpuemit_compact_columns(3, columns, is_paid, columns, 0, NULL));
  show("paid orders", orders);
  show("their parcels", parcels);

  gpuemit_buffer labels = integers(context, 0, NULL);
  gpuemit_buffer routes = integers(context, 0, NULL);
  check(gpuemit_repeat(orders, parcels, labels, GPUEMIT_GROW, NULL));
  check(gpuemit_repeat(depots, parcels, routes, GPUEMIT_GROW, NULL));
  show("labels", labels);
  show("routes", routes);

  gpuemit_buffer sorted = integers(context, 0, NULL);
  gpuemit_buffer offsets = integers(context, 0, NULL);
  check(gpuemit_split(1, &labels, routes, 0, 3, &sorted, offsets, NULL, GPUEMIT_GROW, NULL));
  show("by depot", sorted);
  show("offsets", offsets);

  check(gpuemit_context_destroy(context));
  return EXIT_SUCCESS;
}
