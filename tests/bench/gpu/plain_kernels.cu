#include <type_traits>

#include "gpu/plain_kernels.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kThreads = 256;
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

__global__ void merge_kernel(const uint4* kept, const uint4* otherwise, const uchar4* mask,
                             int64_t vectors, uint4* output) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= vectors) return;
  const uchar4 m = mask[i];
  const uint4 a = kept[i];
  const uint4 b = otherwise[i];
  output[i] = {m.x ? a.x : b.x, m.y ? a.y : b.y, m.z ? a.z : b.z, m.w ? a.w : b.w};
}

__global__ void count_columns_kernel(Axis axis, const uint8_t* mask, uint32_t* counts) {
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= axis.outer * axis.inner) return;
  mask += i / axis.inner * axis.inner * axis.extent + i % axis.inner;
  uint32_t count = 0;
#pragma unroll 16
  for (uint32_t step = 0; step < axis.extent; ++step) count += mask[step * axis.inner] != 0;
  counts[i] = count;
}

__global__ void count_rows_kernel(Axis axis, const uint32_t* mask, uint32_t* counts) {
  const uint32_t row = (blockIdx.x * kThreads + threadIdx.x) / 32;
  if (row >= axis.outer) return;
  uint32_t count = 0;
#pragma unroll 4
  for (uint32_t word = threadIdx.x % 32; word < axis.extent / 4; word += 32)
    count += __popc(__vsetne4(mask[row * (axis.extent / 4) + word], 0));
  for (int step = 1; step < 32; step *= 2) count += __shfl_xor_sync(~0U, count, step);
  counts[row] = count;
}

__global__ void write_points(Points points) {
  const int64_t i = thread_index();
  for (int axis = 0; axis < 3 && i < points.items; ++axis) {
    points.axes[axis][i] = (random_at(kInputSequence, 3 * i + axis) >> 40) * 0x1p-24F;
  }
}

// Products are rounded, as a run-time kernel's are.
__device__ uint8_t is_within(float x, float y, float z) {
  return __fmul_rn(x, x) + __fmul_rn(y, y) + __fmul_rn(z, z) < kHalfWithinSquared;
}

__global__ void mask_by_fours(Points points, uchar4* mask) {
  const int64_t i = thread_index();
  if (4 * i >= points.items) return;
  const auto four = [&](int axis) { return reinterpret_cast<const float4*>(points.axes[axis])[i]; };
  const float4 x = four(0), y = four(1), z = four(2);
  mask[i] = {is_within(x.x, y.x, z.x), is_within(x.y, y.y, z.y), is_within(x.z, y.z, z.z),
             is_within(x.w, y.w, z.w)};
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

void plain_merge(const uint32_t* kept, const uint32_t* otherwise, const uint8_t* mask,
                 int64_t items, uint32_t* output, cudaStream_t stream) {
  launch(merge_kernel, items / 4, stream, reinterpret_cast<const uint4*>(kept),
         reinterpret_cast<const uint4*>(otherwise), reinterpret_cast<const uchar4*>(mask),
         items / 4, reinterpret_cast<uint4*>(output));
}

void plain_count_axis(Axis axis, const uint8_t* mask, uint32_t* counts, cudaStream_t stream) {
  const int64_t lines = int64_t{axis.outer} * axis.inner;
  if (axis.inner > 1 || axis.extent % 4 != 0)
    return launch(count_columns_kernel, lines, stream, axis, mask, counts);
  launch(count_rows_kernel, 32 * lines, stream, axis, reinterpret_cast<const uint32_t*>(mask),
         counts);
}

void generate_points(const Points& points) {
  launch(write_points, points.items, points.stream, points);
}

void mask_points_within(const Points& points, void* mask) {
  launch(mask_by_fours, points.items / 4, points.stream, points, static_cast<uchar4*>(mask));
}

}  // namespace gpuemit::bench
