// The operations that touch one integer, written once for every device.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace gpuemit::core {

// What an operation hands to close_accounts().
struct Result {
  int64_t total;
  Flaw flaw;
};

// Widens an integer to 64 bits by its own signedness.
GPUEMIT_ANYWHERE uint64_t load_widened(const Array& array, int64_t index) {
  const bool is_signed = array.scalar.number == Number::kSigned;
  const void* data = array.data;
  switch (array.scalar.bytes) {
    case 1:
      return is_signed ? int64_t{static_cast<const int8_t*>(data)[index]}
                       : int64_t{static_cast<const uint8_t*>(data)[index]};
    case 2:
      return is_signed ? int64_t{static_cast<const int16_t*>(data)[index]}
                       : int64_t{static_cast<const uint16_t*>(data)[index]};
    case 4:
      return is_signed ? int64_t{static_cast<const int32_t*>(data)[index]}
                       : int64_t{static_cast<const uint32_t*>(data)[index]};
    default:
      return static_cast<const uint64_t*>(data)[index];
  }
}

// A UINT64 too large for the result comes back as INT64_MAX, which is past every limit.
GPUEMIT_ANYWHERE int64_t load_integer(const Array& array, int64_t index) {
  const auto value = static_cast<int64_t>(load_widened(array, index));
  return array.scalar.number == Number::kSigned || value >= 0 ? value : INT64_MAX;
}

GPUEMIT_ANYWHERE void store_integer(const Array& array, int64_t index, uint64_t value) {
  void* data = array.data;
  switch (array.scalar.bytes) {
    case 1:
      static_cast<uint8_t*>(data)[index] = static_cast<uint8_t>(value);
      break;
    case 2:
      static_cast<uint16_t*>(data)[index] = static_cast<uint16_t>(value);
      break;
    case 4:
      static_cast<uint32_t*>(data)[index] = static_cast<uint32_t>(value);
      break;
    default:
      static_cast<uint64_t*>(data)[index] = value;
  }
}

// `length` is the opening's number of items, in both.

GPUEMIT_ANYWHERE Result put_length(int64_t length, const Array& destination, Fitting fitting) {
  if (!fitting.has(length)) return {0, flaw_of(Argument::kDestination, Cause::kDoesNotFitType)};
  store_integer(destination, 0, static_cast<uint64_t>(length));
  return {1, 0};
}

GPUEMIT_ANYWHERE Result take_length(int64_t length, const Array& source) {
  if (length == 0) return {0, flaw_of(Argument::kSource, Cause::kTooFewItems)};
  const int64_t value = load_integer(source, 0);
  if (value < 0) return {0, flaw_of(Argument::kSource, Cause::kNegative)};
  if (value > kMostItems) return {0, flaw_of(Argument::kSource, Cause::kOutOfRange)};
  return {value, 0};
}

}  // namespace gpuemit::core
