#!/usr/bin/env bash
set -euo pipefail

if [[ $# -ne 1 || ($1 != check && $1 != renew) ]]; then
  cat <<'TEXT' >&2
Usage: tests/abi/baseline.sh check|renew

Compares the library's ABI with tests/abi/libgpuemit.abi, or writes that file anew. An addition fails
the check too, so that the baseline protects it from then on.
TEXT
  exit 2
fi

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../../.ci/setup.sh"
cd "$root"

# Any build with debug information would do, and CI has this one.
install_missing abigail-tools
build asan --target gpuemit
abidw --exported-interfaces-only --no-architecture --no-corpus-path --no-comp-dir-path \
  --no-elf-needed --no-show-locs --short-locs --type-id-style hash \
  --out-file build/libgpuemit.abi build/asan/lib/libgpuemit.so

if [[ $1 == renew ]]; then
  cp build/libgpuemit.abi tests/abi/
else
  abidiff --harmless tests/abi/libgpuemit.abi build/libgpuemit.abi ||
    stop "the ABI has changed. If it has only grown, run: tests/abi/baseline.sh renew"
fi
