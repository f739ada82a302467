#include "hooks.hpp"

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <new>
#include <utility>

namespace gpuemit::test {
namespace {

thread_local int64_t countdown = -1;
std::array<int64_t, 64> destinations;
size_t messages = 0;

}  // namespace

void fail_allocation_after(int64_t successes) { countdown = successes; }
bool stop_rationing() { return std::exchange(countdown, -1) < 0; }

std::vector<int64_t> take_destinations() {
  const size_t count = std::min(std::exchange(messages, 0), destinations.size());
  return {destinations.begin(), destinations.begin() + count};
}

}  // namespace gpuemit::test

void* operator new(size_t bytes) {
  void* memory = gpuemit::test::countdown-- == 0 ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  using gpuemit::test::destinations;
  destinations[gpuemit::test::messages++ % destinations.size()] = dest;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
