# This folder builds as a part of gpuemit, within a project that finds an installed gpuemit with the
# component `mpi`, or by itself against an installed gpuemit.
cmake_minimum_required(VERSION 3.25)
project(gpuemit_mpi LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(gpuemit REQUIRED)
  include(CheckLanguage)
  check_language(Fortran)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

if(NOT TARGET gpuemit OR GPUEMIT_MPI STREQUAL "REQUIRED")
  find_package(MPI REQUIRED COMPONENTS C)
elseif(CMAKE_C_FLAGS MATCHES "-fsanitize")
  # Sanitizers would judge the MPI library too, which is not built for them.
  return()
else()
  find_package(MPI QUIET COMPONENTS C)
  if(NOT MPI_C_FOUND)
    message(STATUS "gpuemit: left out libgpuemit_mpi, for want of MPI")
    return()
  endif()
endif()

add_library(gpuemit_mpi SHARED
  src/agreement.cpp src/api.cpp src/area.cpp src/columns.cpp src/exchange.cpp src/network.cpp
  src/packer.cpp)
set_target_properties(gpuemit_mpi PROPERTIES UNITY_BUILD ON)
add_library(gpuemit::mpi ALIAS gpuemit_mpi)
target_include_directories(gpuemit_mpi PUBLIC include)
target_link_libraries(gpuemit_mpi PUBLIC gpuemit::gpuemit MPI::MPI_C)
target_compile_features(gpuemit_mpi PRIVATE cxx_std_17)
set(no_cxx_bindings OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_definitions(gpuemit_mpi PRIVATE ${no_cxx_bindings})
target_link_options(gpuemit_mpi PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
set_target_properties(gpuemit_mpi PROPERTIES SOVERSION 1 INSTALL_RPATH_USE_LINK_PATH ON)

if(TARGET gpuemit::fortran AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
  add_library(gpuemit_mpi_fortran STATIC fortran/gpuemit_mpi.f90)
  add_library(gpuemit::mpi_fortran ALIAS gpuemit_mpi_fortran)
  target_include_directories(gpuemit_mpi_fortran PUBLIC ${modules} PRIVATE fortran)
  target_link_libraries(gpuemit_mpi_fortran PUBLIC gpuemit::fortran PRIVATE gpuemit::mpi)
  target_compile_options(gpuemit_mpi_fortran PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-std=f2018 -fimplicit-none -frecursive -Wall -Wextra>)
  set_target_properties(gpuemit_mpi_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
endif()

# gpuemit's own packages carry no binary that is tied to one MPI.
if(NOT TARGET gpuemit)
  include(GNUInstallDirs)
  install(TARGETS gpuemit_mpi)
  if(PROJECT_IS_TOP_LEVEL)
    install(FILES include/gpuemit_mpi.h TYPE INCLUDE)
  endif()
  if(PROJECT_IS_TOP_LEVEL AND TARGET gpuemit_mpi_fortran)
    install(TARGETS gpuemit_mpi_fortran)
    install(FILES ${modules}/gpuemit_mpi.mod DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuemit/fortran)
  endif()
  return()
endif()

add_compile_definitions(${no_cxx_bindings})
if(GPUEMIT_TESTS)
  add_subdirectory(tests)
endif()
if(GPUEMIT_BENCH)
  add_subdirectory(bench)
endif()
