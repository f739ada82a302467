find_package(Threads REQUIRED)

add_library(gpuemit SHARED)
add_library(gpuemit::gpuemit ALIAS gpuemit)
foreach(folder api arrow core)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(gpuemit PRIVATE ${sources})
  compile_library_together(gpuemit ${folder} ${sources})
endforeach()

target_include_directories(gpuemit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuemit PRIVATE Threads::Threads)
target_link_options(gpuemit PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  # The pool's threads and CUDA's exit handlers need the code after a dlclose.
  LINKER:-z,nodelete)
set_target_properties(gpuemit PROPERTIES
  VERSION ${PROJECT_VERSION}
  # It rises only when a C function changes its signature.
  SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(gpuemit PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(jit)
add_subdirectory(package)
