#!/usr/bin/env bash
set -euo pipefail

if [[ $# -ne 1 || ($1 != check && $1 != renew) ]]; then
  cat <<'TEXT' >&2
Usage: tests/abi/baseline.sh check|renew

Compares the signatures, types and enum values that gpuemit.h declares with tests/abi/gpuemit.txt,
or writes that file anew. An addition fails the check too, so that it is protected from then on.
TEXT
  exit 2
fi

cd "$(dirname "$(realpath "$0")")"
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The library is compiled against the same header, and another test compares its exports with it.
gcc -x c -std=c99 -g -fno-eliminate-unused-debug-types -aux-info "$work/functions" \
  -c ../../include/gpuemit.h -o "$work/header.o"
{
  sed -n 's|^/\* [^ ]*gpuemit\.h:[^ ]* \*/ extern ||p' "$work/functions"
  gcc -x c -E -P ../../include/gpuemit.h | grep -E '^typedef .* gpuemit_[a-z_]+;$'
  readelf --debug-dump=info "$work/header.o" |
    awk '/DW_AT_name/ { name = $NF } /DW_AT_const_value/ && name ~ /^GPUEMIT_/ { print name, "=", $NF }'
} | sort >"$work/abi"

if [[ $1 == renew ]]; then
  cp "$work/abi" gpuemit.txt
elif ! diff gpuemit.txt "$work/abi"; then
  echo "gpuemit: the ABI has changed. If it has only grown, run: tests/abi/baseline.sh renew" >&2
  exit 1
fi
