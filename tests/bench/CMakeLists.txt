find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cpu/*.cpp)
add_executable(gpuemit_bench main.cpp harness.cpp ${sources})
target_include_directories(gpuemit_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ..)
target_link_libraries(gpuemit_bench PRIVATE gpuemit::gpuemit Threads::Threads ${CMAKE_DL_LIBS})

if(GPUEMIT_HAS_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
  target_sources(gpuemit_bench PRIVATE ${sources})
  target_compile_definitions(gpuemit_bench PRIVATE GPUEMIT_BENCH_CUDA)
  set_source_files_properties(gpu/first_calls.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(gpuemit_bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpuemit_bench PRIVATE CUDA::cudart_static)
endif()

add_executable(gpuemit_compile_time compile_time.cpp)
target_link_libraries(gpuemit_compile_time PRIVATE gpuemit::gpuemit gpuemit_jit)

if(NOT GPUEMIT_TESTS)
  return()
endif()
# Every case, on small inputs, for its check of the results alone.
set(quickly --shrink 8 --repeats 1 --no-peers)
add_test(NAME bench.cpu COMMAND gpuemit_bench cpu ${quickly})
if(GPUEMIT_HAS_CUDA)
  add_gpu_test(bench.gpu gpuemit_bench gpu ${quickly})
  add_gpu_test(bench.wide gpuemit_bench wide ${quickly})
  set_tests_properties(bench.gpu bench.wide PROPERTIES
    ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/cache)
endif()
