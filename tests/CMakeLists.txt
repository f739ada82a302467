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
  support/keeper.cpp
  support/memory.cpp
  support/model.cpp
  support/move_trial.cpp
  support/placed.cpp
  support/random.cpp
  support/stage.cpp
  support/sweeps.cpp
  support/trial.cpp
  support/where_trial.cpp)
target_include_directories(gpuemit_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuemit_test_support PUBLIC gpuemit::gpuemit GTest::gtest Threads::Threads)
target_compile_options(gpuemit_test_support PRIVATE $<$<CONFIG:Release>:-O2>)

add_executable(gpuemit_tests
  suite/aliasing.cpp
  suite/buffers.cpp
  suite/compaction.cpp
  suite/compaction_of_words.cpp
  suite/compaction_properties.cpp
  suite/condition_trees.cpp
  suite/conditions.cpp
  suite/contexts.cpp
  suite/emission.cpp
  suite/emission_faults.cpp
  suite/emission_properties.cpp
  suite/faults.cpp
  suite/handles.cpp
  suite/host_memory.cpp
  suite/lengths.cpp
  suite/move_properties.cpp
  suite/moves.cpp
  suite/row_lists.cpp
  suite/threads.cpp
  suite/views.cpp
  suite/where.cpp
  suite/where_properties.cpp)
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

# The tests above run the CPU kernels of the machine's best instruction set. These run the others.
foreach(target AVX2 portable)
  add_test(NAME cpu_target.${target}
    COMMAND gpuemit_tests --gtest_filter=*/cpu-Huge.*:Large.* --gtest_brief=1)
  set_tests_properties(cpu_target.${target} PROPERTIES
    ENVIRONMENT "GPUEMIT_CPU_TARGET=${target};GPUEMIT_TEST_LIGHT=1"
    SKIP_REGULAR_EXPRESSION "this machine has no target")
endforeach()

# Tiny chunks put most calls on pageable memory through many of them.
foreach(device cpu cuda)
  add_test(NAME chunked.${device}
    COMMAND gpuemit_tests --gtest_filter=*/${device}-Huge.*:Large.* --gtest_brief=1)
  set_tests_properties(chunked.${device} PROPERTIES
    ENVIRONMENT "GPUEMIT_TEST_CHUNKS=1;GPUEMIT_TEST_LIGHT=1")
endforeach()
set_tests_properties(chunked.cuda PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")

string(REGEX MATCH "-fsanitize" sanitized "${CMAKE_CXX_FLAGS}")
if(sanitized)
  # Parsing GoogleTest again for each file would be most of such a build.
  target_precompile_headers(gpuemit_test_support PRIVATE <gtest/gtest.h>)
  target_precompile_headers(gpuemit_tests PRIVATE support/fixture.hpp)
else()
  add_subdirectory(install)
endif()

add_test(NAME docs.snippets COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/snippets.sh)

add_subdirectory(abi)
add_subdirectory(embedding)
add_subdirectory(random)
add_subdirectory(jit)
if(GPUEMIT_HAS_CUDA)
  add_subdirectory(device)
endif()
