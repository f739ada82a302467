// CUB's scan and batched copies. Each function allocates its scratch, and gives the work to time.
#pragma once

#include "gpu/gpu_case.hpp"

namespace gpuemit::bench {

// Exclusive sums. One block takes a short input in one launch, and CUB takes the others.
class Scanner {
 public:
  Scanner(GpuCase& gpu, int64_t most_items);

  void scan(const uint32_t* input, uint32_t* output, int64_t items) const;
  void scan(uint64_t* in_place, int64_t items) const;

 private:
  cudaStream_t stream_;
  int64_t scratch_bytes_;
  void* scratch_;
};

// To be fair to CUB, counts and offsets have 32 bits.
struct Segments {
  int64_t items;
  const uint32_t* counts;  // With one more, of any value, so that one scan gives the total too.
  uint32_t* offsets;       // items + 1.
};

Work cub_offsets(GpuCase& gpu, Segments segments);

// Whether the peers of `repeat` that read offsets are compiled for items of this size.
inline bool has_repeat_peers(int item_bytes) {
  return item_bytes == 1 || item_bytes == 4 || item_bytes == 8 || item_bytes == 12;
}

// These three read the offsets.
Work cub_repeat(GpuCase& gpu, Segments segments, const void* input, int item_bytes, void* output);
// `ranks` may be null.
Work cub_expand(GpuCase& gpu, Segments segments, uint32_t* owners, uint32_t* ranks);
// Slot k of item i is `slots[i * item_step + k * slot_step]`.
Work cub_pack_slots(GpuCase& gpu, Segments segments, const uint32_t* slots, uint32_t item_step,
                    uint32_t slot_step, uint32_t* output);

struct Ranges {
  int64_t items;
  const uint32_t* starts;  // Both with one more, of any value.
  const uint32_t* ends;
  uint32_t* offsets;  // items + 1.
  int item_bytes = 1;
};

Work cub_range_offsets(GpuCase& gpu, Ranges ranges);
// It reads the offsets.
Work cub_gather_ranges(GpuCase& gpu, Ranges ranges, const std::byte* input, std::byte* output);

}  // namespace gpuemit::bench
