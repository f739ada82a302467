// Usage: mpiexec -n RANKS gpuemit_mpi_tests [CASES | huge]
// `huge` sends one message of over 2 GiB, and takes about 9 GiB of memory on two ranks.
#include <cstdio>
#include <cstdlib>

#include "model.hpp"

using namespace gpuemit::test;  // NOLINT(google-build-using-namespace)

int main(int argc, char** argv) {
  World world{};
  ok(gpuemit_context_create("auto", &world.context));
  expect_failure(gpuemit_exchange_create(world.context, MPI_COMM_WORLD, &world.exchange),
                 GPUEMIT_UNAVAILABLE, "MPI_Init");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  ok(gpuemit_exchange_create(world.context, MPI_COMM_WORLD, &world.exchange));

  const std::string argument = argc > 1 ? argv[1] : "40";
  if (argument == "huge") {
    test_huge_message(world);
  } else {
    test_failures(world);
    test_properties(world, std::stoi(argument));
  }

  const char* device = nullptr;
  ok(gpuemit_context_device(world.context, &device));
  MPI_Barrier(MPI_COMM_WORLD);
  if (world.rank == 0) std::printf("passed on %d ranks, on %s\n", world.size, device);
  // An exchange may outlive both its context and MPI.
  ok(gpuemit_context_destroy(world.context));
  MPI_Finalize();
  ok(gpuemit_exchange_destroy(world.exchange));
  return EXIT_SUCCESS;
}
