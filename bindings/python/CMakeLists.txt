# pip builds this folder as a project of its own. gpuemit's own build adds it to run the tests.
cmake_minimum_required(VERSION 3.25)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)

if(SKBUILD)
  project(gpuemit_python LANGUAGES C CXX)
  if(gpuemit_ROOT)
    find_package(gpuemit ${SKBUILD_PROJECT_VERSION} EXACT REQUIRED)
  else()
    add_subdirectory(${root} library EXCLUDE_FROM_ALL)
  endif()
  find_package(Python 3.11 REQUIRED
    COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
  find_package(nanobind CONFIG REQUIRED)
else()
  # tests/run.sh makes this environment.
  if(EXISTS ${root}/build/python/bin/python AND NOT Python_EXECUTABLE)
    set(Python_EXECUTABLE ${root}/build/python/bin/python)
  endif()
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
      OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(nanobind 3.1 CONFIG QUIET)
  endif()
  return_without("the Python package" "Python 3.11 with its headers and nanobind" nanobind_FOUND)
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(gpuemit_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_features(gpuemit_python PRIVATE cxx_std_20)
target_compile_options(gpuemit_python PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(gpuemit_python PRIVATE ${root}/lib)  # For Arrow's structs alone.
target_link_libraries(gpuemit_python PRIVATE gpuemit::gpuemit)
set_target_properties(gpuemit_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY gpuemit INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  install(TARGETS gpuemit_python LIBRARY DESTINATION gpuemit COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:gpuemit::gpuemit> DESTINATION gpuemit COMPONENT python
    RENAME $<TARGET_SONAME_FILE_NAME:gpuemit::gpuemit>)
  install(FILES ../NOTICE DESTINATION gpuemit COMPONENT python)
  return()
endif()

compile_together(gpuemit_python native ${sources})
if(TARGET gpuemit_python_native_files)
  target_link_libraries(gpuemit_python_native_files PRIVATE nanobind-static)  # As system headers.
endif()

# gpuemit's warnings are not for nanobind's own sources.
target_compile_options(nanobind-static PRIVATE -w -O1)

# This folder of the build tree then serves as a PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src src/gpuemit/*.py)
foreach(module ${modules})
  configure_file(src/${module} ${module} COPYONLY)
endforeach()

if(NOT GPUEMIT_TESTS)
  return()
endif()

# Without a cache of bytecode, each process would compile pandas and Dask anew.
set(python ${CMAKE_COMMAND} -E env --unset=PYTHONDONTWRITEBYTECODE
  PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
  PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode ${Python_EXECUTABLE})
foreach(name arrays conditions kernels sizes tables values)
  add_device_test(python ${name} ${python} ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_${name}.py -v)
endforeach()
# These tests' data is always on the host.
foreach(name dask frames manual)
  add_test(NAME python.${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_${name}.py -v)
  set_tests_properties(python.${name} PROPERTIES LABELS python SKIP_RETURN_CODE 77)
endforeach()
if(GPUEMIT_HAS_CUDA)
  foreach(name cuda_arrays streams)
    add_gpu_test(python.${name}.gpu ${python} ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_${name}.py -v)
    set_tests_properties(python.${name}.gpu PROPERTIES
      LABELS "python;gpu" ENVIRONMENT GPUEMIT_DEVICE=cuda)
  endforeach()
endif()
