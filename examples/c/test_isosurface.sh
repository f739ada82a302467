#!/usr/bin/env bash
# Checks that the mesh is closed, faces outward, has genus 5 and lies on the surface:
#   test_isosurface.sh PROGRAM
set -euo pipefail
export LC_ALL=C

mesh=$(mktemp)
trap 'rm -f "$mesh"' EXIT
"$1" "$mesh" 40
awk '
  function term(t) { return t * t * (t * t - 5) }
  $1 == "v" {
    x[++vertices] = $2; y[vertices] = $3; z[vertices] = $4
    if ((term($2) + term($3) + term($4) + 11.8) ^ 2 > 0.25) ++astray
  }
  $1 == "f" {
    ++faces; ++edges[$2 " " $3]; ++edges[$3 " " $4]; ++edges[$4 " " $2]
    area = (x[$3] - x[$2]) * (y[$4] - y[$2]) - (y[$3] - y[$2]) * (x[$4] - x[$2])
    volume += area * (z[$2] + z[$3] + z[$4]) / 6
  }
  END {
    for (edge in edges) {
      split(edge, ends)
      if (edges[edge] != 1 || !((ends[2] " " ends[1]) in edges)) ++open
    }
    print "astray", astray + 0, "open", open + 0, "genus", 1 - (vertices - faces / 2) / 2, "outward", (volume > 0)
  }' "$mesh" | diff - <(echo 'astray 0 open 0 genus 5 outward 1')

if "$1" "$mesh" 1 || "$1" "$mesh/absent" 2; then exit 1; fi
