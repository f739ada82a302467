#!/usr/bin/env bash
set -euo pipefail

if [[ $# -ne 1 || ($1 != check && $1 != renew) ]]; then
  cat <<'TEXT' >&2
Usage: tests/spills/baseline.sh check|renew

Reads the stack frames of the library's kernels and the CUDA examples, as built in build/ci. A frame
holds spilled registers, and arrays that could not stay in registers. The check fails if one has more
bytes than tests/spills/sm_90.txt allows; renew writes that file anew. Its figures are those of nvcc 13.0.
TEXT
  exit 2
fi

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../../.ci/setup.sh"
cd "$root/build/ci"
export LC_ALL=C
baseline=$root/tests/spills/sm_90.txt

from_conda_forge cuobjdump cuda-version=13.0 cuda-cuobjdump ||
  stop "could not get cuobjdump. Install micromamba or conda."

# Each line has a frame's bytes and its kernel's name. Most kernels have 16 bytes with no spills.
frames=$(ninja -t targets all | grep -oE '^(lib|examples)/.*\.cu\.o' |
  xargs -n 1 ../cuobjdump/bin/cuobjdump --dump-resource-usage --gpu-architecture sm_90 |
  awk -F '[ :]+' '$2 == "Function" { name = $3 } $4 == "STACK" && $5 > 16 { print $5, name }' |
  c++filt --no-params | sed -E 's/(gpuemit|v[0-9]+|detail|core|gpu|\(anonymous namespace\)):://g' |
  sort -k 2 -k 1,1n)
[[ -n $frames ]] || stop "build/ci has no code for compute capability 9.0"

if [[ $1 == renew ]]; then
  echo "$frames" >"$baseline"
else
  awk '{ name = substr($0, length($1) + 2) }
    FILENAME == ARGV[1] { allowed[name] = $1; next }
    $1 > allowed[name] + 0 { print name, "has a frame of", $1, "bytes"; failed = 1 }
    END { exit failed }' "$baseline" - <<<"$frames" ||
    stop "new register spills. If the benchmark shows no loss, run: tests/spills/baseline.sh renew"
fi
