if(NOT GPUEMIT_HAS_CUDA)
  target_sources(gpuemit PRIVATE absent.cpp)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/absent\\.cpp$")
target_sources(gpuemit PRIVATE ${sources})
compile_library_together(gpuemit cuda ${sources})
target_link_libraries(gpuemit PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_options(gpuemit PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
target_compile_definitions(gpuemit PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:GPUEMIT_GPU_TARGETS=\"${GPUEMIT_GPU_TARGETS}\">")
