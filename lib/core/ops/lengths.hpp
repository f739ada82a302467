// The operations on lengths alone, written once for every device.
#pragma once

#include <cstdint>

#include "core/integers.hpp"
#include "core/job.hpp"

namespace gpuemit::core {

// No work: total 0 is `total`.
struct SetLength {
  int64_t total = 0;
};

// Operand 1 gets operand 0's length, which must lie in the range. Total 0 is 1.
struct StoreLength {
  IndexRange range;
  // It gets the items that were required instead, after accept_overflow().
  bool of_required = false;
  int64_t known_required = 0;  // They are no fewer.
};

// Total 0 is operand 0's first integer.
struct LoadLength {};

// Total 0 is operand 0's length. `usable` gets as much of it as every output holds, or after a
// fault none.
struct ShareLength {
  uint64_t* usable = nullptr;
};

// What an operation hands to commit_lengths().
struct Result {
  int64_t total;
  FaultCode code;
};

// Clears the overflow of a buffer that was cut short. One that it only passes on stays.
GPUEMIT_HOST_DEVICE void accept_overflow(const BufferArg& arg) {
  const BufferStatus now = status_of(arg);
  if (cause_of(now.fault) == Cause::kOverflow && now.required > now.length) arg.state->fault = 0;
}

GPUEMIT_HOST_DEVICE Result put_length(const StoreLength& store, const BufferArg& source,
                                      const Array& destination) {
  const BufferStatus now = status_of(source);
  const int64_t value =
      store.of_required ? greater(now.required, store.known_required) : now.length;
  if (!store.range.has(value)) return {0, code_of(Argument::kDestination, Cause::kDoesNotFitType)};
  store_integer(destination, 0, static_cast<uint64_t>(value));
  return {1, 0};
}

// `length` is the number of items that read_lengths() gave.
GPUEMIT_HOST_DEVICE Result take_length(int64_t length, const Array& source) {
  if (length == 0) return {0, code_of(Argument::kSource, Cause::kTooFewItems)};
  const int64_t value = load_integer(source, 0);
  if (value < 0) return {0, code_of(Argument::kSource, Cause::kNegative)};
  if (value > kMaxItems) return {0, code_of(Argument::kSource, Cause::kOutOfRange)};
  return {value, 0};
}

// `length` is the number of items that read_lengths() gave, with a fault or without.
GPUEMIT_HOST_DEVICE void put_usable(const ShareLength& share, const BufferArg& source,
                                    int64_t length) {
  *share.usable = static_cast<uint64_t>(lesser(length, source.max_length));
}

}  // namespace gpuemit::core
