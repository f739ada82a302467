cmake_minimum_required(VERSION 3.25)
file(STRINGS include/gpuemit.h version REGEX "^#define GPUEMIT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(gpuemit VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Compaction and emission at memory speed, on CUDA and the CPU")

set(GPUEMIT_CUDA ON CACHE STRING
  "Build the CUDA back end: OFF, ON where there is a toolkit, or REQUIRED")
option(GPUEMIT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUEMIT_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
set(GPUEMIT_BINDINGS ${PROJECT_IS_TOP_LEVEL} CACHE STRING
  "Build the Java, C#, Fortran and Python bindings: OFF, ON where there is a toolchain, or REQUIRED")
set(GPUEMIT_MPI ${PROJECT_IS_TOP_LEVEL} CACHE STRING
  "Build libgpuemit_mpi: OFF, ON where there is an MPI, or REQUIRED")
option(GPUEMIT_BENCH "Build the benchmark" OFF)
option(GPUEMIT_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(lib/compile_together.cmake)
include(lib/cuda/toolkit.cmake)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GPUEMIT_WERROR})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  # CMake 3.25.1, which Debian 12 has, silently ignores a CUDA_STANDARD of 20.
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xcompiler=-Wall,-Wextra>")

add_subdirectory(lib)
if(GPUEMIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GPUEMIT_BINDINGS)
  add_subdirectory(bindings)
endif()
if(GPUEMIT_MPI)
  add_subdirectory(mpi)
endif()
if(GPUEMIT_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GPUEMIT_BENCH)
  add_subdirectory(tests/bench)
endif()
