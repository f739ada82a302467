// The GPU's kernel for a body that has no outputs.
#pragma once

#include "gpuemit/detail/claims/sources.cuh"
#include "jit/prelude/bindings.hpp"

namespace gpuemit::jit {

template <bool kIsLong>
struct PlainKernel {
  static constexpr int kThreads = kPlainThreads;
  // A short body mostly waits for its loads, and so needs many warps more than many registers.
  static constexpr int kBlocks = kIsLong ? 1 : 8;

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
        source.template for_each_step<false>(begin, end, [](int /*step*/, const auto& run) {
          if (run.is_live) run();
        });
      });
      finish([&](auto& result) { source.close(result); });
    } else {
      const int64_t stride = int64_t{gridDim.x} * kThreads;
      const ProvedItems<Body, kStencilReach> proved(body);
      for (int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x; i < items; i += stride) {
        if (Body::kProves && proved.has(i)) {
          body.run(i, proved.kIndices);
        } else {
          body(i);
        }
      }
      finish([](auto& /*result*/) {});
    }
  }
};

}  // namespace gpuemit::jit
