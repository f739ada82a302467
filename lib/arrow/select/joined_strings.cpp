// Filters many short string or list columns on a GPU as if they were one long one.
//
// The columns are copied end to end, with an empty row after each, which is always
// kept. So each column of the result has all its own offsets, and needs only the first taken off.
#include <algorithm>
#include <array>

#include "arrow/select/layouts.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/linear.hpp"
#include "core/ops/move.hpp"
#include "core/ops/segmented.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {
namespace {

using core::Argument;
using core::Condition;

// Lists with a number for each column. Addresses count in items, or in offsets.
enum List : uint8_t {
  kFirstItem,
  kEndItem,
  kFirstOffset,
  kEndOffset,
  kShift,  // An offset less this is its place in the joined items.
  kZero,
  kMaskEnd,
  kOffsets,
  kKeptOffsets,
  kFirstKept,  // Places in the joined result's offsets.
  kLastKept,
  kLists,
};

class Plan {
 public:
  Plan(const std::vector<Part>& parts, const Rows& rows)
      : space_(rows.space()), columns_(std::ssize(parts)), numbers_(kLists * columns_) {
    const int64_t offset_bytes = bytes_of(parts[0].field.offsets, 1);
    for (int64_t c = 0; c < columns_; ++c) {
      const Column& from = parts[c].from;
      const Items items(parts[c]);
      const int64_t first_item = items.address() / items.item_bytes();
      const int64_t offset = reinterpret_cast<intptr_t>(from.offsets.get()) / offset_bytes;
      const std::array<int64_t, kLists> own{
          first_item,
          first_item + from.items,
          offset + from.offset,
          offset + from.offset + from.length + 1,
          from.first_item - items_,
          0,
          from.length + (c + 1 < columns_ ? 1 : 0),
          from.length + 1,
          rows.count() + 1,
          c * (rows.count() + 1),
          c * (rows.count() + 1) + rows.count(),
      };
      for (int list = 0; list < kLists; ++list) numbers_[list * columns_ + c] = own.at(list);
      items_ += from.items;
    }
    on_device_ = space_.copy_of(numbers_.data(), bytes_of({GPUEMIT_INT64}, std::ssize(numbers_)));
  }

  [[nodiscard]] int64_t items() const { return items_; }
  [[nodiscard]] Vector operator()(List first, int lists = 1) const {
    return space_.input(on_device_, {GPUEMIT_INT64}, first * columns_, lists * columns_);
  }

  // As gather_ranges(), from all the memory between the lowest address and the highest. The output
  // may lie within that, though in no range, so the usual check for overlaps is left out.
  [[nodiscard]] Vector joined(Shape shape, List starts, List ends, int64_t items) const {
    const std::span numbers(numbers_);
    const int64_t low = std::ranges::min(numbers.subspan(starts * columns_, columns_));
    const int64_t high = std::ranges::max(numbers.subspan(ends * columns_, columns_));
    const Bytes lowest(Bytes(), reinterpret_cast<std::byte*>(low * bytes_of(shape, 1)));
    const Vector memory = space_.input(lowest, shape, 0, high - low);
    const Vector first = (*this)(starts);
    const Vector last = (*this)(ends);
    Vector output = space_.output(shape, items);

    core::Call call(space_.context());
    core::Expansion expansion;
    expansion.kind = core::ExpandKind::kRanges;
    expansion.base = low;
    expansion.has_gaps = true;
    expansion.counts = call.read_same_length(*first, Argument::kStarts);
    expansion.ends = call.read_same_length(*last, Argument::kEnds);
    call.write_column(call.read(*memory, Argument::kInput), *output, Argument::kOutput,
                      core::Role::kReplace, items);
    call.run(nullptr, expansion);
    return output;
  }

 private:
  const Workspace& space_;
  int64_t columns_;
  int64_t items_ = 0;
  std::vector<int64_t> numbers_;
  Bytes on_device_;
};

// Takes from each column's offsets that column's number.
Vector shifted(const Workspace& space, const Vector& offsets, const Vector& numbers,
               const Vector& counts, Shape shape) {
  const int64_t items = (*offsets).capacity();
  const Vector each = space.output({GPUEMIT_INT64}, items);
  core::repeat(space.context(), *numbers, *counts, *each, 0, nullptr);
  Vector result = space.output(shape, items);
  core::linear(space.context(), {items, 1, 0}, *offsets, &*each, *result);
  return result;
}

}  // namespace

bool filter_joined_strings(const std::vector<Part>& parts, const Rows& rows) {
  const Workspace& space = rows.space();
  core::Context& context = space.context();
  const int64_t columns = std::ssize(parts);
  const int64_t length = parts[0].from.length;
  const Shape shape = parts[0].field.offsets;
  const Shape item = Items(parts[0]).shape;
  const Plan plan(parts, rows);

  const Vector joined = plan.joined(item, kFirstItem, kEndItem, plan.items());
  const Vector offsets =
      shifted(space, plan.joined(shape, kFirstOffset, kEndOffset, columns * (length + 1)),
              plan(kShift), plan(kOffsets), {GPUEMIT_INT64});

  // Its last bit stays 0, for the empty row.
  const Vector dropped = space.output({GPUEMIT_BIT}, length + 1);
  core::mask(context, *Condition::negate(*rows.mask()), *dropped);
  const Vector all_dropped = space.output({GPUEMIT_BIT}, columns * (length + 1) - 1);
  core::gather_ranges(context, *space.input(dropped.bytes(), {GPUEMIT_BIT}, 0, length + 1),
                      *plan(kZero), &*plan(kMaskEnd), 0, *all_dropped, nullptr, 0, 0, nullptr);

  const Vector kept = space.output(item, plan.items());
  const Vector kept_offsets = space.output({GPUEMIT_INT64}, columns * (rows.count() + 1));
  int64_t total = 0;
  try {
    core::compact_ranges(context, *joined, *offsets, 0,
                         *Condition::compare(*all_dropped, GPUEMIT_EQ, 0), *kept, &*kept_offsets, 0,
                         0, &total);
  } catch (const core::Error& error) {
    if (error.status() != GPUEMIT_INVALID_DATA) throw;
    return false;
  }

  const Vector bytes = space.output(item, total);
  core::copy(context, *kept, *bytes);
  const Vector ends = space.output({GPUEMIT_INT64}, 2 * columns);
  core::gather(context, core::Columns::one(kept_offsets.handle(), ends.handle()),
               *plan(kFirstKept, 2), 0, 0, nullptr);
  const Vector new_offsets =
      shifted(space, kept_offsets, space.input(ends.bytes(), {GPUEMIT_INT64}, 0, columns),
              plan(kKeptOffsets), shape);
  std::vector<int64_t> places(2 * columns);
  space.transfer(places.data(), ends.bytes().get(), bytes_of({GPUEMIT_INT64}, 2 * columns));
  for (int64_t c = 0; c < columns; ++c) {
    const int64_t items = places[columns + c] - places[c];
    // An empty column keeps an address inside the block.
    const int64_t place = items == 0 ? 0 : bytes_of(item, places[c]);
    set_items(parts[c], {bytes.bytes(), bytes.bytes().get() + place}, items);
    parts[c].to.offsets = {new_offsets.bytes(),
                           new_offsets.bytes().get() + bytes_of(shape, c * (rows.count() + 1))};
  }
  return true;
}

}  // namespace gpuemit::arrow
