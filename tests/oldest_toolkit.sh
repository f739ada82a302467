#!/usr/bin/env bash
set -euo pipefail

if [[ $# -ne 1 || ($1 != nvcc && $1 != nvrtc) ]]; then
  cat <<'TEXT' >&2
Usage: tests/oldest_toolkit.sh nvcc|nvrtc

Tries the oldest tools that the manual allows, which it gets from conda-forge.
  nvcc    compiles the library and the device headers with CUDA 12.4, for compute capability 7.0
  nvrtc   compiles run-time kernels with NVRTC 12.0, through the tests in build/ci
TEXT
  exit 2
fi

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../.ci/setup.sh"
cd "$root"

if [[ $1 == nvrtc ]]; then
  from_conda_forge nvrtc-12.0 cuda-version=12.0 cuda-nvrtc ||
    stop "could not get NVRTC 12.0. Install micromamba or conda."
  GPUEMIT_NVRTC=$root/build/nvrtc-12.0/lib/libnvrtc.so.12 \
    exec build/ci/tests/jit/gpuemit_kernel_tests --gtest_filter='Nvrtc.*' --gtest_brief=1
fi

from_conda_forge cuda-12.4 cuda-version=12.4 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev \
  cuda-nvrtc-dev cuda-nvtx-dev || stop "could not get CUDA 12.4. Install micromamba or conda."
toolkit=build/cuda-12.4

nvcc="$toolkit/bin/nvcc -ccbin g++ -arch=sm_70 -Werror all-warnings -Iinclude -Ilib -o /dev/null"
{
  for file in examples/cuda/{cells,factors,rare}.cu tests/device/tile_kernels.cu; do
    echo "$nvcc -std=c++17 --extended-lambda -Itests -c $file"
  done
  # Optimising would take several times as long, and -G turns it off.
  find lib -name '*.cu' -printf "$nvcc -std=c++20 -G -cubin %p\n"
  echo "g++ -std=c++20 -fsyntax-only -Iinclude -Ilib -isystem $toolkit/targets/x86_64-linux/include" \
    "-DGPUEMIT_GPU_TARGETS=nullptr lib/jit/nvrtc.cpp" \
    "$(find lib/cuda -name '*.cpp' ! -name absent.cpp -printf ' -include %p')"
} | xargs -L 1 -P "$(nproc)" env
