// Neighbour lists with their offsets, for atoms that are sorted into cells as wide as the cutoff.
// Each has about 54 neighbours, among 350 atoms in the 27 cells around it.
#pragma once

#include "gpu/cub_steps.hpp"
#include "gpu/workloads/ways.cuh"

namespace gpuemit::bench::neighbours {

constexpr int kMostNeighbours = 128;
constexpr int kBlockAtoms = 128;
constexpr int kBlockRows = 8192;

struct Atoms {
  // Three cells in a row along x are one run of atoms.
  template <class Visit>
  __device__ void visit_neighbours(uint32_t i, Visit visit) const {
    if (i >= length) return;
    const float4 own = places[i];
    const int x = own.x;
    for (int z = max(static_cast<int>(own.z) - 1, 0); z < min(static_cast<int>(own.z) + 2, side);
         ++z) {
      for (int y = max(static_cast<int>(own.y) - 1, 0); y < min(static_cast<int>(own.y) + 2, side);
           ++y) {
        const uint32_t* row = cells + (z * side + y) * side;
        const uint32_t end = __ldg(row + min(x + 2, side));
        for (uint32_t j = __ldg(row + max(x - 1, 0)); j < end; ++j) {
          const float4 other = __ldg(places + j);
          const float3 d{other.x - own.x, other.y - own.y, other.z - own.z};
          if (fmaf(d.x, d.x, fmaf(d.y, d.y, d.z * d.z)) < 1 && j != i) visit(j);
        }
      }
    }
  }

  __device__ uint32_t count(uint32_t i) const {
    uint32_t found = 0;
    visit_neighbours(i, [&](uint32_t /*j*/) { ++found; });
    return found;
  }

  uint32_t length;
  int side;  // In cells.
  float4* places;
  uint32_t* cells;  // Offsets into the places.
};

__device__ inline float4 place_of(uint32_t atom, int side) {
  const auto along = [=](int axis) {
    return fminf(side * uniform_at(kColumnSequence + axis, atom), side - 0x1p-10F);
  };
  return {along(0), along(1), along(2), 0};
}

inline void generate(GpuCase& gpu, Atoms atoms) {
  uint32_t* keys = gpu.room_for(atoms.length);
  uint32_t* order = gpu.room_for(atoms.length);
  for_each(atoms.length, gpu.stream(), [=] __device__(uint32_t i) {
    const float4 p = place_of(i, atoms.side);
    keys[i] = (static_cast<int>(p.z) * atoms.side + static_cast<int>(p.y)) * atoms.side +
              static_cast<int>(p.x);
  });
  const uint32_t cells = atoms.side * atoms.side * atoms.side;
  const Sorter sorter(gpu, atoms.length);
  sorter.sort(keys, gpu.sequence(atoms.length), order, atoms.length, cells);
  sorter.find_offsets(atoms.length, cells, atoms.cells);
  for_each(atoms.length, gpu.stream(),
           [=] __device__(uint32_t i) { atoms.places[i] = place_of(order[i], atoms.side); });
}

inline void count_neighbours(Atoms atoms, uint32_t* counts, cudaStream_t stream) {
  for_each(atoms.length, stream, [=] __device__(uint32_t i) { counts[i] = atoms.count(i); });
}

inline void write_by_atoms(Atoms atoms, const uint32_t* offsets, uint32_t* lists,
                           cudaStream_t stream) {
  for_each(atoms.length, stream, [=] __device__(uint32_t i) {
    uint32_t* next = lists + offsets[i];
    atoms.visit_neighbours(i, [&](uint32_t j) { *next++ = j; });
  });
}

// A block's lists go through shared memory, as far as they fit.
__global__ void __launch_bounds__(kBlockAtoms)
    staging_kernel(Atoms atoms, const uint32_t* offsets, uint32_t* lists) {
  __shared__ uint32_t stage[kBlockRows];
  const auto offset = [&](uint32_t k) {
    return offsets[min(blockIdx.x * kBlockAtoms + k, atoms.length)];
  };
  const uint32_t first = offset(0);
  uint32_t row = offset(threadIdx.x) - first;
  atoms.visit_neighbours(blockIdx.x * kBlockAtoms + threadIdx.x, [&](uint32_t j) {
    if (row < kBlockRows) {
      stage[row] = j;
    } else {
      lists[first + row] = j;
    }
    ++row;
  });
  __syncthreads();
  const uint32_t staged = min(offset(kBlockAtoms) - first, kBlockRows);
  for (uint32_t k = threadIdx.x; k < staged; k += kBlockAtoms) lists[first + k] = stage[k];
}

struct Case : GpuCase {
  Case(const Options& options, int side)
      : GpuCase(options),
        length(std::lround(13.3 * side * side * side)),
        atoms{static_cast<uint32_t>(length), side, room_for<float4>(length),
              room_for(side * side * side + 1)} {
    generate(*this, atoms);
  }

  void compare(Measurement& result) {
    uint32_t* counts = room_for(length + 1);
    uint32_t* starts = room_for(length + 1);
    uint32_t* expected = room_for(room);
    const Work count_and_scan = [&, scanner = Scanner(*this, length + 1)] {
      count_neighbours(atoms, counts, stream());
      scanner.scan(counts, starts, length + 1);
    };
    const Work learn_total = [&] { result.produced = await(starts + length); };
    const uint32_t blocks = blocks_for(length, kBlockAtoms);
    const Work usual = [&] {
      count_and_scan();
      learn_total();
      write_by_atoms(atoms, starts, expected, stream());
    };
    const Work staged = [&] {
      count_and_scan();
      staging_kernel<<<blocks, kBlockAtoms, 0, stream()>>>(atoms, starts, expected);
      learn_total();
    };
    run_peers(result, {{"usual", usual}, {"by hand", staged}},
              clearing(expected, kWordBytes * room), [&] {
                return found > 0 && found == result.produced &&
                       holds(lists, expected, kWordBytes, found) &&
                       holds(offsets, starts, kWordBytes, length + 1);
              });
    result.limit_micros = limit_micros(20 * length + kWordBytes * found);
  }

  int64_t length;
  Atoms atoms;
  int64_t room = 64 * length;
  Array lists = array(kWordBytes, room);
  Array offsets = array(kWordBytes, length + 1);
  int64_t found = -1;  // By gpuemit.
};

struct Search {
  template <class Out>
  __device__ void operator()(int64_t i, Out& out) const {
    atoms.visit_neighbours(i, [&](uint32_t j) { out.emit(j); });
  }
  Atoms atoms;
};

inline Work by_emit(Case& gpu) {
  return [&gpu] {
    check(emit<uint32_t, kMostNeighbours>(gpu.length, Search{gpu.atoms}, gpu.lists.buffer,
                                          {.offsets = gpu.offsets.buffer, .count = &gpu.found}));
  };
}

inline Work by_count_and_emit(Case& gpu) {
  return [&gpu] {
    check(count_and_emit<uint32_t>(gpu.length, Search{gpu.atoms}, gpu.lists.buffer,
                                   {.offsets = gpu.offsets.buffer, .count = &gpu.found}));
  };
}

__global__ void counting_first_kernel(Atoms atoms, OrderedSink<uint32_t> sink) {
  __shared__ BlockEmitter<OrderedSink<uint32_t>, kBlockRows> emitter;
  const uint32_t i = blockIdx.x * kBlockAtoms + threadIdx.x;
  auto out = emitter.reserve(sink, atoms.count(i));
  atoms.visit_neighbours(i, [&](uint32_t j) { out.emit(j); });
  out.commit();
}

inline Work counting_first(Case& gpu) {
  return [&gpu] {
    OrderedSink<uint32_t> sink;
    check(sink.open({gpu.lists.buffer}, gpu.length, kBlockAtoms, {.offsets = gpu.offsets.buffer}));
    counting_first_kernel<<<blocks_for(gpu.length, kBlockAtoms), kBlockAtoms, 0, gpu.stream()>>>(
        gpu.atoms, sink);
    check(sink.close(&gpu.found));
  };
}

inline void run(Harness& harness) {
  run_ways<Case>(
      harness, "neighbours/2M", std::max(54 >> harness.options().shrink / 3, 3),
      {{"emit", by_emit}, {"count-and-emit", by_count_and_emit}, {"ordered-sink", counting_first}});
}

}  // namespace gpuemit::bench::neighbours
