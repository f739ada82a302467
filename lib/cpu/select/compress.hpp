// Packs the rows that a mask keeps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job.hpp"
#include "cpu/common/rows.hpp"

namespace gpuemit::cpu {

constexpr int64_t kBitsPastTheCache = int64_t{8} * 32 << 20;

// Streaming suits a job too large for the cache. Each thread must end with hwy::FlushStream(), as
// those of a Team::scan() do.
enum class Stores : uint8_t {
  kCached,
  kStreamed,
  kStreamedAlone,  // The same thread takes the tile that follows.
};

// These fill the `target` rows of `output`, which are at least one and no more than the mask keeps,
// and write nothing else.

// The mask is of the `source` rows. The output may be the input, if the target begins no later.
void compress(const Mask& mask, const core::Array& input, Rows source, const core::Array& output,
              Rows target, Stores stores);

// The mask is of `rows` rows, whose indices count from `first_index`.
void compress_indices(const Mask& mask, uint64_t first_index, int64_t rows,
                      const core::Array& output, Rows target, Stores stores);

}  // namespace gpuemit::cpu
