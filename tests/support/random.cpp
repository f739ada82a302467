#include "support/random.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <ostream>
#include <utility>

namespace gpuemit::test {
namespace {

static_assert(std::endian::native == std::endian::little, "scalars are cut from 64-bit words");

uint64_t top_bit(gpuemit_type type) { return uint64_t{1} << (8 * facts(type).bytes - 1); }

// Each item is the low bytes of make(kept), and is stored as a whole word that the next overwrites.
template <class Make>
Items column_for(const Mask& mask, gpuemit_type type, Make make) {
  const size_t size = facts(type).bytes;
  Bytes bytes(mask.size() * size + sizeof(uint64_t));
  uint8_t* next = bytes.data();
  for (const uint8_t kept : mask) {
    const uint64_t word = make(kept);
    std::memcpy(next, &word, sizeof word);
    next += size;
  }
  bytes.resize(mask.size() * size);
  return {type, std::move(bytes)};
}

}  // namespace

const std::vector<Pattern>& patterns() {
  static const std::vector<Pattern> all{{0},
                                        {0.0001},
                                        {0.01},
                                        {0.05},
                                        {0.1},
                                        {0.5},
                                        {0.9},
                                        {1},
                                        {0.1, Pattern::kClustered},
                                        {0.5, Pattern::kClustered},
                                        {0.5, Pattern::kPeriodic},
                                        {1.0 / 32, Pattern::kPeriodic},
                                        {1.0 / 4096, Pattern::kPeriodic}};
  return all;
}

std::ostream& operator<<(std::ostream& out, Pattern pattern) {
  constexpr std::array kNames{"scattered", "clustered", "periodic", "half sparse"};
  return out << pattern.density << ' ' << kNames.at(pattern.kind);
}

// The finaliser of SplitMix64.
uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

uint64_t Random::bits() { return scramble(state_ += 0x9e3779b97f4a7c15); }

bool Random::chance(double probability) {
  return static_cast<double>(bits() >> 11) < probability * 0x1p53;
}

Items Random::items(Shape shape, int64_t length) {
  const int64_t size = length * shape.item_bytes();
  const uint64_t used_bits = shape.is_bits() ? 0x0101010101010101 : ~uint64_t{0};
  Bytes bytes((size + 7) / 8 * 8);
  for (int64_t i = 0; i < size; i += 8) {
    const uint64_t word = bits() & used_bits;
    std::memcpy(&bytes[i], &word, sizeof word);
  }
  bytes.resize(size);
  return {shape, std::move(bytes)};
}

Items Random::sample(const Items& from, int64_t length) {
  Items drawn(from.shape(), length);
  for (int64_t i = 0; i < length; ++i) {
    std::memcpy(drawn.at(i), from.at(below(from.length())), from.item_bytes());
  }
  return drawn;
}

Mask Random::mask(int64_t length, Pattern pattern) {
  Mask kept(length);
  if (pattern.kind == Pattern::kPeriodic) {
    const auto period = static_cast<int64_t>(1 / pattern.density);
    for (int64_t i = chance(0.5) ? 0 : period - 1; i < length; i += period) kept[i] = 1;
  } else if (pattern.kind == Pattern::kClustered) {
    for (int64_t i = 0; i < length;) {
      const int64_t longest = std::min(length - i, int64_t{1} << below(17));
      const int64_t run = 1 + below(longest);
      std::fill_n(&kept[i], run, chance(pattern.density));
      i += run;
    }
  } else if (pattern.kind == Pattern::kHalfSparse) {
    const bool dense_first = chance(0.5);
    for (int64_t i = 0; i < length; ++i) {
      kept[i] = chance((i < length / 2) == dense_first ? pattern.density : 0.001) ? 1 : 0;
    }
  } else {
    for (uint8_t& keep : kept) keep = chance(pattern.density) ? 1 : 0;
  }
  return kept;
}

Items Random::nonzero_where(const Mask& mask, gpuemit_type type) {
  if (type == GPUEMIT_BIT) return {type, mask};
  const int size = facts(type).bytes;
  // One bit alone makes a value true, except a real's sign.
  const uint64_t ignored = facts(type).real ? top_bit(type) : 0;
  return column_for(mask, type, [&](uint8_t kept) {
    const uint64_t noise = bits();
    const uint64_t one_bit = uint64_t{1} << (noise & (8 * size - 1));
    return std::array{noise & ignored, one_bit == ignored ? ~uint64_t{0} : one_bit}[kept];
  });
}

Items Random::above_one_where(const Mask& mask, gpuemit_type type) {
  const TypeFacts& scalar = facts(type);
  const uint64_t sign = scalar.lowest < 0 ? top_bit(type) : 0;
  // An exponent that begins with the bits 10 makes a real finite and at least 2.
  const uint64_t raised = scalar.real ? sign >> 1 : 2;
  const uint64_t cleared = scalar.real ? sign | sign >> 2 : sign;
  return column_for(mask, type, [&](uint8_t kept) {
    const uint64_t noise = bits();
    return std::array{sign != 0 ? noise | sign : noise & 1, (noise | raised) & ~cleared}[kept];
  });
}

}  // namespace gpuemit::test
