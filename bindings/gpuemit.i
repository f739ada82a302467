// The source of every raw layer. Calls keep their C names, and the typemaps go by type, so a new
// call in gpuemit.h needs nothing here.
%module Native

%{
#include "arrays.h"
#include "gpuemit.h"
%}

// Fortran's module is made from the parse tree, where the types must keep their C names.
#ifndef PARSE_TREE

// stdint.i would make these `long`, which SWIG narrows to 32 bits.
%apply int { int32_t };
%apply long long { int64_t };

%rename(Status) gpuemit_status;
%rename(ScalarType) gpuemit_type;
%rename(Comparison) gpuemit_comparison;
%rename(Layout) gpuemit_layout;
%rename(Setting) gpuemit_option;

#ifdef SWIGJAVA
%include "java/typemaps.i"
#else
%include "csharp/typemaps.i"
#endif

%handle(gpuemit_context, Context)
%handle(gpuemit_buffer, Buffer)
%handle(gpuemit_condition, Condition)
%handle(gpuemit_kernel, Kernel)
%handle(gpuemit_table, Table)

#endif

%include "gpuemit.h"

#ifndef PARSE_TREE
%include "arrays.h"
#endif
