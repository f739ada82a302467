find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

add_library(gpuemit_test_support STATIC
  support/checks.cpp
  support/counts.cpp
  support/emission_trial.cpp
  support/fixture.cpp
  support/handles.cpp
  support/items.cpp
  support/memory.cpp
  support/model.cpp
  support/placed.cpp
  support/random.cpp
  support/stage.cpp
  support/sweeps.cpp
  support/trial.cpp)
target_include_directories(gpuemit_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuemit_test_support PUBLIC gpuemit::gpuemit GTest::gtest Threads::Threads)
target_compile_options(gpuemit_test_support PRIVATE $<$<CONFIG:Release>:-O2>)

add_executable(gpuemit_tests
  suite/aliasing.cpp
  suite/buffers.cpp
  suite/compaction.cpp
  suite/compaction_properties.cpp
  suite/condition_trees.cpp
  suite/conditions.cpp
  suite/contexts.cpp
  suite/emission.cpp
  suite/emission_faults.cpp
  suite/emission_properties.cpp
  suite/faults.cpp
  suite/handles.cpp
  suite/lengths.cpp
  suite/threads.cpp
  suite/views.cpp)
target_link_libraries(gpuemit_tests PRIVATE gpuemit_test_support GTest::gtest_main)
# The long loops are in the support library; optimising assertions only slows the build.
target_compile_options(gpuemit_tests PRIVATE -O0)

if(GPUEMIT_HAS_CUDA)
  target_sources(gpuemit_tests PRIVATE suite/cuda_guest.cpp suite/cuda_streams.cpp)
  target_compile_definitions(gpuemit_test_support PRIVATE GPUEMIT_HAS_CUDA)
  target_link_libraries(gpuemit_test_support PUBLIC CUDA::cudart_static)
endif()

gtest_discover_tests(gpuemit_tests TEST_FILTER "*/cpu" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS gpu)

add_subdirectory(abi)
