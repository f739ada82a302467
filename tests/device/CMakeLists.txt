# The library, the examples and the benchmark compile the headers as C++20. These kernels use C++17.
get_directory_property(options COMPILE_OPTIONS)
string(REPLACE "-std=c++20" "-std=c++17" options "${options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

# Each NAME.cpp calls the kernels of NAME_kernels.cu.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_executable(gpuemit_device_tests ${sources})
list(FILTER sources INCLUDE REGEX "\\.cpp$")
compile_together(gpuemit_device_tests all ${sources})
target_link_libraries(gpuemit_device_tests PRIVATE gpuemit_test_support GTest::gtest_main)
gtest_discover_tests(gpuemit_device_tests TEST_FILTER "*/cpu" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_device_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu)

add_test(NAME device.messages COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/messages.sh
  ${CMAKE_CUDA_COMPILER} ${PROJECT_SOURCE_DIR}/include)
