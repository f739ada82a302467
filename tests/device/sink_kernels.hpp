// Kernels that fill sinks.
#pragma once

#include <cuda_runtime_api.h>
#include <gpuemit.h>

#include <array>
#include <cstdint>

namespace gpuemit::test {

enum class SinkKind : uint8_t { kAny, kOrdered, kTiled, kCounted };

// What one thread, or its block, does wrong.
enum class Mistake : uint8_t { kNone, kOneTooMany, kOneTooFew, kNoCommit, kSkipsBlock, kTwice };

constexpr int kEmitterRows = 700;
constexpr int kBoundOfRows = 20;

// Row k of thread i is i as an INT32, the low three bytes of i + k, and k as an INT64.
struct Filling {
  SinkKind kind = SinkKind::kAny;
  dim3 grid;
  dim3 block;
  int64_t threads = 0;
  const int64_t* counts = nullptr;
  bool is_bounded = false;
  bool empty_threads_return = false;  // But for one in each block. In a loop, those past the end.
  int64_t* positions = nullptr;       // Unless null, each thread asks for its own.
  Mistake mistake = Mistake::kNone;
  int64_t culprit = -1;
  cudaStream_t stream = cudaStreamLegacy;

  std::array<gpuemit_buffer, 3> outputs{};
  gpuemit_buffer source = nullptr;  // The counts of kCounted, or null or the items of kTiled.
  int32_t block_threads = 0;
  int32_t flags = 0;
  gpuemit_buffer offsets = nullptr;
  int64_t base = 0;
  int32_t max_wait_ms = 60000;
  int64_t* count = nullptr;
  int64_t* total = nullptr;
};

// Opens, launches and closes. `between` may be null.
gpuemit_status fill_sink(const Filling& work, void (*between)(const Filling&) = nullptr);

// In each of `rounds` rounds, thread i emits i to two sinks of INT32 in turn, through one emitter.
gpuemit_status fill_two_sinks(int blocks, int threads, int rounds, gpuemit_buffer first,
                              gpuemit_buffer second);

// Takes most of the card's threads for about this long.
void crowd_card(int milliseconds, cudaStream_t stream);

}  // namespace gpuemit::test
