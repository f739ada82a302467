find_package(hwy 1.0.3 REQUIRED)

target_sources(gpuemit PRIVATE
  backend.cpp
  bit_runs.cpp
  compress.cpp
  compress_records.cpp
  condition.cpp
  copy_columns.cpp
  memory.cpp
  pool.cpp
  select.cpp
  term_tests.cpp)
target_link_libraries(gpuemit PRIVATE hwy::hwy)
