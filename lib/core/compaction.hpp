// The compaction calls: their checks, and the jobs that they become.
#pragma once

#include <cstdint>

#include "core/condition.hpp"
#include "core/context.hpp"

namespace gpuemit::core {

// The inputs and outputs of a call, still as handles: one of each, or arrays of them.
struct Columns {
  static Columns one(const gpuemit_buffer& input, const gpuemit_buffer& output);
  static Columns many(int32_t size, const gpuemit_buffer* inputs, const gpuemit_buffer* outputs);

  [[nodiscard]] Label input_label(int32_t column) const;
  [[nodiscard]] Label output_label(int32_t column) const;
  [[nodiscard]] Buffer& input(Context& context, int32_t column) const;
  [[nodiscard]] Buffer& output(Context& context, int32_t column) const;

  int32_t size;
  const gpuemit_buffer* inputs;
  const gpuemit_buffer* outputs;
  bool is_array;
};

void count_kept(Context& context, const Condition& condition, int64_t* count);
void compact(Context& context, const Columns& columns, const Condition& condition, int32_t flags,
             int64_t* count);
void partition(Context& context, Buffer& input, const Condition& condition, Buffer& kept,
               Buffer& rejected, int32_t flags, int64_t* count);
void indices(Context& context, const Condition& condition, int64_t base, Buffer& output,
             int32_t flags, int64_t* count);
void indices_by_row(Context& context, const Condition& condition, int64_t row_length, int64_t base,
                    Buffer& slots, Buffer& counts, int64_t* count);
void append(Context& context, const Columns& columns, int64_t* count);

}  // namespace gpuemit::core
