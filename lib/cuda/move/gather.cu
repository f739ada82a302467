// Gather. Memory gives 64 bytes for each item that is read at random, so where many columns are
// shuffled whole, a first launch packs their rows into records of that size.
#include <bit>

#include "cuda/common/copy_items.cuh"
#include "cuda/move/index_walk.cuh"
#include "cuda/move/kernels.hpp"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::Indexed;

constexpr int kRecordBytes = Tuning::kRecordBytes;
constexpr int kMaxPacked = kRecordBytes / 4;

struct Records {
  struct Field {
    int16_t column;
    int16_t offset;
  };

  std::byte* data;
  int bytes;
  int count;
  Field fields[kMaxPacked];  // In the order of their columns.
};

struct GatherParams {
  JobParams job;
  Gather gather;
  int part_items;
  Records records;
};

// Each thread compares an index with a later one, at the same places in every block.
__device__ bool looks_shuffled(const Array& indices, int64_t items) {
  const int64_t row = (items - Tuning::kSampledRows) / kIndexThreads * thread_index();
  const auto step = static_cast<int64_t>(load_widened(indices, row + Tuning::kSampledRows) -
                                         load_widened(indices, row));
  return __syncthreads_count(abs(step) > Tuning::kNearRows) > kIndexThreads / 2;
}

__global__ void __launch_bounds__(kIndexThreads, tuning::Indexed::kBlocks)
    pack_kernel(const __grid_constant__ GatherParams params) {
  constexpr int kRowsPerThread = 2;
  constexpr int kTileRows = kRowsPerThread * kIndexThreads;
  constexpr int kPaddedWords = kRecordBytes / 8 + 1;
  __shared__ uint64_t stage[kTileRows * kPaddedWords];
  const JobParams& job = params.job;
  const Records& records = params.records;
  const int64_t items = read_lengths(job).items;
  const int64_t length = common_length(job, &ColumnPair::input);
  const bool packs = length * records.bytes >= Tuning::kMinBytesToPack && items >= length / 2 &&
                     looks_shuffled(job.operands[params.gather.indices].array, items);
  if (blockIdx.x == 0 && thread_index() == 0) job.handoff->is_done = packs;
  const auto input_of = [&](int field) {
    return job.operands[job.columns[records.fields[field].column].input].array;
  };
  const int words = records.bytes / 8;
  const int64_t step = int64_t{gridDim.x} * kTileRows;
  for (int64_t first = int64_t{blockIdx.x} * kTileRows; packs && first < length; first += step) {
    const auto rows = static_cast<int>(lesser<int64_t>(length - first, kTileRows));
    if (thread_index() < records.count) {
      const Array input = input_of(thread_index());
      const auto* bytes = reinterpret_cast<const uint8_t*>(input.data);
      prefetch(bytes + first * input.item_bytes, kTileRows * input.item_bytes,
               {bytes, bytes + length * input.item_bytes});
    }
    for (int field = 0; field < records.count; ++field) {
      const Array input = input_of(field);
      with_scalar_bits(input.item_bytes, [&](auto zero) {
        using T = decltype(zero);
        T* to = reinterpret_cast<T*>(stage) + records.fields[field].offset / sizeof(T);
        T loaded[kRowsPerThread];
#pragma unroll
        for (int k = 0; k < kRowsPerThread; ++k) {
          const int row = lesser(k * kIndexThreads + thread_index(), rows - 1);
          loaded[k] = __ldcs(reinterpret_cast<const T*>(input.data) + first + row);
        }
#pragma unroll
        for (int k = 0; k < kRowsPerThread; ++k) {
          to[(k * kIndexThreads + thread_index()) * (kPaddedWords * 8 / sizeof(T))] = loaded[k];
        }
      });
    }
    __syncthreads();
    auto* target = reinterpret_cast<uint64_t*>(records.data) + first * words;
    for (int i = thread_index(); i < rows * words; i += kIndexThreads) {
      __stcs(target + i, stage[(i >> (__ffs(words) - 1)) * kPaddedWords + (i & (words - 1))]);
    }
    __syncthreads();
  }
}

// A warp reads 32 records, neighbouring lanes from the same one, and then stores their fields.
__device__ void unpack(const GatherParams& params, const PlaceList& places, int64_t first,
                       int count) {
  constexpr int kVectors = kRecordBytes / kVectorBytes;
  __shared__ uint4 stages[kIndexWarps][kWarpSize][kVectors + 1];
  const JobParams& job = params.job;
  const Records& records = params.records;
  auto& stage = stages[warp_index()];
  const int vector = lane_index() % kVectors;
  const auto row_of = [](int k) { return (k * kWarpSize + lane_index()) / kVectors; };
  for (int begin = 0; begin < count; begin += kWarpSize) {
    uint4 loaded[kVectors];
#pragma unroll
    for (int k = 0; k < kVectors; ++k) {
      const std::byte* record =
          records.data + places[lesser(begin + row_of(k), count - 1)] * records.bytes;
      loaded[k] = vector * kVectorBytes < records.bytes
                      ? __ldcs(reinterpret_cast<const uint4*>(record) + vector)
                      : uint4{};
    }
    __syncwarp();
#pragma unroll
    for (int k = 0; k < kVectors; ++k) stage[row_of(k)][vector] = loaded[k];
    __syncwarp();
    for (int field = 0; field < records.count; ++field) {
      const Target to(job, job.columns[records.fields[field].column].output, first + begin);
      if (lane_index() >= to.fitting(count - begin)) continue;
      with_scalar_bits(to.array.item_bytes, [&](auto zero) {
        using T = decltype(zero);
        reinterpret_cast<T*>(to.address())[lane_index()] = reinterpret_cast<const T*>(
            stage[lane_index()])[records.fields[field].offset / sizeof(T)];
      });
    }
  }
}

template <bool kMayBePacked>
__global__ void __launch_bounds__(kIndexThreads, tuning::Indexed::kBlocks)
    gather_kernel(const __grid_constant__ GatherParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const GridScan scan(job.scan);
  const int64_t length = common_length(job, &ColumnPair::input);
  const int64_t items = length < 0 ? 0 : read_lengths(job).items;
  const int packed = kMayBePacked && job.handoff->is_done ? params.records.count : 0;
  const PlaceList places(job, params.gather, length);
  for_each_part(items, params.part_items, [&](int64_t first, int count) {
    if (!places.load(first, count, false)) return false;
    if constexpr (kMayBePacked) {
      if (packed != 0) unpack(params, places, first, count);
    }
    for (int index = 0, field = 0; index < job.columns.size(); ++index) {
      if (field < packed && params.records.fields[field].column == index) {
        ++field;
        continue;
      }
      const ColumnPair column = job.columns[index];
      const Target to(job, column.output, first);
      gather_items<8>(to, job.operands[column.input], to.fitting(count), lane_index(), kWarpSize,
                      job.byte_locks, [&places](int i) { return places[i]; });
    }
    return true;
  });
  if (const auto result = scan.finish<2>(); result.is_last) {
    const FaultCode code = report_bad_index(job, job.operands[params.gather.indices].array,
                                            result.totals[1], Gather::kBadIndex);
    finish_launch(job, length < 0 ? Gather::kUnequal : code, items);
  }
}

// Takes as many columns of words as fit a record, if that may repay the extra pass.
Records plan_records(const Launch& launch) {
  const Job& job = launch.job;
  Records records{};
  int bytes = 0;
  int64_t length = kMaxItems;
  for (size_t index = 0; index < job.columns.size() && records.count < kMaxPacked; ++index) {
    const Operand& input = job.operands[job.columns[index].input];
    if (!is_one_word(input.array) || !is_one_word(job.operands[job.columns[index].output].array))
      continue;
    const int offset = round_up(bytes, input.array.item_bytes);
    if (offset >= kRecordBytes) continue;
    records.fields[records.count++] = {static_cast<int16_t>(index), static_cast<int16_t>(offset)};
    bytes = offset + input.array.item_bytes;
    length = lesser(length, input.bound);
  }
  records.bytes = greater<int>(std::bit_ceil<unsigned>(bytes), kVectorBytes);
  if (records.count < Tuning::kMinColumnsToPack || job.bound < length / 2 ||
      length * records.bytes < Tuning::kMinBytesToPack) {
    return {};
  }
  records.data = launch.scratch.work.reserve(length * records.bytes);
  return records;
}

}  // namespace

void run(const Launch& launch, const Gather& gather) {
  if (can_gather_words(launch, gather)) return launch_gather_words(launch, gather);
  const GatherParams params{job_params(launch), gather, part_items_for(launch),
                            plan_records(launch)};
  if (params.records.count == 0) return launch_parts(launch, gather_kernel<false>, params);
  const KernelShape pack = shape_of(pack_kernel, kIndexThreads);
  launch.device.launch(pack, launch.device.resident_blocks(pack), params);
  launch_parts(launch, gather_kernel<true>, params);
}

}  // namespace gpuemit::gpu
