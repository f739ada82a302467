// The validity bitmaps of a result's columns that have the same rows.
#pragma once

#include "arrow/select/layouts.hpp"

namespace gpuemit::arrow {

// They lie in one block, so that one call clears them all and one counts their nulls.
class Bitmaps {
 public:
  Bitmaps(const std::vector<Part>& parts, const Rows& rows);

  void add_to(Moves& moves);
  // After the moves, this marks the rows that are to be null, and counts all that are.
  void finish(const Moves& moves, Totals& totals) const;

 private:
  const Rows& rows_;
  std::vector<Part> parts_;  // Those that may have nulls.
  int64_t stride_;           // In bytes.
  Bytes block_;
  size_t first_move_ = 0;
};

}  // namespace gpuemit::arrow
