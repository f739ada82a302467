#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <span>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "support/method_log.hpp"

namespace gpuemit::bench {
namespace {

// Ratios of which more is better.
class Ratios {
 public:
  void add(double ratio, const std::string& name) {
    if (count_ == 0 || ratio < worst_) {
      worst_ = ratio;
      worst_name_ = name;
    }
    log_sum_ += std::log(ratio);
    ++count_;
  }

  void print(const std::string& label, double scale, const char* unit) const {
    if (count_ == 0) return;
    std::printf("  %s: geometric mean %.2f%s, worst %.2f%s (%s)\n", label.c_str(),
                scale * std::exp(log_sum_ / count_), unit, scale * worst_, unit,
                worst_name_.c_str());
  }

 private:
  double log_sum_ = 0;
  int count_ = 0;
  double worst_ = 0;
  std::string worst_name_;
};

double share(const Measurement& measurement) {
  return measurement.limit_micros / measurement.micros;
}

double speed_up(const Measurement& measurement, const PeerTime& peer) {
  return peer.micros / measurement.micros;
}

double speed_up(const Measurement& measurement) {
  return speed_up(measurement, std::ranges::min(measurement.peers, {}, &PeerTime::micros));
}

// One of the parts of a name, between its slashes.
std::string part_of(const std::string& name, int position) {
  size_t first = 0;
  for (int k = 0; k < position; ++k) first = name.find('/', first) + 1;
  return name.substr(first, name.find('/', first) - first);
}

void print_row(const std::string& name, const Measurement& measurement,
               const std::string& methods) {
  std::printf("%-48s %9.1f %5.0f%%", name.c_str(), measurement.micros, 100 * share(measurement));
  for (const PeerTime& peer : measurement.peers) {
    std::printf(" | %s %8.1f %5.2fx", peer.name.c_str(), peer.micros, speed_up(measurement, peer));
  }
  if (!methods.empty()) std::printf(" | %s", methods.c_str());
  std::puts(measurement.agrees ? "" : "  RESULTS DIFFER");
}

}  // namespace

Harness::Harness(Options options) : options_(std::move(options)) {
  if (options_.csv.empty()) return;
  csv_.open(options_.csv);
  if (!csv_) throw std::runtime_error("cannot write " + options_.csv);
  csv_ << "group,case,method,produced,agrees,us,limit_us,share,peer,peer_us,speed_up\n";
}

void Harness::run_group(const std::string& name, const std::string& title,
                        void (*cases)(Harness&)) {
  group_ = name;
  pending_title_ = title;
  rows_.clear();
  cases(*this);
  if (!rows_.empty()) print_summary();
}

void Harness::run_case(const std::string& name, const std::function<Measurement()>& measure) {
  const std::string full_name = group_ + "/" + name;
  if (!wanted(full_name)) return;
  if (!pending_title_.empty()) {
    std::printf("\n%s\n%-48s %9s %6s%s\n", std::exchange(pending_title_, "").c_str(), "case", "us",
                "share", options_.time_peers ? " | peer, us, speed-up" : "");
  }
  ++cases_run_;
  try {
    const test::MethodLog log;
    Row& row = rows_.emplace_back(Row{full_name, measure(), ""});
    for (const std::string& method : log.methods())
      row.methods += (row.methods.empty() ? "" : " ") + method;
    print_row(row.name, row.measurement, row.methods);
    if (csv_.is_open()) write_csv(row);
    if (!row.measurement.agrees) ++failures_;
  } catch (const std::exception& error) {
    std::printf("%-48s FAILED: %s\n", full_name.c_str(), error.what());
    ++failures_;
  }
  std::fflush(stdout);
}

bool Harness::wanted(const std::string& name) const {
  const auto matches = [&](const std::string& text) {
    return name.find(text) != std::string::npos;
  };
  return options_.filters.empty() || std::ranges::any_of(options_.filters, matches);
}

void Harness::write_csv(const Row& row) {
  const Measurement& measurement = row.measurement;
  const auto begin_line = [&]() -> std::ostream& {
    return csv_ << group_ << ',' << row.name << ',' << row.methods << ',' << measurement.produced
                << ',' << measurement.agrees << ',' << measurement.micros << ','
                << measurement.limit_micros << ',' << share(measurement) << ',';
  };
  if (measurement.peers.empty()) begin_line() << ",,\n";
  for (const PeerTime& peer : measurement.peers) {
    begin_line() << peer.name << ',' << peer.micros << ',' << speed_up(measurement, peer) << '\n';
  }
  if (!csv_.flush()) throw std::runtime_error("cannot write " + options_.csv);
}

void Harness::print_distribution() const {
  constexpr size_t kWorstShown = 20;
  std::map<std::string, Ratios> calls;
  std::vector<std::pair<double, const Row*>> ranked;
  for (const Row& row : rows_) {
    if (row.measurement.peers.empty()) continue;
    ranked.emplace_back(speed_up(row.measurement), &row);
    calls[part_of(row.name, 2)].add(ranked.back().first, row.name);
  }
  if (ranked.empty()) return;
  std::ranges::sort(ranked);
  std::puts("\nThe worst cases");
  for (const auto& [ratio, row] : std::span(ranked).first(std::min(ranked.size(), kWorstShown))) {
    print_row(row->name, row->measurement, row->methods);
  }
  for (const double least : {0.8, 0.95, 1.1, 1.5, 2.0, 4.0}) {
    const auto count =
        std::ranges::count_if(ranked, [least](const auto& each) { return each.first >= least; });
    std::printf("  at least %.2fx the best peer: %.1f%%\n", least,
                100.0 * static_cast<double>(count) / static_cast<double>(ranked.size()));
  }
  for (const auto& [call, ratios] : calls) ratios.print(call, 1, "x");
}

void Harness::print_cliffs() const {
  constexpr size_t kWorstShown = 15;
  std::map<std::string, std::vector<std::pair<double, std::string>>> families;
  for (const Row& row : rows_)
    families[part_of(row.name, 1)].emplace_back(row.measurement.micros, row.name);
  std::vector<std::tuple<double, double, std::string>> ranked;
  for (auto& [family, shapes] : families) {
    std::ranges::sort(shapes);
    const double usual = shapes[(shapes.size() - 1) / 2].first;
    for (const auto& [micros, name] : shapes) ranked.emplace_back(micros / usual, micros, name);
    std::printf("  %-24s median %9.1f us, slowest %7.1fx (%s)\n", family.c_str(), usual,
                shapes.back().first / usual, shapes.back().second.c_str());
  }
  if (ranked.empty()) return;
  std::ranges::sort(ranked, std::greater{});
  ranked.resize(std::min(ranked.size(), kWorstShown));
  std::puts("\nThe worst cliffs, over their family's median");
  for (const auto& [ratio, micros, name] : ranked)
    std::printf("%-48s %9.1f %7.1fx\n", name.c_str(), micros, ratio);
}

void Harness::print_summary() const {
  Ratios shares;
  Ratios over_best;
  std::map<std::string, Ratios> speed_ups;
  for (const Row& row : rows_) {
    if (row.measurement.limit_micros > 0) shares.add(share(row.measurement), row.name);
    if (!row.measurement.peers.empty()) over_best.add(speed_up(row.measurement), row.name);
    for (const PeerTime& peer : row.measurement.peers) {
      speed_ups[peer.name].add(speed_up(row.measurement, peer), row.name);
    }
  }
  shares.print("share", 100, "%");
  for (const auto& [peer, ratios] : speed_ups) ratios.print("speed-up over " + peer, 1, "x");
  if (speed_ups.size() > 1) over_best.print("speed-up over the best peer", 1, "x");
}

}  // namespace gpuemit::bench
