#!/usr/bin/env bash
# Checks that each line of code in the manual comes from a source that is compiled and tested.
# Blocks marked "arrow" need Arrow's own libraries, which the tests do without, and are left out.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

unindented() {
  sed 's/^ *//'
}

manual=$(awk '/^```/ { inside = /^```(c|cpp|csharp|fortran|java)$/; next } inside' README.md docs/*.md)
sources=$(find examples tests/bench/gpu bindings/*/tests -type f -regex '.*\.\(c\|h\|cu\|cuh\|cs\|f90\|java\)' -exec cat {} +)
[[ -n $manual ]]
if unindented <<<"$manual" | grep -vxFf <(unindented <<<"$sources"); then
  echo "The manual has those lines, and no example does." >&2
  exit 1
fi
