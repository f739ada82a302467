find_package(hwy 1.0.3 REQUIRED)

target_sources(gpuemit PRIVATE
  backend.cpp
  bit_runs.cpp
  blend.cpp
  blend_records.cpp
  blend_tile.cpp
  compress.cpp
  compress_records.cpp
  condition.cpp
  copy_columns.cpp
  emit.cpp
  fill.cpp
  integers.cpp
  kernel.cpp
  list_by_row.cpp
  memory.cpp
  move.cpp
  move_indexed.cpp
  pool.cpp
  row_moves.cpp
  runs.cpp
  runs_by_item.cpp
  select.cpp
  target_variable.cpp
  term_tests.cpp)
target_link_libraries(gpuemit PRIVATE hwy::hwy)
