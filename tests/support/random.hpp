// Seeded data that is the same on every machine.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <iterator>
#include <vector>

#include "support/items.hpp"

namespace gpuemit::test {

// Where a mask's kept items lie.
struct Pattern {
  // kHalfSparse has the density in one half, and keeps one in a thousand in the other.
  enum Kind { kScattered, kClustered, kPeriodic, kHalfSparse };

  double density = 0.5;
  Kind kind = kScattered;
};

const std::vector<Pattern>& patterns();
std::ostream& operator<<(std::ostream& out, Pattern pattern);

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits();
  int64_t below(int64_t bound) { return static_cast<int64_t>(bits() % bound); }
  bool chance(double probability);

  template <class Choices>
  auto pick(const Choices& choices) {
    return choices[below(std::ssize(choices))];
  }

  // Any bit pattern, so reals include NaNs with payloads.
  Items items(Shape shape, int64_t length);
  // Draws with replacement.
  Items sample(const Items& from, int64_t length);
  Mask mask(int64_t length, Pattern pattern = {});

  // Columns of varied values that are not zero, or are above 1, just where the mask is set.
  Items nonzero_where(const Mask& mask, gpuemit_type type);
  Items above_one_where(const Mask& mask, gpuemit_type type);

 private:
  uint64_t state_;
};

// Spreads every bit of a value over the whole result.
uint64_t scramble(uint64_t value);

}  // namespace gpuemit::test
