#include "core/ops/split.hpp"

#include "core/ops/columns.hpp"

namespace gpuemit::core {

void split(Context& context, const Columns& columns, Buffer& keys, int64_t base, int64_t parts,
           Buffer* offsets, Buffer* order, int32_t flags, int64_t* count) {
  require_known_flags(flags, GPUEMIT_DROP_OUTSIDE | GPUEMIT_GROW | GPUEMIT_UNORDERED);
  require_between(parts, 1, kMaxParts, "parts");
  if (keys.type() != GPUEMIT_BIT) keys.require_integers(Argument::kKeys);
  Call call(context, flags);
  columns.require_no_fields(context);
  columns.read(context, call);
  const int32_t list = call.read_strided(keys, Argument::kKeys);
  columns.write(context, call, Role::kReplace);
  const Split operation{
      list,
      base,
      parts,
      (flags & GPUEMIT_DROP_OUTSIDE) != 0,
      (flags & GPUEMIT_UNORDERED) != 0,
      call.write_numbers(offsets, Argument::kOffsets, base, Role::kReplace, parts + 1, 1),
      call.write_numbers(order, Argument::kOrder, base, Role::kReplace, call.bound(), 0)};
  call.refuse_overlaps();
  call.check_indices();
  call.run(count, operation);
}

}  // namespace gpuemit::core
