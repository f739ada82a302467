#include <thrust/iterator/counting_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/thread/thread_search.cuh>

#include "gpu/cub_emission.hpp"
#include "gpu/cub_steps.hpp"
#include "gpu/for_each.cuh"

namespace gpuemit::bench {
namespace {

// `call` is a CUB call, given its scratch memory.
template <class Call>
Work with_scratch(GpuCase& gpu, Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, bytes, scratch = gpu.allocate(static_cast<int64_t>(bytes))]() mutable {
    check(call(scratch, bytes));
  };
}

__device__ void copy_row(const Table& table, uint32_t source, uint32_t place) {
  constexpr int kColumns = kSevenColumns.columns;
  const auto column = [&](int k) { return reinterpret_cast<uint64_t*>(table.columns[k]); };
  uint64_t row[kColumns];
#pragma unroll
  for (int k = 0; k < kColumns; ++k) row[k] = column(k)[source];
#pragma unroll
  for (int k = 0; k < kColumns; ++k) column(k)[place] = row[k];
}

constexpr int kRaysPerThread = 8;

__global__ void queue_kernel(const uint32_t* keys, uint32_t rows, uint32_t* queues,
                             uint32_t* lengths) {
  __shared__ uint32_t counts[kQueues];
  if (threadIdx.x < kQueues) counts[threadIdx.x] = 0;
  const uint32_t first = blockIdx.x * kThreads * kRaysPerThread + threadIdx.x;
  uint32_t key[kRaysPerThread];
  uint32_t rank[kRaysPerThread];
#pragma unroll
  for (int k = 0; k < kRaysPerThread; ++k)
    key[k] = first + k * kThreads < rows ? keys[first + k * kThreads] : kQueues;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kRaysPerThread; ++k)
    rank[k] = key[k] < kQueues ? atomicAdd(&counts[key[k]], 1) : 0;
  __syncthreads();
  if (threadIdx.x < kQueues)
    counts[threadIdx.x] =
        threadIdx.x * rows + atomicAdd(&lengths[threadIdx.x], counts[threadIdx.x]);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kRaysPerThread; ++k) {
    if (key[k] < kQueues) queues[counts[key[k]] + rank[k]] = first + k * kThreads;
  }
}

template <class Key>
struct Matches {
  __device__ bool operator()(Key key) const { return (key == none) == are_equal; }
  Key none;
  bool are_equal;
};

constexpr int kBinnedPerThread = 4;

// Lanes with one key share an atomic.
__global__ void rank_kernel(Integers keys, uint32_t rows, uint32_t* counts, uint32_t* ranks) {
  const uint32_t first = blockIdx.x * kThreads * kBinnedPerThread + threadIdx.x;
  const uint32_t lane = threadIdx.x % 32;
  uint32_t key[kBinnedPerThread];
  uint32_t alike[kBinnedPerThread];
  uint32_t before[kBinnedPerThread] = {};
#pragma unroll
  for (int k = 0; k < kBinnedPerThread; ++k)
    key[k] = first + k * kThreads < rows ? keys[first + k * kThreads] : ~0U;
#pragma unroll
  for (int k = 0; k < kBinnedPerThread; ++k) {
    alike[k] = __match_any_sync(kAllLanes, key[k]);
    if (key[k] != ~0U && alike[k] >> lane == 1)
      before[k] = atomicAdd(counts + key[k], __popc(alike[k]));
  }
#pragma unroll
  for (int k = 0; k < kBinnedPerThread; ++k) {
    const uint32_t rank = __shfl_sync(kAllLanes, before[k], 31 - __clz(alike[k])) +
                          __popc(alike[k] & ((1U << lane) - 1));
    if (key[k] != ~0U) ranks[first + k * kThreads] = rank;
  }
}

void list_by_rank(Integers keys, uint32_t rows, const uint32_t* offsets, const uint32_t* ranks,
                  uint32_t* list, cudaStream_t stream) {
  const uint32_t threads = blocks_for(rows, kThreads * kBinnedPerThread) * kThreads;
  for_each(threads, stream, [=] __device__(uint32_t) {
    const uint32_t first = blockIdx.x * kThreads * kBinnedPerThread + threadIdx.x;
    uint32_t places[kBinnedPerThread];
    for (int k = 0; k < kBinnedPerThread; ++k) {
      const uint32_t row = min(first + k * kThreads, rows - 1);
      places[k] = offsets[keys[row]] + ranks[row];
    }
    for (int k = 0; k < kBinnedPerThread; ++k)
      list[places[k]] = min(first + k * kThreads, rows - 1);
  });
}

void sort_parts(Integers keys, int64_t rows, const uint32_t* offsets, const uint32_t* list,
                uint32_t* order, cudaStream_t stream) {
  for_each(rows, stream, [=] __device__(uint32_t i) {
    const uint32_t row = list[i];
    const uint32_t key = keys[row];
    const uint32_t end = offsets[key + 1];
    uint32_t place = offsets[key];
    uint32_t k = place;
    for (; k < end && k % 4 != 0; ++k) place += list[k] < row;
    for (; k + 4 <= end; k += 4) {
      const uint4 four = *reinterpret_cast<const uint4*>(list + k);
      place += (four.x < row) + (four.y < row) + (four.z < row) + (four.w < row);
    }
    for (; k < end; ++k) place += list[k] < row;
    order[place] = row;
  });
}

}  // namespace

// The scratch memory is more than CUB asks for. It would report too little as an error.
Sorter::Sorter(GpuCase& gpu, int64_t most_rows)
    : stream_(gpu.stream()),
      sorted_keys_(gpu.room_for(most_rows)),
      byte_keys_(gpu.room_for<uint8_t>(2 * most_rows + 512)),
      scratch_bytes_(10 * most_rows + (1 << 20)),
      scratch_(gpu.allocate(scratch_bytes_)) {}

void Sorter::sort(const uint32_t* keys, const uint32_t* values, uint32_t* sorted_values,
                  int64_t rows, int64_t end, int first_bit) const {
  size_t bytes = scratch_bytes_;
  check(cub::DeviceRadixSort::SortPairs(scratch_, bytes, keys, sorted_keys_, values, sorted_values,
                                        static_cast<int>(rows), first_bit,
                                        std::bit_width<uint64_t>(end - 1), stream_));
}

void Sorter::sort_each_column(Integers keys, const Table& from, const Table& to, int64_t rows,
                              int64_t end) const {
  const auto* narrow = reinterpret_cast<const uint8_t*>(keys.data);
  if (keys.bytes > 1) {
    narrow = byte_keys_;
    const auto last = static_cast<uint32_t>(rows - 1);
    for_each(last / 4 + 1, stream_, [=, fours = byte_keys_] __device__(uint32_t i) {
      uint32_t four = 0;
      for (int k = 0; k < 4; ++k) four |= keys[min(4 * i + k, last)] << 8 * k;
      reinterpret_cast<uint32_t*>(fours)[i] = four;
    });
  }
  const auto sort_as = [&](auto item, int column) {
    using Item = decltype(item);
    size_t bytes = scratch_bytes_;
    check(cub::DeviceRadixSort::SortPairs(
        scratch_, bytes, narrow, byte_keys_ + detail::round_up<int64_t>(rows, 512),
        reinterpret_cast<const Item*>(from.columns[column]),
        reinterpret_cast<Item*>(to.columns[column]), static_cast<int>(rows), 0,
        std::bit_width<uint64_t>(end - 1), stream_));
  };
  for (int column = 0; column < from.count; ++column)
    from.item_bytes == 4 ? sort_as(uint32_t{}, column) : sort_as(uint64_t{}, column);
}

void Sorter::find_offsets(int64_t rows, uint32_t parts, uint32_t* offsets) const {
  for_each(parts + 1, stream_, [keys = sorted_keys_, rows, offsets] __device__(uint32_t part) {
    offsets[part] = cub::LowerBound(keys, static_cast<uint32_t>(rows), part);
  });
}

Work order_by_histogram(GpuCase& gpu, Integers keys, int64_t rows, uint32_t parts, bool is_stable,
                        uint32_t* order) {
  uint32_t* offsets = gpu.room_for(parts + 1);
  uint32_t* ranks = gpu.room_for(rows);
  uint32_t* list = is_stable ? gpu.room_for(rows) : order;
  return [=, scanner = Scanner(gpu, parts + 1), stream = gpu.stream()] {
    check(cudaMemsetAsync(offsets, 0, size_t{kWordBytes} * parts, stream));
    rank_kernel<<<blocks_for(rows, kThreads * kBinnedPerThread), kThreads, 0, stream>>>(
        keys, rows, offsets, ranks);
    scanner.scan(offsets, offsets, parts + 1);
    list_by_rank(keys, rows, offsets, ranks, list, stream);
    if (is_stable) sort_parts(keys, rows, offsets, list, order, stream);
  };
}

void fill_queues_by_hand(const uint32_t* keys, int64_t rows, uint32_t* queues, uint32_t* lengths,
                         cudaStream_t stream) {
  check(cudaMemsetAsync(lengths, 0, 4 * kQueues, stream));
  queue_kernel<<<detail::divide_up<int64_t>(rows, kThreads * kRaysPerThread), kThreads, 0,
                 stream>>>(keys, static_cast<uint32_t>(rows), queues, lengths);
}

template <class Key>
Work cub_list(GpuCase& gpu, const Key* keys, int64_t rows, Key none, bool are_equal, uint32_t* list,
              uint32_t* count) {
  return with_scratch(gpu, [=, stream = gpu.stream()](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::FlaggedIf(scratch, bytes, thrust::counting_iterator<uint32_t>(0),
                                        keys, list, count, rows, Matches<Key>{none, are_equal},
                                        stream);
  });
}
template Work cub_list(GpuCase&, const uint8_t*, int64_t, uint8_t, bool, uint32_t*, uint32_t*);
template Work cub_list(GpuCase&, const uint32_t*, int64_t, uint32_t, bool, uint32_t*, uint32_t*);

template <class Key>
void look_up_keys(const Key* keys, const uint32_t* list, int64_t count, uint32_t* found,
                  cudaStream_t stream) {
  for_each(count, stream, [=] __device__(uint32_t i) { found[i] = keys[list[i]]; });
}
template void look_up_keys(const uint8_t*, const uint32_t*, int64_t, uint32_t*, cudaStream_t);
template void look_up_keys(const uint32_t*, const uint32_t*, int64_t, uint32_t*, cudaStream_t);

void look_up_ranges(const uint32_t* offsets, const uint32_t* list, int64_t count, uint32_t* starts,
                    uint32_t* ends, cudaStream_t stream) {
  for_each(count, stream, [=] __device__(uint32_t i) {
    const uint32_t* bounds = offsets + list[i];
    const uint32_t end = bounds[1];
    starts[i] = bounds[0];
    ends[i] = end;
  });
}

void launch_fill_holes(const uint8_t* alive, int64_t rows, Table table, const uint32_t* dead,
                       uint32_t* counts, cudaStream_t stream) {
  constexpr uint32_t kWorkers = 1 << 18;
  for_each(kWorkers - 1, stream, [=] __device__(uint32_t worker) {
    for (uint32_t row = rows - counts[0] + worker; row < rows; row += kWorkers - 1) {
      if (alive[row] != 0) copy_row(table, row, dead[atomicAdd(&counts[1], 1)]);
    }
  });
}

Work fill_holes_by_hand(GpuCase& gpu, const uint8_t* alive, int64_t rows, Table table) {
  uint32_t* dead = gpu.room_for(rows);
  uint32_t* counts = gpu.room_for(2);
  return [=, list = cub_list<uint8_t>(gpu, alive, rows, 0, true, dead, counts),
          stream = gpu.stream()] {
    check(cudaMemsetAsync(counts + 1, 0, 4, stream));
    list();
    launch_fill_holes(alive, rows, table, dead, counts, stream);
  };
}

}  // namespace gpuemit::bench
