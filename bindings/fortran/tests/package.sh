#!/usr/bin/env bash
# Installs the module, and builds the examples against it in a fresh folder:
#   package.sh CMAKE BUILD_FOLDER COMPILER EXAMPLES
# shellcheck source=bindings/fresh_folder.sh
source "$(dirname "$0")/../../fresh_folder.sh"
"$1" --install "$2" --prefix installed >/dev/null
mv installed moved
if "$3" --version | grep -q GNU; then
  [[ ! -e moved/include/gpuemit/fortran/gpuemit_support.mod ]]
fi
cp "$4"/*.f90 .

cat >CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.25)
project(user Fortran)
find_package(gpuemit REQUIRED)
add_executable(particles particles.f90)
target_link_libraries(particles gpuemit::fortran)
PROJECT
"$1" -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_Fortran_COMPILER="$3"
"$1" --build build
build/particles | grep -Fx 'after 200 steps: 30500 particles'

libraries=$(dirname "$(find "$PWD/moved" -name libgpuemit_fortran.a)")
if grep -F -e "$2" -e "${4%/examples/*}" "$libraries/libgpuemit_fortran.a"; then exit 1; fi
"$3" -Imoved/include/gpuemit/fortran quick_start.f90 -o quick_start \
  -L"$libraries" -Wl,-rpath,"$libraries" -lgpuemit_fortran -lgpuemit
./quick_start | diff - <(echo '300 4000')
