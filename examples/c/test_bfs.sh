#!/usr/bin/env bash
# Holds a search example against graphs whose levels are known:  test_bfs.sh PROGRAM
set -euo pipefail

# shellcheck source=examples/c/empty_folder.sh
source "$(dirname "$0")/empty_folder.sh"

# finds SOURCE VERTICES EDGES LEVELS, with the file on standard input
finds() {
  cat >edges
  "$program" edges "$1" >report
  diff <(tail -n +2 report | tr -s ' ') - <<REPORT
vertices: $2
edges: $3
levels: $4
reached: $((${4// /+}))
REPORT
}

# refuses MESSAGE ARGUMENT..., with the file on standard input
refuses() {
  cat >edges
  if "$program" "${@:2}" 2>message; then return 1; fi
  grep -F "$1" message
}

# A diamond with a loop, a repeated edge, an edge back, and a vertex that nothing leads to.
printf '%s %s\n' 70 5 70 -3 5 9000000000 -3 9000000000 5 5 70 5 9000000000 70 8 70 >diamond
finds 70 5 8 '1 2 1' <diamond
finds 8 5 8 '1 1 2 1' <diamond
for edit in 's/$/\r/' 's/ /\t/' 's/ /,/' 's/ /; /' 's/\(.*\) \(.*\)/"\1","\2"/' 's/$/ # note/' \
  '1s/^/\xEF\xBB\xBF/' '1s/^/# 5 8\n% 1 2\n/' '1s/^/Roads in 2020\n\nfrom,to\n/' 's/$/\n,\n/'; do
  echo "edited by $edit"
  sed "$edit" diamond | finds 70 5 8 '1 2 1'
done
printf '1 2' | finds 2 2 1 1

# Each vertex of a square grid leads right and down, so the levels are its diagonals.
awk 'BEGIN { for (y = 0; y < 300; ++y) for (x = 0; x < 300; ++x) {
  if (x < 299) print 1000 * y + x, 1000 * y + x + 1
  if (y < 299) print 1000 * y + x, 1000 * (y + 1) + x } }' |
  finds 0 90000 179400 "$(seq -s ' ' 300) $(seq -s ' ' 299 -1 1)"

refuses 'usage' edges <diamond
refuses 'absent: No such file' absent 1 <diamond
refuses 'Is a directory' . 1 <diamond
refuses '6: is not the id of a vertex' edges 6 <diamond
refuses 'has no edges' edges 1 </dev/null
printf '1 2\n3\n' | refuses 'edges:2: "3" is alone' edges 1
printf '1 2 0.5\n' | refuses 'edges:1: "0.5" is a third value' edges 1
printf '1 2\nfrom to\n' | refuses 'edges:2: "from" is not a 64-bit integer' edges 1
printf '1.5 2\n' | refuses 'edges:1: "1.5" is not a 64-bit integer' edges 1
printf '1 9223372036854775808\n' | refuses 'is not a 64-bit integer' edges 1
printf 'NaN 2\n1 2\n' | refuses 'edges:1: "NaN" is not a 64-bit integer' edges 1
tr '\n' '\r' <diamond | refuses 'ends its lines with CR' edges 70
iconv -t UTF-16 diamond | refuses 'save it as UTF-8' edges 70
