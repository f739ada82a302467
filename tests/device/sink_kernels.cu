#include <gpuemit/device.cuh>

#include "device/record.cuh"
#include "device/sink_kernels.hpp"

namespace gpuemit::test {
namespace {

using Triple = Record<uint8_t, 3>;

template <bool kBounded, class Emitter, class SinkType>
__device__ void emit_tile(const Filling& work, Emitter& emitter, const SinkType& sink, int64_t tile,
                          int64_t threads) {
  const int size = detail::block_size();
  const int64_t i = tile * size + detail::rank_in_block();
  const int64_t count = i < threads ? work.counts[i] : 0;
  const Mistake of_block = tile == work.culprit / size ? work.mistake : Mistake::kNone;
  const Mistake mine = i == work.culprit ? work.mistake : Mistake::kNone;
  const int turns = of_block == Mistake::kSkipsBlock ? 0 : of_block == Mistake::kTwice ? 2 : 1;
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
    const auto make_rows = [&](auto& out) {
      const int64_t made = count + (mine == Mistake::kOneTooMany) - (mine == Mistake::kOneTooFew);
      for (int64_t k = 0; k < made; ++k) {
        const auto byte = [&](int index) { return static_cast<uint8_t>((i + k) >> 8 * index); };
        out.emit(static_cast<int32_t>(i), Triple{{byte(0), byte(1), byte(2)}}, k);
      }
    };
    int64_t position = 0;
    if constexpr (kBounded) {
      LocalRows<kBoundOfRows, int32_t, Triple, int64_t> rows;
      make_rows(rows);
      if (work.positions == nullptr) emitter.commit(sink, rows);
      if (work.positions != nullptr) position = emitter.commit_with_position(sink, rows);
    } else {
      auto out = emitter.reserve(sink, count);
      make_rows(out);
      if (of_block == Mistake::kNoCommit) continue;
      if (work.positions == nullptr) out.commit();
      if (work.positions != nullptr) position = out.commit_with_position();
    }
    if (work.positions != nullptr && i < threads) work.positions[i] = position;
  }
}

template <bool kBounded, class SinkType>
__global__ void __launch_bounds__(1024) filling_kernel(Filling work, SinkType sink) {
  __shared__ BlockEmitter<SinkType, kEmitterRows> emitter;
  const int size = detail::block_size();
  const int rank = detail::rank_in_block();
  if constexpr (SinkType::kOrder == detail::SinkOrder::kLoop) {
    for (const int64_t tile : emitter.tiles(sink)) {
      if (work.empty_threads_return && tile * size + rank >= sink.threads()) return;
      emit_tile<kBounded>(work, emitter, sink, tile, sink.threads());
    }
  } else {
    const auto tile = static_cast<int64_t>(detail::block_in_grid());
    const int64_t i = tile * size + rank;
    const bool is_empty = i >= work.threads || work.counts[i] == 0;
    if (work.empty_threads_return && is_empty && rank != tile * 37 % size) return;
    emit_tile<kBounded>(work, emitter, sink, tile, work.threads);
  }
}

template <template <class...> class Kind, class Open>
gpuemit_status fill(const Filling& work, void (*between)(const Filling&), Open open) {
  using SinkType = Kind<int32_t, Triple, int64_t>;
  SinkType sink;
  const gpuemit_buffer outputs[] = {work.outputs[0], work.outputs[1], work.outputs[2]};
  const SinkOptions options{work.flags, work.offsets, work.base, work.max_wait_ms, work.total};
  if (const gpuemit_status status = open(sink, outputs, options)) return status;
  const auto kernel =
      work.is_bounded ? filling_kernel<true, SinkType> : filling_kernel<false, SinkType>;
  kernel<<<work.grid, work.block, 0, work.stream>>>(work, sink);
  if (between != nullptr) between(work);
  return sink.close(work.count);
}

__global__ void two_sinks_kernel(Sink<int32_t> first, Sink<int32_t> second, int rounds) {
  __shared__ BlockEmitter<Sink<int32_t>, 256> emitter;
  for (int turn = 0; turn < 2 * rounds; ++turn) {
    auto out = emitter.reserve(turn % 2 == 0 ? first : second, true);
    out.emit(blockIdx.x * blockDim.x + threadIdx.x);
    out.commit();
  }
}

__global__ void crowding_kernel(int milliseconds) {
  for (int k = 0; k < 10 * milliseconds; ++k) __nanosleep(100000);
}

}  // namespace

gpuemit_status fill_sink(const Filling& work, void (*between)(const Filling&)) {
  switch (work.kind) {
    case SinkKind::kAny:
      return fill<Sink>(work, between, [&](auto& sink, auto& outputs, auto& options) {
        return sink.open(outputs, options);
      });
    case SinkKind::kOrdered:
      return fill<OrderedSink>(work, between, [&](auto& sink, auto& outputs, auto& options) {
        return sink.open(outputs, work.threads, work.block_threads, options);
      });
    case SinkKind::kTiled:
      return fill<TiledSink>(work, between, [&](auto& sink, auto& outputs, auto& options) {
        return work.source != nullptr
                   ? sink.open_over(outputs, work.source, work.block_threads, options)
                   : sink.open(outputs, work.threads, work.block_threads, options);
      });
    default:
      return fill<CountedSink>(work, between, [&](auto& sink, auto& outputs, auto& options) {
        return sink.open(outputs, work.source, work.block_threads, options);
      });
  }
}

gpuemit_status fill_two_sinks(int blocks, int threads, int rounds, gpuemit_buffer first,
                              gpuemit_buffer second) {
  Sink<int32_t> one;
  Sink<int32_t> other;
  if (const gpuemit_status status = one.open({first})) return status;
  if (const gpuemit_status status = other.open({second})) return status;
  two_sinks_kernel<<<blocks, threads>>>(one, other, rounds);
  if (const gpuemit_status status = one.close()) return status;
  return other.close();
}

void crowd_card(int milliseconds, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  crowding_kernel<<<2 * multiprocessors - 1, 1024, 0, stream>>>(milliseconds);
}

}  // namespace gpuemit::test
