// Peers that join ranges of items, such as strings.
#pragma once

#include "gpu/counts_case.hpp"

namespace gpuemit::bench {

// What joining some ranges of a case's input gives, and the peers that write it.
struct Joined {
  Ranges ranges;
  int64_t total;
  std::byte* items;
  Peers peers;
};

// The case's counts are the lengths of all ranges. The peers take `length` of them by a list, which
// has been written, and which `first` writes again.
Joined join_listed(CountsCase& gpu, const Array& input, const uint32_t* list, int64_t length,
                   const Work& first);

}  // namespace gpuemit::bench
