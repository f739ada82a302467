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
  '1s/^/\xEF\xBB\xBF/' '1s/^/# 5 8\n% 1 2\n/' '1s/^/# Roads from A to B\n\n/' 's/$/\n,\n/' \
  's/$/ 1.0/' 's/ /;/; s/$/;0,5/' 's/$/\t1\t1700000000/' 's/ /,/; s/$/,,/' 's/[0-9]\+/&.0/g'; do
  echo "edited by $edit"
  sed "$edit" diamond | finds 70 5 8 '1 2 1'
done
printf '1 2' | finds 2 2 1 1
printf '1 0 1.0\n' | finds 1 2 1 '1 1'

# The default format of numpy.savetxt, and ids that a double cannot tell apart.
awk '{ printf "%.18e %.18e\n", $1, $2 }' diamond | finds 8 5 8 '1 1 2 1'
echo 9223372036854775807 9223372036854775806 | finds 9223372036854775807 2 1 '1 1'

# headed HEADER ROW, where \1 is an edge's source and \2 its target
headed() {
  echo "headed $1"
  { echo "$1" && sed -E "s/(.*) (.*)/$2/" diamond; } | finds 8 5 8 '1 1 2 1'
}
headed 'source,target' '\1,\2'
headed 'target,source' '\2,\1'
headed 'id,source,target' '4,\1,\2'
headed ',src,dst' '0,\1,\2'
headed '"Road name";"To";"From"' 'High Street;\2;\1'
headed '# target source' '\2 \1'
headed '# name,target,source' 'a,\2,\1'

# matrix KIND LINE...
matrix() {
  printf '%s\n' "%%MatrixMarket matrix $1" '%-- to from' "${@:2}"
}
matrix 'coordinate pattern symmetric' '3 3 2' '2 1' '3 2' | finds 1 3 4 '1 1 1'
matrix 'coordinate pattern general' '3 3 2' '2 1' '3 2' | finds 1 3 2 1
matrix 'Coordinate Complex Hermitian' '2 2 2' '1 1 4 0' '2 1 .5 -1' | sed 's/$/\r/' | finds 1 2 3 '1 1'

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
printf '1 2 3\n2 3\n' | refuses 'edges:2: "2" begins more or fewer values' edges 1
printf '1,,5\n' | refuses '"" is not a 64-bit integer' edges 1
printf '5 6\n5 1,234\n' | refuses 'edges:2: "1,234" is not a 64-bit integer' edges 5
printf '5 6\n1,234\n' | refuses 'edges:2: "1,234" is alone' edges 5
printf '"1,234","5"\n' | refuses 'edges:1: ' edges 1
printf 'source target\n0 1 2\n' | refuses 'edges:2: "0" begins more or fewer values' edges 1
for first in 'l 2' 'l 2x' 'NaN 2' '#N/A 2' 'Roads in 2020' 'a,b' 'source,b' 'source,from,target'; do
  printf '%s\n' "$first" '1 2' | refuses 'begins neither an edge, nor a header' edges 1
  grep -F 'edges:1: ' message
done
printf 'id,from,to\n1,1,2\nTotal,1,2\n' | refuses 'edges:3: "Total" is not a number' edges 1
printf '1 z\n1 2\n' | refuses 'edges:1: "z" is not a 64-bit integer' edges 1
printf '1 2\nfrom to\n' | refuses 'edges:2: "from" is not a 64-bit integer' edges 1
printf '1 2\n#N/A 3\n' | refuses 'edges:2: "#N/A" is not a 64-bit integer' edges 1
printf '1.5 2\n' | refuses 'edges:1: "1.5" is not a 64-bit integer' edges 1
printf '1 9223372036854775808\n' | refuses 'is not a 64-bit integer' edges 1
general='coordinate pattern general'
matrix 'array real general' '1 1' 5 | refuses 'with "matrix coordinate' edges 1
matrix 'coordinate pattern' '2 2 1' '2 1' | refuses 'FIELD SYMMETRY' edges 1
{ echo 1 2 && matrix "$general"; } | refuses 'edges:2: "MatrixMarket" should come first' edges 1
matrix "$general" '2 1' | refuses "should begin a square matrix's size" edges 1
matrix "$general" '2 3 1' '2 1' | refuses "should begin a square matrix's size" edges 1
matrix "$general" '2 2 1' '0 1' | refuses 'edges:4: "0" begins an entry beyond' edges 1
matrix "$general" '2 2 1' '2 1' '1 2' | refuses 'edges:5: "1" begins an entry beyond' edges 1
matrix "$general" '2 2 2' '2 1' | refuses 'fewer entries than its size line' edges 1
tr '\n' '\r' <diamond | refuses 'edges:1: "70 5" has a CR' edges 70
iconv -t UTF-16 diamond | refuses 'save it as UTF-8' edges 70
