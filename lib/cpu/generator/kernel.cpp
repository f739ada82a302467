// The body runs once for each item. A tile gathers its outputs aside, and they are copied to their
// place when all earlier tiles have been counted.
#include "cpu/generator/kernel.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

#include "core/integers.hpp"
#include "cpu/common/columns.hpp"
#include "cpu/operations.hpp"
#include "jit/cache.hpp"
#include "jit/inputs.hpp"
#include "jit/shared_object.hpp"

namespace gpuemit::cpu {
namespace {

using core::kMaxTotals;
using Totals = std::array<int64_t, kMaxTotals>;

// What a body costs is not known, so threads come early and tiles are short enough to share out.
constexpr int64_t kAssumedRowBits = 4096;
constexpr int64_t kAssumedCountBits = 256;
constexpr int64_t kTilesForEachThread = 16;
constexpr int64_t kMaxTileRows = 8192;
constexpr int64_t kSlotsForEachThread = 4;

struct CpuProgram final : core::Program {
  std::optional<jit::SharedObject> code;
};

// Subnormals and rounding as on a GPU, whatever the host has set, and no trap.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&host_); }

 private:
  std::fenv_t host_{};
};

// The memory of one output of one tile. Later tiles use it again.
struct Gathered {
  std::unique_ptr<std::byte[]> items;
  int64_t capacity = 0;
  int64_t item_bytes = 0;
  std::vector<int64_t> starts;
  bool lost_items = false;
};

void grow(jit::Collector* collector) noexcept {
  auto& gathered = *static_cast<Gathered*>(collector->owner);
  const int64_t capacity =
      std::min(2 * gathered.capacity + 1 + 4096 / gathered.item_bytes, collector->wanted);
  std::unique_ptr<std::byte[]> larger(new (std::nothrow) std::byte[capacity * gathered.item_bytes]);
  if (larger == nullptr) {
    gathered.lost_items = true;
    collector->wanted = 0;
    return;
  }
  std::copy_n(gathered.items.get(), collector->count * gathered.item_bytes, larger.get());
  collector->items = larger.get();
  collector->room = gathered.capacity = capacity;
  gathered.items = std::move(larger);
}

// A tile holds one from when it is claimed until its outputs are in place.
struct Slot {
  enum class State : uint8_t { kFree, kBusy, kCounted };

  State state = State::kFree;
  std::vector<Gathered> outputs;
  Totals counts{};
};

int64_t tile_rows_for(int64_t rows, int32_t threads, int64_t weight = 1) {
  return std::clamp<int64_t>(rows / (threads * kTilesForEachThread),
                             core::divide_up(kWordRows, weight), kMaxTileRows);
}

// How many usual rows one is worth, if the body goes through an item of its widest array.
int64_t weight_of_row(const core::Job& job) {
  int64_t weight = 1;
  for (const core::Operand& operand : job.operands) {
    weight = std::max(weight, row_bits_of(operand.array) / kAssumedRowBits);
  }
  return weight;
}

// What the threads share out. See jit::CpuTile.
struct Work {
  // How many items open before this unit.
  [[nodiscard]] int64_t items_before(int64_t unit) const {
    return units.empty() ? unit : std::ranges::lower_bound(units, unit) - units.begin();
  }
  [[nodiscard]] Rows items_in(Rows tile) const {
    const int64_t first = items_before(tile.first);
    return {first, items_before(tile.first + tile.count) - first};
  }

  int64_t items;
  Rows rows{0, items};
  std::vector<int64_t> units{};
  core::FaultCode code = 0;
};

// Evaluates each item's count, and leaves no work if they are bad.
void measure(const Team& team, const core::Job& job, const core::KernelRun& run, Work& work) {
  work.units.resize(work.items + 1);
  const jit::Inputs inputs = jit::inputs_of(job, run);
  const int32_t threads = team.threads_for(work.items, kAssumedCountBits);
  const Tiling tiling{work.rows, tile_rows_for(work.items, threads)};
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  run_together(threads, [&] {
    const DefaultArithmetic arithmetic;
    std::array<jit::Collector, kMaxTotals> unused{};
    for (int64_t index = next++; index < tiling.tiles(); index = next++) {
      const Rows items = tiling.tile(index);
      const jit::CpuTile tile{items.first, items.count, work.units.data(), 0, true};
      const core::FaultCode code =
          static_cast<CpuProgram*>(run.program)->code->entry()(inputs.data(), unused.data(), &tile);
      const std::lock_guard lock(mutex);
      work.code = static_cast<core::FaultCode>(core::earlier(work.code, code));
    }
  });

  int64_t runs = 0;
  bool has_negative = false;
  for (int64_t item = 0; item <= work.items; ++item) {
    const int64_t count = std::exchange(work.units[item], item + runs);
    has_negative |= count < 0;
    runs = add_totals(runs, std::clamp<int64_t>(count, 0, core::kMaxItems + 1));
  }
  const core::WorkPiece& piece = run.generation.piece;
  core::Cause cause = core::Cause::kRunsDiffer;
  if (has_negative || runs > core::kMaxItems) {
    cause = has_negative ? core::Cause::kNegative : core::Cause::kSumTooLarge;
  } else if (piece.whole < 0 || piece.whole == work.units.back()) {
    work.rows = piece.whole == core::WorkPiece::kAll ? Rows{0, work.units.back()}
                                                     : Rows{piece.first, piece.count};
    return;
  }
  work.code = static_cast<core::FaultCode>(
      core::earlier(work.code, code_of(core::Argument::kCounts, cause)));
  work.rows = {0, 0};
}

class Runner {
 public:
  Runner(const core::Job& job, const core::KernelRun& run, int32_t threads, Work& work)
      : job_(job),
        outputs_(run.generation.outputs.data(), run.generation.output_count),
        entry_(static_cast<CpuProgram*>(run.program)->code->entry()),
        inputs_(jit::inputs_of(job, run)),
        first_(run.generation.first),
        work_(work),
        tiling_{work.rows, tile_rows_for(work.rows.count, threads, weight_of_row(job))},
        slots_(threads == 1 ? 1 : threads * kSlotsForEachThread) {
    for (Slot& slot : slots_) {
      slot.outputs.resize(outputs_.size());
      for (size_t k = 0; k < outputs_.size(); ++k) {
        slot.outputs[k].item_bytes = array_of(job, outputs_[k].operand).item_bytes;
        if (has_offsets(k)) slot.outputs[k].starts.resize(tiling_.tile_rows);
      }
    }
  }

  // Any thread places the next tile, so none waits for a slower one until the slots run out.
  void work() {
    const DefaultArithmetic arithmetic;
    std::unique_lock lock(mutex_);
    for (;;) {
      if (placed_ < claimed_ && slot_of(placed_).state == Slot::State::kCounted) {
        place_next(lock);
      } else if (claimed_ == tiling_.tiles()) {
        return;
      } else if (slot_of(claimed_).state == Slot::State::kFree) {
        run_next(lock);
      } else {
        freed_.wait(lock);
      }
    }
  }

  [[nodiscard]] Outcome finish() const {
    for (const Slot& slot : slots_) {
      if (std::ranges::any_of(slot.outputs, &Gathered::lost_items)) throw std::bad_alloc();
    }
    Outcome outcome{{}, work_.code};
    for (size_t k = 0; k < outputs_.size() && outcome.code == 0; ++k) {
      outcome.totals[k] = totals_[k];
      outcome.totals[kMaxTotals + k] = work_.items + 1;
      const core::BufferArg& arg = arg_of(job_, outputs_[k].operand);
      const int64_t start = core::start_of(arg);
      if (totals_[k] > core::kMaxItems) {
        outcome.code = code_of(arg.argument, core::Cause::kSumTooLarge);
      } else if (!outputs_[k].offsets.takes(start, start + totals_[k])) {
        outcome.code = code_of(core::Argument::kOffsets, core::Cause::kDoesNotFitType);
      } else if (has_offsets(k)) {
        store_offsets(k, {work_.items, 1}, start, &totals_[k]);
      }
    }
    return outcome;
  }

 private:
  Slot& slot_of(int64_t tile) { return slots_[tile % std::ssize(slots_)]; }
  [[nodiscard]] bool has_offsets(size_t k) const {
    return outputs_[k].offsets.operand != core::kNoOperand;
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Slot& slot = slot_of(claimed_);
    const Rows tile = tiling_.tile(claimed_++);
    slot.state = Slot::State::kBusy;
    std::array<jit::Collector, kMaxTotals> collectors;
    for (size_t k = 0; k < outputs_.size(); ++k) {
      Gathered& gathered = slot.outputs[k];
      const Rows room = room_for(job_, outputs_[k].operand, {totals_[k], core::kMaxItems});
      collectors[k] = {gathered.items.get(),
                       gathered.capacity,
                       room.count,
                       0,
                       has_offsets(k) ? gathered.starts.data() : nullptr,
                       grow,
                       &gathered};
    }
    lock.unlock();
    const jit::CpuTile part{first_ + tile.first, tile.count, work_.units.data(),
                            work_.items_before(tile.first)};
    const core::FaultCode code = entry_(inputs_.data(), collectors.data(), &part);
    lock.lock();
    for (size_t k = 0; k < outputs_.size(); ++k) {
      slot.counts[k] = std::min(collectors[k].count, core::kMaxItems + 1);
    }
    work_.code = static_cast<core::FaultCode>(core::earlier(work_.code, code));
    slot.state = Slot::State::kCounted;
  }

  void place_next(std::unique_lock<std::mutex>& lock) {
    Slot& slot = slot_of(placed_);
    const Rows tile = tiling_.tile(placed_++);
    slot.state = Slot::State::kBusy;
    const Totals before = totals_;
    for (size_t k = 0; k < outputs_.size(); ++k) totals_[k] = add_totals(before[k], slot.counts[k]);
    lock.unlock();
    for (size_t k = 0; k < outputs_.size(); ++k) {
      const Gathered& gathered = slot.outputs[k];
      const Rows room = room_for(job_, outputs_[k].operand, {before[k], slot.counts[k]});
      if (room.count > 0 && !gathered.lost_items) {
        std::memcpy(address_of(array_of(job_, outputs_[k].operand), room.first),
                    gathered.items.get(), room.count * gathered.item_bytes);
      }
      if (has_offsets(k))
        store_offsets(k, work_.items_in(tile), room.first, gathered.starts.data());
    }
    lock.lock();
    slot.state = Slot::State::kFree;
    freed_.notify_all();
  }

  void store_offsets(size_t k, Rows items, int64_t position, const int64_t* starts) const {
    const int32_t operand = outputs_[k].offsets.operand;
    const core::Array offsets = array_of(job_, operand);
    const uint64_t first = static_cast<uint64_t>(outputs_[k].offsets.base) + position;
    for (int64_t i = 0, count = room_for(job_, operand, items).count; i < count; ++i) {
      core::store_integer(offsets, items.first + i, first + starts[i]);
    }
  }

  const core::Job& job_;
  std::span<const core::GeneratedOutput> outputs_;
  jit::CpuEntry* entry_;
  jit::Inputs inputs_;
  int64_t first_;
  Work& work_;
  Tiling tiling_;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Slot> slots_;
  int64_t claimed_ = 0;
  int64_t placed_ = 0;
  Totals totals_{};  // Of the tiles before `placed_`.
};

}  // namespace

std::shared_ptr<core::Program> compile(const core::KernelText& text) {
  auto program = std::make_shared<CpuProgram>();
  jit::load_binary(jit::system_compiler(), jit::source_for_cpu(text),
                   [&](const std::string& binary) { program->code.emplace(binary); });
  return program;
}

Outcome run(const Team& team, const core::Job& job, const core::KernelRun& run, int64_t rows) {
  Work work{run.generation.items == core::kLengthOnDevice ? rows : run.generation.items};
  if (run.generation.expands) measure(team, job, run, work);
  const int64_t weight = weight_of_row(job);
  const int32_t threads = team.threads_for(
      std::min(work.rows.count, core::kMaxItems / weight) * weight, kAssumedRowBits);
  Runner runner(job, run, threads, work);
  run_together(threads, [&] { runner.work(); });
  Outcome outcome = runner.finish();
  if (run.generation.piece.whole == core::WorkPiece::kUnknown)
    outcome.totals[0] = work.units.back();
  return outcome;
}

}  // namespace gpuemit::cpu
