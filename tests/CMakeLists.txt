find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

add_executable(gpuemit_needs_gpu needs_gpu.c)
target_link_libraries(gpuemit_needs_gpu PRIVATE gpuemit::gpuemit)

# add_gpu_test(NAME COMMAND...)
# For every test that needs a GPU, but for those that GoogleTest lists.
function(add_gpu_test name program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${name} COMMAND gpuemit_needs_gpu ${program} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(gpuemit_test_support STATIC ${sources})
compile_together(gpuemit_test_support support ${sources})
target_include_directories(gpuemit_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuemit_test_support PUBLIC gpuemit::gpuemit GTest::gtest Threads::Threads)
target_compile_options(gpuemit_test_support PRIVATE $<$<CONFIG:Release>:-O2>)

file(GLOB sources CONFIGURE_DEPENDS suite/*.cpp)
if(NOT GPUEMIT_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda_[^/]*$")
endif()
add_executable(gpuemit_tests ${sources})
# Three groups keep several cores busy.
foreach(letters a-c d-l m-z)
  set(group ${sources})
  list(FILTER group INCLUDE REGEX "/[${letters}][^/]*$")
  compile_together(gpuemit_tests ${letters} ${group})
endforeach()
target_link_libraries(gpuemit_tests PRIVATE gpuemit_test_support GTest::gtest_main)
# The long loops are in the support library; optimising assertions only slows the build.
target_compile_options(gpuemit_tests PRIVATE -O0)

if(GPUEMIT_HAS_CUDA)
  target_compile_definitions(gpuemit_test_support PRIVATE GPUEMIT_HAS_CUDA)
  target_link_libraries(gpuemit_test_support PUBLIC CUDA::cudart_static)
endif()

gtest_discover_tests(gpuemit_tests TEST_FILTER "*/cpu" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpuemit_tests TEST_FILTER "*/cuda" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS gpu)

# The tests above run the CPU kernels of the machine's best instruction set. These run the others.
foreach(target AVX2 SSE4 portable)
  add_test(NAME cpu_target.${target}
    COMMAND gpuemit_tests --gtest_filter=*/cpu-Huge*:Large.* --gtest_brief=1)
  set_tests_properties(cpu_target.${target} PROPERTIES
    ENVIRONMENT "GPUEMIT_CPU_TARGET=${target};GPUEMIT_TEST_LIGHT=1"
    SKIP_REGULAR_EXPRESSION "this machine has no target")
endforeach()

# Tiny chunks put most calls on pageable memory through many of them.
add_test(NAME chunked.cpu COMMAND gpuemit_tests --gtest_filter=*/cpu-Huge*:Large.* --gtest_brief=1)
add_gpu_test(chunked.cuda gpuemit_tests --gtest_filter=*/cuda-Huge*:Large.* --gtest_brief=1)
set_tests_properties(chunked.cpu chunked.cuda PROPERTIES
  ENVIRONMENT "GPUEMIT_TEST_CHUNKS=1;GPUEMIT_TEST_LIGHT=1")

foreach(card small 100KiB)
  add_gpu_test(card.${card} gpuemit_tests --gtest_filter=*/cuda-Huge.* --gtest_brief=1)
  set_tests_properties(card.${card} PROPERTIES
    ENVIRONMENT "GPUEMIT_TEST_CARD=${card};GPUEMIT_TEST_LIGHT=1")
endforeach()

# Parts of the library that decide from facts alone, and so need no such GPU or container.
add_executable(gpuemit_decision_tests dispatch.cpp quota.cpp
  ${PROJECT_SOURCE_DIR}/lib/cuda/dispatch.cpp ${PROJECT_SOURCE_DIR}/lib/cpu/runtime/quota.cpp)
target_include_directories(gpuemit_decision_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpuemit_decision_tests PRIVATE GTest::gtest_main)
target_compile_options(gpuemit_decision_tests PRIVATE -O0)
gtest_discover_tests(gpuemit_decision_tests DISCOVERY_MODE PRE_TEST)

string(REGEX MATCH "-fsanitize" sanitized "${CMAKE_CXX_FLAGS}")
if(NOT sanitized)
  add_subdirectory(arrow)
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
