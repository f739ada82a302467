! Includes TEMPLATE for each intrinsic type, with that type as ITEM and a name for it as TYPED.
#define LIKE(x) ITEM
#define ITEM integer(int8)
#define TYPED gpuemit_for_int8
#include "one_type.inc"
#define ITEM integer(int16)
#define TYPED gpuemit_for_int16
#include "one_type.inc"
#define ITEM integer(int32)
#define TYPED gpuemit_for_int32
#include "one_type.inc"
#define ITEM integer(int64)
#define TYPED gpuemit_for_int64
#include "one_type.inc"
#define ITEM real(real32)
#define TYPED gpuemit_for_real32
#include "one_type.inc"
#define ITEM real(real64)
#define TYPED gpuemit_for_real64
#include "one_type.inc"
#define ITEM complex(real32)
#define TYPED gpuemit_for_complex32
#include "one_type.inc"
#define ITEM complex(real64)
#define TYPED gpuemit_for_complex64
#include "one_type.inc"
#define ITEM logical(int8)
#define TYPED gpuemit_for_logical8
#include "one_type.inc"
#define ITEM logical(int16)
#define TYPED gpuemit_for_logical16
#include "one_type.inc"
#define ITEM logical(int32)
#define TYPED gpuemit_for_logical32
#include "one_type.inc"
#define ITEM logical(int64)
#define TYPED gpuemit_for_logical64
#include "one_type.inc"
#undef LIKE
#define LIKE(x) character(len(x))
#define ITEM character(*)
#define TYPED gpuemit_for_character
#include "one_type.inc"
#undef LIKE
#undef TEMPLATE
