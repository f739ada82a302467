// The kernels that one would write by hand. They need well-aligned arrays.
#pragma once

#include "gpu/cuda.hpp"
#include "workload.hpp"

namespace gpuemit::bench {

// Ways to write where a mask is set. All but the first take 16 bytes a thread.
enum class Strategy {
  kIf,         // A thread for each item: `if (mask[i]) output[i] = value`.
  kSelective,  // Stores each kept item.
  kBlend,      // Reads the output, blends, and writes it back.
  kWhole,      // Writes every item, with zero where the mask is not set.
};

// Items have 1 or 4 bytes, and their number is a multiple of 16.
struct MaskedWrite {
  Workload workload;
  const void* mask;
  const void* input;  // Null to write `value`.
  uint32_t value;
  void* output;
};

void plain_write(Strategy strategy, const MaskedWrite& write, cudaStream_t stream);

// Writes the workload's mask of bits or bytes, by comparing 4-byte items with their threshold.
void plain_mask(const Workload& workload, const uint32_t* input, void* mask, cudaStream_t stream);

// Neither checks its indices.
void plain_gather(const uint32_t* input, const uint32_t* indices, int64_t length, uint32_t* output,
                  cudaStream_t stream);
void plain_scatter(const uint32_t* input, const uint32_t* indices, int64_t length, uint32_t* output,
                   cudaStream_t stream);

}  // namespace gpuemit::bench
