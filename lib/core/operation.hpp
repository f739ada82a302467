// All the work that a back end can be given.
#pragma once

#include <variant>

#include "core/generator/generation.hpp"
#include "core/generator/program.hpp"
#include "core/generator/sink.hpp"
#include "core/ops/axes.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/lengths.hpp"
#include "core/ops/linear.hpp"
#include "core/ops/move.hpp"
#include "core/ops/segmented.hpp"
#include "core/ops/select.hpp"
#include "core/ops/split.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::core {

// Each back end has an overload of run() for each of these, in its operations.hpp.
using Operation =
    std::variant<SetLength, StoreLength, LoadLength, ShareLength, Selection, RowLists, CopyColumns,
                 Expansion, Blend, Fill, Move, AxisMove, AxisCounts, Linear, Gather, Scatter, Split,
                 SegmentSelection, RangeSelection, Generation, KernelRun, OpenSink, CloseSink>;

}  // namespace gpuemit::core
