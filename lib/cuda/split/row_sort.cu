#include "cuda/split/row_sort.cuh"

#include <algorithm>
#include <bit>

#include "cuda/common/alignment.hpp"

namespace gpuemit::gpu {

using Tuning = tuning::Split;

RowSort::RowSort(const Launch& launch, const Keys& keys, int low_bits, const Split* split,
                 bool may_write_order, int64_t spare_bytes, int64_t spare_zero_bytes)
    : launch_(launch), job_(launch.job), keys_(keys), split_(split), low_bits_(low_bits) {
  const int bits =
      greater<int>(std::bit_width<uint64_t>(greater<int64_t>(keys.parts - 1, 0) >> low_bits), 1);
  passes_ = divide_up(bits, Tuning::kMaxDigitBits);
  digit_bits_ = divide_up(bits, passes_);
  const int64_t last_part = keys.parts - (keys.drops_outside ? 0 : 1);
  part_bytes_ = split == nullptr || last_part > UINT16_MAX ? 4 : last_part > UINT8_MAX ? 2 : 1;

  carries_ = row_bytes_of(job_) <= Tuning::kMaxCarriedBytes || (passes_ == 1 && split != nullptr);
  const bool gathers = !std::ranges::all_of(
      job_.columns, [this](const ColumnPair& column) { return is_carried(column); });
  if (split == nullptr && gathers) carries_ = false;
  carries_order_ = gathers || !has_own_order();
  if (!has_own_order()) {
    order_ = array_of(split->order.operand);
  } else if (gathers || may_write_order) {
    order_ = unsigned_array(nullptr, job_.bound <= UINT32_MAX ? 4 : 8);
  }
  choose_tiles();
  lay_out(may_write_order, spare_bytes, spare_zero_bytes);
}

bool RowSort::is_carried(const ColumnPair& column) const {
  const Array& input = array_of(column.input);
  return carries_ && !input.is_bits() && input.item_bytes <= Tuning::kMaxDirectItemBytes;
}

bool RowSort::is_staged(const ColumnPair& column) const {
  return is_one_word(array_of(column.input)) && is_one_word(array_of(column.output));
}

// The longest that fit, and that keep a short input on every multiprocessor.
void RowSort::choose_tiles() {
  int widest_word = carries_order_ ? greater(order_.item_bytes, 4) : 4;
  for (const ColumnPair& column : job_.columns) {
    if (is_carried(column) && is_staged(column))
      widest_word = greater(widest_word, array_of(column.input).item_bytes);
  }
  const Card& card = launch_.device.card();
  tile_rows_ = Tuning::kStageBytes / widest_word;
  while (tile_rows_ > Tuning::kShortestTileRows &&
         (job_.bound < int64_t{card.multiprocessors} * tile_rows_ ||
          mover_for(tile_rows_, 1 << digit_bits_).shared_bytes + tuning::kKiB >
              card.shared_bytes_for_two())) {
    tile_rows_ /= 2;
  }
  const int64_t most =
      greater<int64_t>(launch_.device.resident_blocks(mover_for(tile_rows_, 1 << digit_bits_)) - 1,
                       (job_.bound >> 30) + 1);
  chunks_ =
      static_cast<int>(std::clamp<int64_t>(divide_up<int64_t>(job_.bound, tile_rows_), 1, most));
}

void RowSort::lay_out(bool may_write_order, int64_t spare_bytes, int64_t spare_zero_bytes) {
  const int64_t group_bytes = int64_t{divide_up(chunks_, kGroupChunks)} * 8 << digit_bits_;
  group_counts_ = launch_.scratch.zeros.reserve(group_bytes + spare_zero_bytes);
  spare_zeros_ = group_counts_ + group_bytes;

  set_bytes_ = carries_order_ ? bytes_for(order_.item_bytes) : 0;
  for (const ColumnPair& column : job_.columns) {
    if (is_carried(column)) set_bytes_ += bytes_for(array_of(column.input).item_bytes);
  }
  const auto table_bytes = round_up<int64_t>(int64_t{chunks_} * 4 << digit_bits_, 256);
  const int64_t part_bytes = (split_ == nullptr ? 2 : lesser(passes_, 2)) * bytes_for(part_bytes_);
  const bool needs_order = has_own_order() && (carries_order_ || may_write_order);
  const int64_t order_bytes = needs_order ? bytes_for(order_.item_bytes) : 0;
  const int64_t sets_bytes =
      lesser(split_ == nullptr && carries_ ? passes_ : passes_ - 1, 2) * set_bytes_;
  chunk_counts_ = launch_.scratch.passes.reserve(table_bytes + part_bytes + order_bytes +
                                                 sets_bytes + spare_bytes);
  parts_ = chunk_counts_ + table_bytes;
  if (needs_order) order_.data = parts_ + part_bytes;
  sets_ = parts_ + part_bytes + order_bytes;
  spare_ = sets_ + sets_bytes;
}

Array RowSort::sorted(const ColumnPair& wanted) const {
  Array array = array_of(wanted.input);
  if (!carries_) return array;
  array.data = sets_ + (passes_ - 1) % 2 * set_bytes_;
  for (const ColumnPair* column = job_.columns.data(); column != &wanted; ++column)
    array.data += bytes_for(array_of(column->input).item_bytes);
  return array;
}

// Calls visit(lane, is_staged) for each lane of a pass.
template <class Visit>
void RowSort::for_each_lane(int index, Visit visit) const {
  const bool is_last = index + 1 == passes_;
  int64_t offset = 0;
  const auto carry = [&](Array from, std::byte* output, int64_t room, bool staged) {
    if (index > 0) from.data = sets_ + (index - 1) % 2 * set_bytes_ + offset;
    visit(is_last && room >= 0 ? Lane{from, output, room}
                               : Lane{from, sets_ + index % 2 * set_bytes_ + offset, kMaxItems},
          staged);
    offset += bytes_for(from.item_bytes);
  };
  for (const ColumnPair& column : job_.columns) {
    if (!is_carried(column)) continue;
    carry(array_of(column.input), array_of(column.output).data,
          split_ == nullptr ? -1 : job_.args[column.output].max_length, is_staged(column));
  }
  if (carries_order_)
    carry(unsigned_array(nullptr, order_.item_bytes), order_.data, order_room(), true);
  if (!is_last || split_ == nullptr || (passes_ > 1 && split_->offsets.operand != kNoOperand))
    visit(Lane{parts_after(index), parts_after(index + 1).data, kMaxItems}, true);
}

Pass RowSort::first_pass(const JobParams& job) const {
  Pass pass{};
  pass.job = job;
  pass.keys = keys_;
  pass.split.keys = kNoOperand;
  if (split_ != nullptr) pass.split = *split_;
  pass.parts = parts_after(0);
  pass.key_bytes = array_of(keys_.operand).item_bytes;
  pass.is_first = true;
  pass.shift = low_bits_;
  pass.bits = digit_bits_;
  pass.tile_rows = tile_rows_;
  pass.chunks = chunks_;
  pass.chunk_counts = reinterpret_cast<uint32_t*>(chunk_counts_);
  pass.group_counts = reinterpret_cast<unsigned long long*>(group_counts_);
  pass.writes_offsets = passes_ == 1 && split_ != nullptr && split_->offsets.operand != kNoOperand;
  pass.first_index = order_base();
  return pass;
}

// A short run ends in a sector that the next tile finishes, and the cache must hold it until then.
// So a launch takes only as many lanes as leave it there.
void RowSort::launch_lanes(Pass& pass, int index) const {
  const KernelShape kernel = mover_for(tile_rows_, pass.bins());
  // Where rows are dropped, ranking them all again may cost more than it saves.
  const bool has_short_runs = tile_rows_ / pass.bins() < Tuning::kShortRunRows &&
                              !keys_.drops_outside && job_.bound > int64_t{chunks_} * tile_rows_;
  const int64_t most_bytes =
      has_short_runs ? launch_.device.card().cached_bytes() / 4 / (int64_t{chunks_} * tile_rows_)
                     : kMaxItems;
  int64_t bytes = 0;
  const auto start_lanes = [&] {
    pass.lane_count = pass.staged_lanes = 0;
    pass.room = kMaxItems;
    bytes = 0;
  };
  start_lanes();
  for_each_lane(index, [&](const Lane& lane, bool staged) {
    if (pass.lane_count == Pass::kMaxLanes ||
        (bytes >= 8 && bytes + lane.from.item_bytes > most_bytes)) {
      launch_.device.launch(kernel, chunks_, pass);
      start_lanes();
    }
    pass.lanes[pass.lane_count++] = lane;
    if (staged) std::swap(pass.lanes[pass.staged_lanes++], pass.lanes[pass.lane_count - 1]);
    pass.room = lesser(pass.room, lane.room);
    bytes += lane.from.item_bytes;
  });
  launch_.device.launch(kernel, chunks_ + 1, pass);
}

void RowSort::move(Pass pass) const {
  launch_lanes(pass, 0);
  pass.is_first = false;
  pass.tally = nullptr;
  pass.key_bytes = part_bytes_;
  pass.keys.limits = IndexLimits(pass.parts.scalar, 0);
  pass.keys.length_of = kNoOperand;
  for (int index = 1; index < passes_; ++index) {
    pass.parts = parts_after(index);
    pass.shift += digit_bits_;
    count(pass);
    launch_lanes(pass, index);
  }
}

}  // namespace gpuemit::gpu
