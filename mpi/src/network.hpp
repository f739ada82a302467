// The messages between ranks. Nothing here allocates after construction, so nothing fails on one
// rank alone; an error within MPI ends the program.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "columns.hpp"

namespace gpuemit::mpi {

struct Peer {
  int rank;
  int64_t rows;
};

// In the order of their ranks. Each has at least one row.
using Peers = std::vector<Peer>;

int64_t rows_of(const Peers& peers);

class Network {
 public:
  explicit Network(MPI_Comm communicator);

  MPI_Comm communicator() const { return communicator_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Collective. Tells each destination its number of rows, and gives those that this rank is told,
  // which last until the next call. Another collective call must come between two of these.
  const Peers& find_sources(const Peers& destinations);

  // Sends and receives one message for each peer. Each side's messages lie one after another.
  void transfer(const Shapes& shapes, const Peers& destinations, const std::byte* sent,
                const Peers& sources, std::byte* received);

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 0;
  Peers sources_;
  std::vector<MPI_Request> requests_;
};

}  // namespace gpuemit::mpi
