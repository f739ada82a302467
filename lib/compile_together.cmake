# compile_together(TARGET GROUP FILE...)
# Headers are most of the compile time, so these files of a target are compiled as one. A file's
# private names must therefore differ from those of the others in its group.
function(compile_together target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    return()
  endif()
  # It is never built. It lists each file in compile_commands.json, for clang-tidy and editors.
  set(listing ${target}_${group}_files)
  add_library(${listing} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET ${listing} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
  target_include_directories(${listing} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()
