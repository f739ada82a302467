/* What Fortran cannot do for itself: look into an array of any type, and reach the system. */
#include <sys/mman.h>

#include "descriptors.h"

/* Mirrored in gpuemit_support.f90. */
struct gpuemit_fortran_array {
  void* address;
  int64_t elements;
  int64_t element_bytes;
  gpuemit_type type; /* UINT8 stands for a record. */
  bool contiguous;
  bool derived;
};

bool gpuemit_fortran_is_derived(const CFI_cdesc_t* array) { return array->type == CFI_type_struct; }

void gpuemit_fortran_describe(const CFI_cdesc_t* described, struct gpuemit_fortran_array* about) {
  const Array array = array_of(described);
  about->address = array.data;
  about->elements = elements_of(&array);
  about->element_bytes = array.size;
  about->type = scalar_of(described);
  about->contiguous = is_contiguous(&array);
  about->derived = gpuemit_fortran_is_derived(described);
}

/* gfortran copies a section of components, where flang passes its strides. In gfortran's own
 * descriptor a copy has the lower bound 0, and a variable 1, whatever bounds it was declared with.
 */
bool gpuemit_fortran_is_temporary_(const void* array) {
#ifdef CFI_type_Logical
  const struct {
    void* data;
    ptrdiff_t offset, element_bytes, rank_and_type, span, stride, lower_bound;
  }* own = array;
  return own->lower_bound == 0;
#else
  (void)array;
  return false;
#endif
}

/* Faulting in a large new array, one small page at a time, takes longer than filling it. */
void gpuemit_fortran_prefer_huge_pages(const CFI_cdesc_t* described) {
  const Array array = array_of(described);
  const uintptr_t page = (uintptr_t)2 << 20;
  const uintptr_t start = (uintptr_t)array.data;
  const uintptr_t first = (start + page - 1) / page * page;
  const uintptr_t end = (start + elements_of(&array) * array.size) / page * page;
  if (first < end) madvise((void*)first, end - first, MADV_HUGEPAGE);
}
