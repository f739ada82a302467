// What a sink's kernel and the library share. Users' binaries inline these layouts and rules:
//
// - Opening zeroes the state, the tiles' words and the groups, and closing commits the lengths.
// - In any order, totals[0] is the position of the next row.
// - In thread order, a tile publishes its count under kSinkTag, and adds it to its group's sum.
// - From known counts, word t is the position of tile t, and one more word has the end.
// - In a loop and from known counts, totals[1] counts the tiles that are done.
#pragma once

#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/abi/requests.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

enum class SinkOrder : uint8_t { kAny, kBlocks, kLoop, kCounted };

constexpr uint32_t kSinkTag = 1;
constexpr int kGroupTiles = 32;
constexpr int kArrivalShift = 56;
constexpr uint64_t kNowhere = kMaxCount;  // A position past every capacity.

struct alignas(16) TileGroup {
  uint64_t start;                   // The position of its first tile, under kSinkTag; or 0.
  unsigned long long previous_sum;  // Of the group before, under its tiles that have arrived.
};

struct SinkState {
  ScanControl control;
  int64_t threads;
  uint64_t start;  // The position of the first row; kNowhere after a fault.
  Fault fault;     // One that opening found.
};

// A sink, as its kernel holds it.
struct SinkView {
  ScanMemory scan;  // Its control begins a SinkState, and its capacity is the most tiles.
  TileGroup* groups;
  int64_t capacity;  // The least of the columns'.
  OffsetsTarget offsets;
  int32_t block_threads;
  uint32_t max_wait_ms;
};

struct SinkColumn {
  gpuemit_buffer buffer;
  ItemType type;
  void* data;  // The library's answer.
};

// For gpuemit_sink_open().
struct SinkRequest {
  SinkColumn* columns;
  int32_t column_count;
  int32_t flags;  // GPUEMIT_APPEND; for kCounted, GPUEMIT_GROW too
  // Unless null, this buffer's length replaces `threads`. For kCounted it holds the counts.
  const gpuemit_buffer* length_of;
  int64_t threads;
  gpuemit_buffer offsets;  // May be null.
  int64_t base;
  int32_t block_threads;
  int32_t max_wait_ms;
  SinkOrder order;
  SinkView* view;  // The library's answer.
  int64_t* total;  // Null, or for kCounted where the sum of the counts goes.
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
