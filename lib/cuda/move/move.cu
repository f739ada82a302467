// Copies, fills, shifts and rotations of whole arrays. A block writes tiles of a column.
#include <algorithm>

#include "core/ops/move.hpp"
#include "core/ops/select.hpp"
#include "cuda/common/clerk.cuh"
#include "cuda/common/copy_items.cuh"
#include "cuda/move/parts.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kTileBytes = tuning::Move::kCopyVectors * kBlockThreads * kVectorBytes;
constexpr int kLineBytes = 128;

// What a launch writes. Around a slide, the items that a rotation wraps wait in scratch.
enum class Runs : uint8_t { kAll, kWrappedToScratch, kVacatedFromScratch };

struct MoveParams {
  int64_t fill_length;  // Or kLengthOnDevice, for the input's.
  Move move;
  Runs runs;
  uint32_t column_blocks;
  JobParams job;
};

// Items that stay side by side.
struct ItemRun {
  __device__ ItemRun(const MoveParams& params, int64_t length, bool is_body) {
    const Parts parts(params.move, length);
    const bool is_held = params.runs == Runs::kWrappedToScratch;
    const bool was_held = params.runs == Runs::kVacatedFromScratch;
    from = is_body ? parts.body_from : was_held ? 0 : parts.wrapped_from;
    to = is_body ? parts.body_to : is_held ? 0 : parts.vacated_to;
    items = is_body ? parts.body : parts.vacated;
  }

  int64_t from;
  int64_t to;
  int64_t items;
};

// Calls write(first, count) for every `step`-th tile of a run, from the `rank`-th. The first is
// short by `lead`.
template <class Write>
__device__ void for_own_tiles(int64_t length, int size, int lead, uint32_t rank, uint32_t step,
                              Write write) {
#pragma unroll 1
  for (int64_t begin = int64_t{rank} * size - lead; begin < length; begin += int64_t{step} * size) {
    const int64_t first = greater<int64_t>(begin, 0);
    write(first, static_cast<int>(lesser(begin + size, length) - first));
  }
}

__device__ void write_run(const MoveParams& params, ColumnPair column, const ItemRun& run,
                          bool fills, uint32_t rank) {
  const JobParams& job = params.job;
  const uint32_t step = params.column_blocks;
  const Target to(job, column.output, run.to);
  const Array from = job.operands[column.input].array;
  const int64_t items = to.fitting(run.items);
  const int size = from.item_bytes;
  if (size != 0 && from.stride == size) {
    // Tiles end on the output's cache lines.
    std::byte* target = to.address();
    const std::byte* source = from.data + run.from * size;
    const int lead = items == 0 ? 0 : reinterpret_cast<uintptr_t>(target) % kLineBytes;
    if (!fills) {
      return for_own_tiles(
          items * size, kTileBytes, lead, rank, step, [=](int64_t first, int count) {
            move_bytes<tuning::Move::kCopyVectors>(target + first, source + first, count,
                                                   thread_index(), kBlockThreads);
          });
    }
    for_own_tiles(items * size, kTileBytes, lead, rank, step, [&](int64_t first, int count) {
      const auto phase =
          static_cast<int>((size & (size - 1)) == 0 ? first & (size - 1) : first % size);
      fill_bytes(target + first, constant_at(job, 0), size, phase, count, thread_index(),
                 kBlockThreads);
    });
  } else if (from.is_bits()) {
    for_own_tiles(items, 8 * kTileBytes, 0, rank, step, [&](int64_t first, int count) {
      store_bits(to.after(first), count, thread_index(), kBlockThreads, job.byte_locks,
                 [&](int item, int bits) {
                   if (!fills) return load_bits(from, run.from + first + item, bits);
                   return *constant_at(job, 0) == std::byte{0} ? 0 : first_bits(bits);
                 });
    });
  } else {
    for_own_tiles(items, kTileBytes / 8, 0, rank, step, [&](int64_t first, int count) {
      copy_field(to.after(first), from, run.from + first, count, thread_index(), kBlockThreads);
    });
  }
}

__global__ void __launch_bounds__(kBlockThreads, tuning::Move::kCopyBlocks)
    move_kernel(const __grid_constant__ MoveParams params) {
  const JobParams& job = params.job;
  const uint32_t blocks = params.column_blocks;
  const uint32_t column = blockIdx.x < blocks ? 0 : blockIdx.x / blocks;
  const uint32_t rank = blockIdx.x - column * blocks;
  await_earlier_launch();
  const InputStatus status = read_lengths(job);
  const int64_t items = params.fill_length == kLengthOnDevice || status.fault != 0
                            ? status.items
                            : params.fill_length;
  if (blockIdx.x == workers(job)) return finish_tiles(job, status.fault, 0, items);
    // The vacated run goes to the last blocks, so that in a short move it has one of its own.
#pragma unroll 1
  for (int run = params.runs == Runs::kAll ? 0 : 1; run < (params.move.shift == 0 ? 1 : 2); ++run) {
    write_run(params, job.columns[column], ItemRun(params, items, run == 0),
              run == 1 && !params.move.rotates, run == 0 ? rank : blocks - 1 - rank);
  }
  if (job.commit_waits) await_blocks(job, workers(job));
}

MoveParams params_of(const Launch& launch, const Move& move) {
  return {kLengthOnDevice, move, Runs::kAll, 0, job_params(launch)};
}

void launch_move(const Launch& launch, int64_t items, MoveParams params) {
  const int columns = params.job.columns.size();
  const int64_t bytes = widest_item(launch.job) == 0 ? items / 8 : items * widest_item(launch.job);
  const int64_t tiles =
      divide_up<int64_t>(bytes + 1, kTileBytes) + (params.move.shift == 0 ? 0 : 1);
  const KernelShape kernel = shape_of(move_kernel, kBlockThreads);
  params.column_blocks = static_cast<uint32_t>(
      std::clamp<int64_t>(max_workers(launch, kernel, params.job) / columns, 1, tiles));
  launch.device.launch(kernel, int64_t{params.column_blocks} * columns + clerks(params.job),
                       params);
}

// Writes some runs of the job's column to scratch, which `params` then has as its input.
void hold_in_scratch(const Launch& launch, int64_t items, Runs runs, MoveParams& params) {
  Array& input = params.job.operands.items[0].array;
  Array held = input;
  held.first_bit = 0;
  held.data = launch.scratch.work.reserve(held.bytes_for(items));
  MoveParams saving = params;
  saving.runs = runs;
  if (runs == Runs::kAll) saving.move = {};
  saving.job.ending = Ending::kNothing;
  saving.job.commit_waits = false;
  saving.job.operands.items[1].array = held;
  saving.job.args.items[1].capacity = items;
  launch_move(launch, items, saving);
  input = held;
}

// The most items that a move can vacate.
int64_t max_vacated(const Job& job, const Move& move) {
  const bool known = job.args[0].known_length != kLengthOnDevice;
  if (move.rotates && !known && (move.shift > job.bound / 2 || move.shift < -job.bound / 2))
    return job.bound / 2;
  return std::abs(distance_of(move, job.bound));
}

void slide(const Launch& launch, const Move& move) {
  const int64_t vacated = max_vacated(launch.job, move);
  if (vacated == 0) return launch_slide(launch, move);
  MoveParams params = params_of(launch, move);
  if (move.rotates) hold_in_scratch(launch, vacated, Runs::kWrappedToScratch, params);
  launch_slide(launch.step(launch.job), move);
  params.runs = Runs::kVacatedFromScratch;
  launch_move(launch, vacated, params);
}

}  // namespace

void run(const Launch& launch, const CopyColumns& /*copy*/) {
  launch_move(launch, launch.job.bound, params_of(launch, {}));
}

// A shift of the output onto itself, by more than it has.
void run(const Launch& launch, const Fill& fill) {
  MoveParams params = params_of(launch, {kMaxItems, false, false});
  params.job.columns.length = 1;
  params.fill_length = fill.length;
  launch_move(launch, lesser(fill.length, launch.job.operands[0].bound), params);
}

void run(const Launch& launch, const Move& move) {
  const Method method = launch.choose(move).method;
  if (method == Method::kSlide) return launch.device.rehearse_and_run([&] { slide(launch, move); });
  MoveParams params = params_of(launch, move);
  if (method == Method::kMoveByCopy) hold_in_scratch(launch, launch.job.bound, Runs::kAll, params);
  launch_move(launch, launch.job.bound, params);
}

Launch with_field_packed(const Launch& launch, int32_t operand) {
  const Operand& field = launch.job.operands[operand];
  Array packed = field.array;
  packed.data = launch.scratch.passes.reserve(field.bound * packed.item_bytes);
  packed.stride = packed.item_bytes;
  Job& copy = new_step_job(launch, field.bound);
  copy.operands.push_back(field);
  copy.args.push_back(launch.job.args[operand]);
  copy.args[0].same_length = true;
  copy.columns.push_back({0, add_array(copy, packed, field.bound, Role::kReplace)});
  run(launch.step(copy), CopyColumns{});

  Job& job = launch.scratch.column_job;
  job = launch.job;
  job.operands[operand].array = packed;
  return launch.with(job);
}

}  // namespace gpuemit::gpu
