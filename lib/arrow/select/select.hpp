// Moves the chosen rows of every column, at every level.
#pragma once

#include "arrow/select/rows.hpp"

namespace gpuemit::arrow {

// A result shares the dictionaries, and the bytes and items that views point to.
Batch select_rows(const Batch& batch, Rows& rows);

// Takes rows of `source`, a child or the dictionary of `owner`, by indices that `owner` holds.
Column take_within(const Workspace& space, const Field& owner, const Field& field,
                   const Column& source, core::Buffer& indices, core::Buffer* validity);

// The number of each row's run, for a run-end encoded column.
Vector runs_of_rows(const Workspace& space, const Field& field, const Column& column);

}  // namespace gpuemit::arrow
