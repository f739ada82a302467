# These tests start processes and make CUDA calls fail, which would upset compute-sanitizer.
add_executable(gpuemit_embedding_tests process.cpp)
target_link_libraries(gpuemit_embedding_tests PRIVATE gpuemit_test_support GTest::gtest_main)

# A copy of the library's objects, whose every way to get memory goes through the test.

add_executable(gpuemit_allocation_tests allocations.cpp rationing.cpp table_allocations.cpp
  $<TARGET_OBJECTS:gpuemit>)
compile_together(gpuemit_allocation_tests all allocations.cpp table_allocations.cpp)
target_link_libraries(gpuemit_allocation_tests PRIVATE
  gpuemit_jit gpuemit_test_support GTest::gtest_main)
set(allocators _Znwm _Znam _ZnwmSt11align_val_t _ZnwmSt11align_val_tRKSt9nothrow_t mmap
  cudaMalloc cudaMallocFromPoolAsync cudaHostAlloc)
list(TRANSFORM allocators PREPEND LINKER:--wrap=)
target_link_options(gpuemit_allocation_tests PRIVATE ${allocators})

foreach(suite gpuemit_embedding_tests gpuemit_allocation_tests)
  target_compile_options(${suite} PRIVATE -O0)
  gtest_discover_tests(${suite} TEST_FILTER "*/cpu" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
  gtest_discover_tests(${suite} TEST_FILTER "*/cuda" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS gpu RUN_SERIAL ON) # One of them takes nearly all of the GPU's memory.
endforeach()

add_executable(gpuemit_plugin_host plugin_host.cpp)
target_include_directories(gpuemit_plugin_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpuemit_plugin_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(gpuemit_plugin_host gpuemit)

# The host must succeed and print nothing.
function(add_plugin_test name device)
  if(device STREQUAL cuda)
    add_gpu_test(plugin.${name}.cuda gpuemit_plugin_host cuda ${ARGN})
  else()
    add_test(NAME plugin.${name}.cpu COMMAND gpuemit_plugin_host cpu ${ARGN})
  endif()
  set_tests_properties(plugin.${name}.${device} PROPERTIES FAIL_REGULAR_EXPRESSION .)
endfunction()

set(library $<TARGET_FILE:gpuemit>)
foreach(device cpu cuda)
  add_plugin_test(dlclose ${device} dlclose ${library})
  add_plugin_test(atexit ${device} atexit ${library})
endforeach()

if(GPUEMIT_HAS_CUDA)
  target_sources(gpuemit_embedding_tests PRIVATE crowded_gpu.cpp cuda_errors.cpp full_gpu.cpp)
  compile_together(gpuemit_embedding_tests all crowded_gpu.cpp cuda_errors.cpp full_gpu.cpp process.cpp)
  target_compile_definitions(gpuemit_allocation_tests PRIVATE GPUEMIT_HAS_CUDA)

  add_executable(gpuemit_mock_driver mock_driver.cpp ${PROJECT_SOURCE_DIR}/lib/cuda/runtime/driver.cpp)
  target_include_directories(gpuemit_mock_driver PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(gpuemit_mock_driver PRIVATE CUDA::toolkit GTest::gtest_main ${CMAKE_DL_LIBS})
  target_compile_options(gpuemit_mock_driver PRIVATE -O0)
  target_link_options(gpuemit_mock_driver PRIVATE -rdynamic LINKER:-soname,libcuda.so.1)
  add_test(NAME mock_driver COMMAND gpuemit_mock_driver)

  add_library(gpuemit_own_cub MODULE own_cub.cu)
  add_plugin_test(cub_before cuda cub_before ${library} $<TARGET_FILE:gpuemit_own_cub>)
  add_plugin_test(cub_after cuda cub_after ${library} $<TARGET_FILE:gpuemit_own_cub>)

  add_library(gpuemit_profiler MODULE profiler.cpp)
  target_link_libraries(gpuemit_profiler PRIVATE CUDA::toolkit)
  add_test(NAME plugin.profiler_ranges COMMAND gpuemit_plugin_host cpu dlclose ${library})
  set_tests_properties(plugin.profiler_ranges PROPERTIES
    ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:gpuemit_profiler>
    PASS_REGULAR_EXPRESSION "^<gpuemit_context_create><gpuemit_buffer_create>.*<gpuemit_compact>")
endif()
