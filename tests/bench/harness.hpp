// Picks cases, collects their measurements, and prints the table and the CSV.
#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace gpuemit::bench {

// How a GPU's case is run and timed.
enum class Pace {
  kQueued,    // Nothing waits, and events time it.
  kReplayed,  // The same, from a graph.
  kWaited,    // By the wall clock, until the host has the count.
};

struct Setting {
  Pace pace = Pace::kQueued;
  // Unless it is 0, buffers have room for this many times their items more, and only the device
  // knows their lengths.
  int64_t spare = 0;
};

struct Options {
  std::vector<std::string> groups;
  std::vector<std::string> filters;
  std::string csv;
  int repeats = 11;
  int shrink = 0;
  int seed = 1;
  bool time_peers = true;
  Setting setting;
};

struct PeerTime {
  std::string name;
  double micros;
};

struct Measurement {
  double micros = 0;
  double limit_micros = 0;  // The case's least traffic, at the device's copy rate.
  std::vector<PeerTime> peers;
  int64_t produced = 0;
  bool agrees = false;
};

class Harness {
 public:
  explicit Harness(Options options);

  [[nodiscard]] const Options& options() const { return options_; }
  // 2^power, or fewer under --shrink.
  [[nodiscard]] int64_t items(int power) const { return int64_t{1} << (power - options_.shrink); }

  void run_group(const std::string& name, const std::string& title, void (*cases)(Harness&));
  // Measures a case unless it is filtered out. If it throws, it fails and the others still run.
  void run_case(const std::string& name, const std::function<Measurement()>& measure);

  // For the group's cases so far, each beside its quickest peer.
  void print_distribution() const;
  // For the same cases, named FAMILY/SHAPE: each one's time over the median of its family.
  void print_cliffs() const;

  [[nodiscard]] int cases_run() const { return cases_run_; }
  [[nodiscard]] int failures() const { return failures_; }

 private:
  struct Row {
    std::string name;
    Measurement measurement;
    std::string methods;
  };

  [[nodiscard]] bool wanted(const std::string& name) const;
  void write_csv(const Row& row);
  void print_summary() const;

  Options options_;
  std::ofstream csv_;
  std::string group_;
  std::string pending_title_;  // Printed before the group's first case, if it has one.
  std::vector<Row> rows_;
  int cases_run_ = 0;
  int failures_ = 0;
};

}  // namespace gpuemit::bench
