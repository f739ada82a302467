// A kernel that uses every part of the language. Each of its claims holds on every device.
#pragma once

#include <array>

namespace gpuemit::test {

constexpr const char* kTourDefinitions = R"(#include <math.h>
#include <stdlib.h>
#define T 3
static const int table[T] = {4, 5, 6};
typedef struct { float x, y; } point;
static float dot(const float* restrict a, const float *restrict b) { return a[0] * b[0] + a[1] * b[1]; }
static void twice(auto out, int value) { out.emit(value, value); } // No line end: %s %n \)";

// `x` is {1 + 2^-12, 2^-149}, and `out` has width 2. `wrong` gets the line of each false claim.
constexpr const char* kTourBody = R"(#define CLAIM(claim) if (!(claim)) wrong.emit(__LINE__)
const float a = x[i][0], tiny = x[i][1];
CLAIM(a * a - (1 + 0x1p-11f) == 0 && fma(a, a, -(1 + 0x1p-11f)) == 0x1p-24f);
CLAIM(tiny != 0 && tiny == 1e-45f && (double)(tiny + tiny) == 0x1p-148);
CLAIM(sizeof(i) == 8 && sizeof(sqrt(a)) == 4 && sizeof(sqrt(4)) == 8 && sizeof(pow(a, 2)) == 8);
CLAIM(sqrtf(a + a) == 0x1.6a1536p0f && 1 / a == 0x1.ffe002p-1f && floor(-a) == -2);
CLAIM(fabs(sin(M_PI * a / 2) - 1) < 1e-6 && lround(a + 0.5f) == 2 && ldexp(a, 12) == 4097);
CLAIM(min(i - 1, 2) == -1 && max(a, 2.5) == 2.5 && abs(i - 3) == 3 && abs(-a) == a);
CLAIM(isnan(NAN) && isinf(FLT_MAX * (a + 1)) && !isfinite(INFINITY) && signbit(-tiny));
CLAIM(INT64_MIN < 0 && UINT32_MAX + 1 == 0 && 1 + DBL_EPSILON > 1 && x.size() == 1);
CLAIM(table[i + 2] == 6 && dot(x[i], &x[i][0]) == a * a && big == UINT64_MAX);
CLAIM(abs((uint32_t)big) == UINT32_MAX && signbit(min(0.0f, tiny * -0.0f)) && rsqrtf(i + 4) == 0.5f);
CLAIM(memcmp("ab", &"xac"[i + 1], 2) < 0 && strlen(&"four"[i]) == 4 && (__int128)big * 4 / 8 == INT64_MAX);
CLAIM(__builtin_popcount(i + 7) == 3 && __popc(i + 3) == 2 && __builtin_popcountll(big) == 64);
point p;
memcpy(&p, x[i], sizeof p);
CLAIM(p.x == a);
memset(&p, 0, size_t{4});
int exponent;
CLAIM(p.x == 0 && frexp(a, &exponent) == a / 2 && exponent == 1 && modff(a, &p.y) == 0x1p-12f);
const int pair[2] = {1, 2};
out.emit(pair);
out.emit({3, i + 4});
out.emit(5.5, 6);
twice(out, 7);
out.emit(x[i]);
if (a > 0) return;
out.emit(pair);)";

// `ints` is of INT32, `longs` of UINT64 and `reals` of FLOAT64.
constexpr const char* kAtomicsBody = R"(
atomic_add(&ints[0], -2);
atomic_min(&ints[1], 5 - i);
atomic_max(&ints[2], i);
atomic_and(&ints[3], ~(1 << i % 4));
if (atomic_compare_exchange(&ints[4], 0, 9) == 0) atomic_add(&ints[5], 1);
atomic_or(&longs[0], uint64_t{1} << i % 64);
if (atomic_exchange(&longs[1], 1) == 0) atomic_add(&longs[2], uint64_t{1} << 40);
atomic_add(&reals[0], 0.5);
atomic_min(&reals[1], -0.25 * i);)";

// `a` and `b` have width 2.
constexpr std::array kUsesOfAddresses{"out.emit(a[i] == b[i]);", "out.emit(a[i] < b[i]);",
                                      "out.emit(0 != a[i]);", "if (a[i]) out.emit(1);",
                                      "out.emit(a[i] - b[i]);"};

struct KernelSample {
  const char* definitions;
  const char* body;
};

constexpr std::array<KernelSample, 3> kSharedVariables{
    {{"", "static int next; out.emit(++next);"},
     {"int next[4] = {1};", "out.emit(next[i & 3]++);"},
     {"int take() { static int next = 5; return atomic_add(&next, 1); }", "out.emit(take());"}}};

// Nothing changes these, though not all are const.
constexpr KernelSample kTables{
    R"(int tens[] = {10, 20}; const double three = 3; const char* const words[] = {"a", "bb"};)",
    "static int hundreds[] = {100, 200};\n"
    "out.emit(hundreds[i] + tens[i] + three + 2 * strlen(words[i]));"};

}  // namespace gpuemit::test
