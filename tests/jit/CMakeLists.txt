set(sources caches.cpp checks.cpp counts.cpp growth.cpp kernel.cpp language.cpp refusals.cpp
  runs.cpp)
if(GPUEMIT_HAS_CUDA)
  list(APPEND sources cuda.cpp)
endif()
add_executable(gpuemit_kernel_tests ${sources})
compile_together(gpuemit_kernel_tests all ${sources})
target_link_libraries(gpuemit_kernel_tests PRIVATE
  gpuemit_jit gpuemit_test_support GTest::gtest_main)
target_compile_options(gpuemit_kernel_tests PRIVATE -O0)

gtest_discover_tests(gpuemit_kernel_tests TEST_FILTER "-*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_kernel_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu)
