file(GLOB_RECURSE embedded_headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/gpuemit/detail/*.cuh ${PROJECT_SOURCE_DIR}/include/gpuemit/detail/*.hpp
  prelude/*.cuh prelude/*.hpp)
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${embedded_headers}" -DOUTPUT=embedded.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded_headers}
  VERBATIM)

# A target of its own, so that tests can compile for a GPU where there is none.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT GPUEMIT_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/nvrtc[^/]*$")
endif()
add_library(gpuemit_jit OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
compile_library_together(gpuemit_jit jit ${sources})
set_target_properties(gpuemit_jit PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpuemit_jit PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpuemit_jit PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
if(GPUEMIT_HAS_CUDA)
  target_include_directories(gpuemit_jit SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
target_link_libraries(gpuemit PRIVATE $<BUILD_INTERFACE:gpuemit_jit>)
