// The start of every kernel for a GPU.
#pragma once

#include "gpuemit/detail/generator_call.cuh"
#include "jit/prelude/arguments.hpp"
#include "jit/prelude/limits.cuh"

#define GPUEMIT_DEVICE __device__
#define GPUEMIT_INLINE __device__ __forceinline__

#define __builtin_popcount(bits) __popc(bits)
#define __builtin_popcountl(bits) __popcll(bits)
#define __builtin_popcountll(bits) __popcll(bits)

#include "jit/prelude/numbers.hpp"

#ifdef GPUEMIT_IS_SAMPLE
extern __shared__ volatile uint8_t gpuemit_marks[];
#endif

namespace gpuemit::jit {

// What the sample of the body has shown.
constexpr bool kIsLong = GPUEMIT_IS_LONG;
constexpr uint64_t kNearArrays = GPUEMIT_NEAR_ARRAYS;  // A bit for each that has a near index.
constexpr int kReach = GPUEMIT_REACH;                  // Of the farthest.

// A thread keeps its latest fault in a register until it ends. A check has no branch, which would
// keep loads from overlapping.
struct Checker {
  GPUEMIT_INLINE bool require(bool holds, detail::FaultCode code) const {
    if constexpr (kEmits) {
      *latest = holds ? *latest : code;
    } else {
      // This takes fewer instructions, but would keep reads inside a loop that emits.
      asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p mov.u32 %0, %2; }"
          : "+r"(*latest)
          : "r"(uint32_t{holds}), "r"(code));
    }
    return holds;
  }
  template <class Index>
  GPUEMIT_INLINE bool allow(Index index, int64_t size, detail::FaultCode code, int64_t item,
                            int position) const {
    const uint64_t distance = static_cast<uint64_t>(int64_t{index}) - item;
    const bool is_marked = position >= 0 && position < kMarkedInputs;
#ifdef GPUEMIT_IS_SAMPLE
    if (is_marked) {
      gpuemit_marks[position * kMarksPerInput +
                    detail::lesser<uint64_t>(distance + kMaxReach, kMarksPerInput - 1)] = 0;
    }
#endif
    const bool is_near = is_proved && is_marked && (kNearArrays >> position & 1) != 0 &&
                         distance + kReach <= 2 * kReach;
    const bool is_within =
        sizeof index == 4
            ? static_cast<uint32_t>(index) < static_cast<uint32_t>(detail::lesser(size, 1L << 31))
            : static_cast<uint64_t>(index) < static_cast<uint64_t>(size);
    return require(is_within | is_near, code);
  }
  // The items from kReach to before this one have their near indices within their arrays.
  GPUEMIT_INLINE int64_t proved_end() const {
    int64_t shortest = detail::kMaxItems;
#pragma unroll
    for (int k = 0; k < kMarkedInputs; ++k) {
      if ((kNearArrays >> k & 1) != 0) shortest = detail::lesser(shortest, sizes[k]);
    }
    return shortest - kReach;
  }
  GPUEMIT_INLINE void report(const detail::GridScan& scan) const {
    if (*latest != 0) scan.record(*latest);
  }

  detail::FaultCode* latest;
  const int64_t* sizes;  // In shared memory, which no store to an array can change.
  bool is_proved = false;
};

constexpr bool kAddsReals = true;

template <class T>
__device__ auto bits_of(T value) {
  if constexpr (sizeof(T) == 4) {
    return same_bits<unsigned>(value);
  } else {
    return same_bits<unsigned long long>(value);
  }
}

template <class T>
__device__ auto* word_at(T* place) {
  return reinterpret_cast<decltype(bits_of(T{}))*>(place);
}

template <class T>
__device__ T load(T* place) {
  return *static_cast<volatile T*>(place);
}

template <class T>
__device__ T compare_exchange(T* place, T expected, T desired) {
  return same_bits<T>(atomicCAS(word_at(place), bits_of(expected), bits_of(desired)));
}

template <class T>
__device__ T fetch_add(T* place, T value) {
  return same_bits<T>(atomicAdd(word_at(place), bits_of(value)));
}
__device__ inline float fetch_add(float* place, float value) { return atomicAdd(place, value); }
__device__ inline double fetch_add(double* place, double value) { return atomicAdd(place, value); }

__device__ unsigned edge_lock = 0;

// Lanes with neighbouring bits share each word's atomics. CUDA has none for a byte, so a word that
// is not wholly the array's goes by bytes, under a lock.
__device__ inline void store_bit(uint8_t* bytes, int first_bit, int64_t index, int64_t size,
                                 bool value) {
  const uint64_t bit = reinterpret_cast<uint64_t>(bytes) * 8 + first_bit + index;
  const int lane = detail::lane_index();
  const int place = bit % 32;
  const unsigned lanes = __activemask();
  int is_run = 0;
  __match_all_sync(lanes, static_cast<unsigned long long>(bit - lane), &is_run);
  const auto in_word = [&](unsigned of_lanes) {
    return place >= lane ? of_lanes << (place - lane) : of_lanes >> (lane - place);
  };
  const unsigned ones = __ballot_sync(lanes, value);
  const unsigned changed = is_run ? in_word(lanes) : 1U << place;
  const unsigned set = is_run ? in_word(ones) : unsigned{value} << place;
  if (index < place || index - place + 32 > size) {
    volatile uint8_t& byte = *reinterpret_cast<uint8_t*>(bit / 8);
    while (atomicExch(&edge_lock, 1) != 0) {
    }
    __threadfence();
    byte = (byte & ~(1 << bit % 8)) | value << bit % 8;
    __threadfence_system();
    atomicExch(&edge_lock, 0);
  } else if (place == __ffs(changed) - 1) {
    auto* word = reinterpret_cast<unsigned*>(bit / 32 * 4);
    if (set != changed) atomicAnd(word, set | ~changed);
    if (set != 0) atomicOr(word, set);
  }
  __syncwarp(lanes);
}

}  // namespace gpuemit::jit

#include "jit/prelude/bindings.hpp"
#include "jit/prelude/functions.hpp"

namespace gpuemit::jit {

template <class Body>
struct Generator : Body {};

// A body that has a count, as an expansion takes it.
template <class Body>
struct Expander : Body {
  // An item whose count indexes out of bounds has no runs.
  GPUEMIT_INLINE detail::Counted<int64_t, detail::NoState> count(int64_t item) const {
    detail::FaultCode code = 0;
    const int64_t runs = this->count_with(item, {&code, this->checker.sizes});
    return {this->checker.require(code == 0, code) ? runs : 0, {}};
  }

  template <class... Emitters>
  GPUEMIT_INLINE void operator()(int64_t item, int64_t k, detail::NoState /*state*/,
                                 Emitters&... emitters) const {
    this->run(item, k, item, emitters...);
  }
};

// The kernels find this by its argument's type. An array that has an element for each of these
// items is taken to be read at them.
template <class Body>
__device__ void prefetch_items(const Generator<Body>& body, int64_t first, int items) {
  if (detail::lane_index() >= Body::kInputs) return;
  const Input& input = body.inputs[detail::lane_index()];
  if (input.prefetched_bytes == 0 || first + items > static_cast<int64_t>(input.value)) return;
  const uint8_t* begin = static_cast<const uint8_t*>(input.data) + first * input.prefetched_bytes;
  const int bytes = items * input.prefetched_bytes;
  detail::prefetch(begin, bytes, {begin, begin + bytes});
}

// One copy of the body and little else, to measure its code. It never runs.
template <class... Shapes>
struct SampleKernel {
  static constexpr int kThreads = kPlainThreads;
  static constexpr int kBlocks = 1;

  template <class Shape>
  struct Emitter {
    GPUEMIT_INLINE void emit(const typename Shape::Item& item) const { *to = item; }

    typename Shape::Item* to;
  };

  template <class Body>
  __device__ static void run(const detail::GeneratorParams& params, const Body& body) {
    const auto with = [&](const auto&... emitters) {
      if constexpr (Body::kExpands) {
        body(params.first, params.items, {}, emitters...);
      } else {
        body(params.first, emitters...);
      }
    };
    with(Emitter<Shapes>{reinterpret_cast<typename Shapes::Item*>(params.sums)}...);
  }
};

template <class Body>
struct Inputs {
  Input all[detail::greater(Body::kInputs, 1)];
};

template <class Kernel, class Body>
GPUEMIT_INLINE void run_kernel(const detail::GeneratorParams& params, const Inputs<Body>& inputs) {
  __shared__ int64_t sizes[detail::greater(Body::kInputs, 1)];
#pragma unroll 1
  for (int k = threadIdx.x; k < Body::kInputs; k += Kernel::kThreads) {
    sizes[k] = size_of(inputs.all[k]);
  }
  __syncthreads();
  detail::FaultCode latest = 0;
  const Body body{inputs.all, {&latest, sizes}};
  if constexpr (Body::kExpands) {
    Kernel::run(params, Expander<Body>{body});
  } else {
    Kernel::run(params, Generator<Body>{body});
  }
}

}  // namespace gpuemit::jit

template <class Body>
struct gpuemit::detail::Running<gpuemit::jit::Generator<Body>> {
  GPUEMIT_INLINE static bool can_unroll(const Body& body, int64_t first, int items) {
    return !jit::kIsLong && first >= jit::kReach && first + items <= body.checker.proved_end();
  }
  GPUEMIT_INLINE static auto unrolled(const jit::Generator<Body>& body) { return as_proved(body); }
  GPUEMIT_INLINE static void finish(const Body& body, const GridScan& scan) {
    body.checker.report(scan);
  }
};

template <class Body>
struct gpuemit::detail::Running<gpuemit::jit::Expander<Body>> : Running<jit::Generator<Body>> {};

#define GPUEMIT_ENTRY(Body, ...)                                                            \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__::kThreads, __VA_ARGS__::kBlocks) \
      gpuemit_entry(const __grid_constant__ gpuemit::detail::GeneratorParams params,        \
                    const __grid_constant__ gpuemit::jit::Inputs<Body> inputs) {            \
    gpuemit::jit::run_kernel<__VA_ARGS__>(params, inputs);                                  \
  }
