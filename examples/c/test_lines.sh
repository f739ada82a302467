#!/usr/bin/env bash
# Holds the file example against coreutils:  test_lines.sh PROGRAM
set -euo pipefail

# shellcheck source=examples/c/empty_folder.sh
source "$(dirname "$0")/empty_folder.sh"

# agrees FILE LINES
agrees() {
  echo "$1"
  "$program" "$1" stripped >report
  tr -d '\r' <"$1" | cmp - stripped
  diff <(tail -n +2 report | tr -s ' ') - <<REPORT
bytes: $(wc -c <"$1")
line feeds: $(wc -l <"$1")
lines: $2
bytes without CRs: $(wc -c <stripped)
REPORT
  "$program" <(cat "$1") | diff - report
}

# refuses MESSAGE ARGUMENT...
refuses() {
  echo "refusing: ${*:2}"
  if "$program" "${@:2}" 2>message; then return 1; fi
  grep -F "$1" message
}

: >empty
agrees empty 0
printf 'one\r\n\r\nthree\r\n' >windows
agrees windows 3
printf 'one\ntwo' >unended
agrees unended 2
printf '\r\r\r' >returns
agrees returns 1
printf '\0\377\n\215\212\r\n' >binary
agrees binary 2
head -c $((16 << 20)) /dev/zero | tr '\0' '\n' >one-chunk
agrees one-chunk $((16 << 20))
seq 5000000 | sed 's/$/\r/' >several-chunks
agrees several-chunks 5000000

refuses 'usage'
refuses 'absent: No such file' absent
refuses 'is a folder' . unended
refuses 'absent/output: No such file' windows absent/output
ln -s unended link
refuses 'is the input' unended link
printf 'one\ntwo' | cmp - unended
