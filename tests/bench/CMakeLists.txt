find_package(Threads REQUIRED)

# Headers are most of the compile time, so each folder's .cpp files are compiled as one. A file's
# private names must therefore differ from those of the others in its folder.
set(common main.cpp harness.cpp cliffs.cpp)
file(GLOB cpu CONFIGURE_DEPENDS cpu/*.cpp)
if(GPUEMIT_HAS_CUDA)
  file(GLOB gpu CONFIGURE_DEPENDS gpu/*.cpp)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/*.cu)
endif()
foreach(group common cpu gpu)
  set_property(SOURCE ${${group}} PROPERTY UNITY_GROUP ${group})
endforeach()

add_executable(gpuemit_bench ${common} ${cpu} ${gpu} ${kernels})
set_target_properties(gpuemit_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# It is never built. It lists each file in compile_commands.json, for clang-tidy and editors.
add_library(gpuemit_bench_files OBJECT EXCLUDE_FROM_ALL ${common} ${cpu} ${gpu})

foreach(target gpuemit_bench gpuemit_bench_files)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} .. ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${target} PRIVATE gpuemit::gpuemit Threads::Threads ${CMAKE_DL_LIBS})
  if(GPUEMIT_HAS_CUDA)
    target_compile_definitions(${target} PRIVATE GPUEMIT_BENCH_CUDA)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()
endforeach()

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
