// Whether MPI takes the addresses of a GPU's memory.
#pragma once

#include <mpi.h>

#include <cstdint>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace gpuemit::mpi {

// Open MPI 4 claims the support that it was built with even where this setting has turned it off,
// as it is by default in conda-forge's build. It would then crash on such an address.
inline bool is_cuda_turned_off() {
  int64_t is_on = 1;
  int number = 0;
  MPI_Query_thread(&number);  // Open MPI takes the level below for the whole program's.
  if (MPI_T_init_thread(number, &number) != MPI_SUCCESS) return true;
  if (int index = 0; MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS) {
    MPI_T_cvar_handle setting = MPI_T_CVAR_HANDLE_NULL;
    is_on = 0;
    if (MPI_T_cvar_handle_alloc(index, nullptr, &setting, &number) == MPI_SUCCESS) {
      MPI_T_cvar_read(setting, &is_on);
      MPI_T_cvar_handle_free(&setting);
    }
  }
  MPI_T_finalize();
  return is_on == 0;
}

// The first macro is Open MPI's, and the second MPICH's.
inline bool is_cuda_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  static const bool answer = MPIX_Query_cuda_support() == 1 && !is_cuda_turned_off();
  return answer;
#else
  return false;
#endif
}

}  // namespace gpuemit::mpi
