// Counts along an axis whose steps are short, so that one word of the mask holds several.
#pragma once

#include "core/ops/axes.hpp"
#include "cpu/common/integers.hpp"

namespace gpuemit::cpu {

// The bits that one load gives, wherever in a byte they begin.
constexpr int64_t kCombRows = 57;

// Makes the counts of a block, each by a comb with a tooth for each step. It may read a word past
// the mask's last. `axis.inner` is below kCombRows.
void count_by_comb(const Word* mask, core::Axis axis, Rows block, Integers& counts);

}  // namespace gpuemit::cpu
