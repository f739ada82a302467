// The GPU's kernel for a body that has no outputs.
#pragma once

#include "gpuemit/detail/claims/sources.cuh"
#include "jit/prelude/bindings.hpp"

namespace gpuemit::jit {

struct PlainKernel {
  static constexpr int kThreads = kPlainThreads;
  // A short body mostly waits for its loads, and so needs many warps more than many registers.
  // With too few for its checks, though, each load waits for the one before.
  static constexpr int kBlocks = kIsLong ? 1 : kChecksBounds ? 6 : 8;

  template <class Body>
  __device__ static void run(const detail::GeneratorParams& params, const Body& body) {
    using namespace detail;
    const GridScan scan(params.scan);
    const InputStatus inputs = read_lengths<OneWarp>(params.args, params.call_id);
    const int64_t items =
        params.items == kLengthOnDevice || inputs.fault != 0 ? inputs.items : params.items;
    const auto finish = [&](auto close) {
      body.checker.report(scan);
      auto result = scan.finish();
      if (!result.is_last) return;
      close(result);
      const Fault fault = result.code == 0 ? inputs.fault : params.call_id | result.code;
      commit_lengths<OneWarp>(params.args, params.call_id, fault, result.totals, params.report);
    };
    if constexpr (Body::kExpands) {
      const ResultSource<Body, kThreads / kWarpSize> source(params, scan, body, items, false);
      source.share_out([&](int64_t begin, int64_t end) {
        source.for_each_step(begin, end, 1, [](int /*step*/, const auto& run) {
          if (run.calls > 0) run(0);
        });
      });
      finish([&](auto& result) { source.close(result); });
    } else {
      const int64_t stride = int64_t{gridDim.x} * kThreads;
      const int64_t first = int64_t{blockIdx.x} * kThreads + threadIdx.x;
      int64_t next = first < kReach ? first + stride : first;
      if constexpr (kChecksBounds && kNearArrays != 0 && !kIsLong) {
        for (const int64_t end = lesser(items, body.checker.proved_end()); next < end;
             next += stride)
          as_proved(body)(next);
      }
      for (int64_t i = first < kReach ? first : next; i < items; i = i < kReach ? next : i + stride)
        body(i);
      finish([](auto& /*result*/) {});
    }
  }
};

}  // namespace gpuemit::jit
