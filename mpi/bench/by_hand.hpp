// The benchmark's peers: a program's own packing around MPI_Alltoallv.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

namespace gpuemit::bench {

constexpr int kReals = 7;
constexpr int kIntegers = 2;
constexpr int kForces = 3;

struct Particle {
  double reals[kReals];
  int32_t integers[kIntegers];
};

// Addresses on the device.
struct Columns {
  double* reals[kReals];
  int32_t* integers[kIntegers];
};

// The rows that go to each rank and come from each, and where they start.
struct Counts {
  Counts() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (auto* list : {&to, &from, &to_starts, &from_starts}) list->resize(ranks + 1);
    MPI_Type_contiguous(sizeof(Particle), MPI_BYTE, &particle);
    MPI_Type_contiguous(kForces, MPI_DOUBLE, &force);
    MPI_Type_commit(&particle);
    MPI_Type_commit(&force);
  }

  // Fills in the rest from `to`.
  void share() {
    MPI_Alltoall(to.data(), 1, MPI_INT, from.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::partial_sum(to.begin(), to.end() - 1, to_starts.begin() + 1);
    std::partial_sum(from.begin(), from.end() - 1, from_starts.begin() + 1);
  }
  int sent() const { return to_starts.back(); }
  int received() const { return from_starts.back(); }

  void send(const void* out, void* in) const {
    MPI_Alltoallv(out, to.data(), to_starts.data(), particle, in, from.data(), from_starts.data(),
                  particle, MPI_COMM_WORLD);
  }
  void reply(const void* out, void* in) const {
    MPI_Alltoallv(out, from.data(), from_starts.data(), force, in, to.data(), to_starts.data(),
                  force, MPI_COMM_WORLD);
  }

  int rank = 0;
  int ranks = 0;
  std::vector<int> to, from, to_starts, from_starts;
  MPI_Datatype particle = MPI_DATATYPE_NULL;
  MPI_Datatype force = MPI_DATATYPE_NULL;
};

// It has all its memory from the start, and checks nothing. Each call waits.
class ByHand {
 public:
  virtual ~ByHand() = default;

  // Gives the new length. It may swap the columns with `spare`.
  virtual int migrate(Columns& columns, Columns& spare, int length, const int32_t* ranks,
                      bool is_ordered) = 0;
  virtual void plan(const int32_t* rows, const int32_t* ranks, int entries) = 0;
  // The ghosts follow the first `length` rows. Gives how many they are.
  virtual int send(const Columns& columns, int length) = 0;
  // The first kForces columns of those ghosts go back.
  virtual void reply(const Columns& columns, int length, const Columns& answers) = 0;
};

std::unique_ptr<ByHand> by_hand_on_cpu(int capacity);
std::unique_ptr<ByHand> by_hand_on_gpu(int capacity, bool is_cuda_aware);

}  // namespace gpuemit::bench
