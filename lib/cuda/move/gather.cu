// Gather. Memory gives 64 bytes for each item that is read at random, so where many columns are
// shuffled whole, a first launch packs their rows into records of that size. Where indices only
// stray, the columns go one after another, so that the cache holds the stretch that they stray in.
#include <bit>

#include "cuda/common/copy_items.cuh"
#include "cuda/common/listed_items.cuh"
#include "cuda/common/sampling.cuh"
#include "cuda/move/index_walk.cuh"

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
  int64_t near;              // See sample_of().
  Field fields[kMaxPacked];  // In the order of their columns.
};

struct GatherParams {
  IndexWalk walk;
  JobParams job;
  Records records;
};

__global__ void __launch_bounds__(kBlockThreads, tuning::Indexed::kBlocks)
    pack_kernel(const __grid_constant__ GatherParams params) {
  constexpr int kRowsPerThread = 2;
  constexpr int kTileRows = kRowsPerThread * kBlockThreads;
  constexpr int kPaddedWords = kRecordBytes / 8 + 1;
  __shared__ uint64_t stage[kTileRows * kPaddedWords];
  await_earlier_launch();
  const JobParams& job = params.job;
  const Records& records = params.records;
  const int64_t items = read_lengths(job).items;
  const int64_t length = params.walk.length_of_side(job, &ColumnPair::input);
  const Sample sample = sample_of(job.operands[params.walk.indices].array, items, records.near);
  const bool packs = length > 0 && items >= length / 2 && sample.is_shuffled;
  if (blockIdx.x == 0 && thread_index() == 0) {
    job.handoff->is_packed = packs;
    job.handoff->goes_by_column = !packs && !sample.is_in_line;
  }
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
          const int row = lesser(k * kBlockThreads + thread_index(), rows - 1);
          loaded[k] = __ldcs(reinterpret_cast<const T*>(input.data) + first + row);
        }
#pragma unroll
        for (int k = 0; k < kRowsPerThread; ++k) {
          to[(k * kBlockThreads + thread_index()) * (kPaddedWords * 8 / sizeof(T))] = loaded[k];
        }
      });
    }
    __syncthreads();
    auto* target = reinterpret_cast<uint64_t*>(records.data) + first * words;
    for (int i = thread_index(); i < rows * words; i += kBlockThreads) {
      __stcs(target + i, stage[(i >> (__ffs(words) - 1)) * kPaddedWords + (i & (words - 1))]);
    }
    __syncthreads();
  }
}

// A warp reads 32 records, neighbouring lanes from the same one, and then stores their fields.
__device__ void unpack(const GatherParams& params, const PlaceList& places, int64_t first,
                       int count) {
  constexpr int kVectors = kRecordBytes / kVectorBytes;
  __shared__ uint4 stages[kBlockWarps][kWarpSize][kVectors + 1];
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
          records.data +
          greater<int64_t>(places[lesser(begin + row_of(k), count - 1)], 0) * records.bytes;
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
      if (lane_index() >= to.fitting(count - begin) || places[begin + lane_index()] < 0) continue;
      with_scalar_bits(to.array.item_bytes, [&](auto zero) {
        using T = decltype(zero);
        reinterpret_cast<T*>(to.address())[lane_index()] = reinterpret_cast<const T*>(
            stage[lane_index()])[records.fields[field].offset / sizeof(T)];
      });
    }
  }
}

// The plain kernel has no code for records, or for indices that are dropped.
template <bool kIsPlain>
__global__ void __launch_bounds__(kBlockThreads, tuning::Indexed::kBlocks)
    gather_kernel(const __grid_constant__ GatherParams params) {
  await_earlier_launch();
  const JobParams& job = params.job;
  const IndexWalk& walk = params.walk;
  const InputStatus status = read_lengths(job);
  const int64_t length = walk.length_of_side(job, &ColumnPair::input);
  const int64_t items = length < 0 ? 0 : status.items;
  const int packed =
      !kIsPlain && params.records.count != 0 && job.handoff->is_packed ? params.records.count : 0;
  const int groups = kIsPlain || params.records.count == 0 ? walk.groups
                     : job.handoff->goes_by_column         ? job.columns.size()
                                                           : 1;
  const PlaceList places(job, walk, length);
  walk.for_each_part(job, items, groups, [&](int64_t first, int count, int group) {
    const bool is_whole = places.load(first, count, walk.drops_outside);
    if (!is_whole && (kIsPlain || !walk.drops_outside)) return;
    if constexpr (!kIsPlain) {
      if (packed != 0) unpack(params, places, first, count);
    }
    for (int index = group, field = 0; index < job.columns.size(); index += groups) {
      if (field < packed && params.records.fields[field].column == index) {
        ++field;
        continue;
      }
      const ColumnPair column = job.columns[index];
      const Target to(job, column.output, first);
      const auto source_of = [&places](int i) { return places[i]; };
      if (kIsPlain || is_whole) {
        gather_items<8>(to, job.operands[column.input], to.fitting(count), lane_index(), kWarpSize,
                        job.byte_locks, source_of);
      } else {
        move_listed<4>(to.after(-first), job.operands[column.input].array, to.fitting(count),
                       lane_index(), kWarpSize, job.byte_locks, source_of,
                       [&](int i) { return places[i] < 0 ? kNoPlace : first + i; });
      }
    }
  });
  walk.finish(job, walk.tiles_for(items) * groups, status.fault, length < 0 ? Gather::kUnequal : 0,
              items);
}

// Takes as many columns of words as fit a record.
Records plan_records(const Launch& launch, const Choice& choice) {
  const Job& job = launch.job;
  Records records{};
  if (choice.method != Method::kRecordsOrGather) return records;
  int bytes = 0;
  int64_t length = kMaxItems;
  for (size_t index = 0; index < job.columns.size() && records.count < kMaxPacked; ++index) {
    if (!fits_records(job, job.columns[index])) continue;
    const Operand& input = job.operands[job.columns[index].input];
    const int offset = round_up(bytes, input.array.item_bytes);
    if (offset >= kRecordBytes) continue;
    records.fields[records.count++] = {static_cast<int16_t>(index), static_cast<int16_t>(offset)};
    bytes = offset + input.array.item_bytes;
    length = lesser(length, input.bound);
  }
  records.bytes = greater<int>(std::bit_ceil<unsigned>(bytes), kVectorBytes);
  records.near = near_rows(launch, choice);
  records.data = launch.scratch.work.reserve(length * records.bytes);
  return records;
}

}  // namespace

void run(const Launch& launch, const Gather& gather) {
  const GatherParams params{IndexWalk::of(launch, gather, &ColumnPair::input), job_params(launch),
                            plan_records(launch, launch.choose(gather))};
  if (params.records.count != 0) {
    const KernelShape pack = shape_of(pack_kernel, kBlockThreads);
    launch.device.launch(pack, launch.device.resident_blocks(pack), params);
  }
  const bool is_plain = params.records.count == 0 && !gather.drops_outside;
  launch_tiles(launch, is_plain ? gather_kernel<true> : gather_kernel<false>,
               params.walk.tiles_for(launch.job.bound) * params.walk.groups, params,
               Turns::kByTicket);
}

void gather_as_step(const Launch& launch, const int64_t* rows, const Operand& indices, int64_t base,
                    bool drops_outside, const SourceOf& source_of) {
  Job& job = new_step_job(launch, indices.bound);
  add_array(job, indices.array, indices.bound, Role::kRead);
  for (const ColumnPair& column : launch.job.columns) {
    const std::optional<Array> source = source_of(column);
    if (!source) continue;
    // Records are packed from all of a source, so its length must be the true one.
    const int32_t input = add_array(job, *source, launch.job.bound, Role::kRead);
    job.args[input].known_length = kLengthOnDevice;
    job.args[input].state = &handoff_of(launch)->step_source;
    job.columns.push_back(
        {input, add_array(job, launch.job.operands[column.output].array,
                          launch.job.args[column.output].capacity, Role::kReplace)});
  }
  if (!job.columns.empty()) run(launch.step(job, rows), Gather{{0, base, false, drops_outside}});
}

}  // namespace gpuemit::gpu
