add_executable(gpuemit_kernel_tests caches.cpp kernel.cpp language.cpp refusals.cpp runs.cpp)
target_link_libraries(gpuemit_kernel_tests PRIVATE
  gpuemit_jit gpuemit_test_support GTest::gtest_main)
target_compile_options(gpuemit_kernel_tests PRIVATE -O0)
if(GPUEMIT_HAS_CUDA)
  target_sources(gpuemit_kernel_tests PRIVATE cuda.cpp)
endif()

gtest_discover_tests(gpuemit_kernel_tests TEST_FILTER "-*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_kernel_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu)
