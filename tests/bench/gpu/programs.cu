// The examples' particle step and wavefront loop, beside the same with CUB in gpuemit's place.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gpu/any_shape.hpp"
#include "gpu/cub_steps.hpp"
#include "groups.hpp"

// The examples have a check() of their own. All that they include is included above.
namespace examples {
#include "../../../examples/cuda/particle_step.cuh"
#include "../../../examples/cuda/wavefront_loop.cuh"
}  // namespace examples

namespace gpuemit::bench {
namespace {

namespace particles = examples::particles;
namespace wavefront = examples::wavefront;
using particles::blocks_for;
using particles::kCells;
using particles::kNeighbours;

constexpr int kTableColumns = kSevenColumns.columns;

particles::Arrays arrays_of(const Table& table) {
  particles::Arrays arrays{};
  for (int column = 0; column < kTableColumns; ++column)
    arrays.columns[column] = reinterpret_cast<double*>(table.columns[column]);
  return arrays;
}

// The peer too drops rows by sorting them past the last cell, and it gathers its leavers straight
// to where they arrive. It is told how many leave, for which it would have to wait a second time.
Measurement measure_particles(GpuCase& gpu, int64_t rows) {
  const int64_t capacity = rows + rows / 16;
  cudaStream_t stream = gpu.stream();
  const Columns start = Columns::random(gpu, kSevenColumns, rows);
  particles::scatter_at_random<<<blocks_for(rows), particles::kThreads, 0, stream>>>(
      arrays_of(start.table), rows);

  Measurement result;
  particles::Box box(gpu.context().handle(), capacity);
  int64_t leavers = 0;
  result.micros = gpu.micros(
      [&] { leavers = box.step(); },
      [&] {
        for (int column = 0; column < kTableColumns; ++column) {
          gpu.copy(box.particles.arrays.columns[column], start.table.columns[column], 8 * rows);
          check(gpuemit_buffer_set_length(box.particles.buffers[column], rows));
        }
      });

  const Columns table(gpu, kSevenColumns, capacity);
  const Columns sorted(gpu, kSevenColumns, capacity);
  Table tail = table.table;
  for (int column = 0; column < kTableColumns; ++column) tail.columns[column] += 8 * rows;
  const auto words = [&] { return gpu.array(4, std::max<int64_t>(capacity, kCells + 1)).words(); };
  uint32_t* cells = words();
  uint32_t* list = words();
  uint32_t* keys = words();
  uint32_t* order = words();
  uint32_t* offsets = words();
  auto* neighbours = reinterpret_cast<uint8_t*>(gpu.allocate(rows));
  auto* length = reinterpret_cast<int64_t*>(gpu.allocate(8));
  check(cudaMemcpyAsync(length, &rows, 8, cudaMemcpyHostToDevice, stream));
  const uint32_t* sequence = gpu.sequence(capacity);
  const Sorter sorter(gpu, capacity);
  const Work select = cub_list<uint8_t>(gpu, neighbours, rows, kNeighbours, false, list, offsets);
  gpu.run_peer(
      result, "CUB",
      [&] {
        particles::move<<<blocks_for(rows), particles::kThreads, 0, stream>>>(
            arrays_of(table.table), length, neighbours, reinterpret_cast<int32_t*>(cells));
        select();
        look_up_keys(neighbours, list, leavers, keys, stream);
        sorter.sort(keys, list, order, leavers, kNeighbours);
        sorter.find_offsets(leavers, kNeighbours, offsets);
        move_by_hand(table.table, integers_of(order), leavers, tail, stream);
        const int64_t arrivals = fetch(offsets + kNeighbours, stream);
        particles::find_cells<<<blocks_for(arrivals), particles::kThreads, 0, stream>>>(
            arrays_of(tail), arrivals, reinterpret_cast<int32_t*>(cells + rows));
        sorter.sort(cells, sequence, order, rows + arrivals, kCells + 1);
        sorter.find_offsets(rows + arrivals, kCells, offsets);
        move_by_hand(table.table, integers_of(order), rows + arrivals, sorted.table, stream,
                     {.by_column = true, .limit = offsets + kCells});
      },
      [&] { table.restore(start, rows); });

  result.produced = fetch(offsets + kCells, stream);
  result.agrees =
      gpu.holds({particles::address_of<std::byte>(box.cell_offsets), box.cell_offsets, 4}, offsets,
                4, kCells + 1);
  for (int column = 0; column < kTableColumns; ++column) {
    result.agrees &= gpu.holds({reinterpret_cast<std::byte*>(box.particles.arrays.columns[column]),
                                box.particles.buffers[column], 8},
                               sorted.table.columns[column], 8, result.produced);
  }
  result.limit_micros =
      limit_micros(8 * (rows * (kTableColumns + 4) + 2 * result.produced * kTableColumns));
  return result;
}

// CUB's sort takes its length from the host, so in a graph it must sort every ray each time.
Measurement measure_wavefront(GpuCase& gpu, int32_t rays) {
  cudaStream_t stream = gpu.stream();
  const wavefront::Tracer tracer(gpu.context().handle(), rays);
  Measurement result;
  result.micros = gpu.micros([&] { tracer.render(); });

  const auto words = [&] { return gpu.array(4, rays).words(); };
  uint32_t* light = words();
  uint32_t* materials = words();
  const std::array queues{words(), words()};
  // The last offset and the zero after it are how many rays go on, as an int64_t.
  const std::array<int64_t, wavefront::kMaterials / 2 + 2> at_first{rays};
  auto* lengths = reinterpret_cast<int64_t*>(gpu.allocate(sizeof at_first));
  check(cudaMemcpyAsync(lengths, at_first.data(), sizeof at_first, cudaMemcpyHostToDevice, stream));
  auto* offsets = reinterpret_cast<uint32_t*>(lengths + 1);
  auto* counts = reinterpret_cast<int32_t*>(offsets);
  const uint32_t* sequence = gpu.sequence(rays);
  const Sorter sorter(gpu, rays);
  const auto frame = [&](bool waits) {
    check(cudaMemsetAsync(light, 0, int64_t{4} * rays, stream));
    const int64_t* length = lengths;
    const uint32_t* queue = nullptr;
    int64_t going = rays;
    for (int bounce = 0; bounce < wavefront::kBounces; ++bounce) {
      if (!waits && bounce > 0) check(cudaMemsetAsync(materials, 0xff, int64_t{4} * rays, stream));
      wavefront::trace<<<wavefront::kBlocks, wavefront::kThreads, 0, stream>>>(
          queue, length, bounce, reinterpret_cast<int32_t*>(materials));
      sorter.sort(materials, bounce == 0 ? sequence : queue, queues.at(bounce % 2), going,
                  wavefront::kMaterials + 1);
      sorter.find_offsets(going, wavefront::kMaterials, offsets);
      queue = queues.at(bounce % 2);
      length = reinterpret_cast<const int64_t*>(offsets + wavefront::kMaterials);
      wavefront::launch_shade(queue, counts, light, stream);
      if (waits) going = fetch(counts + wavefront::kMaterials, stream);
    }
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  frame(false);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&replay, graph));
  gpu.run_peers(result,
                {{"graph", [&] { check(cudaGraphLaunch(replay, stream)); }},
                 {"waiting", [&] { frame(true); }}},
                gpu.clearing(light, int64_t{4} * rays), [&] {
                  return gpu.holds(
                      {reinterpret_cast<std::byte*>(tracer.light.data), tracer.light.buffer, 4},
                      light, 4, rays);
                });
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  result.produced = rays;
  return result;
}

void run_programs(Harness& harness) {
  harness.run_case("particles/2^24", [&] {
    GpuCase gpu(harness.options());
    return measure_particles(gpu, harness.items(24));
  });
  for (const int power : {21, 24}) {
    harness.run_case("wavefront/2^" + std::to_string(power), [&] {
      GpuCase gpu(harness.options());
      return measure_wavefront(gpu, static_cast<int32_t>(harness.items(power)));
    });
  }
}

const Group kProgramsGroup{"programs", "gpu", run_programs,
                           "A whole particle step, and eight bounces of rays"};

}  // namespace
}  // namespace gpuemit::bench
