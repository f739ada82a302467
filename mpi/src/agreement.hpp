// Makes a failure on one rank a failure on all.
#pragma once

#include <mpi.h>

#include "columns.hpp"

namespace gpuemit::mpi {

// One call's record of failure. Whatever can fail runs in attempt(), so that every rank goes on to
// make the same MPI calls.
class Agreement {
 public:
  Agreement(MPI_Comm communicator, const Error& failure)
      : communicator_(communicator), failure_(failure) {}

  bool has_failed() const { return failure_.status != GPUEMIT_OK; }

  // Does nothing once this rank has failed.
  template <class Work>
  void attempt(const Work& work) noexcept {
    if (!has_failed()) failure_ = failure_of(work);
  }

  // Collective. Throws the same error on every rank if any has failed, or if their columns differ.
  // A lack of room is reported only when nothing else is wrong.
  void reach(const Shapes& shapes = {});

 private:
  void compare_with_first_rank(const Shapes& shapes);

  MPI_Comm communicator_;
  Error failure_;
};

}  // namespace gpuemit::mpi
