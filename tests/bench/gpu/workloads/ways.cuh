// What the workloads share.
#pragma once

#include "gpu/any_shape.hpp"
#include "gpu/balanced.cuh"
#include "gpuemit/device.cuh"

namespace gpuemit::bench {

template <class Case>
struct NamedWay {
  const char* name;
  Work (*prepare)(Case&);
};

// A case is made from options and a size, and its `compare` runs its peers.
template <class Case, class Size>
void run_ways(Harness& harness, const std::string& name, Size size,
              std::initializer_list<NamedWay<Case>> ways) {
  for (const NamedWay<Case>& way : ways) {
    harness.run_case(name + "/" + way.name, [&] {
      Case gpu(at_pace(harness.options(), Pace::kWaited), size);
      Measurement result;
      result.micros = gpu.micros(way.prepare(gpu));
      gpu.compare(result);
      return result;
    });
  }
}

// From 0 up to 1.
__device__ inline float uniform_at(uint64_t sequence, uint64_t position) {
  return (random_at(sequence, position) >> 40) * 0x1p-24F;
}

}  // namespace gpuemit::bench
