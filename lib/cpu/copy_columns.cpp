#include "cpu/columns.hpp"
#include "cpu/operations.hpp"
#include "cpu/row_moves.hpp"

namespace gpuemit::cpu {

Outcome copy_columns(Team& team, const core::Job& job, int64_t rows) {
  if (rows == 0) return {};
  const int32_t threads = team.threads_for(rows, row_bits_of_inputs(job));
  Team::for_each(threads, Team::shares({0, rows}, threads), [&](Rows share) {
    for (const core::ColumnPair& column : job.columns) {
      const Rows target = room_for(job, column.output, share);
      copy_rows(array_of(job, column.input), share.first, array_of(job, column.output), target);
    }
  });
  return {{rows}};
}

}  // namespace gpuemit::cpu
