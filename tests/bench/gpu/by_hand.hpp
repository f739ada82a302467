// Peers for emission that are written by hand. Each function gives those that suit the counts.
#pragma once

#include "gpu/cub_emission.hpp"

namespace gpuemit::bench {

struct HandCase {
  GpuCase& gpu;
  Segments segments;
  Counts shape;
  Integers counts;  // As gpuemit has them. Those of the segments are aligned words.
  int64_t total;
  Work scan;  // Writes the segments' offsets.
};

// The arguments are as for CUB's forms.
Peers repeat_by_hand(const HandCase& hand, const void* input, int item_bytes, void* output);
Peers expand_by_hand(const HandCase& hand, Integers owners, Integers ranks);
Peers pack_slots_by_hand(const HandCase& hand, const void* slots, int item_bytes,
                         uint32_t item_step, uint32_t slot_step, void* output);
// `scan` writes the ranges' offsets, and `shape` is that of their lengths.
Peers gather_ranges_by_hand(GpuCase& gpu, Ranges ranges, const Counts& shape, int64_t total,
                            const Work& scan, const std::byte* input, std::byte* output);

// Row k of item i is `input[i] + k`, and i in a second column unless that is null.
struct Numbering {
  const uint32_t* input;
  uint32_t* values;
  uint32_t* owners;
};

Work number_by_atomics(const HandCase& hand, const Numbering& rows);
Work number_by_look_back(const HandCase& hand, const Numbering& rows);
Work number_in_two_passes(const HandCase& hand, const Numbering& rows);
Work number_balanced(const HandCase& hand, const Numbering& rows);

// A block lists the positions of the non-zero bytes of each row.
void list_rows_by_hand(const uint8_t* mask, int rows, int row_length, uint32_t* lists,
                       int32_t* counts, cudaStream_t stream);

}  // namespace gpuemit::bench
