// What the cases on the CPU share.
#pragma once

#include <sched.h>

#include <thread>

#include "harness.hpp"
#include "library.hpp"
#include "timing.hpp"

namespace gpuemit::bench {

inline int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
    throw std::runtime_error("cannot read the affinity mask");
  }
  return CPU_COUNT(&cores);
}

// Calls `work(first, end)` for equal parts of a range, each on its own thread.
inline void in_parts(int threads, int64_t length,
                     const std::function<void(int64_t, int64_t)>& work) {
  std::vector<std::jthread> others;
  for (int part = 1; part < threads; ++part) {
    others.emplace_back(work, length * part / threads, length * (part + 1) / threads);
  }
  work(0, length / threads);
}

template <class Item, class Make>
std::vector<Item> generate(int64_t length, const Make& make) {
  std::vector<Item> items(length);
  in_parts(usable_cores(), length, [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) items[i] = make(i);
  });
  return items;
}

// Times a peer. Under --no-peers it runs once, for its result.
inline void run_peer(const Options& options, Measurement& result, const char* name,
                     const Work& work) {
  if (options.time_peers) {
    result.peers.push_back({name, wall_micros(options.repeats, work)});
  } else {
    work();
  }
}

struct CpuContext : Context {
  explicit CpuContext(int threads) : Context("cpu") {
    check(gpuemit_context_set_option(handle(), GPUEMIT_OPTION_THREADS, threads));
  }
};

}  // namespace gpuemit::bench
