// With few parts, a split is a selection for each. Vectors then count and move many rows at once,
// where a counting sort makes each row wait for the last one of its part.
#pragma once

#include "core/job.hpp"
#include "cpu/common/places.hpp"
#include "cpu/select/compress.hpp"

namespace gpuemit::cpu {

class MaskSplitter {
 public:
  MaskSplitter(const core::Job& job, const core::Split& split, PlaceReader& keys)
      : job_(job), split_(split), keys_(keys) {}

  // Whether it beats a counting sort, which passes over the rows once for all parts.
  [[nodiscard]] bool is_quicker() const;

  // Adds each part's rows to the table.
  void count(Rows share, int64_t* table) const;
  // `next` has the place of each part's next row, and the outputs take `room` rows.
  void move(Rows share, int64_t* next, int64_t room, Stores stores) const;

 private:
  template <class Visit>
  void for_each_mask(Rows share, const Visit& visit) const;

  const core::Job& job_;
  const core::Split& split_;
  PlaceReader& keys_;
};

}  // namespace gpuemit::cpu
