#include "support/counts.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>

#include "support/sweeps.hpp"

namespace gpuemit::test {
namespace {

struct SpreadFacts {
  const char* name;
  int64_t least;  // Of the even counts that the spread starts from.
  int64_t most;
  int64_t weight;
};

const SpreadFacts& spread_facts(Spread spread) {
  static constexpr std::array<SpreadFacts, kSpreads.size()> kFacts{{{"zeros", 0, 0, 1},
                                                                    {"0..1", 0, 1, 1},
                                                                    {"0..3", 0, 3, 2},
                                                                    {"0..16", 0, 16, 8},
                                                                    {"0..64", 0, 64, 32},
                                                                    {"around 100", 90, 110, 100},
                                                                    {"power law", 0, 0, 8},
                                                                    {"runs of zeros", 1, 16, 2},
                                                                    {"huge first", 0, 0, 1},
                                                                    {"huge middle", 0, 0, 1},
                                                                    {"huge last", 0, 0, 1},
                                                                    {"a few huge", 0, 16, 8}}};
  return kFacts.at(static_cast<size_t>(spread));
}

void make_uneven(Random& random, Spread spread, int64_t huge, Integers& counts) {
  const int64_t length = std::ssize(counts);
  if (spread == Spread::kPowerLaw) {
    for (int64_t& count : counts) count = huge / (1 + random.below(huge)) - 1;
  } else if (spread == Spread::kRunsOfZeros) {
    const Mask busy = random.mask(length, {0.2, Pattern::kClustered});
    for (int64_t i = 0; i < length; ++i) counts[i] *= busy[i];
  } else if (spread == Spread::kFewHuge) {
    for (int i = 0; i < 3; ++i) counts[random.below(length)] = random.below(huge / 2 + 1);
  } else if (spread == Spread::kHugeFirst) {
    counts.front() = huge;
  } else if (spread == Spread::kHugeMiddle) {
    counts[length / 2] = huge;
  } else if (spread == Spread::kHugeLast) {
    counts.back() = huge;
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Spread spread) {
  return out << spread_facts(spread).name;
}

int64_t weight_of(Spread spread) { return spread_facts(spread).weight; }

Integers draw_counts(Random& random, Spread spread, int64_t length, int64_t huge) {
  const SpreadFacts& even = spread_facts(spread);
  Integers counts(length);
  for (int64_t& count : counts) {
    count = std::min(huge, even.least + random.below(even.most - even.least + 1));
  }
  if (length > 0) make_uneven(random, spread, huge, counts);
  return counts;
}

Items stored_as(gpuemit_type type, const Integers& values, int64_t base) {
  // Each value is stored as a whole word, whose high bytes the next one overwrites.
  const size_t size = facts(type).bytes;
  Bytes bytes(values.size() * size + sizeof(uint64_t));
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t word = static_cast<uint64_t>(base) + static_cast<uint64_t>(values[i]);
    std::memcpy(&bytes[i * size], &word, sizeof word);
  }
  bytes.resize(values.size() * size);
  return {type, std::move(bytes)};
}

Items stored_in_any_type(Random& random, const Integers& values, int64_t base) {
  if (values.empty()) return Items(random.pick(kIntegerTypes));
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const auto from = static_cast<Exact>(base);
  return stored_as(draw_type(random, from + *least, from + *most), values, base);
}

}  // namespace gpuemit::test
