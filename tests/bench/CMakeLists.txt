find_package(Threads REQUIRED)

set(common main.cpp harness.cpp cliffs.cpp)
file(GLOB cpu CONFIGURE_DEPENDS cpu/*.cpp)
if(GPUEMIT_HAS_CUDA)
  file(GLOB gpu CONFIGURE_DEPENDS gpu/*.cpp)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/*.cu)
endif()

add_executable(gpuemit_bench ${common} ${cpu} ${gpu} ${kernels})
compile_together(gpuemit_bench common ${common})
compile_together(gpuemit_bench cpu ${cpu})
target_include_directories(gpuemit_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} .. ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpuemit_bench PRIVATE gpuemit::gpuemit Threads::Threads ${CMAKE_DL_LIBS})
if(GPUEMIT_HAS_CUDA)
  compile_together(gpuemit_bench gpu ${gpu})
  target_compile_definitions(gpuemit_bench PRIVATE GPUEMIT_BENCH_CUDA)
  target_compile_options(gpuemit_bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpuemit_bench PRIVATE CUDA::cudart_static)
endif()

add_executable(gpuemit_check_cost check_cost.cpp)
target_link_libraries(gpuemit_check_cost PRIVATE gpuemit::gpuemit)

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
