// The ways for a user's kernel to make rows, each with the same plain loop.
#pragma once

#include "gpu/cuda.hpp"
#include "gpuemit.h"

namespace gpuemit::bench {

enum class Way {
  kSink,
  kOrderedSink,
  kTiledSink,
  kCountedSink,
  kBoundedSink,
  kEmit,
  kLooseEmit,  // With a bound of kLooseBound.
  kCountAndEmit,
  kExpand,
  kCollector,
  kHold,
  kAppender,
};

constexpr int kLooseBound = 8160;

// Row k of item i is `input[i] + k`, and i in a second column unless that is null.
struct NumberedRows {
  const uint32_t* input;
  const uint32_t* counts;  // Up to 16 for kEmit and kBoundedSink.
  int64_t items;
  gpuemit_buffer counts_buffer;
  gpuemit_buffer values;
  gpuemit_buffer owners;
  cudaStream_t stream;
};

// A collector, an appender, a bounded sink and a loose emit take one column.
void number_rows(Way way, const NumberedRows& rows);

}  // namespace gpuemit::bench
