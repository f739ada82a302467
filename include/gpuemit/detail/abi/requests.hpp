// What the .cuh headers and the library tell each other.
//
// Users' binaries inline these layouts, and those that they point to. A change needs a new
// kLayoutVersion. The library serves only its own, and tells other programs to compile again.
#pragma once

#include "gpuemit.h"
#include "gpuemit/detail/abi/generator_params.hpp"
#include "gpuemit/detail/abi/schedule.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int32_t kLayoutVersion = 2;
constexpr int32_t kMaxDeviceColumns = 16;

enum class ItemKind : uint8_t { kRecord, kInteger, kReal, kFloat16, kBFloat16 };

// What device code takes a buffer's items to be.
struct ItemType {
  int32_t bytes;
  int32_t alignment;
  ItemKind kind;
};

// One column of an appender.
struct DeviceColumn {
  void* data;
  BufferState* state;
  uint32_t generation;
};

// For gpuemit_buffer_device_view(). Its buffer is the first of the columns.
struct ViewRequest {
  const gpuemit_buffer* buffers;
  const ItemType* types;
  int32_t column_count;
  bool continues;  // Rows follow the present ones, so the columns need equal lengths.
  int64_t min_capacity;

  // The library's answer.
  DeviceColumn* columns;
  int64_t capacity;  // The least of the columns'.
  int32_t smallest;  // A column of that capacity.
  Fault call_id;
};

enum class DeviceCall : uint8_t { kEmit, kCountAndEmit, kExpand, kExpandAndFilter };

struct GeneratorKernel {
  Schedule schedule;
  int32_t threads;
  int32_t tile_items;    // For kTiles.
  int32_t region_bytes;  // Of SpillMemory, for each thread.
  // Starts from 1 to `max_blocks` blocks, and returns a cudaError_t. The context's lock is held
  // and its device is current.
  int32_t (*launch)(const void* closure, const GeneratorParams* params, int32_t max_blocks,
                    void* cuda_stream);
  const void* closure;
};

struct OutputRequest {
  gpuemit_buffer buffer;
  gpuemit_buffer offsets;  // May be null.
  int64_t base;
  int64_t most_per_item;  // 0 is no bound.
  ItemType type;
  int32_t flags;  // GPUEMIT_APPEND
};

// For gpuemit_launch_generator().
struct GeneratorRequest {
  GeneratorKernel kernel;
  const gpuemit_buffer* length_of;  // Unless null, this buffer's length replaces `items`.
  int64_t items;
  const OutputRequest* outputs;
  int32_t output_count;
  int32_t flags;  // GPUEMIT_UNORDERED
  int64_t* count;
  DeviceCall call;
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
