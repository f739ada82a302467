# Runs a command as a test on each device. "auto" in an example follows GPUEMIT_DEVICE.
function(add_example_test name)
  if(NOT GPUEMIT_TESTS)
    return()
  endif()
  add_test(NAME example.${name}.cpu COMMAND ${ARGN})
  set_tests_properties(example.${name}.cpu PROPERTIES ENVIRONMENT GPUEMIT_DEVICE=cpu)
  if(GPUEMIT_HAS_CUDA)
    add_test(NAME example.${name}.gpu COMMAND ${ARGN})
    set_tests_properties(example.${name}.gpu PROPERTIES
      ENVIRONMENT GPUEMIT_DEVICE=cuda
      LABELS gpu
      SKIP_REGULAR_EXPRESSION GPUEMIT_UNAVAILABLE)
  endif()
endfunction()

foreach(name compact lines)
  add_executable(example_${name} c/${name}.c)
  target_link_libraries(example_${name} PRIVATE gpuemit::gpuemit)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

add_example_test(compact example_compact)
add_example_test(lines
  bash ${CMAKE_CURRENT_SOURCE_DIR}/c/test_lines.sh $<TARGET_FILE:example_lines>)
