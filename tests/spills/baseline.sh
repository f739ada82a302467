#!/usr/bin/env bash
set -euo pipefail

if [[ $# -ne 1 || ($1 != check && $1 != renew) ]]; then
  cat <<'TEXT' >&2
Usage: tests/spills/baseline.sh check|renew

Compiles the library's kernels and the CUDA examples for compute capability 9.0. The check fails if a
kernel spills more bytes of registers than tests/spills/sm_90.txt allows; renew writes that file anew.
Its figures are those of nvcc 13.0.
TEXT
  exit 2
fi

# shellcheck source=.ci/setup.sh
source "$(dirname "$(realpath "$0")")/../../.ci/setup.sh"
cd "$root"
export LC_ALL=C

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
compile() {
  nvcc -std=c++20 -O3 -DNDEBUG -arch=sm_90 -cubin --extended-lambda -Werror all-warnings -Xptxas -v \
    -Iinclude -Ilib "$2" -o "$1/${2//\//_}.cubin" 2>"$1/${2//\//_}.log" ||
    { cat "$1/${2//\//_}.log" >&2 && return 1; }
}
export -f compile
find lib examples -name '*.cu' -print0 | xargs -0 -n 1 -P "$(nproc)" bash -c 'compile "$@"' - "$logs"

# Each line has the bytes that a function spills, and its name.
awk '/Function properties for/ { name = $NF } /bytes spill stores/ && $5 > 0 { print $5, name }' \
  "$logs"/*.log | c++filt --no-params |
  sed -E 's/(gpuemit|v2|detail|core|gpu|\(anonymous namespace\)):://g' | sort -k 2 >"$logs/spills"

if [[ $1 == renew ]]; then
  cp "$logs/spills" tests/spills/sm_90.txt
else
  awk '{ name = substr($0, length($1) + 2) }
    FILENAME == ARGV[1] { allowed[name] = $1; next }
    $1 > allowed[name] + 0 { print name, "spills", $1, "bytes, not", allowed[name] + 0; failed = 1 }
    END { exit failed }' tests/spills/sm_90.txt "$logs/spills" ||
    stop "new register spills. If the benchmark shows no loss, run: tests/spills/baseline.sh renew"
fi
