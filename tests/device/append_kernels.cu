#include <gpuemit/append.cuh>

#include "device/append_kernels.hpp"
#include "device/record.cuh"

namespace gpuemit::test {
namespace {

// A whole block takes each round, so it can meet at barriers.
template <class T, class Append, class EndRound>
__device__ void for_each_flagged(const Appending& work, Append append, EndRound end_round) {
  const int64_t threads = detail::block_size();
  const int64_t step = threads * gridDim.x * gridDim.y;
  for (int64_t first = (blockIdx.y * gridDim.x + blockIdx.x) * threads; first < work.length;
       first += step) {
    const int64_t i = first + detail::rank_in_block();
    if (i < work.length && work.flags[i] != 0) append(i, static_cast<const T*>(work.items)[i]);
    end_round(first / step);
  }
}

template <class T, class Target>
__global__ void direct_kernel(Appending work, Target first, Target second) {
  for_each_flagged<T>(
      work,
      [&](int64_t i, const T& item) {
        work.slots[i] = (work.flags[i] == 2 ? second : first).append(item);
      },
      [](int64_t /*round*/) {});
}

template <class T>
__global__ void collecting_kernel(Appending work, Appender<T> appender) {
  __shared__ BlockCollector<T, 100> collector;
  collector.start(appender);
  for_each_flagged<T>(
      work, [&](int64_t /*i*/, const T& item) { collector.append(item); },
      [&](int64_t round) {
        if (round % 3 == 2) collector.flush();
      });
  collector.flush();
}

__global__ void pairs_kernel(AppendWay way, int rows, Appender<int32_t, double> appender) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (way == AppendWay::kByWarps) {
    if (i < rows) appender.append(i, i / 2.0);
  } else if (way == AppendWay::kInRuns) {
    const int count = i % 3 == 0 ? min(rows - i, 3) : 0;
    const auto slots = appender.reserve(count);
    for (int k = 0; k < count; ++k) slots.put(k, i + k, (i + k) / 2.0);
  } else {
    __shared__ RowCollector<200, int32_t, double> collector;
    collector.start(appender);
    if (i < rows) collector.append(i, i / 2.0);
    if (way == AppendWay::kByBlocks) collector.flush();
  }
}

template <class T>
struct Launches {
  static gpuemit_status by_warps(const Appending& work, gpuemit_buffer first,
                                 gpuemit_buffer second) {
    Appender<T> one;
    Appender<T> other;
    if (const gpuemit_status status = one.open(first)) return status;
    if (const gpuemit_status status = other.open(second)) return status;
    direct_kernel<T><<<work.grid, work.block>>>(work, one, other);
    return GPUEMIT_OK;
  }

  static gpuemit_status by_blocks(const Appending& work, gpuemit_buffer output) {
    Appender<T> appender;
    if (const gpuemit_status status = appender.open(output)) return status;
    collecting_kernel<<<work.grid, work.block>>>(work, appender);
    return GPUEMIT_OK;
  }

  static gpuemit_status by_shards(const Appending& work, gpuemit_buffer slots, gpuemit_buffer tails,
                                  int64_t* slots_per_shard) {
    ShardedAppender<T> appender;
    if (const gpuemit_status status = appender.open(slots, tails)) return status;
    *slots_per_shard = appender.slots_per_shard();
    direct_kernel<T><<<work.grid, work.block>>>(work, appender, appender);
    return GPUEMIT_OK;
  }
};

using Odd = Launches<Record<uint8_t, 3>>;
using Wide = Launches<Record<double>>;

}  // namespace

gpuemit_status append_by_warps(const Appending& work, gpuemit_buffer first, gpuemit_buffer second) {
  return (work.item_bytes == 3 ? Odd::by_warps : Wide::by_warps)(work, first, second);
}

gpuemit_status append_by_blocks(const Appending& work, gpuemit_buffer output) {
  return (work.item_bytes == 3 ? Odd::by_blocks : Wide::by_blocks)(work, output);
}

gpuemit_status append_by_shards(const Appending& work, gpuemit_buffer slots, gpuemit_buffer tails,
                                int64_t* slots_per_shard) {
  return (work.item_bytes == 3 ? Odd::by_shards : Wide::by_shards)(work, slots, tails,
                                                                   slots_per_shard);
}

gpuemit_status append_pairs(AppendWay way, int rows, gpuemit_buffer owners, gpuemit_buffer halves,
                            const std::function<void()>& after_opening) {
  Appender<int32_t, double> appender;
  if (const gpuemit_status status = appender.open({owners, halves})) return status;
  after_opening();
  pairs_kernel<<<rows / 256 + 1, 256>>>(way, rows, appender);
  return GPUEMIT_OK;
}

}  // namespace gpuemit::test
