// Counts on the GPU, set up for gpuemit and its peers.
#pragma once

#include "gpu/by_hand.hpp"

namespace gpuemit::bench {

struct CountsCase : GpuCase {
  // gpuemit's counts have this type and alignment. Most peers get aligned words.
  CountsCase(const Options& options, const Counts& wanted, gpuemit_type type = GPUEMIT_UINT32,
             int skip = 0)
      : GpuCase(options), shape(wanted), items(wanted.items), skipped(skip) {
    uint32_t* words = room_for(items + 1);
    generate_counts(shape, integers_of(words), stream());
    typed = converted(words, items, type, skipped);
    counts = typed.buffer;
    segments = {items, words, room_for(items + 1)};
    scan = cub_offsets(*this, segments);
    scan();
    total = fetch(segments.offsets + items, stream());
  }

  [[nodiscard]] HandCase hand() { return {*this, segments, shape, typed.integers(), total, scan}; }

  [[nodiscard]] Peer after_scan(const Work& copy) const {
    return {"scan+DeviceCopy", in_turn(scan, copy)};
  }

  // Times all sides, as run_peers() does. The traffic leaves the counts out.
  [[nodiscard]] Measurement measure(const Work& ours, const Peers& peers, const Work& clear,
                                    int64_t traffic_bytes, const std::function<bool()>& agrees) {
    Measurement result;
    result.micros = micros(ours);
    run_peers(result, peers, clear, agrees);
    result.produced = total;
    result.limit_micros = limit_micros(items * typed.item_bytes + traffic_bytes);
    return result;
  }

  Counts shape;
  int64_t items;
  int skipped;
  int64_t total = 0;
  Array typed;
  gpuemit_buffer counts = nullptr;
  Segments segments{};
  Work scan;
};

}  // namespace gpuemit::bench
