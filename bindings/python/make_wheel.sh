#!/usr/bin/env bash
set -euo pipefail

if (($# != 2)); then
  cat >&2 <<'TEXT'
Usage: bindings/python/make_wheel.sh INSTALL_PREFIX OUTPUT_FOLDER

Builds a manylinux wheel around the gpuemit that is installed in INSTALL_PREFIX. It compiles the
extension alone, with $CC and $CXX, whose glibc decides the wheel's tag. $PYTHON (python3) must have
its headers. The wheel is for that version of Python; from 3.12 on, for every later one too.
TEXT
  exit 2
fi

source_folder=$(dirname "$(realpath "$0")")
prefix=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${PYTHON:-python3}" -m venv "$work/tools"
PATH=$work/tools/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet auditwheel==6.8.2 patchelf==0.19.3.0

# The C++ runtime goes inside the extension, and is hidden from other extensions. libgcc stays
# shared: a second copy of its unwinder aborts when Python ends a daemon thread that is in a call.
LDFLAGS="${LDFLAGS-} -static-libstdc++ -Wl,--exclude-libs,ALL" \
  pip wheel --quiet --no-deps --wheel-dir "$work/plain" \
  --config-settings cmake.define.gpuemit_ROOT="$prefix" "$source_folder"

# This also carries any library that libgpuemit needs and manylinux lacks.
LD_LIBRARY_PATH=$prefix/lib:$prefix/lib64 auditwheel repair --wheel-dir "$2" "$work"/plain/*.whl
