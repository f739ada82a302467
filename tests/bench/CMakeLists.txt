find_package(Threads REQUIRED)

add_executable(gpuemit_bench main.cpp harness.cpp cpu/moves.cpp cpu/repeat.cpp cpu/select.cpp)
target_include_directories(gpuemit_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuemit_bench PRIVATE gpuemit::gpuemit Threads::Threads ${CMAKE_DL_LIBS})

if(GPUEMIT_HAS_CUDA)
  target_sources(gpuemit_bench PRIVATE
    gpu/columns.cpp
    gpu/cub_emission.cu
    gpu/cub_select.cu
    gpu/data.cu
    gpu/device_code.cpp
    gpu/device_kernels.cu
    gpu/emission.cpp
    gpu/gpu_case.cpp
    gpu/host_memory.cpp
    gpu/in_place.cpp
    gpu/indices.cpp
    gpu/moves.cpp
    gpu/partition.cpp
    gpu/plain_kernels.cu
    gpu/points.cu
    gpu/ranges.cpp
    gpu/repeat.cpp
    gpu/rows.cpp
    gpu/run_time.cpp
    gpu/select.cpp
    gpu/small.cpp
    gpu/where.cpp
    gpu/wide.cpp)
  target_compile_definitions(gpuemit_bench PRIVATE GPUEMIT_BENCH_CUDA)
  target_compile_options(gpuemit_bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpuemit_bench PRIVATE CUDA::cudart_static)
endif()

add_executable(gpuemit_compile_time compile_time.cpp)
target_link_libraries(gpuemit_compile_time PRIVATE gpuemit::gpuemit gpuemit_jit)

# Every case, on small inputs, for its check of the results alone.
set(quickly --shrink 8 --repeats 1 --no-peers)
add_test(NAME bench.cpu COMMAND gpuemit_bench cpu ${quickly})
if(GPUEMIT_HAS_CUDA)
  add_test(NAME bench.gpu COMMAND gpuemit_bench gpu ${quickly})
  add_test(NAME bench.wide COMMAND gpuemit_bench wide ${quickly})
  set_tests_properties(bench.gpu bench.wide PROPERTIES LABELS gpu SKIP_RETURN_CODE 77
    ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/cache)
endif()
