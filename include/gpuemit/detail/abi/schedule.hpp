// How a generator's kernel shares out its work. Users' binaries inline these values.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

enum class Schedule : uint8_t {
  kTiles,         // Tiles of items, in a pipeline.
  kItemClaims,    // Claims of items.
  kResultClaims,  // Claims of each (item, k).
  kResultSlices,  // Slices of each (item, k), whose place is known before it runs.
};

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
