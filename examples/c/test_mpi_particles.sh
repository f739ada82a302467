#!/usr/bin/env bash
# Checks one rank against awk, and several against one:  test_mpi_particles.sh PROGRAM LAUNCHER...
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# With three cells, one of four ranks has none, and the files of the run before must shrink.
for cells in 100003 3; do
  for ranks in 1 2 4; do
    "${@:2}" "$ranks" "$1" "$cells" "$work/$ranks"
    cmp "$work/1" "$work/$ranks"
  done
  od -An -v -td8 -w16 "$work/1" | awk '{ print $1, $2 }' | diff -q - <(awk -v cells="$cells" 'BEGIN {
    for (i = 0; i < cells; ++i) if (i * 37 % 101 > 60) for (k = 0; k < i % 4; ++k)
      print int(i / 2) * 7919 % cells, i
  }' | sort -k1,1n -k2,2n)
done
