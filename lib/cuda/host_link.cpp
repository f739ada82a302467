#include "cuda/host_link.hpp"

#include <algorithm>
#include <cstring>

namespace gpuemit::gpu {
namespace {

// The host copies one piece while the GPU copies the other.
constexpr int64_t kPieceBytes = 1 << 20;

int64_t size_of_piece(int64_t piece, int64_t bytes) {
  return std::min(kPieceBytes, bytes - piece * kPieceBytes);
}

}  // namespace

HostLink::~HostLink() {
  for (cudaEvent_t event : copied_) {
    if (event != nullptr && device_.context.usable()) cudaEventDestroy(event);
  }
}

void HostLink::copy(std::byte* to, const std::byte* from, int64_t bytes) {
  device_.context.require_usable();
  const bool to_pageable = locate(to, bytes).memory == Memory::kPageable;
  const bool from_pageable = locate(from, bytes).memory == Memory::kPageable;
  if (to_pageable && from_pageable) {
    device_.wait();
    std::memmove(to, from, bytes);
    return;
  }
  if (from_pageable) {
    upload(to, from, bytes);
  } else if (to_pageable) {
    download(to, from, bytes);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device_.stream()), "copying items");
  }
  device_.wait();
}

void HostLink::upload(std::byte* to, const std::byte* from, int64_t bytes) {
  for (int64_t piece = 0; piece * kPieceBytes < bytes; ++piece) {
    if (piece >= 2) await(piece - 2);
    std::memcpy(bounce(piece), from + piece * kPieceBytes, size_of_piece(piece, bytes));
    enqueue(to + piece * kPieceBytes, bounce(piece), bytes, piece);
  }
}

void HostLink::download(std::byte* to, const std::byte* from, int64_t bytes) {
  enqueue(bounce(0), from, bytes, 0);
  for (int64_t piece = 0; piece * kPieceBytes < bytes; ++piece) {
    const int64_t next = piece + 1;
    if (next * kPieceBytes < bytes) enqueue(bounce(next), from + next * kPieceBytes, bytes, next);
    await(piece);
    std::memcpy(to + piece * kPieceBytes, bounce(piece), size_of_piece(piece, bytes));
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

std::byte* HostLink::bounce(int64_t piece) {
  return pinned_.reserve(2 * kPieceBytes) + piece % 2 * kPieceBytes;
}

}  // namespace gpuemit::gpu
