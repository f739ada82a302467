// Launches each compaction kernel, for a job that the dispatcher has given it.
#pragma once

#include "core/ops/select.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

void launch_indices(const Launch& launch, const core::Selection& selection, const Choice& choice);
// For any predicate but kByOtherTerms. As kWordsOrGeneral it leaves a sparse mask undone, and says
// which it did in the handoff.
void launch_words(const Launch& launch, const core::Selection& selection, const Choice& choice);
// If it `may_be_done`, it first looks in the handoff.
void launch_general(const Launch& launch, const core::Selection& selection,
                    bool may_be_done = false);
// It needs a rehearsal, and sends no signal.
void launch_fill_holes(const Launch& launch);
// Compacts the columns of a job whose mask is in scratch, as a step of the handoff's rows.
void select_as_step(const Launch& masked, bool in_place);

}  // namespace gpuemit::gpu
