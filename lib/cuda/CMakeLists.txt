if(NOT GPUEMIT_HAS_CUDA)
  target_sources(gpuemit PRIVATE absent.cpp)
  return()
endif()

target_sources(gpuemit PRIVATE
  backend.cpp
  blend.cu
  device.cpp
  driver.cpp
  emit.cu
  frame.cu
  generate.cu
  host_link.cpp
  indexed.cu
  kernel.cpp
  indices_one_pass.cu
  lengths.cu
  list_by_row.cu
  move.cu
  profiler.cpp
  scratch.cpp
  select_mask_first.cu
  select_one_pass.cu
  select_short.cu
  select_short_listed.cu
  staging.cpp)
target_link_libraries(gpuemit PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
