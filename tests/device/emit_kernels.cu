#include <gpuemit/emit.cuh>
#include <utility>

#include "device/emit_kernels.hpp"
#include "device/record.cuh"

namespace gpuemit::test {
namespace {

template <class T, int kMax, class Function>
gpuemit_status emit_as(const EmitCall& call, const Function& function) {
  const EmitOptions options{call.flags, call.offsets, call.base, call.count};
  return call.over != nullptr ? emit_over<T, kMax>(call.over, function, call.output, options)
                              : emit<T, kMax>(call.items, function, call.output, options);
}

template <class T>
struct FollowScript {
  template <class Out>
  __device__ void operator()(int64_t i, Out& out) const {
    atomicAdd(script.runs + i, 1);
    for (uint32_t k = 0; k < static_cast<uint32_t>(script.counts[i]); ++k) {
      out.emit(
          static_cast<const T*>(script.pool)[(static_cast<uint32_t>(i) + k) % script.pool_items]);
    }
  }

  Script script;
};

template <class T, int kMax>
Generator generator() {
  constexpr int kBytes = kMax * sizeof(T);
  constexpr int kTileItems = kBytes <= detail::kMaxRegisterBytes
                                 ? detail::plan_for(kBytes, kMax == 1, true).tile_items()
                                 : detail::kClaimThreads;
  return {sizeof(T), kMax, kTileItems, [](const Script& script, const EmitCall& call) {
            return emit_as<T, kMax>(call, with_prefetch(FollowScript<T>{script}, script.counts));
          }};
}

template <class... Outputs>
struct CountRound {
  template <class... Outs>
  __device__ void operator()(int64_t i, Outs&... outs) const {
    const auto item = static_cast<int32_t>(i);
    const auto repeat = [item](auto& out, int count) {
      for (int k = 0; k < count; ++k) out.emit(item);
    };
    (repeat(outs, (item + Outputs::kIndex) % (Outputs::kMax + 1)), ...);
  }
};

template <class... Outputs>
gpuemit_status emit_to(const std::vector<EmitCall>& calls) {
  using namespace detail;
  const auto wanted = [](const EmitCall& call, int most) {
    return OutputRequest{call.output, call.offsets, call.base, most, item_type_of<int32_t>(),
                         call.flags};
  };
  const OutputRequest outputs[] = {wanted(calls.at(Outputs::kIndex), Outputs::kMax)...};
  const CountRound<Outputs...> function;
  const GeneratorRequest request{kernel_for_bounds<Outputs...>(function),
                                 nullptr,
                                 calls[0].items,
                                 outputs,
                                 sizeof...(Outputs),
                                 0,
                                 calls[0].count,
                                 DeviceCall::kEmit};
  return gpuemit_launch_generator(kLayoutVersion, &request);
}

template <int kFirstMost, int kStep, int... kIndices>
gpuemit_status emit_to_each(const std::vector<EmitCall>& calls,
                            std::integer_sequence<int, kIndices...> /*indices*/) {
  return emit_to<detail::Output<kIndices, int32_t, kFirstMost + kStep * kIndices>...>(calls);
}

}  // namespace

const std::vector<Generator>& generators() {
  static const std::vector<Generator> all{
      generator<Record<int32_t>, 16>(),     generator<Record<int16_t>, 3>(),
      generator<Record<uint8_t, 3>, 7>(),   generator<Record<double, 3>, 9>(),
      generator<Record<uint8_t>, 1>(),      generator<Record<float, 3>, 1>(),
      generator<Record<uint8_t, 129>, 3>(), generator<Record<uint8_t>, 2500>(),
  };
  return all;
}

gpuemit_status emit_with_loose_bound(const Script& script, const EmitCall& call) {
  return emit_as<Record<int32_t>, 1 << 18>(call, FollowScript<Record<int32_t>>{script});
}

gpuemit_status emit_multiples(int64_t step, const EmitCall& call) {
  return emit_as<int64_t, 1>(call, [step] __device__(int64_t i, auto& out) {
    if (i % step == 0) out.emit(i);
  });
}

gpuemit_status emit_to_several(const std::vector<EmitCall>& calls) {
  if (calls.size() == 2) return emit_to_each<1, 150>(calls, std::make_integer_sequence<int, 2>());
  return calls.size() == 3 ? emit_to_each<2, 1>(calls, std::make_integer_sequence<int, 3>())
                           : emit_to_each<1, 0>(calls, std::make_integer_sequence<int, 16>());
}

}  // namespace gpuemit::test
