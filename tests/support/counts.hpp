// Seeded counts of outputs, and their conversion to any integer type.
#pragma once

#include <gpuemit.h>

#include <array>
#include <cstdint>
#include <iosfwd>
#include <vector>

#include "support/items.hpp"
#include "support/random.hpp"

namespace gpuemit::test {

using Integers = std::vector<int64_t>;

enum class Spread {
  kZeros,
  kUpTo1,
  kUpTo3,
  kUpTo16,
  kUpTo64,
  kAround100,
  kPowerLaw,
  kRunsOfZeros,
  kHugeFirst,  // This and the next two are one count among zeros.
  kHugeMiddle,
  kHugeLast,
  kFewHuge,  // Among counts up to 16.
};

inline constexpr std::array kSpreads{Spread::kZeros,      Spread::kUpTo1,       Spread::kUpTo3,
                                     Spread::kUpTo16,     Spread::kUpTo64,      Spread::kAround100,
                                     Spread::kPowerLaw,   Spread::kRunsOfZeros, Spread::kHugeFirst,
                                     Spread::kHugeMiddle, Spread::kHugeLast,    Spread::kFewHuge};

std::ostream& operator<<(std::ostream& out, Spread spread);

// About the mean of the counts that are not huge, and at least 1.
int64_t weight_of(Spread spread);
// No count is above `huge`.
Integers draw_counts(Random& random, Spread spread, int64_t length, int64_t huge);

// Each value plus `base`, in the given type or in one drawn from those that hold them all.
Items stored_as(gpuemit_type type, const Integers& values, int64_t base = 0);
Items stored_in_any_type(Random& random, const Integers& values, int64_t base = 0);

}  // namespace gpuemit::test
