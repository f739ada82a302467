# Without gfortran's offload compiler, or without a GPU, the directives run on the host.
set(for_gpu -foffload=nvptx-none -foffload-options=nvptx-none=-Wa,--no-verify
  -fno-stack-protector -fcf-protection=none)
block(PROPAGATE GPUEMIT_FORTRAN_OFFLOADS)
  list(JOIN for_gpu " " CMAKE_REQUIRED_FLAGS)
  string(APPEND CMAKE_REQUIRED_FLAGS " -fopenacc")
  check_source_compiles(Fortran "!$acc serial\n!$acc end serial\nend" GPUEMIT_FORTRAN_OFFLOADS
    SRC_EXT f90)
endblock()
if(NOT GPUEMIT_FORTRAN_OFFLOADS)
  message(STATUS "gpuemit: left out Fortran's offloading to a GPU, for want of gcc-offload-nvptx")
  set(for_gpu -foffload=disable)
endif()

# add_offload_test(NAME SOURCE OPTION ON_HOST ON_GPU LINE...)
# ON_HOST and ON_GPU are the settings of the environment that choose the device.
function(add_offload_test name source option on_host on_gpu)
  add_executable(fortran_${name} ${source})
  target_link_libraries(fortran_${name} PRIVATE gpuemit_fortran_checks)
  target_compile_options(fortran_${name} PRIVATE ${option} ${for_gpu})
  target_link_options(fortran_${name} PRIVATE ${option} ${for_gpu} -no-pie)
  set(run bash ${examples}/prints.sh $<TARGET_FILE:fortran_${name}> ${ARGN})
  add_binding_test(fortran ${name} env ${on_host} ${run})
  if(GPUEMIT_HAS_CUDA AND GPUEMIT_FORTRAN_OFFLOADS)
    add_gpu_test(fortran.${name}.gpu env GPUEMIT_DEVICE=cuda ${on_gpu} ${run})
    set_tests_properties(fortran.${name}.gpu PROPERTIES LABELS "fortran;gpu")
  endif()
endfunction()

add_offload_test(offload ${examples}/fortran/offload.f90 -fopenacc
  ACC_DEVICE_TYPE=host ACC_DEVICE_TYPE=nvidia
  "regime 1: 374881 cells, up to 0.75"
  "regime 2: 498853 cells, up to 1.75"
  "regime 3: 1126266 cells, up to 4.00")
add_offload_test(openmp tests/openmp.f90 -fopenmp
  OMP_TARGET_OFFLOAD=disabled OMP_TARGET_OFFLOAD=mandatory "399000 kept")
