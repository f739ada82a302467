#!/usr/bin/env bash
# Checks several ranks against one:  test_mpi_box.sh PROGRAM LAUNCHER...
set -euo pipefail

# The forces cancel only if each one on a ghost has gone back to its owner.
alone=$("${@:2}" 1 "$1")
grep -x '900 particles, net force 0 0 0, checksum [0-9A-F]*' <<<"$alone"
# With eight ranks a slab is thinner than the cutoff, so a particle is a ghost on two others.
for ranks in 2 8; do
  "${@:2}" "$ranks" "$1" | diff - <(echo "$alone")
done
