#include <cstring>

#include "cpu/bit_runs.hpp"
#include "cpu/columns.hpp"
#include "cpu/operations.hpp"

namespace gpuemit::cpu {
namespace {

void copy_rows(const core::Array& input, int64_t first, const core::Array& output, Rows target) {
  if (!input.is_bits()) {
    std::memcpy(address_of(output, target.first), address_of(input, first),
                static_cast<size_t>(target.count * input.item_bytes));
    return;
  }
  Mask bits;
  const Tiling pieces{target, kMostMaskRows};
  for (int64_t i = 0; i < pieces.tiles(); ++i) {
    const Rows piece = pieces.tile(i);
    load_bit_run(input, {first + i * kMostMaskRows, piece.count}, bits.data());
    store_bit_run(output, piece, bits.data());
  }
}

}  // namespace

Outcome copy_columns(Team& team, const core::Job& job, int64_t rows) {
  if (rows == 0) return {};
  // One share for each thread: memcpy bypasses the cache only when it sees that the copy is large.
  const int32_t threads = team.threads_for(rows, row_bits_of_inputs(job));
  Team::for_each(threads, {{0, rows}, core::divide_up<int64_t>(rows, threads)}, [&](Rows share) {
    for (const core::ColumnPair& column : job.columns) {
      const Rows target = room_for(job, column.output, share);
      if (target.count == 0) continue;
      copy_rows(array_of(job, column.input), share.first, array_of(job, column.output), target);
    }
  });
  return {{rows}};
}

}  // namespace gpuemit::cpu
