/* Someone else's program. It prints the numbers that are not zero. */
#include <gpuemit.h>
#include <stdio.h>

int main(void) {
  int32_t numbers[] = {10, 0, 30, 40};
  gpuemit_context context;
  gpuemit_buffer buffer;
  gpuemit_condition nonzero;
  int64_t count;
  if (gpuemit_context_create("auto", &context) ||
      gpuemit_buffer_register(context, numbers, GPUEMIT_INT32, 1, 4, 4, 0, &buffer) ||
      gpuemit_condition_nonzero(buffer, &nonzero) ||
      gpuemit_compact(buffer, nonzero, buffer, 0, &count) || gpuemit_context_destroy(context)) {
    fprintf(stderr, "%s\n", gpuemit_last_error());
    return 1;
  }
  for (int64_t i = 0; i < count; ++i) printf("%d\n", (int)numbers[i]);
  return 0;
}
