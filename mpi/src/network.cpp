#include "network.hpp"

#include <algorithm>
#include <climits>

namespace gpuemit::mpi {
namespace {

constexpr int kCountTag = 1;
constexpr int kRowsTag = 2;

// A run of bytes as a count and a datatype. Before MPI 4, a count is an int.
struct Bytes {
  explicit Bytes(int64_t bytes) {
    if (bytes <= INT_MAX) {
      count = static_cast<int>(bytes);
      return;
    }
    constexpr int kBlock = 1 << 30;
    const int lengths[] = {static_cast<int>(bytes / kBlock), static_cast<int>(bytes % kBlock)};
    const MPI_Aint places[] = {0, bytes - lengths[1]};
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous(kBlock, MPI_BYTE, &types[0]);
    MPI_Type_create_struct(2, lengths, places, types, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&types[0]);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  // MPI keeps a datatype for as long as a message uses it.
  ~Bytes() {
    if (type != MPI_BYTE) MPI_Type_free(&type);
  }

  int count = 1;
  MPI_Datatype type = MPI_BYTE;
};

}  // namespace

int64_t rows_of(const Peers& peers) {
  int64_t rows = 0;
  for (const Peer& peer : peers) rows += peer.rows;
  return rows;
}

Network::Network(MPI_Comm communicator) : communicator_(communicator) {
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  sources_.reserve(size_);
  requests_.resize(size_t{2} * size_);
}

// A synchronous send ends only once it is matched, and a rank enters the barrier when all of its
// own have ended. So when the barrier ends, no count is still on its way.
const Peers& Network::find_sources(const Peers& destinations) {
  int sends = 0;
  for (const Peer& peer : destinations) {
    MPI_Issend(&peer.rows, 1, MPI_INT64_T, peer.rank, kCountTag, communicator_,
               &requests_[sends++]);
  }
  sources_.clear();
  MPI_Request barrier = MPI_REQUEST_NULL;
  int has_sent = 0;
  for (int is_done = 0; is_done == 0;) {
    int has_message = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, kCountTag, communicator_, &has_message, &status);
    if (has_message != 0) {
      sources_.push_back({status.MPI_SOURCE, 0});
      MPI_Recv(&sources_.back().rows, 1, MPI_INT64_T, status.MPI_SOURCE, kCountTag, communicator_,
               MPI_STATUS_IGNORE);
    } else if (has_sent != 0) {
      MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(sends, requests_.data(), &has_sent, MPI_STATUSES_IGNORE);
      if (has_sent != 0) MPI_Ibarrier(communicator_, &barrier);
    }
  }
  std::sort(sources_.begin(), sources_.end(),
            [](const Peer& left, const Peer& right) { return left.rank < right.rank; });
  return sources_;
}

void Network::transfer(const Shapes& shapes, const Peers& destinations, const std::byte* sent,
                       const Peers& sources, std::byte* received) {
  int messages = 0;
  for (const Peer& peer : sources) {
    const Bytes bytes(bytes_of(shapes, peer.rows));
    MPI_Irecv(received, bytes.count, bytes.type, peer.rank, kRowsTag, communicator_,
              &requests_[messages++]);
    received += bytes_of(shapes, peer.rows);
  }
  for (const Peer& peer : destinations) {
    const Bytes bytes(bytes_of(shapes, peer.rows));
    MPI_Isend(sent, bytes.count, bytes.type, peer.rank, kRowsTag, communicator_,
              &requests_[messages++]);
    sent += bytes_of(shapes, peer.rows);
  }
  MPI_Waitall(messages, requests_.data(), MPI_STATUSES_IGNORE);
}

}  // namespace gpuemit::mpi
