// Items too wide for a warp or a tile. The operation runs on their addresses instead, and so
// decides lengths, faults and places as ever. The whole card then copies each item whose address
// has moved.
#include <algorithm>

#include "core/ops/where.hpp"
#include "cuda/common/clerk.cuh"
#include "cuda/common/copy_items.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kPieceBytes = tuning::Move::kCopyVectors * kBlockThreads * kVectorBytes;

enum class Task : uint8_t {
  kList,    // An input's addresses, or for an output zeros.
  kCopy,    // To each row of an output, from its address. That of a constant is ~(its offset).
  kHold,    // The same to scratch, as in place a row may be overwritten before it is read,
  kReturn,  // and from there.
};

struct WideParams {
  JobParams job;
  Task task;
  bool is_input;
  Operand rows;
  int64_t* addresses;
  std::byte* held;
};

GPUEMIT_HOST_DEVICE int64_t tiles_of(const WideParams& params) {
  return params.task == Task::kList
             ? divide_up<int64_t>(params.rows.bound, kBlockThreads)
             : params.rows.bound * divide_up(params.rows.array.item_bytes, kPieceBytes);
}

__global__ void __launch_bounds__(kBlockThreads, tuning::Move::kCopyBlocks)
    wide_kernel(const __grid_constant__ WideParams params) {
  await_earlier_launch();
  const int size = params.rows.array.item_bytes;
  const int pieces = divide_up(size, kPieceBytes);
  const auto address_of = [&](int64_t row) { return params.rows.array.data + row * size; };
  for_each_tile(params.job, tiles_of(params), [&](int64_t tile) {
    if (params.task == Task::kList) {
      if (const int64_t row = tile * kBlockThreads + threadIdx.x; row < params.rows.bound)
        params.addresses[row] = params.is_input ? reinterpret_cast<int64_t>(address_of(row)) : 0;
      return;
    }
    const int64_t row = tile / pieces;
    const int64_t address = params.addresses[row];
    const auto* from = address < 0 ? constant_at(params.job, static_cast<int>(~address))
                                   : reinterpret_cast<const std::byte*>(address);
    std::byte* to = address_of(row);
    if (address == 0 || from == to) return;
    if (params.task == Task::kHold) to = params.held + row * size;
    if (params.task == Task::kReturn) from = params.held + row * size;
    const auto first = static_cast<int>(tile - row * pieces) * kPieceBytes;
    move_bytes<tuning::Move::kCopyVectors>(
        to + first, from + first, lesser(size - first, kPieceBytes), thread_index(), kBlockThreads);
  });
}

bool is_wide(const Operand& operand) {
  return operand.array.item_bytes > tuning::Indexed::kMaxWarpBytes;
}

// Gives a blend the addresses of its constants as constants.
void address_constants(const Blend& whole, Blend& narrow, Job& job) {
  constexpr int kWords = (8 + kConstantRunOn + 15) / 16 * 2;
  job.constants.assign(kWords, ~uint64_t{0} - whole.item);
  job.constants.resize(2 * kWords, ~uint64_t{0} - whole.otherwise);
  narrow.item = 0;
  narrow.otherwise = 8 * kWords;
}

class ByAddress {
 public:
  ByAddress(const Launch& launch, bool in_place)
      : launch_(launch), narrow_(launch.scratch.address_job) {
    const Job& job = launch.job;
    int64_t words = 0;
    int64_t held_bytes = 0;
    for (size_t i = 0; i < job.operands.size(); ++i) {
      const Operand& operand = job.operands[i];
      if (!is_wide(operand)) continue;
      words += round_up<int64_t>(operand.bound, 2);
      if (in_place && job.args[i].role == Role::kInPlace)
        held_bytes = greater(held_bytes, operand.array.bytes_for(operand.bound));
    }
    auto* next =
        reinterpret_cast<int64_t*>(launch.scratch.addresses.reserve(8 * words + held_bytes));
    held_ = held_bytes == 0 ? nullptr : reinterpret_cast<std::byte*>(next + words);
    narrow_.operands = job.operands;
    for (Operand& operand : narrow_.operands) {
      if (!is_wide(operand)) continue;
      operand = {unsigned_array(next, 8), operand.bound, false};
      next += round_up<int64_t>(operand.bound, 2);
    }
    narrow_.args = job.args;
    narrow_.terms = job.terms;
    narrow_.columns = job.columns;
    narrow_.constants.clear();
    narrow_.bound = job.bound;
    narrow_.call_id = job.call_id;
    narrow_.report = job.report;
    narrow_.bad_index = job.bad_index;
  }

  [[nodiscard]] Job& narrow() const { return narrow_; }

  void list() const { launch_each(job_params(launch_.step(new_step_job(launch_, 0))), true); }
  void copy() const { launch_each(job_params(launch_.step(launch_.job)), false); }

 private:
  void launch_each(JobParams job, bool lists) const {
    job.known_items = 0;  // The tiles do not depend on it.
    for (size_t i = 0; i < narrow_.operands.size(); ++i) {
      const Role role = launch_.job.args[i].role;
      if (!is_wide(launch_.job.operands[i]) || (!lists && role == Role::kRead)) continue;
      const auto launch_task = [&](Task task) {
        const WideParams params{job,
                                task,
                                role == Role::kRead,
                                launch_.job.operands[i],
                                reinterpret_cast<int64_t*>(narrow_.operands[i].array.data),
                                held_};
        launch_tiles(launch_, wide_kernel, tiles_of(params), params);
      };
      const bool holds = !lists && role == Role::kInPlace && held_ != nullptr;
      launch_task(lists ? Task::kList : holds ? Task::kHold : Task::kCopy);
      if (holds) launch_task(Task::kReturn);
    }
  }

  const Launch& launch_;
  Job& narrow_;
  std::byte* held_;
};

}  // namespace

bool has_wide_items(const Job& job) { return std::ranges::any_of(job.operands, is_wide); }

void run_by_address(const Launch& launch, bool in_place, Blend* blend,
                    const std::function<void(const Launch&)>& run_narrow) {
  const ByAddress items(launch, in_place);
  if (blend != nullptr) address_constants(Blend(*blend), *blend, items.narrow());
  launch.device.rehearse_and_run([&] {
    items.list();
    run_narrow(launch.with(items.narrow()));
    items.copy();
  });
}

}  // namespace gpuemit::gpu
