// A top-down breadth-first search of a symmetric R-MAT graph, with 32 edges for each vertex. It has
// a few large levels, and a path that hangs from the largest hub adds as many tiny ones as it is
// long.
#pragma once

#include "gpu/cub_select.hpp"
#include "gpu/cub_steps.hpp"
#include "gpu/workloads/ways.cuh"

namespace gpuemit::bench::search {

constexpr uint32_t kNone = ~0U;
constexpr int kMostLevels = 1024;

struct Size {
  int scale;
  uint32_t path;
};

struct Graph {
  __device__ uint32_t degree(uint32_t vertex) const {
    return offsets[vertex + 1] - offsets[vertex];
  }
  __device__ bool claims(uint32_t vertex, uint32_t level) const {
    return levels[vertex] == kNone && atomicCAS(levels + vertex, kNone, level) == kNone;
  }

  uint32_t* offsets;
  uint32_t* targets;
  uint32_t* levels;
};

// The quadrants have 57, 19, 19 and 5 in 100 of the edges. Vertex 0 is the largest hub.
inline void generate_edges(Size size, uint32_t edges, uint32_t* sources, uint32_t* targets,
                           cudaStream_t stream) {
  for_each(edges / 2, stream, [=] __device__(uint32_t edge) {
    const uint32_t vertices = 1U << size.scale;
    uint32_t from = 0;
    uint32_t to = 0;
    for (int bit = 0; bit < size.scale; ++bit) {
      const uint32_t draw = static_cast<uint32_t>(random_at(kColumnSequence + bit, edge)) % 100;
      from |= uint32_t{draw >= 76} << bit;
      to |= uint32_t{draw >= 95 || (draw >= 57 && draw < 76)} << bit;
    }
    const bool is_on_path = edge < size.path;
    from = is_on_path ? (edge == 0 ? 0 : vertices + edge - 1) : shuffled(from, vertices);
    to = is_on_path ? vertices + edge : shuffled(to, vertices);
    sources[2 * edge] = targets[2 * edge + 1] = from;
    targets[2 * edge] = sources[2 * edge + 1] = to;
  });
}

// The usual advance leaves a slot for each edge, which a selection then filters.
struct AdvanceJob {
  __device__ uint32_t count(uint32_t i) const { return graph.degree(frontier[i]); }
  __device__ uint32_t state(uint32_t i) const { return graph.offsets[frontier[i]]; }
  __device__ void make(uint32_t first, uint32_t k, uint32_t row) const {
    const uint32_t vertex = graph.targets[first + k];
    slots[row] = graph.claims(vertex, level) ? vertex : kNone;
  }
  Graph graph;
  const uint32_t* frontier;
  uint32_t level;
  uint32_t* slots;
};

// By hand, a level is one launch. One atomic gives a block's new vertices their places in the next
// frontier, and their edges' places among its edges.
struct Entry {
  uint32_t begin;  // Among the frontier's edges.
  uint32_t first;  // Among the graph's.
};
using Tally = unsigned long long;  // Vertices in the high half, and edges in the low one.
constexpr int kEdgesEach = 4;

__global__ void __launch_bounds__(kThreads)
    level_kernel(Graph graph, const Entry* frontier, Tally size, uint32_t level, Entry* next,
                 Tally* next_size) {
  __shared__ uint32_t owners[2];
  __shared__ uint64_t sums[kThreads / 32];
  __shared__ Tally taken;
  const uint32_t first = blockIdx.x * kThreads * kEdgesEach;
  const uint32_t end = min(first + kThreads * kEdgesEach, static_cast<uint32_t>(size));
  const auto owner_of = [&](uint32_t edge, uint32_t from, uint32_t to) {
    return from + partition_point(to - from,
                                  [&](uint32_t k) { return frontier[from + k + 1].begin <= edge; });
  };
  if (threadIdx.x < 2)
    owners[threadIdx.x] = owner_of(threadIdx.x == 0 ? first : end - 1, 0, (size >> 32) - 1);
  __syncthreads();

  uint32_t found[kEdgesEach];
#pragma unroll
  for (int k = 0; k < kEdgesEach; ++k) {
    const uint32_t edge = first + k * kThreads + threadIdx.x;
    found[k] = kNone;
    if (edge >= end) continue;
    const Entry owner = frontier[owner_of(edge, owners[0], owners[1])];
    found[k] = graph.targets[owner.first + edge - owner.begin];
  }
  uint64_t mine = 0;
#pragma unroll
  for (int k = 0; k < kEdgesEach; ++k) {
    if (found[k] != kNone && !graph.claims(found[k], level)) found[k] = kNone;
    if (found[k] != kNone) mine += uint64_t{1} << 32 | graph.degree(found[k]);
  }
  if (__syncthreads_or(mine != 0) == 0) return;
  const auto [before, total] = detail::block_exclusive_sum<kThreads / 32>(mine, sums);
  if (threadIdx.x == 0) taken = atomicAdd(next_size, total);
  __syncthreads();
  uint64_t at = taken + before;
#pragma unroll
  for (int k = 0; k < kEdgesEach; ++k) {
    if (found[k] == kNone) continue;
    next[at >> 32] = {static_cast<uint32_t>(at), graph.offsets[found[k]]};
    at += uint64_t{1} << 32 | graph.degree(found[k]);
  }
}

__global__ void start_kernel(Graph graph, uint32_t source, uint32_t* frontier, Entry* entries) {
  graph.levels[source] = 0;
  frontier[0] = source;
  entries[0] = {0, graph.offsets[source]};
}

struct Case : GpuCase {
  Case(const Options& options, Size size)
      : GpuCase(options),
        vertices((1 << size.scale) + size.path),
        edges((32 << size.scale) + 2 * size.path) {
    uint32_t* sources = room_for(edges);
    uint32_t* by_target = room_for(edges);
    const Sorter sorter(*this, edges);
    generate_edges(size, edges, sources, slots.words(), stream());
    sorter.sort(slots.words(), sources, by_target, edges, vertices);
    copy(slots.data, sorter.sorted_keys(), kWordBytes * edges);
    sorter.sort(by_target, slots.words(), graph.targets, edges, vertices);
    sorter.find_offsets(edges, vertices, graph.offsets);
    // A vertex of low degree.
    do {
      ++source;
      source_degree = await(graph.offsets + source + 1) - await(graph.offsets + source);
    } while ((source_degree < 2 || source_degree > 8) && source + 1 < vertices);
  }

  void start(const Graph& on) const {
    check(cudaMemsetAsync(on.levels, 0xff, kWordBytes * vertices, stream()));
    start_kernel<<<1, 1, 0, stream()>>>(on, source, frontiers[0].words(), entries[0]);
  }

  Work usual(const Graph& on) {
    const int64_t scratch_bytes = edges / 8 + (1 << 20);
    CubSelection select{{Test::kCompare, kWordBytes, 0, 0}, nullptr,      allocate(scratch_bytes),
                        static_cast<size_t>(scratch_bytes), peer_count(), stream()};
    return [this, on, select, expander = Expander<1>(*this, vertices, edges / 8)]() mutable {
      start(on);
      uint32_t* frontier = frontiers[0].words();
      for (uint32_t size = 1, level = 1; size > 0; ++level, size = *select.count) {
        select.workload.items =
            await(expander.run(AdvanceJob{on, frontier, level, slots.words()}, size));
        cub_select(select, slots.data, frontier);
        wait();
      }
    };
  }

  Work by_hand(const Graph& on) {
    return [this, on, sizes = room_for<Tally>(kMostLevels)] {
      start(on);
      check(cudaMemsetAsync(sizes, 0, sizeof(Tally) * kMostLevels, stream()));
      Tally size = Tally{1} << 32 | source_degree;
      for (uint32_t level = 1; size != 0; size = await(sizes + level++)) {
        level_kernel<<<blocks_for(static_cast<uint32_t>(size), kThreads * kEdgesEach), kThreads, 0,
                       stream()>>>(on, entries[(level - 1) % 2], size, level, entries[level % 2],
                                   sizes + level);
      }
    };
  }

  void compare(Measurement& result) {
    const Graph theirs{graph.offsets, graph.targets, room_for(vertices)};
    run_peers(result, {{"usual", usual(theirs)}, {"by hand", by_hand(theirs)}}, {},
              [&] { return holds(levels, theirs.levels, kWordBytes, vertices); });
    result.produced = vertices;
    result.limit_micros = limit_micros(kWordBytes * (edges + 2 * vertices));
  }

  int64_t vertices;
  int64_t edges;
  Array offsets = array(kWordBytes, vertices + 1);
  Array targets = array(kWordBytes, edges);
  Array levels = array(kWordBytes, vertices);
  Graph graph{offsets.words(), targets.words(), levels.words()};
  Array slots = array(kWordBytes, edges);
  Array frontiers[2] = {array(kWordBytes, vertices), array(kWordBytes, vertices)};
  Entry* entries[2] = {room_for<Entry>(vertices), room_for<Entry>(vertices)};
  uint32_t source = 0;
  uint32_t source_degree = 0;
};

inline void advance(Graph graph, const Array& frontier, uint32_t level, const Array& next,
                    int64_t* size) {
  check(expand_and_filter<uint32_t>(
      frontier.buffer,
      [graph, vertices = frontier.words()] __device__(int64_t i) {
        return Rows{graph.degree(vertices[i]), graph.offsets[vertices[i]]};
      },
      [=] __device__(int64_t /*i*/, int64_t k, uint32_t first, auto& out) {
        const uint32_t vertex = graph.targets[first + k];
        if (graph.claims(vertex, level)) out.emit(vertex);
      },
      next.buffer, {.flags = GPUEMIT_UNORDERED, .count = size}));
}

// The host looks at the frontier's length once in kPeriod levels.
template <uint32_t kPeriod>
Work by_expand(Case& gpu) {
  return [&gpu] {
    gpu.start(gpu.graph);
    check(gpuemit_buffer_set_length(gpu.frontiers[0].buffer, 1));
    int64_t size = 1;
    for (uint32_t level = 1; size > 0; ++level) {
      advance(gpu.graph, gpu.frontiers[(level - 1) % 2], level, gpu.frontiers[level % 2],
              level % kPeriod == 0 ? &size : nullptr);
    }
  };
}

__global__ void collecting_kernel(Graph graph, const uint32_t* frontier, uint32_t size,
                                  uint32_t level, Appender<uint32_t> next) {
  __shared__ BlockCollector<uint32_t, 2048> collector;
  collector.start(next);
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  if (i < size) {
    const uint32_t end = graph.offsets[frontier[i] + 1];
    for (uint32_t edge = graph.offsets[frontier[i]]; edge < end; ++edge) {
      const uint32_t vertex = graph.targets[edge];
      if (graph.claims(vertex, level)) collector.append(vertex);
    }
  }
  collector.flush();
}

inline Work by_collector(Case& gpu) {
  return [&gpu] {
    gpu.start(gpu.graph);
    for (int64_t size = 1, level = 1; size > 0; ++level) {
      gpuemit_buffer next = gpu.frontiers[level % 2].buffer;
      Appender<uint32_t> appender;
      check(gpuemit_buffer_set_length(next, 0));
      check(appender.open(next));
      collecting_kernel<<<blocks_for(size), kThreads, 0, gpu.stream()>>>(
          gpu.graph, gpu.frontiers[(level - 1) % 2].words(), size, level, appender);
      size = length_of(next);
    }
  };
}

inline void run(Harness& harness) {
  const auto scale = [&](int wanted) { return std::max(wanted - harness.options().shrink, 10); };
  for (const auto& [name, size] :
       {std::pair{"search/2^22", Size{scale(22), 0}}, {"search/2^16+path", Size{scale(16), 200}}}) {
    run_ways<Case>(harness, name, size,
                   {{"expand", by_expand<1>},
                    {"expand-wait-each-8", by_expand<8>},
                    {"collector", by_collector}});
  }
}

}  // namespace gpuemit::bench::search
