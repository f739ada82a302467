// Ordered emit behind plain functions, so that nvcc never sees the test framework.
#pragma once

#include <gpuemit.h>

#include <cstdint>
#include <vector>

namespace gpuemit::test {

// Item i emits `pool[(i + k) % pool_items]` for each k below `counts[i]`, and adds 1 to `runs[i]`.
struct Script {
  const void* pool;
  int32_t pool_items;
  const int32_t* counts;
  int32_t* runs;
};

struct EmitCall {
  int64_t items = 0;
  gpuemit_buffer over = nullptr;  // Unless null, its length replaces `items`.
  gpuemit_buffer output = nullptr;
  int32_t flags = 0;
  gpuemit_buffer offsets = nullptr;
  int64_t base = 0;
  int64_t* count = nullptr;
};

struct Generator {
  int item_bytes;
  int most;
  int tile_items;
  gpuemit_status (*emit)(const Script& script, const EmitCall& call);
};

// Some for each place where outputs can wait. The first has 4-byte items, 16 at most.
const std::vector<Generator>& generators();

// With 4-byte items, and the largest bound that there is.
gpuemit_status emit_with_loose_bound(const Script& script, const EmitCall& call);

// With a lambda: item i emits itself, as an INT64, if it is a multiple of `step`.
gpuemit_status emit_multiples(int64_t step, const EmitCall& call);

// For 2 outputs of INT32 with a most of 1 and 151, 3 with 2, 3 and 4, or 16 with 1. Each item gives
// output k its own number, `(i + k) % (most + 1)` times.
gpuemit_status emit_to_several(const std::vector<EmitCall>& calls);

}  // namespace gpuemit::test
