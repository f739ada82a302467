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

// Room for what does not fit in shared memory, in regions that each suit one thread.
struct SpillMemory {
  uint8_t* regions;
  uint32_t* locks;  // One for each region, zero between launches. Null if every thread has its own.
  uint32_t count;
};

// The part of an expansion's work that one launch does.
struct WorkPiece {
  static constexpr int64_t kAll = -1;
  static constexpr int64_t kUnknown = -2;  // The launch only measures it, and that is its count.

  int64_t first;
  int64_t count;
  int64_t whole;  // How much work there is; or one of those.
};

constexpr int kMaxTileGroups = 1024;  // An expansion's `sums` has these, and then one for a tile.
constexpr int kClaimThreads = 128;
constexpr int kLapClaims = 1 << 16;  // A ClaimScan has at most this many words for each output,
constexpr int kFirstClaimWord = kMaxTotals;  // after these.

struct GeneratorParams {
  BufferArgList args;
  Fault call_id;
  BufferStatus* report;
  ScanMemory scan;
  SpillMemory spill;
  uint64_t* sums;
  WorkPiece piece;
  int64_t first;       // The generator's number for item 0.
  int64_t items;       // Or kLengthOnDevice, for the length of the first buffer.
  uint32_t lap_words;  // The scan's, for each output of a ClaimScan.
  Order order;
  bool are_columns;  // The outputs hold the same rows.
  bool will_grow;    // After an overflow, the launch is repeated with more room.
  OutputTarget outputs[kMaxTotals];
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
