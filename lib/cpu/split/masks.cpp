#include "cpu/split/masks.hpp"

#include "cpu/common/columns.hpp"
#include "cpu/predicate/term_tests.hpp"
#include "cpu/runtime/targets.hpp"

// This must follow the choice of targets.
#include <hwy/cache_control.h>

namespace gpuemit::cpu {

bool MaskSplitter::is_quicker() const {
  constexpr int64_t kBytesWorthAMask = 4;
  const bool has_order = split_.order.operand != core::kNoOperand;
  const int64_t outputs = std::ssize(job_.columns) + (has_order ? 1 : 0);
  const int64_t order_bits = has_order ? row_bits_of(array_of(job_, split_.order.operand)) : 0;
  const int64_t part_bytes = kBytesWorthAMask + (row_bits_of_inputs(job_) + order_bits) / 8;
  // For each row, a counting sort spends a vector's time on its place and half that on each output.
  const int64_t sort_bytes = vector_bytes() * (2 + outputs) / 2;
  return split_.parts < UINT8_MAX && split_.parts * part_bytes <= sort_bytes;
}

// Calls visit(tile, part, mask, count) for each part of each tile.
template <class Visit>
void MaskSplitter::for_each_mask(Rows share, const Visit& visit) const {
  constexpr int64_t kTileRows = 8 * kIntegerRows;
  const auto narrow = [](int64_t part) { return static_cast<std::byte>(part); };
  core::Term equals{};
  equals.test = core::Test::kRange;
  equals.scalar = {1, core::Number::kUnsigned};
  alignas(kCacheLineBytes) std::array<std::byte, kTileRows> bytes;
  Integers parts;
  Mask mask;
  in_order({share, kTileRows}, Order::kForward, [&](Rows tile) {
    std::byte* end = bytes.data();
    in_order({tile, kIntegerRows}, Order::kForward, [&](Rows block) {
      split_.drops_outside ? keys_.load(block, parts) : keys_.load_or_note(block, parts);
      end = std::transform(parts.data(), parts.data() + block.count, end, narrow);
    });
    const int64_t words = words_for(tile.count);
    std::fill(end, bytes.data() + words * kWordRows, narrow(core::kNoPlace));
    for (int64_t part = 0; part < split_.parts; ++part) {
      equals.low = static_cast<uint64_t>(part);
      test_scalars(equals, bytes.data(), nullptr, words, mask.data());
      visit(tile, part, mask, count_kept(mask.data(), words));
    }
  });
}

void MaskSplitter::count(Rows share, int64_t* table) const {
  for_each_mask(share, [table](Rows /*tile*/, int64_t part, const Mask& /*mask*/, int64_t count) {
    table[part] += count;
  });
}

void MaskSplitter::move(Rows share, int64_t* next, int64_t room, Stores stores) const {
  for_each_mask(share, [&, next](Rows tile, int64_t part, const Mask& mask, int64_t count) {
    const Rows target = common({next[part], count}, {0, room});
    next[part] += count;
    if (target.count == 0) return;
    for (const core::ColumnPair& column : job_.columns) {
      compress(mask, array_of(job_, column.input), tile, array_of(job_, column.output), target,
               stores);
    }
    if (split_.order.operand == core::kNoOperand) return;
    compress_indices(mask, core::plus(split_.base, tile.first), tile.count,
                     array_of(job_, split_.order.operand), target, stores);
  });
  hwy::FlushStream();
}

}  // namespace gpuemit::cpu
