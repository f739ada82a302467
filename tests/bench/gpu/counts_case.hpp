// Counts on the GPU, set up for gpuemit and for CUB.
#pragma once

#include "gpu/cub_emission.hpp"

namespace gpuemit::bench {

constexpr int kWordBytes = sizeof(uint32_t);

struct CountsCase : GpuCase {
  CountsCase(const Options& options, const Counts& shape) : GpuCase(options), items(shape.items) {
    uint32_t* words = array(kWordBytes, items + 1).words();
    generate_counts(shape, words, stream());
    counts = context().full_items(words, kWordBytes, items);
    segments = {items, words, array(kWordBytes, items + 1).words()};
    scan = cub_offsets(*this, segments);
    scan();
    total = fetch(segments.offsets + items, stream());
  }

  // Times both sides. `copy` is CUB's step after its scan, and the traffic leaves the counts out.
  [[nodiscard]] Measurement measure(const Work& ours, const Work& copy,
                                    int64_t traffic_bytes) const {
    Measurement result;
    result.micros = micros(ours);
    run_peer(result, "scan+DeviceCopy", in_turn(scan, copy));
    result.produced = total;
    result.limit_micros = limit_micros(items * kWordBytes + traffic_bytes);
    return result;
  }

  int64_t items;
  int64_t total = 0;
  gpuemit_buffer counts = nullptr;
  Segments segments{};
  Work scan;
};

}  // namespace gpuemit::bench
