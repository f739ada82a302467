// The memory of the scan over a grid's tiles. The library's kernels and those in users' binaries
// take turns with it, so a change to its layout or these rules needs a new kLayoutVersion:
//
// - A launch's tag is the epoch plus 1. A word counts only if its high bits hold that tag.
// - A launch leaves the epoch at its tag, and the rest of the control at 0.
// - The launch whose tag is kLastTag instead clears every word, and leaves the epoch at 0.
#pragma once

#include "gpuemit/detail/abi/buffer_state.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int kCountBits = 50;
constexpr uint64_t kMaxCount = (uint64_t{1} << kCountBits) - 1;
constexpr uint32_t kLastTag = (1U << (64 - kCountBits)) - 1;

enum class Order : uint8_t {
  kAny,
  kInput,
  kInPlace,  // Input order, and no tile is stored before all earlier ones are loaded.
};

// Zeroed once. Each launch leaves it ready for the next, so a graph can replay it.
struct ScanControl {
  alignas(128) uint32_t tickets;
  unsigned long long claims;  // See ClaimScan.
  alignas(128) uint32_t finished;
  uint32_t epoch;
  uint32_t inverted_code;
  uint32_t placed;               // See ClaimScan.
  uint32_t summed_groups;        // See WorkLine.
  unsigned long long sums_seen;  // See WorkLine.
  alignas(128) unsigned long long totals[kMaxTotals];
};

struct ScanMemory {
  ScanControl* control;
  uint64_t* words;  // Zeroed once. A word holds a count, under the tag of its launch.
  int64_t capacity;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
