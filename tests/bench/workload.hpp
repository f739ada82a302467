// The data of the compaction cases, the same on the host and on a device.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

#include "gpuemit/detail/config.hpp"

namespace gpuemit::bench {

// How a case says which items to keep.
enum class Test {
  kBits,
  kBytes,
  kCompare,  // On the first column, or on the first word of its records.
  kWords,
  kChanges,
  kTerms,  // Comparisons on several other columns of words, joined by "and".
};

constexpr int kMostTerms = 4;

// The select grid.
inline constexpr std::array kTests{Test::kBits, Test::kBytes, Test::kCompare};
inline constexpr std::array kItemSizes{1, 2, 4, 8};
inline constexpr std::array kFractions{0.0001, 0.01, 0.1, 0.5, 0.9};

// Where the kept items lie.
enum class Pattern {
  kRandom,
  kHalfSparse,  // The first half keeps one in 10,000, and the second half the fraction.
  kClustered,   // Runs of 1,000 are kept or dropped whole.
  kPeriodic,
};

struct Workload {
  Test test;
  int item_bytes;
  double fraction;
  int64_t items;
  Pattern pattern = Pattern::kRandom;
  int skipped = 0;  // Items from a well-aligned address to the start of each array and the mask.
  int columns = 1;
  int terms = 0;
};

inline std::string shape_name(const Workload& workload) {
  constexpr std::array kPatterns{"", "half-sparse/", "clustered/", "periodic/"};
  std::ostringstream name;
  if (workload.columns > 1) name << workload.columns << 'x';
  name << workload.item_bytes << "B/" << kPatterns.at(static_cast<size_t>(workload.pattern))
       << workload.fraction;
  return name.str();
}

inline std::string full_name(const Workload& workload) {
  constexpr std::array kNames{"bits/", "bytes/", "compare/", "words/", "changes/", "-terms/"};
  return (workload.test == Test::kTerms ? std::to_string(workload.terms) : "") +
         kNames.at(static_cast<size_t>(workload.test)) + shape_name(workload);
}

inline int64_t mask_bytes(const Workload& workload) {
  const std::array flag_bits{1, 8, 0, 32, 0, 32 * workload.terms};
  const int64_t flags = workload.skipped + workload.items;
  return (flags * flag_bits.at(static_cast<size_t>(workload.test)) + 7) / 8;
}

// What the condition reads.
inline int64_t tested_bytes(const Workload& workload) {
  const bool reads_items = workload.test == Test::kCompare || workload.test == Test::kChanges;
  return reads_items ? workload.items * workload.item_bytes : mask_bytes(workload);
}

// The least traffic: the mask, the input and the output, each once.
inline int64_t traffic(const Workload& workload, int64_t written) {
  return mask_bytes(workload) + (workload.items + written) * workload.item_bytes * workload.columns;
}

// Whether items of this size are records, and not integers.
inline bool is_record(int item_bytes) { return item_bytes > 8 || 8 % item_bytes != 0; }

// Calls `visit` with a zero of the unsigned type of that size.
template <class Visit>
auto with_item_type(int item_bytes, const Visit& visit) {
  if (item_bytes == 1) return visit(uint8_t{});
  if (item_bytes == 2) return visit(uint16_t{});
  if (item_bytes == 4) return visit(uint32_t{});
  if (item_bytes == 8) return visit(uint64_t{});
  throw std::invalid_argument("no integer has " + std::to_string(item_bytes) + " bytes");
}

// SplitMix64: the number at a position of one of many sequences.
GPUEMIT_HOST_DEVICE uint64_t random_at(uint64_t sequence, uint64_t position) {
  uint64_t bits = ((sequence << 48) + position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// At 0.0001, this sequence keeps exactly 100 of the first million items.
constexpr uint64_t kKeepSequence = 36;
constexpr uint64_t kCountSequence = 1;
constexpr uint64_t kInputSequence = 2;
constexpr uint64_t kOutputSequence = 3;
// Each of these is the first of many.
constexpr uint64_t kColumnSequence = 100;
constexpr uint64_t kArraySequence = 200;

GPUEMIT_HOST_DEVICE bool is_kept(int64_t index, double fraction) {
  return random_at(kKeepSequence, index) < static_cast<uint64_t>(fraction * 0x1p64);
}

GPUEMIT_HOST_DEVICE int64_t period(const Workload& workload) {
  return llround(1 / workload.fraction);
}

GPUEMIT_HOST_DEVICE bool keeps(const Workload& workload, int64_t index) {
  if (workload.pattern == Pattern::kPeriodic) return index % period(workload) == 0;
  if (workload.pattern == Pattern::kClustered) return is_kept(index / 1000, workload.fraction);
  const bool sparse = workload.pattern == Pattern::kHalfSparse && index < workload.items / 2;
  return is_kept(index, sparse ? 0.0001 : workload.fraction);
}

GPUEMIT_HOST_DEVICE uint8_t mask_byte_at(const Workload& workload, int64_t index) {
  if (workload.test == Test::kWords) {
    return static_cast<uint8_t>(index % 4 == 0 && keeps(workload, index / 4 - workload.skipped));
  }
  const int64_t flags = workload.test == Test::kBits ? 8 : 1;
  unsigned byte = 0;
  for (int64_t flag = 0; flag < flags; ++flag) {
    byte |= static_cast<unsigned>(keeps(workload, index * flags + flag - workload.skipped)) << flag;
  }
  return static_cast<uint8_t>(byte);
}

// Comparisons keep the items below this.
GPUEMIT_HOST_DEVICE constexpr uint64_t threshold(int item_bytes) {
  return (~uint64_t{0} >> (64 - 8 * item_bytes)) / 3;
}

// The run that an item is in, where one run starts at a random place in each period.
GPUEMIT_HOST_DEVICE int64_t run_at(const Workload& workload, int64_t index) {
  const int64_t length = period(workload);
  const auto start = static_cast<int64_t>(random_at(kKeepSequence, index / length) % length);
  return (index + length - start) / length;
}

// Uniform bytes cannot give a fraction such as 0.0001, so each item is drawn from the side of the
// threshold that keeps() chooses. Masks and comparisons then keep the same items.
template <class Item>
GPUEMIT_HOST_DEVICE Item item_at(const Workload& workload, int64_t index, int column) {
  if (workload.test == Test::kChanges) return static_cast<Item>(run_at(workload, index));
  constexpr uint64_t kThreshold = threshold(sizeof(Item));
  const uint64_t below = random_at(kKeepSequence + 1 + column, index) % kThreshold;
  return static_cast<Item>(keeps(workload, index) ? below : kThreshold + below);
}

// A row that is dropped fails one of the terms, and may fail others.
GPUEMIT_HOST_DEVICE uint32_t term_at(const Workload& workload, int64_t index, int term) {
  const uint64_t any = random_at(kColumnSequence + term, index);
  const bool must_fail =
      static_cast<int>(random_at(kOutputSequence, index) % workload.terms) == term;
  const bool fails = !keeps(workload, index) && (must_fail || any >> 63 != 0);
  return static_cast<uint32_t>(any % threshold(4) + (fails ? threshold(4) : 0));
}

}  // namespace gpuemit::bench
