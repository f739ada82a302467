// The constants of <math.h>, <float.h> and <stdint.h>, which NVRTC does not have.
#pragma once

#define NULL nullptr
#define INFINITY (1.0f / 0.0f)
#define NAN (-(0.0f / 0.0f))  // The quotient has its sign bit set.
#define HUGE_VAL static_cast<double>(INFINITY)
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INT8_MAX 0x7f
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 0xff
#define INT16_MAX 0x7fff
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 0xffff
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffUL
