// The parameters that the library gives a generator's kernel. Users' binaries inline this layout.
#pragma once

#include "gpuemit/detail/abi/scan_state.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

// Short lists ride in a kernel's parameters, and longer ones in scratch memory.
template <class T, int kInline>
struct List {
  GPUEMIT_HOST_DEVICE T operator[](int index) const {
    if (spilled != nullptr) return spilled[index];
    return items[index];
  }
  GPUEMIT_HOST_DEVICE const T* data() const { return spilled != nullptr ? spilled : items; }
  GPUEMIT_HOST_DEVICE int size() const { return length; }

  const T* spilled;
  int32_t length;
  alignas(16) T items[kInline];
};

using BufferArgList = List<BufferArg, 18>;

struct OffsetsTarget {
  uint8_t* data;
  int64_t capacity;
  int64_t base;
  int64_t least;  // The first and the last position that fit the type, once the base is added.
  int64_t most;
  int32_t bytes;  // Of one integer; 0 if no offsets are wanted.
};

// Output k gets total k, and its offsets get total kMaxTotals + k.
struct OutputTarget {
  uint8_t* data;
  int64_t capacity;
  int32_t arg;
  OffsetsTarget offsets;
};

struct GeneratorParams {
  BufferArgList args;
  Fault call_id;
  BufferStatus* report;
  ScanMemory scan;
  uint8_t* scratch;
  int64_t first;  // The generator's number for item 0.
  int64_t items;  // Or kLengthOnDevice, for the length of the first buffer.
  Order order;
  OutputTarget outputs[kMaxTotals];
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
