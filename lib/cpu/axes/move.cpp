// Shifts and rotations of every plane of an array.
#include "core/bits.hpp"
#include "cpu/common/bit_runs.hpp"
#include "cpu/common/columns.hpp"
#include "cpu/common/row_moves.hpp"
#include "cpu/operations.hpp"

namespace gpuemit::cpu {
namespace {

using core::Array;
using core::AxisMove;

// Shorter planes are not worth two copies each. Many at a time, their sides are merged by a mask.
constexpr int64_t kShortPlaneBits = int64_t{8} * 1024;
using PlaneTile = std::array<std::byte, 4096>;

// Rows like the array's, in a tile.
Array rows_in(PlaneTile& tile, const Array& like) {
  return {tile.data(), like.item_bytes, like.item_bytes, 0, like.scalar};
}

void merge_by_mask(const PlaneTile& mask, const std::byte* if_clear, const std::byte* if_set,
                   int64_t bytes, std::byte* __restrict to) {
  for (int64_t i = 0; i < bytes; ++i) to[i] = (if_clear[i] & ~mask[i]) | (if_set[i] & mask[i]);
}

// The front or the back of every plane.
struct Side {
  Rows rows;              // In the first plane.
  int64_t distance;       // To a row's source.
  const std::byte* item;  // Unless null, the rows get this instead.
};

class PlaneMover {
 public:
  PlaneMover(const core::Job& job, const AxisMove& move, const Array& input, int64_t input_rows)
      : input_(input),
        output_(array_of(job, job.columns[0].output)),
        input_rows_(input_rows),
        row_bits_(row_bits_of(output_)),
        plane_(move.axis.plane()) {
    const auto item_if = [&](AxisMove::Filled filled) {
      return move.filled == filled ? constant_of(job, 0) : nullptr;
    };
    front_ = {{0, move.front()}, move.shift, item_if(AxisMove::Filled::kFront)};
    back_ = {{move.front(), move.shift}, -move.front(), item_if(AxisMove::Filled::kBack)};
  }

  void write(Rows share) const {
    plane_ > kShortPlaneBits / row_bits_ ? copy_sides(share) : merge_sides(share);
  }

 private:
  void copy_sides(Rows share) const {
    for (int64_t first = share.first - share.first % plane_; first < share.end(); first += plane_) {
      for (const Side* side : {&front_, &back_}) {
        const Rows rows = common(share, {first + side->rows.first, side->rows.count});
        side->item != nullptr ? fill_rows(side->item, output_, rows)
                              : copy_rows(input_, rows.first + side->distance, output_, rows);
      }
    }
  }

  // Tiles are whole planes apart, so one mask serves them all.
  void merge_sides(Rows share) const {
    const int64_t planes = 8 * int64_t{sizeof(PlaneTile)} / (plane_ * row_bits_);
    const Tiling tiles{share, planes * plane_};
    const PlaneTile mask = mask_of_backs(tiles.tile(0));
    PlaneTile fronts = filled(front_, tiles.tile(0).count);
    PlaneTile backs = filled(back_, tiles.tile(0).count);
    PlaneTile bits;
    in_order(tiles, Order::kForward, [&](Rows tile) {
      merge_by_mask(mask, sources(front_, tile, fronts), sources(back_, tile, backs),
                    core::bytes_for_bits(tile.count * row_bits_),
                    output_.is_bits() ? bits.data() : address_of(output_, tile.first));
      if (output_.is_bits()) copy_rows(rows_in(bits, output_), 0, output_, tile);
    });
  }

  // It has every bit of the tile's rows that lie in the back of a plane.
  [[nodiscard]] PlaneTile mask_of_backs(Rows tile) const {
    PlaneTile mask{};
    const Array bits{mask.data(), 0, 0, 0, {}};
    const int64_t back = back_.rows.first - tile.first % plane_;
    for (const int64_t first : {back, back + plane_}) {
      const Rows rows = common({first, back_.rows.count}, {0, plane_});
      fill_bit_run(bits, {rows.first * row_bits_, rows.count * row_bits_}, true);
    }
    for (int64_t done = plane_; done < tile.count; done *= 2) {
      copy_rows(bits, 0, bits, {done * row_bits_, std::min(done, tile.count - done) * row_bits_});
    }
    return mask;
  }

  [[nodiscard]] PlaneTile filled(const Side& side, int64_t rows) const {
    PlaneTile tile{};
    if (side.item != nullptr) fill_rows(side.item, rows_in(tile, output_), {0, rows});
    return tile;
  }

  // What the tile would get if all of it were of this side. `room` is from filled().
  const std::byte* sources(const Side& side, Rows tile, PlaneTile& room) const {
    if (side.item != nullptr) return room.data();
    const int64_t first = tile.first + side.distance;
    const Rows rows = common({first, tile.count}, {0, input_rows_});
    if (rows.count == tile.count && !input_.is_bits() && input_.stride == input_.item_bytes) {
      return address_of(input_, first);
    }
    copy_rows(input_, rows.first, rows_in(room, input_), {rows.first - first, rows.count});
    return room.data();
  }

  const Array& input_;
  const Array& output_;
  int64_t input_rows_;
  int64_t row_bits_;
  int64_t plane_;
  Side front_{};
  Side back_{};
};

}  // namespace

Outcome run(Team& team, const core::Job& job, const AxisMove& move, int64_t rows) {
  if (const core::FaultCode code = move.axis.check_length(rows, core::Argument::kInput)) {
    return {{}, code};
  }
  if (rows == 0) return {};
  const Array& input = array_of(job, job.columns[0].input);
  const int32_t threads = team.threads_for(rows, row_bits_of(input));
  const Array source = move.in_place ? scratch_like(team, Team::Use::kBrief, input, rows) : input;
  if (move.in_place) {
    Team::for_each(threads, Team::shares({0, rows}, threads),
                   [&](Rows share) { copy_rows(input, share.first, source, share); });
  }
  const PlaneMover mover(job, move, source, rows);
  Team::for_each(threads, Team::shares(room_for(job, job.columns[0].output, {0, rows}), threads),
                 [&](Rows share) { mover.write(share); });
  return {{rows}};
}

}  // namespace gpuemit::cpu
