#include "cpu/columns.hpp"
#include "cpu/operations.hpp"
#include "cpu/row_moves.hpp"

namespace gpuemit::cpu {

Outcome fill(const Team& team, const core::Job& job, int64_t length) {
  fill_rows(team, constant_of(job, 0), array_of(job, 0), room_for(job, 0, {0, length}));
  return {{length}};
}

}  // namespace gpuemit::cpu
