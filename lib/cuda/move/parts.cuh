// The two runs of items that a shift or a rotation moves.
#pragma once

#include "core/ops/move.hpp"
#include "cuda/operations.hpp"

namespace gpuemit::gpu {

// A rotation goes the shorter way round.
GPUEMIT_HOST_DEVICE int64_t distance_of(const core::Move& move, int64_t items) {
  if (!move.rotates || items == 0)
    return detail::greater(detail::lesser(move.shift, items), -items);
  // A GPU divides slowly, and most shifts need none.
  const int64_t rest = move.shift > -items && move.shift < items ? move.shift : move.shift % items;
  const int64_t forward = rest < 0 ? rest + items : rest;
  return forward > items / 2 ? forward - items : forward;
}

// Where the two parts of a shifted array come from and go.
struct Parts {
  __device__ Parts(const core::Move& move, int64_t items) {
    const int64_t distance = distance_of(move, items);
    vacated = distance < 0 ? -distance : distance;
    body = items - vacated;
    body_from = distance > 0 ? vacated : 0;
    body_to = distance > 0 ? 0 : vacated;
    wrapped_from = distance > 0 ? 0 : body;
    vacated_to = distance > 0 ? body : 0;
  }

  int64_t body;
  int64_t body_from;
  int64_t body_to;
  int64_t vacated;
  int64_t wrapped_from;
  int64_t vacated_to;
};

// Moves the body within its own memory.
void launch_slide(const Launch& launch, const core::Move& move);

}  // namespace gpuemit::gpu
