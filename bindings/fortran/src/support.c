/* What Fortran cannot do for itself: look into an array of any type, and reach the system. */
#include <ISO_Fortran_binding.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>

#include "gpuemit.h"

/* Mirrored in gpuemit_support.f90. */
struct gpuemit_fortran_array {
  void* address;
  int64_t elements;
  int64_t element_bytes;
  gpuemit_type type; /* UINT8 stands for a record. */
  bool contiguous;
  bool text;
};

static gpuemit_type scalar_of(const CFI_cdesc_t* array) {
  if (array->type == CFI_type_float || array->type == CFI_type_float_Complex) {
    return GPUEMIT_FLOAT32;
  }
  if (array->type == CFI_type_double || array->type == CFI_type_double_Complex) {
    return GPUEMIT_FLOAT64;
  }
  if (array->type == CFI_type_struct || array->type == CFI_type_char) return GPUEMIT_UINT8;
  /* Integers and logicals are left. Most kinds of logical have no standard code. */
  switch (array->elem_len) {
    case 1:
      return GPUEMIT_INT8;
    case 2:
      return GPUEMIT_INT16;
    case 4:
      return GPUEMIT_INT32;
    case 8:
      return GPUEMIT_INT64;
    default:
      return GPUEMIT_UINT8;
  }
}

void gpuemit_fortran_describe(const CFI_cdesc_t* array, struct gpuemit_fortran_array* about) {
  about->address = array->base_addr;
  about->elements = 1;
  about->element_bytes = (int64_t)array->elem_len;
  about->type = scalar_of(array);
  about->contiguous = true;
  about->text = array->type == CFI_type_char;
  for (int i = 0; i < array->rank; ++i) {
    const CFI_dim_t axis = array->dim[i];
    if (axis.extent > 1 && axis.sm != about->elements * about->element_bytes) {
      about->contiguous = false;
    }
    about->elements *= axis.extent;
  }
}

/* Faulting in a large new array, one small page at a time, takes longer than filling it. */
void gpuemit_fortran_prefer_huge_pages(const CFI_cdesc_t* array) {
  const uintptr_t page = (uintptr_t)2 << 20;
  const uintptr_t start = (uintptr_t)array->base_addr;
  const uintptr_t first = (start + page - 1) / page * page;
  const uintptr_t end = (start + array->dim[0].extent * array->elem_len) / page * page;
  if (first < end) madvise((void*)first, end - first, MADV_HUGEPAGE);
}

static gpuemit_context host_context;

/* After a failure the handle is null, which its first use reports. */
static void open_host_context(void) { gpuemit_context_create("cpu", &host_context); }

gpuemit_context gpuemit_fortran_host_context(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_host_context);
  return host_context;
}
