find_program(FORTRAN_COMPILER NAMES ${CMAKE_Fortran_COMPILER} $ENV{FC} gfortran)
return_without("the Fortran binding" "a Fortran 2018 compiler" FORTRAN_COMPILER)
enable_language(Fortran)
# Each compiler has its own, and the C sources must see that of the one in use.
file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
cmake_path(GET compiler PARENT_PATH places)
set(places ${places}/../include/flang)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include
    OUTPUT_VARIABLE places OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_file(ISO_FORTRAN_BINDING ISO_Fortran_binding.h PATHS ${places} NO_DEFAULT_PATH)
return_without("the Fortran binding" "gfortran's or flang's ISO_Fortran_binding.h"
  ISO_FORTRAN_BINDING)

include(GNUInstallDirs)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/gpuemit/fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-fimplicit-none;-Wall;-Wextra>")

include(templates.cmake)
generate_for_types(src/register.inc.in "${types}")
generate_for_types(src/register_binding.inc.in "${types}")
generate_for_types(src/whole.inc.in "${integers}")
generate_for_types(src/store.inc.in "${integers}")
generate_for_types(src/truth.inc.in "${logicals}")
generate_for_types(src/scalar.inc.in "${types}")
foreach(name transfers transfer_bindings)
  expand_any_type(${name} src/${name}.inc.in 0)
  write_generated(${name}.inc "${${name}}")
endforeach()
expand_any_type(subroutines src/stand_ins/subroutines.inc.in 1)
write_procedures(subroutines "${subroutines}")
expand(functions src/stand_ins/of_type.inc.in "${types}" 1)
expand(functions src/stand_ins/of_type_and_rank.inc.in "${types}" "${ranks}")
# gfortran fails on an explicit shape taken from a type(*) argument. An allocatable result costs a
# copy, so the commonest ranks have a function for each kind of mask.
foreach(mask_name ${logicals})
  string(REGEX REPLACE "([0-9]+)" "(kind=\\1)" mask ${mask_name})
  expand(functions src/stand_ins/of_mask.inc.in "${types}" "1;2;3")
endforeach()
block(PROPAGATE functions)
  set(mask_name any)
  set(mask "type(*)")
  set(allocatable ON)
  expand(functions src/stand_ins/of_mask.inc.in "${types}" "4;5;6;7")
endblock()
expand(functions src/stand_ins/counts.inc.in "${integers}" "${ranks}")
expand(functions src/stand_ins/totals.inc.in integer4 "${ranks}")
# The caller's default integer may be of either size.
foreach(default int32 int64)
  expand(functions src/stand_ins/counts_of_kind.inc.in "${integers}" "${ranks}")
  expand(functions src/stand_ins/totals_of_kind.inc.in integer4 "${ranks}")
endforeach()
write_procedures(functions "${functions}")

# Static, because a module file suits only the compiler that made it.
add_library(gpuemit_fortran STATIC
  src/gpuemit.f90
  src/gpuemit_axes.f90
  src/gpuemit_buffers.f90
  src/gpuemit_c.f90
  src/gpuemit_compaction.f90
  src/gpuemit_conditional_writes.f90
  src/gpuemit_conditions.f90
  src/gpuemit_contexts.f90
  src/gpuemit_emission.f90
  src/gpuemit_kernels.f90
  src/gpuemit_moves.f90
  src/gpuemit_parts.f90
  src/gpuemit_support.f90
  src/stand_ins/call.c
  src/stand_ins/gpuemit_functions.f90
  src/stand_ins/gpuemit_stand_ins.f90
  src/stand_ins/masked.c
  src/stand_ins/shifts.c
  src/support.c)
add_library(gpuemit::fortran ALIAS gpuemit_fortran)
target_link_libraries(gpuemit_fortran PUBLIC gpuemit::gpuemit)
target_include_directories(gpuemit_fortran
  PUBLIC $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>
  PRIVATE ${generated} src)
# A copy in a folder of its own comes before the one that the C compiler has.
configure_file(${ISO_FORTRAN_BINDING} descriptors/ISO_Fortran_binding.h COPYONLY)
target_include_directories(gpuemit_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/descriptors)
# Its many functions only pass their arguments on, and optimising them more takes long.
set_source_files_properties(src/stand_ins/gpuemit_functions.f90 PROPERTIES COMPILE_OPTIONS -O1)
target_compile_options(gpuemit_fortran PRIVATE
  # No local variable may be static: calls come from any thread.
  $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive>
  # gfortran's run-time messages take the source's full path from the preprocessor's line markers.
  $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-P>)
set_target_properties(gpuemit_fortran PROPERTIES
  EXPORT_NAME fortran
  Fortran_MODULE_DIRECTORY ${modules}
  POSITION_INDEPENDENT_CODE ON)
install(TARGETS gpuemit_fortran EXPORT gpuemit)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  install(FILES ${modules}/gpuemit.mod ${modules}/gpuemit_c.mod DESTINATION ${installed_modules})
else()
  # flang's module files refer to each other. With -fhermetic-module-files, users get warnings.
  install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})
endif()

if(GPUEMIT_BENCH)
  foreach(kind real32 real64)
    add_executable(fortran_speed_${kind} tests/speed.F90)
    target_compile_definitions(fortran_speed_${kind} PRIVATE ITEM_KIND=${kind})
    target_link_libraries(fortran_speed_${kind} PRIVATE gpuemit::fortran)
  endforeach()
endif()

if(NOT GPUEMIT_TESTS)
  return()
endif()

add_library(gpuemit_fortran_checks STATIC tests/checks.f90 tests/random_arrays.f90)
target_link_libraries(gpuemit_fortran_checks PUBLIC gpuemit::fortran)
foreach(name against_intrinsics buffers operations stand_ins)
  add_executable(fortran_${name} tests/${name}.f90)
  target_link_libraries(fortran_${name} PRIVATE gpuemit_fortran_checks)
  add_device_test(fortran ${name} fortran_${name})
endforeach()
include(tests/comparisons.cmake)
target_include_directories(fortran_against_intrinsics PRIVATE ${generated})
target_compile_options(fortran_against_intrinsics PRIVATE -O0
  $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none -Wno-compare-reals -Wno-maybe-uninitialized>)

add_binding_test(fortran refusals bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/refusals.sh
  ${CMAKE_Fortran_COMPILER} ${modules} $<TARGET_FILE:gpuemit_fortran> $<TARGET_FILE:gpuemit>
  -Wl,-rpath,$<TARGET_FILE_DIR:gpuemit>)
add_binding_test(fortran reference bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/reference.sh
  ${CMAKE_CURRENT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/docs/fortran.md)
add_executable(fortran_wide_defaults tests/wide_defaults.f90)
target_link_libraries(fortran_wide_defaults PRIVATE gpuemit::fortran)
target_compile_options(fortran_wide_defaults PRIVATE -fdefault-integer-8)
add_binding_test(fortran wide_defaults fortran_wide_defaults)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  include(tests/offload.cmake)
endif()

add_executable(fortran_split ${examples}/fortran/split.f90)
target_link_libraries(fortran_split PRIVATE gpuemit::fortran)
add_device_test(fortran split bash ${examples}/prints.sh $<TARGET_FILE:fortran_split>
  "cell 1: 1.5 4.5" "cell 2: 3.5" "cell 3: 0.5 2.5")

add_executable(fortran_particles ${examples}/fortran/particles.f90)
target_link_libraries(fortran_particles PRIVATE gpuemit::fortran)
add_device_test(fortran particles bash ${examples}/prints.sh $<TARGET_FILE:fortran_particles>
  "step 11 overflowed: growing to 22000"
  "step 24 overflowed: growing to 44100"
  "after 200 steps: 30500 particles")
add_package_test(fortran ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_Fortran_COMPILER})

return_without("the check of gpuemit_c.f90" "SWIG or Python" SWIG_EXECUTABLE Python3_FOUND)
set(generate ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${SWIG_EXECUTABLE})
set(raw ${CMAKE_CURRENT_SOURCE_DIR}/src/gpuemit_c.f90)
add_custom_target(gpuemit_fortran_raw COMMAND ${generate} > ${raw})
add_binding_test(fortran raw_module_is_current
  bash -c [["${@:2}" | diff "$1" -]] check ${raw} ${generate})
