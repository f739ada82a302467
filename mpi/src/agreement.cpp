#include "agreement.hpp"

#include <array>

namespace gpuemit::mpi {
namespace {

// FNV-1a, less a bit so that it can be negated.
int64_t hash_of(const Shapes& shapes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const Shape& shape : shapes) {
    for (const uint64_t number : {uint64_t{shape.type}, static_cast<uint64_t>(shape.width)}) {
      hash = (hash ^ number) * 0x100000001b3;
    }
  }
  return static_cast<int64_t>(hash >> 1);
}

}  // namespace

void Agreement::reach(const Shapes& shapes) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(communicator_, &rank);
  MPI_Comm_size(communicator_, &ranks);

  // One reduction finds the first rank with a failure, and the least and the greatest hash.
  const int64_t nobody = 2 * int64_t{ranks};
  const int64_t turn = failure_.only_lacks_room ? int64_t{ranks} + rank : rank;
  const int64_t hash = hash_of(shapes);
  std::array<int64_t, 3> least{has_failed() ? turn : nobody, hash, -hash};
  MPI_Allreduce(MPI_IN_PLACE, least.data(), 3, MPI_INT64_T, MPI_MIN, communicator_);
  if (least[0] >= ranks && least[1] != -least[2]) {
    failure_ = {};
    compare_with_first_rank(shapes);
    return reach();
  }
  if (least[0] == nobody) return;

  const auto culprit = static_cast<int>(least[0] % ranks);
  MPI_Bcast(&failure_, sizeof failure_, MPI_BYTE, culprit, communicator_);
  Error named = failure_;
  std::snprintf(named.text, sizeof named.text, "rank %d: %.480s", culprit, failure_.text);
  throw Error(named);
}

void Agreement::compare_with_first_rank(const Shapes& shapes) {
  struct {
    size_t size;
    std::array<Shape, kMaxColumns> shapes;
  } first{shapes.size(), {}};
  std::copy(shapes.begin(), shapes.end(), first.shapes.begin());
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, communicator_);
  attempt([&] {
    if (shapes.size() != first.size) {
      refuse("columns: is ", shapes.size(), ", and on rank 0 it is ", first.size);
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (shapes[i] == first.shapes[i]) continue;
      refuse("column ", i, " is of ", shapes[i].name(), ", and on rank 0 it is of ",
             first.shapes[i].name());
    }
  });
}

}  // namespace gpuemit::mpi
