#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_copy.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_scan.cuh>

#include "gpu/cub_emission.hpp"

namespace gpuemit::bench {
namespace {

using Positions = thrust::counting_iterator<uint32_t>;

// The sequence make(0), make(1), ...
template <class Make>
__host__ __device__ auto each(Make make) {
  return thrust::make_transform_iterator(Positions(0), make);
}

template <class Item>
struct Repeated {
  __host__ __device__ auto operator()(uint32_t index) const {
    return thrust::constant_iterator<Item>(items[index]);
  }
  const Item* items;
};

struct Owner {
  __host__ __device__ auto operator()(uint32_t index) const {
    return thrust::constant_iterator<uint32_t>(index);
  }
};

struct Ranks {
  __host__ __device__ Positions operator()(uint32_t) const { return Positions(0); }
};

struct Slot {
  __host__ __device__ uint32_t operator()(uint32_t rank) const { return first[rank * step]; }
  const uint32_t* first;
  uint32_t step;
};

struct Slots {
  __host__ __device__ auto operator()(uint32_t index) const {
    return each(Slot{slots + index * item_step, slot_step});
  }
  const uint32_t* slots;
  uint32_t item_step;
  uint32_t slot_step;
};

template <class Item>
struct AtOffset {
  __host__ __device__ Item* operator()(uint32_t index) const {
    return items + offsets[index] * step;
  }
  Item* items;
  const uint32_t* offsets;
  uint32_t step = 1;
};

struct Length {
  __host__ __device__ uint32_t operator()(uint32_t index) const {
    return (ends[index] - starts[index]) * step;
  }
  const uint32_t* starts;
  const uint32_t* ends;
  uint32_t step = 1;
};

template <class Call>
Work with_scratch(GpuCase& gpu, Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes, gpu.stream()));
  void* scratch = gpu.allocate(static_cast<int64_t>(bytes));
  return [=, stream = gpu.stream()]() mutable { check(call(scratch, bytes, stream)); };
}

constexpr int kScanThreads = 1024;
constexpr int kScanEach = 4;
constexpr int64_t kMostForOneBlock = kScanThreads * kScanEach;

template <class Input, class Sum>
__global__ void __launch_bounds__(kScanThreads) scan_kernel(Input input, Sum* output, int items) {
  using Scan = cub::BlockScan<Sum, kScanThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  const int first = threadIdx.x * kScanEach;
  Sum own[kScanEach];
  for (int k = 0; k < kScanEach; ++k) own[k] = first + k < items ? input[first + k] : 0;
  Scan(storage).ExclusiveSum(own, own);
  for (int k = 0; k < kScanEach && first + k < items; ++k) output[first + k] = own[k];
}

template <class Input, class Sum>
void sum_before(void* scratch, size_t bytes, Input input, Sum* output, int64_t items,
                cudaStream_t stream) {
  if (items <= kMostForOneBlock)
    return scan_kernel<<<1, kScanThreads, 0, stream>>>(input, output, items);
  check(cub::DeviceScan::ExclusiveSum(scratch, bytes, input, output, static_cast<int32_t>(items),
                                      stream));
}

// Several times what CUB asks for. It would report too little as an error.
int64_t scan_scratch_bytes(int64_t items) { return items / 16 + (1 << 16); }

template <class Source, class Item>
Work copy_segments(GpuCase& gpu, Segments segments, Source source, Item* output) {
  return with_scratch(gpu, [=](void* scratch, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceCopy::Batched(scratch, bytes, each(source),
                                    each(AtOffset<Item>{output, segments.offsets}), segments.counts,
                                    segments.items, stream);
  });
}

template <class Item>
Work repeat(GpuCase& gpu, Segments segments, const void* input, void* output) {
  return copy_segments(gpu, segments, Repeated<Item>{static_cast<const Item*>(input)},
                       static_cast<Item*>(output));
}

}  // namespace

Scanner::Scanner(GpuCase& gpu, int64_t most_items)
    : stream_(gpu.stream()),
      scratch_bytes_(scan_scratch_bytes(most_items)),
      scratch_(gpu.allocate(scratch_bytes_)) {}

void Scanner::scan(const uint32_t* input, uint32_t* output, int64_t items) const {
  sum_before(scratch_, scratch_bytes_, input, output, items, stream_);
}

void Scanner::scan(uint64_t* in_place, int64_t items) const {
  sum_before(scratch_, scratch_bytes_, in_place, in_place, items, stream_);
}

Work cub_offsets(GpuCase& gpu, Segments segments) {
  return [=, scanner = Scanner(gpu, segments.items + 1)] {
    scanner.scan(segments.counts, segments.offsets, segments.items + 1);
  };
}

Work cub_repeat(GpuCase& gpu, Segments segments, const void* input, int item_bytes, void* output) {
  if (item_bytes == 1) return repeat<uint8_t>(gpu, segments, input, output);
  if (item_bytes == 4) return repeat<uint32_t>(gpu, segments, input, output);
  if (item_bytes == 8) return repeat<uint64_t>(gpu, segments, input, output);
  if (item_bytes == 12) return repeat<uint3>(gpu, segments, input, output);
  throw std::invalid_argument("this peer is not compiled for items of that size");
}

Work cub_expand(GpuCase& gpu, Segments segments, uint32_t* owners, uint32_t* ranks) {
  const Work write_owners = copy_segments(gpu, segments, Owner{}, owners);
  if (ranks == nullptr) return write_owners;
  return in_turn(write_owners, copy_segments(gpu, segments, Ranks{}, ranks));
}

Work cub_pack_slots(GpuCase& gpu, Segments segments, const uint32_t* slots, uint32_t item_step,
                    uint32_t slot_step, uint32_t* output) {
  return copy_segments(gpu, segments, Slots{slots, item_step, slot_step}, output);
}

Work cub_range_offsets(GpuCase& gpu, Ranges ranges) {
  const int64_t bytes = scan_scratch_bytes(ranges.items);
  return [=, scratch = gpu.allocate(bytes), stream = gpu.stream()] {
    sum_before(scratch, bytes, each(Length{ranges.starts, ranges.ends}), ranges.offsets,
               ranges.items + 1, stream);
  };
}

Work cub_gather_ranges(GpuCase& gpu, Ranges ranges, const std::byte* input, std::byte* output) {
  const uint32_t step = ranges.item_bytes;
  const auto lengths = each(Length{ranges.starts, ranges.ends, step});
  const auto from =
      each(AtOffset<const char>{reinterpret_cast<const char*>(input), ranges.starts, step});
  const auto to = each(AtOffset<char>{reinterpret_cast<char*>(output), ranges.offsets, step});
  return with_scratch(gpu, [=](void* scratch, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceMemcpy::Batched(scratch, bytes, from, to, lengths, ranges.items, stream);
  });
}

}  // namespace gpuemit::bench
