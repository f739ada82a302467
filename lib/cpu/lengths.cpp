// The operations on lengths alone.
#include "cpu/common/columns.hpp"
#include "cpu/operations.hpp"

namespace gpuemit::cpu {
namespace {

Outcome outcome_of(core::Result result) { return {{result.total}, result.code}; }

}  // namespace

Outcome run(const Team& /*team*/, const core::Job& /*job*/, const core::SetLength& set,
            int64_t /*rows*/) {
  return {{set.total}};
}

Outcome run(const Team& /*team*/, const core::Job& job, const core::StoreLength& store,
            int64_t /*rows*/) {
  return outcome_of(core::put_length(store, arg_of(job, 0), array_of(job, 1)));
}

Outcome run(const Team& /*team*/, const core::Job& job, const core::LoadLength& /*load*/,
            int64_t rows) {
  return outcome_of(core::take_length(rows, array_of(job, 0)));
}

Outcome run(const Team& /*team*/, const core::Job& /*job*/, const core::ShareLength& /*share*/,
            int64_t rows) {
  return {{rows}};
}

}  // namespace gpuemit::cpu
