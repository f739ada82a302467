// A scatter into more places than the cache holds, where each random write would cost a read and a
// write of memory. The rows are sorted by their places' high bits. Blocks then find the last row
// for each place in shared memory, and a gather writes the places in order.
#pragma once

#include "cuda/move/index_walk.cuh"
#include "cuda/split/row_sort.cuh"

namespace gpuemit::gpu {

// Its launches do nothing if the handoff says that it skips_passes.
class SortedScatter {
 public:
  SortedScatter(const Launch& launch, const JobParams& job, const IndexWalk& walk);

  // For each place, a row + 1. They must be zeros, in whole vectors, before sort_and_claim().
  [[nodiscard]] uint32_t* claims() const { return reinterpret_cast<uint32_t*>(sort_.spare()); }
  void sort_and_claim() const;
  void gather() const;

 private:
  const Launch& launch_;
  const JobParams& job_;
  const IndexWalk& walk_;
  int64_t places_;
  RowSort sort_;
};

}  // namespace gpuemit::gpu
