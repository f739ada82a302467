/* The header alone is strict C99, and the sizes that compiled callers hold never change. */
#include <gpuemit.h>

#include <stdio.h>
#include <string.h>

/* C99 has no static assertion, but an array cannot have a negative size. */
#define PIN_SIZE(type, size) typedef char sized_##type[sizeof(type) == (size) ? 1 : -1]

PIN_SIZE(gpuemit_status, 4);
PIN_SIZE(gpuemit_type, 4);
PIN_SIZE(gpuemit_comparison, 4);
PIN_SIZE(gpuemit_option, 4);
PIN_SIZE(gpuemit_context, sizeof(void*));
PIN_SIZE(gpuemit_buffer, sizeof(void*));
PIN_SIZE(gpuemit_condition, sizeof(void*));
PIN_SIZE(gpuemit_kernel, sizeof(void*));

/* The argument is the version that the library must report, as major.minor.patch. */
int main(int argc, char** argv) {
  const int version = gpuemit_version();
  char text[40];
  (void)snprintf(text, sizeof text, "%d.%d.%d", version / 10000, version / 100 % 100,
                 version % 100);
  puts(gpuemit_build_info());
  return argc == 2 && strcmp(text, argv[1]) == 0 && strstr(gpuemit_build_info(), text) != NULL ? 0
                                                                                               : 1;
}
