add_executable(gpuemit_mpi_bench main.cpp by_hand_on_cpu.cpp)
target_link_libraries(gpuemit_mpi_bench PRIVATE gpuemit::mpi)
if(GPUEMIT_HAS_CUDA)
  target_sources(gpuemit_mpi_bench PRIVATE by_hand_on_gpu.cu)
  target_compile_definitions(gpuemit_mpi_bench PRIVATE GPUEMIT_BENCH_CUDA)
  target_compile_options(gpuemit_mpi_bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpuemit_mpi_bench PRIVATE CUDA::cudart_static)
endif()

# Every case, on few rows, for its check of the results alone.
if(GPUEMIT_TESTS)
  add_mpi_test(bench 4 gpuemit_mpi_bench 10000 1)
endif()
