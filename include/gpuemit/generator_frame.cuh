// The parameters that the library gives a generator's kernel. Users' binaries inline this layout.
#pragma once

#include "gpuemit/tile_chain.cuh"

namespace gpuemit {
inline namespace v1 {
namespace detail {

struct AccountList {
  static constexpr int kInline = 18;

  __device__ Account operator[](int index) const {
    if (spilled != nullptr) return spilled[index];
    return items[index];
  }
  __device__ int size() const { return length; }

  const Account* spilled;
  int32_t length;
  Account items[kInline];
};

struct OffsetsTarget {
  uint8_t* data;
  int64_t capacity;
  int64_t base;
  int64_t least;  // The first and the last position that fit the type, once the base is added.
  int64_t most;
  int32_t bytes;  // Of one integer; 0 if no offsets are wanted.
};

// Output k gets total k, and its offsets get total kMostTotals + k.
struct OutputTarget {
  uint8_t* data;
  int64_t capacity;
  int32_t account;
  OffsetsTarget offsets;
};

struct GeneratorFrame {
  AccountList accounts;
  Fault stamp;
  Snapshot* report;
  ChainMemory chain;
  uint8_t* scratch;
  int64_t items;  // Or kLengthOnDevice, for the length of the first account.
  Order order;
  OutputTarget outputs[kMostTotals];
};

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
