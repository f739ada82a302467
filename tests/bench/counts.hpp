// The counts, keys and indices of the cases, the same on the host and on a device.
#pragma once

#include "workload.hpp"

namespace gpuemit::bench {

enum class Spread {
  kUniform,      // From `least` to `most`.
  kOneInTwenty,  // As kUniform for one item in twenty, and zero for the rest.
  kEmptyRuns,    // As kUniform, but every second eighth of the items is all zeros.
  kStrided,      // Every `stride`-th is `most`, and the others are `least`.
  kPowerLaw,     // One in 2k is k or more, up to `most`. The mean is about ln(most) / 2.
  kOneHuge,      // One is `most`, and the others are zero.
};

struct Counts {
  // Whether a peer that divides its work by items would leave most of it to a few threads.
  [[nodiscard]] bool is_skewed() const {
    return most > (spread >= Spread::kPowerLaw ? 16 : 1 << 16);
  }

  [[nodiscard]] std::string name() const {
    constexpr std::array kNames{"",         "one-in-20-",  "empty-runs-",
                                "strided-", "heavy-tail-", "one-giant-"};
    return kNames.at(static_cast<size_t>(spread)) + std::to_string(least) + ".." +
           std::to_string(most) + "/n=" + std::to_string(items);
  }

  Spread spread;
  int64_t items;
  int64_t least;
  int64_t most;
  int64_t stride = 64;
};

inline Counts up_to(int64_t most, int64_t items) { return {Spread::kUniform, items, 0, most}; }

GPUEMIT_HOST_DEVICE uint32_t count_at(const Counts& counts, int64_t index) {
  const auto draw = static_cast<int64_t>(random_at(kCountSequence, index) >> 1);
  if (counts.spread == Spread::kOneHuge) return index == counts.items / 3 ? counts.most : 0;
  if (counts.spread == Spread::kPowerLaw) return counts.most / (1 + draw % (2 * counts.most));
  if (counts.spread == Spread::kStrided)
    return index % counts.stride == 0 ? counts.most : counts.least;
  if (counts.spread == Spread::kOneInTwenty && (draw >> 32) % 20 != 0) return 0;
  if (counts.spread == Spread::kEmptyRuns && 8 * index / counts.items % 2 == 1) return 0;
  return counts.least + draw % (counts.most - counts.least + 1);
}

enum class Spacing {
  kShuffled,      // Each place once at most, in a random order.
  kReversed,      // The same, from the last.
  kStrided,       // Multiples of the stride, which wrap around the places.
  kEven,          // Any place, as likely as any other.
  kNearlySorted,  // Rising, but one in ten has strayed by up to 128.
  kHot,           // Nine in ten are one place.
  kHeavyTail,     // Each doubling of the places is about as likely as the one before.
  kGaps,          // Only the first and the last sixteenth of the places.
  kTwoPlaces,
  kOnePlace,
};

// Indices or keys, each below `places`.
struct Indices {
  [[nodiscard]] bool are_distinct() const {
    return spacing <= Spacing::kStrided && (items - 1) * stride < places;
  }

  [[nodiscard]] std::string spacing_name() const {
    constexpr std::array kNames{"shuffled", "reversed",   "stride-", "even",       "nearly-sorted",
                                "hot",      "heavy-tail", "gaps",    "two-places", "one-place"};
    return kNames.at(static_cast<size_t>(spacing)) +
           (spacing == Spacing::kStrided ? std::to_string(stride) : "");
  }

  [[nodiscard]] bool are_permutation() const { return are_distinct() && items == places; }

  Spacing spacing;
  int64_t items;
  int64_t places;
  int64_t stride = 1;
  double inside = 1;  // The fraction that is below `places`. The others equal it.
};

// An odd multiple and a folding of the high bits are both one to one below a power of two, and
// repeating them until the number is below `length` keeps that.
GPUEMIT_HOST_DEVICE uint64_t shuffled(uint64_t index, uint64_t length) {
  uint64_t mask = length - 1;
  for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
  do {
    for (int round = 0; round < 3; ++round) {
      index = index * (random_at(kInputSequence, round) | 1) & mask;
      index ^= index >> 11;
    }
  } while (index >= length);
  return index;
}

GPUEMIT_HOST_DEVICE uint64_t index_at(const Indices& shape, int64_t index) {
  const uint64_t places = shape.places;
  if (shape.inside < 1 && !is_kept(index, shape.inside)) return places;
  const uint64_t any = random_at(kCountSequence, index) % places;
  const uint64_t choice = random_at(kOutputSequence, index);
  const bool is_usual = choice % 10 != 0;
  switch (shape.spacing) {
    case Spacing::kShuffled:
      return shuffled(index % places, places);
    case Spacing::kReversed:
      return places - 1 - index % places;
    case Spacing::kStrided:
      return index * shape.stride % places;
    case Spacing::kNearlySorted:
      return (index * places / shape.items + (is_usual ? 0 : 128 * places + choice % 257 - 128)) %
             places;
    case Spacing::kHot:
      return is_usual ? 1 % places : any;
    case Spacing::kHeavyTail:
      return any >> choice % 24;
    case Spacing::kGaps:
      return choice % 2 == 0 ? any / 16 : places - 1 - any / 16;
    case Spacing::kTwoPlaces:
      return choice % 2 * (places - 1);
    case Spacing::kOnePlace:
      return places / 3;
    default:
      return any;
  }
}

}  // namespace gpuemit::bench
