#include "cuda/runtime/host_link.hpp"

#include <algorithm>

namespace gpuemit::gpu {
namespace {

// Host threads copy one piece while the GPU copies the other.
constexpr int64_t kPieceBytes = tuning::Host::kCopyPieceBytes;

int64_t size_of_piece(int64_t piece, int64_t bytes) {
  return std::min(kPieceBytes, bytes - piece * kPieceBytes);
}

bool is_host(Memory memory) { return memory == Memory::kPageable || memory == Memory::kPinned; }

}  // namespace

HostLink::~HostLink() {
  for (cudaEvent_t event : copied_) {
    if (event != nullptr && device_.context.usable()) cudaEventDestroy(event);
  }
}

void HostLink::copy(std::byte* to, const std::byte* from, int64_t bytes) {
  device_.context.require_usable();
  const Memory target = locate(to, bytes).memory;
  const Memory source = locate(from, bytes).memory;
  // Work on the stream may still write what host threads are about to read.
  if (is_host(source)) device_.wait();
  if (is_host(target) && is_host(source)) return host_.transfer(to, from, bytes);
  if (source == Memory::kPageable) {
    upload(to, from, bytes);
  } else if (target == Memory::kPageable) {
    download(to, from, bytes);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device_.stream()), "copying items");
  }
  device_.wait_for_work();
}

void HostLink::upload(std::byte* to, const std::byte* from, int64_t bytes) {
  for (int64_t piece = 0; piece * kPieceBytes < bytes; ++piece) {
    if (piece >= 2) await(piece - 2);
    host_.transfer(bounce(piece, bytes), from + piece * kPieceBytes, size_of_piece(piece, bytes));
    enqueue(to + piece * kPieceBytes, bounce(piece, bytes), bytes, piece);
  }
}

void HostLink::download(std::byte* to, const std::byte* from, int64_t bytes) {
  enqueue(bounce(0, bytes), from, bytes, 0);
  for (int64_t piece = 0; piece * kPieceBytes < bytes; ++piece) {
    const int64_t next = piece + 1;
    if (next * kPieceBytes < bytes)
      enqueue(bounce(next, bytes), from + next * kPieceBytes, bytes, next);
    await(piece);
    host_.transfer(to + piece * kPieceBytes, bounce(piece, bytes), size_of_piece(piece, bytes));
  }
}

void HostLink::enqueue(void* to, const void* from, int64_t bytes, int64_t piece) {
  cudaEvent_t& copied = copied_.at(piece % 2);
  if (copied == nullptr) {
    check(cudaEventCreateWithFlags(&copied, cudaEventDisableTiming), "creating an event");
  }
  check(cudaMemcpyAsync(to, from, size_of_piece(piece, bytes), cudaMemcpyDefault, device_.stream()),
        "copying host memory");
  check(cudaEventRecord(copied, device_.stream()), "copying host memory");
}

void HostLink::await(int64_t piece) {
  check(cudaEventSynchronize(copied_.at(piece % 2)), "copying host memory");
}

std::byte* HostLink::bounce(int64_t piece, int64_t bytes) {
  return pinned_.reserve(std::min(bytes, 2 * kPieceBytes)) + piece % 2 * kPieceBytes;
}

}  // namespace gpuemit::gpu
