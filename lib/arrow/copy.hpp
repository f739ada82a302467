// Copies a table between the host and a GPU, or within either.
#pragma once

#include "arrow/workspace.hpp"

namespace gpuemit::arrow {

// A copy shares no memory with its source.
Column copy_column(const Workspace& target, const Field& field, const Column& column);
Batch copy_batch(const Workspace& target, const Batch& batch);

}  // namespace gpuemit::arrow
