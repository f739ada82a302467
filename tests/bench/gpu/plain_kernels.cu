#include <type_traits>

#include "gpu/plain_kernels.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kThreads = 256;
constexpr int kIndicesPerThread = 4;
constexpr uint32_t kThreshold = threshold(sizeof(uint32_t));

__device__ int64_t thread_index() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), int64_t threads, cudaStream_t stream,
            Arguments... arguments) {
  if (threads == 0) return;
  kernel<<<detail::divide_up<int64_t>(threads, kThreads), kThreads, 0, stream>>>(arguments...);
  check(cudaGetLastError());
}

template <class Item, int kItems>
struct alignas(kItems * sizeof(Item)) Pack {
  Item items[kItems];
};

// Loads or stores a pack as one word, or the compiler may split the access by item.
template <class To, class From>
__device__ To bits_as(const From& from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <int kBytes>
using Word =
    std::conditional_t<kBytes == 16, uint4, std::conditional_t<kBytes == 4, uint32_t, uint8_t>>;

template <class Value>
__device__ Value load(const void* array, int64_t index) {
  const auto word = static_cast<const Word<sizeof(Value)>*>(array)[index];
  return bits_as<Value>(word);
}

// Bit k says whether item k of a thread's items is kept.
template <int kItems, bool kBitMask>
__device__ uint32_t load_flags(const void* mask, int64_t thread) {
  if constexpr (kBitMask) {
    const int64_t first = thread * kItems;
    return load<uint32_t>(mask, first >> 5) >> (first & 31) & ((1U << kItems) - 1);
  } else {
    const auto bytes = load<Pack<uint8_t, kItems>>(mask, thread);
    uint32_t flags = 0;
    for (int k = 0; k < kItems; ++k) flags |= uint32_t{bytes.items[k] != 0} << k;
    return flags;
  }
}

template <class Item, int kItems, Strategy kStrategy, bool kBitMask, bool kCopies>
__global__ void write_masked(MaskedWrite write) {
  using Items = Pack<Item, kItems>;
  const int64_t thread = thread_index();
  if (thread * kItems >= write.workload.items) return;
  Items merged{};
  if constexpr (kStrategy == Strategy::kBlend) merged = load<Items>(write.output, thread);
  const uint32_t flags = load_flags<kItems, kBitMask>(write.mask, thread);
  if (kStrategy == Strategy::kSelective && flags == 0) return;

  Items source;
  for (Item& item : source.items) item = write.value;
  if constexpr (kCopies) source = load<Items>(write.input, thread);
  if constexpr (kStrategy == Strategy::kSelective) {
    Item* output = static_cast<Item*>(write.output) + thread * kItems;
    for (int k = 0; k < kItems; ++k) {
      if (flags >> k & 1) output[k] = source.items[k];
    }
  } else {
    for (int k = 0; k < kItems; ++k) {
      merged.items[k] = flags >> k & 1 ? source.items[k] : merged.items[k];
    }
    static_cast<uint4*>(write.output)[thread] = bits_as<uint4>(merged);
  }
}

template <class Item, int kItems, Strategy kStrategy>
void launch_write(const MaskedWrite& write, cudaStream_t stream) {
  constexpr void (*kKernels[2][2])(MaskedWrite) = {
      {write_masked<Item, kItems, kStrategy, false, false>,
       write_masked<Item, kItems, kStrategy, false, true>},
      {write_masked<Item, kItems, kStrategy, true, false>,
       write_masked<Item, kItems, kStrategy, true, true>}};
  launch(kKernels[write.workload.test == Test::kBits][write.input != nullptr],
         write.workload.items / kItems, stream, write);
}

template <class Item>
void write_items(Strategy strategy, const MaskedWrite& write, cudaStream_t stream) {
  constexpr int kItems = sizeof(uint4) / sizeof(Item);
  switch (strategy) {
    case Strategy::kIf:
      return launch_write<Item, 1, Strategy::kSelective>(write, stream);
    case Strategy::kSelective:
      return launch_write<Item, kItems, Strategy::kSelective>(write, stream);
    case Strategy::kBlend:
      return launch_write<Item, kItems, Strategy::kBlend>(write, stream);
    case Strategy::kWhole:
      return launch_write<Item, kItems, Strategy::kWhole>(write, stream);
  }
}

// A thread compares eight items, and writes Flags with one bit or one byte for each.
template <class Flags>
__global__ void compare_eight(const uint32_t* input, int64_t threads, Flags* mask) {
  const int64_t thread = thread_index();
  if (thread >= threads) return;
  Flags flags = 0;
  for (int half = 0; half < 2; ++half) {
    const auto four = load<Pack<uint32_t, 4>>(input, 2 * thread + half);
    for (int k = 0; k < 4; ++k) {
      flags |= Flags{four.items[k] < kThreshold} << (4 * half + k) * sizeof(Flags);
    }
  }
  mask[thread] = flags;
}

// All of a thread's loads come before its stores, so that they overlap.
template <bool kScatters>
__global__ void permute(const uint32_t* input, const uint32_t* indices, int64_t length,
                        uint32_t* output) {
  const int64_t first = int64_t{blockIdx.x} * kThreads * kIndicesPerThread + threadIdx.x;
  uint32_t places[kIndicesPerThread];
  uint32_t items[kIndicesPerThread];
  for (int k = 0; k < kIndicesPerThread; ++k) {
    places[k] = indices[min(first + k * kThreads, length - 1)];
  }
  for (int k = 0; k < kIndicesPerThread; ++k) {
    items[k] = input[kScatters ? min(first + k * kThreads, length - 1) : places[k]];
  }
  for (int k = 0; k < kIndicesPerThread; ++k) {
    const int64_t i = first + k * kThreads;
    if (i < length) output[kScatters ? places[k] : i] = items[k];
  }
}

int64_t permuting_threads(int64_t length) {
  return detail::divide_up<int64_t>(length, kIndicesPerThread);
}

}  // namespace

void plain_write(Strategy strategy, const MaskedWrite& write, cudaStream_t stream) {
  if (write.workload.item_bytes == 1) {
    write_items<uint8_t>(strategy, write, stream);
  } else {
    write_items<uint32_t>(strategy, write, stream);
  }
}

void plain_mask(const Workload& workload, const uint32_t* input, void* mask, cudaStream_t stream) {
  const int64_t threads = workload.items / 8;
  if (workload.test == Test::kBits) {
    launch(compare_eight<uint8_t>, threads, stream, input, threads, static_cast<uint8_t*>(mask));
  } else {
    launch(compare_eight<uint64_t>, threads, stream, input, threads, static_cast<uint64_t*>(mask));
  }
}

void plain_gather(const uint32_t* input, const uint32_t* indices, int64_t length, uint32_t* output,
                  cudaStream_t stream) {
  launch(permute<false>, permuting_threads(length), stream, input, indices, length, output);
}

void plain_scatter(const uint32_t* input, const uint32_t* indices, int64_t length, uint32_t* output,
                   cudaStream_t stream) {
  launch(permute<true>, permuting_threads(length), stream, input, indices, length, output);
}

}  // namespace gpuemit::bench
