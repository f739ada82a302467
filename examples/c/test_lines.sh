#!/usr/bin/env bash
# Holds the file example against coreutils and known texts:  test_lines.sh PROGRAM
set -euo pipefail

# shellcheck source=examples/c/empty_folder.sh
source "$(dirname "$0")/empty_folder.sh"

# agrees FILE LINES [STRIPPED_FILE]
agrees() {
  echo "$1"
  "$program" "$1" stripped >report
  cmp "${3-$1}" stripped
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
agrees windows 3 <(printf 'one\n\nthree\n')
printf 'one\ntwo' >unended
agrees unended 2
printf 'a\rb\rc\r' >returns
agrees returns 1
"$program" returns 2>&1 | grep -F 'kept 3 CRs with no LF after them'
printf 'a\r\r\nb\r' >mixed
agrees mixed 2 <(printf 'a\r\nb\r')
printf '\0\377\n\215\212\r\n' >binary
agrees binary 2 <(printf '\0\377\n\215\212\n')
head -c $((16 << 20)) /dev/zero | tr '\0' '\n' >one-chunk
agrees one-chunk $((16 << 20))
{ tail -c +2 one-chunk && printf '\r\n'; } >crlf-across-chunks
agrees crlf-across-chunks $((16 << 20)) one-chunk
seq 5000000 | sed 's/$/\r/' >several-chunks
agrees several-chunks 5000000 <(seq 5000000)

refuses 'usage'
refuses 'absent: No such file' absent
refuses 'Is a directory' . unended
refuses 'absent/output: No such file' windows absent/output
ln -s unended link
refuses 'is the input' unended link
printf 'one\ntwo' | cmp - unended

# A write that fails half-way keeps the old file, and leaves no other.
(ulimit -f 8 && trap '' XFSZ && refuses 'File too large' one-chunk unended)
printf 'one\ntwo' | cmp - unended
if compgen -G '*.tmp'; then exit 1; fi

# A link, a file's permissions and a pipe stay what they are.
chmod 600 unended
"$program" returns link
[[ -L link && $(stat -c %a unended) == 600 ]]
cmp returns unended
"$program" returns /dev/fd/3 3>&1 >/dev/null | cmp - returns
