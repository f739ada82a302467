// Facts about scalar types, and the library's limits.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "gpuemit.h"
#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit::core {

using namespace detail;  // NOLINT(google-build-using-namespace): the core's own vocabulary.

constexpr int64_t kMaxItemBytes = int64_t{1} << 30;
// More than any machine can address, and small enough that its bits can be counted.
constexpr int64_t kMaxBytes = int64_t{1} << 57;
constexpr int32_t kMaxColumns = 1024;
constexpr int32_t kMaxTerms = 256;
constexpr int64_t kMaxSetValues = int64_t{1} << 24;
constexpr int32_t kMaxThreads = 1024;
constexpr int64_t kMaxChunkBytes = int64_t{1} << 30;

enum class Number : uint8_t { kUnsigned, kSigned, kReal };

// What a kernel needs to know of a scalar.
struct Scalar {
  uint8_t bytes;  // 0 for BIT.
  Number number;
  uint8_t fraction_bits = 0;  // Of a real.
};

struct TypeFacts {
  const char* name;
  Scalar scalar;
};

inline constexpr std::array<TypeFacts, 13> kTypes{{
    {"BIT", {0, Number::kUnsigned}},
    {"INT8", {1, Number::kSigned}},
    {"UINT8", {1, Number::kUnsigned}},
    {"INT16", {2, Number::kSigned}},
    {"UINT16", {2, Number::kUnsigned}},
    {"INT32", {4, Number::kSigned}},
    {"UINT32", {4, Number::kUnsigned}},
    {"INT64", {8, Number::kSigned}},
    {"UINT64", {8, Number::kUnsigned}},
    {"FLOAT32", {4, Number::kReal, 23}},
    {"FLOAT64", {8, Number::kReal, 52}},
    {"FLOAT16", {2, Number::kReal, 10}},
    {"BFLOAT16", {2, Number::kReal, 7}},
}};

constexpr const char* name_of(gpuemit_type type) { return kTypes.at(type - GPUEMIT_BIT).name; }
constexpr Scalar scalar_of(gpuemit_type type) { return kTypes.at(type - GPUEMIT_BIT).scalar; }
constexpr bool is_integer(gpuemit_type type) {
  return type >= GPUEMIT_INT8 && type <= GPUEMIT_UINT64;
}

// The bits of a real type's positive infinity.
GPUEMIT_HOST_DEVICE constexpr uint64_t infinity_of(Scalar real) {
  return (uint64_t{1} << (8 * real.bytes - 1)) - (uint64_t{1} << real.fraction_bits);
}

// It wraps, as a sum that fits a UINT64 may not fit the result.
constexpr int64_t plus(int64_t base, int64_t position) {
  return static_cast<int64_t>(static_cast<uint64_t>(base) + static_cast<uint64_t>(position));
}

// The positions p >= 0 for which base + p fits an integer type. It is empty if last < first.
struct IndexRange {
  int64_t first;
  int64_t last;

  [[nodiscard]] GPUEMIT_HOST_DEVICE bool has(int64_t position) const {
    return position >= first && position <= last;
  }
  // For positions that count from this one.
  [[nodiscard]] IndexRange from(int64_t position) const {
    return {first - position, last - position};
  }
};

constexpr IndexRange index_range(Scalar scalar, int64_t base) {
  __extension__ using Wide = __int128;
  const bool is_signed = scalar.number == Number::kSigned;
  const Wide past = Wide{1} << (8 * scalar.bytes - (is_signed ? 1 : 0));
  const auto clamped = [](Wide position) {
    return static_cast<int64_t>(
        lesser<Wide>(greater<Wide>(position, -1), std::numeric_limits<int64_t>::max()));
  };
  return {clamped((is_signed ? -past : 0) - base), clamped(past - 1 - base)};
}

}  // namespace gpuemit::core
