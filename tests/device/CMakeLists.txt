# The library, the examples and the benchmark compile the headers as C++20. These kernels use C++17.
get_directory_property(options COMPILE_OPTIONS)
string(REPLACE "-std=c++20" "-std=c++17" options "${options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_executable(gpuemit_device_tests
  append.cpp
  append_kernels.cu
  emit.cpp
  emit_kernels.cu
  layouts.cu
  tile.cpp
  tile_kernels.cu)
target_link_libraries(gpuemit_device_tests PRIVATE gpuemit_test_support GTest::gtest_main)
target_compile_options(gpuemit_device_tests PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

gtest_discover_tests(gpuemit_device_tests TEST_FILTER "*/cpu" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_device_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu)
