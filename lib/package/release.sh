#!/usr/bin/env bash
set -euo pipefail

if (($# > 0)); then
  cat <<'TEXT' >&2
Usage: lib/package/release.sh

Writes the .tar.gz, the .deb, the jar, the NuGet package and the wheel to build/packages. They all
hold one library, for every supported GPU and for glibc 2.17. Its compilers come from conda-forge, so
micromamba or conda must be on the PATH. It takes about 20 minutes of one core.
TEXT
  exit 2
fi

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../../.ci/setup.sh"
cd "$root"

install_missing cmake ninja-build:ninja dpkg-dev file
install_toolchains
from_conda_forge release-tools cuda-version=12.9 cuda-nvcc cuda-cudart-static cuda-nvrtc-dev cuda-nvtx-dev \
  cuda-driver-dev gxx_linux-64=13 sysroot_linux-64=2.17 libhwy=1.4 python=3.12 ||
  stop "could not get the compilers. Install micromamba or conda."

tools=$root/build/release-tools
build=$root/build/portable
packages=$root/build/packages
export CC=$tools/bin/x86_64-conda-linux-gnu-gcc CXX=$tools/bin/x86_64-conda-linux-gnu-g++
export CUDAHOSTCXX=$CXX CUDACXX=$tools/bin/nvcc PYTHON=$tools/bin/python3

# These compilers would put their own folder in the search path of all that they link.
sed -i "s|-rpath $tools/lib||g" "$tools"/lib/gcc/x86_64-conda-linux-gnu/*/specs

cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib \
  -DGPUEMIT_CUDA=REQUIRED -DCMAKE_CUDA_ARCHITECTURES=every -DCUDAToolkit_ROOT="$tools/targets/x86_64-linux" \
  -DHWY_INCLUDE_DIR="$tools/include" -DGPUEMIT_BINDINGS=REQUIRED -DGPUEMIT_TESTS=OFF -DGPUEMIT_EXAMPLES=OFF \
  -DGPUEMIT_MPI=OFF -DCMAKE_SHARED_LINKER_FLAGS="-static-libstdc++ -static-libgcc -s" -DCMAKE_SKIP_BUILD_RPATH=ON
cmake --build "$build" --parallel "$(nproc)"

library=$build/lib/libgpuemit.so
newest=$(readelf --version-info "$library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
[[ $(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -1) == GLIBC_2.17 ]] || stop "the library needs $newest"
! readelf --dynamic "$library" | grep -E 'libstdc|libgcc|libhwy|PATH' || stop "the library needs more than glibc"
! grep -qF "$root" "$library" || stop "the library holds the path $root"

rm -rf "$packages" "$build/prefix"
# dpkg-shlibdeps would ask for this machine's glibc.
cpack --config "$build/CPackConfig.cmake" -B "$packages" -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF \
  -D 'CPACK_DEBIAN_PACKAGE_DEPENDS=libc6 (>= 2.17)'
rm -r "$packages/_CPack_Packages"
cp "$build"/bindings/java/gpuemit*.jar "$build"/bindings/csharp/*.nupkg "$packages"
cmake --install "$build" --prefix "$build/prefix" >/dev/null
bindings/python/make_wheel.sh "$build/prefix" "$packages"
# No other build links the extension as a wheel's is linked.
bindings/python/tests/package.sh "$packages"/*.whl
ls -l "$packages"
