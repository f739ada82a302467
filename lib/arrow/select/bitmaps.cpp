#include "arrow/select/bitmaps.hpp"

#include "core/bits.hpp"
#include "core/ops/axes.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {
namespace {

constexpr int64_t kBitmapAlignment = 64;  // As Arrow advises.

}  // namespace

Bitmaps::Bitmaps(const std::vector<Part>& parts, const Rows& rows)
    : rows_(rows),
      stride_((core::bytes_for_bits(rows.count()) / kBitmapAlignment + 1) * kBitmapAlignment) {
  for (const Part& part : parts) {
    if (part.field.layout == Layout::kNull) part.to.null_count = rows.count();
    if (part.field.has_validity() && (part.from.may_have_nulls() || part.gains_nulls)) {
      parts_.push_back(part);
    }
  }
  if (parts_.empty()) return;
  block_ = rows.space().zeros(bytes_of({GPUEMIT_UINT8, stride_}, std::ssize(parts_)));
  for (size_t i = 0; i < parts_.size(); ++i) {
    parts_[i].to.validity = {block_, block_.get() + i * stride_};
  }
}

void Bitmaps::add_to(Moves& moves) {
  first_move_ = moves.outputs.size();
  const Workspace& space = rows_.space();
  for (const auto& [field, from, to, gains_nulls] : parts_) {
    if (!from.may_have_nulls()) continue;
    moves.inputs.push_back(space.input(from.validity, {GPUEMIT_BIT}, from.offset, from.length));
    moves.outputs.push_back(space.output(to.validity, {GPUEMIT_BIT}, rows_.count()));
  }
}

void Bitmaps::finish(const Moves& moves, Totals& totals) const {
  if (parts_.empty()) return;
  const Workspace& space = rows_.space();
  size_t move = first_move_;
  for (const auto& [field, from, to, gains_nulls] : parts_) {
    if (from.may_have_nulls()) {
      if (gains_nulls) rows_.blank(*moves.outputs[move]);
      ++move;
    } else {
      core::mask(space.context(), *core::Condition::negate(*rows_.nulls()),
                 *space.output(to.validity, {GPUEMIT_BIT}, rows_.count()));
    }
  }
  const int64_t columns = std::ssize(parts_);
  const Vector bits = space.input(block_, {GPUEMIT_BIT}, 0, columns * stride_ * 8);
  const Vector counts = space.output({GPUEMIT_INT64}, columns);
  core::count_axis(space.context(), *core::Condition::compare(*bits, GPUEMIT_NE, 0),
                   {1, stride_ * 8}, *counts);
  totals.at_end([&space, parts = parts_, counts = counts.bytes(), rows = rows_.count()] {
    std::vector<int64_t> valid(parts.size());
    space.transfer(valid.data(), counts.get(), bytes_of({GPUEMIT_INT64}, std::ssize(valid)));
    for (size_t i = 0; i < parts.size(); ++i) parts[i].to.null_count = rows - valid[i];
  });
}

}  // namespace gpuemit::arrow
