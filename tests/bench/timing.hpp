// What all clocks share, and the host's.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace gpuemit::bench {

using Work = std::function<void()>;

inline Work in_turn(const Work& first, const Work& second) {
  return [=] {
    first();
    second();
  };
}

constexpr int kWarmUps = 2;

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The median, in microseconds. Slow work is repeated less, so that no timing takes many seconds.
// `prepare` runs before each run, untimed.
inline double wall_micros(int repeats, const Work& work, const Work& prepare = {}) {
  using Clock = std::chrono::steady_clock;
  const auto run = [&](int times, std::chrono::milliseconds budget) {
    std::vector<double> micros;
    const Clock::time_point deadline = Clock::now() + budget;
    do {
      if (prepare) prepare();
      const Clock::time_point start = Clock::now();
      work();
      micros.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    } while (std::ssize(micros) < times && Clock::now() < deadline);
    return micros;
  };
  run(kWarmUps, std::chrono::milliseconds(100));
  return median(run(repeats, std::chrono::milliseconds(50) * repeats));
}

}  // namespace gpuemit::bench
