// The groups of cases. Each is listed in main.cpp.
#pragma once

#include "harness.hpp"

namespace gpuemit::bench {

void select_by_bits(Harness& harness);
void select_by_bytes(Harness& harness);
void select_by_comparison(Harness& harness);
void select_unordered(Harness& harness);
void select_indices(Harness& harness);
void select_columns(Harness& harness);
void select_in_place(Harness& harness);
void select_partition(Harness& harness);
void select_small(Harness& harness);
void select_rows(Harness& harness);
void select_host_memory(Harness& harness);
void emit_repeat(Harness& harness);
void emit_others(Harness& harness);
void emit_ranges(Harness& harness);
void write_where(Harness& harness);
void move_arrays(Harness& harness);
void device_emit(Harness& harness);
void device_choosing(Harness& harness);
void device_tiles(Harness& harness);
void kernels_bounded(Harness& harness);
void kernels_unbounded(Harness& harness);
void kernels_columns(Harness& harness);

void wide_sizes(Harness& harness);
void wide_patterns(Harness& harness);
void wide_slices(Harness& harness);
void wide_records(Harness& harness);
void wide_conditions(Harness& harness);

void cpu_sizes(Harness& harness);
void cpu_fractions(Harness& harness);
void cpu_threads(Harness& harness);
void cpu_repeat(Harness& harness);
void cpu_moves(Harness& harness);

}  // namespace gpuemit::bench
