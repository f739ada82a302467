# compile_together(TARGET GROUP FILE...)
# Headers are most of the compile time, so these files of a target are compiled as one. A file's
# private names must therefore differ from those of the others in its group.
function(compile_together target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    return()
  endif()
  # It is never built. It lists each file in compile_commands.json, for editors.
  set(listing ${target}_${group}_files)
  add_library(${listing} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS LINK_LIBRARIES)
    set_property(TARGET ${listing} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
  target_include_directories(${listing} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

# compile_library_together(TARGET FOLDER FILE...)
# The same for those of the files that can share: not CUDA's, nor those that Highway reads again for
# each instruction set. Clang's analyzer enters included files only from one named UnifiedSource.
function(compile_library_together target folder)
  set(sharing "")
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} highway REGEX "^#define HWY_TARGET_INCLUDE")
    if(file MATCHES "\\.cpp$" AND NOT highway)
      list(APPEND sharing ${file})
    endif()
  endforeach()
  compile_together(${target} UnifiedSource_${folder} ${sharing})
endfunction()
