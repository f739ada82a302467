// Cases that are drawn at random, so that nobody chooses them. Each family says how to draw its
// own.
#pragma once

#include <map>

#include "gpu/columns.hpp"

namespace gpuemit::bench {

// The choices of one case.
class Draw {
 public:
  Draw(Harness& harness, int index);

  // With a pace and spare room of their own, which a family may overrule.
  Options& options() { return options_; }

  int64_t below(int64_t bound) { return static_cast<int64_t>(random_at(0, next_++) % bound); }
  bool one_in(int64_t cases) { return below(cases) == 0; }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(std::ssize(values))];
  }

  // These two are even on a logarithmic scale.
  double between(double least, double most);
  int64_t number(int64_t least, int64_t most);

  // As many as take 10^3 to 10^9 bytes.
  int64_t items(int64_t item_bytes);
  // Integers, or records one time in three.
  int item_bytes();
  // Items from a well-aligned address to the start of an array.
  int skipped();
  // One column, or up to kMostColumns one time in three.
  Layout layout();
  // Any type that holds `most`.
  gpuemit_type integer_type(int64_t most);

  // Any condition that can be put on such rows.
  Workload workload(const Layout& layout, int64_t rows);
  // With as many rows as items() gives for them and their mask.
  Workload workload(const Layout& layout);
  // Each item and each result takes so many bytes. No count is above `bound`.
  Counts counts(int64_t item_bytes, int64_t result_bytes, int64_t bound = INT32_MAX);
  // Keys or indices that repeat.
  Indices keys(int64_t items, int64_t places);

  // The name begins with the call.
  void run(const std::string& name, const std::function<Measurement()>& measure);

 private:
  Harness& harness_;
  Options options_;
  std::string name_;
  uint64_t next_;
};

// Defining one at namespace scope adds a family. `weight` is how often it is drawn.
struct RandomFamily {
  RandomFamily(const char* name, int family_weight, void (*draw_case)(Draw&))
      : weight(family_weight), draw(draw_case) {
    all().emplace(name, *this);
  }

  static std::map<std::string_view, RandomFamily>& all() {
    static std::map<std::string_view, RandomFamily> families;
    return families;
  }

  int weight;
  void (*draw)(Draw&);
};

}  // namespace gpuemit::bench
