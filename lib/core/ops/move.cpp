#include "core/ops/move.hpp"

#include "core/ops/columns.hpp"

namespace gpuemit::core {
namespace {

void add_column(Call& call, Buffer& input, Buffer& output, Role role) {
  const int32_t items = call.read_same_length(input, Argument::kInput);
  call.write_column(items, output, Argument::kOutput, role, call.bound());
}

void run_move(Call& call, const Move& move) {
  const bool is_copy = move.shift == 0 && !move.overlaps;
  call.run_move(nullptr, is_copy, move);
}

void run_indexed(Call& call, int64_t* count, const Operation& operation) {
  call.refuse_overlaps();
  call.check_indices();
  call.run_move(count, false, operation);
}

}  // namespace

void fill(Context& context, const void* item, int64_t item_bytes, int64_t length, Buffer& output) {
  require_pointer(item, "item");
  require_between(length, 0, kMaxItems, "length");
  Call call(context);
  call.add_item(item, item_bytes, output);
  call.write(output, Argument::kOutput, Role::kReplace, length);
  call.run_move(nullptr, false, Fill{length});
}

void copy(Context& context, Buffer& input, Buffer& output) {
  Call call(context);
  if (input.is_field()) {
    call.write_column(call.read_strided(input, Argument::kInput), output, Argument::kOutput,
                      Role::kReplace, input.length().bound);
    call.refuse_overlaps();
    return call.run_move(nullptr, true, CopyColumns{});
  }
  const bool overlaps = overlap(input, output);
  add_column(call, input, output, overlaps ? Role::kInPlace : Role::kReplace);
  run_move(call, {0, false, overlaps});
}

void shift(Context& context, Buffer& input, int64_t by, const void* boundary, int64_t item_bytes,
           Buffer& output) {
  Call call(context);
  const Role role = role_in_place(input, output, 0);
  add_column(call, input, output, role);
  call.add_item(boundary, item_bytes, output);
  call.refuse_overlaps();
  run_move(call, {greater(lesser(by, kMaxItems), -kMaxItems), false, role == Role::kInPlace});
}

void rotate(Context& context, Buffer& input, int64_t by, Buffer& output) {
  Call call(context);
  const Role role = role_in_place(input, output, 0);
  add_column(call, input, output, role);
  call.refuse_overlaps();
  run_move(call, {by, true, role == Role::kInPlace});
}

void gather(Context& context, const Columns& columns, Buffer& indices, int64_t base, int32_t flags,
            int64_t* count) {
  require_known_flags(flags, kOutputFlags | GPUEMIT_FROM_END);
  indices.require_integers(Argument::kIndices);
  Call call(context, flags);
  const int32_t list = call.read_same_length(indices, Argument::kIndices);
  for (int32_t column = 0; column < columns.size; ++column) {
    call.read_strided(columns.input(context, column), columns.input_label(column), false);
  }
  columns.write(context, call, role_of(flags), list + 1);
  run_indexed(call, count, Gather{{list, base, (flags & GPUEMIT_FROM_END) != 0}});
}

void scatter(Context& context, const Columns& columns, Buffer& indices, int64_t base,
             int32_t flags) {
  require_known_flags(flags, GPUEMIT_DROP_OUTSIDE | GPUEMIT_FROM_END | GPUEMIT_UNORDERED);
  indices.require_integers(Argument::kIndices);
  Call call(context);
  columns.require_no_fields(context);
  columns.read(context, call);
  const int32_t list = call.read_same_length(indices, Argument::kIndices);
  for (int32_t column = 0; column < columns.size; ++column) {
    Buffer& output = columns.output(context, column);
    const Label label = columns.output_label(column);
    output.require_same_shape(label, columns.input(context, column), columns.input_label(column));
    context.job.columns.push_back({column, call.update(output, false, label)});
  }
  run_indexed(
      call, nullptr,
      Scatter{{list, base, (flags & GPUEMIT_FROM_END) != 0, (flags & GPUEMIT_DROP_OUTSIDE) != 0},
              (flags & GPUEMIT_UNORDERED) != 0});
}

}  // namespace gpuemit::core
