#!/usr/bin/env bash
# Builds the examples from the installed sources:  package.sh BUILD_FOLDER FORTRAN_COMPILER MPIEXEC
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=bindings/fresh_folder.sh
source "$root/bindings/fresh_folder.sh"
export FC=$2 GPUEMIT_DEVICE=cpu
quickly=(-G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON)
cmake --install "$1" --prefix installed >/dev/null
mv installed moved
[[ -z $(find moved -name 'libgpuemit_mpi*') ]]

# As a component, of a project that has no C or C++ of its own.
cp "$root/examples/fortran/mpi_box.f90" .
cat >CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.25)
project(user Fortran)
find_package(MPI REQUIRED)
find_package(gpuemit REQUIRED COMPONENTS mpi)
add_executable(mpi_box mpi_box.f90)
target_link_libraries(mpi_box gpuemit::mpi_fortran MPI::MPI_Fortran)
PROJECT
cmake -S . -B build "${quickly[@]}" -DCMAKE_PREFIX_PATH="$PWD/moved"
cmake --build build
"$root/mpi/tests/on_ranks.sh" "$3" 2 build/mpi_box | grep 'particles'

# By itself, for any other build system.
cmake -S moved/share/gpuemit/mpi -B alone "${quickly[@]}" \
  -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_INSTALL_PREFIX="$PWD/moved"
cmake --build alone --target install
[[ -e moved/include/gpuemit/fortran/gpuemit_mpi.mod ]]
libraries=$(dirname "$(find "$PWD/moved" -name libgpuemit_mpi.so)")
mpicc -Imoved/include "$root/examples/c/mpi_particles.c" -o particles \
  -L"$libraries" -Wl,-rpath,"$libraries" -lgpuemit_mpi -lgpuemit
"$root/mpi/tests/on_ranks.sh" "$3" 2 ./particles 1000 particles.bin | grep 'particles'
