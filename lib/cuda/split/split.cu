// Plans a split. Up to 256 parts take one pass, and more take one for each digit. A column that
// would be costly to carry through them is gathered at the end, by the rows' sorted indices.
#include <algorithm>
#include <bit>

#include "core/ops/move.hpp"
#include "cuda/common/alignment.hpp"
#include "cuda/common/step.cuh"
#include "cuda/split/few_rows.hpp"
#include "cuda/split/pass.cuh"

namespace gpuemit::gpu {
namespace {

using Tuning = tuning::Split;

Array unsigned_array(std::byte* data, int bytes) {
  return {data, bytes, bytes, 0, {static_cast<uint8_t>(bytes), Number::kUnsigned}};
}

class SplitPlan {
 public:
  SplitPlan(const Launch& launch, const Split& split)
      : launch_(launch), job_(launch.job), split_(split) {
    const int bits = greater<int>(std::bit_width<uint64_t>(split.parts - 1), 1);
    const bool is_small = launch.device.card().shared_bytes < 4 * Tuning::kStageBytes;
    passes_ = divide_up(bits, is_small ? Tuning::kMaxDigitBitsOnSmallCards : Tuning::kMaxDigitBits);
    digit_bits_ = divide_up(bits, passes_);
    const int64_t last_part = split.parts - (split.drops_outside ? 0 : 1);
    part_bytes_ = last_part <= UINT8_MAX ? 1 : last_part <= UINT16_MAX ? 2 : 4;

    int64_t row_bytes = 0;
    for (const ColumnPair& column : job_.columns) row_bytes += array_of(column.input).item_bytes;
    const bool has_few_streams =
        split.parts <= Tuning::kMaxDirectParts || job_.bound * row_bytes <= Tuning::kCachedBytes;
    carries_ = row_bytes <= Tuning::kMaxCarriedBytes || (passes_ == 1 && has_few_streams);
    gathers_ = !std::ranges::all_of(
        job_.columns, [this](const ColumnPair& column) { return is_carried(column); });
    if (split.order.operand != kNoOperand) {
      order_ = array_of(split.order.operand);
    } else if (gathers_) {
      order_ = unsigned_array(nullptr, job_.bound <= UINT32_MAX ? 4 : 8);
    }
    int widest_word = order_.item_bytes;
    for (const ColumnPair& column : job_.columns) {
      if (is_carried(column) && is_staged(column))
        widest_word = greater(widest_word, array_of(column.input).item_bytes);
    }
    // Short tiles keep a short input on every multiprocessor.
    const int64_t multiprocessors = launch.device.card().multiprocessors;
    const bool is_short = job_.bound < multiprocessors * Tuning::kBlocks * tile_rows_for(4);
    tile_rows_ = 2 * job_.bound < multiprocessors * Tuning::kShortestTileRows
                     ? Tuning::kShortestTileRows
                     : tile_rows_for(is_short ? 8 : widest_word);
  }

  void run() {
    Pass pass{};
    pass.job = job_params(launch_);
    pass.split = split_;
    pass.is_short = job_.bound <= Tuning::kMaxRowsToStartEarly;
    pass.bits = digit_bits_;
    pass.tile_rows = tile_rows_;
    const int64_t most =
        greater<int64_t>(resident_movers(launch_.device, pass), (job_.bound >> 30) + 1);
    chunks_ =
        static_cast<int>(std::clamp<int64_t>(divide_up<int64_t>(job_.bound, tile_rows_), 1, most));
    pass.group_counts = reinterpret_cast<unsigned long long*>(
        launch_.scratch.zeros.reserve(int64_t{divide_up(chunks_, kGroupChunks)} * pass.bins() * 8));
    lay_out(pass);
    for (int index = 0; index < passes_; ++index) run_pass(pass, index);
    finish();
  }

 private:
  const Array& array_of(int32_t operand) const { return job_.operands[operand].array; }

  bool is_carried(const ColumnPair& column) const {
    const Array& input = array_of(column.input);
    return carries_ && !input.is_bits() && input.item_bytes <= Tuning::kMaxDirectItemBytes;
  }
  bool is_staged(const ColumnPair& column) const {
    return is_one_word(array_of(column.input)) && is_one_word(array_of(column.output));
  }

  int64_t bytes_for(int item_bytes) const {
    return round_up<int64_t>(job_.bound * item_bytes + 1, 256);
  }

  // Passes write the parts, and the lanes that they carry, to two sets of arrays in turn.
  void lay_out(Pass& pass) {
    set_bytes_ = bytes_for(order_.item_bytes);
    for (const ColumnPair& column : job_.columns) {
      if (is_carried(column)) set_bytes_ += bytes_for(array_of(column.input).item_bytes);
    }
    const bool owns_order = gathers_ && split_.order.operand == kNoOperand;
    const auto table_bytes = round_up<int64_t>(int64_t{chunks_} * pass.bins() * 4, 256);
    const int64_t part_bytes = lesser(passes_, 2) * bytes_for(part_bytes_);
    const int64_t order_bytes = owns_order ? bytes_for(order_.item_bytes) : 0;
    std::byte* table = launch_.scratch.passes.reserve(table_bytes + part_bytes + order_bytes +
                                                      lesser(passes_ - 1, 2) * set_bytes_);
    pass.chunk_counts = reinterpret_cast<uint32_t*>(table);
    parts_ = table + table_bytes;
    if (owns_order) order_.data = parts_ + part_bytes;
    sets_ = parts_ + part_bytes + order_bytes;
  }

  Array parts_after(int passes) const {
    return unsigned_array(parts_ + passes % 2 * bytes_for(part_bytes_), part_bytes_);
  }

  // Calls visit(lane, is_staged) for each lane of a pass.
  template <class Visit>
  void for_each_lane(int index, Visit visit) const {
    const bool is_last = index + 1 == passes_;
    int64_t offset = 0;
    const auto carry = [&](Array from, std::byte* output, int64_t room, bool staged) {
      if (index > 0) from.data = sets_ + (index - 1) % 2 * set_bytes_ + offset;
      visit(is_last ? Lane{from, output, room}
                    : Lane{from, sets_ + index % 2 * set_bytes_ + offset, kMaxItems},
            staged);
      offset += bytes_for(from.item_bytes);
    };
    for (const ColumnPair& column : job_.columns) {
      if (!is_carried(column)) continue;
      carry(array_of(column.input), array_of(column.output).data,
            job_.args[column.output].max_length, is_staged(column));
    }
    if (order_.item_bytes != 0)
      carry(unsigned_array(nullptr, order_.item_bytes), order_.data, order_room(), true);
    if (!is_last || (passes_ > 1 && split_.offsets.operand != kNoOperand)) {
      visit(Lane{parts_after(index), parts_after(index + 1).data, kMaxItems}, true);
    }
  }

  int64_t order_room() const {
    return split_.order.operand == kNoOperand ? kMaxItems
                                              : job_.args[split_.order.operand].max_length;
  }
  int64_t order_base() const { return split_.order.operand == kNoOperand ? 0 : split_.base; }

  void run_pass(Pass& pass, int index) const {
    pass.parts = parts_after(index);
    pass.is_first = index == 0;
    pass.keys = pass.is_first ? array_of(split_.keys) : pass.parts;
    pass.shift = index * digit_bits_;
    pass.first_index = order_base();
    pass.writes_offsets = passes_ == 1 && split_.offsets.operand != kNoOperand;
    launch_count(launch_.device, chunks_, pass);
    const auto start_lanes = [&pass] {
      pass.lane_count = pass.staged_lanes = 0;
      pass.room = kMaxItems;
    };
    start_lanes();
    pass.closes = false;
    for_each_lane(index, [&](const Lane& lane, bool staged) {
      if (pass.lane_count == Pass::kMaxLanes) {
        launch_move(launch_.device, chunks_, pass);
        start_lanes();
      }
      pass.lanes[pass.lane_count++] = lane;
      if (staged) std::swap(pass.lanes[pass.staged_lanes++], pass.lanes[pass.lane_count - 1]);
      pass.room = lesser(pass.room, lane.room);
    });
    pass.closes = true;
    launch_move(launch_.device, chunks_, pass);
  }

  // The cache holds such a column while it is read at random.
  bool is_cached(const ColumnPair& column) const {
    return is_staged(column) &&
           job_.bound * array_of(column.input).item_bytes <= Tuning::kCachedBytes;
  }

  void finish() const {
    Finish rest{
        handoff_of(launch_), parts_after(passes_), {}, 0, split_.base, order_, order_base(), 0, {}};
    if (passes_ > 1 && split_.offsets.operand != kNoOperand) {
      rest.offsets = array_of(split_.offsets.operand);
      rest.offset_count = lesser(split_.parts + 1, job_.args[split_.offsets.operand].capacity);
    }
    const bool has_few_cached = job_.columns.size() <= Pass::kMaxLanes &&
                                std::ranges::all_of(job_.columns, [this](const ColumnPair& column) {
                                  return is_carried(column) || is_cached(column);
                                });
    for (const ColumnPair& column : job_.columns) {
      if (!has_few_cached || is_carried(column)) continue;
      rest.lanes[rest.lane_count++] = {array_of(column.input), array_of(column.output).data,
                                       job_.args[column.output].max_length};
    }
    launch_finish(launch_.device, rest, job_.bound);
    if (gathers_ && !has_few_cached) gather();
  }

  void gather() const {
    Step step(launch_, lesser(job_.bound, order_room()));
    const int32_t order = step.read_same_length({order_, job_.bound, false});
    int32_t input = order;
    for (const ColumnPair& column : job_.columns) {
      if (!is_carried(column)) step.read(column.input);
    }
    for (const ColumnPair& column : job_.columns) {
      if (!is_carried(column)) step.write_column(++input, column.output);
    }
    gpu::run(step.launch(), Gather{{order, order_base()}});
  }

  const Launch& launch_;
  const Job& job_;
  const Split& split_;
  int passes_;
  int digit_bits_;
  int part_bytes_;
  int tile_rows_;
  bool carries_;
  bool gathers_;
  Array order_{};  // The rows' sorted indices; of no bytes, if nothing needs them.
  int chunks_ = 0;
  std::byte* parts_ = nullptr;
  std::byte* sets_ = nullptr;
  int64_t set_bytes_ = 0;
};

}  // namespace

void run(const Launch& launch, const Split& split) {
  if (has_few_rows(launch, split)) return split_few_rows(launch, split);
  SplitPlan plan(launch, split);
  launch.device.rehearse_and_run([&plan] { plan.run(); });
}

}  // namespace gpuemit::gpu
