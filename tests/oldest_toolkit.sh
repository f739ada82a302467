#!/usr/bin/env bash
# Compiles with CUDA 12.4 for compute capability 7.0: the device headers as C++17, a kernel file of
# each family, and the back end's host code. It gets the toolkit from conda-forge.
set -euo pipefail

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../.ci/setup.sh"
cd "$root"

from_conda_forge cuda-12.4 cuda-version=12.4 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev \
  cuda-nvrtc-dev cuda-nvtx-dev || stop "could not get CUDA 12.4. Install micromamba or conda."
toolkit=build/cuda-12.4

kernel="$toolkit/bin/nvcc -ccbin g++ -arch=sm_70 -Werror all-warnings -Iinclude -Ilib -o /dev/null"
{
  for file in expand/{expand,repeat} where/{blend,words} select/gather_single_wave predicate/scratch_mask \
    move/{move,indexed_words} split/{count,few_rows} axes/counts generator/sink; do
    echo "$kernel -std=c++20 -cubin lib/cuda/$file.cu"
  done
  for file in examples/cuda/{cells,factors,rare}.cu tests/device/tile_kernels.cu; do
    echo "$kernel -std=c++17 --extended-lambda -Itests -c $file"
  done
  for file in lib/cuda/{backend,generator/kernel,runtime/{device,driver,memory,profiler,scratch}}.cpp \
    lib/jit/nvrtc.cpp; do
    echo "g++ -std=c++20 -fsyntax-only -Iinclude -Ilib -isystem $toolkit/targets/x86_64-linux/include" \
      "-DGPUEMIT_GPU_TARGETS=nullptr $file"
  done
} | xargs -L 1 -P "$(nproc)" env
