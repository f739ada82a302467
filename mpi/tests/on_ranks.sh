#!/usr/bin/env bash
# Runs a program on this machine alone:  on_ranks.sh MPIEXEC RANKS PROGRAM ARGUMENT...
set -euo pipefail

# Open MPI stays on this host, runs whoever the user is, and shares however few cores there are.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_hwloc_base_binding_policy=none
# So does MPICH.
export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm FI_PROVIDER=shm

exec timeout 300 "$1" -n "$2" "${@:3}"
