// Kernels that use tiles. Each runs on the legacy stream.
#pragma once

#include <vector_types.h>

#include <cstdint>

namespace gpuemit::test {

constexpr int kTileItems = 1001;
constexpr int kTileHalo = 19;
constexpr uint8_t kOutside = 0xee;

// output[i] = input[i + distance], or an item of kOutside bytes where there is none.
struct Shifting {
  dim3 block;
  const void* input;
  void* output;
  int64_t length;
  int distance;  // Within the halo.
  int lead;      // The first tile begins this many items before the arrays.
};

void shift_bytes(const Shifting& work);
void shift_bytes_by_words(const Shifting& work);
void shift_triples(const Shifting& work);  // Of 4-byte scalars.

}  // namespace gpuemit::test
