# shellcheck shell=bash
# The set-up that examples/run.sh, tests/run.sh and .ci/run share. They source this file.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
# Steps that run side by side take turns to install.
in_turn=(flock --close "$root/.ci")

stop() {
  echo "gpuemit: $*" >&2
  exit 1
}

# install_missing PACKAGE[:COMMAND]...
# A command on the PATH stands for its package, wherever it came from.
install_missing() {
  local wanted missing=()
  for wanted; do
    command -v "${wanted#*:}" >/dev/null ||
      [[ $(dpkg-query -W -f '${db:Status-Status}' "${wanted%:*}" 2>/dev/null) == installed* ]] ||
      missing+=("${wanted%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "gpuemit: there is no apt-get, so this system's equivalents must be there: ${missing[*]}"
    return
  fi
  local apt=("${in_turn[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || stop "there is no sudo. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "gpuemit: installing ${missing[*]}"
  # One unreachable source fails an update, though the packages may well come from another.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    stop "could not install ${missing[*]}"
}

# Gets what it can of the bindings' toolchains. CMake names each binding that it then leaves out.
install_toolchains() {
  (install_missing swig python3 default-jdk-headless:javac junit5 gfortran mono-mcs:mcs \
    mono-runtime:mono python3-dev python3-venv) || true
  (install_missing "gcc-$(gfortran -dumpversion)-offload-nvptx") || true

  (python3 -m venv "$root/build/python" &&
    "$root/build/python/bin/pip" install --quiet --disable-pip-version-check --no-compile \
      nanobind==3.1.0 numpy==2.4.6 pyarrow==27.0.0 polars==2.2.0 pandas==3.1.2 \
      'dask[dataframe,distributed]==2026.11.0') || true

  # The first builds the NuGet package, and the second tests it.
  install_dotnet 8 DOTNET8_ROOT dotnet8
  install_dotnet 10 DOTNET_ROOT dotnet
}

# from_conda_forge FOLDER PACKAGE...
# Installs the packages in build/FOLDER, unless that is there.
from_conda_forge() {
  local conda prefix=$root/build/$1
  [[ ! -d $prefix/conda-meta ]] || return 0
  conda=$(command -v micromamba || command -v conda) &&
    echo "gpuemit: installing ${*:2} in $prefix" &&
    "${in_turn[@]}" "$conda" create --yes --quiet --prefix "$prefix" --override-channels \
      --channel conda-forge "${@:2}" >/dev/null
}

has_gpu() {
  nvidia-smi --list-gpus 2>/dev/null | grep '^GPU' >/dev/null
}

# install_dotnet VERSION VARIABLE FOLDER
# Unless that SDK is at $VARIABLE or on the PATH, puts it in build/FOLDER and sets the variable.
install_dotnet() {
  ! PATH=${!2:+${!2}:}$PATH dotnet --list-sdks 2>/dev/null | grep "^$1\." >/dev/null || return 0
  export "$2=$root/build/$3/lib/dotnet"
  # Debian has no .NET.
  from_conda_forge "$3" "dotnet-sdk=$1" ||
    echo "gpuemit: could not get the .NET $1 SDK. Install it, micromamba or conda."
}

# Of CMake's output, shows the project's own notes, such as how to get CUDA; or all, if it fails.
configure() {
  local log
  if ! log=$(cmake -S "$root" --preset "$1" 2>&1); then
    echo "$log" >&2
    stop "CMake failed. If a package is too old, use Debian 12, Ubuntu 24.04 or later."
  fi
  sed -n -e 's/^-- \(gpuemit: \)/\1/p' -e '/^  gpuemit: /,/^$/p' <<<"$log"
}

# build PRESET [BUILD_OPTION...]
build() {
  install_missing g++ cmake ninja-build:ninja libhwy-dev libgtest-dev libgmock-dev
  [[ $1 != ?san ]] || install_missing clang-14 libclang-rt-14-dev llvm-14
  configure "$1"
  cmake --build "$root/build/$1" "${@:2}"
}
