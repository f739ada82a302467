#!/usr/bin/env bash
# Builds an application outside the checkout:  test.sh prefix|archives|fetch_content BUILD_FOLDER
set -euxo pipefail

root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/tests/install/application" .

check_application() {
  bash "$root/examples/prints.sh" "$1" 10 30 40
}

build_with_cmake() {
  cmake -S application -B built -G Ninja "$@"
  cmake --build built
  check_application built/application
}

build_with_make() {
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name gpuemit.pc)") make -B -C application
  check_application application/application
}

prefix() {
  cmake --install "$build" --prefix "$work/first"
  mv first moved
  diff -r --exclude fortran "$root/include/gpuemit" moved/include/gpuemit
  if grep -rIF -e "$work" -e "$root/" -e "$build" moved; then exit 1; fi
  build_with_cmake -DCMAKE_PREFIX_PATH="$work/moved" 
  build_with_make "$work/moved"
}

archives() {
  cpack --config "$build/CPackConfig.cmake" -B packages
  mkdir tar
  tar -xf packages/gpuemit-*.tar.gz -C tar --strip-components=1
  build_with_cmake -DCMAKE_PREFIX_PATH="$work/tar"
  dpkg-deb --extract packages/gpuemit_*.deb deb
  build_with_make "$work/deb"
  [[ $(dpkg-deb --field packages/gpuemit_*.deb Depends) != *libhwy* ]]
}

# The repository is a new one, so that changes which are not yet committed are tested too.
fetch_content() {
  git init --quiet --initial-branch=main repository
  cp -r "$root"/{CMakeLists.txt,bindings,examples,include,lib,mpi,tests} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost commit --quiet -m Sources
  build_with_cmake -DGPUEMIT_URL="file://$work/repository" -DGPUEMIT_CUDA=OFF \
    -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_STATIC=
  [[ $(find built/_deps/gpuemit-build -name '*.o' -not -path '*/gpuemit-build/lib/*') == "" ]]
}

case $1 in
  prefix) prefix ;;
  archives) archives ;;
  fetch_content) fetch_content ;;
  *) exit 2 ;;
esac
