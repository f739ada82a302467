// One time step of particles in a box, which is one of many in a larger space.
//
// It moves the particles, drops the dead, sends those that leave to the 26 neighbouring boxes,
// takes in the arrivals, and sorts all by cell. The host waits once, for the numbers to send.
#pragma once

#include <array>
#include <cstdint>

#include "../c/buffers.h"

namespace particles {

constexpr int kColumns = 7;  // Position, velocity and time left to live.
constexpr int kNeighbours = 26;
constexpr int kCellsPerSide = 64;
constexpr int kCells = kCellsPerSide * kCellsPerSide * kCellsPerSide;
constexpr int kThreads = 256;
constexpr double kTimeStep = 1;

struct Arrays {
  double* columns[kColumns];
};

inline unsigned blocks_for(int64_t threads) {
  return static_cast<unsigned>(threads / kThreads + 1);
}

__device__ inline int cell_at(const double (&position)[3]) {
  int cell = 0;
  for (const double x : position)
    cell = cell * kCellsPerSide + min(static_cast<int>(x * kCellsPerSide), kCellsPerSide - 1);
  return cell;
}

// Each particle gets two keys. One that it has no use for is out of range, and so drops it.
static __global__ void move(Arrays all, const int64_t* length, uint8_t* neighbours,
                            int32_t* cells) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= *length) return;
  double row[kColumns];
  for (int column = 0; column < kColumns; ++column) row[column] = all.columns[column][i];
  double position[3];
  int direction = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double x = row[axis] + row[3 + axis] * kTimeStep;
    const int side = x < 0 ? -1 : x >= 1 ? 1 : 0;
    all.columns[axis][i] = position[axis] = x - side;  // As the box that it is now in sees it.
    direction = 3 * direction + side + 1;
  }
  const bool lives = (all.columns[6][i] = row[6] - kTimeStep) > 0;
  constexpr int kHere = 13;
  neighbours[i] = lives && direction != kHere ? direction - (direction > kHere) : kNeighbours;
  cells[i] = lives && direction == kHere ? cell_at(position) : kCells;
}

static __global__ void find_cells(Arrays all, int64_t length, int32_t* cells) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < length) cells[i] = cell_at({all.columns[0][i], all.columns[1][i], all.columns[2][i]});
}

template <class T>
T* address_of(gpuemit_buffer buffer) {
  void* data = nullptr;
  check(gpuemit_buffer_data(buffer, &data));
  return static_cast<T*>(data);
}

// A buffer for each column, and one more for the cells.
struct Table {
  Table(gpuemit_context context, int64_t capacity) {
    for (int column = 0; column < kColumns; ++column) {
      buffers[column] = empty_buffer(context, GPUEMIT_FLOAT64, capacity);
      arrays.columns[column] = address_of<double>(buffers[column]);
    }
    cells = address_of<int32_t>(buffers[kColumns] = empty_buffer(context, GPUEMIT_INT32, capacity));
  }

  gpuemit_buffer buffers[kColumns + 1];
  Arrays arrays;
  int32_t* cells;
};

class Box {
 public:
  Box(gpuemit_context context, int64_t capacity)
      : particles(context, capacity),
        cell_offsets(empty_buffer(context, GPUEMIT_INT32, kCells + 1)),
        capacity_(capacity),
        sorted_(context, capacity),
        mail_(context, capacity / 8),
        neighbours_(empty_buffer(context, GPUEMIT_UINT8, capacity)),
        send_offsets_(empty_buffer(context, GPUEMIT_INT32, kNeighbours + 1)) {
    check(gpuemit_context_stream(context, reinterpret_cast<void**>(&stream_)));
  }

  // Returns how many particles left.
  int64_t step() {
    gpuemit_buffer cells = particles.buffers[kColumns];
    const gpuemit_buffer keys[] = {neighbours_, cells};
    const int64_t* length = nullptr;
    check(gpuemit_buffer_share_length(particles.buffers[0], 2, keys, &length));
    move<<<blocks_for(capacity_), kThreads, 0, stream_>>>(
        particles.arrays, length, address_of<uint8_t>(neighbours_), particles.cells);

    check(gpuemit_split(kColumns, particles.buffers, neighbours_, 0, kNeighbours, mail_.buffers,
                        send_offsets_, nullptr, GPUEMIT_DROP_OUTSIDE, nullptr));
    std::array<int32_t, kNeighbours + 1> offsets;
    check(gpuemit_buffer_read(send_offsets_, 0, offsets.size(), offsets.data()));

    // A program with several boxes would now call MPI_Alltoallv. This one is its own neighbour.
    const int64_t arrivals = offsets.back();
    find_cells<<<blocks_for(arrivals), kThreads, 0, stream_>>>(mail_.arrays, arrivals, mail_.cells);
    check(gpuemit_buffer_set_length(mail_.buffers[kColumns], arrivals));
    check(gpuemit_append_columns(kColumns + 1, mail_.buffers, particles.buffers, nullptr));

    // Sorting by cell also drops the dead, and those that have left.
    check(gpuemit_split(kColumns, particles.buffers, cells, 0, kCells, sorted_.buffers,
                        cell_offsets, nullptr, GPUEMIT_DROP_OUTSIDE, nullptr));
    std::swap(particles, sorted_);
    return arrivals;
  }

  Table particles;
  gpuemit_buffer cell_offsets;

 private:
  int64_t capacity_;
  Table sorted_;
  Table mail_;
  gpuemit_buffer neighbours_;
  gpuemit_buffer send_offsets_;
  cudaStream_t stream_ = nullptr;
};

// Particles in the order of their cells. In each step, one in a hundred dies and one in fifty
// leaves.
static __global__ void scatter_at_random(Arrays all, int64_t length) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= length) return;
  uint64_t state = i;
  const auto uniform = [&state] {
    state = (state + 1) * 0x9e3779b97f4a7c15;
    state = (state ^ state >> 31) * 0xbf58476d1ce4e5b9;
    return static_cast<double>(state >> 11) * 0x1p-53;
  };
  int64_t cell = i * kCells / length;
  for (int axis = 2; axis >= 0; --axis, cell /= kCellsPerSide) {
    all.columns[axis][i] = (static_cast<double>(cell % kCellsPerSide) + uniform()) / kCellsPerSide;
    all.columns[3 + axis][i] = (uniform() - 0.5) * 0.027;
  }
  all.columns[6][i] = static_cast<double>(1 + i % 100) * kTimeStep;
}

}  // namespace particles
