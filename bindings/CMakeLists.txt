set(interface ${CMAKE_CURRENT_SOURCE_DIR}/gpuemit.i)
set(header ${PROJECT_SOURCE_DIR}/include/gpuemit.h)
set(examples ${PROJECT_SOURCE_DIR}/examples)
set(tools ${CMAKE_CURRENT_SOURCE_DIR})

find_program(SWIG_EXECUTABLE swig)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
set(swig ${SWIG_EXECUTABLE} -Werror -I${PROJECT_SOURCE_DIR}/include)

# return_without(WHAT NEEDS VARIABLE...)
# Leaves the calling file, and says so, unless every variable is true.
macro(return_without what needs)
  foreach(found ${ARGN})
    if(NOT ${found})
      if(GPUEMIT_BINDINGS STREQUAL "REQUIRED")
        message(SEND_ERROR "gpuemit: cannot build ${what} without ${needs}")
      else()
        message(STATUS "gpuemit: left out ${what}, for want of ${needs}")
      endif()
      return()
    endif()
  endforeach()
endmacro()

# add_glue(LANGUAGE SWIG_OPTION...)
# Runs SWIG into raw/, and builds its C half as the target gpuemit_LANGUAGE_glue. Making
# native/index gathers that and every library that it needs in native/.
function(add_glue language)
  add_custom_command(OUTPUT glue.c
    COMMAND ${CMAKE_COMMAND} -E rm -rf raw
    COMMAND ${CMAKE_COMMAND} -E make_directory raw
    COMMAND ${swig} -${language} ${ARGN} -outdir raw -o glue.c ${interface}
    DEPENDS ${interface} ${header} ${tools}/arrays.h typemaps.i
    VERBATIM)
  set(glue gpuemit_${language}_glue)
  add_library(${glue} MODULE glue.c ${tools}/arrays.c)
  target_include_directories(${glue} PRIVATE ${tools})
  target_link_libraries(${glue} PRIVATE gpuemit::gpuemit)
  # Unlike a RUNPATH, an RPATH also finds what libgpuemit needs.
  target_link_options(${glue} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${glue} PROPERTIES
    OUTPUT_NAME gpuemit_${language}
    C_VISIBILITY_PRESET hidden
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN)

  add_custom_command(OUTPUT native/index
    COMMAND ${CMAKE_COMMAND}
      -DGLUE=$<TARGET_FILE:${glue}>
      -DLIBRARY=$<TARGET_SONAME_FILE:gpuemit>
      -P ${tools}/gather_libraries.cmake
    DEPENDS ${glue} gpuemit ${tools}/gather_libraries.cmake
    VERBATIM)
endfunction()

# add_binding_test(LANGUAGE NAME COMMAND...)
function(add_binding_test language name)
  add_test(NAME ${language}.${name} COMMAND ${ARGN})
  set_tests_properties(${language}.${name} PROPERTIES
    LABELS ${language} ENVIRONMENT GPUEMIT_DEVICE=cpu)
endfunction()

# add_package_test(LANGUAGE ARGUMENT...)
# Runs the language's tests/package.sh on its examples.
function(add_package_test language)
  add_binding_test(${language} package
    bash ${tools}/${language}/tests/package.sh ${ARGN} ${examples}/${language})
endfunction()

# As add_binding_test(), and again on a GPU.
function(add_device_test language name)
  add_binding_test(${language} ${name} ${ARGN})
  if(GPUEMIT_HAS_CUDA)
    add_gpu_test(${language}.${name}.gpu ${ARGN})
    set_tests_properties(${language}.${name}.gpu PROPERTIES
      LABELS "${language};gpu" ENVIRONMENT GPUEMIT_DEVICE=cuda)
  endif()
endfunction()

foreach(language java csharp fortran)
  add_subdirectory(${language})
  if(GPUEMIT_TESTS)
    add_binding_test(${language} sources
      ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLANGUAGE=${language}
      -P ${tools}/check_sources.cmake)
  endif()
endforeach()

# It offers functions on arrays, and is no mirror of the C calls.
add_subdirectory(python)
