#!/usr/bin/env bash
# Holds the neighbours example against a search of all pairs:  test_neighbours.sh PROGRAM
set -euo pipefail

# shellcheck source=examples/c/empty_folder.sh
source "$(dirname "$0")/empty_folder.sh"

# finds RADIUS VERTICES PAIRS RANGE, with the file on standard input
finds() {
  cat >points
  "$program" points "$1" lists | tail -n +2 | tr -s ' ' |
    diff - <(printf 'vertices: %s\npairs: %s\nneighbours: %s\n' "${@:2}")
}

# refuses MESSAGE [RADIUS [OUTPUT]], with the file on standard input
refuses() {
  cat >points
  if "$program" points "${2-1}" "${3-lists}" 2>message; then return 1; fi
  grep -F "$1" message
}

# Two vertices coincide, one is just at the radius from them, and one is far away.
printf 'v 0 0 0\nvn 0 0 1\nv 3 -4 0\nvt 0 0\nv 0 0 0\nv 1e9 0 0\nf 1 2 3\n' >four
finds 5 4 3 '0 to 2' <four
finds 0 4 1 '0 to 1' <four
for edit in 's/$/\r/' 's/ /\t/g' 's/^/  /' '1s/^/\xEF\xBB\xBF/' '/^v /s/$/ 1 0.5 0 # red/' \
  '1s/^/# v 1 1 1\n\no caf\xE9\n/'; do
  echo "edited by $edit"
  sed "$edit" four | finds 5 4 3 '0 to 2'
done

# So dense that the first run overflows.
awk 'BEGIN { srand(1); for (i = 0; i < 600; ++i) print "v", rand(), rand() - 7, rand() * 3 }' >cloud
"$program" cloud 0.3 lists
awk '{ for (k = 2; k <= NF; ++k) print $1 + 0, $k }' lists | sort | diff - <(awk '
  { x[NR] = $2; y[NR] = $3; z[NR] = $4 }
  END { for (i = 1; i <= NR; ++i) for (j = 1; j <= NR; ++j)
    if (i != j && (x[i] - x[j]) ^ 2 + (y[i] - y[j]) ^ 2 + (z[i] - z[j]) ^ 2 <= 0.09) print i, j
  }' cloud | sort)

cp lists before
refuses 'is the input' 0.1 ./points <four
cmp points four
refuses 'is not a radius' 0,5 <four
refuses 'has no vertices' </dev/null
echo 'v 1 2' | refuses 'points:1: "v" needs three coordinates'
echo 'v 1,5 2 3' | refuses 'points:1: "1,5" is not a finite number'
echo 'v 1 nan 3' | refuses '"nan" is not a finite number'
echo 'v,1,2,3' | refuses 'should be v, and then a space'
printf 'v 1 2 3\nv1 2 3\n' | refuses 'points:2: "v1" is an unknown statement'
printf 'v 1 2 \\\n3\n' | refuses 'points:1: "\" is not a finite number'
printf 'v -1e300 0 0\nv 1e300 0 0\n' | refuses 'too large'
cmp lists before
